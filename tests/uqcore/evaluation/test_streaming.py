import inspect
import pickle
import pydoc
import warnings
from typing import get_type_hints

import numpy as np
import pytest
from joblib import parallel_config

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.streaming import run, stream

DATA = uq.WORLDS["moons"].sample(60)
RESULTS = {
    ev.out_of_fold: ev.HeldOut,
    ev.repeated_splits: ev.Splits,
    ev.simulate_labelling: ev.Simulation,
    ev.feature_effects: ev.FeatureEffects,
    ev.diagnose: ev.Diagnosis,
}
each_call = pytest.mark.parametrize("call", RESULTS, ids=lambda call: call.__name__)


def numbers():
    """A stack's fit, and calls whose model has no seed, so only the call's makes them repeat."""
    arguments = uq.make_model("linear", random_state=None), DATA.X, DATA.y
    return np.r_[
        uq.make_model().fit(DATA.X, DATA.y).uncertainty(DATA.X).epistemic,
        ev.out_of_fold(*arguments).assessment.epistemic,
        ev.repeated_splits(*arguments, repeats=3).each[2].assessment.total,
        ev.simulate_labelling(*arguments, runs=2, budget=2).runs[1].order["epistemic"],
        ev.feature_effects(*arguments).removed[0].loss.low,
    ]


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_change_no_number(backend):
    with parallel_config(backend, n_jobs=2):
        together = numbers()
    np.testing.assert_array_equal(together, numbers())


def test_dask_needs_only_the_backend():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, distributed.Client(cluster), parallel_config("dask"):
        together = numbers()
        assert cluster.scheduler.n_tasks > 0
    np.testing.assert_array_equal(together, numbers())


def test_a_backend_without_generators_keeps_the_order(monkeypatch):
    monkeypatch.setattr("joblib.parallel.ThreadingBackend.supports_retrieve_callback", False)
    with parallel_config("threading", n_jobs=2):
        assert list(run(pow, [(2, n) for n in range(5)])) == [1, 2, 4, 8, 16]


@pytest.mark.parametrize("workers", [1, 2])
def test_dropping_a_stream_stops_its_work_quietly(workers):
    calls = []

    def work(n):
        calls.append(np.sort(np.sin(np.arange(100_000))))
        return n

    with parallel_config("threading", n_jobs=workers), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        results = stream(work, [(n,) for n in range(1000)], list)
        assert next(results) == (0.001, [0])
        del results
    assert len(calls) < 500
    assert not said


def test_the_plain_call_is_the_last_of_the_stream():
    arguments = uq.make_model("linear"), DATA.X, DATA.y
    fractions, results = zip(*ev.out_of_fold.stream(*arguments), strict=True)
    assert fractions == (0.2, 0.4, 0.6, 0.8, 1)
    assert [ev.quality(result).rows for result in results] == [12, 24, 36, 48, 60]
    assert ev.score_frame(results[0].assessment, DATA.classes).prediction.count() == 12
    whole = ev.out_of_fold(*arguments)
    np.testing.assert_array_equal(results[-1].assessment.mean, whole.assessment.mean)


@each_call
def test_both_forms_are_functions_with_their_true_signatures(call):
    for function, returns in (call, RESULTS[call]), (call.stream, ev.Stream[RESULTS[call]]):
        assert inspect.isfunction(function)
        assert inspect.signature(function).return_annotation == returns
        assert get_type_hints(function)["return"] == returns
        page = pydoc.plain(pydoc.render_doc(function))
        assert "X: Any" in page and "max_rows: int = " in page and "Returns" in page
    assert inspect.signature(call).parameters == inspect.signature(call.stream).parameters


@each_call
def test_both_forms_pickle(call):
    for function in call, call.stream:
        assert pickle.loads(pickle.dumps(function)) is function


@each_call
def test_a_wrong_argument_names_the_call(call):
    with pytest.raises(TypeError, match=rf"{call.__name__}\(\) got an unexpected"):
        call(uq.make_model("gp"), DATA.X, DATA.y, fold=3)


@each_call
@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (DATA.X[:3], list("ABA"), {}, "labelled rows"),
        (np.ones((60, 2)) * [[0.5, 1]], DATA.y[:59], {}, "target has the shape"),
        (DATA.X, ["A"] * 60, {}, "one class"),
        (DATA.X, [None, *DATA.y[1:]], {}, "blanks"),
        (DATA.X, DATA.X.x1, {}, "regression"),
        (DATA.X.x1, DATA.y, {}, "rows and columns"),
        (DATA.X, DATA.y, {"measure": "likelihood"}, "does not apply"),
        (DATA.X, DATA.y, {"max_rows": "all"}, "max_rows"),
        (DATA.X, DATA.y, {"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused_before_any_work(call, X, y, options, message):
    with pytest.raises(uq.InputError, match=message):
        call.stream(uq.make_model("gp"), X, y, **options)
