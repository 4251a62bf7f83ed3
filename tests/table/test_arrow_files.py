"""Parquet and Feather in the command, judged by pyarrow and pandas."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

QUICK = ("--effort", "quick")
ROWS = 90


@pytest.fixture(autouse=True)
def plugin(tenfill):
    if not (tenfill.path.parent / "libtenfill_arrow.so").exists():
        pytest.skip("tenfill was built without pyarrow")


def typed_table(seed):
    draw = np.random.default_rng(seed)
    group = draw.integers(3, size=ROWS)
    size = 20 * group + 30 + draw.normal(size=ROWS)
    names = np.array(["finch", "gull", "tern"])[group]

    def gapped(values, kind):
        return pa.array(values, mask=draw.random(ROWS) < 0.1).cast(kind, safe=False)

    columns = {
        "f64": gapped(size, pa.float64()),
        "f32": gapped(size / 7, pa.float32()),
        "i8": gapped(size.round(), pa.int8()),
        "u64": gapped(1000 * size, pa.uint64()),
        "bird": gapped(names, [pa.string(), pa.large_string(), pa.string_view()][seed % 3]),
        "coded": gapped(names, pa.string()).dictionary_encode(),
        "large": gapped(group > 0, pa.bool_()),
        "price": gapped([decimal.Decimal(f"{value:.2f}") for value in size], pa.decimal128(9, 2)),
        "wait": gapped((60e3 * size).astype(int), pa.duration("ms")),
        "nested": pa.array([[k, None] for k in range(ROWS)]),
    }
    return pa.table(columns, metadata={"origin": "made up"})


def write(table, path, **options):
    if path.suffix == ".parquet":
        return pq.write_table(table, path, row_group_size=40, **options)
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as file:
        file.write_table(table, 40)


def read(path):
    return pq.read_table(path) if path.suffix == ".parquet" else pa.ipc.open_file(path).read_all()


@pytest.mark.parametrize(
    ("seed", "source", "target", "codec"),
    [
        (0, "parquet", "parquet", "zstd"),
        (1, "parquet", "parquet", None),
        (2, "feather", "feather", "lz4"),
        (3, "feather", "parquet", None),
        (4, "parquet", "feather", "snappy"),
    ],
)
def test_only_the_gaps_change(tenfill, tmp_path, seed, source, target, codec):
    given, out = tmp_path / f"in.{source}", tmp_path / f"out.{target}"
    write(typed_table(seed), given, compression=codec)
    tenfill("fill", given, "-o", out, *QUICK)
    before, after = read(given), read(out)
    assert after.schema.equals(before.schema) and after.schema.metadata[b"origin"] == b"made up"
    for name in before.column_names:
        for old, new in zip(before[name].to_pylist(), after[name].to_pylist(), strict=True):
            assert new is not None and old in (None, new), name
    assert np.mean(np.equal(after["bird"].to_pylist(), after["coded"].to_pylist())) > 0.95
    assert all(25 < wait.total_seconds() / 60 < 75 for wait in after["wait"].to_pylist())
    if source == target == "parquet":
        old, new = (pq.read_metadata(path) for path in (given, out))
        assert new.num_row_groups == old.num_row_groups
        assert new.row_group(0).column(0).compression == old.row_group(0).column(0).compression


def test_the_fill_is_that_of_the_same_table_as_csv(tenfill, tmp_path):
    frame = typed_table(0).select(["f64", "f32", "bird"]).to_pandas().astype({"f32": float})
    frame.to_parquet(tmp_path / "in.parquet")
    frame.to_csv(tmp_path / "in.csv", index=False)
    tenfill("fill", "in.parquet", "-o", "typed.csv", *QUICK)
    tenfill("fill", "in.csv", "-o", "text.csv", *QUICK)
    typed, text = (pd.read_csv(tmp_path / name) for name in ("typed.csv", "text.csv"))
    pd.testing.assert_frame_equal(typed, text, atol=1e-3)


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("ns"), pa.timestamp("ms", "UTC")])
def test_skipped_times_are_added_in_their_type(tenfill, tmp_path, kind):
    days = [datetime.datetime(2024, 1, 1) + datetime.timedelta(k) for k in range(40)]
    whole = pa.table({"day": pa.array(days).cast(kind), "level": np.arange(40) / 4})
    write(whole.filter(np.arange(40) != 17), tmp_path / "in.parquet")
    tenfill("fill", "in.parquet", "-o", "out.parquet", "--complete-time", *QUICK)
    after = read(tmp_path / "out.parquet")
    assert after["day"].equals(whole["day"])
    assert after["level"][17].as_py() == pytest.approx(17 / 4, abs=0.3)


def test_the_index_of_a_dataframe_is_no_data(tenfill, tmp_path):
    frame = typed_table(0).select(["f64", "f32"]).to_pandas().sample(frac=0.9, random_state=0)
    frame.to_parquet(tmp_path / "in.parquet")
    assert tenfill("fill", "in.parquet", "-o", "out.parquet", *QUICK)["shape"] == [81, 2]
    assert pd.read_parquet(tmp_path / "out.parquet").index.equals(frame.index)


def test_what_cannot_be_read_or_written_is_refused(tenfill, tmp_path):
    write(typed_table(0), tmp_path / "whole.parquet")
    whole = (tmp_path / "whole.parquet").read_bytes()
    for content in (whole[:-50], whole[:40] + bytes(400) + whole[440:], b"a,b\n1,2\n", b""):
        (tmp_path / "in.parquet").write_bytes(content)
        assert "in.parquet: it cannot be read" in tenfill.refuses("inspect", "in.parquet")
    (tmp_path / "in.csv").write_text("a,b\n1,2\n3,\n")
    assert "write CSV" in tenfill.refuses("fill", "in.csv", "-o", "out.parquet")
    assert "write CSV" in tenfill.refuses("fill", "whole.parquet", "-o", "out.dta")
    assert not list(tmp_path.glob("out.*"))
