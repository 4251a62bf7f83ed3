"""The columns of `Imputer`'s input as numbers and codes of labels, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._source import Floats, is_a
from ._summary import warn

#: More labels than this, of which most are one row's own, are free text.
_MOST_RARE_LABELS = 50


def holds_labels(column: Any, codes: list[Any]) -> bool:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b":
        return True
    if column.dtype.kind in "mM":
        raise TypeError(f"the column {column.name!r} holds times; make them the index, or drop it")
    return pd.api.types.infer_dtype(column[~column.isin(codes)]) in (
        "string",
        "boolean",
        "mixed",
        "mixed-integer",
    )


class Labels:
    """The labels that one column had in `fit`. A label's code is its place among them."""

    def __init__(self, column: Any, codes: list[Any]) -> None:
        counts = column[~column.isin(codes)].value_counts(sort=False)
        counts = counts[counts > 0]
        self.dtype = column.dtype
        self.ordered = bool(getattr(self.dtype, "ordered", False))
        self.free_text = len(counts) > max(_MOST_RARE_LABELS, counts.sum() / 2)
        self.levels = [] if self.free_text else counts.index.tolist()
        #: The code for a gap that is most likely of some rare label.
        self.usual = int(counts.argmax()) if self.levels else 0
        self._codes = {level: code for code, level in enumerate(self.levels)}

    def encode(self, column: Any, codes: list[Any]) -> tuple[Floats, Any]:
        """The codes, with NaN for what informs nothing, and which cells are gaps."""
        gaps = (column.isna() | column.isin(codes) if codes else column.isna()).to_numpy(bool)
        cells = column.to_numpy(object)
        numbers = np.full(len(cells), np.nan)
        numbers[~gaps] = [self._codes.get(cell, np.nan) for cell in cells[~gaps]]
        if self.levels and len(unseen := cells[~gaps & np.isnan(numbers)]):
            warn([f"in {column.name!r}, fit has not seen {unseen[0]!r}, which informs nothing"])
        return numbers, gaps

    def decode(self, column: Any, gaps: Any, filled: Floats) -> Any:
        """The column with labels in its gaps, in the fitted type where that holds them all."""
        import pandas as pd

        cells = column.to_numpy(object, copy=True)
        codes = np.nan_to_num(filled[gaps], nan=self.usual).astype(int)
        cells[gaps] = [self.levels[code] for code in codes] if self.levels else None
        dtype = self.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            new = [c for c in dict.fromkeys(cells[~gaps]) if c not in dtype.categories]
            dtype = pd.CategoricalDtype([*dtype.categories, *new], dtype.ordered) if new else dtype
        return pd.Series(cells, column.index, dtype)


def labels_in(X: Any, codes: list[Any]) -> dict[int, Labels]:
    """By the place of their column."""
    if not is_a(X, "pandas", "DataFrame"):
        return {}
    return {
        k: Labels(one, codes) for k, (_, one) in enumerate(X.items()) if holds_labels(one, codes)
    }


def frame_numbers(X: Any, labels: Mapping[int, Labels], codes: list[Any]) -> tuple[Floats, Any]:
    """A DataFrame's numbers, with the codes of its labels, and the gaps of those by column."""
    narrow = not labels and all(dtype == np.float32 for dtype in X.dtypes)
    if not labels and all(isinstance(t, np.dtype) and t.kind in "iuf" for t in X.dtypes):
        return X.to_numpy(np.float32 if narrow else np.float64), {}
    rows = np.empty(X.shape)
    gaps = {}
    for k, (name, column) in enumerate(X.items()):
        if k in labels:
            rows[:, k], gaps[k] = labels[k].encode(column, codes)
            continue
        if column.dtype.kind not in "iuf":
            column = column.astype(object).mask(column.isin(codes))
            if column.notna().any() and holds_labels(column, []):
                raise ValueError(f"the column {name!r} holds labels, and in fit it held numbers")
        rows[:, k] = column.to_numpy(float, na_value=np.nan)
    return rows, gaps
