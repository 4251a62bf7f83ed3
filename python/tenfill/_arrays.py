"""NumPy arrays, masked arrays and SciPy's sparse arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._source import Floats, Source, as_grid, cells_of, in_type


def plain_axes(shape: Sequence[int]) -> list[_native.Axis]:
    return [_native.Axis(size) for size in shape]


def as_array(x: Any) -> NDArray[Any]:
    """An array as it is, and nested lists as floats, in which None is missing."""
    array = np.asanyarray(x)
    if array.ndim == 0 and array.dtype.kind in "OSU":
        raise TypeError(
            f"the data is a {type(x).__name__}; tenfill takes arrays, DataFrames, Series, "
            "DataArrays and sparse arrays"
        )
    return array.astype(float) if array.dtype.kind == "O" else array


def array_source(
    x: NDArray[Any], codes: Sequence[float], axes: Sequence[_native.Axis] | None = None
) -> Source:
    grid = as_grid(x, codes)
    data = _native.Observations.dense(axes or plain_axes(x.shape), grid)

    def restore(flat: Floats) -> NDArray[Any]:
        filled = flat.reshape(x.shape)
        if type(x) is np.ndarray and x.dtype == filled.dtype and not codes:
            return filled
        new = np.isnan(grid) & ~np.isnan(filled)
        result = x.copy(order="K")
        np.asarray(result)[new] = in_type(filled[new], x.dtype)
        if isinstance(result, np.ma.MaskedArray):
            hard = result.hardmask
            result.soften_mask().mask = np.isnan(filled)
            return result.harden_mask() if hard else result
        return result

    return Source(data, restore, has_gaps=data.count < x.size)


def sparse_source(x: Any, codes: Sequence[float]) -> Source:
    """What is not stored is missing, and a stored 0 is a real one. The fill is a dense array."""
    stored = x.tocoo()
    # SciPy's value for a cell that is stored twice is the sum. Summing also sorts the cells.
    summed = stored.copy()
    summed.sum_duplicates()
    stored = summed if summed.nnz < stored.nnz else stored
    values = as_grid(stored.data, codes)
    known = ~np.isnan(values)
    cells = cells_of([axis[known] for axis in stored.coords])
    data = _native.Observations.list(plain_axes(x.shape), cells, values[known])
    return Source(data, lambda flat: flat.reshape(x.shape), has_gaps=True)
