"""xarray's DataArray."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._arrays import array_source
from ._source import Source, as_grid, is_a


def _dimension_axis(x: Any, dimension: Any) -> _native.Axis:
    """The axis that the command finds in a NetCDF file of `x`."""
    positions: Any = np.empty(0)
    words: list[str] = []
    attributes: dict[str, str] = {}
    if dimension in x.coords:
        labels = x[dimension].values
        attributes = {str(k): v for k, v in x[dimension].attrs.items() if isinstance(v, str)}
        if labels.dtype.kind == "M":
            positions = (labels - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
            attributes.update(units="seconds since 1970-01-01", calendar="standard")
        elif labels.dtype.kind == "m":
            positions = labels / np.timedelta64(1, "s")
            attributes.update(units="seconds")
        elif labels.size > 0 and is_a(labels[0], "cftime", "datetime"):
            positions = np.array([(time - labels[0]).total_seconds() for time in labels])
            attributes.update(units=f"seconds since {labels[0]}", calendar=labels[0].calendar)
        elif labels.dtype.kind in "iuf":
            positions = as_grid(labels, ())
        else:
            words = [str(label) for label in labels]
    size = x.sizes[dimension]
    return _native.coordinate_axis(str(dimension), size, positions, words, attributes)


def cube_axes(x: Any) -> list[_native.Axis]:
    return [_dimension_axis(x, dimension) for dimension in x.dims]


def cube_source(x: Any, codes: Sequence[float]) -> Source:
    if x.chunks is not None:
        _native.require_memory(x.nbytes, "loading a Dask array, which only `fill` does in tiles,")
    source = array_source(x.values, codes, cube_axes(x))
    return dataclasses.replace(source, restore=lambda flat: x.copy(data=source.restore(flat)))
