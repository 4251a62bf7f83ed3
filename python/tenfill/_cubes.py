"""xarray's DataArray and Dataset."""

import dataclasses
import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from . import _native
from ._arrays import cells_to_leave, make_cube, stored_layer
from ._options import Options, count, listed
from ._source import Floats, Source, is_a
from ._summary import warn
from ._variables import Held, described, file_name, lengthened


def _is_dataset(x: Any) -> bool:
    return is_a(x, "xarray", "Dataset")


def _own_name(x: Any) -> Hashable:
    """A DataArray's name among its coordinates."""
    name = "value" if x.name is None else x.name
    return f"{name}_" if name in x.coords or name in x.dims else name


def _data_variables(x: Any) -> dict[Hashable, Any]:
    return {n: x[n].variable for n in x.data_vars} if _is_dataset(x) else {_own_name(x): x.variable}


def _coordinates(x: Any) -> str:
    return " ".join(file_name(name) for name in x.coords if name not in x.dims)


def _described_coordinates(x: Any, longest: int) -> list[_native.FileVariable]:
    """Those of no more dimensions than `longest`."""
    return [
        described(name, coordinate.variable, coordinate.values)
        for name, coordinate in x.coords.items()
        if 0 < coordinate.ndim <= longest
    ]


def cube_axes(x: Any) -> list[_native.Axis]:
    """The axes that the command finds in a NetCDF file of a DataArray, which is not loaded."""
    own = described(_own_name(x), x.variable, None, coordinates=_coordinates(x))
    return _native.variable_axes([own, *_described_coordinates(x, 1)])


def _groups(x: Any) -> list[list[Hashable]]:
    """The names of a Dataset's variables of data, by the dimensions that they lie on."""
    numbers = {n: v for n, v in _data_variables(x).items() if v.dtype.kind in "iuf"}
    names = {file_name(name): name for name in numbers}
    found = _native.data_groups([described(n, v, None) for n, v in numbers.items()])
    return [[names[name] for name in group] for group in found.values()]


def with_horizon(x: Any, options: Options) -> tuple[Any, Options]:
    """`x` with the steps of the horizon as gaps: along time, or else its first dimension."""
    if (steps := count("horizon", options.horizon, most=2**32 - 2)) == 0:
        return x, options
    lead = max(x.data_vars.values(), key=lambda each: each.size) if _is_dataset(x) else x
    if lead.ndim == 0:
        raise ValueError("horizon: the data has no dimension")
    axes = zip(lead.dims, cube_axes(lead), strict=True)
    dimension = next((name for name, axis in axes if axis.time), lead.dims[0])
    leave = options.leave
    if leave is not None and not is_a(leave, "xarray", "DataArray"):
        leave = lead.copy(data=cells_to_leave(leave, lead.shape))
    if leave is not None and dimension in leave.dims:
        leave = leave.pad({dimension: (0, steps)}, mode="edge")
    return lengthened(x, dimension, steps), dataclasses.replace(options, horizon=0, leave=leave)


def left_in(variable: Any, leave: Any) -> Any:
    """`leave` for each cell of a variable; None if it has dimensions that the variable lacks."""
    if is_a(leave, "xarray", "DataArray"):
        if not set(leave.dims) <= set(variable.dims):
            return None
        leave = leave.variable.set_dims(variable.dims).values
    return cells_to_leave(leave, variable.shape)


