"""Unfamiliar rows: every model names their cells, and some become unsure of them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neighbors import NearestNeighbors

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.models import models_for

#: The models whose epistemic uncertainty rises at unfamiliar rows.
HEEDING = ["gp", "stack"]
EFFECTS = {"north": 3, "south": -3, "east": 2}


def plants(rows, seed, features=20):
    """The plant and x0 decide the outcome; the other features are weak or irrelevant."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, features))).add_prefix("x")
    X["plant"] = rng.choice(list(EFFECTS), rows)
    signal = X.plant.map(EFFECTS) + 2 * X.x0 + 0.1 * X.x1
    targets = {
        "classification": rng.random(rows) < expit(signal),
        "regression": signal + 0.3 * rng.normal(size=rows),
    }
    return X, targets


X, TARGETS = plants(600, 0)
NEW, NEW_TARGETS = plants(300, 1)
ODD = {
    "3 SD past the maximum": NEW.assign(x5=X.x5.max() + 3 * X.x5.std()),
    "1,000 SD in a weak feature": NEW.assign(x1=1000.0),
    "an unseen category": NEW.assign(plant="west"),
    "a key feature blank": NEW.assign(x0=np.nan),
    "all numbers blank": NEW.assign(**dict.fromkeys(X.columns[:-1], np.nan)),
    "all cells blank": NEW.mask(np.ones(NEW.shape, bool)),
}


def auroc(ordinary, odd):
    return roc_auc_score(np.arange(len(ordinary) + len(odd)) >= len(ordinary), np.r_[ordinary, odd])


@pytest.fixture(scope="module", params=HEEDING)
def fitted(request):
    return {task: uq.make_model(request.param, task).fit(X, y) for task, y in TARGETS.items()}


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("case", ODD)
def test_epistemic_uncertainty_rises(fitted, task, case):
    ordinary, odd = (fitted[task].assess(rows).epistemic for rows in (NEW, ODD[case]))
    assert auroc(ordinary, odd) >= 0.95
    assert task == "regression" or odd.mean() > 0.5


@pytest.mark.parametrize(
    ("case", "text"),
    [
        ("1,000 SD in a weak feature", "x1: 1000 is far above the range"),
        ("an unseen category", "plant: 'west' never seen"),
        ("a key feature blank", "x0: blank"),
    ],
)
def test_the_cause_is_named(fitted, case, text):
    found = fitted["classification"].unfamiliar(ODD[case])
    assert found.row[found.text.str.startswith(text)].tolist() == list(range(len(NEW)))


def test_few_ordinary_rows_are_called_unfamiliar(fitted):
    assert fitted["classification"].unfamiliar(NEW).row.nunique() < 0.02 * len(NEW)


@pytest.mark.parametrize("case", ["a key feature blank", "an unseen category", "all cells blank"])
def test_intervals_stay_honest(fitted, case):
    u = fitted["regression"].assess(ODD[case])
    assert (np.abs(NEW_TARGETS["regression"] - u.mean) <= 1.96 * np.sqrt(u.total)).mean() >= 0.93


def test_an_unseen_plant_leaves_the_model_unsure(fitted):
    assert fitted["classification"].predict_proba(NEW.assign(plant="west")).max(1).mean() < 0.75


@pytest.mark.parametrize("name", HEEDING)
def test_a_group_left_out_of_training_is_more_uncertain(name):
    kept, y = X.plant != "east", TARGETS["classification"]
    east = NEW[NEW.plant == "east"]
    with_it, without = (uq.make_model(name).fit(X[rows], y[rows]) for rows in (X.x0.notna(), kept))
    assert without.assess(east).total.mean() > with_it.assess(east).total.mean() + 0.2


@pytest.mark.parametrize("features", [20, pytest.param(200, marks=pytest.mark.study)])
@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("name", HEEDING)
def test_an_impossible_combination_raises_epistemic_uncertainty(name, task, features):
    (old, targets), (new, _) = plants(600, 0, features), plants(300, 1, features)
    model = uq.make_model(name, task).fit(old.assign(sum=old.x2 + old.x3), targets[task])
    right, wrong = (model.assess(new.assign(sum=new.x2 + new.x3 + gap)) for gap in (0, 0.5))
    assert auroc(right.epistemic, wrong.epistemic) >= 0.95
    if task == "regression":
        assert np.median(np.sqrt(wrong.total / right.total)) > 2  # the intervals' widths


