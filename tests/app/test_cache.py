"""No cached result outlives an input that it read."""

from dataclasses import fields, is_dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from app.boards import comparison_maps, decision_maps
from app.lessons.bookmark import finding
from app.lessons.step import Finding, Step
from app.sharing import listed_rows, report, scored_rows
from app.state import decisions, evaluations, new_rows, reasons, row_values
from app.state.analysis import Analysis
from app.state.cache import CACHED, Cache, Inputs, cached
from app.state.data import column_features
from app.state.jobs import Job
from app.state.scene import PLACES, Scene
from app.state.sources import Upload
from tests.app.quick import shorten_evaluations
from uqcore import InputError
from uqcore.data.editing import Point
from uqcore.data.features import Feature
from uqcore.data.reading import ReadOptions

OURS = set(CACHED)
NOISE = Feature("noise", ("n",))


def table(shift):
    rows = [
        f"P{i},{i * 7 % 23 / 3},{i * 5 % 17 + shift},{i * 3 % 13 / 2},{i % 3},"
        f"{'' if i % 8 == 7 else int(i * 7 % 23 > 9)}"
        for i in range(40)
    ]
    return Upload("t.csv", "\n".join(["id,x1,x2,x3,x4,y", *rows]).encode())


#: Another value for every input.
CHANGES = {
    "source": "rings",
    "rows": 31,
    "noise": 2.0,
    "balance": 0.3,
    "seed": 1,
    "reading": ReadOptions(kinds={"x2": "category"}),
    "target": "x4",
    "task": "regression",
    "keep": ("id",),
    "group": "x4",
    "time": "x3",
    "features": (*column_features(["x1", "x2"]), Feature("square", ("x1",))),
    "painted": (Point("1", (("x1", 0.5), ("x2", 0.5))),),
    "erased": (2,),
    "blank": True,
    "model": "linear",
    "variant": "published",
    "members": 3,
    "weighting": "likelihood",
    "measure": "variance",
    "axes": ("n", "x2"),
    "components": True,
    "hold": 4,
    "window": (0, 1, 0, 1),
    "probe": (0.5, 0.5),
    "show": "prediction",
    "stretch": True,
    "boundaries": True,
    "check": "new",
    "by_column": "x1",
    "comparison": "measures",
    "rival_models": ("gp",),
    "rival_measures": ("gs",),
    "question": "sets",
    "by": "epistemic",
    "also": ("gp",),
    "rule": "costs",
    "share": 0.5,
    "goal": 0.5,
    "error_cost": 1.0,
    "error_costs": (("1", "0", 50.0),),
    "review_cost": 1.0,
    "coverage": 0.5,
    "cut": 0.5,
    "strategy": "random",
    "turn": 1,
    "batch": 2,
    "upload": table(1),
    "draft": True,
    "anonymous": True,
}
STEP = Step(
    *("", (), ""),
    *[Scene.of("moons", rows=10, model="linear")] * 2,
    lambda before, _: Finding(str(before.model.means), True),
    "",
)


class Echo:
    """Stands in for a fitted model or an ideal, so that a result shows which cells it was given."""

    def at(self, cells):
        return cells

    def __eq__(self, other):
        return isinstance(other, Echo)


