"""The default method on data of the sizes that users bring: sizes.py."""

import sizes
from frame import Bench


def run(bench: Bench) -> None:
    # The other build may be too slow for the full sizes.
    scale = 0.25 if bench.against else 1
    sizes.table(list(sizes.CASES), str(bench.command), bench.flags, bench.against, scale)
