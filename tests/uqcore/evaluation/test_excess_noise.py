"""What is said to be a model's own doing is checked against noise that is known."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import entropy

import uqcore as uq
from uqcore import evaluation as ev


def held_out(X, y, *names, task="classification", **more):
    return {name: ev.out_of_fold(uq.make_model(name, task), X, y, **more) for name in names}


def predicting(y, mean, aleatoric=None):
    """As if a model had said this on held-out rows, with no epistemic uncertainty."""
    has_classes = aleatoric is None
    noise, none = entropy(mean, base=2, axis=1) if has_classes else aleatoric, np.zeros(len(y))
    task, classes = ("classification", (0, 1)) if has_classes else ("regression", ())
    found, rows = uq.Assessment(noise, noise, none, mean), np.arange(len(y))
    known = {"task": task, "classes": classes, "assessment": found, "y": y, "clusters": rows}
    known["each"] = (ev.Split(rows, y, found, none, None, rows),)
    return ev.HeldOut(**dict.fromkeys(ev.HeldOut.__annotations__) | known)


def chances(p):
    return np.column_stack([1 - p, p])


@pytest.mark.parametrize("seed", range(3))
def test_a_straight_line_on_xor_is_blamed_for_no_more_than_it_did(seed):
    world = uq.WORLDS["xor"]
    data = world.sample(400, seed=seed)
    found = ev.excess_noise(held_out(data.X, data.y, "linear", "gp"))
    linear, truth = found["linear"], entropy(world.truth(data.X), base=2, axis=1).mean()
    assert 0.4 < linear.share <= 1 - truth / linear.aleatoric
    figures = [float(text) for text in re.findall(r"\d[\d.]*", linear.sentence)]
    said = [100 * linear.share, linear.aleatoric, found["gp"].loss]
    assert figures == pytest.approx(said, abs=0.005)
    assert (linear.best, found["gp"].share) == ("gp", 0)
    assert "own doing" not in found["gp"].sentence


def test_a_model_that_is_right_is_not_blamed():
    data = uq.WORLDS["gaussians"].sample(400)
    found = ev.excess_noise(held_out(data.X, data.y, "linear", "gp"))
    assert [each.share for each in found.values()] == [0, 0]


def test_in_regression_the_share_is_of_the_variance():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 3**0.5, 50_000)
    y, flat = truth + rng.normal(size=len(truth)), np.ones(len(truth))
    models = {"blind": predicting(y, 0 * flat, 4 * flat), "right": predicting(y, truth, flat)}
    blind, right = ev.excess_noise(models).values()
    assert (0.72 <= blind.share <= 0.75, right.share) == (True, 0)
    assert "reports ±2 " in blind.sentence
    assert "variance" in blind.sentence


@pytest.mark.parametrize(("rows", "chance"), [(30, 0.1), (100, 0.02), (300, 0.005), (300, 0.3)])
def test_lucky_rows_do_not_convict_the_truth(rows, chance):
    """Among these are samples without one surprise, whose loss is low and has no scatter."""
    rng, p = np.random.default_rng(0), np.full(rows, chance)
    blamed = 0
    for y in (rng.random((300, rows)) < p).astype(int):
        models = {"true": predicting(y, chances(p)), "bold": predicting(y, chances(p / 4))}
        blamed += ev.excess_noise(models)["true"].share > 0
    assert blamed <= 3


def test_a_small_excess_over_a_clearly_better_model_is_estimated():
    kind = np.arange(2000) // 1000
    truth = np.where(kind, 0.02, 0.1)
    y = (np.arange(2000) % 1000 < 1000 * truth).astype(int)
    models = {
        "blind": predicting(y, chances(np.full(2000, 0.06))),
        "right": predicting(y, chances(truth)),
    }
    blind, right = ev.excess_noise(models).values()
    exact = 1 - entropy(chances(truth), axis=1).mean() / entropy([0.06, 0.94])
    assert (blind.is_bound, right.share) == (False, 0)
    assert blind.share == pytest.approx(exact, abs=0.01)
    assert blind.sentence.startswith(f"Roughly {blind.share:.0%} of blind's")


def test_a_model_s_own_loss_bounds_its_noise_too():
    y = np.arange(500) % 2
    timid, blind = (predicting(y, chances(p)) for p in (0.2 + 0.6 * y, np.full(500, 0.5)))
    assert "its own whole log loss" in ev.excess_noise({"a": timid, "b": blind})["a"].sentence


def test_duplicates_are_no_further_evidence():
    y = np.arange(400) % 2
    timid = predicting(y, chances(0.2 + 0.6 * y))
    copies = replace(timid, clusters=np.arange(400) % 4)
    shares = [ev.excess_noise({"a": each, "b": each})["a"].share for each in (timid, copies)]
    assert shares[0] > shares[1] == 0


def test_partial_results_are_paired_on_the_rows_that_all_have_done():
    data = uq.WORLDS["xor"].sample(200)
    whole = held_out(data.X, data.y, "linear")["linear"]
    _, part = next(ev.out_of_fold.stream(uq.make_model("parzen"), data.X, data.y))
    found = ev.excess_noise({"whole": whole, "part": part})["whole"]
    assert (found.rows, found.aleatoric) == (40, whole.assessment.aleatoric[part.done].mean())


def test_what_cannot_be_compared_is_refused():
    data = uq.WORLDS["xor"].sample(60)
    one = held_out(data.X, data.y, "linear")
    for others, words in [
        ({}, "two or more"),
        (held_out(data.X[:50], data.y[:50], "parzen"), "same rows"),
        (held_out(data.X, data.y, "parzen", measure="levi"), "entropy"),
        (held_out(data.X, data.y, "parzen", measure="variance"), "entropy"),
    ]:
        with pytest.raises(uq.InputError, match=words):
            ev.excess_noise(one | others)


@pytest.mark.filterwarnings("ignore::uqcore.OutlierWarning")
def test_a_mistyped_target_is_left_out():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    y = np.r_[9999, 100 + 10 * X[1:, 0] + rng.normal(size=299)]
    held_out = {
        name: ev.out_of_fold(uq.make_model(name, "regression"), X, y) for name in ("gp", "forest")
    }
    found = ev.excess_noise(held_out)["forest"]
    assert found.rows == 299
    assert found.best == "gp"
