"""`fill`, `complete` and `fit`."""

import os
import textwrap
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar, cast

from ._cubes import dataset_jobs, with_horizon
from ._jobs import (
    check_missing_code,
    complete_source,
    fit_source,
    for_model,
    read,
    refuse_table_options,
)
from ._model import Model
from ._options import Bounds, Device, Effort, Missing, Names, Options, listed
from ._progress import Show
from ._registry import methods
from ._result import Result
from ._source import is_a
from ._summary import Summary, warn

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])


def _with_methods(function: Function) -> Function:
    """Ends the docstring with every method and its settings."""
    listing = textwrap.indent("\n".join(map(repr, methods().values())), "    ")
    text = textwrap.dedent("    " + (function.__doc__ or "")).strip()
    function.__doc__ = f"{text}\n\nMethods\n-------\n{listing}\n"
    return function


def _completed(x: Any, options: Options) -> Result[Any]:
    if options.model is not None:
        options = for_model(x, options.model, options)
    source = read(x, options)
    check_missing_code(source, options, filling=True)
    result = complete_source(source, options)
    warn(result.summary.warnings)
    return result


def _filled_dataset(x: Any, options: Options, tile: Any) -> Any:
    x, options = with_horizon(x, options)
    filled = {}
    for job in dataset_jobs(x, options):
        names = listed(job.variable)
        if x[names[0]].chunks is not None:
            filled[names[0]] = _filled(x[names[0]], job, tile)
        else:
            result = _filled(x, job, tile)
            filled.update({name: result[name] for name in names})
    return x.assign(filled)


def _filled(x: Any, options: Options, tile: Any) -> Any:
    if (
        is_a(x, "dask.array", "Array")
        or is_a(x, "dask.array.core", "Array")
        or (is_a(x, "xarray", "DataArray") and x.chunks)
    ):
        from ._tiles import fill_lazily

        refuse_table_options(x, options)
        if options.model is not None or options.draws is not None:
            raise TypeError("model and draws do not work in Dask's tiles; load the data first")
        return fill_lazily(x, options, tile)
    if tile is not None:
        raise TypeError("tile is for data that Dask holds")
    result = _completed(x, options)
    if options.max_gap is None:
        warn(_left_missing(result.summary))
    return result.filled if options.draws is None else result.draws()


def _left_missing(summary: Summary) -> list[str]:
    passed = {
        column["name"]: column["left_missing"]
        for column in summary.columns
        if column["kind"] in ("id", "text") and column["left_missing"] > 0
    }
    count = summary.left_missing - sum(passed.values())
    warnings = [f"ids and free text are never filled: {', '.join(passed)}"] if passed else []
    if count > 0:
        warnings.append(
            f"nothing informs {count:,} of the gaps, which stay missing; fill_all=True fills them"
        )
    return warnings


