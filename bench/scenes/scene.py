"""What a scene is, and the parts that scenes are made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

Lots = np.random.Generator
Column = np.ndarray | pd.Series


@dataclass
class Scene:
    truth: Any  # a DataFrame or an array
    hidden: np.ndarray  # for a table, the rows in which `column` is empty
    by_hand: np.ndarray | None = None  # the plain fill of `column`, or of the array
    column: str | None = None
    slack: float = 1.1
    given: Any = None  # where it is more than the truth with gaps
    flags: tuple[str, ...] = ()
    rule: Callable[[Any, dict], Any] = lambda filled, summary: True
    miss: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.subtract
    honest: bool = True  # whether `cover` and `stated` apply
    writing: dict = field(default_factory=dict)


SCENES: dict[str, tuple[Callable[[Lots], Scene], int]] = {}


def scene(group: str, draws: int = 3) -> Callable:
    def register(make: Callable[[Lots], Scene]) -> Callable[[Lots], Scene]:
        SCENES[f"{group}/{make.__name__.replace('_', '-')}"] = make, draws
        return make

    return register


def wander(rng: Lots, count: int, memory: float) -> np.ndarray:
    return lfilter(
        [np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=count), zi=[memory * rng.normal()]
    )[0]


def related(rng: Lots, rows: int, columns: int) -> np.ndarray:
    return rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns)) + 0.3 * rng.normal(
        size=(rows, columns)
    )


def runs(rng: Lots, count: int, length: int, how_many: int) -> np.ndarray:
    """Separate runs, none at an end."""
    hidden = np.zeros(count, bool)
    for slot in rng.choice(np.arange(1, count // (length + 2) - 1), how_many, replace=False):
        hidden[slot * (length + 2) :][:length] = True
    return hidden


def line(values: Column, hidden: np.ndarray, at: np.ndarray | None = None) -> np.ndarray:
    at = np.arange(len(values)) if at is None else at
    return np.interp(at, at[~hidden], np.asarray(values, float)[~hidden])


def mean_by(groups: Any, values: Column, hidden: np.ndarray) -> np.ndarray:
    known = pd.Series(np.where(hidden, np.nan, values))
    return (
        known.groupby(np.broadcast_to(groups, known.shape))
        .transform("mean")
        .fillna(known.mean())
        .to_numpy()
    )


def regression(others: Column, values: Column, hidden: np.ndarray) -> np.ndarray:
    design = np.column_stack([np.ones(len(values)), others])
    return (
        design @ np.linalg.lstsq(design[~hidden], np.asarray(values, float)[~hidden], rcond=None)[0]
    )


def hours(count: int) -> pd.DatetimeIndex:
    return pd.date_range("2024-03-01", periods=count, freq="h")


def air(rng: Lots, count: int) -> np.ndarray:
    return (
        12 + 5 * np.sin((np.arange(count) - 9) / 24 * 2 * np.pi) + 2 * wander(rng, count, 0.97)
    ).round(1)


def warns_of(text: str) -> Callable[[object, dict], bool]:
    return lambda _, summary: any(text in warning for warning in summary["warnings"])


def with_cells(
    truth: pd.DataFrame, column: str, hidden: np.ndarray, rows: np.ndarray, value: Any
) -> pd.DataFrame:
    given = truth.assign(**{column: truth[column].astype(object).mask(hidden)})
    given.loc[rows, column] = value
    return given
