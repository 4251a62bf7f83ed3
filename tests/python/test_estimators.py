import pickle

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from planted import low_rank, rmse
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

TRUTH, GAPS = low_rank((300, 8), noise=0.02)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["Imputer", "MaskedNMF"])
def test_the_checks_of_scikit_learn_pass(name):
    check_estimator(getattr(tf, name)())


@pytest.mark.parametrize("training", [TRUTH, GAPS], ids=["whole", "gaps"])
def test_new_rows_are_filled_each_on_its_own(training):
    imputer = tf.Imputer().fit(training[:200])
    filled = imputer.transform(GAPS[200:])
    assert rmse(filled, TRUTH[200:], GAPS[200:]) < 0.1 * TRUTH.std()
    np.testing.assert_array_equal(np.where(np.isnan(GAPS[200:]), np.nan, filled), GAPS[200:])
    beside_others = imputer.transform(np.vstack([GAPS[200:210], 100 * GAPS[:50]]))
    np.testing.assert_allclose(beside_others[:10], filled[:10], rtol=1e-6)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(imputer)).transform(GAPS[200:]), filled)


def test_it_helps_a_pipeline():
    scores = [
        cross_val_score(make_pipeline(imputer, Ridge()), GAPS, TRUTH[:, 0], cv=3).mean()
        for imputer in (tf.Imputer(effort="quick"), SimpleImputer())
    ]
    assert scores[0] > max(scores[1], 0.98)


def test_frames_codes_and_empty_features():
    frame = pd.DataFrame(GAPS, np.arange(300) + 5, list("abcdefgh")).assign(c=np.nan).fillna(-1)
    imputer = tf.Imputer("mixture", missing_values=-1).set_output(transform="pandas")
    with pytest.warns(tf.FillWarning, match="observed in c"):
        filled = imputer.fit_transform(frame)
    assert list(filled) == list("abdefgh") and filled.index.equals(frame.index)
    assert (filled > 0).all(axis=None)
    assert (imputer.set_params(keep_empty_features=True).fit_transform(frame).c == 0).all()


def test_a_method_without_new_rows_is_refused_in_fit():
    with pytest.raises(ValueError, match="rows"):
        tf.Imputer("tnn").fit(GAPS)


def test_masked_nmf_factors_the_observed_cells():
    nmf = tf.MaskedNMF(2).fit(GAPS[:200])
    weights = nmf.transform(GAPS[200:])
    assert nmf.components_.shape == (2, 8)
    assert (nmf.components_ >= 0).all() and (weights >= 0).all()
    assert rmse(weights @ nmf.components_, TRUTH[200:], GAPS[200:]) < 0.1 * TRUTH.std()
    assert list(nmf.get_feature_names_out()) == ["maskednmf0", "maskednmf1"]
