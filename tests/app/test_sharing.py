import base64
import json
import re
import runpy
from dataclasses import replace

import pytest

from app.sharing.report import report
from app.sharing.scored_rows import to_label
from app.sharing.script import script, table_name
from app.state import row_values
from app.state.analysis import Analysis
from app.state.data import column_features
from app.state.scene import Scene
from app.state.sources import SAMPLES, Upload
from tests.app.acting import as_table
from tests.app.quick import shorten_evaluations
from uqcore.data.editing import Point
from uqcore.data.features import Feature

EXTRAS = (
    Feature("column", ("x1",)),
    Feature("product", ("x1", "x2")),
    Feature("noise", ("noise 1",)),
)
PAINTED = (Point("B", (("x1", -2.0), ("x2", 1.0))),)
ODD = Upload(
    "it's <i>odd</i>.csv",
    "\n".join(
        ['name,"a\'\'\'""""""b",</script><b>y</b>,kind']
        + [
            f"secret{i},{i * 7 % 23 / 3},{i * 5 % 17 / 3},{'<u>p</u>' if i * 7 % 23 > 9 else 'q'}"
            for i in range(60)
        ]
    ).encode(),
)


@pytest.mark.parametrize(
    "analysis",
    [
        Analysis.of(Scene()),
        Analysis.of(
            Scene.of(
                "moons",
                seed=4,
                noise=1.5,
                features=EXTRAS,
                painted=PAINTED,
                erased=(1,),
                measure="gs",
            )
        ),
        Analysis.of(Scene.of("wave", rows=2000, model="forest", members=7)),
        Analysis.of(Scene.of("wave", blank=True, painted=(Point(0.5, (("x", 0.0),)),))),
        Analysis.of(Scene.of("penguins", target="sex", model="bagging", variant="neighbours")),
        Analysis.of(Scene.of("penguins", model="linear", hold="typical", seed=2)),
        Analysis.of(Scene.of("deliveries", model="forest", members=5, seed=2)),
        Analysis.of(Scene.of("upload"), replace(ODD, name="it's odd.csv")),
    ],
)
def test_the_script_reproduces_the_numbers(analysis, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if not analysis.data.world:
        content = (
            analysis.data.upload.content
            if analysis.data.upload
            else SAMPLES[analysis.scene.data.source].content()
        )
        (tmp_path / table_name(analysis)).write_bytes(content)
    (tmp_path / "reproduce.py").write_text(script(analysis), encoding="utf-8")
    runpy.run_path("reproduce.py")
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert {kind: float(mean) for kind, mean in printed.items()} == pytest.approx(
        row_values.means(analysis), rel=1e-5
    )


@pytest.fixture(autouse=True)
def few_fits(monkeypatch):
    shorten_evaluations(monkeypatch.setattr, 2, ("repeated_splits", "diagnose", "feature_effects"))


def written(analysis, with_rows=False):
    return report(analysis, with_rows).advance().html


def boards(html):
    for packed in map(base64.b64decode, re.findall(r'data-content="(.*?)"', html)):
        content = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
        if "points" in content:
            yield content


def drawn_rows(html):
    for start, end in (board["points"]["row"]["bytes"] for board in boards(html)):
        yield (end - start) // 4


def people(eldest, youngest, richest, median):
    rows = [(f"19{50 + i % 40}-0{i % 9 + 1}-1{i % 7}", 150 + i * 7 % 61, 20 + i) for i in range(57)]
    rows += [(eldest, 160, 21), (youngest, 170, richest), ("1970-05-05", median, 48)]
    lines = (",".join(map(str, row)) for row in rows)
    return Upload("people.csv", "\n".join(["born,height,income", *lines]).encode())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"window": (123.4, 5678.9, 151.2, 199.3)},
        {"features": (Feature("column", ("born",)),)},
        {"features": (*column_features(["born", "height"]), Feature("noise", ("n",)))},
    ],
)
def test_a_report_without_rows_does_not_tell_one_person_s_values(settings):
    """Two tables that differ only in their extremes have the same titles, windows and scales."""

    def frames(upload):
        scene = Scene.of("upload", target="income", model="forest", members=3, hold="middle")
        html = written(Analysis.of(scene.but(**settings), upload))
        return [
            [board[name] for name in ("axes", "window", "home", "caption")]
            + [(panel["low"], panel["top"]) for panel in board["panels"] if "bands" in panel]
            for board in boards(html)
        ]

    first = frames(people("1941-03-14", "1996-11-22", 81.5, 179.25))
    assert first == frames(people("1941-04-02", "1996-12-09", 82.25, 179.75))
    assert "days since 1941-01-01" in str(first)


def test_a_report_has_rows_only_on_request_and_escapes_their_text():
    analysis = Analysis.of(Scene.of("upload", hold=3), ODD)
    plain, full = written(analysis), written(analysis, with_rows=True)
    assert (list(drawn_rows(plain)), list(drawn_rows(full))) == ([0, 0], [60, 60])
    assert not re.search(r"secret\d", plain)
    assert re.search(r"secret\d", full)
    assert "&lt;/script&gt;&lt;b&gt;y&lt;/b&gt;" in plain
    assert not re.search("<u>p</u>|<b>y</b>|<i>odd", full)
    assert plain.index("On held-out rows") < plain.index("Maps and charts") < plain.index("Caveats")


def test_a_report_says_which_noise_is_the_model_s_own():
    xor = Analysis.of(Scene.of("upload", model="linear", members=5), as_table("xor", 120))
    assert "own doing" in written(xor)


def test_a_report_names_an_unfamiliar_cell_only_among_its_rows():
    upload = people("1941-03-14", "1996-11-22", 81.5, 98765)
    upload = Upload(upload.name, upload.content.replace(b"height", b"<i>height"))
    analysis = Analysis.of(Scene.of("upload", target="income", model="gp", members=4), upload)
    assert not re.search(r"\b98,?765\b|is far above", written(analysis))
    assert "&lt;i&gt;height: 98765 is far above" in written(analysis, with_rows=True)


def test_a_report_on_few_rows_says_what_it_cannot_answer():
    assert "This cannot be answered" in written(Analysis.of(Scene.of(rows=5)))


def test_the_rows_to_label_are_rows_without_a_target():
    analysis = Analysis.of(Scene.of("churn", batch=5))
    rows, _ = to_label(analysis)
    assert rows.customer_id.tolist() == [f"C{row - 1:04}" for row in rows.row]
    assert set(rows.row - 1) <= set(analysis.data.table.unlabelled.index)
    assert len(rows) == 5
