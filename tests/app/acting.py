"""Acting on a workspace as a page would."""

from app.state.scene import Scene
from app.state.workspace import Workspace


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
