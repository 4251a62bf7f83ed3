"""What all Python tests share: the built command and the real data."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Command:
    """Runs tenfill in a scratch folder."""

    path = Path(os.environ.get("TENFILL_COMMAND", ROOT / "build" / "tenfill")).resolve()

    def __init__(self, folder):
        self.folder = folder

    def run(self, *words, **options):
        options.setdefault("text", True)
        line = [self.path, *map(str, words)]
        return subprocess.run(line, cwd=self.folder, capture_output=True, check=False, **options)

    def __call__(self, *words):
        """The JSON summary of a call that must succeed."""
        done = self.run(*words, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refuses(self, *words):
        """The message of a call that must end as bad input."""
        done = self.run(*words)
        assert done.returncode == 2, (done.returncode, done.stderr)
        return done.stderr


@pytest.fixture
def tenfill(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def real_data():
    folder = Path(os.environ.get("TENFILL_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"the real data sets are not in {folder}; TENFILL_DATA names their folder")
    return folder
