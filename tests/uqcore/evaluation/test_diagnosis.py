import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.diagnosis.verdict import judge
from uqcore.models.ensemble import Ensemble

LINEAR = uq.make_model("linear")


def diagnosed(model, world, rows, seed=0, noise=1.0, columns=None, shuffle=False):
    data = uq.WORLDS[world].sample(rows, noise, seed=seed)
    y = np.random.default_rng(seed).permutation(data.y) if shuffle else data.y
    X = data.X[columns] if columns else data.X
    return ev.diagnose(uq.make_model(model, data.task), X, y, seed=seed)


known_cases = pytest.mark.parametrize(
    ("verdict", "case", "options"),
    [
        pytest.param("rows", ("gp", "moons", 40), {"noise": 0.5}, id="few clean rows"),
        pytest.param("features", ("gp", "gaussians", 800), {}, id="overlap"),
        pytest.param(
            "features", ("gp", "diagnosis", 400), {"columns": ["temperature"]}, id="withheld"
        ),
        pytest.param("model", ("linear", "rings", 200), {}, id="linear on rings"),
        pytest.param("features", ("gp", "gaussians", 300), {"shuffle": True}, id="noise"),
    ],
)


@known_cases
def test_the_verdict_where_the_truth_is_known(verdict, case, options):
    assert diagnosed(*case, **options).verdict == verdict


def test_the_rivals_can_be_chosen():
    data = uq.WORLDS["rings"].sample(120)
    found = ev.diagnose(LINEAR, data.X, data.y, rivals=["parzen", "linear"])
    assert (list(found.rivals), found.verdict) == (["Parzen window"], "model")
    with pytest.raises(uq.InputError, match="at least one"):
        ev.diagnose(LINEAR, data.X, data.y, rivals=["linear"])


@pytest.mark.study
@known_cases
def test_the_verdict_is_right_for_18_of_20_seeds(verdict, case, options):
    verdicts = [diagnosed(*case, seed, **options).verdict for seed in range(100, 120)]
    assert verdicts.count(verdict) >= 18, verdicts


@pytest.mark.parametrize(
    ("from_rows", "from_model", "events", "verdict"),
    [
        pytest.param((0.1, 0.05), (0, 0.01), 100, "rows", id="rows gain"),
        pytest.param((0, 0.01), (0.1, 0.05), 100, "model", id="a model gains"),
        pytest.param((0.2, 0.05), (0.1, 0.05), 100, "rows", id="rows gain more"),
        pytest.param((0.1, 0.05), (0.2, 0.05), 100, "model", id="a model gains more"),
        pytest.param((0.02, 0.01), (0.02, 0.01), 100, "features", id="significant but small"),
        pytest.param((0.1, 0.15), (0, 0.01), 100, "unclear", id="rows not ruled out"),
        pytest.param((0, 0.01), (0.1, 0.15), 100, "unclear", id="a model not ruled out"),
        pytest.param((0, 0.01), (0, 0.01), 49, "unclear", id="too few events"),
    ],
)
def test_the_rules_of_the_verdict(from_rows, from_model, events, verdict):
    """Gains are (mean, margin). The loss is 0.5 bits, so a gain counts from 0.05."""
    rows, model = (ev.Change(mean, mean - by, mean + by) for mean, by in (from_rows, from_model))
    evidence = ev.Evidence("classification", 0.5, 1.0, rows, {"Forest": model}, events)
    assert judge(evidence)[0] == verdict


def test_a_fine_pattern_in_few_rows_is_not_blamed_on_the_features():
    assert diagnosed("gp", "spirals", 60).verdict != "features"


def test_a_pattern_too_fine_for_the_rows_is_taken_for_noise_and_the_sentence_allows_for_it():
    X = np.random.default_rng(0).random((300, 2))
    found = ev.diagnose(uq.make_model("gp"), X, (40 * X).astype(int).sum(axis=1) % 2)
    assert found.verdict == "features"
    assert "too fine" in found.sentence


def test_a_nearly_perfect_model_is_told_so():
    assert diagnosed("gp", "diagnosis", 400, noise=0.5).sentence.startswith("Little is left")


