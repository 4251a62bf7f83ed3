"""Long tables through fill, fit, predict, top and compare."""

import io
import json

import numpy as np
import pandas as pd
import pytest

COLUMNS = ["--index", "user,film", "--value", "stars"]
ALS = ["--method", "als", "--set", "rank=2", "--threads", "1"]


@pytest.fixture(autouse=True)
def ratings(tmp_path):
    random = np.random.default_rng(0)
    stars = 1 + 2 * random.random((30, 2)) @ random.random((2, 20))
    rows = pd.DataFrame(
        [(f"u{u}", f"f{f}", round(stars[u, f], 3)) for u, f in np.ndindex(stars.shape)],
        columns=["user", "film", "stars"],
    ).sample(frac=1, random_state=0)
    rows[:400].to_csv(tmp_path / "train.csv", index=False)
    rows[400:].to_csv(tmp_path / "test.csv", index=False)
    return rows


def test_at_gives_the_same_rows_in_the_same_order(tenfill, tmp_path, ratings):
    summary = tenfill("fill", "train.csv", "--at", "test.csv", "-o", "out.csv", *COLUMNS, *ALS)
    out, test = pd.read_csv(tmp_path / "out.csv"), ratings[400:].reset_index(drop=True)
    assert summary["filled"] == 200
    assert out[["user", "film"]].equals(test[["user", "film"]])
    assert 0 < (out.stars - test.stars).std() < 0.5 * test.stars.std()
    assert "destroy" in tenfill.refuses("fill", "train.csv", "--at", "test.csv", "-o", "train.csv")


def test_empty_rows_are_filled_in_place_and_fill_all_writes_the_grid(tenfill, tmp_path):
    (tmp_path / "in.csv").write_text("user,film,stars\na,x,1\nb,x,\nb,y,2\nb,y,3\n")
    words = ["fill", "in.csv", "-o", "out.csv", *COLUMNS, "--method", "mean"]
    summary = tenfill(*words)
    assert (summary["filled"], summary["repeated"]) == (1, 1)
    assert pd.read_csv(tmp_path / "out.csv").stars.tolist() == [1, 2, 2, 3]
    assert tenfill(*words, "--fill-all")["filled"] == 2
    assert len(pd.read_csv(tmp_path / "out.csv")) == 5


def test_a_list_with_nothing_to_fill_says_what_to_ask_for(tenfill):
    assert "--at" in tenfill("fill", "train.csv", "-o", "out.csv", *COLUMNS)["warnings"][0]


