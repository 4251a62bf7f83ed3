#!/usr/bin/env python3
"""Run a built tenfill on the standard cases and print each error beside the best known.

    python3 bench/score.py [--method M] [--intervals] [--against COMMAND] [WORD...] [-- FLAGS]

`ratio` is the error over the best known of any other tool, and `gain` over that of version 0.1.0.
`--against` also runs another build: `gain` is then over its error, and `faster` is its time over
ours. The data is in the folder TENFILL_DATA. Needs numpy, scipy, pandas and pillow.
"""

import contextlib
import csv
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import CASES
from accuracy.cases import Case, Dense, Listed, Table
from frame import ROOT, add_comparisons, suite_options, suite_parser


@dataclass(frozen=True)
class Outcome:
    truth: np.ndarray
    filled: np.ndarray
    bounds: tuple[np.ndarray, np.ndarray] | None
    summary: dict

    def error(self, metric: str) -> float:
        if metric == "wrong":
            return float((self.filled != self.truth).mean())
        miss = self.filled - self.truth
        return float(np.abs(miss).mean() if metric == "mae" else np.sqrt((miss**2).mean()))

    @property
    def seconds(self) -> float:
        """Of the whole command."""
        return self.summary["wall_seconds"]

    def coverage(self) -> float:
        if self.bounds is None:
            return np.nan
        return float(((self.bounds[0] <= self.truth) & (self.truth <= self.bounds[1])).mean())


def call(words: list) -> dict:
    start = time.perf_counter()
    done = subprocess.run([*map(str, words), "--json"], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()[-200:]}")
    return json.loads(done.stdout) | {"wall_seconds": time.perf_counter() - start}


def fill_dense(data: Dense, command: str, flags: list[str], intervals: bool, work: Path) -> Outcome:
    given, out, lower, upper = (work / f"{n}.npy" for n in ("in", "out", "lower", "upper"))
    np.save(given, np.ascontiguousarray(data.given))
    extra = ["--lower", lower, "--upper", upper] if intervals else []
    summary = call([command, "fill", given, "-o", out, *extra, *flags])
    filled, known = np.load(out), ~np.isnan(data.given)
    if not np.array_equal(filled[known], data.given[known]):
        raise RuntimeError("observed cells changed")
    bounds = (np.load(lower)[data.scored], np.load(upper)[data.scored]) if intervals else None
    return Outcome(data.truth[data.scored], filled[data.scored], bounds, summary)


def fill_listed(
    data: Listed, command: str, flags: list[str], intervals: bool, work: Path
) -> Outcome:
    train, asked, out, lower, upper = (
        work / f"{n}.csv" for n in ("in", "at", "out", "lower", "upper")
    )
    data.train.to_csv(train, index=False)
    data.test.drop(columns=data.value).to_csv(asked, index=False)
    extra = ["--lower", lower, "--upper", upper] if intervals else []
    columns = ["--index", data.index, "--value", data.value]
    summary = call([command, "fill", train, "--at", asked, "-o", out, *columns, *extra, *flags])

    def values(file: Path) -> np.ndarray:
        return pd.read_csv(file)[data.value].to_numpy(float)

    bounds = (values(lower), values(upper)) if intervals else None
    return Outcome(data.test[data.value].to_numpy(float), values(out), bounds, summary)


def stated(data: Table, summary: dict, metric: str) -> dict:
    """What the summary says of each column, pooled as the score is."""
    said = {column["name"]: column.get("expected") or {} for column in summary.get("columns", [])}
    names = data.columns(metric)
    shares = data.scored[names].sum() / data.scored[names].sum().sum()
    if metric == "wrong":
        return {metric: sum(shares[c] * said.get(c, {}).get("wrong", np.nan) for c in names)}
    return {
        metric: sum(
            shares[c] * (said.get(c, {}).get("rmse", np.nan) / data.truth[c].std()) ** 2
            for c in names
        )
        ** 0.5
    }


