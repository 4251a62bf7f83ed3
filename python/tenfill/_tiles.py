"""Fills a Dask array lazily: settings from one tile, then every tile with an overlap to fade in."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import dask
import numpy as np
from dask.array.core import from_array, map_blocks
from dask.array.overlap import overlap
from numpy.typing import NDArray

from . import _native
from ._arrays import array_source, cells_to_leave, plain_axes
from ._cubes import cube_axes, left_in
from ._graphs import as_graph_array, computed_again_after, in_manner_of
from ._jobs import complete_source, fit_source
from ._options import Options, count
from ._registry import methods
from ._source import Floats, Source, as_grid, is_a, working_type
from ._summary import warn
from ._variables import Packing, described

#: A tile has about this many cells: enough to learn from, and few enough for a small worker.
_FEWEST_CELLS, _MOST_CELLS = 2**18, 2**21
_SHORTEST_SIDE = 32


class _Job:
    """What all tiles share. It is sent to the workers, so holds no object of the library."""

    def __init__(self, x: Any, axes: Sequence[_native.Axis], options: Options) -> None:
        self.kind = next(iter((options.kind or {}).values()), None)
        self.codes = options.codes(getattr(x, "name", None))
        self.valid = self.ends = (-math.inf, math.inf)
        if is_a(x, "xarray", "DataArray"):
            self.kind = self.kind or described(x.name, x.variable, None).kind
            packing = Packing(x.variable)
            # Arithmetic drops the encoding and keeps the attributes, which then no longer hold.
            self.valid = packing.valid(x.attrs if x.encoding else {})
            least, most = packing.ends()
            self.ends = max(least, self.valid[0]), min(most, self.valid[1])
        self.options = dataclasses.replace(options, leave=None)
        self.time = next((n for n, axis in enumerate(axes) if axis.time and axis.size > 1), None)
        self._axes = [
            (
                axis.name,
                axis.ordered,
                axis.time,
                (axis.clock.step, axis.clock.year) if axis.clock else None,
            )
            for axis in axes
        ]

    def source(self, tile: Floats) -> Source:
        axes = []
        for size, (name, ordered, time, clock) in zip(tile.shape, self._axes, strict=True):
            axes.append(_native.Axis(size, name, ordered, [], time))
            axes[-1].clock = _native.Clock(0, *clock) if clock else None
        source = array_source(tile, Options(kind={"value": self.kind} if self.kind else None))
        source.data = source.data.with_axes(axes).with_ordered(self.options.ordered_names())
        return source


def _shortest_cycle(axis: _native.Axis) -> int:
    """The steps in a day, or else in a week or a year; 0 where the axis shows none twice."""
    if (clock := axis.clock) is None:
        return 0
    cycles = (round(seconds / clock.step) for seconds in (86400, 7 * 86400, clock.year))
    return next((steps for steps in cycles if 2 <= steps <= axis.size / 2), 0)


def _tile_shape(data: Any, axes: Sequence[_native.Axis], given: Any) -> list[int]:
    """Near the shape of a chunk, so that little data moves between workers."""
    if given is not None:
        lengths = given.items() if isinstance(given, Mapping) else enumerate(given)
        sides = {_native.find_axis(axes, str(n)): count("tile", size, 4) for n, size in lengths}
        return [min(size, sides.get(n, size)) for n, size in enumerate(data.shape)]
    shape = [
        min(axis.size, max(side, _SHORTEST_SIDE, 8 * _shortest_cycle(axis)))
        for axis, side in zip(axes, data.chunksize, strict=True)
    ]
    while math.prod(shape) > _MOST_CELLS:
        longest = shape.index(max(shape))
        shape[longest] = math.ceil(shape[longest] / 2)
    while math.prod(shape) < min(_FEWEST_CELLS, data.size):
        shortest = min((side, n) for n, side in enumerate(shape) if side < data.shape[n])[1]
        shape[shortest] = min(2 * shape[shortest], data.shape[shortest])
    return shape


def _cuts(size: int, side: int) -> tuple[int, ...]:
    """Lengths of `side`. A short remainder joins the last one."""
    whole, rest = divmod(size, side)
    return (side,) * (whole - 1) + ((side, rest) if 2 * rest >= side else (side + rest,))


def _choose(tiles: Sequence[Floats], job: _Job) -> dict[str, Any]:
    """Searches on the most telling of these tiles, and gives the settings that it chose."""
    sources = [job.source(tile) for tile in tiles]
    source = max(sources, key=lambda each: (each.has_gaps and each.data.count > 0, each.data.count))
    if source.data.count == 0:
        return {}
    summary = complete_source(source, job.options).summary
    if summary.filled == 0:
        summary = fit_source(source, job.options).summary
    if summary.method == "auto":
        blend = [candidate["name"] for candidate in summary.candidates if candidate["weight"] > 0]
        return {"candidates": blend} if blend else {}
    # The other settings follow each tile's own scale and shape.
    searched = {s["key"] for s in methods()[summary.method].settings if s["searched"]}
    if _native.stops_early(summary.method):
        searched |= {"iterations", "tolerance"}
    return {key: value for key, value in summary.settings.items() if key in searched}


def _fill_tile(
    tile: Floats, land: NDArray[np.bool_] | None, chosen: dict[str, Any], job: _Job
) -> Floats:
    """`land` marks the places that are empty at every time of the whole array."""
    source, options = job.source(tile), job.options
    if source.data.count == 0:
        if land is None or not land.all():
            warn(["a tile has no observed cell, so stays missing; give a larger `tile`"])
        return tile
    if land is not None and (np.isnan(tile).all(job.time, keepdims=True) & ~land).any():
        options = dataclasses.replace(options, fill_all=True)
    settled = dataclasses.replace(options, settings={**chosen, **options.settings}, validate=False)
    try:
        result = complete_source(source, settled if chosen else options)
    except _native.NoSuchCandidateError:
        # A tile may be so unlike the first that none of its candidates applies.
        result = complete_source(source, options)
    warn(result.summary.warnings)
    np.copyto(result.filled, result.filled.clip(*job.ends), where=np.isnan(tile))
    if land is not None:
        np.copyto(result.filled, np.nan, where=land)
    return result.filled


def _fade(block: Floats, axis: int, depth: int, block_id: Sequence[int], last: int) -> Floats:
    """A tile's own part along one axis, with each end faded into the neighbour's fill of it.

    Where it has a neighbour, the block goes on for three lengths of `depth`: its own overlap, the
    neighbour's fill of this tile's end, and the neighbour's fill of that overlap.
    """
    lines = np.moveaxis(block, axis, -1)
    before, after = block_id[axis] > 0, block_id[axis] < last
    own = lines[..., 3 * depth * before : lines.shape[-1] - 3 * depth * after].copy()
    share = (0.5 - (np.arange(depth) + 0.5) / (2 * depth)).astype(block.dtype)
    for shared, step in ((before, 1), (after, -1)):
        if shared:
            ours, theirs = own[..., ::step][..., :depth], lines[..., ::step][..., depth : 2 * depth]
            np.copyto(ours, theirs, where=np.isnan(ours))
            differ = (ours != theirs) & ~np.isnan(theirs)
            np.copyto(ours, ours + share * (theirs - ours), where=differ)
    return np.moveaxis(own, -1, axis)


def _valid_grid(block: Any, codes: Sequence[float], valid: tuple[float, float]) -> Floats:
    grid = as_grid(block, codes)
    outside = (grid < valid[0]) | (grid > valid[1])
    return np.where(outside, grid.dtype.type(np.nan), grid) if outside.any() else grid


def _leave_block(filled: Floats, given: Any, left: NDArray[np.bool_], job: _Job) -> Floats:
    return np.where(left, _valid_grid(given, job.codes, job.valid), filled)


def _fill_tiles(data: Any, axes: Sequence[_native.Axis], job: _Job, tile: Any) -> Any:
    options = job.options
    dtype = working_type(data.dtype)
    meta = np.empty((0,) * data.ndim, dtype)
    cuts = tuple(map(_cuts, data.shape, _tile_shape(data, axes, tile)))
    depth = {n: max(1, min(sides) // 8) if len(sides) > 1 else 0 for n, sides in enumerate(cuts)}
    if job.kind in ("category", "ordinal", "circular"):
        depth = dict.fromkeys(depth, 0)  # What lies between two such fills is none.

    def tiled(array: Any) -> Any:
        return array.map_blocks(_valid_grid, job.codes, job.valid, meta=meta).rechunk(
            cuts, method="tasks"
        )

    tiles = tiled(data)
    spots = {tuple(blocks * k // 4 for blocks in tiles.numblocks) for k in (1, 2, 3)}
    chosen = dask.delayed(_choose)([tiles.blocks[spot] for spot in sorted(spots)], job)
    land = None
    if job.time is not None and not options.fill_all:
        places = tiles.map_blocks(np.isnan, dtype=bool).all(job.time, keepdims=True)
        land = overlap(places, {**depth, job.time: 0}, "none")

    tiles = overlap(tiled(computed_again_after(data, [chosen, land])), depth, "none")
    filled = map_blocks(_fill_tile, tiles, land, chosen, job=job, meta=meta)
    for n in (n for n in depth if depth[n] > 0):
        chunks = (*filled.chunks[:n], cuts[n], *filled.chunks[n + 1 :])
        filled = overlap(filled, {n: 2 * depth[n]}, "none").map_blocks(
            _fade, n, depth[n], last=len(cuts[n]) - 1, chunks=chunks, meta=meta
        )
    return filled.rechunk(data.chunks, method="tasks")


def fill_lazily(x: Any, options: Options, tile: Any) -> Any:
    """`x` is a Dask array, or a DataArray that holds one."""
    options.request()
    options.rules()
    if options.max_gap is not None or isinstance(options.bounds, Mapping):
        raise ValueError("max_gap and bounds by column need the whole array; call .compute() first")
    if options.horizon or options.drivers is not None or options.side is not None:
        raise ValueError("horizon, drivers and side need the whole array; call .compute() first")
    if not 0 < x.size < math.inf:
        raise ValueError("the array is empty, or the sizes of its chunks are unknown")
    # The scheduler already has a task running on each core.
    options = dataclasses.replace(options, threads=options.threads or 1, progress=False)
    labelled = is_a(x, "xarray", "DataArray")
    given = x.data if labelled else x
    axes = cube_axes(x) if labelled else plain_axes(x.shape)
    job = _Job(x, axes, options)
    data = as_graph_array(given)
    filled = _fill_tiles(data, axes, job, tile)
    if options.leave is not None:
        left = (
            left_in(x.variable, options.leave)
            if labelled
            else cells_to_leave(options.leave, x.shape)
        )
        if left is None:
            raise ValueError(f"leave has the dimensions {options.leave.dims}, which the data lacks")
        marks = from_array(left, data.chunks, name=False)
        filled = map_blocks(_leave_block, filled, data, marks, job=job, meta=filled._meta)
    filled = in_manner_of(given, filled)
    return x.copy(data=filled) if labelled else filled
