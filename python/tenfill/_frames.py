"""pandas: wide tables, long tables and series."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _native
from ._labels import distinct, label_column
from ._options import Options, listed
from ._source import Floats, Source, as_grid, cells_of, in_type

#: A long table has a column for each of at most 8 axes, and one of values.
_WIDEST_LIST = 9
_SAMPLED_ROWS = 4000
_NUMBER_OBJECTS = ("floating", "integer", "mixed-integer-float", "decimal")


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in _NUMBER_OBJECTS
    return column.dtype.kind in "iuf"


def _number_type(column: pd.Series) -> np.dtype[Any]:
    """The NumPy type behind a plain, nullable, Arrow or sparse column."""
    dtype: Any = column.dtype
    plain = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))
    return np.dtype(float if plain == np.dtype(object) else plain)


def _numbers(column: pd.Series, codes: Sequence[float]) -> Floats:
    if not _holds_numbers(column):
        raise TypeError(f"column '{column.name}' holds {column.dtype}, not numbers")
    dtype = np.float32 if _number_type(column) == np.float32 else np.float64
    return as_grid(column.to_numpy(dtype, na_value=np.nan), codes)


def _with_fills(column: pd.Series, rows: Any, fills: Floats) -> pd.Series:
    """A copy of the column, in its own type. A row whose fill is NaN stays as it is."""
    if isinstance(column.dtype, pd.SparseDtype):
        return _with_fills(column.astype(column.dtype.subtype), rows, fills).astype(column.dtype)
    given = ~np.isnan(fills)
    result = column.copy()
    result.iloc[rows[given]] = in_type(fills[given], _number_type(column))
    return result


def _levels(index: pd.Index) -> list[tuple[str, pd.Index]]:
    """The index's levels with their names, unless it merely counts the rows."""
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return []
    unnamed = "time" if isinstance(index, pd.TimedeltaIndex) else ""
    return [
        (unnamed if name is None else str(name), index.get_level_values(k))
        for k, name in enumerate(index.names)
    ]


def _positions(frame: pd.DataFrame, names: Any, option: str) -> set[int]:
    found: set[int] = set()
    for name in listed(names):
        if name in frame.columns:
            found.update(np.atleast_1d(np.arange(frame.shape[1])[frame.columns.get_loc(name)]))
        elif name not in frame.index.names:
            known = ", ".join(map(str, frame.columns[:20]))
            raise ValueError(f"{option}: there is no column {name!r}; there are {known}")
    return found


def _may_label_rows(column: pd.Series) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    return _native.may_label_rows(str(column.name), str(column.iloc[0]))


class _Rows(NamedTuple):
    """Axis 0 of a wide table."""

    axis: _native.Axis
    #: Where each row lies along it, or nothing where that is the row's own number.
    places: Any = ()
    hidden: Sequence[int] = ()
    #: The columns that hold times or ids.
    keys: Sequence[int] = ()
    warnings: Sequence[str] = ()


def _rows(frame: pd.DataFrame, keys: dict[int, pd.Series], options: Options) -> _Rows:
    """Lays the rows out by the index and by `keys`, the columns that may label them."""
    levels = [
        label_column(name, level)
        for name, level in _levels(frame.index)
        if name not in listed(options.skip_columns)
        and (frame.index.nlevels == 1 or level.is_unique)
    ]
    if not levels and not keys:
        return _Rows(_native.Axis(len(frame), "row"))
    labels = levels + [label_column(str(column.name), column) for column in keys.values()]
    try:
        axis, places, hidden, measured, warnings = _native.row_axis(labels, options.day_first)
    except ValueError as error:
        typed = {k: column for k, column in keys.items() if column.dtype.kind != "O"}
        if len(typed) == len(keys):
            raise
        # Text only has to pass through, so it is no fault that it does not read as times.
        rows = _rows(frame, typed, options)
        return rows._replace(warnings=[f"text is not used as time: {error}", *rows.warnings])
    labelling = [k for at, k in enumerate(keys, len(levels)) if at not in measured]
    return _Rows(axis, places, hidden, labelling, warnings)


