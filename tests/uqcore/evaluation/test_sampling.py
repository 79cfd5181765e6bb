"""Evaluations report sampling in their notes, and never by a warning."""

import pytest
from joblib import parallel_config

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.diagnosis import learning_curves

pytestmark = pytest.mark.filterwarnings("error::uqcore.SamplingWarning")

DATA = uq.WORLDS["gaussians"].sample(90)
CALLS = {
    "out_of_fold": {},
    "repeated_splits": {"repeats": 2},
    "simulate_labelling": {"strategies": ["total"], "runs": 2, "budget": 40, "batch": 40},
    "rank_for_labelling": {"unlabelled": DATA.X},
    "feature_effects": {},
    "diagnose": {"rivals": ["parzen"]},
}


def notes(name, model_rows=None, **options):
    model = uq.make_model("linear", max_rows=model_rows)
    return getattr(ev, name)(model, DATA.X, DATA.y, **CALLS[name], **options).notes


@pytest.mark.parametrize("name", CALLS)
def test_all_rows_need_no_note(name):
    assert notes(name) == ()


@pytest.mark.parametrize("name", CALLS)
def test_the_calls_max_rows_is_noted(name):
    assert "sample of 40" in notes(name, max_rows=40)[0]


@pytest.mark.parametrize("name", CALLS)
def test_the_models_max_rows_is_noted_from_threads_too(name):
    with parallel_config("threading", n_jobs=2):
        assert "sample of 30" in notes(name, model_rows=30)[0]


def test_learning_curves_end_at_the_models_max_rows():
    found = ev.diagnose(uq.make_model("linear", max_rows=32), DATA.X, DATA.y)
    assert found.sizes.tolist() == [4, 8, 16, 32]
    assert "The verdict is about 32 training rows" in found.notes[1]


def test_a_rivals_max_rows_is_noted(monkeypatch):
    monkeypatch.setattr(
        learning_curves,
        "make_model",
        lambda *args, **settings: uq.make_model(*args, max_rows=25, **settings),
    )
    assert "(Parzen window) used a sample of 25" in notes("diagnose")[0]


def test_toy_worlds_note_the_models_max_rows():
    model = uq.make_model("linear", max_rows=100)
    card, ideal = ev.scorecard(model, "gaussians"), ev.best_in_family(model, "gaussians")
    assert (card.few, card.many, ideal.rows_fitted) == (50, 100, 100)
    assert "100 rows, not 2,000" in card.notes[0]
    assert "100 rows, not 20,000" in ideal.notes[0]
    assert ev.scorecard(model, "gaussians", many=100).notes == ()