@_with_methods
def fill(
    x: T,
    method: str = "auto",
    *,
    missing: Missing | None = None,
    index: Names | None = None,
    value: Names | None = None,
    columns: Names | None = None,
    skip_columns: Names | None = None,
    day_first: bool | None = None,
    kind: Mapping[Any, str] | None = None,
    time: Names | None = None,
    time_format: str | None = None,
    variable: Names | None = None,
    drivers: Names | None = None,
    side: Mapping[Any, Any] | None = None,
    leave: Any = None,
    complete_time: bool = False,
    horizon: int = 0,
    ordered: Names | None = None,
    fill_all: bool = False,
    max_gap: int | None = None,
    bounds: Bounds | None = None,
    tile: Mapping[Hashable, int] | Sequence[int] | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    draws: int | None = None,
    device: Device = "auto",
    effort: Effort = "normal",
    validate: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Show | None = None,
    settings: Mapping[str, Any] | None = None,
    **more: Any,
) -> T:
    """Returns a copy of `x` with its gaps filled. Observed cells are unchanged.

    Parameters
    ----------
    x : ndarray, masked array, DataFrame, Series, DataArray, Dataset, Dask or sparse array
        NaN, NA, masked and unstored cells are missing. The result has the same type, labels and
        dtypes, so the fills of integers are rounded; a sparse array gives a dense one. Data that
        Dask holds is filled lazily, in tiles.
    method : str
        One of the methods below. "auto" tries and blends those that suit the data.
    missing : number or list of numbers, or a dict of them by column
        Values that mean missing, such as 0 or -999. In a table they may be words.
    index, value : column names
        Read a DataFrame as a long table, with a row for each cell. A time column may be binned,
        as in "timestamp:month".
    columns, skip_columns : column names
        The columns of a wide table to use, and those to pass through untouched.
    day_first : bool
        Settles dates that are text, such as 01/02/2024.
    kind : dict by column or variable
        Overrules what it is found to be: "number", "count", "ordinal", "category", "circular",
        "cumulative", "id" or "text".
    time, time_format : column names, str
        The columns that hold a table's time, and their strptime format.
    variable : names
        The variables of a Dataset to fill together. By default all are filled.
    drivers : column or variable names
        They inform the others and are not filled.
    side : dict of tables by axis
        A table's first column, or its named index, holds ids of the axis, and the others describe
        them. The axis "column" is a wide table's columns.
    leave : array of bool
        Cells to leave alone, such as land.
    complete_time : bool
        Add the rows of timestamps that a table skips.
    horizon : int
        Add this many steps after the end, and fill them.
    ordered : axis names or numbers
        The axes along which neighbours are alike. By default the labels or the data show that.
    fill_all : bool
        Also fill what nothing informs, such as a wholly empty column or the land in a sea map.
    max_gap : int
        Leave runs of more missing steps than this wholly missing.
    bounds : (low, high), or a dict of them by column
        Limits on the fills. None leaves an end open.
    tile : lengths, by dimension or in order
        For Dask, the shape of a tile. By default it is near that of a chunk.
    model : Model, or its file's name
        Fill from a fitted model, without a search, as `Model.fill` does.
    draws : int
        Return a list of this many plausible completions, for multiple imputation, in place of
        the one best fill. `complete` has both: `.filled` and `.draws()`.
    device : "auto", "cpu" or "cuda"
        Where to compute. "auto" takes a card for a large job that gains by it.
    effort : "quick", "normal" or "thorough"
        How hard to search.
    validate : bool
        Whether to hold cells out. By default the methods that search or can overfit do.
    seed : int
        The same data, seed and threads give the same numbers, in the command too.
    threads : int
        By default all cores, or as many as threadpoolctl or OMP_NUM_THREADS allow.
    progress : bool, or a function of (stage, share done)
        By default a bar shows in terminals and notebooks.
    settings, **more
        The method's settings, as a dict or as keywords: `rank=8`, `lambda_=0.1`. One that is
        given is used as given, and never tuned.

    Raises
    ------
    ValueError, TypeError
        For bad input or a wrong call.
    FitError
        For a fit that gave no usable answer.
    """
    options = Options.of_call(locals())
    in_groups = is_a(x, "xarray", "Dataset") and model is None and draws is None
    return cast(T, (_filled_dataset if in_groups else _filled)(x, options, tile))


@_with_methods
def complete(
    x: T,
    method: str = "auto",
    *,
    level: float | None = 0.9,
    missing: Missing | None = None,
    index: Names | None = None,
    value: Names | None = None,
    columns: Names | None = None,
    skip_columns: Names | None = None,
    day_first: bool | None = None,
    kind: Mapping[Any, str] | None = None,
    time: Names | None = None,
    time_format: str | None = None,
    variable: Names | None = None,
    drivers: Names | None = None,
    side: Mapping[Any, Any] | None = None,
    leave: Any = None,
    complete_time: bool = False,
    horizon: int = 0,
    ordered: Names | None = None,
    fill_all: bool = False,
    max_gap: int | None = None,
    bounds: Bounds | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    draws: int | None = None,
    device: Device = "auto",
    effort: Effort = "normal",
    validate: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Show | None = None,
    settings: Mapping[str, Any] | None = None,
    **more: Any,
) -> Result[T]:
    """Fills `x` as `fill` does, and says how far to trust the fill.

    The result has `.filled`, `.lower`, `.upper`, `.expected`, `.history`, `.summary`, `.model`,
    `.report` and `.draws(m)`.
    Each true value lies between `.lower` and `.upper` with probability `level`.
    They are None with `level=None`, with `validate=False`, and where there are too few cells to
    hold any out. `fill` describes the other parameters.
    """
    return _completed(x, Options.of_call(locals()))


@_with_methods
def fit(
    x: Any,
    method: str = "auto",
    *,
    missing: Missing | None = None,
    index: Names | None = None,
    value: Names | None = None,
    columns: Names | None = None,
    skip_columns: Names | None = None,
    day_first: bool | None = None,
    kind: Mapping[Any, str] | None = None,
    time: Names | None = None,
    time_format: str | None = None,
    variable: Names | None = None,
    drivers: Names | None = None,
    side: Mapping[Any, Any] | None = None,
    leave: Any = None,
    ordered: Names | None = None,
    device: Device = "auto",
    effort: Effort = "normal",
    validate: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Show | None = None,
    settings: Mapping[str, Any] | None = None,
    **more: Any,
) -> Model:
    """Fits a model to the observed cells of `x`, to ask for any cell or to save.

    `fill` describes the parameters.
    """
    options = Options.of_call(locals())
    source = read(x, options)
    check_missing_code(source, options, filling=False)
    model = fit_source(source, options)
    warn(model.summary.warnings)
    return model
