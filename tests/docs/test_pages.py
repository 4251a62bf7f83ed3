"""The manual's examples run as they are printed, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", folder], check=True)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, prefix, tmp_path):
    settings = {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "build" / "python"),
        "CMAKE_PREFIX_PATH": str(prefix),
    }
    line = [sys.executable, Path(__file__).with_name("run_page.py"), page]
    done = subprocess.run(line, cwd=tmp_path, env={**os.environ, **settings}, check=False)
    assert done.returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_page_and_the_completion_are_installed(prefix):
    assert (prefix / "share/man/man1/tenfill.1.gz").stat().st_size > 1000
    assert "complete " in (prefix / "share/bash-completion/completions/tenfill").read_text()
