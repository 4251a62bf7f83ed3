"""One table, however it is stored, gets one fill."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tenfill as tf
from pandas.testing import assert_frame_equal

QUICK = {"effort": "quick", "threads": 1}


def drawn_table(seed):
    """Records, a series or a stack, with numbers, counts and labels."""
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=60)
    table = pd.DataFrame(
        {
            "size": (20 + 3 * trait + rng.normal(size=60)).round(3),
            "eggs": rng.poisson(np.exp(1 + trait / 2)),
            "bird": np.array(["gull", "tern", "skua"])[np.digitize(trait, [-0.5, 0.5])],
            "ringed": trait + rng.normal(size=60) > 0,
        }
    ).convert_dtypes()
    table = table.mask(rng.random(table.shape) < 0.15)
    days = pd.date_range("2024-03-10", periods=60)
    keys = [
        {"ring_id": np.arange(60) + 500},
        {"when": days},
        {"when": np.tile(days[:20], 3), "site": np.repeat(list("xyz"), 20)},
    ][seed % 3]
    return pd.DataFrame(keys).join(table).iloc[rng.permutation(60)].reset_index(drop=True)


@pytest.mark.parametrize("seed", range(3))
def test_every_way_of_holding_a_table_gives_the_same_fill(tenfill, tmp_path, seed):
    given = drawn_table(seed)
    expected = tf.fill(given, **QUICK)
    assert expected.notna().all(axis=None) and expected.dtypes.equals(given.dtypes)
    given.to_csv(tmp_path / "in.csv", index=False)
    given.to_excel(tmp_path / "in.xlsx", index=False)
    for name in ("in.csv", "in.xlsx"):
        tenfill("fill", name, "-o", name, "--effort", "quick", "--threads", "1")
    arrow = pa.Table.from_pandas(given, preserve_index=False)
    for filled in (
        pd.read_csv(tmp_path / "in.csv"),
        pd.read_excel(tmp_path / "in.xlsx"),
        tf.fill(pa.concat_tables([arrow[:25], arrow[25:]]), **QUICK).to_pandas(),
        tf.fill(pl.from_arrow(arrow), **QUICK).to_pandas(),
        tf.fill(given.convert_dtypes(dtype_backend="pyarrow"), **QUICK),
        tf.fill(given.astype(object), **QUICK),
    ):
        np.testing.assert_allclose(filled["size"].astype(float), expected["size"], atol=6e-4)
        for name in ("eggs", "bird", "ringed"):
            assert filled[name].tolist() == expected[name].tolist()


def typed_arrow():
    def column(cells, kind=None):
        return pa.array([None if k == 4 else cells[k % len(cells)] for k in range(12)], kind)

    return pa.table(
        {
            "day": [datetime.date(2024, 1, k + 1) for k in range(13) if k != 6],
            "f4": column([1.5, 2.5, 4.25], pa.float32()),
            "u1": column([1, 2, 7], pa.uint8()),
            "money": column([decimal.Decimal("1.10"), decimal.Decimal("2.35"), decimal.Decimal(7)]),
            "word": column(["a rather long label", "b", "b"]),
            "coded": column(["u", "v", "v"]).dictionary_encode(),
            "flag": column([True, True, False]),
            "digits": column(["1.5", "2.5", "7.25"]),
            "nested": column([[1], [2, 3]]),
        }
    )


@pytest.mark.parametrize("convert", [lambda t: t, lambda t: t.to_batches()[0], pl.from_arrow])
def test_arrow_and_polars_keep_their_types(convert):
    given = convert(typed_arrow())
    table = tf.complete(given, "mean", complete_time=True, horizon=1).filled
    assert type(table) is type(given) and table.schema == given.schema
    rows = pa.table(table).to_pylist()
    assert [row["day"].day for row in rows] == list(range(1, 15))
    assert rows[:4] == typed_arrow().to_pylist()[:4]
    for row in (rows[4], rows[6], rows[13]):
        assert [name for name, cell in row.items() if cell is None] == ["nested"]
        assert 1.5 < float(row["digits"]) < 7.25


@pytest.mark.parametrize("convert", [lambda t: t, pa.Table.from_pandas, pl.from_pandas])
def test_bounds_come_back_as_the_table_came(convert):
    given = drawn_table(0).astype({"size": float, "bird": "category"})
    result = tf.complete(convert(given), **QUICK)
    lower, filled, upper = (
        pa.table(x).to_pandas() for x in (result.lower, result.filled, result.upper)
    )
    assert lower.dtypes.equals(filled.dtypes) and lower.bird.equals(filled.bird)
    gaps = given["size"].isna()
    assert ((lower["size"] < filled["size"]) & (filled["size"] < upper["size"])).equals(gaps)


@pytest.mark.parametrize(
    "relabel",
    [
        lambda frame: frame,
        lambda frame: frame.tz_localize("Europe/Berlin"),
        lambda frame: frame.to_period("h"),
        lambda frame: frame.set_axis(frame.index - frame.index[0]),
        lambda frame: frame.reset_index(),
        lambda frame: frame.reset_index().astype({"when": str}),
    ],
)
def test_added_rows_take_the_types_of_the_others(relabel):
    when = pd.date_range("2024-03-30 20:00", periods=16, freq="h", name="when").shift(10, "D")
    whole = relabel(pd.DataFrame({"n": np.arange(16) % 3, "station_id": 7}, when))
    given = whole.iloc[[k for k in range(14) if k != 5]]
    if whole.index.dtype.kind == "m":
        given = given.rename_axis("time")
    filled = tf.fill(given, "mean", complete_time=True, horizon=2)
    assert_frame_equal(filled.assign(n=whole.n), whole, check_freq=False, check_names=False)
    assert filled.n.dtype == whole.n.dtype


def test_numbers_as_text_are_filled_and_a_stray_word_is_named():
    given = pd.DataFrame({"a": ["1.5", None, "<1", "3.5", "n/a"], "b": [1.5, 2, "ERR", 4, 5]})
    with pytest.raises(ValueError, match='row 2, column "b": "ERR" is not a number'):
        tf.fill(given, "mean")
    filled = tf.fill(given, "mean", missing={"b": "ERR"})
    assert filled.dtypes.equals(given.dtypes)
    assert 0 <= float(filled.a[2]) <= 1 and 1.5 < filled.b[2] < 5
    assert filled.a.astype(float).notna().all()


def test_a_fill_of_whole_numbers_avoids_the_missing_code():
    filled = tf.fill(
        pd.DataFrame({"a": [-300, 0, 301, -7, 7]}), "mean", missing=0, kind={"a": "number"}
    )
    assert filled.a.tolist() == [-300, 1, 301, -7, 7]


def test_kinds_drivers_and_cells_to_leave():
    given = drawn_table(0)
    leave = np.zeros(given.shape, bool)
    leave[:30] = True
    filled = tf.complete(given, "mean", kind={"bird": "text"}, drivers="eggs", leave=leave).filled
    assert_frame_equal(filled[["bird", "eggs"]], given[["bird", "eggs"]])
    assert_frame_equal(filled[:30], given[:30])
    assert filled["size"][30:].notna().all()


@pytest.mark.parametrize("convert", [lambda t: t, lambda t: t.set_index("film"), pl.from_pandas])
def test_a_side_table_adds_films_without_ratings(convert):
    ratings = pd.DataFrame({"user": [1, 1, 2, 2], "film": [5, 6, 5, 6], "rating": [4.0, 2, 5, 3]})
    films = pd.DataFrame({"film": [5, 6, 7], "genres": ["a|b", "b", "a"]})
    model = tf.fit(ratings, "bias", index=["user", "film"], side={"film": convert(films)})
    assert model.labels[1] == ["5", "6", "7"]
    with pytest.raises(ValueError, match="repeated"):
        tf.fit(
            ratings, "bias", index=["user", "film"], side={"film": convert(films.assign(film=5))}
        )
