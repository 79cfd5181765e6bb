"""Advice is true of the world that it is about, and the same on every page."""

import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import log_loss, mean_squared_error

from app import captions
from app.state import evaluations
from app.state.analysis import Analysis
from app.state.data import column_features
from app.state.scene import Scene
from uqcore import MODELS, WORLDS, evaluation
from uqcore.data.editing import Point


def loss_on_fresh_rows(analysis):
    """By scikit-learn, on drawn targets, so that it shares nothing with the product's figure."""
    data, fitted = analysis.data, analysis.model.fitted
    new = data.world.sample(12_000, analysis.scene.data.noise, seed=777)
    X = data.design(new.X)
    if not data.classes:
        return mean_squared_error(new.y, fitted.predict(X))
    p = np.maximum(fitted.predict_proba(X), 1e-6)
    return log_loss(new.y, p / p.sum(axis=1, keepdims=True), labels=fitted.classes_) / np.log(2)


def check_advice(world, model, rows):
    analysis = Analysis.of(Scene.of(world, model=model, rows=rows, seed=5))
    explore, decide = captions.headline(analysis), evaluations.diagnosis(analysis).advance()
    now, later = loss_on_fresh_rows(analysis), loss_on_fresh_rows(analysis.but(rows=10 * rows))
    margin = 0.04 * now + 0.005 * bool(analysis.data.classes)  # of the drawn targets
    if "more rows will not" in explore + decide.sentence:
        assert now - later < 0.1 * now + margin
        assert explore.endswith(decide.sentence)
    if re.search("More rows will (help|still)", decide.sentence):
        assert now - later > 0.1 * now - margin
    if "own doing" in explore or "may help" in explore:
        assert decide.verdict != "features"
    return decide.verdict


@pytest.mark.parametrize(
    ("world", "model", "rows", "verdict"),
    [
        ("diagnosis", "forest", 10, "rows"),
        ("spirals", "gp", 50, "rows"),
        ("moons", "gp", 40, "rows"),
        ("gaussians", "gp", 300, "features"),
        ("rings", "linear", 300, "model"),
        ("wave", "gp", 300, "features"),
    ],
)
def test_advice_holds_with_ten_times_the_rows(world, model, rows, verdict):
    assert check_advice(world, model, rows) == verdict


@pytest.mark.study
@pytest.mark.parametrize("model", MODELS)
def test_advice_holds_in_every_world(model):
    worlds = [name for name, world in WORLDS.items() if MODELS[model].estimator(world.task)]
    verdicts = {check_advice(world, model, rows) for world in worlds for rows in (10, 200)}
    assert len(verdicts) > 1


def test_a_column_that_is_switched_off_is_named_with_what_it_would_leave():
    both = Analysis.of(Scene.of("diagnosis", rows=2_000))
    said = captions.headline(both.but(features=column_features(["temperature"])))
    left = float(re.search(r"With 'blood test', only ([\d.]+) bits", said)[1])
    assert left == pytest.approx(loss_on_fresh_rows(both), abs=0.02)


def test_a_painting_has_no_truth_so_the_maps_give_no_advice():
    point = Point("A", (("x1", 0.5), ("x2", 0.5)))
    analysis = Analysis.of(Scene.of("moons", blank=True, painted=(point,)))
    assert "rows will" not in captions.headline(analysis)


@pytest.mark.parametrize("model", ["gp", "deep-ensemble", "linear", "bagging"])
def test_only_a_map_that_is_blue_away_from_the_rows_is_said_to_admit_it(model):
    analysis = Analysis.of(Scene.of("diagnosis", model=model))
    maps = analysis.maps
    size = np.diff(np.reshape(maps.window, (2, 2))).ravel()
    far = cdist(maps.cells[::7] / size, analysis.data.X / size).min(axis=1) > 0.2
    is_blue = np.median(maps.values.epistemic.ravel()[::7][far]) > 0.3
    assert ("admits" in captions.headline(analysis)) == is_blue == (model == "gp")


def test_on_a_table_the_diagnosis_starts_from_the_loss_that_check_rows_shows():
    analysis = Analysis.of(Scene.of("deliveries", model="forest"))
    rmse = evaluation.quality(evaluations.held_out(analysis).advance()).score
    found = evaluations.diagnosis(analysis).advance()
    assert found.evidence.loss == pytest.approx(rmse**2)
    figures = [float(text) for text in re.findall(r"\d+\.\d+", found.sentence)]
    assert "RMSE" in found.sentence
    assert pytest.approx(rmse, rel=0.01) in figures
