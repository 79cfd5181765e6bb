"""The scene's subject and time reach the model, every evaluation and the script."""

import numpy as np
import pytest

from app.sharing.script import script
from app.state import evaluations, row_values
from app.state.sources import Upload
from app.state.workspace import Workspace
from tests import table_families as tables
from uqcore import evaluation as ev
from uqcore.data.editing import Point

PATIENTS = tables.drawn(tables.patients, 0)[:300].assign(day=tables.DAYS[:300])


def opened(table=PATIENTS, **changes):
    ws = Workspace()
    ws.load(
        Upload("visits.csv", table.rename(columns={"y": "target"}).to_csv(index=False).encode())
    )
    ws.change(**{"model": "forest", "members": 5} | changes)
    assert ws.problem is None
    return ws


def scheme(ws):
    return evaluations.held_out(ws.analysis).advance().scheme


def test_a_subject_is_recognised_and_can_be_refused_or_replaced():
    ws = opened(time="")
    assert scheme(ws) == ev.Scheme(group="a") and ws.analysis.data.identifiers == ["a"]
    ws.change(group="")
    assert scheme(ws) == ev.Scheme() and "a" in ws.analysis.data.X
    ws.change(time="day")
    assert scheme(ws) == ev.Scheme(time="day")
    ws.change(group="a")
    assert scheme(ws) == ev.Scheme(group="a", time="day") and "a" not in ws.analysis.data.X


def test_a_choice_stays_until_its_column_takes_another_role():
    ws = opened(group="d")
    ws.change(target="b")
    assert ws.scene.data.group == "d"
    ws.change(time="d")
    assert (ws.scene.data.group, ws.scene.data.time) == (None, "d")
    ws.change(target="d")
    assert ws.problem is None and ws.scene.data.time is None


@pytest.mark.parametrize("change", [{"group": "nobody"}, {"time": "target"}])
def test_a_bad_choice_is_explained_and_changes_nothing(change):
    ws = opened()
    before = ws.scene
    ws.change(**change)
    assert repr(*change.values()) in ws.problem and ws.scene == before


def test_time_need_not_be_a_feature():
    ws = opened(time="day")
    ws.change(features=ws.analysis.data.features[:2])
    assert "day" not in ws.analysis.data.X and scheme(ws).is_forward


@pytest.mark.parametrize("choice", [{}, {"group": "", "time": ""}, {"time": "day"}])
@pytest.mark.parametrize("hold", [None, "typical"])
def test_the_script_reproduces_a_painted_scene(choice, hold, tmp_path, monkeypatch, capsys):
    painted = (Point(1.0, (("b", 0.5), ("c", 0.5))),)
    ws = opened(model="boosting", painted=painted, erased=(3,), hold=hold, **choice)
    (tmp_path / "visits.csv").write_bytes(ws.upload.content)
    monkeypatch.chdir(tmp_path)
    exec(script(ws.analysis), {})
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    means = row_values.means(ws.analysis)
    assert np.allclose([float(printed[kind]) for kind in means], list(means.values()), rtol=1e-4)
