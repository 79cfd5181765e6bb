"""What the app shows of the stack, and what it says of other models beside it."""

import re
from threading import Event
from time import sleep

import numpy as np
import pytest
from scipy.stats import entropy

from app import captions, plot
from app.boards import comparison_maps
from app.boards.early_maps import early_board
from app.boards.uncertainty_maps import main_board
from app.plot.style import PLAIN
from app.sharing.script import script
from app.state import evaluations
from app.state.analysis import Analysis
from app.state.background import Background
from app.state.changes import after_change
from app.state.data import column_features
from app.state.jobs import Job, in_one_step
from app.state.scene import Scene
from app.state.sources import Upload
from tests.app.acting import as_table, opened
from uqcore import MODELS, WORLDS
from uqcore.data.features import Feature
from uqcore.data.writing import csv_bytes


@pytest.fixture(scope="module")
def xor():
    return Analysis.of(Scene.of("upload", target="y"), as_table("xor", 200))


@pytest.fixture(scope="module")
def wave():
    return Analysis.of(Scene.of("upload", target="y"), as_table("wave", 100))


@pytest.fixture(params=["xor", "wave"])
def stack(request):
    return request.getfixturevalue(request.param)


def test_early_maps_fit_no_stack_and_give_no_number(xor):
    analysis = xor.but(seed=1)
    board = early_board(analysis, headline="")
    assert analysis.model.fitting.is_pending
    words = [board["headline"], *(p[part] for p in board["panels"] for part in ("figure", "about"))]
    assert all("early" in text.lower() and not re.search(r"\d", text) for text in words)
    assert board["caption"].startswith("Gaussian process")


def test_the_split_says_what_the_members_do(stack):
    """Against the families' averages, computed here from the members."""
    fitted = stack.model.fitted
    members, weights = fitted.predict_members(stack.data.X), fitted.member_weights()

    def disagreement(answers, shares):
        mean = np.average(answers, 0, shares)
        if not stack.data.classes:
            return np.average((answers[..., 0] - mean[:, 0]) ** 2, 0, shares).mean()
        ratios = np.log2(np.maximum(answers, 1e-30) / np.maximum(mean, 1e-30))
        return np.average((answers * ratios).sum(axis=-1), 0, shares).mean()

    groups = [fitted.member_families_ == name for name, w in fitted.family_weights_.items() if w]
    means = np.array([np.average(members[own], 0, weights[own]) for own in groups])
    between = disagreement(means, [weights[own].sum() for own in groups])
    whole = disagreement(members, weights)
    said = re.search(r"([\d.]+)% of", captions.split(stack))[1]
    assert float(said) == pytest.approx(100 * between / whole, abs=0.6)
    shown = [
        float(re.search(r"[\d.]+", p["figure"])[0])
        for p in comparison_maps.families(stack)["panels"]
    ]
    expected = np.array([between, whole - between, whole]) ** (1 if stack.data.classes else 0.5)
    assert shown == pytest.approx(expected, abs=0.051 * expected[-1])


@pytest.mark.parametrize(
    ("members", "words"), [(1, "single member"), (2, "one family|single member")]
)
def test_too_few_members_to_split_are_said(xor, members, words):
    few = xor.but(members=members).with_families()
    assert re.search(words, captions.split(few))
    assert comparison_maps.families(few)["panels"]
    assert not few.maps.spot((0, 0)).table().drop("mean entropy").isna().any(axis=None)


def test_another_model_or_a_credal_measure_gives_way_for_the_split(xor):
    other = xor.but(model="forest", variant="published", members=3, measure="levi").with_families()
    assert (other.model.family, other.model.measure) == ("stack", "entropy")
    assert other.model.parameters == xor.model.parameters


def test_the_inspector_groups_the_members_by_family(stack):
    spot = stack.maps.spot([0.5] * len(stack.maps.plane.axes))
    weights = {MODELS[name].title: w for name, w in stack.model.fitted.family_weights_.items()}
    table = spot.table()
    families = table.loc[list(weights)]
    assert families.weight.to_dict() == pytest.approx(weights)
    assert (families.weight @ families.iloc[:, 1:-1]).tolist() == pytest.approx(
        table.iloc[0, 1:-1].tolist()
    )
    assert sum(spot.split) == pytest.approx(spot.epistemic)
    chart = plot.members(spot.members, spot.classes, spot.weights, families=spot.families)
    assert {
        bars.name.rsplit(" ", 1)[0].removesuffix(" under").removesuffix(" over"): sum(bars.y)
        for bars in chart.data
    } == pytest.approx(weights)


def test_a_credal_measure_has_families_but_no_split(xor):
    spot = xor.but(measure="levi").maps.spot((0, 0))
    assert (len(spot.families), spot.split) == (len(spot.members), None)


def test_members_curves_follow_the_families_weights(wave):
    fitted = wave.model.fitted
    curves = fitted.predict_members(wave.data.design(wave.maps.cells))[..., 0]
    threads = main_board(wave.but(boundaries=True))["panels"][0]["threads"]
    drawn = [np.abs(curves - thread).sum(axis=1).argmin() for thread in threads]
    for name, weight in fitted.family_weights_.items():
        most = sum(fitted.member_families_ == name)
        count = sum(fitted.member_families_[drawn] == name)
        assert count == pytest.approx(min(20 * weight, most), abs=1)


