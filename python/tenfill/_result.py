"""What `complete` returns."""

import html
import os
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from . import _native
from ._model import Model
from ._options import Options, count
from ._source import Source
from ._summary import Errors, Step, Summary

T = TypeVar("T")


class Result(Generic[T]):
    """A fill, and how far to trust it. In a notebook it shows as the report."""

    #: The data with its gaps filled.
    filled: T
    #: Like `filled`, with the ends of each fill's interval. None where there are no intervals.
    lower: T | None
    upper: T | None
    summary: Summary
    #: The draws that a pickle holds.
    _kept: list[T]

    def __init__(self, native: _native.Completion, source: Source, options: Options) -> None:
        has_intervals = options.level is not None
        self._options = options
        self._asked = options.draws
        self._native = native
        self._source = source
        self.filled = source.restore(native.filled())
        self.lower = source.restore(native.lower()) if has_intervals else None
        self.upper = source.restore(native.upper()) if has_intervals else None
        self.summary = Summary(native.summary)

    @property
    def expected(self) -> Errors | None:
        """The RMSE and MAE to expect of the fills. None where no cells were held out."""
        return self.summary.expected

    @property
    def history(self) -> list[Step]:
        """The fit's iterations. `pandas.DataFrame(history)` makes them a table."""
        return self.summary.history

    def draws(self, m: int | None = None) -> list[T]:
        """`m` plausible completions, each like `filled`, for multiple imputation.

        They have the data's noise and the doubt of the model. Analyse each, and combine the
        analyses by `tenfill.pool`. By default there are as many as the keyword `draws` asked for.
        The first draws are the same whatever `m` is.
        """
        if m is None and self._asked is None:
            raise TypeError("draws needs to know how many, as in draws(20)")
        m = count("draws", self._asked if m is None else m, 1)
        if "_kept" in vars(self):
            if m > len(self._kept):
                raise ValueError("a pickled result has only the draws of complete(x, draws=m)")
            return self._kept[:m]
        if not self._native.can_draw:
            raise ValueError(
                "draws need held-out cells; give draws= or validate=True, and 30 values or more"
            )
        threads = self._options.threads or 0
        return [self._source.restore(self._native.draw(k, threads)) for k in range(m)]

    @cached_property
    def model(self) -> Model | None:
        """The model that gave the fills. None where there was nothing to fill."""
        if self._options.model is not None:
            return self._options.model
        source = self._source
        fitted = _native.Fitted.of_completion(self._native, source.data, source.reading)
        return None if fitted is None else Model(fitted)

    @cached_property
    def report(self) -> str:
        """The self-contained HTML page that the command writes with `--report`."""
        source, options = self._source, self._options
        rules = options.rules(source.hidden_rows)
        name = type(self.filled).__name__
        return self._native.report(source.data, source.gaps is None, rules, name, options.call())

    def save_report(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.report, encoding="utf-8")

    def __getstate__(self) -> dict[str, Any]:
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        drawn = {"_asked": self._asked, "_kept": self.draws() if self._asked else []}
        return {**public, **drawn, "model": self.model, "report": self.report}

    def __repr__(self) -> str:
        return str(self.summary)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="tenfill report" sandbox="allow-scripts" style="width:100%;height:640px;'
            f'border:0" srcdoc="{html.escape(self.report)}"></iframe>'
        )
