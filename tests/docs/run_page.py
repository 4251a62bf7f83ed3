"""Runs the sh, python and cpp blocks of a page, in order, in the current folder.

    run_page.py PAGE

`tenfill` must be on PATH, importable, and installed under CMAKE_PREFIX_PATH. The Python blocks
share their variables. A cpp block is a whole program, built with the page's last cmake block or
else with that of docs/cpp.md.

An `output` block shows what the block before it prints, messages included, and is compared with
that: see printed.py. Its fractions may be off by 10 %, or by what the fence says: `output 50%`.
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from printed import agrees

ROOT = Path(__file__).resolve().parents[2]

#: Lines that fetch, build or test the checkout would run this test again, or change the machine.
#: .ci/run does their work itself, so here a `make` target or a script need only exist.
ON_THE_CHECKOUT = [
    (r"^make\b", f"make --dry-run --silent -C '{ROOT}' > /dev/null"),
    (r"^(\.ci/run|fuzz/run|scripts/\S+).*", rf"test -x '{ROOT}/\1'"),
    (r"^(git clone|cd tenfill|sudo|pip install|cmake --(install|preset)|cpack|ctest)\b.*", ":"),
]


def blocks(page):
    """The words after the fence, the first line's number and the text of each fenced block."""
    text = page.read_text()
    for found in re.finditer(r"^```([^\n]*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield found[1], text.count("\n", 0, found.start(2)) + 1, found[2]


def output_of(command):
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        sys.exit(f"{done.stdout}ended with status {done.returncode}")
    return done.stdout


def run_python(code, variables):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, variables)
    return printed.getvalue()


def run_shell(code):
    for pattern, instead in ON_THE_CHECKOUT:
        code = re.sub(pattern, instead, code, flags=re.MULTILINE)
    return output_of(["bash", "-eo", "pipefail", "-c", code])


def run_program(code, project):
    Path("main.cpp").write_text(code)
    Path("CMakeLists.txt").write_text(project)
    with tempfile.TemporaryDirectory() as build:
        into = f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY={build}/bin"
        subprocess.run(["cmake", "-G", "Ninja", "-B", build, into], check=True)
        subprocess.run(["cmake", "--build", build], check=True)
        return output_of(list(Path(build, "bin").iterdir()))


def main(page):
    Path("examples").symlink_to(ROOT / "examples")
    Path("build").mkdir()
    Path("build/tenfill").symlink_to(shutil.which("tenfill"))
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    project = next(code for kind, _, code in blocks(ROOT / "docs/cpp.md") if kind == "cmake")
    variables = {"__name__": "__main__"}
    printed = ""
    for kind, line, code in blocks(page):
        print(f"{page.name}:{line}: {kind}", flush=True)
        if shown := re.fullmatch(r"output(?: (\d+)%)?", kind):
            if not agrees(code, printed, int(shown[1] or 10) / 100):
                sys.exit(f"{page.name}:{line}: the page shows\n{code}but this came:\n{printed}")
            continue
        printed = ""
        if kind in ("sh", "bash"):
            printed = run_shell(code)
        elif kind == "python":
            printed = run_python(compile("\n" * (line - 1) + code, page, "exec"), variables)
        elif kind == "cpp":
            printed = run_program(code, project)
        elif kind == "cmake":
            project = code
        print(printed, end="", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
