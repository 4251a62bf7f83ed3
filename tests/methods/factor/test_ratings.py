"""The factor methods on MovieLens with a tenth of it for training, with no settings."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("method", "most"),
    [
        ("bayes", 0.9197),
        *(
            (name, 0.95)
            for name in ("als", "bias", "bnlft", "nlf", "nmf", "nncp", "plft", "wspred")
        ),
    ],
)
def test_a_tenth_of_movielens_is_enough(tenfill, real_data, tmp_path, method, most):
    """The mean scores 1.04 here, and libFM 0.9197."""
    rows = pd.read_csv(real_data / "ml-latest-small" / "ratings.csv")
    hidden = np.random.default_rng(0).random(len(rows)) < 0.9
    rows[~hidden].to_csv(tmp_path / "train.csv", index=False)
    rows[hidden].to_csv(tmp_path / "test.csv", index=False)
    columns = ["--index", "userId,movieId,timestamp:month", "--value", "rating"]
    words = ["--method", method, "--effort", "quick", "--threads", 1]
    tenfill("fill", "train.csv", *columns, *words, "--at", "test.csv", "-o", "out.csv")
    predicted = pd.read_csv(tmp_path / "out.csv")["rating"].to_numpy()
    assert np.sqrt(np.mean((predicted - rows["rating"].to_numpy()[hidden]) ** 2)) < most


def test_factors_come_from_bayes_unless_a_factor_method_is_named(tenfill, tmp_path):
    np.save(tmp_path / "table.npy", np.outer(np.arange(1, 9), np.arange(1, 7)).astype(float))
    words = ["fit", "table.npy", "-o", "model", "--factors", "factors"]
    assert tenfill(*words)["method"] == "bayes"
    assert (tmp_path / "factors" / "constants.csv").exists()
    assert "has no factors" in tenfill.refuses(*words, "--method", "halrtc")