def cube_source(x: Any, options: Options) -> Source:
    x, options = with_horizon(x, options)
    variables = _data_variables(x)
    wanted = listed(options.variable) if _is_dataset(x) else list(variables)
    for name in (*wanted, *listed(options.drivers)):
        if name not in variables and name != "none":
            raise ValueError(f"the data has no variable {name!r}; it has {list(variables)}")
    if wanted:
        # The others cannot be read with them, or say anything of them.
        over = set(variables[wanted[0]].dims)
        ragged = any(
            "sample_dimension" in v.attrs or "instance_dimension" in v.attrs
            for v in variables.values()
        )
        asked = {*wanted, *listed(options.drivers)}
        variables = {
            n: v for n, v in variables.items() if ragged or n in asked or set(v.dims) <= over
        }
    if lazy := sum(v.nbytes for v in variables.values() if v.chunks is not None):
        _native.require_memory(lazy, "loading a Dask array, which only `fill` does in tiles,")
    if not _is_dataset(x) and x.dtype.kind not in "biuf":
        raise TypeError(f"the data holds {x.dtype.name}, and tenfill fills real numbers")
    held = {
        file_name(name): (name, Held(name, variable, _coordinates(x)))
        for name, variable in variables.items()
        if variable.dtype.kind in "biuf"
    }
    others = [
        described(name, variable, variable.values)
        for name, variable in variables.items()
        if variable.dtype.kind not in "biuf" and variable.ndim == 1
    ]
    if not held:
        raise ValueError("the Dataset has no variable of numbers")
    left = {}
    if options.leave is not None:
        shapes = {variables[name].shape for name in wanted or max(_groups(x), key=len, default=[])}
        marks = {
            key: left_in(variables[n], options.leave)
            for key, (n, _) in held.items()
            if variables[n].shape in shapes
        }
        left = {key: each for key, each in marks.items() if each is not None}
        if not left:
            raise ValueError(f"leave has the dimensions {options.leave.dims}, which the data lacks")
    cube = make_cube(
        [*(one.described for _, one in held.values()), *others, *_described_coordinates(x, 8)],
        dataclasses.replace(options, variable=wanted),
        {key: one.hidden for key, (_, one) in held.items() if one.hidden is not None},
        left,
        file_name,
    )

    def restore(flat: Floats) -> Any:
        filled = {}
        for layer, key in cube.targets().items():
            name, one = held[key]
            fills = cube.part(flat, layer).reshape(one.numbers.shape)
            filled[name] = one.restored(stored_layer(cube, flat, layer, one.numbers), fills)
        if _is_dataset(x):
            return x.assign(filled)
        (variable,) = filled.values()
        return x.copy(data=variable.data).assign_attrs(variable.attrs)

    data = cube.data
    return Source(data, restore, has_gaps=data.count < math.prod(axis.size for axis in data.axes))


def _for_names(given: Any, names: Any) -> Any:
    return {n: v for n, v in given.items() if n in names} if isinstance(given, Mapping) else given


def dataset_jobs(x: Any, options: Options) -> Iterator[Options]:
    """A call for each set of variables on the same dimensions, or for each that Dask holds."""
    drivers = listed(options.drivers)
    keyed = [
        each
        for each in (options.kind, options.missing, options.bounds)
        if isinstance(each, Mapping)
    ]
    for name in (*drivers, *listed(options.variable), *(key for each in keyed for key in each)):
        if name not in x.data_vars and name != "none":
            raise ValueError(f"the data has no variable {name!r}; it has {list(x.data_vars)}")
    passed = {n for n, kind in (options.kind or {}).items() if kind in ("id", "text")}
    for group in [listed(options.variable)] if options.variable is not None else _groups(x):
        targets = [name for name in group if name not in drivers and name not in passed]
        lazy = any(x[name].chunks is not None for name in targets)
        empty = [] if lazy else [name for name in targets if x[name].isnull().all()]
        warn([f"{name} has no observed cell, so stays missing" for name in empty])
        targets = [name for name in targets if name not in empty]
        for names in [[name] for name in targets] if lazy else [targets] if targets else []:
            beside = [n for n in drivers if n == "none" or x[n].dims == x[names[0]].dims]
            own = names if lazy else [*names, *beside]
            mask = options.leave
            if is_a(mask, "xarray", "DataArray") and not set(mask.dims) <= set(x[names[0]].dims):
                mask = None
            yield dataclasses.replace(
                options,
                variable=names,
                drivers=None
                if lazy
                else beside or (None if options.variable is not None else "none"),
                kind=_for_names(options.kind, own),
                missing=_for_names(options.missing, own),
                bounds=_bounds_of(options.bounds, own),
                leave=mask,
            )


def _bounds_of(bounds: Any, names: list[Hashable]) -> Any:
    """One variable alone has no axis of variables for a name to lie on."""
    if isinstance(bounds, Mapping) and len(names) == 1:
        return bounds.get(names[0])
    return _for_names(bounds, names)