def test_a_heavier_member_has_a_larger_dot():
    answers = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]])
    chart = plot.members(answers, "ABC", np.array([0.2, 0.8]))
    light, heavy = chart.data[-2].marker.size
    assert heavy**2 / light**2 == pytest.approx(4)


def test_the_term_for_empty_regions_can_be_switched_off():
    usual = Analysis.of(Scene.of("gaussians", rows=100))
    plain = after_change(usual, variant="plain")
    assert (usual.model.fitted.empty_regions, plain.model.fitted.empty_regions) == (True, False)
    assert plain.maps.spot((9, 9)).epistemic < usual.maps.spot((9, 9)).epistemic
    assert "empty_regions=False" in script(plain)
    assert "no empty-region term" in captions.fitted_on(plain)


@pytest.mark.parametrize("measure", ["entropy", "levi"])
def test_noise_that_is_the_model_s_own_is_not_called_irreducible(xor, measure):
    linear = xor.but(model="linear", measure=measure)
    excess = evaluations.own_doing(linear, evaluations.against_the_stack(linear).advance())
    board = main_board(linear, excess=excess)
    assert excess.share > 0.3
    assert board["headline"].startswith(excess.sentence)
    assert ("entropy" in board["headline"]) == (measure != "entropy")
    assert "more rows" not in board["headline"]
    assert board["panels"][0]["about"] != PLAIN["aleatoric"]


def test_in_a_world_the_truth_shows_which_noise_is_the_model_s_own():
    linear = Analysis.of(Scene.of("xor", model="linear"))
    share, said, true = map(float, re.findall(r"\d[\d.]*\d", captions.headline(linear)))
    truth = entropy(WORLDS["xor"].truth(linear.data.X), base=2, axis=1).mean()
    assert (said, true) == pytest.approx((linear.model.means["aleatoric"], truth), abs=0.005)
    assert share == pytest.approx(100 * (1 - true / said), abs=1.5)


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "gp"},
        {"model": "linear", "features": column_features(["x1"])},
        {"model": "linear", "features": (Feature("square", ("x1",)), Feature("square", ("x2",)))},
        {"model": "linear", "erased": (0,)},
    ],
)
def test_a_model_is_not_blamed_for_its_features_or_for_a_painting(settings):
    assert "own doing" not in captions.headline(Analysis.of(Scene.of("xor", **settings)))


def test_compare_leads_with_the_worst_excess_or_says_that_there_is_none(xor):
    found = evaluations.excess_noise(xor, ("gp", "linear")).advance()
    assert captions.worst_excess(xor, found.values()) == found["Logistic regression"].sentence
    assert captions.worst_excess(xor, [found["Gaussian process"]]).startswith("None")


def test_on_a_table_the_diagnosis_checks_a_model_against_the_stack(xor):
    def rivals(analysis):
        return set(evaluations.diagnosis(analysis).advance().rivals)

    assert rivals(xor.but(model="linear")) == {"Stack", "Forest"}
    assert rivals(xor) == {"Forest"}


def test_the_first_axes_are_not_two_copies_of_a_column():
    """All of such a map but its diagonal would be impossible rows."""
    data = WORLDS["gaussians"].sample(200)
    table = data.X.assign(twice=2 * data.X.x1, y=data.y)
    axes = Analysis.of(Scene.of("upload", target="y"), Upload("a.csv", csv_bytes(table))).maps.axes
    assert "x2" in axes


def test_worlds_and_the_stack_itself_are_not_checked_against_the_stack(xor):
    world = Analysis.of(Scene.of("xor", model="linear"))
    assert [evaluations.against_the_stack(each) for each in (xor, world)] == [None, None]


def test_the_background_works_on_one_job_at_a_time_and_queues_none():
    release, runs, background = Event(), [], Background()

    def job(name):
        return Job(lambda: in_one_step(lambda: (runs.append(name), release.wait(30))))

    first, unwanted, last = map(job, ("first", "unwanted", "last"))
    for each in (first, first, unwanted, last):
        background.work_on(each)
    release.set()
    while last.is_pending:
        background.work_on(last)
        sleep(0.005)
    assert runs == ["first", "last"]


def test_the_background_outlasts_a_failure_and_makes_way_for_a_brush():
    background, broken, next_job = (
        Background(),
        Job(lambda: in_one_step(lambda: 1 / 0)),
        Job(lambda: in_one_step(int)),
    )
    for job in (broken, next_job):
        while job.is_pending:
            background.work_on(job)
            sleep(0.005)
    assert (broken.has_failed, next_job.has_failed) == (True, False)
    background.make_way()
    background.work_on(waiting := Job(lambda: in_one_step(int)))
    sleep(0.05)
    assert waiting.is_pending


def test_a_painting_does_not_delay_the_stack_on_the_next_table():
    ws = opened()
    ws.background.make_way()
    ws.choose("iris")
    ws.background.work_on(job := Job(lambda: in_one_step(int)))
    for _ in range(1000):
        sleep(0.005 * job.is_pending)
    assert not job.is_pending
