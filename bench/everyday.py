#!/usr/bin/env python3
"""Everyday files, all made up, on which a fill with nothing set must be sensible and honest.

    python3 bench/everyday.py [--seed N] [--keep DIR] [WORD...] [-- FLAGS FOR tenfill]

A scene is drawn several times. Over all its draws:
  error   the RMSE is at most `slack` times that of what a careful person would do by hand;
  cover   the 90 % intervals hold at least 75 % of the true values;
  stated  the error that the summary gives for the column is between half and twice the true one;
and each draw keeps the scene's own rule. `--keep` leaves the files to look at.
Needs numpy, scipy and pandas.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from frame import suite_options, suite_parser
from scenes import SCENES
from scenes.scene import Lots, Scene


@dataclass
class Draw:
    ours: np.ndarray
    by_hand: np.ndarray
    inside: np.ndarray
    stated: float
    keeps_rule: bool


def play(drawn: Scene, command: str, flags: list[str], work: Path) -> Draw:
    table = isinstance(drawn.truth, pd.DataFrame)
    source, *results = (
        work / f"{name}.{'csv' if table else 'npy'}" for name in ("in", "out", "lower", "upper")
    )
    given = drawn.given
    if table:
        given = (
            drawn.truth.assign(**{drawn.column: drawn.truth[drawn.column].mask(drawn.hidden)})
            if given is None
            else given
        )
        given.to_csv(source, index=False, **drawn.writing)
    else:
        np.save(source, np.where(drawn.hidden, np.nan, drawn.truth) if given is None else given)
    outputs = [
        word for pair in zip(("-o", "--lower", "--upper"), results, strict=True) for word in pair
    ]
    done = subprocess.run(
        [command, "fill", source, *outputs, "--json", *drawn.flags, *flags],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()[-110:]}")
    summary = json.loads(done.stdout)
    filled, lower, upper = (
        pd.read_csv(file, keep_default_na=False, na_values=[""]) if table else np.load(file)
        for file in results
    )
    if len(filled) != len(drawn.truth):
        raise RuntimeError(f"{len(filled)} rows, not {len(drawn.truth)}")
    keeps_rule = bool(drawn.rule(filled, summary))
    if drawn.by_hand is None:
        return Draw(np.ones(1), np.ones(1), np.ones(1), 1, keeps_rule)
    true, value, low, high = (
        np.asarray(x[drawn.column] if table else x, float)[drawn.hidden]
        for x in (drawn.truth, filled, lower, upper)
    )
    entry = next((c for c in summary.get("columns", []) if c["name"] == drawn.column), summary)
    stated = (entry.get("expected") or {}).get("rmse", np.nan)
    by_hand = drawn.miss(np.asarray(drawn.by_hand, float)[drawn.hidden], true)
    return Draw(
        drawn.miss(value, true), by_hand, (low <= true) & (true <= high), stated, keeps_rule
    )


def root_mean_square(parts: list) -> float:
    return float(np.sqrt(np.mean(np.hstack(parts) ** 2)))


def judge(
    name: str,
    make: Callable[[Lots], Scene],
    draws: int,
    command: str,
    flags: list[str],
    seed: int,
    keep: Path | None,
) -> bool:
    played = []
    for k in range(draws):
        drawn = make(np.random.default_rng([seed, k]))
        with tempfile.TemporaryDirectory() as scratch:
            work = keep / name / str(k) if keep else Path(scratch)
            work.mkdir(parents=True, exist_ok=True)
            try:
                played.append(play(drawn, command, flags, work))
            except (RuntimeError, ValueError, TypeError) as fault:
                print(f"{name:38}failed: {fault}", flush=True)
                return False
    true = root_mean_square([d.ours for d in played])
    error = true / root_mean_square([d.by_hand for d in played])
    cover, stated = (
        np.hstack([d.inside for d in played]).mean(),
        root_mean_square([d.stated for d in played]) / true if true > 0 else np.nan,
    )
    holds = {"error": error <= drawn.slack, "rule": all(d.keeps_rule for d in played)}
    if drawn.honest:
        holds |= {"cover": cover >= 0.75, "stated": 0.5 <= stated <= 2}
    figures = (
        f"{error:8.2f}{drawn.slack:7.2f}{cover:7.2f}{stated:8.2f}"
        if drawn.by_hand is not None
        else " " * 30
    )
    short = ", ".join(check for check, good in holds.items() if not good) or "ok"
    print(f"{name:38}{figures}  {short}", flush=True)
    return all(holds.values())


def table(
    scenes: dict, command: str, flags: list[str], seed: int = 0, keep: Path | None = None
) -> int:
    """Print a row a scene, and return how many fall short."""
    print(f"{'scene':38}{'error':>8}{'slack':>7}{'cover':>7}{'stated':>8}  falls short in")
    good = sum(
        judge(name, make, draws, command, flags, seed, keep)
        for name, (make, draws) in scenes.items()
    )
    print(f"{good} of {len(scenes)} scenes hold")
    return len(scenes) - good


def main() -> int:
    parser = suite_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    args = suite_options(parser, SCENES)
    chosen = {name: SCENES[name] for name in args.chosen}
    return int(table(chosen, args.command, args.flags, args.seed, args.keep) > 0)


if __name__ == "__main__":
    sys.exit(main())
