import pickle

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
import tensorly
from planted import low_rank, ratings

RATINGS = ratings()
PAIRS = RATINGS[["user", "film"]][:20]


@pytest.fixture(scope="module")
def model():
    return tf.fit(RATINGS, "als", index=["user", "film"], value="stars", rank=2)


@pytest.mark.parametrize(
    "form",
    [
        lambda pairs: pairs[["film", "user"]].assign(other=1),
        lambda pairs: pairs.astype({"user": float, "film": "category"}),
        lambda pairs: pairs.set_index("user"),
        lambda pairs: pairs.to_dict("list"),
        lambda pairs: list(pairs.itertuples(index=False)),
        pd.DataFrame.to_numpy,
        pd.MultiIndex.from_frame,
    ],
)
def test_cells_may_be_asked_for_in_many_forms(model, form):
    np.testing.assert_array_equal(model.predict(form(PAIRS)), model.predict(PAIRS))


def test_predictions_and_intervals(model):
    values = model.predict(PAIRS)
    lower, upper = model.intervals(PAIRS, 0.95)
    np.testing.assert_allclose(values, RATINGS.stars[:20], atol=0.3)
    assert (lower <= values).all() and (values <= upper).all() and (lower < upper).all()
    assert 1 <= model.predict(("nobody", PAIRS.film[0]))[0] <= 5
    assert model.predict(PAIRS[:0]).shape == (0,)
    with pytest.raises(ValueError, match="columns user, film"):
        model.predict(PAIRS.rename(columns={"film": "movie"}))


def test_top_leaves_out_what_was_seen(model):
    best = model.top({"user": 100}, 3)
    assert not {film for film, _ in best} & set(RATINGS.film[RATINGS.user == 100])
    assert [value for _, value in best] == pytest.approx(model.predict([(100, f) for f, _ in best]))


def test_models_survive_files_and_pickles(model, tmp_path):
    model.save(tmp_path / "model")
    for again in (tf.load(str(tmp_path / "model")), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(again.predict(PAIRS), model.predict(PAIRS))
        assert again.expected == model.expected
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-9])
    with pytest.raises(ValueError, match="model"):
        tf.load(tmp_path / "model")


@pytest.mark.parametrize("method", ["als", "nncp", "bias"])
def test_factors_are_a_cp_tensor(method):
    _, x = low_rank((9, 8, 7))
    model = tf.fit(x, method)
    parts = model.factors()
    whole = tensorly.cp_to_tensor(model.to_cp()).clip(parts.least, parts.most)
    np.testing.assert_allclose(whole.ravel(), model.predict(list(np.ndindex(x.shape))), rtol=1e-4)


def test_a_model_does_not_look_at_its_input_again():
    _, x = low_rank((9, 8))
    model = tf.fit(x, "halrtc")
    before = model.predict(list(np.ndindex(x.shape)))
    x[:] = 0
    np.testing.assert_array_equal(model.predict(list(np.ndindex(x.shape))), before)
    with pytest.raises(ValueError, match="factors"):
        model.to_cp()
