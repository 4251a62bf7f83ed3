"""The files of Stata, SPSS and SAS, judged by pandas's own readers and by pyreadstat."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

QUICK = ("--effort", "quick")
ROWS = 90
REGIONS = {11: "nord", 24: "süd", 53: "west"}


def survey(seed=0):
    """The whole table, and which of its first three columns' cells to hide."""
    draw = np.random.default_rng(seed)
    group = draw.integers(3, size=ROWS)
    whole = pd.DataFrame({"region": np.array(list(REGIONS), float)[group]})
    whole["income"] = 1000.0 * (2 + group) + draw.normal(0, 50, ROWS)
    whole["age"] = (30 + 10 * group + draw.integers(8, size=ROWS)).astype(float)
    whole["town"] = np.array(["Kiel", "Ulm", "Köln"])[group]
    return whole, draw.random((ROWS, 3)) < 0.1


def with_gaps(whole, hidden):
    given = whole.copy()
    given.iloc[:, :3] = given.iloc[:, :3].mask(hidden)
    return given


def assert_filled(after, whole, hidden):
    numbers, true = after.iloc[:, :3].to_numpy(float), whole.iloc[:, :3].to_numpy()
    np.testing.assert_allclose(numbers[~hidden], true[~hidden], rtol=1e-14)
    assert set(numbers[:, 0]) == set(REGIONS)
    assert np.median(np.abs(numbers / true - 1)[hidden]) < 0.1
    assert list(after.iloc[:, 3]) == list(whole.town)


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_keeps_types_labels_and_dates(tenfill, tmp_path, version):
    whole, hidden = survey(version)
    given = with_gaps(whole, hidden).astype({"region": "Int8", "age": "Int16"})
    given["born"] = pd.Timestamp("1990-01-01") + pd.to_timedelta(np.arange(ROWS) ** 2 % 97, "D")
    given["remark"] = [f"{k} " * (900 if version > 114 else 3) + "." for k in range(ROWS)]
    given.to_stata(
        tmp_path / "in.dta",
        version=version,
        write_index=False,
        convert_dates={"born": "td"},
        data_label="A survey",
        variable_labels={"age": "Age in years"},
        value_labels={"region": REGIONS},
    )
    tenfill("fill", "in.dta", "-o", "out.dta", *QUICK)
    with pd.read_stata(tmp_path / "out.dta", iterator=True, convert_categoricals=False) as file:
        after = file.read()
        assert (file.data_label, file.variable_labels()["age"]) == ("A survey", "Age in years")
        assert file.value_labels() == {"region": REGIONS}
    assert_filled(after, whole, hidden)
    assert list(after.dtypes[:3]) == ["int8", "float64", "int16"]
    assert (after.born == given.born).all() and (after.remark == given.remark).all()


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.sav", {}), ("a.sav", {"row_compress": True}), ("a.zsav", {"compress": True})],
)
def test_spss_codes_are_gaps_and_the_dictionary_is_kept(tenfill, tmp_path, name, options):
    whole, hidden = survey()
    given = with_gaps(whole, hidden).fillna({"region": 99, "age": -8})
    given["empty"] = 9.0
    pyreadstat.write_sav(
        given,
        tmp_path / name,
        file_label="A survey",
        note="Made up.",
        column_labels={"age": "Age in years"},
        variable_value_labels={"region": {**REGIONS, 99: "refused"}, "town": {"Ulm": "Donau"}},
        missing_ranges={"region": [99], "age": [{"lo": -9, "hi": -1}], "empty": [9], "town": ["?"]},
        variable_measure={"region": "nominal", "age": "scale"},
        variable_format={"age": "F3.0"},
        **options,
    )
    assert tenfill("fill", name, "-o", f"b{name}", *QUICK)["filled"] == hidden.sum()
    _, before = pyreadstat.read_sav(tmp_path / name, user_missing=True)
    after, kept = pyreadstat.read_sav(tmp_path / f"b{name}", user_missing=True)
    assert_filled(after, whole, hidden)
    assert (after["empty"] == 9).all()
    for part in (
        *("file_label", "notes", "column_labels", "variable_value_labels", "missing_ranges"),
        *("variable_measure", "original_variable_types", "variable_display_width"),
        "variable_storage_width",
    ):
        assert getattr(kept, part) == getattr(before, part), part


@pytest.mark.parametrize("kind", ["por", "xpt5", "xpt8"])
def test_transport_files_come_back_in_kind(tenfill, tmp_path, kind):
    whole, hidden = survey()
    whole = whole.replace("Köln", "Bonn").round()
    given, source, target = with_gaps(whole, hidden), f"in.{kind[:3]}", f"out.{kind[:3]}"
    if kind == "por":
        pyreadstat.write_por(given, tmp_path / source)
    else:
        pyreadstat.write_xport(given, tmp_path / source, file_format_version=int(kind[3]))
    tenfill("fill", source, "-o", target, "--kind", "region=category", *QUICK)
    read = pyreadstat.read_por if kind == "por" else pyreadstat.read_xport
    assert_filled(read(tmp_path / target)[0], whole, hidden)


def test_tagged_values_are_gaps_and_skipped_days_are_added(tenfill, tmp_path):
    days = pd.date_range("2024-01-01", periods=40)
    given = pd.DataFrame({"day": days.date, "level": np.arange(40) / 4}).astype({"level": object})
    given.loc[5, "level"] = "a"
    pyreadstat.write_dta(given.drop(17), tmp_path / "in.dta", missing_user_values={"level": ["a"]})
    tenfill("fill", "in.dta", "-o", "out.dta", "--complete-time", *QUICK)
    after = pd.read_stata(tmp_path / "out.dta")
    assert (after.day == days).all()
    np.testing.assert_allclose(after.level, np.arange(40) / 4, atol=0.3)
    tenfill("fill", "in.dta", "-o", "out.csv", *QUICK)
    assert (tmp_path / "out.csv").read_text().startswith("day,level\n2024-01-01,0\n2024-01-02,0.25")


def test_a_damaged_file_is_refused(tenfill, tmp_path):
    pyreadstat.write_sav(survey()[0], tmp_path / "whole.sav")
    whole = (tmp_path / "whole.sav").read_bytes()
    for name, content in [("in.sav", whole[:-300]), ("in.dta", whole), ("in.sas7bdat", b"a,b\n")]:
        (tmp_path / name).write_bytes(content)
        assert f"{name}: it cannot be read as" in tenfill.refuses("inspect", name)
