"""Compares the output that a page shows with what its example printed."""

import math
import re

TOKEN = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|\w+|\S")
FRACTION = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")


def same_token(shown, printed, tolerance):
    if not FRACTION.fullmatch(shown):
        return shown == printed
    try:
        return math.isclose(float(shown), float(printed), rel_tol=tolerance)
    except ValueError:
        return False


def same_line(shown, printed, tolerance):
    ours, theirs = TOKEN.findall(shown), TOKEN.findall(printed)
    return len(ours) == len(theirs) and all(
        same_token(*pair, tolerance) for pair in zip(ours, theirs, strict=True)
    )


def agrees(shown, printed, tolerance):
    """Words and whole numbers must be equal, whatever the spaces between them.

    A number shown with a decimal point may differ by `tolerance` times the larger of the two. A
    line `...` stands for any number of lines.
    """
    lines = [line for line in printed.splitlines() if line.strip()]
    # How many printed lines the shown ones so far can account for.
    reached = {0}
    for line in filter(str.strip, shown.splitlines()):
        if line.strip() == "...":
            reached = set(range(min(reached), len(lines) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(lines) and same_line(line, lines[at], tolerance)
            }
        if not reached:
            return False
    return len(lines) in reached