def test_in_regression_the_curves_end_at_the_true_noise():
    found, world = diagnosed("gp", "wave", 500), uq.WORLDS["wave"]
    noise = world.truth(world.sample(500).X)[:, 1].mean()
    assert found.sizes.tolist() == [50, 100, 200, 400]
    assert found.loss.mean[-1] == pytest.approx(noise, rel=0.25)
    assert found.aleatoric.mean[-1] == pytest.approx(noise, rel=0.25)
    assert (np.diff(found.epistemic.mean) < 0).all()


def test_an_early_result_has_curves_but_no_verdict():
    data = uq.WORLDS["rings"].sample(200)
    fraction, early = next(ev.diagnose.stream(LINEAR, data.X, data.y))
    assert (fraction, early.verdict, len(early.loss.mean)) == (0.2, "unclear", 4)


def test_the_withheld_feature_is_found_among_noise():
    data = uq.WORLDS["diagnosis"].sample(300)
    candidates = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 200)))
    candidates.insert(77, "blood test", data.X["blood test"])
    found = ev.feature_effects(LINEAR, data.X[["temperature"]], data.y, candidates, max_features=4)
    assert [effect.clear for effect in found.added] == [True, False, False, False]
    assert found.added[0].aleatoric.mean < -0.6
    assert found.sentence.startswith("Adding 'blood test' cuts")
    assert "Of 201 candidates, the 4" in found.notes[0]
    assert found.loss + found.removed[0].loss.mean == pytest.approx(1, abs=0.02)  # nothing is left


def test_a_feature_with_a_twin_is_not_missed():
    X = np.random.default_rng(0).normal(size=(400, 3))
    found = ev.feature_effects(LINEAR, X[:, [0, 1, 1, 2]], X[:, 0] + X[:, 1] > 0)
    assert found.removed[0].feature == 0
    assert found.removed[0].loss.low > 0.3
    assert all(abs(effect.loss.mean) < 0.03 for effect in found.removed[1:])
    with pytest.raises(uq.InputError, match="candidates have 5 rows"):
        ev.feature_effects(LINEAR, X, X[:, 0] > 0, X[:5])


def test_fifty_classes_mixed_columns_and_a_sample():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"kind": rng.choice(["a", None], 900), "day": pd.date_range("2020", periods=900)}
    )
    found = ev.feature_effects(LINEAR, X, np.arange(900) // 18, max_rows=200, time=None)
    assert (found.removed[0].feature, found.rows_used) == ("day", 200)


def test_held_out_results_save_their_fits_and_change_nothing(monkeypatch):
    data = uq.WORLDS["rings"].sample(200)
    plain = ev.diagnose(LINEAR, data.X, data.y, rivals=["forest"], shares=[])
    held = [ev.out_of_fold(model, data.X, data.y) for model in (LINEAR, uq.make_model("forest"))]
    sizes, fit = [], Ensemble.fit
    monkeypatch.setattr(
        Ensemble, "fit", lambda m, X, *a, **k: sizes.append(len(X)) or fit(m, X, *a, **k)
    )
    found = ev.diagnose(LINEAR, data.X, data.y, rivals=["forest"], shares=[], held_out=held)
    assert sizes == [40] * 5
    assert found.loss.mean == pytest.approx(plain.loss.mean)
    assert found.sentence == plain.sentence


def test_where_rows_repeat_a_subject_more_rows_means_more_subjects():
    """Each subject's rows are nearly one row, so a quarter of each would teach as much as all."""
    people = uq.WORLDS["spirals"].sample(120)
    subject = np.repeat(np.arange(120), 12)
    X = people.X.iloc[subject] + np.random.default_rng(0).normal(0, 0.001, (len(subject), 2))
    found, mixed = (
        ev.diagnose(uq.make_model("forest"), X, people.y.iloc[subject], groups=groups)
        for groups in (subject, None)
    )
    assert found.evidence.from_rows.low > 0
    assert np.ptp(found.loss.mean) > 2 * np.ptp(mixed.loss.mean)


@pytest.mark.study
@pytest.mark.parametrize("model", ["gp", "forest", "linear", "parzen"])
def test_where_held_out_loss_blames_the_features_ten_times_the_rows_gain_little(model):
    for name, world in uq.WORLDS.items():
        fits = uq.MODELS[model].estimator(world.task)
        if fits and diagnosed(model, name, 500, seed=4).verdict == "features":
            truth = ev.diagnose_world(uq.make_model(model, world.task), name, 500, seed=4).evidence
            assert truth.from_rows.mean < 0.1 * truth.loss, name