HELD_OUT = evaluations.held_out(Analysis.of(Scene.of("moons", rows=30, model="linear"))).advance()
RUN = SimpleNamespace(order={"total": np.arange(1)}, pool=np.arange(1))
#: For every cached function, a call of it.
CALLS = {
    **{
        name: lambda a, name=name: getattr(a.data, name)
        for name in ("reading", "table", "unedited", "reference", "design", "rows", "X", "ranking")
    },
    "_leaks": lambda a: a.data._leaks(),
    **{name: lambda a, name=name: getattr(a.model, name) for name in ("fitting", "at_rows")},
    "excess_noise": lambda a: evaluations.excess_noise(a, ("linear", "gp")),
    **{name: lambda a, n=name: getattr(a.maps, n) for name in ("plane", "home", "truth", "places")},
    "_all_tiles": lambda a: len(a.maps.plane.axes) == 2 and a.maps._all_tiles,
    "tiles": lambda a: len(a.maps.plane.axes) == 2 and a.maps.tiles,
    "_telling_pair": lambda a: len(a.data.design.inputs) > 2 and a.maps._telling_pair(),
    "_sample": lambda a: a.maps._sample(10),
    "_as_fitted": lambda a: row_values._as_fitted(a),
    "abstention": lambda a: decisions.abstention(a, HELD_OUT),
    "conformal": lambda a: decisions.conformal(a, HELD_OUT),
    "all_scores": lambda a: listed_rows.all_scores(a),
    "values_of": lambda a: a.maps.values,
    **{
        name: getattr(evaluations, name)
        for name in (
            *("held_out", "splits", "simulation", "diagnosis", "effects"),
            *("scorecard", "best_in_family", "new_points"),
        )
    },
    "_truth_and_best": lambda a: comparison_maps._truth_and_best(a, Echo()),
    "_credal_sets": lambda a: a.data.classes and decision_maps._credal_sets(a, a.model.fitted),
    "_after_labels": lambda a: decision_maps._after_labels(a, RUN, "total", 1),
    **{
        name: lambda a, name=name: getattr(new_rows, name)(a, table(2))
        for name in ("_reading_of", "rows_of", "assessed", "checked")
    },
    "segments": reasons.segments,
    "explained": lambda a: reasons.explained(a, reasons.Inquiry(1, table(2))),
    "scored_upload": lambda a: scored_rows.scored_upload(a, table(2)),
    "to_label": scored_rows.to_label,
    "report": lambda a: report.report(a, True),
    "finding": lambda a: finding(a, STEP),
}
ONLY = {
    "moons": ("truth", "scorecard", "best_in_family", "new_points"),
    "upload": ("reading", "to_label"),
}


def content(value):
    """What a result holds, in a form that can be compared. A job is the work that it will do."""
    match value:
        case Job():
            return content(value.start)
        case Analysis():
            return value.whole_scene(), value.data.upload
        case partial():
            return value.func, content(value.args), content(value.keywords)
        case pd.DataFrame() | pd.Series():
            return content([value.axes, value.to_numpy(), repr(value.dtypes)])
        case pd.Index() | np.ndarray():
            array = np.asarray(value)
            return array.shape, repr(array.tolist()) if array.dtype == object else array.tobytes()
        case dict():
            return {key: content(item) for key, item in value.items()}
        case list() | tuple():
            return [content(item) for item in value]
        case _ if is_dataclass(value):
            return [content(getattr(value, field.name)) for field in fields(value)]
        case _ if type(value).__module__.startswith(("uqcore", "sklearn.decomposition")):
            return type(value), content(vars(value))
        case _ if type(value).__module__.startswith("sklearn"):
            return content(value.__getstate__())
    return repr(value)


def results(analysis):
    found = {}
    for name, call in CALLS.items():
        if name not in ONLY["upload" if analysis.data.world else "moons"]:
            try:
                found[name] = content(call(analysis))
            except InputError as error:
                found[name] = str(error)
    return found


def test_every_input_and_every_cached_function_is_tried():
    assert CHANGES.keys() == Analysis.of(Scene()).inputs._values.keys() >= PLACES.keys()
    assert CALLS.keys() == {function.__name__ for function in OURS}


@pytest.fixture
def small_maps(monkeypatch):
    monkeypatch.setattr("app.state.maps._CELLS", {float("inf"): 6})


