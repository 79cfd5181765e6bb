"""A row's reasons name the cell that is to blame, and wrong labels lead their list."""

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from tests.planted import planted
from tests.uqcore.evaluation.made_up import assessed, held_out
from uqcore import evaluation as ev

ORDINARY = {"size": 0.1, "depth": 2.0, "idle": 0.0, "plant": "north"}


@pytest.fixture(scope="module")
def plants():
    """Depth decides, but only noise does in the south. Size and idle say nothing."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(800, 3)), columns=["size", "depth", "idle"])
    X["plant"] = rng.choice(["north", "south", "east"], 800)
    y = (
        (X.depth > 0)
        .where(X.plant != "south", rng.random(800) < 0.5)
        .map({True: "up", False: "down"})
    )
    X.index = y.index = X.index + 1000
    return uq.make_model().fit(X, y), X, y


@pytest.mark.parametrize(
    ("cells", "kind", "blamed"),
    [
        ({"plant": "south"}, "aleatoric", {"plant"}),
        ({"depth": 0.0}, "aleatoric", {"depth"}),
        ({"idle": 40.0}, "epistemic", {"idle"}),
        ({"plant": "west"}, "epistemic", {"plant"}),
        ({"size": None}, "epistemic", {"size"}),
        ({"idle": 40.0, "plant": "west"}, "epistemic", {"idle", "plant"}),
    ],
)
def test_the_cell_to_blame_leads(plants, cells, kind, blamed):
    why = ev.explain_row(*plants, ORDINARY | cells)
    effects = why.effects[kind]
    assert set(effects.index[effects > effects.max() / 2]) == blamed
    assert set(why.unfamiliar["column"]) == (blamed if kind == "epistemic" else set())
    assert f"{effects.idxmax()!r} adds most" in why.sentence


def test_the_answer_is_the_model_s_own(plants):
    why, own = ev.explain_row(*plants, ORDINARY), plants[0].assess(pd.DataFrame([ORDINARY]))
    np.testing.assert_array_equal(why.assessment.mean, own.mean)
    assert why.answer.startswith("predicted 'up'")
    assert why.sentence.startswith("All 5 most similar training rows are 'up'.")


def test_similar_rows_agree_in_what_the_model_heeds(plants):
    _, X, y = plants
    row = ORDINARY | {"depth": 0.7, "idle": 2.5, "size": -2.5}
    why = ev.explain_row(*plants, row, neighbours=8)
    pd.testing.assert_frame_equal(why.similar, X.loc[why.similar.index])
    pd.testing.assert_series_equal(why.outcomes, y[why.similar.index])
    assert set(why.similar.plant) == {"north"}
    assert abs(why.similar.depth - 0.7).max() < 0.4
    assert ev.explain_row(*plants, X.iloc[7]).similar.index[0] == X.index[7]


def test_units_and_derived_features_leave_the_reasons_alone():
    data = uq.WORLDS["moons"].sample(200)
    scaled = data.X * [1000, 0.01] + [5, -5]
    model = uq.make_model("gp").fit(data.X, data.y)
    plain = ev.explain_row(model, data.X, data.y, data.X.to_numpy()[3] + 0.1)
    other = ev.explain_row(
        model,
        scaled,
        data.y,
        scaled.iloc[3] + np.array([100, 0.001]),
        features=lambda rows: (rows - np.array([5, -5])) / np.array([1000, 0.01]),
    )
    assert list(plain.similar.index) == list(other.similar.index)
    pd.testing.assert_frame_equal(plain.effects, other.effects, atol=1e-4)


def test_in_regression_an_effect_is_a_difference_of_deviations():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=1500), "rush": rng.random(1500) < 0.2})
    y = 10 * X.x + rng.normal(0, np.where(X.rush, 6, 1))
    model = uq.make_model(task="regression").fit(X, y)
    effects = ev.explain_row(model, X, y, {"x": 0.0, "rush": True}).effects["aleatoric"]
    assert effects["rush"] == pytest.approx(6 - np.sqrt(0.2 * 36 + 0.8), abs=1.2)
    assert abs(effects["x"]) < 1


@pytest.mark.parametrize(("row", "words"), [({"size": 1}, "'depth'"), ([1, 2], "4 cells")])
def test_an_incomplete_row_is_refused(plants, row, words):
    with pytest.raises(uq.InputError, match=words):
        ev.explain_row(*plants, row)


def test_each_fold_keeps_the_model_that_scored_its_rows():
    data = uq.WORLDS["moons"].sample(100)
    held = ev.out_of_fold(uq.make_model("linear"), data.X, data.y)
    assert sorted(np.concatenate([fold.test for fold in held.folds])) == list(range(100))
    for fold in held.folds:
        assert sorted([*fold.train, *fold.test]) == list(range(100))
        again = fold.model.assess(data.X.iloc[fold.test]).total
        np.testing.assert_allclose(again, held.assessment.total[fold.test], atol=1e-6)


def test_suspects_by_known_odds_and_distances():
    found = assessed([[0.9, 0.1], [0.7, 0.3], [0.01, 0.99], [0.95, 0.05], [0.5, 0.5]])
    listed = ev.suspect_labels(held_out(found, np.array([1, 1, 0, 0, 1])))
    assert list(listed.itertuples()) == [(2, "A", "B", pytest.approx(99)), (0, "B", "A", 9)]
    listed = ev.suspect_labels(held_out(assessed(np.zeros(5), 4.0), np.array([1.0, -7, 5, 20, 0])))
    assert listed["distance"].to_dict() == {3: 10, 1: 3.5}


@pytest.mark.parametrize(
    ("name", "seed"),
    [("gp", 0), *(pytest.param("stack", seed, marks=pytest.mark.study) for seed in range(5))],
)
def test_flipped_labels_lead_the_list(name, seed):
    X = planted("even", seed=seed, rows=1000 if name == "gp" else 3000)[0]
    flipped = np.random.default_rng(seed + 1).random(len(X)) < 0.05
    y = (X.x2 + np.sin(2 * X.x3) > 0) ^ flipped
    rows = ev.suspect_labels(ev.out_of_fold(uq.make_model(name), X, y)).index
    print(
        name, flipped[rows[:50]].mean(), flipped[rows].mean(), flipped[rows].sum() / flipped.sum()
    )
    assert flipped[rows[: flipped.sum() // 2]].mean() > 0.9
    assert flipped[rows].sum() > 0.6 * flipped.sum()


def test_groups_have_their_rows_errors_and_round_bands():
    rng = np.random.default_rng(0)
    y, age = rng.normal(size=500), pd.Series(rng.uniform(18, 90, 500)).mask(np.arange(500) < 9)
    table = ev.errors_by_group(held_out(assessed(0 * y, 1.0), y), age)
    assert (table.index[-1], table["rows"].iloc[-1], table["rows"].sum()) == ("(blank)", 9, 500)
    for name, group in table[1:-2].iterrows():
        low, high = map(float, name.split(" to under "))
        inside = age.between(low, high, "left")
        assert low % 5 == high % 5 == 0
        assert (group["rows"], group["error"]) == (
            inside.sum(),
            pytest.approx(abs(y[inside]).mean()),
        )
