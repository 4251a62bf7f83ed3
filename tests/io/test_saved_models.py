"""Models that were saved in version 1 still predict what they did then.

To add one, in samples/:
    tenfill fit ratings.csv --index user,item --value rating --method NAME -o NAME-v1.model
    tenfill predict NAME-v1.model ratings.csv -o NAME-v1.csv
"""

from pathlib import Path

import numpy as np
import pytest

SAMPLES = Path(__file__).parent / "samples"


def predictions(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=2)


@pytest.mark.parametrize("then", sorted(SAMPLES.glob("*-v1.csv")), ids=lambda path: path.stem)
def test_a_sample_predicts_what_it_did(tenfill, tmp_path, then):
    tenfill("predict", then.with_suffix(".model"), SAMPLES / "ratings.csv", "-o", "now.csv")
    np.testing.assert_allclose(predictions(tmp_path / "now.csv"), predictions(then), rtol=1e-4)
