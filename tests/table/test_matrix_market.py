"""Observed entries of a Matrix Market file come back as they were typed."""

import numpy as np
import pytest
import scipy.io

LONG = "9007199254740993"


@pytest.mark.parametrize(
    ("banner", "body", "typed"),
    [
        ("coordinate integer general", f"2 2 3\n1 1 {LONG}\n2 1 1\n2 2 3", [f"1 1 {LONG}"]),
        ("coordinate real symmetric", "3 3 2\n1 1 1.50\n3 1 1e-3", ["1 1 1.50", "1 3 1e-3"]),
        ("coordinate integer skew-symmetric", f"3 3 2\n2 1 {LONG}\n3 1 -2", [f"1 2 -{LONG}"]),
        ("array real general", f"2 2\n{LONG}\nNaN\n0.10\n4", [LONG, "0.10"]),
        ("array real skew-symmetric", f"3 3\n-{LONG}\nNaN\n2.0", [LONG, f"-{LONG}", "-2.0"]),
    ],
)
def test_observed_entries_keep_their_digits(tenfill, tmp_path, banner, body, typed):
    (tmp_path / "in.mtx").write_text(f"%%MatrixMarket matrix {banner}\n{body}\n")
    tenfill("fill", "in.mtx", "-o", "out.mtx", "--method", "mean", "--fill-all")
    assert set(typed) <= set((tmp_path / "out.mtx").read_text().splitlines())
    before, after = (scipy.io.mmread(tmp_path / name) for name in ("in.mtx", "out.mtx"))
    if "coordinate" in banner:
        before, after = np.where(before.toarray() == 0, np.nan, before.toarray()), after.toarray()
    known = ~np.isnan(before)
    assert np.isfinite(after).all() and (before[known] == after[known]).all()
