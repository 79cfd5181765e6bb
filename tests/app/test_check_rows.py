"""What Check rows lists and draws is what the held-out pass found."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, recall_score, root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit

import uqcore as uq
from app import plot
from app.captions.quality import key_figures
from app.sharing import listed_rows
from app.sharing.scored_rows import scored
from app.state import evaluations
from app.state.analysis import Analysis
from app.state.scene import Scene
from app.state.sources import Upload
from app.state.workspace import Selection
from uqcore import evaluation as ev
from uqcore.data.writing import csv_bytes

ROWS, BLANK = 300, [3, 77, 200]


def analysed(task):
    """Some columns are named like scores, and some rows have no target."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["total", "set"])
    y = table["total"] + rng.normal(0, 0.5, ROWS)
    y = y * 1e5 if task == "regression" else y.gt(1.3).map({True: "<b>bad", False: "good"})
    table = table.assign(id=[f"C{i:04}" for i in rng.permutation(ROWS)], y=y.drop(BLANK))
    scene = Scene.of("upload", target="y", model="forest", members=10)
    return Analysis.of(scene, Upload("rows.csv", csv_bytes(table)))


@pytest.fixture(scope="module")
def uneven():
    return analysed("classification")


@pytest.fixture(scope="module")
def amounts():
    return analysed("regression")


def held(analysis):
    return evaluations.held_out(analysis).advance()


@pytest.mark.parametrize(
    ("which", "scores"),
    [("uneven", ["set", "total"]), ("amounts", ["lower", "upper", "total_sd"])],
)
def test_the_table_lists_the_rows_of_the_download(request, which, scores):
    analysis = request.getfixturevalue(which)
    table = listed_rows.most_uncertain(
        analysis, listed_rows.all_scores(analysis).table, Selection()
    )
    assert list(table)[: 4 + len(scores)] == ["id", "y", "prediction", "decision", *scores]
    assert table[scores[-1]].is_monotonic_decreasing
    assert sorted(table.index[table["y"].isna()]) == BLANK
    whole, same = scored(analysis, held(analysis)), ["id", "prediction", *scores]
    assert table.sort_index()[same].to_numpy().tolist() == whole[same].to_numpy().tolist()
    assert table["decision"].eq("hand over").sort_index().equals(whole["decision"].eq("hand over"))


def test_a_selected_row_is_listed_however_sure_it_is(uneven, monkeypatch):
    monkeypatch.setattr(listed_rows, "LISTED_CELLS", 1)
    scores = listed_rows.all_scores(uneven).table
    surest, other = scores["total"].nsmallest(2).index
    table = listed_rows.most_uncertain(uneven, scores, Selection((surest, other), (surest,)))
    assert (len(table), table.index[0], table.index[-1]) == (102, surest, other)


def test_the_matrix_is_coloured_by_the_share_of_the_true_class(uneven):
    found = held(uneven)
    predicted = found.assessment.mean.argmax(axis=1)
    cells, texts = plot.confusion(ev.quality(found)).data
    shares = confusion_matrix(found.y, predicted, normalize="true")
    np.testing.assert_allclose(cells.z, shares * [[1, -1], [-1, 1]], atol=1e-4)
    counts = confusion_matrix(found.y, predicted)
    for across, down, text in zip(texts.x, texts.y, texts.text, strict=True):
        assert int(text.split("<br>")[0]) == counts[cells.y.index(down), cells.x.index(across)]
    assert cells.x[0] == "&lt;b&gt;bad"
    caught, alarms, *_ = key_figures(ev.quality(found), found.scheme)
    assert caught.value == f"{recall_score(found.y, predicted, pos_label=0):.0%}"
    assert alarms.value == str(counts[1, 0])


def test_a_rare_class_is_drawn_last_and_largest(uneven):
    y = uneven.data.rows.y.reindex(range(ROWS))
    scores = listed_rows.all_scores(uneven).table
    common, rare, blank, _ = plot.row_scatter(scores, y, uneven.data.classes).data
    assert len(rare.x) < len(common.x) and rare.marker.size > common.marker.size
    assert sorted(blank.customdata) == BLANK


def test_the_points_outside_their_intervals_are_those_counted(amounts):
    found = held(amounts)
    inside, outside, _ = plot.predictions(found).data
    error, coverage = key_figures(ev.quality(found), found.scheme)
    x, y = np.r_[inside.x, outside.x], np.r_[inside.y, outside.y]
    assert error.value == f"{root_mean_squared_error(y, x):,.0f}"
    assert coverage.value == f"{len(inside.x) / len(x):.0%}"


def test_each_period_is_scored_on_its_own_rows():
    data, cv = uq.WORLDS["wave"].sample(120), TimeSeriesSplit(3)
    found = ev.out_of_fold(
        uq.make_model("forest", "regression", n_members=5), data.X, data.y, cv=cv
    )
    expected = [
        root_mean_squared_error(found.y[test], found.assessment.mean[test])
        for _, test in cv.split(data.X)
    ]
    assert plot.by_period(ev.quality(found)).data[0].y == pytest.approx(expected)


def test_a_chart_of_the_wrong_kind_is_refused(uneven, amounts):
    for chart, given in [
        (plot.confusion, ev.quality(held(amounts))),
        (plot.by_period, ev.quality(held(amounts))),
        (plot.predictions, held(uneven)),
    ]:
        with pytest.raises(uq.InputError):
            chart(given)
