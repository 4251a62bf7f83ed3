"""The example that runs the PLFT paper's protocol."""

import json
import os
import subprocess

import numpy as np
from conftest import ROOT


def test_it_runs_on_movielens_layouts_without_a_header(tenfill, tmp_path):
    random = np.random.default_rng(0)
    rows = random.integers([1, 1, 1, 956_000_000], [30, 40, 6, 970_000_000], (600, 4))
    np.savetxt(tmp_path / "ratings.dat", rows, "%d", delimiter="::")
    np.savetxt(tmp_path / "u.data", rows, "%d", delimiter="\t")
    flags = ["--repeats", "1", "--effort", "quick", "--threads", "1", "--json"]
    printed = subprocess.check_output(
        [ROOT / "examples" / "plft_protocol.sh", "ratings.dat", "u.data", *flags],
        cwd=tmp_path,
        env={**os.environ, "TENFILL_COMMAND": str(tenfill.path)},
    )
    whole = json.loads(printed)
    errors = [result["rmse"] for result in whole["results"]]
    assert (whole["tests"]["blocks"], whole["warnings"]) == (6, [])
    assert errors[:15] == errors[15:]
    assert [round(result["train"] / 60) for result in whole["results"][:15:5]] == [1, 4, 7]
