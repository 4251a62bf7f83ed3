"""The nuclear-norm methods through the command, on real data."""

import numpy as np
from scipy.io import loadmat


def test_tnn_meets_the_published_errors_on_hangzhou(tenfill, real_data):
    counts = loadmat(real_data / "hangzhou.mat")["tensor"].astype(float).transpose(0, 2, 1)
    counts[counts == 0] = np.nan

    def draw(*shape):
        return np.random.RandomState(1000).rand(*shape)

    cells, days = draw(80, 108, 25), draw(80, 1, 25)
    blackouts = np.repeat(draw(450), 6).reshape(25, 108).T
    masks = [cells <= 0.3, cells <= 0.7, cells <= 0.9, days <= 0.3, days <= 0.7, blackouts <= 0.3]
    ratios = []
    for mask, published in zip(masks, [24.95, 29.55, 38.05, 47.60, 41.83, 29.28], strict=True):
        hidden = np.broadcast_to(mask, counts.shape)
        np.save(tenfill.folder / "in.npy", np.where(hidden, np.nan, counts))
        summary = tenfill("fill", "in.npy", "-o", "out.npy", "--method", "tnn", "--threads", 1)
        assert summary["converged"]
        misses = (np.load(tenfill.folder / "out.npy") - counts)[hidden]
        ratios.append(np.sqrt(np.nanmean(misses**2)) / published)
    assert np.exp(np.log(ratios).mean()) < 1.02
