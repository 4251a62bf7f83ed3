"""The progress bar, for terminals and notebooks."""

import contextlib
import html
import multiprocessing
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

#: Takes what the job is doing, and the share of it that is done.
Show = Callable[[str, float], object]


class _TerminalBar:
    def __init__(self) -> None:
        self._width = 0

    def draw(self, stage: str, done: float, seconds: float) -> None:
        line = f"[{'#' * int(24 * done):-<24}] {done:4.0%}  {seconds:.0f} s  {stage}"
        line = line[: shutil.get_terminal_size().columns - 1].ljust(self._width)
        self._width = len(line)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)


class _NotebookBar:
    def __init__(self) -> None:
        self._shown: Any = None

    def draw(self, stage: str, done: float, seconds: float) -> None:
        text = f"{done:.0%}, {seconds:.0f} s: {stage}"
        bar = f'<progress value="{done:.3f}"></progress> {html.escape(text)}'
        bundle = {"text/html": bar, "text/plain": text}
        if self._shown is None:
            self._shown = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)
        else:
            self._shown.update(bundle, raw=True)

    def clear(self) -> None:
        if self._shown is not None:
            self._shown.update({"text/html": "", "text/plain": ""}, raw=True)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _someone_watches() -> bool:
    """False in workers, whose bars would draw over each other."""
    in_front = threading.current_thread() is threading.main_thread()
    in_front = in_front and multiprocessing.parent_process() is None
    return in_front and (_in_notebook() or (sys.stderr is not None and sys.stderr.isatty()))


@contextlib.contextmanager
def showing(progress: bool | Show | None) -> Iterator[Show | None]:
    """What a job is to call, ten times a second, for this value of the `progress` option."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and _someone_watches()):
        bar = _NotebookBar() if _in_notebook() else _TerminalBar()
        start = time.monotonic()
        try:
            yield lambda stage, done: bar.draw(stage, min(done, 1), time.monotonic() - start)
        finally:
            bar.clear()
    else:
        yield None
