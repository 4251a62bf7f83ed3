"""NumPy arrays, masked arrays and SciPy's sparse arrays."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._options import Options, count, listed
from ._source import Floats, Source, as_grid, cells_of, working_type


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


def native_numbers(x: NDArray[Any]) -> NDArray[Any]:
    """In C's order and a type that the library takes. No copy is made of an array that is so."""
    working_type(x.dtype)
    dtype = np.dtype(float) if x.dtype.itemsize > 8 else x.dtype.newbyteorder("=")
    return np.require(x, dtype, ["C", "A", "E"])


def cells_to_leave(leave: Any, shape: Sequence[int]) -> NDArray[np.bool_]:
    try:
        return np.broadcast_to(np.asarray(leave) != 0, shape)
    except ValueError:
        raise ValueError(f"leave is {np.shape(leave)}, and the data is {tuple(shape)}") from None


def make_cube(
    variables: Sequence[_native.FileVariable],
    options: Options,
    hidden: Mapping[str, NDArray[np.bool_]],
    left: Mapping[str, NDArray[np.bool_]],
    named: Callable[[Hashable], str] = str,
) -> _native.Cube:
    """`hidden` marks further gaps, and `left` the cells to leave, by the name of their variable."""
    keys = options.missing if isinstance(options.missing, Mapping) else [None]
    try:
        return _native.Cube(
            variables,
            ",".join(map(named, listed(options.variable))),
            [named(name) for name in listed(options.drivers)],
            [
                f"{'' if key is None else named(key)}={code.hex()}".removeprefix("=")
                for key in keys
                for code in options.codes(key)
            ],
            {named(name): kind for name, kind in (options.kind or {}).items()},
            count("horizon", options.horizon),
            {name: np.ascontiguousarray(marks) for name, marks in hidden.items()},
            {name: np.ascontiguousarray(marks) for name, marks in left.items()},
        )
    except ValueError as error:
        raise ValueError(re.sub(r"--(?=[a-z])", "", str(error))) from None


def stored_layer(cube: _native.Cube, flat: Floats, layer: int, like: NDArray[Any]) -> NDArray[Any]:
    """One variable's numbers with their fills, in the type and the trailing shape of `like`."""
    dtype = native_numbers(np.empty(0, like.dtype)).dtype
    return cube.stored(flat, layer).view(dtype).reshape(-1, *like.shape[1:])


def array_source(x: NDArray[Any], options: Options | None = None) -> Source:
    options = options or Options()
    if options.variable is not None or options.drivers is not None:
        raise TypeError("variable and drivers are for data with named variables, not for an array")
    numbers = native_numbers(np.ma.getdata(x))
    cube = make_cube(
        [_native.FileVariable("", [], x.shape, numbers, [], {}, {})],
        options,
        {"": np.ma.getmaskarray(x)} if np.ma.is_masked(x) else {},
        {} if options.leave is None else {"": cells_to_leave(options.leave, x.shape)},
    )
    bare = options.missing is None

    def restore(flat: Floats) -> NDArray[Any]:
        filled = flat.reshape(-1, *x.shape[1:])
        if type(x) is np.ndarray and x.dtype == filled.dtype and bare:
            return filled
        stored = stored_layer(cube, flat, 0, numbers)
        result = (
            x.copy(order="K")
            if filled.shape == x.shape
            else x.take(range(len(filled)), 0, mode="clip")
        )
        changed = np.ones(filled.shape, bool)
        changed[: len(x)] = stored[: len(x)] != numbers
        np.copyto(np.asarray(result), stored, where=changed)
        if isinstance(result, np.ma.MaskedArray):
            hard = result.hardmask
            result.soften_mask().mask = np.isnan(filled)
            return result.harden_mask() if hard else result
        return result

    data = cube.data
    return Source(data, restore, has_gaps=data.count < x.size or options.horizon > 0)


def sparse_source(x: Any, codes: Sequence[float]) -> Source:
    """What is not stored is missing, and a stored 0 is a real one. The fill is a dense array."""
    stored = x.tocoo()
    # SciPy's value for a cell that is stored twice is the sum. Summing also sorts the cells.
    summed = stored.copy()
    summed.sum_duplicates()
    stored = summed if summed.nnz < stored.nnz else stored
    values = as_grid(stored.data, codes)
    known = ~np.isnan(values)
    # Before SciPy 1.13 there are two axes and no `coords`.
    axes = stored.coords if hasattr(stored, "coords") else (stored.row, stored.col)
    cells = cells_of([axis[known] for axis in axes])
    data = _native.Observations.list(plain_axes(x.shape), cells, values[known])
    return Source(data, lambda flat: flat.reshape(x.shape), has_gaps=True)
