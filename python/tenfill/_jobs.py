"""From any input, through the library, and back."""

import dataclasses
from typing import Any

from . import _native
from ._arrays import array_source, as_array, sparse_source
from ._cubes import cube_source
from ._model import Model
from ._options import Options
from ._progress import showing
from ._result import Result
from ._source import Source, is_a
from ._summary import warn
from ._tables import is_table, table_source, with_side

_FOR_TABLES = ("index", "value", "columns", "skip_columns", "day_first", "time", "time_format")


def refuse_table_options(x: object, options: Options) -> None:
    for name in _FOR_TABLES:
        if getattr(options, name) is not None:
            raise TypeError(f"{name} is for a DataFrame, and the data is a {type(x).__name__}")


def read(x: Any, options: Options) -> Source:
    options.request()  # A wrong call is refused before any work on the data.
    if is_table(x):
        source = table_source(x, options)
    else:
        refuse_table_options(x, options)
        if is_a(x, "xarray", "DataArray", "Dataset"):
            source = cube_source(x, options)
        elif is_a(x, "scipy.sparse", "spmatrix", "sparray"):
            source = sparse_source(x, options.codes())
        else:
            source = array_source(as_array(x), options)
    warn(source.warnings)
    data = with_side(source.data, options).with_ordered(options.ordered_names())
    return dataclasses.replace(source, data=data)


def check_missing_code(source: Source, options: Options, filling: bool) -> None:
    """Points out a value such as -999, rather than give back a silent copy."""
    if (code := source.data.missing_code()) is None:
        return
    advice, certain = code
    if filling and not source.has_gaps:
        message = f"the data has no gaps, but {advice}"
        if certain and options.missing is None:
            raise ValueError(f"{message} (or missing=numpy.nan, to take it as it is)")
        warn([message])
    elif certain:
        warn([advice])


def complete_source(source: Source, options: Options) -> Result[Any]:
    rules = options.rules(source.hidden_rows)
    try:
        with showing(options.progress) as show:
            completion = _native.complete(source.data, source.gaps, options.request(), rules, show)
    except ValueError:
        # Intervals come unasked, so tiny data does without. Any other fault is met again.
        if options.level is None or not 0 < options.level < 1:
            raise
        return complete_source(source, dataclasses.replace(options, level=None))
    return Result(completion, source, options)


def fit_source(source: Source, options: Options) -> Model:
    with showing(options.progress) as show:
        return Model(_native.fit(source.data, source.reading, options.request(), show))
