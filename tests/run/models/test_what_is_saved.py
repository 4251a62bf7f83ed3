"""A model file holds parameters and fills, and no observed value that `fit` does not tell of."""

import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from samples_of_data import people, sensors, with_gaps

STAFF = Path(__file__).with_name("staff.csv")


def held_in(content, values):
    """The values whose float or double is among the bytes."""
    return [
        v for v in values if any(kind(v).tobytes() in content for kind in (np.float32, np.float64))
    ]


@pytest.mark.parametrize("method", tf.methods())
def test_no_salary_is_in_the_file(tenfill, tmp_path, method):
    salaries = pd.read_csv(STAFF).salary.dropna()
    summary = tenfill("fit", STAFF, "--method", method, "--threads", 1, "-o", "model")
    assert any("keeps" in note and "fills" in note for note in summary["notes"])
    # The first row is a gap, whose fill by a line is the second's value.
    fills = salaries[:1].tolist() if method == "line" else []
    assert held_in((tmp_path / "model").read_bytes(), salaries) == fills


def test_predict_does_not_give_observed_cells_back(tenfill, tmp_path):
    staff = pd.read_csv(STAFF).dropna()
    staff[["name"]].assign(column="salary").to_csv(tmp_path / "cells.csv", index=False)
    tenfill("fit", STAFF, "-o", "model")
    summary = tenfill("predict", "model", "cells.csv", "-o", "out.csv")
    assert any("does not hold the observed" in warning for warning in summary["warnings"])
    assert pd.read_csv(tmp_path / "out.csv").iloc[:, -1].nunique() == 1


@pytest.mark.parametrize("table", [people(60), sensors(120)], ids=["records", "series"])
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_model_is_bad_input(table):
    given = with_gaps(table)
    whole = tf.fit(given, threads=1)._native.to_bytes()
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(150):
        body = bytearray(whole[24:])
        body[rng.integers(len(body))] = rng.choice([0, 1, 2, 127, 255])
        content = whole[:12] + zlib.crc32(body).to_bytes(4, "little") + whole[16:24] + body
        try:
            model = tf.Model(tf._native.Fitted.from_bytes(content))
            model.complete(given, threads=1)
        except (ValueError, tf.FitError):
            refused += 1
    assert refused > 0
