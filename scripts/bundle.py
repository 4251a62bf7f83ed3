#!/usr/bin/env python3
"""Puts the libraries that a raw wheel needs into it, each with its licence.

    bundle.py RAW_WHEEL WORK_FOLDER OUTPUT_FOLDER

Debian builds HDF5, NetCDF, libzip and libtiff with parts that tenfill never calls, and these bring
50 MB of other libraries, one of them under the GPL. The bundled copies are cut loose from them.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MOST_BYTES = 50e6

#: The libraries to leave out, and what they are for.
LEFT_OUT = {
    "libcurl": "remote files",
    "libxml2": "remote files",
    "libcrypto": "encrypted and remote files",
    "libjbig": "JBIG compression",
}
#: What is called all the same: libzip draws the names of temporary files, and NetCDF starts and
#: ends its network code, without a look at the results.
CALLED = {
    "RAND_bytes": "(void *bytes, int size) { return getrandom(bytes, size, 0) == size; }",
    **dict.fromkeys(
        ("curl_global_init", "curl_global_cleanup", "curl_version_info", "xmlCleanupParser"),
        "(void) { return 0; }",
    ),
}
#: Headers and scripts that are compiled in; the other packages are found by their libraries.
COMPILED_IN = [
    *("libboost1.74-dev", "libcli11-dev", "libfast-float-dev", "libjs-chart.js"),
    *("librandom123-dev", "nlohmann-json3-dev"),
]


def output(*words: object, **options: Any) -> str:
    return subprocess.check_output([*map(str, words)], text=True, **options)


def needed(library: Path) -> list[str]:
    return output("patchelf", "--print-needed", library).split()


def symbols(library: Path, which: str) -> set[str]:
    """As name or name@version."""
    lines = output("nm", "--dynamic", which, library).replace("@@", "@").splitlines()
    return {line.split()[-1] for line in lines}


def write_refusals(wanted: set[str], purpose: str, target: Path) -> None:
    """A library with these functions, which end the command as bad input does."""
    names = sorted(symbol.partition("@")[0] for symbol in wanted)
    message = f"tenfill: the wheel leaves out {purpose}; the Debian package does not"
    refusal = f'(void) {{ fputs("{message}\\n", stderr); _exit(2); }}'
    code = [f"#include <{header}.h>" for header in ("stdio", "sys/random", "unistd")]
    code += [f"long {name}{CALLED.get(name, refusal)}" for name in names]
    versions: dict[str, str] = {}
    for name, _, version in sorted(symbol.partition("@") for symbol in wanted if "@" in symbol):
        versions[version] = f"{versions.get(version, '')} {name};"
    script = target.with_suffix(".map")
    script.write_text("".join(f"{v} {{{n} }};" for v, n in versions.items()) or "{ global: *; };")
    linking = f"-Wl,-soname,{target.name},--version-script,{script}"
    output("cc", "-shared", "-fPIC", "-s", "-xc", "-", linking, "-o", target, input="\n".join(code))


def cut_loose(found: dict[str, Path], folder: Path) -> None:
    """Copies into the folder each library that needs one of LEFT_OUT, without that need."""
    for name, library in found.items():
        for number, other in enumerate(needed(library)):
            purpose = next((use for key, use in LEFT_OUT.items() if other.startswith(key)), None)
            if purpose is None:
                continue
            if not (folder / name).exists():
                shutil.copy(library, folder / name)
            wanted = symbols(library, "--undefined-only") & symbols(found[other], "--defined-only")
            refusals = (
                folder / f"libleft_out_of_{name.split('.')[0].removeprefix('lib')}_{number}.so"
            )
            write_refusals(wanted, purpose, refusals)
            output("patchelf", "--replace-needed", other, refusals.name, folder / name)


def add_licences(wheel: Path, found: dict[str, Path]) -> None:
    """Each Debian package's copyright file, with the common texts that they refer to."""
    folder = next(wheel.glob("*.dist-info")) / "licenses" / "bundled"
    folder.mkdir(parents=True)
    packages = set(COMPILED_IN)
    for library in (wheel / "tenfill.libs").iterdir():
        name = re.sub(r"-[0-9a-f]{8}\..*", ".", library.name)
        if not name.startswith(("libleft_out", "libscipy_openblas")):
            source = next(
                path.resolve() for path in found.values() if path.resolve().name.startswith(name)
            )
            packages.add(
                output("dpkg", "--search", f"*/{source.parent.name}/{source.name}").split(":")[0]
            )
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_text()
        if package.startswith("libboost"):
            # It lists 2 MB of files. Those that tenfill uses are all under this one licence.
            text = next(
                part for part in text.split("\n\n") if part.startswith("License: BSL-1.0\n")
            )
        (folder / f"{package}.txt").write_text(text)
        for common in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text):
            if Path(common).exists():
                shutil.copy(common, folder)
    for package in ("nanobind", "scipy-openblas32"):
        file = next(file for file in metadata.files(package) or [] if "LICENSE" in file.name)
        (folder / f"{package}.txt").write_text(file.read_text())


def main(raw: Path, work: Path, dist: Path) -> None:
    libraries = work / "bundled"
    for folder in (libraries, work / "unpacked", work / "repaired"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    listed = re.findall(r"(\S+) => (/\S+)", output("ldd", work / "libtenfill_whole.so"))
    found = {name: Path(path) for name, path in listed}
    cut_loose(found, libraries)
    # Arrow's libraries come with pyarrow, and NVIDIA's with the extra `cuda`.
    theirs = ("arrow", "parquet", "cublas", "cublasLt", "cudart")
    repair = ("auditwheel", "repair", *(f"--exclude=lib{name}.so.*" for name in theirs))
    search = os.environ | {"LD_LIBRARY_PATH": f"{libraries}:{work / 'blas'}"}
    with (work / "repair.log").open("w") as log:
        output(*repair, "--wheel-dir", work / "repaired", raw, env=search, stderr=log)
    output("wheel", "unpack", "--dest", work / "unpacked", *(work / "repaired").iterdir())
    (wheel,) = (work / "unpacked").iterdir()
    add_licences(wheel, found)
    size = sum(file.stat().st_size for file in wheel.rglob("*") if file.is_file())
    print(f"The wheel is {size / 1e6:.1f} MB unpacked.")
    if size > MOST_BYTES:
        sys.exit(f"That is over {MOST_BYTES / 1e6:.0f} MB.")
    output("wheel", "pack", "--dest-dir", dist, wheel)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
