"""pandas's DataFrame and Series."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._labels import number_type, typed_column
from ._options import Options
from ._source import Floats, Source, in_type
from ._tables import Answer, Changes, Rows, planned_source


def _levels(index: pd.Index) -> list[tuple[str, pd.Index]]:
    """The index's levels with their names, unless it merely counts the rows."""
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return []
    if index.nlevels == 1:
        unnamed = "time" if index.dtype.kind in "mM" else ""
        return [(unnamed if index.name is None else str(index.name), index)]
    return [
        (f"level_{k}" if name is None else str(name), index.get_level_values(k))
        for k, name in enumerate(index.names)
    ]


def _typed_frame(frame: pd.DataFrame, levels: list[tuple[str, pd.Index]]) -> _native.Frame:
    columns: list[tuple[str, Any]] = [*levels, *((str(name), one) for name, one in frame.items())]
    return _native.Frame.joined([typed_column(*column) for column in columns], len(levels))


def side_frame(side: pd.DataFrame | pd.Series) -> _native.Frame:
    """The ids are in the index if that is named or holds text, and else in the first column."""
    frame = side.to_frame() if isinstance(side, pd.Series) else side
    index = frame.index
    keyed = index.name is not None or index.dtype.kind not in "iu" or frame.shape[1] == 1
    return _typed_frame(frame, [(str(index.name or "id"), index)] if keyed else [])


def _new_values(column: pd.Series, changes: Changes, codes: list[float]) -> Any:
    """The new cells, in the column's own type."""
    dtype: Any = column.dtype
    if len(changes.times):
        times = pd.DatetimeIndex(changes.times.view("datetime64[us]"))
        if isinstance(dtype, pd.PeriodDtype):
            return times.to_period(column.dt.freq)
        zone = pd.DatetimeIndex(column[:1]).tz
        return (times if zone is None else times.tz_localize("UTC").tz_convert(zone)).astype(dtype)
    if dtype.kind == "m":
        return pd.to_timedelta(changes.numbers, "s").astype(dtype)
    if len(changes.numbers):
        whole = dtype == np.dtype(object) and pd.api.types.infer_dtype(column) == "integer"
        kind = np.dtype(int) if whole else number_type(column)
        return pd.array(in_type(changes.numbers, kind, codes), dtype)
    known = dtype.categories if isinstance(dtype, pd.CategoricalDtype) else column.dropna()
    example = next(iter(known), None)
    if dtype.kind == "b" or isinstance(example, bool | np.bool_):
        return pd.Index([text.lower() == "true" for text in changes.texts])
    if isinstance(example, int | float | np.number):
        return pd.to_numeric(changes.texts).astype(dtype)
    return pd.Index(changes.texts, dtype=None if isinstance(dtype, pd.CategoricalDtype) else dtype)


def _changed(column: pd.Series, changes: Changes, sources: Rows, codes: list[float]) -> Any:
    """The column's cells with its changes. Whole numbers that gain a gap become nullable."""
    if (order := changes.order(len(column), sources)) is None:
        return column.array.copy()
    if isinstance(column.dtype, pd.SparseDtype):
        dense = column.astype(column.dtype.subtype)
        return pd.array(_changed(dense, changes, sources, codes), column.dtype)
    if changes.texts and column.dtype.kind in "iuf":
        column = column.astype(pd.Index(changes.texts).dtype)
    if len(changes.rows):
        new = pd.Series(_new_values(column, changes, codes))
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.add_categories(pd.Index(new).difference(column.cat.categories))
        column = pd.concat([column, new.astype(column.dtype)], ignore_index=True)
    gaps = bool((order < 0).any())
    if gaps and isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        column = column.convert_dtypes()
    return column.array.take(order, allow_fill=gaps)


def _as_series(cells: Any) -> pd.Series:
    """Without a dtype, pandas would look into objects for a better one."""
    plain = isinstance(cells, pd.api.extensions.ExtensionArray) and cells.dtype.name == "object"
    return pd.Series(cells, dtype=object if plain else None, copy=False)


def _new_index(index: pd.Index, levels: list[tuple[str, pd.Index]], answer: Answer) -> pd.Index:
    if len(answer.sources) == 0:
        return index
    if not levels or (levels[0][0] == "" and index.dtype.kind in "iu"):
        return pd.RangeIndex(len(answer.sources))
    arrays = [
        _as_series(_changed(pd.Series(level), changes, answer.sources, []))
        for (_, level), changes in zip(levels, answer.changes, strict=False)
    ]
    if index.nlevels > 1:
        return pd.MultiIndex.from_arrays(arrays, names=index.names)
    return pd.Index(arrays[0], name=index.name)


def _table_source(frame: pd.DataFrame, options: Options) -> Source:
    levels = _levels(frame.index)
    floats = [t if t in (np.dtype("f8"), np.dtype("f4")) else None for t in frame.dtypes]

    def rebuild(answer: Answer) -> pd.DataFrame:
        grid, index = answer.grid, _new_index(frame.index, levels, answer)
        if len(answer.direct) == frame.shape[1] == grid.shape[-1] and set(floats) == {grid.dtype}:
            result = pd.DataFrame(grid, index, frame.columns, copy=False)
            return result.__finalize__(frame)  # type: ignore[operator]
        columns = {
            k: grid[:, answer.direct[k]].astype(number_type(column), copy=False)
            if k in answer.direct
            else _as_series(
                _changed(column, answer.changes[k], answer.sources, options.number_codes(name))
            )
            for k, (name, column) in enumerate(frame.items(), len(levels))
        }
        result = pd.DataFrame(columns, copy=False)
        result.index, result.columns = index, frame.columns
        return result.__finalize__(frame)  # type: ignore[operator]

    types = [None] * len(levels) + floats
    return planned_source(_typed_frame(frame, levels), frame.shape, options, types, rebuild)


def _series_source(series: pd.Series, options: Options) -> Source:
    """One column of a wide table or, under a MultiIndex, of a long one."""
    name = "value" if series.name is None else str(series.name)
    name = f"{name}_" if name in series.index.names else name
    long = series.index.nlevels > 1
    asked = (
        dataclasses.replace(options, value=name)
        if long
        else dataclasses.replace(options, columns=[name])
    )
    source = _table_source(series.to_frame(name), asked)

    def restore(flat: Floats) -> pd.Series:
        result = source.restore(flat).iloc[:, 0].__finalize__(series)
        result.name = series.name
        return result

    return dataclasses.replace(source, restore=restore)


def frame_source(x: pd.DataFrame | pd.Series, options: Options) -> Source:
    if x.empty:
        raise ValueError("it is empty: there are no cells")
    return _series_source(x, options) if isinstance(x, pd.Series) else _table_source(x, options)
