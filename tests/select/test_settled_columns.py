"""Columns that another one settles, and intervals that rest on such relations."""

import numpy as np
import pandas as pd
import tenfill as tf


def homes(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    district = rng.permutation(100 + np.arange(rows) % 60)
    area = np.exp(rng.normal(4.5, 0.4, rows))
    return pd.DataFrame(
        {
            "district": district,
            "radon": np.random.default_rng(7).normal(size=160).round(3)[district],
            "area": area,
            "inverse": 1 / area,
            "rooms": area / 30 + rng.normal(size=rows),
        }
    )


def hidden(table, share=0.1, seed=1):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def misses(filled, given, truth, column, source):
    """In deviations, at the gaps whose row has the source."""
    cells = given[column].isna() & given[source].notna()
    return (filled[column] - truth[column])[cells].abs() / truth[column].std()


def test_a_settled_column_is_looked_up_and_the_rest_keeps_its_doubt():
    truth = homes()
    given = hidden(truth)
    result = tf.complete(given)
    assert misses(result.filled, given, truth, "radon", "district").max() < 1e-5
    assert misses(result.filled, given, truth, "inverse", "area").quantile(0.9) < 1e-3
    widths = (result.upper - result.lower).radon[given.radon.isna()]
    assert widths[given.district.notna()].max() < 1e-3
    assert widths[given.district.isna()].min() > 1
    for draw in result.draws(2):
        assert misses(draw, given, truth, "radon", "district").max() < 1e-4


def test_a_saved_model_looks_up_new_rows_and_says_what_it_holds(tmp_path):
    model = tf.fit(hidden(homes()))
    assert any("columns that settle others" in note for note in model.summary.notes)
    model.save(tmp_path / "homes.model")
    truth = homes(200, seed=2)
    given = hidden(truth, 0.2)
    filled = tf.load(tmp_path / "homes.model").fill(given)
    assert misses(filled, given, truth, "radon", "district").max() < 1e-5


def test_chance_makes_no_rule():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 20)).round(2)).add_prefix("x")
    table["rare"] = (np.arange(60) == table.x0.argmax()) * 1.5
    given = hidden(table)
    np.testing.assert_allclose(
        tf.fill(given, "lookup").drop(columns="rare"),
        given.fillna(given.mean()).drop(columns="rare"),
        atol=1e-6,
    )
    assert "lookup" not in [each["name"] for each in tf.complete(given).summary.candidates]


def squares_and_cents(seed):
    rng = np.random.default_rng(seed)
    age = rng.uniform(20, 60, 2500)
    spent = rng.normal(size=age.size)
    truth = pd.DataFrame(
        {
            "age": age,
            "nearly": (age + rng.normal(0, 0.2, age.size)) ** 2,
            "spent": spent,
            "cents": 100 * spent,
        }
    )
    return truth, hidden(truth, seed=seed + 1)


def test_intervals_hold_where_most_of_a_column_is_far_surer_than_the_rest():
    covered = []
    for truth, given in map(squares_and_cents, range(5)):
        result = tf.complete(given)
        inside = (result.lower <= truth) & (truth <= result.upper)
        covered.extend(inside.nearly[given.nearly.isna()])
    assert 0.86 < np.mean(covered) < 0.94


def test_a_forest_that_goes_on_from_a_fold_uses_the_cells_that_the_fold_hid():
    truth, given = squares_and_cents(2)
    errors = tf.fill(given, candidates="forest").nearly - truth.nearly
    assert errors[given.age.notna()].abs().max() < 150