@pytest.mark.parametrize("source", ONLY)
def test_after_any_change_every_result_equals_a_fresh_one(source, small_maps, monkeypatch):
    shorten_evaluations(monkeypatch.setattr, 1, ["out_of_fold"])
    features = (*column_features(["x1", "x2", *["x3", "x4"] * (source == "upload")]), NOISE)
    scene = Scene.of(source, rows=30, model="forest", members=2, features=features, batch=3)
    scene = scene.but(target="y") if source == "upload" else scene
    point = Point("A" if source == "moons" else "1", (("x1", 0.5), ("x2", 0.5)))
    canvases = {"painted": {"painted": (point,)}, "blank": {"blank": True, "painted": (point,)}}
    warm = Cache(Cache())
    original = results(Analysis.of(scene, table(0), warm))
    assert not [found for found in original.values() if isinstance(found, str)]
    affected = set()
    for key, value in CHANGES.items():
        change = canvases.get(key, {key: value})
        if key == "source" and source == "upload":
            change["features"] = None
        caches = warm.copy(), Cache()
        caches[0].shared = warm.shared.copy()
        kept, fresh = (results(Analysis.of(scene, table(0), c).but(**change)) for c in caches)
        assert [name for name in fresh if kept[name] != fresh[name]] == [], key
        affected |= {name for name in original if fresh.get(name) != original[name]}
    assert affected >= original.keys() - {"finding", "_reading_of", "_leaks", "ranking"}


@pytest.mark.parametrize(
    ("result", "source", "change"),
    [
        ("fitting", "moons", {"measure": "levi", "window": (0, 1, 0, 1), "share": 0.5}),
        ("excess_noise", "iris", {"window": (0, 1, 0, 1), "probe": (1, 1), "share": 0.5}),
        ("table", "iris", {"seed": 1, "rows": 50}),
        ("plane", "moons", {"seed": 1, "rows": 50, "model": "forest"}),
        ("splits", "moons", {"share": 0.5, "coverage": 0.5, "by": "epistemic"}),
        ("best_in_family", "moons", {"rows": 50, "erased": (1,), "measure": "levi"}),
    ],
)
def test_what_a_result_did_not_read_does_not_recompute_it(result, source, change):
    analysis = Analysis.of(Scene.of(source, rows=30))
    assert CALLS[result](analysis) is CALLS[result](analysis.but(**change))


def test_five_classes_against_the_truth_follow_the_measure():
    analysis = Analysis.of(Scene.of("five", rows=30, members=3))
    for each in (analysis, analysis.but(measure="levi")):
        assert len(each.maps.truth) == each.maps.values.total.size


@pytest.mark.parametrize(
    ("scene", "is_shared"),
    [
        (Scene.of("iris"), True),
        (Scene.of("moons", painted=(Point("A", (("x1", 0), ("x2", 0))),)), False),
        (Scene.of("upload"), False),
    ],
)
def test_visitors_share_only_what_holds_nothing_of_theirs(scene, is_shared):
    shared = Cache()
    first, second = (evaluations.splits(Analysis.of(scene, table(0), Cache(shared))) for _ in "ab")
    assert (first is second, shared.clear()) == (is_shared, is_shared)


def test_reads_count_through_branches_variants_and_caught_errors():
    calls = []

    @cached()
    def inner(subject):
        if subject.inputs["fails"]:
            raise InputError
        return subject.inputs["a"] + subject.inputs["b"]

    @cached()
    def outer(subject):
        calls.append(None)
        try:
            return inner(SimpleNamespace(inputs=subject.inputs.but(a=100)))
        except InputError:
            return None

    inputs = Inputs({"a": 1, "b": 2, "fails": True}, Cache())
    steps = [{}, {"b": 3}, {"fails": False}, {"fails": False, "a": 5}, {"fails": False, "b": 3}]
    found = [(outer(SimpleNamespace(inputs=inputs.but(**step))), len(calls)) for step in steps]
    assert found == [(None, 1), (None, 1), (102, 2), (102, 2), (103, 3)]


def test_a_job_that_failed_starts_again():
    outcomes = iter([MemoryError, None])

    def work():
        yield 0.5, "early"
        if error := next(outcomes):
            raise error
        yield 1.0, "done"

    job = Job(work)
    with pytest.raises(MemoryError):
        job.advance()
    assert job.has_failed
    assert (job.advance(), job.has_failed) == ("done", False)
