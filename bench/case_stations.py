"""What coordinates are worth: a station without readings, and the air-quality benchmark."""

import warnings

import numpy as np
import pandas as pd
from accuracy.cases import air_quality
from frame import Bench


def distances(places: pd.DataFrame) -> np.ndarray:
    north, east = places.to_numpy(float).T
    east = east * np.cos(np.radians(north.mean()))
    return np.hypot(north[:, None] - north, east[:, None] - east)


def inverse_distance(readings: np.ndarray, apart: np.ndarray, lost: int) -> np.ndarray:
    weights = ~np.isnan(readings) / np.maximum(apart[lost], 1e-9) ** 2
    return np.nansum(readings * weights, axis=1) / np.maximum(weights.sum(axis=1), 1e-300)


def ordinary_kriging(readings: np.ndarray, apart: np.ndarray, lost: int) -> np.ndarray:
    """With a straight variogram, fitted to the pairs of the other stations."""
    halves = np.nanmean((readings[::10, :, None] - readings[::10, None]) ** 2, axis=0) / 2
    pairs = (apart > 0) & ~np.isnan(halves)
    slope, nugget = np.maximum(np.polyfit(apart[pairs], halves[pairs], 1), 1e-9)
    variogram = np.where(apart > 0, nugget + slope * apart, 0)
    fill = np.zeros(len(readings))
    patterns, which = np.unique(~np.isnan(readings), axis=0, return_inverse=True)
    for k, known in enumerate(patterns):
        if not known.any():
            continue
        system = np.pad(variogram[np.ix_(known, known)], (0, 1), constant_values=1)
        system[-1, -1] = 0
        weights = np.linalg.solve(system, np.append(variogram[lost, known], 1))[:-1]
        fill[which == k] = readings[which == k][:, known] @ weights
    return fill


def with_places(bench: Bench, table: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    table.to_csv(bench.scratch / "in.csv")
    places.to_csv(bench.scratch / "places.csv")
    bench.tenfill("fill", "in.csv", "-o", "out.csv", "--side", "column=places.csv")
    return pd.read_csv(bench.scratch / "out.csv", index_col=0)


def unobserved(bench: Bench, name: str, table: pd.DataFrame, places: pd.DataFrame) -> None:
    """Up to eight stations are lost, one at a time."""
    apart = distances(places.loc[table.columns])
    misses = []
    for lost in np.unique(np.linspace(0, len(apart) - 1, 8).astype(int)):
        given = table.assign(**{table.columns[lost]: np.nan})
        readings = given.to_numpy()
        fills = [
            with_places(bench, given, places).to_numpy()[:, lost],
            *(peer(readings, apart, lost) for peer in (inverse_distance, ordinary_kriging)),
        ]
        misses.append((fills - table.to_numpy()[:, lost])[:, given.notna().any(axis=1)])
    ours, weighted, kriged = np.nanmean(np.square(np.hstack(misses)), axis=1) ** 0.5
    bench.row(f"{name}: RMSE over inverse distances'", ours / weighted, most=1, note=f"{ours:.3g}")
    bench.row("  over kriging's", ours / kriged, most=1.02)


def run(bench: Bench) -> None:
    warnings.filterwarnings("ignore", "Mean of empty slice")
    stacked = pd.read_csv(bench.data("field/vlinder.csv"))
    stacked["time"] = pd.to_datetime(stacked["Datum"] + " " + stacked["Tijd (UTC)"])
    weather = stacked.pivot_table("Temperatuur", "time", "Vlinder")
    sites = pd.read_csv(bench.data("field/vlinder_meta.csv"), index_col="Vlinder")
    unobserved(bench, "temperature", weather, sites[["lat", "lon"]])

    sites = pd.read_csv(bench.data("pm25_latlng.txt"), dtype={"sensor_id": str}, index_col=0)
    dust = pd.read_csv(bench.data("pm25_ground.txt"), index_col=0, parse_dates=True)
    unobserved(bench, "air quality", dust, sites)
    case = air_quality()
    filled = with_places(bench, pd.DataFrame(case.given, dust.index, dust.columns), sites)
    error = np.abs(filled.to_numpy() - case.truth)[case.scored].mean()
    bench.row("air quality with coordinates: MAE", error, most=9.2)
