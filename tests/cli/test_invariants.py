"""What holds for every method in the registry."""

import json
import subprocess

import numpy as np
import pytest
from conftest import Command


def registered():
    listing = subprocess.check_output([Command.path, "methods", "--json"])
    return [method["name"] for method in json.loads(listing)["methods"]]


pytestmark = pytest.mark.parametrize("method", registered())


def planted(shape=(9, 8, 5)):
    """Noisy positive data of rank 2, and three tenths of it as gaps."""
    random = np.random.default_rng(1)
    parts = [
        np.prod(np.meshgrid(*(0.2 + random.random(n) for n in shape), indexing="ij"), 0)
        for _ in "ab"
    ]
    return sum(parts) + 0.02 * random.random(shape), random.random(shape) < 0.3


def with_gaps(shape=(9, 8, 5)):
    truth, gaps = planted(shape)
    return np.where(gaps, np.nan, truth)


@pytest.fixture
def fill(tenfill, tmp_path, method):
    def run(data, *flags):
        np.save(tmp_path / "in.npy", data)
        words = ["--method", method, "--effort", "quick", "--threads", "1", *flags]
        summary = tenfill("fill", "in.npy", "-o", "out.npy", *words)
        filled = np.load(tmp_path / "out.npy")
        assert summary["left_missing"] == np.count_nonzero(~np.isfinite(filled))
        return filled

    return run


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_observed_cells_come_back_bit_for_bit_and_gaps_are_filled(fill, kind):
    data = with_gaps().astype(kind)
    data[0, 0, 0] = -0.0
    filled, known = fill(data), np.isfinite(data)
    assert filled[known].tobytes() == data[known].tobytes()
    assert np.isfinite(filled).all()


def test_defaults_have_no_units(fill):
    data = with_gaps()
    plain = fill(data)
    for scale in (1e-6, 1e6):
        assert np.abs(fill(data * scale) / scale - plain).max() < 2e-3 * np.nanstd(data)


def test_what_lies_under_a_mask_changes_nothing(fill, tmp_path):
    truth, gaps = planted()
    np.save(tmp_path / "mask.npy", gaps)
    plain = fill(with_gaps())
    assert np.array_equal(fill(np.where(gaps, 1e30, truth), "--mask", "mask.npy"), plain)


@pytest.mark.parametrize("value", [0, 7.5])
def test_constant_data_is_filled_with_its_constant(fill, value):
    assert np.allclose(fill(with_gaps() * 0 + value), value, rtol=0.02, atol=1e-12)


@pytest.mark.parametrize("shape", [(1, 30), (30, 1), (30,)])
def test_a_single_row_is_ordinary_input(fill, shape):
    data = 5 + with_gaps(shape)
    data.flat[1] = np.nan
    assert np.abs(fill(data) / np.nanmean(data) - 1).max() < 0.5


def test_data_without_gaps_comes_back_as_it_is(fill):
    truth, _ = planted()
    assert np.array_equal(fill(truth), truth)


def test_an_empty_column_stays_missing_and_a_lost_time_step_is_filled(fill):
    table = 5 + with_gaps((30, 6))
    table[:, 2] = table[11] = np.nan
    filled = fill(table)
    assert np.array_equal(np.isnan(filled), np.broadcast_to(np.arange(6) == 2, table.shape))
    assert np.nanmax(np.abs(filled[11] / np.nanmean(table) - 1)) < 0.3
    assert np.abs(fill(table, "--fill-all")[:, 2] / np.nanmean(table) - 1).max() < 0.5


def test_the_same_seed_and_threads_give_the_same_bytes(tenfill, tmp_path, method):
    np.save(tmp_path / "in.npy", with_gaps())
    words = ["--method", method, "--effort", "quick", "--seed", "3", "--threads", "2"]
    for name in ("a", "b"):
        tenfill("fit", "in.npy", "-o", name, *words)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_saved_model_predicts_what_the_fill_does(tenfill, tmp_path, method):
    data = with_gaps()
    rows = [f"u{i},f{j},t{k},{data[i, j, k]}" for i, j, k in np.argwhere(np.isfinite(data))]
    (tmp_path / "in.csv").write_text("\n".join(["a,b,c,v", *rows]))
    asked = [f"u{i},f{j},t{k}" for i, j, k in np.argwhere(np.isnan(data))]
    (tmp_path / "at.csv").write_text("\n".join(["a,b,c", *asked, "new,f0,t0", "new,new,new"]))
    words = [
        "--index",
        "a,b,c",
        "--value",
        "v",
        "--method",
        method,
        "--effort",
        "quick",
        "--threads",
        "1",
    ]
    tenfill("fit", "in.csv", "-o", "model", *words)
    assert tenfill("fill", "in.csv", "--at", "at.csv", "-o", "now.csv", *words)["unseen"] == 2
    assert tenfill("predict", "model", "at.csv", "-o", "later.csv")["unseen"] == 2
    assert (tmp_path / "now.csv").read_text() == (tmp_path / "later.csv").read_text()
    stranger = float((tmp_path / "now.csv").read_text().split(",")[-1])
    assert abs(stranger - np.nanmean(data)) < np.nanstd(data)
