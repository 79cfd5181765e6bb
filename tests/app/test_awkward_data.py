"""Typos, extreme magnitudes and nearly empty canvases, in the app and on the command line."""

import re

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from app.cli import main
from app.state.analysis import Analysis
from app.state.scene import Scene
from tests.app.quick import shorten_evaluations
from uqcore import evaluation as ev
from uqcore.data.editing import Point

MODELS = ["gp", "stack"]
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(60, 3)), columns=["a", "b", "c"])
TABLE["target"] = 100 + 10 * TABLE.a + RNG.normal(size=60)
FIRST = TABLE.index == 0
EXTREME = {
    "huge cell": TABLE.assign(a=TABLE.a.mask(FIRST, 1.79e308)),
    "huge target cell": TABLE.assign(target=TABLE.target.mask(FIRST, 1.79e308)),
    "tiny feature": TABLE.assign(a=TABLE.a * 1e-300),
    "huge feature": TABLE.assign(a=TABLE.a / TABLE.a.abs().max() * 1.79e308),
    "large target": TABLE.assign(target=TABLE.target * 1e55),
    "small target": TABLE.assign(target=TABLE.target * 1e-55),
}


@pytest.mark.parametrize("heights", [[0.5], [0.5, 0.5], [0.5, 0.501], [0.1, 0.1, 0.1]])
@pytest.mark.parametrize("name", MODELS)
def test_a_few_points_at_one_height_leave_the_rest_unsure(name, heights):
    painted = tuple(Point(y, (("x", 0.3 * i),)) for i, y in enumerate(heights))
    analysis = Analysis.of(Scene.of("wave", model=name, blank=True, painted=painted))
    (line,), spread = analysis.maps.lines, np.sqrt(analysis.maps.values.epistemic)
    assert spread[np.abs(line) > 3].min() > 0.5 * analysis.model.ceiling


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("table", EXTREME.values(), ids=EXTREME)
@pytest.mark.parametrize("command", ["score", pytest.param("report", marks=pytest.mark.study)])
def test_extreme_magnitudes_give_a_result(command, table, tmp_path, capsys):
    table.to_csv(tmp_path / "in.csv", index=False)
    assert not main([command, str(tmp_path / "in.csv"), "-o", str(tmp_path / "out")])
    assert not re.search(r"\b(nan|inf)\b", capsys.readouterr().err)
    if command == "score":
        assert np.isfinite(pd.read_csv(tmp_path / "out")[["prediction", "total"]]).all(axis=None)


@pytest.mark.parametrize(("unit", "advice"), [(1e158, "divide it by 1e160"), (1e-172, "multiply")])
def test_a_target_whose_variances_no_float_holds_is_refused(unit, advice, tmp_path, capsys):
    X, y = TABLE.drop(columns="target"), TABLE.target * unit
    model = uq.make_model("gp", "regression")
    for call in (model.fit, lambda X, y: ev.out_of_fold(model, X, y)):
        with pytest.raises(uq.InputError, match=advice):
            call(X, y)
    X.assign(target=y).to_csv(tmp_path / "in.csv", index=False)
    assert main(["score", str(tmp_path / "in.csv")])
    assert advice in capsys.readouterr().err


def test_a_mistyped_target_is_named_scored_and_can_be_kept(tmp_path, capsys):
    TABLE.assign(target=TABLE.target.mask(FIRST, 9999)).to_csv(tmp_path / "in.csv", index=False)
    command = ["score", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out")]
    assert not main(command)
    assert "9999 in row 1" in capsys.readouterr().err
    error = pd.read_csv(tmp_path / "out").prediction - TABLE.target
    assert error.abs().mean(skipna=False) < 2
    assert not main([*command, "--keep", "target"])
    assert "in row" not in capsys.readouterr().err


@pytest.mark.parametrize("rows", [[], ["--include-rows"]])
def test_only_a_report_with_rows_quotes_the_mistyped_cell(rows, tmp_path, monkeypatch):
    shorten_evaluations(monkeypatch.setattr, 1, ("diagnose", "feature_effects"))
    table = TABLE.assign(target=TABLE.target.mask(FIRST, 8_642_097))
    table.to_csv(tmp_path / "in.csv", index=False)
    command = ["report", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out"), "--model", "forest"]
    assert not main(command + rows)
    html = (tmp_path / "out").read_text(encoding="utf-8")
    assert "1 value far from all others" in html
    assert ("8642097" in html) == bool(rows)


def test_painting_does_not_change_which_rows_the_means_are_over():
    scene = Scene.of("moons", rows=2000, model="linear")
    painted = Scene.of(
        "moons", rows=2000, model="linear", painted=(Point("A", (("x1", 0), ("x2", 0))),)
    )
    assert Analysis.of(scene).model.stride == Analysis.of(painted).model.stride == 2
