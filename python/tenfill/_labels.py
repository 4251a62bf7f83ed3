"""Columns of ids or times, as the library takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._source import is_a


def _microseconds(times: Any) -> NDArray[np.int64]:
    return np.ascontiguousarray(np.asarray(times).astype("datetime64[us]").view(np.int64))


def label_column(name: str, labels: Any) -> _native.LabelColumn:
    """From an array, or from a pandas Series or Index."""
    if isinstance(labels, np.ndarray):
        if labels.dtype.kind == "M":
            return _native.LabelColumn.of_times(name, _microseconds(labels), _microseconds(labels))
        absent = (labels != labels) | np.equal(labels, np.array(None))
    else:
        times: Any = labels.array
        times = times.to_timestamp() if is_a(times.dtype, "pandas", "PeriodDtype") else times
        if is_a(times, "pandas.arrays", "DatetimeArray"):
            utc = times if times.tz is None else times.tz_convert(None)
            local = times.tz_localize(None)
            return _native.LabelColumn.of_times(name, _microseconds(local), _microseconds(utc))
        if is_a(times, "pandas.arrays", "TimedeltaArray"):
            return label_column(name, times.total_seconds())
        absent = np.asarray(labels.isna())
    texts = [str(label) for label in labels.tolist()]
    for row in np.flatnonzero(absent):
        texts[row] = ""
    return _native.LabelColumn.of_text(name, texts)


def distinct(name: str, labels: Any) -> tuple[_native.LabelColumn, NDArray[np.intp]]:
    """The labels without repeats, and which of them each row has."""
    if not isinstance(labels, np.ndarray):
        rows, found = labels.factorize(use_na_sentinel=False)
    elif labels.dtype.kind == "O":
        rows, found = np.arange(labels.size), labels
    else:
        found, rows = np.unique(labels, return_inverse=True)
    return label_column(name, found), rows