def _wide_source(frame: pd.DataFrame, options: Options, lone: bool = False) -> Source:
    """Rows by columns of numbers. The index or a column may give the rows their times."""
    chosen = {0} if lone else _positions(frame, options.columns, "columns")
    skipped = _positions(frame, options.skip_columns, "skip_columns")
    columns = {k: column for k, (_, column) in enumerate(frame.items()) if k not in skipped}
    keys = {
        k: column for k, column in columns.items() if k not in chosen and _may_label_rows(column)
    }
    rows = _rows(frame, keys, options)
    places = rows.places
    used = sorted(chosen) or [
        k for k in columns if k not in rows.keys and _holds_numbers(columns[k])
    ]
    if not used:
        raise ValueError("nothing is observed: no column holds numbers to fill")

    given = np.column_stack([_numbers(frame.iloc[:, k], options.codes()) for k in used])
    grid = np.ascontiguousarray(given)
    if len(places) > 0:
        grid = np.full((rows.axis.size, len(used)), np.nan, given.dtype)
        grid[places] = given
    axes = [rows.axis, _native.column_axis([str(frame.columns[k]) for k in used])]
    data = _native.Observations.dense(axes, grid)

    def restore(flat: Floats) -> pd.DataFrame:
        filled = flat.reshape(grid.shape)[places if len(places) > 0 else slice(None)]
        if (
            not options.codes()
            and len(used) == frame.shape[1]
            and set(frame.dtypes) == {flat.dtype}
        ):
            whole = pd.DataFrame(filled, frame.index, frame.columns, copy=False)
            return whole.__finalize__(frame)  # type: ignore[operator]
        result = frame.copy()
        for j, k in enumerate(used):
            if len(gaps := np.flatnonzero(np.isnan(given[:, j]))) > 0:
                result.isetitem(k, _with_fills(frame.iloc[:, k], gaps, filled[gaps, j]).array)
        return result

    return Source(
        data, restore, data.count < given.size, hidden_rows=rows.hidden, warnings=rows.warnings
    )


def _long_source(frame: pd.DataFrame, options: Options, levels: bool) -> Source | None:
    """A row for each cell, if the options say so or, as the command judges it, the table does."""
    fields: list[tuple[str, Any]] = [*_levels(frame.index)] if levels else []
    fields = [(name or f"level_{k}", level) for k, (name, level) in enumerate(fields)]
    fields += [(str(name), column) for name, column in frame.items()]
    sample = np.arange(min(len(frame), _SAMPLED_ROWS))
    sample = np.union1d(sample, np.linspace(0, len(frame) - 1, 64, dtype=int))
    plan = _native.long_columns(
        [label_column(name, labels.take(sample)) for name, labels in fields],
        [str(name) for name in listed(options.index)],
        "" if options.value is None else str(options.value),
    )
    if plan is None:
        return None
    index, value = plan
    position = value - (len(fields) - frame.shape[1])
    if position < 0:
        raise ValueError(f"value: '{fields[value][0]}' is a level of the index, not a column")

    axes, indices = [], []
    for k, unit in index:
        ids, rows = distinct(*fields[k])
        axis, places = _native.id_axis(ids, unit, options.day_first)
        axes.append(axis)
        indices.append(places[rows])
    values = _numbers(frame.iloc[:, position], options.codes())
    gaps, known = np.flatnonzero(np.isnan(values)), ~np.isnan(values)
    data = _native.Observations.list(axes, cells_of([i[known] for i in indices]), values[known])

    def restore(fills: Floats) -> pd.DataFrame:
        result = frame.copy()
        result.isetitem(position, _with_fills(frame.iloc[:, position], gaps, fills).array)
        return result

    reading = [f"{fields[k][0]}:{unit}".removesuffix(":") for k, unit in index], fields[value][0]
    return Source(data, restore, len(gaps) > 0, cells_of([i[gaps] for i in indices]), (), reading)


def _series_source(series: pd.Series, options: Options) -> Source:
    """One column of a wide table or, under a MultiIndex, of a long one."""
    frame = series.to_frame("value")
    found = None
    if series.index.nlevels > 1:
        found = _long_source(frame, dataclasses.replace(options, value="value"), levels=True)
    source = found or _wide_source(frame, options, lone=True)

    def restore(flat: Floats) -> pd.Series:
        result = source.restore(flat).iloc[:, 0].__finalize__(series)
        result.name = series.name
        return result

    return dataclasses.replace(source, restore=restore)


def frame_source(x: pd.DataFrame | pd.Series, options: Options) -> Source:
    if x.empty:
        raise ValueError("it is empty: there are no cells")
    if isinstance(x, pd.Series):
        return _series_source(x, options)
    named_long = options.index is not None or options.value is not None
    named_wide = options.columns is not None or options.skip_columns is not None
    if named_long and named_wide:
        raise ValueError("index and value read a long table; columns and skip_columns a wide one")
    source = None
    if named_long:
        levels = x.index.nlevels > 1 or x.index.name is not None
        source = _long_source(x, options, levels)
    elif (
        not named_wide and x.shape[1] <= _WIDEST_LIST and not isinstance(x.index, pd.DatetimeIndex)
    ):
        one_with_gaps = x.iloc[:_SAMPLED_ROWS].isna().any().sum() <= 1
        source = _long_source(x, options, levels=False) if one_with_gaps else None
    return source or _wide_source(x, options)
