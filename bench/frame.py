"""What the benchmark cases share. A case is a file `case_NAME.py` with `run(bench: Bench)`."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
#: The real data sets.
DATA = Path(os.environ.get("TENFILL_DATA", ROOT.parent / "shared" / "data")).resolve()


class SkippedError(Exception):
    """A case cannot run here; the message says what it lacks."""


@dataclass(frozen=True)
class Run:
    """One call of the command."""

    summary: dict[str, Any]
    wall_seconds: float
    peak_bytes: int

    @property
    def fit_seconds(self) -> float:
        return float(self.summary["fit_seconds"])


@dataclass
class Bench:
    """Runs the command, and prints a row for each figure."""

    command: Path
    #: A folder of the case's own, removed afterwards.
    scratch: Path
    #: What the command and, in this process, the peers' thread pools are held to.
    threads: int
    #: Another build of tenfill, for the cases that can compare two.
    against: str | None = None
    misses: int = 0

    def tenfill(self, *words: object, threads: int | None = None) -> Run:
        """Calls the command in the scratch folder."""
        line = [str(word) for word in (self.command, *words)]
        line += ["--json", "--quiet", "--threads", str(threads or self.threads)]
        # GNU time starts it, since a child of this process would inherit our peak memory.
        peak = self.scratch / "peak.txt"
        start = time.perf_counter()
        output = subprocess.check_output(["time", "-f%M", "-o", peak, *line], cwd=self.scratch)
        seconds = time.perf_counter() - start
        return Run(json.loads(output), seconds, 1024 * int(peak.read_text()))

    @property
    def flags(self) -> list[str]:
        """For the suites, which call the command themselves."""
        return ["--threads", str(self.threads)]

    def data(self, name: str) -> Path:
        """A real data set, from the folder TENFILL_DATA. The case is skipped without it."""
        path = DATA / name
        if not path.exists():
            raise SkippedError(f"{path} is absent")
        return path

    def row(
        self,
        what: str,
        figure: float,
        unit: str = "",
        *,
        least: float | None = None,
        most: float | None = None,
        note: str = "",
    ) -> None:
        """Prints a figure and, given `least` or `most`, whether it meets that target."""
        verdict = ""
        if least is not None or most is not None:
            met = (least is None or figure >= least) and (most is None or figure <= most)
            self.misses += not met
            target = f">= {least:g}" if least is not None else f"<= {most:g}"
            target = f"{least:g} to {most:g}" if least is not None and most is not None else target
            verdict = f"{'met' if met else 'MISSED'} {target}"
        print(f"  {what:58}{figure:10.4g} {unit:7}{verdict:17}{note}".rstrip(), flush=True)

    def versus(self, what: str, ours: float, peer: float, least: float | None = None) -> None:
        """Prints how many times faster we are, from both times in seconds."""
        self.row(what, peer / ours, "times", least=least, note=f"{ours:.3g} s against {peer:.3g} s")


def best_blas_kernels() -> list[str]:
    """OpenBLAS's kernels for this processor's widest instruction set; none if it is not x86."""
    flags = Path("/proc/cpuinfo").read_text().split()
    if "avx512f" in flags:
        return ["SkylakeX", "Cooperlake", "SapphireRapids"]
    return ["Haswell", "Zen"] if "avx2" in flags else []


def best_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def suite_parser(about: str | None) -> argparse.ArgumentParser:
    """The options that the suites share: score.py, sizes.py and everyday.py."""
    parser = argparse.ArgumentParser(
        description=about, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="run only the cases whose name has one of these")
    parser.add_argument("--command", default=str(ROOT / "build" / "tenfill"))
    return parser


def add_comparisons(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--against", help="another build of tenfill to compare with")
    parser.add_argument("--devices", action="store_true", help="compare the card with the host")


def suite_options(parser: argparse.ArgumentParser, names: Iterable[str]) -> argparse.Namespace:
    """Adds `chosen`, the names that the words pick; `flags`, the words after `--`; and
    `other_flags`, those of the command that is compared with."""
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:cut])
    args.flags = sys.argv[cut + 1 :]
    args.other_flags = args.flags
    if getattr(args, "devices", False):
        args.against = args.command
        args.flags = [*args.flags, "--device", "cuda"]
        args.other_flags = [*args.other_flags, "--device", "cpu"]
    args.chosen = [name for name in names if not args.words or any(w in name for w in args.words)]
    if not args.chosen:
        parser.error("no case has such a name")
    return args
