"""What every kind of input becomes: observations, and the way back."""

import dataclasses
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

Floats = NDArray[np.floating[Any]]


@dataclasses.dataclass
class Source:
    data: _native.Observations
    #: Gives an object like the input, from the flat grid or from a value for each of `gaps`.
    restore: Callable[[Floats], Any]
    has_gaps: bool
    #: For a long table, its rows without a value.
    gaps: _native.Cells | None = None
    #: Places along the first axis for timestamps that a table skips.
    hidden_rows: Sequence[int] = ()
    #: For a long table, its index columns and its value column, as a model file keeps them.
    reading: tuple[Sequence[str], str] = ((), "")
    warnings: Sequence[str] = ()


def is_a(x: object, module: str, *names: str) -> bool:
    """`isinstance` for optional packages. One that is not imported has made no objects."""
    found = sys.modules.get(module)
    return found is not None and isinstance(x, tuple(getattr(found, name) for name in names))


def working_type(dtype: np.dtype[Any]) -> type[np.floating[Any]]:
    if dtype.kind not in "biuf":
        raise TypeError(f"the data holds {dtype.name}, and tenfill fills real numbers")
    return np.float32 if dtype.kind == "f" and dtype.itemsize <= 4 else np.float64


def as_grid(x: NDArray[Any], codes: Sequence[float]) -> Floats:
    """C-ordered floats with NaN in every gap. No copy is made of an array that is just that."""
    numbers = np.ma.getdata(x)
    grid = np.require(numbers, working_type(numbers.dtype), ["C", "A", "E"])
    gaps = np.ma.getmask(x)
    for code in codes:
        gaps = gaps | (numbers == code)
    return np.where(gaps, grid.dtype.type(np.nan), grid) if gaps.any() else grid


def in_type(fills: Floats, dtype: np.dtype[Any], codes: Sequence[float] = ()) -> NDArray[Any]:
    """The nearest values that the type holds. Rounding does not land on a code for missing."""
    if dtype.kind == "f":
        return fills.clip(np.finfo(dtype).min, np.finfo(dtype).max).astype(dtype)
    # Just below the top, since the largest 64-bit integers round up as floats.
    least, most = np.iinfo(dtype).min, np.nextafter(float(np.iinfo(dtype).max), 0)
    whole = np.rint(fills.clip(least, most))
    away = np.where((whole > most - 1) | ((fills < whole) & (whole > least)), -1, 1)
    for _ in codes:
        whole = np.where(np.isin(whole, codes), whole + away, whole)
    return whole.astype(dtype)


def cells_of(indices: Sequence[NDArray[Any]]) -> _native.Cells:
    return _native.Cells([np.ascontiguousarray(axis, np.uint32) for axis in indices])
