import base64
import json
import re
import runpy
from dataclasses import replace

import pytest

from app.scenes.scene import Scene
from app.scenes.sources import SAMPLES, Upload
from app.scenes.stage import Stage
from app.sharing.report import report
from app.sharing.rows import to_label
from app.sharing.script import script, table_name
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
    "stage",
    [
        Stage(Scene()),
        Stage(
            Scene(
                "moons",
                seed=4,
                noise=1.5,
                features=EXTRAS,
                painted=PAINTED,
                erased=(1,),
                measure="gs",
            )
        ),
        Stage(Scene("wave", rows=2000, model="forest", members=7)),
        Stage(Scene("penguins", target="sex", model="bagging", variant="neighbours")),
        Stage(Scene("upload"), replace(ODD, name="it's odd.csv")),
    ],
)
def test_the_script_reproduces_the_numbers(stage, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if not stage.world:
        content = stage.upload.content if stage.upload else SAMPLES[stage.scene.source].content()
        (tmp_path / table_name(stage)).write_bytes(content)
    (tmp_path / "reproduce.py").write_text(script(stage), encoding="utf-8")
    runpy.run_path("reproduce.py")
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert {kind: float(mean) for kind, mean in printed.items()} == pytest.approx(
        stage.means, rel=1e-5
    )


def drawn_rows(html):
    for packed in map(base64.b64decode, re.findall(r'data-content="(.*?)"', html)):
        content = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
        if "points" in content:
            start, end = content["points"]["row"]["bytes"]
            yield (end - start) // 4


def test_a_report_has_rows_only_on_request_and_escapes_their_text():
    stage = Stage(Scene("upload", hold=3), ODD)
    plain, full = report(stage), report(stage, with_rows=True)
    assert (list(drawn_rows(plain)), list(drawn_rows(full))) == ([0, 0], [60, 60])
    assert not re.search(r"secret\d", plain)
    assert re.search(r"secret\d", full)
    assert "&lt;/script&gt;&lt;b&gt;y&lt;/b&gt;" in plain
    assert not re.search("<u>p</u>|<b>y</b>|<i>odd", full)
    assert plain.index("On held-out rows") < plain.index("Maps and charts") < plain.index("Caveats")


def test_a_report_on_few_rows_says_what_it_cannot_answer():
    assert "This cannot be answered" in report(Stage(Scene(rows=5)))


def test_the_rows_to_label_are_rows_without_a_target():
    stage = Stage(Scene("churn", batch=5))
    rows, _ = to_label(stage)
    assert rows.customer_id.tolist() == [f"C{row - 1:04}" for row in rows.row]
    assert set(rows.row - 1) <= set(stage.table.unlabelled.index)
    assert len(rows) == 5
