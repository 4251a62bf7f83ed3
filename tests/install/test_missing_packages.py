"""A build that lacks libraries names their Debian packages."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_every_missing_package_is_named_at_once(tmp_path):
    hidden = "/usr/include/nifti;/usr/include/hdf5/serial;/usr/include/stb"
    line = ["cmake", "-S", ROOT, "-B", tmp_path, f"-DCMAKE_IGNORE_PATH={hidden}"]
    done = subprocess.run([*line, "-DTENFILL_WITH_BMP=OFF"], capture_output=True, text=True)
    assert done.returncode != 0
    assert "sudo apt-get install libhdf5-dev libnifti2-dev" in done.stderr
    assert "libstb-dev" not in done.stderr
