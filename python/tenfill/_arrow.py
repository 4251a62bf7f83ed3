"""polars and pyarrow tables, which come in through Arrow's C data interface."""

import dataclasses
from typing import Any

import numpy as np

from . import _native
from ._options import Options
from ._source import Floats, Source, in_type, is_a
from ._tables import Answer, Changes, Rows, planned_source


def _direct_columns(answer: Answer) -> tuple[dict[int, Floats], bool]:
    """The columns, and whether any gap is left in them."""
    if not answer.direct:
        return {}, False
    rows, width = answer.grid.shape
    turned, gaps = _native.by_columns(answer.grid, width)
    return {k: turned.reshape(width, rows)[at] for k, at in answer.direct.items()}, gaps


def _whole_type(name: str) -> np.dtype[Any]:
    """The NumPy type that holds a column of this type, such as "Int32" or "double"."""
    return np.dtype(name.lower() if "int" in name.lower() else float)


def _new_in_arrow(kind: Any, changes: Changes, codes: list[float]) -> Any:
    import pyarrow as pa

    if len(changes.times):
        zone = getattr(kind, "tz", None)
        return pa.array(changes.times, pa.timestamp("us", zone)).cast(kind, safe=False)
    if pa.types.is_duration(kind):
        return pa.array(np.rint(changes.numbers * 1e6).astype("m8[us]")).cast(kind, safe=False)
    if len(changes.numbers):
        return pa.array(in_type(changes.numbers, _whole_type(str(kind)), codes)).cast(
            kind, safe=False
        )
    if pa.types.is_time(kind):
        days = pa.array([f"1970-01-01 {text}" for text in changes.texts])
        return days.cast(pa.timestamp("us")).cast(kind)
    return pa.array(changes.texts).cast(kind)


def _changed_in_arrow(column: Any, changes: Changes, sources: Rows, codes: list[float]) -> Any:
    import pyarrow as pa

    if (order := changes.order(len(column), sources)) is None:
        return column
    if changes.texts and column.type in (pa.null(), pa.float64()):
        column = column.cast(pa.string())
    kind = column.type
    if str(kind) == "string_view":  # which has no `take`
        column = column.cast(pa.large_string())
    elif pa.types.is_dictionary(kind) and len(changes.rows):
        column = column.cast(kind.value_type)
    if len(changes.rows):
        column = pa.chunked_array([*column.chunks, _new_in_arrow(column.type, changes, codes)])
    return column.take(pa.array(order, mask=order < 0)).cast(kind)


def _pyarrow_source(x: Any, options: Options) -> Source:
    import pyarrow as pa

    table = x if isinstance(x, pa.Table) else pa.Table.from_batches([x])
    floats: dict[Any, np.dtype[Any]] = {pa.float64(): np.dtype("f8"), pa.float32(): np.dtype("f4")}
    types = [floats.get(kind) for kind in table.schema.types]

    def rebuild(answer: Answer) -> Any:
        direct, gaps = _direct_columns(answer)
        columns = [
            pa.array(direct[k].astype(types[k], copy=False), from_pandas=gaps)
            if k in direct
            else _changed_in_arrow(
                column, answer.changes[k], answer.sources, options.number_codes(name)
            )
            for k, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True))
        ]
        fields = [f.with_type(one.type) for f, one in zip(table.schema, columns, strict=True)]
        result = pa.Table.from_arrays(columns, schema=pa.schema(fields, table.schema.metadata))
        return result if table is x else result.combine_chunks().to_batches()[0]

    return planned_source(
        _native.Frame.of_arrow(table.__arrow_c_stream__()), table.shape, options, types, rebuild
    )


def _new_in_polars(kind: Any, changes: Changes, codes: list[float]) -> Any:
    import polars as pl

    if len(changes.times):
        times = pl.Series(changes.times).cast(pl.Datetime("us"))
        zone = getattr(kind, "time_zone", None)
        return (times if zone is None else times.dt.replace_time_zone("UTC")).cast(kind)
    if kind == pl.Duration:
        return pl.Series(np.rint(changes.numbers * 1e6).astype("m8[us]")).cast(kind)
    if len(changes.numbers):
        return pl.Series(in_type(changes.numbers, _whole_type(str(kind)), codes)).cast(kind)
    texts = pl.Series(changes.texts)
    if kind == pl.Boolean:
        return texts.str.to_lowercase() == "true"
    return texts.str.to_time() if kind == pl.Time else texts.cast(kind)


def _changed_in_polars(column: Any, changes: Changes, sources: Rows, codes: list[float]) -> Any:
    import polars as pl

    if (order := changes.order(len(column), sources)) is None:
        return column
    if changes.texts and column.dtype in (pl.Null, pl.Float64):
        column = column.cast(pl.String)
    if len(changes.rows):
        column = pl.concat(
            [column, _new_in_polars(column.dtype, changes, codes).alias(column.name)]
        )
    return column.gather(pl.Series(order).scatter(np.flatnonzero(order < 0), None))


def _polars_source(x: Any, options: Options) -> Source:
    import polars as pl

    if isinstance(x, pl.Series):
        name = x.name or "value"
        source = _polars_source(x.to_frame(name), dataclasses.replace(options, columns=[name]))
        return dataclasses.replace(
            source, restore=lambda flat: source.restore(flat).to_series().alias(x.name)
        )
    types = [
        np.dtype("f8") if kind == pl.Float64 else np.dtype("f4") if kind == pl.Float32 else None
        for kind in x.dtypes
    ]

    def rebuild(answer: Answer) -> Any:
        direct, gaps = _direct_columns(answer)
        return pl.DataFrame(
            [
                pl.Series(column.name, direct[k].astype(types[k], copy=False), nan_to_null=gaps)
                if k in direct
                else _changed_in_polars(
                    column, answer.changes[k], answer.sources, options.number_codes(column.name)
                )
                for k, column in enumerate(x.get_columns())
            ]
        )

    return planned_source(
        _native.Frame.of_arrow(x.__arrow_c_stream__()), x.shape, options, types, rebuild
    )


def arrow_source(x: Any, options: Options) -> Source:
    polars = is_a(x, "polars", "DataFrame", "Series")
    return _polars_source(x, options) if polars else _pyarrow_source(x, options)