@pytest.mark.parametrize("name", HEEDING)
def test_a_new_category_is_no_surprise_where_many_were_seen_once(name):
    towns = np.random.default_rng(0).zipf(1.3, len(X)).astype(str)
    model = uq.make_model(name).fit(X.assign(town=towns), TARGETS["classification"])
    known, new = NEW.assign(town=towns[: len(NEW)]), NEW.assign(town="new")
    assert model.assess(new).epistemic.mean() < model.assess(known).epistemic.mean() + 0.05
    assert "town" not in set(model.unfamiliar(new).column)


@pytest.mark.study
@pytest.mark.parametrize("name", HEEDING)
def test_a_class_left_out_is_noticed_nearly_as_well_as_by_distance(name):
    gaps = []
    for load in (load_iris, load_wine, load_digits):
        X, y = load(return_X_y=True)
        train = np.random.default_rng(0).random(len(y)) < 0.7
        for label in range(3):
            known = train & (y != label)
            model = uq.make_model(name).fit(X[known], y[known])
            Z = model.encoder_.transform(X)
            distances = NearestNeighbors().fit(Z[known]).kneighbors(Z[~train])[0].mean(axis=1)
            scores = distances, model.assess(X[~train]).epistemic
            gaps.append(np.diff([roc_auc_score(y[~train] == label, score) for score in scores]))
    assert np.mean(gaps) > -0.03


def test_the_plain_gaussian_process_adds_nothing_and_is_no_better_on_ordinary_rows():
    y, new_y = TARGETS["classification"], NEW_TARGETS["classification"]
    ours, plain = (uq.make_model("gp", empty_regions=on).fit(X, y) for on in (True, False))
    same = np.isclose(ours.assess(NEW).epistemic, plain.assess(NEW).epistemic, atol=1e-9)
    assert same.mean() > 0.7
    assert log_loss(new_y, ours.predict_proba(NEW)) < 1.02 * log_loss(
        new_y, plain.predict_proba(NEW)
    )
    assert plain.assess(ODD["a key feature blank"]).epistemic.mean() < 0.1
    assert "may not show" in ev.describe_unfamiliar(plain.unfamiliar(NEW.assign(x0=99)), 300, plain)
    with pytest.raises(uq.InputError, match="empty_regions"):
        uq.make_model("gp", empty_regions="no").fit(X, y)


def people(rows=400):
    rng = np.random.default_rng(0)
    height = rng.normal(170, 10, rows)
    return pd.DataFrame(
        {
            "age": np.resize(np.arange(18, 91), rows),
            "height": height,
            "weight": height - 100 + rng.normal(size=rows),
            "plant": rng.choice(list(EFFECTS), rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(rows) % 366, "D"),
            "version": 2,
            "clock": 1e9 + rng.permutation(rows) / 1_000,
            "spare": np.nan,
        }
    )


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ({}, ""),
        ({"age": 412}, "age: 412 is far above the range 18 to 90"),
        ({"age": -1.8e307}, "age: -1.8e+307 is far below the range 18 to 90"),
        ({"plant": "west"}, "plant: 'west' never seen"),
        ({"height": np.nan}, "height: blank"),
        ({"height": 160, "weight": 80}, "height and weight: never seen together"),
        ({"version": 2.0000001}, "version: 2.0000001 differs from the only value seen, 2"),
        (
            {"clock": 1e9 + 0.875},
            "clock: 1000000000.875 is far above the range 1000000000 to 1000000000.399",
        ),
        ({"spare": 0}, "spare: always blank in training"),
        (
            {"day": pd.Timestamp("2031-05-06")},
            "day: 2031-05-06 is far above the range 2020-01-01 to 2020-12-31",
        ),
        (
            dict.fromkeys(["age", "height", "weight", "version"], np.nan),
            "age: blank; height: blank; weight: blank; and 1 more",
        ),
    ],
)
def test_the_words(cells, text):
    X = people()
    model = uq.make_model("linear").fit(X, X.age > 50)
    new = X[:2].assign(**cells)
    frame = ev.score_frame(model.assess(new), model.classes_, unfamiliar=model.unfamiliar(new))
    assert frame.unfamiliar.tolist() == [text] * 2


