"""Acting on a workspace as a page would."""

from app.state.scene import Scene
from app.state.sources import Upload
from app.state.workspace import Workspace
from uqcore import WORLDS
from uqcore.data.writing import csv_bytes


def as_table(world, rows):
    data = WORLDS[world].sample(rows)
    return Upload(f"{world}.csv", csv_bytes(data.X.assign(y=data.y)))


def opened(*source, **settings):
    ws = Workspace()
    assert ws.open(Scene.of(*source, **settings)), ws.problem
    return ws


def paint(x, y, opens=True, brush=1):
    return {"op": "paint", "at": [x, y], "brush": brush, "opens": opens}


def edits(ws, *gestures):
    address = {"workspace": "own", "frame": ws.frame()}
    return [gesture | address | {"n": n} for n, gesture in enumerate(gestures, 1)]


def do(ws, *gestures):
    ws.receive(edits(ws, *gestures))