def fill_table(
    data: Table, metric: str, command: str, flags: list[str], intervals: bool, work: Path
) -> Outcome:
    given, out, lower, upper = (work / f"{n}.csv" for n in ("in", "out", "lower", "upper"))
    data.given.to_csv(given, index=False)
    extra = ["--lower", lower, "--upper", upper] if intervals and metric != "wrong" else []
    summary = call([command, "fill", given, "-o", out, *extra, *flags])

    def values(file: Path) -> np.ndarray:
        return data.cells(pd.read_csv(file, low_memory=False), metric)

    bounds = (values(lower), values(upper)) if extra else None
    return Outcome(
        data.cells(data.truth, metric),
        values(out),
        bounds,
        summary | {"expected": stated(data, summary, metric)},
    )


def run(case: Case, command: str, flags: list[str], intervals: bool = False) -> Outcome:
    data = case.load()
    with tempfile.TemporaryDirectory() as work:
        if isinstance(data, Dense):
            outcome = fill_dense(data, command, flags, intervals, Path(work))
        elif isinstance(data, Table):
            outcome = fill_table(data, case.metric, command, flags, intervals, Path(work))
        else:
            outcome = fill_listed(data, command, flags, intervals, Path(work))
    if pd.isna(outcome.filled).any():
        raise RuntimeError("scored cells were left missing")
    return outcome


def geometric_mean(ratios: list[float]) -> float:
    kept = [ratio for ratio in ratios if not np.isnan(ratio)]
    return float(np.exp(np.log(kept).mean())) if kept else np.nan


def table(
    chosen: list[Case],
    command: str,
    flags: list[str],
    intervals: bool,
    against: str | None,
    other_flags: list[str] | None = None,
) -> list[float]:
    """Print a row a case, and return each error over the best known (infinite for a failure)."""
    with (ROOT / "bench" / "accuracy" / "best-known.csv").open(newline="") as rows:
        known = {row["case"]: row for row in csv.DictReader(rows)}
    print(
        f"{'case':41}{'error':>9}{'best':>9}{'ratio':>7}{'gain':>7}{'expected':>9}{'cover':>6}"
        f"{'s':>7}{'faster':>7}  best known by"
    )
    ratios, gains, speeds = [], [], []
    for case in chosen:
        best = known[case.name]
        try:
            outcome = run(case, command, flags, intervals)
        except RuntimeError as fault:
            print(f"{case.name:35}failed: {fault}", flush=True)
            ratios.append(np.inf)
            continue
        other_error, other_seconds = np.nan if against else float(best["released"] or "nan"), np.nan
        if against:
            with contextlib.suppress(RuntimeError):
                other = run(case, against, other_flags or flags, intervals)
                other_error, other_seconds = other.error(case.metric), other.seconds
        error, seconds = outcome.error(case.metric), outcome.seconds
        expected = (outcome.summary.get("expected") or {}).get(case.metric, np.nan)
        ratios.append(error / float(best["error"]))
        gains.append(error / other_error)
        speeds.append(other_seconds / seconds)
        print(
            f"{case.name:35}{case.metric:6}{error:9.4g}{float(best['error']):9.4g}"
            f"{ratios[-1]:7.3f}{gains[-1]:7.3f}{expected:9.4g}{outcome.coverage():6.2f}"
            f"{seconds:7.1f}{speeds[-1]:7.2f}  {best['by']}",
            flush=True,
        )
    print(
        f"{sum(r <= 1 for r in ratios)} of {len(ratios)} at or under the best known; "
        f"geometric mean ratio {geometric_mean(ratios):.3f}, gain {geometric_mean(gains):.3f}"
        + (f", and {geometric_mean(speeds):.2f} times as fast" if against else "")
    )
    return ratios


def main() -> int:
    parser = suite_parser(__doc__)
    add_comparisons(parser)
    parser.add_argument("--method")
    parser.add_argument("--intervals", action="store_true", help="also measure the 90 %% intervals")
    args = suite_options(parser, (case.name for case in CASES))
    chosen = [case for case in CASES if case.name in args.chosen]
    method = ["--method", args.method] if args.method else []
    flags, other_flags = method + args.flags, method + args.other_flags
    return int(
        max(table(chosen, args.command, flags, args.intervals, args.against, other_flags)) > 1
    )


if __name__ == "__main__":
    sys.exit(main())
