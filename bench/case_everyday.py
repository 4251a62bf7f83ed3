"""Everyday files, which must be filled sensibly with nothing set: everyday.py."""

import everyday
from frame import Bench
from scenes import SCENES


def run(bench: Bench) -> None:
    short = everyday.table(SCENES, str(bench.command), bench.flags)
    bench.row("scenes that fall short", short, most=0)
