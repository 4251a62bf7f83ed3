"""Small data whose gaps have known values."""

import numpy as np
import pandas as pd


def low_rank(shape, share=0.2, noise=0.0, seed=0):
    """A positive tensor of rank 2, and a copy with gaps."""
    random = np.random.default_rng(seed)
    truth = np.ones((*shape, 2))
    for n, size in enumerate(shape):
        truth = truth * random.uniform(0.5, 2, (size, *[1] * (len(shape) - n - 1), 2))
    truth = truth.sum(-1) + noise * random.standard_normal(shape)
    return truth, np.where(random.random(shape) < share, np.nan, truth)


def sensors(hours=120, zone=None):
    """Hourly readings with a daily cycle, over the night in which clocks go back."""
    times = pd.date_range("2023-10-27", periods=hours, freq="h", tz=zone, name="when")
    random = np.random.default_rng(1)
    wave = np.sin(2 * np.pi * np.arange(hours)[:, None] / 24 + np.arange(4))
    truth = pd.DataFrame(10 + 3 * wave + 0.05 * random.random((hours, 4)), times, list("abcd"))
    return truth, truth.mask(random.random(truth.shape) < 0.15)


def ratings(rows=900):
    random = np.random.default_rng(2)
    user, film = np.divmod(random.permutation(40 * 50)[:rows], 50)
    return pd.DataFrame(
        {
            "user": user + 100,
            "film": [f"#{k}, the film" for k in film],
            "timestamp": random.integers(1_600_000_000, 1_620_000_000, rows),
            "stars": np.round(3 + np.sin(user) + np.cos(film), 1),
        }
    )


def rmse(filled, truth, gaps):
    return np.sqrt(np.mean((np.asarray(filled, float) - np.asarray(truth))[np.isnan(gaps)] ** 2))
