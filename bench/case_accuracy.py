"""The error on real data beside the best known: score.py."""

import score
from accuracy import CASES
from frame import Bench


def run(bench: Bench) -> None:
    bench.data("published")
    ratios = score.table(CASES, str(bench.command), bench.flags, True, bench.against)
    bench.row("the error over the best known", score.geometric_mean(ratios), most=1)
