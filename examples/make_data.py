"""Makes the small files with gaps that the guides fill.

    make_data.py FILE...

The name says which: survey.csv, station.csv, sea.nc or ratings.csv. It needs NumPy and pandas,
and xarray with netCDF4 for sea.nc.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray


def drift(rng: Generator, steps: int, memory: float) -> NDArray[np.float64]:
    """A series of unit variance that forgets its past at this rate."""
    weights = memory ** np.arange(200)
    return np.convolve(rng.normal(size=steps + 199), weights / np.linalg.norm(weights), "valid")


def survey(rng: Generator, path: Path, rows: int = 500) -> None:
    """Pressure rises by 0.5 a year and by 8 for a smoker. The old skip that question most."""
    age = rng.integers(20, 80, rows)
    smoker = rng.random(rows) < 0.3
    pressure = 100 + 0.5 * age + 8 * smoker + rng.normal(0, 6, rows)
    health = 3 - (pressure - 127) / 10 + rng.normal(0, 0.6, rows)
    answers = pd.DataFrame(
        {
            "age": pd.array(age, "Int64"),
            "smoker": np.where(smoker, "yes", "no"),
            "health": pd.array(health.round().clip(1, 5), "Int64"),
            "pressure": pressure.round(1),
        },
        pd.RangeIndex(1001, 1001 + rows, name="id"),
    )
    skipped = rng.random(answers.shape) < 0.15
    skipped[:, 0] = False
    skipped[:, 3] = rng.random(rows) < (age - 20) / 120
    answers.mask(skipped).to_csv(path)


def station(rng: Generator, path: Path, rows: int = 24 * 21) -> None:
    """Hourly weather, with skipped rows, an outage of one sensor and a code for a failed one."""
    hours = pd.date_range("2024-05-01", periods=rows, freq="h", name="time")
    sun = np.sin(2 * np.pi * (np.arange(rows) - 9) / 24)
    temp = 14 + 5 * sun + 2 * drift(rng, rows, 0.97) + rng.normal(0, 0.2, rows)
    table = pd.DataFrame(
        {
            "temp": temp,
            "humidity": 70 - 2.5 * (temp - 14) + 2 * drift(rng, rows, 0.9),
            "wind_dir": (350 + 40 * drift(rng, rows, 0.97)) % 360,
        },
        hours,
    ).round(1)
    table = table.mask(rng.random(table.shape) < 0.05)
    table.loc[hours[200:218], "temp"] = np.nan
    table.loc[hours[[90, 91, 400]], "humidity"] = -999
    table.drop(hours[300:304]).to_csv(path)


def sea(rng: Generator, path: Path, days: int = 12) -> None:
    """Eddies that drift past a coast, under clouds."""
    import xarray as xr

    day, y, x = np.ogrid[:days, :20, :24]
    eddies = np.sin(x / 4 - day / 5) * np.cos(y / 5 + day / 9)
    sst = 18 - 0.1 * y + 1.5 * eddies + rng.normal(0, 0.05, eddies.shape)
    land = (x + y > 34)[0]
    centres = rng.uniform(0, [[20], [24]], (days, 2, 3))[..., None, None]
    clouds = (np.hypot(y - centres[:, 0], x - centres[:, 1]) < 4).any(axis=1)
    sst[clouds | land] = np.nan
    xr.Dataset(
        {
            "sst": (("time", "lat", "lon"), sst.astype("f4"), {"units": "degree_Celsius"}),
            "land": (("lat", "lon"), land.astype("i1"), {"standard_name": "land_binary_mask"}),
        },
        {
            "time": pd.date_range("2024-06-01", periods=days),
            "lat": ("lat", 36 + 0.1 * y.ravel(), {"units": "degrees_north"}),
            "lon": ("lon", -4 + 0.1 * x.ravel(), {"units": "degrees_east"}),
        },
    ).to_netcdf(path)


def ratings(rng: Generator, path: Path, users: int = 200, films: int = 100) -> None:
    """Half of the films are comedies and half dramas, and each user leans one way."""
    names = [f"{genre}{n + 1}" for genre in ("comedy", "drama") for n in range(films // 2)]
    taste = np.outer(rng.uniform(-1.3, 1.3, users), np.repeat([1, -1], films // 2))
    stars = 3 + rng.normal(0, 0.5, films) + taste + rng.normal(0, 0.4, taste.shape)
    user, film = np.nonzero(rng.random(stars.shape) < 0.12)
    pd.DataFrame(
        {
            "user": [f"u{n + 1}" for n in user],
            "film": [names[n] for n in film],
            "stars": stars[user, film].round().clip(1, 5).astype(int),
        }
    ).to_csv(path, index=False)


def main() -> None:
    makers = {make.__name__: make for make in (survey, station, sea, ratings)}
    paths = [Path(name) for name in sys.argv[1:]]
    if not paths or any(path.stem not in makers for path in paths):
        sys.exit(__doc__)
    for path in paths:
        makers[path.stem](np.random.default_rng(0), path)


if __name__ == "__main__":
    main()
