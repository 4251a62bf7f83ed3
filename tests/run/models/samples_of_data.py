"""Made-up tables whose truth is known."""

import numpy as np
import pandas as pd


def people(rows, seed=0):
    """Records in different units, with a label."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(0, 3, rows)
    height = 150 + 15 * kind + rng.normal(0, 3, rows)
    return pd.DataFrame(
        {
            "height": height.round(2),
            "weight": (0.8 * height - 60 + rng.normal(0, 2, rows)).round(2),
            "build": np.array(["small", "middle", "large"])[kind],
            "income": (40000 + 300 * height + rng.normal(0, 900, rows)).round(2),
        }
    )


def sensors(steps, seed=0):
    """Four hourly series that share a daily cycle and the weather."""
    rng = np.random.default_rng(seed)
    weather = np.convolve(rng.normal(0, 0.4, steps + 39), 0.9 ** np.arange(40), "valid")
    day = 5 * np.sin(2 * np.pi * np.arange(steps) / 24)
    values = np.outer(day, [1, 0.8, 1.2, 0.5]) + np.outer(weather, [1, 1.2, 0.7, 1])
    values += rng.normal([10, 20, 30, 40], 0.2, values.shape)
    hours = pd.date_range("2024-03-01", periods=steps, freq="h", name="time")
    return pd.DataFrame(values.round(3), hours, ["north", "east", "south", "west"])


def ratings(users, films=150, each=14, seed=0):
    rng = np.random.default_rng(seed)
    tastes, traits = rng.normal(0, 0.7, (users, 2)), rng.normal(0, 0.7, (films, 2))
    user = np.repeat(np.arange(users), each)
    film = np.concatenate([rng.choice(films, each, replace=False) for _ in range(users)])
    stars = 3 + rng.normal(0, 0.6, users)[user] + (tastes[user] * traits[film]).sum(1)
    stars += rng.normal(0, 0.2, len(user))
    return pd.DataFrame(
        {"user": [f"u{u}" for u in user], "film": [f"f{f}" for f in film], "stars": stars.round(2)}
    )


def with_gaps(table, share=0.15, run=1, seed=1):
    starts = np.random.default_rng(seed).random((-(-len(table) // run), table.shape[1])) < share
    return table.mask(np.repeat(starts, run, 0)[: len(table)])


def at_gaps(table, given):
    return np.asarray(table, float)[np.isnan(np.asarray(given, float))]


def rmse(filled, truth, given):
    return float(np.sqrt(np.mean((at_gaps(filled, given) - at_gaps(truth, given)) ** 2)))


def coverage(result, truth, given):
    true = at_gaps(truth, given)
    return np.mean((at_gaps(result.lower, given) <= true) & (true <= at_gaps(result.upper, given)))
