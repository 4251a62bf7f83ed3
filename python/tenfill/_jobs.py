"""From any input, through the library, and back."""

import dataclasses
import os
from typing import Any

from . import _native
from ._arrays import array_source, as_array, sparse_source
from ._cubes import cube_source
from ._model import Model, load
from ._options import Options
from ._progress import showing
from ._result import Result
from ._source import Source, is_a
from ._summary import warn
from ._tables import is_table, table_source, with_side
from ._tensors import is_tensor, tensor_source

_FOR_TABLES = ("index", "value", "columns", "skip_columns", "day_first", "time", "time_format")


def refuse_table_options(x: object, options: Options) -> None:
    for name in _FOR_TABLES:
        if getattr(options, name) is not None:
            raise TypeError(f"{name} is for a DataFrame, and the data is a {type(x).__name__}")


def for_model(x: Any, model: Any, options: Options) -> Options:
    """The options that read new data as the model's own was read."""
    model = load(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(model, Model):
        raise TypeError(f"model: a {type(model).__name__} is neither a Model nor its file's name")
    options = dataclasses.replace(options, model=model)
    index, value = model._native.reading
    if is_table(x) and options.index is None and options.value is None:
        return dataclasses.replace(options, index=index or None, value=value or None)
    if is_a(x, "xarray", "Dataset") and options.variable is None:
        own = [each for each in model._native.variables if each.name in x.data_vars]
        drivers = options.drivers or [each.name for each in own if each.driver] or "none"
        targets = [each.name for each in own if not each.driver]
        return dataclasses.replace(options, variable=targets or None, drivers=drivers)
    return options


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
        elif is_tensor(x):
            source = tensor_source(x, lambda numbers: array_source(numbers, options))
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
    model = options.model
    if options.validate is False or (model is not None and model.expected is None):
        options = dataclasses.replace(options, level=None)
    rules = options.rules(source.hidden_rows)
    run = _native.complete if model is None else model._native.complete
    try:
        with showing(options.progress) as show:
            completion = run(source.data, source.gaps, options.request(), rules, show)
    except _native.TooFewCellsError:
        # Intervals come unasked, so tiny data does without.
        return complete_source(source, dataclasses.replace(options, level=None))
    return Result(completion, source, options)


def fit_source(source: Source, options: Options) -> Model:
    with showing(options.progress) as show:
        return Model(_native.fit(source.data, source.reading, options.request(), show))