@pytest.mark.parametrize("method", ["als", "bayes", "nmf", "bnlft", "plft", "bias"])
def test_the_documented_formula_over_the_factors_gives_the_predictions(tenfill, tmp_path, method):
    words = ["--method", method, "--effort", "quick", "--threads", "1"]
    tenfill("fit", "train.csv", "-o", "model", "--factors", "parts", *COLUMNS, *words)
    tenfill("predict", "model", "test.csv", "-o", "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    mean, least, most = pd.read_csv(tmp_path / "parts/constants.csv").iloc[0]
    rows = np.array(
        [
            pd.read_csv(tmp_path / f"parts/{n}-{axis}.csv", index_col=0).loc[out[axis]]
            for n, axis in enumerate(["user", "film"])
        ]
    )
    formula = mean + rows[:, :, 0].sum(0) + rows[:, :, 1:].prod(0).sum(1)
    assert np.allclose(formula.clip(least, most), out.stars, rtol=1e-4)


def test_top_lists_the_best_of_what_was_not_seen(tenfill, tmp_path):
    tenfill("fit", "train.csv", "-o", "model", *COLUMNS, *ALS)
    tenfill("predict", "model", "test.csv", "-o", "out.csv")
    best = pd.read_csv(tmp_path / "out.csv").query("user == 'u7'").nlargest(3, "stars")
    listed = pd.read_csv(
        io.StringIO(tenfill.run("top", "model", "--for", "user=u7", "-n", 3).stdout)
    )
    assert listed.film.tolist() == best.film.tolist()
    assert np.allclose(listed.stars, best.stars, rtol=1e-4)
    assert (
        len(tenfill("top", "model", "--for", "user=u7", "-n", 99, "--include-seen")["items"]) == 20
    )


def test_compare_scores_a_test_file_as_fill_would(tenfill, tmp_path, ratings):
    tenfill("fill", "train.csv", "--at", "test.csv", "-o", "out.csv", *COLUMNS, *ALS)
    miss = pd.read_csv(tmp_path / "out.csv").stars.to_numpy() - ratings.stars[400:].to_numpy()
    words = ["--methods", "als,mean", "--set", "rank=2", "--threads", "1"]
    als, mean = tenfill("compare", "train.csv", "--test", "test.csv", *COLUMNS, *words)["results"]
    assert als["rmse"] == pytest.approx(np.sqrt((miss**2).mean()), rel=1e-2)
    assert als["mae"] < mean["mae"]


def test_compare_gives_the_same_figures_as_table_csv_and_json(tenfill, tmp_path):
    words = [
        "compare",
        "train.csv",
        "test.csv",
        *COLUMNS,
        "--methods",
        "mean,bias,tnn:iterations=5",
    ]
    words += ["--hide", "random:0.2,blocks:0.3", "--repeats", "2", "--threads", "1"]
    rows = pd.read_csv(io.StringIO(tenfill.run(*words, "--csv").stdout))
    table = tenfill.run(*words, "-o", "scores.json").stdout
    whole = json.loads((tmp_path / "scores.json").read_text())
    assert rows.rmse.tolist() == pytest.approx([result["rmse"] for result in whole["results"]])
    assert (len(rows), whole["tests"]["blocks"], len(whole["tests"]["wilcoxon"])) == (12, 4, 3)
    assert all(f"{error:.5g}" in table for error in rows.rmse)
    assert all(name in table for name in ("Friedman", "Nemenyi", "Wilcoxon"))


def test_compare_goes_on_past_a_method_that_cannot_take_an_input(tenfill, tmp_path):
    np.save(tmp_path / "signed.npy", np.random.default_rng(0).normal(size=(10, 10)))
    whole = tenfill("compare", "signed.npy", "--methods", "nmf,mean")
    assert "negative" in whole["results"][0]["failure"]
    assert whole["tests"]["mean_ranks"] == {"nmf": 2, "mean": 1}
    assert tenfill.run("compare", "signed.npy", "--methods", "nmf").returncode == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--hide", "random"], "PATTERN:FRACTION"),
        (["--hide", "most:0.2"], "fibres"),
        (["--hide", "random:20"], "between 0 and 1"),
        (["--hide", "fibres:0.2:year"], "no axis 'year'"),
        (["--hide", "random:0.2", "--test", "test.csv"], "not both"),
        (["--set", "colour=red"], "colour"),
        (["--methods", "mean"], "twice"),
        (["-o", "train.csv"], "destroy"),
    ],
)
def test_compare_refuses_a_wrong_call(tenfill, words, cause):
    assert cause in tenfill.refuses("compare", "train.csv", *COLUMNS, "--methods", "mean", *words)


def test_a_file_of_coordinates_gets_the_cells_that_it_leaves_out(tenfill, tmp_path):
    (tmp_path / "in.tns").write_text("1 1 1\n1 2 2\n2 1 3\n")
    assert tenfill("fill", "in.tns", "-o", "out.tns", "--method", "mean")["filled"] == 1
    assert np.loadtxt(tmp_path / "out.tns")[-1].tolist() == [2, 2, 2]


def test_flags_and_max_gap_keep_a_sparse_list_a_list(tenfill, tmp_path):
    # Its grid would have ten billion cells.
    rows = [f"u{k},f{k * 7 % 100_000},{k % 5 + 1}" for k in range(100_000)]
    (tmp_path / "in.csv").write_text("\n".join(["user,film,stars", *rows, "u1,f0,", ""]))
    words = [
        "in.csv",
        "--index",
        "user,film",
        "--value",
        "stars",
        "--method",
        "mean",
        "-o",
        "o.csv",
    ]
    assert tenfill("fill", *words, "--flags", "flags.csv")["filled"] == 1
    flags = [line[-1] for line in (tmp_path / "flags.csv").read_text().splitlines()[1:]]
    assert flags == ["0"] * 100_000 + ["1"]
    assert tenfill("fill", *words, "--max-gap", "99998")["left_missing"] == 1
    assert tenfill("fill", *words, "--max-gap", "99999")["left_missing"] == 0
