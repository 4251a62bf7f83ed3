"""What all tables share: the library plans them, and says which cells change."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import cells_to_leave
from ._options import Options, count, listed
from ._source import Floats, Source, is_a

Rows = NDArray[np.int64]


class Changes(NamedTuple):
    """The changes to one column, by the rows of the result."""

    #: These rows get what the table has in the rows `like`.
    copies: Rows
    like: Rows
    #: These get new values: numbers, text or microseconds in UTC, as the column holds.
    rows: Rows
    numbers: Floats
    texts: list[str]
    times: Rows

    def order(self, length: int, sources: Rows) -> Rows | None:
        """Where to take each row from, in the column followed by the new values. -1 is a gap.

        None where the column stays as it is.
        """
        if len(sources) + len(self.copies) + len(self.rows) == 0:
            return None
        order = sources.copy() if len(sources) else np.arange(length)
        order[self.copies] = self.like
        order[self.rows] = length + np.arange(len(self.rows))
        return order


class Answer(NamedTuple):
    """A result, column by column."""

    #: For each row, the table's row or -1. Empty where no row is added.
    sources: Rows
    changes: list[Changes]
    #: The columns that are a column of `grid` as they stand.
    direct: dict[int, int]
    grid: Floats


def is_table(x: object) -> bool:
    return (
        is_a(x, "pandas", "DataFrame", "Series")
        or is_a(x, "polars", "DataFrame", "Series")
        or is_a(x, "pyarrow", "Table", "RecordBatch")
    )


def _code_text(code: Any) -> str:
    if not isinstance(code, str | int | float | np.number):
        raise TypeError(f"missing: {code!r} is not a number or a word")
    return str(code)


def reading_of(options: Options) -> _native.Reading:
    reading = _native.Reading()
    given: Any = options.missing
    by_column = given if isinstance(given, Mapping) else {None: given}
    reading.missing = [
        _code_text(code) if column is None else f"{column}={_code_text(code)}"
        for column, codes in by_column.items()
        for code in listed(codes)
    ]
    for name in ("index", "columns", "skip_columns", "time", "drivers"):
        setattr(reading, name, [str(column) for column in listed(getattr(options, name))])
    reading.value = ",".join(map(str, listed(options.value)))
    reading.day_first = options.day_first
    reading.time_format = options.time_format or ""
    reading.complete_time = bool(options.complete_time)
    reading.horizon = count("horizon", options.horizon)
    if options.model is not None:
        reading.known = options.model._native.variables
    for column, kind in (options.kind or {}).items():
        reading.set_kind(str(column), kind)
    return reading


def planned_source(
    frame: _native.Frame,
    shape: tuple[int, int],
    options: Options,
    types: Sequence[np.dtype[Any] | None],
    rebuild: Callable[[Answer], Any],
) -> Source:
    """`shape` is the table's without its index, whose levels come first in `frame` and `types`.

    `types` has the type of each column that is plain floats, which need no cell-wise change.
    """
    plan = _native.plan_frame(frame, reading_of(options))
    places = plan.direct if options.missing is None else []
    width = plan.width

    def restore(flat: Floats) -> Any:
        direct = {k: at for k, at in enumerate(places) if at < width and types[k] is not None}
        sources, changes = plan.changes(flat, [k in direct for k in range(len(types))])
        grid = flat.reshape(-1, width) if direct else flat
        return rebuild(Answer(sources, [Changes(*column) for column in changes], direct, grid))

    data = plan.data
    if options.leave is not None:
        marks = np.zeros((shape[0], len(types)), bool)
        leave = np.asarray(options.leave)
        marks[:, -shape[1] :] = cells_to_leave(leave[:, None] if leave.ndim == 1 else leave, shape)
        data = plan.with_cells_left(marks)
    reading = plan.index, plan.value
    return Source(data, restore, plan.has_gaps, plan.gaps, plan.hidden_rows, reading, plan.warnings)


def table_source(x: Any, options: Options) -> Source:
    if is_a(x, "pandas", "DataFrame", "Series"):
        from ._frames import frame_source

        return frame_source(x, options)
    from ._arrow import arrow_source

    return arrow_source(x, options)


def with_side(data: _native.Observations, options: Options) -> _native.Observations:
    for axis, side in (options.side or {}).items():
        if not is_table(side):
            raise TypeError(f"side: the table for {axis!r} is a {type(side).__name__}")
        if is_a(side, "pandas", "DataFrame", "Series"):
            from ._frames import side_frame

            frame = side_frame(side)
        else:
            frame = _native.Frame.of_arrow(side.__arrow_c_stream__())
        try:
            data = _native.with_side(data, str(axis), frame)
        except ValueError as error:
            raise ValueError(f"side[{axis!r}]: {error}") from None
    return data
