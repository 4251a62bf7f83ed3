"""Runs the sh, python and cpp blocks of a page, in order, in the current folder.

    run_page.py PAGE

`tenfill` must be on PATH, importable, and installed under CMAKE_PREFIX_PATH. The Python blocks
share their variables. A cpp block is a whole program, built with the page's last cmake block or
else with that of docs/cpp.md.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

#: Lines that fetch, build or test the checkout would run this test again, or change the machine.
#: .ci/run does their work itself, so here a `make` target or a script need only exist.
ON_THE_CHECKOUT = [
    (r"^make\b", f"make --dry-run --silent -C '{ROOT}' > /dev/null"),
    (r"^(\.ci/run|fuzz/run|scripts/\S+).*", rf"test -x '{ROOT}/\1'"),
    (r"^(git clone|cd tenfill|sudo|pip install|cmake --(install|preset)|cpack|ctest)\b.*", ":"),
]


def blocks(page):
    """The language, the first line's number and the text of each fenced block."""
    text = page.read_text()
    for found in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield found[1], text.count("\n", 0, found.start(2)) + 1, found[2]


def run_shell(code):
    for pattern, instead in ON_THE_CHECKOUT:
        code = re.sub(pattern, instead, code, flags=re.MULTILINE)
    subprocess.run(["bash", "-eo", "pipefail", "-c", code], check=True, stdin=subprocess.DEVNULL)


def run_program(code, project):
    Path("main.cpp").write_text(code)
    Path("CMakeLists.txt").write_text(project)
    with tempfile.TemporaryDirectory() as build:
        into = f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY={build}/bin"
        subprocess.run(["cmake", "-G", "Ninja", "-B", build, into], check=True)
        subprocess.run(["cmake", "--build", build], check=True)
        subprocess.run(list(Path(build, "bin").iterdir()), check=True)


def main(page):
    Path("examples").symlink_to(ROOT / "examples")
    Path("build").mkdir()
    Path("build/tenfill").symlink_to(shutil.which("tenfill"))
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    project = next(code for kind, _, code in blocks(ROOT / "docs/cpp.md") if kind == "cmake")
    variables = {"__name__": "__main__"}
    for kind, line, code in blocks(page):
        print(f"{page.name}:{line}: {kind}", flush=True)
        if kind in ("sh", "bash"):
            run_shell(code)
        elif kind == "python":
            exec(compile("\n" * (line - 1) + code, page, "exec"), variables)
        elif kind == "cpp":
            run_program(code, project)
        elif kind == "cmake":
            project = code


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