@pytest.mark.parametrize("name", models_for("classification"))
def test_every_model_names_cells_and_distance(name):
    turn = np.linspace(0, 2 * np.pi, 200)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    model = uq.make_model(name, n_members=6).fit(circle, turn > np.pi)
    found = model.unfamiliar([circle[0], [0, 0], [0, 99]])
    assert found[["row", "column", "reason"]].to_numpy().tolist() == [
        [1, "", "far from the training rows"],
        [2, "x1", "above the range"],
    ]


def test_findings_span_chunks_and_can_be_summed():
    X = people()
    model = uq.make_model("linear").fit(X, X.age > 50)
    new = X.iloc[np.arange(70_000) % 400].reset_index(drop=True)
    new.loc[[3, 69_000, 69_999], "plant"], new.loc[69_999, "age"] = "west", 412
    found = model.unfamiliar(new)
    assert found.row.tolist() == [3, 69_000, 69_999, 69_999]
    assert found.groupby(["column", "reason"]).size().to_dict() == {
        ("age", "above the range"): 1,
        ("plant", "unseen category"): 3,
    }
    assert len(model.unfamiliar(new, max_per_row=1)) == 3
    texts = ev.score_frame(model.assess(new), model.classes_, unfamiliar=found).unfamiliar
    assert texts.index[texts != ""].tolist() == [3, 69_000, 69_999]
    sentence = ev.describe_unfamiliar(found, len(new), model)
    assert sentence.startswith("3 of 70,000 rows are unfamiliar")
    assert sentence.endswith("Also odd: cells in 'age'.")
    assert "'plant'" in sentence and "west" not in sentence and "412" not in sentence


BLANKS = dict.fromkeys(["age", "height", "weight", "version"], np.nan)


@pytest.mark.parametrize(
    ("changes", "start"),
    [
        ([{}], "The row is familiar."),
        ([{}, {}], "None of the 2 rows is unfamiliar."),
        ([{"age": -400}, {}], "1 of 2 rows is unfamiliar, because 'age' is below its range"),
        ([{"age": 412, "plant": "west"}], "1 of 1 row is unfamiliar, partly because"),
        (
            [{"plant": "west"}, {"age": 412}, {"plant": "up"}, {}],
            "3 of 4 rows are unfamiliar, 2 of them because 'plant' holds a category never seen",
        ),
        (
            [{"version": np.nan}, {"version": np.nan}, BLANKS],
            "3 of 3 rows are unfamiliar, at least 2 of them because 'version' is blank",
        ),
        (
            [{"height": 160, "weight": 80}],
            "1 of 1 row is unfamiliar, because the values of 'height' and 'weight' were never seen",
        ),
    ],
)
def test_the_summary(changes, start):
    X = people()
    model = uq.make_model("linear").fit(X, X.age > 50)
    new = pd.concat([X[:1].assign(**cells) for cells in changes])
    assert ev.describe_unfamiliar(model.unfamiliar(new), len(new), model).startswith(start)


@pytest.mark.parametrize("members", [1, 12])
@pytest.mark.parametrize("name", HEEDING)
def test_the_summary_promises_a_rise_only_where_there_is_one(name, members):
    model = uq.make_model(name, n_members=members).fit(X[:100], TARGETS["classification"][:100])
    new = ODD["an unseen category"]
    sentence = ev.describe_unfamiliar(model.unfamiliar(new), len(new), model)
    rises = model.assess(new).epistemic.mean() > model.assess(NEW).epistemic.mean() + 0.01
    assert ("raises their epistemic" in sentence) == rises == (members > 1)


def test_held_out_rows_are_judged_by_their_own_fold():
    X = people().set_axis(range(400, 0, -1))
    X.iloc[123, 0] = 412
    held = ev.out_of_fold(uq.make_model("linear"), X, X.height > 170)
    assert held.unfamiliar.set_index("row").text[123].startswith("age: 412 is far above")
    assert held.unfamiliar.row.nunique() < 12
