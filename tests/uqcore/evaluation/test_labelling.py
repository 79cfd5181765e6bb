import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.decisions.active_learning import _compare
from uqcore.evaluation.validation.problem import make_problem

LINEAR = uq.make_model("linear")
DATA = uq.WORLDS["gaussians"].sample(40)


def compared(task, leads, seed):
    """Ten made-up runs in which epistemic, random and total sampling score that much higher."""
    model = uq.make_model("gp", task=task)
    problem = make_problem(model, DATA.X, DATA.y == "A", None, None, 0, min_rows=1)
    scores = (
        0.7 + np.array(leads)[:, None] + np.random.default_rng(seed).normal(0, 0.01, (10, 3, 4))
    )
    names = ["epistemic", "random", "total"]
    runs = [ev.Run(None, None, {}, dict(zip(names, run, strict=True))) for run in scores]
    return _compare(problem, np.arange(4), runs)


def test_until_the_pool_is_empty_each_row_is_asked_once_with_its_own_label():
    found = ev.simulate_labelling(LINEAR, DATA.X, DATA.y, budget=None, batch=4, runs=1)
    (run,) = found.runs
    assert set(run.order) == set(ev.STRATEGIES)
    assert found.labels.tolist() == [10, 14, 18, 22, 26, 28]
    assert sorted([*run.pool, *run.held_out]) == list(range(40))
    for name, order in run.order.items():
        assert sorted(order) == sorted(run.pool)
        assert order[:10].tolist() == run.order["random"][:10].tolist()
        for count, score in zip(found.labels, run.scores[name], strict=True):
            asked, model = order[:count], uq.make_model("linear")
            model.fit(DATA.X.iloc[asked], DATA.y[asked], reference=DATA.X.iloc[run.pool])
            assert score == pytest.approx(
                model.score(DATA.X.iloc[run.held_out], DATA.y[run.held_out])
            )


@pytest.mark.parametrize(
    ("strategy", "kind", "measure"),
    [
        ("total", "total", None),
        ("aleatoric",) * 2 + (None,),
        ("likelihood", "epistemic", "likelihood"),
    ],
)
def test_a_strategy_asks_for_its_most_uncertain_row(strategy, kind, measure):
    found = ev.simulate_labelling(LINEAR, DATA.X, DATA.y, strategies=[strategy], budget=1, runs=1)
    *start, asked = found.runs[0].order[strategy]
    pool = DATA.X.iloc[found.runs[0].pool]
    model = uq.make_model("linear").fit(DATA.X.iloc[start], DATA.y[start], reference=pool)
    waiting = pool.drop(start)
    assert asked == waiting.index[getattr(model.assess(waiting, measure), kind).argmax()]


def test_on_a_clean_boundary_asking_beats_chance():
    X = np.random.default_rng(0).normal(size=(1000, 4))
    options = {"strategies": ["total", "random"], "budget": 30, "batch": 5}
    found = ev.simulate_labelling(LINEAR, X, X.sum(axis=1) > 0, **options)
    assert found.winner == "total"


@pytest.mark.parametrize(
    ("task", "leads", "winner", "words"),
    [
        ("classification", (0, 0, 0.1), "total", "clearly beat"),
        ("classification", (0, 0.1, 0), "random", "Random sampling did best"),
        ("classification", (0, 0.1, 0.1), None, "sampling beat epistemic sampling"),
        ("regression", (0, 0.1, 0.1), "epistemic", "mean RMSE"),
    ],
)
def test_the_sentence_follows_the_curves(task, leads, winner, words):
    found = compared(task, leads, seed=0)
    assert found.winner == winner
    assert words in found.sentence


def test_equal_strategies_are_told_apart_about_once_in_twenty():
    sentences = [compared("classification", (0, 0, 0), seed).sentence for seed in range(200)]
    assert sentences.count("Over 10 runs, the strategies cannot be told apart.") >= 183


def test_regression_learns_and_streams():
    data, model = uq.WORLDS["wave"].sample(200), uq.make_model("forest", "regression", n_members=10)
    options = {"runs": 2, "batch": 30}
    early, *_, last = (s for _, s in ev.simulate_labelling.stream(model, data.X, data.y, **options))
    assert list(early.curves) == ["epistemic"]
    assert last.curves["random"].mean[-1] < last.curves["random"].mean[0]
    with pytest.raises(uq.InputError, match="strategies that apply"):
        ev.simulate_labelling(model, data.X, data.y, strategies=["likelihood"])


def test_a_batch_visits_each_unknown_place_before_any_twice():
    rng = np.random.default_rng(0)
    places = np.array([[8, 8], [-8, 8], [8, -8]])
    unknown = np.repeat(places, 30, axis=0) + rng.normal(0, 0.01, (90, 2))
    pool = pd.DataFrame(np.vstack([unknown, rng.normal(size=(200, 2))]), columns=["x1", "x2"])
    pool.index += 1000
    found = ev.rank_for_labelling(uq.make_model("gp"), DATA.X, DATA.y, pool[["x2", "x1"]], 3)
    assert sorted(found.rows // 30) == [0, 1, 2]
    assert found.index.tolist() == (found.rows + 1000).tolist()
    assert found.assessment.epistemic.min() > 0.5


def test_duplicates_come_last_and_no_row_twice():
    pool = np.tile(uq.WORLDS["gaussians"].sample(6, seed=1).X, (3, 1))
    found = ev.rank_for_labelling(LINEAR, DATA.X, DATA.y, pool, 100)
    assert sorted(found.rows) == list(range(18))
    assert sorted(found.rows[:6] % 6) == list(range(6))


@pytest.mark.parametrize("pool", [DATA.X[:0], DATA.X[["x1"]], np.zeros((3, 5))])
def test_a_pool_that_does_not_fit_is_refused(pool):
    with pytest.raises(uq.InputError, match="unlabelled"):
        ev.rank_for_labelling(LINEAR, DATA.X, DATA.y, pool)
