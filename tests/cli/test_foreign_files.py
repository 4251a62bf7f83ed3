"""A file of a format that tenfill lacks, or under the wrong extension, is named."""

import bz2
import gzip
import io
import lzma

import numpy as np
import pytest

TABLE = b"a,b\n1,2\n3,\n"


def npy():
    stream = io.BytesIO()
    np.save(stream, np.ones(3))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("in.csv.xz", lzma.compress(TABLE), "xz data"),
        ("in.csv", lzma.compress(TABLE), "xz data"),
        ("in", bz2.compress(TABLE), "bzip2 data"),
        ("in.tns", b"\x28\xb5\x2f\xfd\x00\x58", "Zstandard"),
        ("in.RDS", gzip.compress(b"X\n\0\0\0\3"), "write.csv"),
        ("in.ods", b"PK\x03\x04", "OpenDocument"),
        ("in.xls", b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        ("in.json", b'{"a": [1, null]}', "JSON"),
        ("in.dat", npy(), "give it the extension .npy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_format_is_named(tenfill, tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    message = tenfill.refuses("inspect", name)
    assert name in message and words in message and "UTF-8" not in message


def test_a_table_may_have_any_other_extension(tenfill, tmp_path):
    (tmp_path / "in.rd").write_bytes(TABLE)
    assert tenfill("fill", "in.rd", "-o", "out.csv", "--method", "mean")["filled"] == 1
