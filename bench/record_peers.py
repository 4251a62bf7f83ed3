"""Other tools' fills of a table whose text columns are categories."""

import warnings
from collections.abc import Callable
from typing import Any

import miceforest
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer


def labels_of(given: pd.DataFrame) -> list[str]:
    return list(given.select_dtypes(exclude="number").columns)


def miss_forest(given: pd.DataFrame) -> pd.DataFrame:
    """With extremely randomised trees, which beat the plain forest on these tables."""
    labels, gaps = labels_of(given), given.isna()
    filled = given.fillna(
        {c: given[c].mode()[0] if c in labels else given[c].mean() for c in given}
    )
    for _ in range(4):
        for name in gaps.sum().loc[lambda count: count > 0].sort_values().index:
            kind = ExtraTreesClassifier if name in labels else ExtraTreesRegressor
            trees = kind(100, max_features=0.5, min_samples_leaf=2, random_state=0)
            others, gap = pd.get_dummies(filled.drop(columns=name)).to_numpy(float), gaps[name]
            filled.loc[gap, name] = trees.fit(others[~gap], given[name][~gap]).predict(others[gap])
    return filled


def mice_forest(given: pd.DataFrame) -> pd.DataFrame:
    """Without mean matching, which draws a value where the score asks for the best guess."""
    table = given.astype(dict.fromkeys(labels_of(given), "category"))
    table.columns = pd.Index(f"c{k}" for k in range(table.shape[1]))  # LightGBM limits names.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        kernel = miceforest.ImputationKernel(table, mean_match_candidates=0, random_state=0)
        kernel.mice(4, num_threads=1)
    return kernel.complete_data().set_axis(given.columns, axis=1)


def by_scikit_learn(imputer: Any, given: pd.DataFrame) -> pd.DataFrame:
    """On standardised numbers, and an indicator for each label."""
    labels = labels_of(given)
    numbers = given.drop(columns=labels)
    mean, deviation = numbers.mean(), numbers.std().replace(0, 1)
    marks = [pd.get_dummies(given[c], dtype=float).mask(given[c].isna(), axis=0) for c in labels]
    parts = [(numbers - mean) / deviation, *marks]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        whole = imputer.fit_transform(np.hstack(parts))
    first, *rest = np.split(whole, np.cumsum([part.shape[1] for part in parts])[:-1], axis=1)
    filled = pd.DataFrame(first, columns=numbers.columns) * deviation + mean
    for name, mark, shares in zip(labels, marks, rest, strict=True):
        filled[name] = mark.columns[shares.argmax(1)]
    return filled


PEERS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "missForest": miss_forest,
    "miceforest": mice_forest,
    "IterativeImputer": lambda given: by_scikit_learn(IterativeImputer(), given),
    "KNNImputer": lambda given: by_scikit_learn(KNNImputer(), given),
}
