"""Fitted models."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from . import _native
from ._labels import distinct
from ._options import Bounds, Options, count
from ._source import Floats, cells_of, is_a
from ._summary import Errors, Summary, warn

if TYPE_CHECKING:
    from ._result import Result

T = TypeVar("T")


class Factors(NamedTuple):
    """A factor model in the open.

    The cell (i, j, ...) is `mean + biases[0][i] + biases[1][j] + ...` plus the sum over r of
    `factors[0][i, r] * factors[1][j, r] * ...`, kept between `least` and `most`.
    """

    mean: float
    biases: list[Floats]
    factors: list[Floats]
    least: float
    most: float


def _by_name(found: Mapping[str, Any], names: list[str]) -> list[Any] | None:
    folded = {key.casefold(): column for key, column in found.items()}
    if all(name in found for name in names):
        return [found[name] for name in names]
    if all(name.casefold() in folded for name in names):
        return [folded[name.casefold()] for name in names]
    return None


def _id_columns(cells: Any, names: list[str]) -> list[Any]:
    """A column of ids for each axis: by name where both sides have names, else in order."""
    if is_a(cells, "scipy.sparse", "spmatrix", "sparray"):
        return list(cells.tocoo().coords)
    if is_a(cells, "pandas", "Index"):
        cells = cells.to_frame(index=False)
    if is_a(cells, "pandas", "DataFrame"):
        index = cells.index
        levels = [name for name in index.names if name is not None]
        found = {str(name): index.get_level_values(name) for name in levels}
        given = {str(name): column for name, column in cells.items()}
    elif isinstance(cells, Mapping):
        found, given = {}, {str(name): np.atleast_1d(ids) for name, ids in cells.items()}
    else:
        rows = cells if isinstance(cells, np.ndarray) else np.array(cells, dtype=object)
        if rows.ndim == 1 and (len(names) == 1 or rows.size in (0, len(names))):
            rows = rows.reshape(-1, len(names))
        if rows.ndim != 2:
            raise ValueError(f"the cells must be rows of {len(names)} ids, one for each axis")
        return list(rows.T)
    if named := _by_name({**found, **given}, names):
        return named
    made_up = any(name in ("", "row") or name.startswith("column") for name in names)
    if not made_up and not all(name.isdigit() for name in given):
        raise ValueError(f"the cells need the columns {', '.join(names)}; they have {list(given)}")
    return list(given.values())


class Model:
    """A fitted model, from `tenfill.fit` or `tenfill.load`. It pickles."""

    def __init__(self, native: _native.Fitted) -> None:
        self._native = native
        self._axes = native.axes

    @cached_property
    def summary(self) -> Summary:
        return Summary(self._native.summary)

    @property
    def expected(self) -> Errors | None:
        """The RMSE and MAE to expect of predictions. None where no cells were held out."""
        return self.summary.expected

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self._axes)

    @property
    def labels(self) -> list[list[str]]:
        """For each axis, the id of each index as text; an empty list where it has none."""
        return [axis.labels for axis in self._axes]

    def _ask(self, cells: Any, options: Options) -> _native.Completion:
        columns = _id_columns(cells, [axis.name for axis in self._axes])
        if len(columns) != len(self._axes):
            raise ValueError(
                f"the cells asked for have {len(columns)} indices each, "
                f"and the data has {len(self._axes)} axes"
            )
        if len({len(column) for column in columns}) > 1:
            raise ValueError("the columns of ids differ in length")
        indices = []
        for n, (axis, column) in enumerate(zip(self._axes, columns, strict=True)):
            ids, rows = distinct(axis.name or f"axis {n}", column)
            indices.append(
                _native.find_ids(ids, axis, options.day_first)[rows] if len(rows) else rows
            )
        answer = self._native.predict(cells_of(indices), options.rules())
        warn(each for each in answer.summary.warnings if each not in self.summary.warnings)
        return answer

    def fill(self, x: T, **keywords: Any) -> T:
        """A copy of new data with its gaps filled, without a search.

        `x` holds new rows, later steps or new users. Columns, labels and ids are matched by name,
        and a column that it lacks counts as all gaps. The keywords are those of `tenfill.fill`.
        """
        from ._calls import fill

        return fill(x, model=self, **keywords)

    def complete(self, x: T, **keywords: Any) -> "Result[T]":
        """As `fill`, with intervals, a summary and draws, as `tenfill.complete` gives them."""
        from ._calls import complete

        return complete(x, model=self, **keywords)

    def predict(
        self, cells: Any, *, bounds: Bounds | None = None, day_first: bool | None = None
    ) -> Floats:
        """A value for each cell, in their order.

        `cells` is a DataFrame or dict with a column for each axis, a MultiIndex, rows of ids, or
        a sparse array whose stored cells are asked for. An axis without labels takes positions
        from 0. An id that the data did not have gets the best that the other axes give, and a
        time after the data a forecast. A model does not hold the observed values.
        """
        return self._ask(cells, Options(bounds=bounds, day_first=day_first)).filled()

    def intervals(
        self,
        cells: Any,
        level: float = 0.9,
        *,
        bounds: Bounds | None = None,
        day_first: bool | None = None,
    ) -> tuple[Floats, Floats]:
        """Lower and upper ends that hold each cell's true value with probability `level`."""
        answer = self._ask(cells, Options(level=level, bounds=bounds, day_first=day_first))
        return answer.lower(), answer.upper()

    def top(
        self,
        ids: Mapping[Any, Any],
        n: int = 10,
        *,
        items: str | int | None = None,
        include_seen: bool = False,
    ) -> list[tuple[str, float]]:
        """The `n` best items not yet observed with `ids`, such as `{"user": 7}`, and their values.

        `items` names the axis to rank; the default is the first other one that is not time.
        """
        pairs = [(str(axis), str(label)) for axis, label in ids.items()]
        axis = "" if items is None else str(items)
        ranking = json.loads(self._native.top(pairs, axis, count("n", n, 1), bool(include_seen)))
        warn(ranking["warnings"])
        return [(item["id"], item["value"]) for item in ranking["items"]]

    def factors(self) -> Factors:
        """The parts of a factor model, with rows in the order of `labels`."""
        rank, mean, biases, flat, least, most = self._native.factors()
        flat = flat or [np.empty(0) for _ in self.shape]
        matrices = [
            matrix.reshape(size, rank) for matrix, size in zip(flat, self.shape, strict=True)
        ]
        return Factors(mean, biases, matrices, least, most)

    def to_cp(self) -> tuple[Floats, list[Floats]]:
        """A factor model as TensorLy's `(weights, factors)`.

        The mean and each axis's biases, where there are any, become further components, so that
        `tensorly.cp_to_tensor` gives the predictions before they are kept within their range.
        """
        parts = self.factors()
        offsets = [(n, bias) for n, bias in enumerate(parts.biases) if bias.any()]
        if parts.mean != 0:
            offsets.append((0, np.full(self.shape[0], parts.mean)))
        matrices = [
            np.column_stack([matrix, *(b if n == k else np.ones(len(matrix)) for k, b in offsets)])
            for n, matrix in enumerate(parts.factors)
        ]
        return np.ones(matrices[0].shape[1]), matrices

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `tenfill.load` and the command's `predict` and `top` read."""
        self._native.save(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        return str(self.summary)


def _from_bytes(content: bytes) -> Model:
    return Model(_native.Fitted.from_bytes(content))


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model file, from `Model.save` or the command's `fit`. It runs no code from it."""
    return Model(_native.Fitted.load(path))
