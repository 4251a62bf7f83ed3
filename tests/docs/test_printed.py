"""A page's output is told from one that has gone stale."""

import subprocess
import sys
from pathlib import Path

import pytest
from printed import agrees


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        ("area  6.58 % wrong", "area 7.1 % wrong", True),
        ("area 6.58", "area 7", True),
        ("area 6.58", "area 9.9", False),
        ("area 6.58", "area -6.58", False),
        ("area 6.58", "area nan", False),
        ("area 6.58", "area none", False),
        ("area 6.58", "price 6.58", False),
        ("area 6.58", "area 6.58 7.0", False),
        ("6.33e+04", "59000", True),
        ("Filled 378 cells", "Filled 379 cells", False),
        ("2024-05-22,10.4", "2024-05-23,10.4", False),
        ("comedy23,4.7", "comedy24,4.7", False),
        ("a\n...\nb\nc", "a\nb\nx\nb\nc", True),
        ("a\n...\nb\n...", "a\nb", True),
        ("...\nb\n...\na", "a\nb", False),
        ("a", "a\nb", False),
        ("a\nb", "a", False),
    ],
)
def test_words_are_equal_and_fractions_near(shown, printed, expected):
    assert agrees(shown, printed, 0.1) == expected


@pytest.mark.parametrize(("kind", "code"), [("sh", "echo 1.3 >&2"), ("python", "print(1.3)")])
@pytest.mark.parametrize(("fence", "status"), [("output", 1), ("output 30%", 0)])
def test_a_page_fails_by_its_output(kind, code, fence, status, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```{kind}\n{code}\n```\n\n```{fence}\n1.0\n```\n")
    line = [sys.executable, Path(__file__).with_name("run_page.py"), page]
    path = f"{Path(__file__).resolve().parents[2] / 'build'}:/usr/bin:/bin"
    done = subprocess.run(line, cwd=tmp_path, env={"PATH": path}, capture_output=True, check=False)
    assert done.returncode == status
    assert (b"page.md:6: the page shows" in done.stderr) == bool(status)
