"""Columns of NumPy and pandas, as the library takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

_NUMBER_OBJECTS = ("floating", "integer", "mixed-integer-float", "decimal")
#: From here on a float does not hold every whole number.
_LONG_ID = 2**53


def _microseconds(times: Any) -> NDArray[np.int64]:
    return np.ascontiguousarray(np.asarray(times).astype("datetime64[us]").view(np.int64))


def _of_labels(
    name: str, codes: Any, labels: Any, declared: bool = False, ordered: bool = False
) -> _native.Frame:
    """A code of -1 is missing."""
    texts = [str(label) for label in labels.tolist()]
    return _native.Frame.of_labels(name, codes.astype(np.uint32), texts, declared, ordered)


def _of_numbers(name: str, numbers: NDArray[Any]) -> _native.Frame:
    return _native.Frame.of_numbers(name, numbers if numbers.strides[0] > 0 else numbers.copy())


def number_type(column: Any) -> np.dtype[Any]:
    """The NumPy type behind a plain, nullable, Arrow or sparse column."""
    plain = getattr(column.dtype, "numpy_dtype", getattr(column.dtype, "subtype", column.dtype))
    return np.dtype(float if plain == np.dtype(object) else plain)


def _of_array(name: str, cells: NDArray[Any]) -> _native.Frame:
    if cells.dtype.kind == "M":
        return _native.Frame.of_times(name, _microseconds(cells), _microseconds(cells))
    absent = (cells != cells) | np.equal(cells, np.array(None))
    return _of_labels(name, np.where(absent, -1, np.arange(cells.size)), cells)


def _of_times(name: str, times: Any) -> _native.Frame:
    utc = times if times.tz is None else times.tz_convert(None)
    return _native.Frame.of_times(name, _microseconds(times.tz_localize(None)), _microseconds(utc))


def typed_column(name: str, column: Any) -> _native.Frame:
    """A frame of one column, from an array or from a pandas Series or Index."""
    if isinstance(column, np.ndarray):
        return _of_array(name, column)
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _of_labels(name, column.array.codes, dtype.categories, True, bool(dtype.ordered))
    if isinstance(dtype, pd.PeriodDtype):
        return _of_times(name, column.array.to_timestamp())
    if dtype.kind == "M":
        return _of_times(name, pd.DatetimeIndex(column))
    if dtype.kind == "m":
        return _of_numbers(name, pd.TimedeltaIndex(column).total_seconds().to_numpy())
    held = pd.api.types.infer_dtype(column) if dtype == np.dtype(object) else ""
    if dtype.kind in "iuf" or held in _NUMBER_OBJECTS:
        precision = np.float32 if number_type(column) == np.float32 else np.float64
        plain = isinstance(dtype, np.dtype) and dtype.kind != "O"
        numbers = np.require(
            column if plain else column.to_numpy(precision, na_value=np.nan), precision, "A"
        )
        whole = dtype.kind in "iu" or held == "integer"
        if not whole or not (np.abs(numbers) >= _LONG_ID).any():
            return _of_numbers(name, numbers)
    try:
        codes, labels = column.factorize()
    except (TypeError, NotImplementedError):  # lists, dicts and the like pass through
        return _of_labels(name, np.full(len(column), -1), np.empty(0), True)
    return _of_labels(name, codes, labels, dtype.kind in "bc" or held == "boolean")


def distinct(name: str, labels: Any) -> tuple[_native.Frame, NDArray[np.intp]]:
    """The labels without repeats, and which of them each row has."""
    if not isinstance(labels, np.ndarray):
        rows, found = labels.factorize(use_na_sentinel=False)
    elif labels.dtype.kind == "O":
        rows, found = np.arange(labels.size), labels
    else:
        found, rows = np.unique(labels, return_inverse=True)
    return typed_column(name, found), rows
