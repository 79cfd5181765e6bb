"""The two experiments whose results the manual prints."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from uqcore import MODELS, WORLDS, InputError
from uqcore import evaluation as ev

from .. import plot
from ..state import evaluations
from ..state.analysis import Analysis
from ..state.scene import Scene

Tell = Callable[[str, float], Any]
_TALK: dict[str, dict[str, Any]] = {
    "Forest": {"model": "forest", "variant": "published", "members": 50},
    "DropConnect": {"model": "dropconnect"},
}
_KINDS = ("aleatoric", "epistemic")
_SCORED_WORLDS = ("gaussians", "moons", "rings", "xor", "spirals", "gap", "three", "five")
_SEEDS = 3


def scorecards(cards: dict[str, ev.Scorecard]) -> pd.DataFrame:
    columns = {
        "aleatoric_error": "aleatoric error",
        "epistemic_left": "epistemic left",
        "far_auroc": "far points noticed",
        "log_loss": "log loss",
        "seconds": "seconds",
    }
    rows = {name: [getattr(card, field) for field in columns] for name, card in cards.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=list(columns.values()))


def rejection(analysis: Analysis, tell: Tell) -> tuple[pd.DataFrame, Figure]:
    """The talk's forest against DropConnect, rejecting by each kind of uncertainty."""
    found, rows = {}, []
    for name, settings in _TALK.items():
        job = evaluations.splits(analysis.but(**settings))
        curves = found[name] = ev.rejection_curves(job.finish(partial(tell, name)))
        for kind in _KINDS:
            start, half = curves.curves[kind].mean[[0, len(curves.rejected) // 2]]
            rows.append((name, kind, start, half, curves.areas[kind].mean))
    columns = ["model", "rejecting by", curves.score_name, "at half rejected", "area"]
    chart = plot.rejection(found, height=460, kinds=_KINDS)
    chart.layout.title.text = f"{escape(analysis.data.title)}: {chart.layout.title.text.lower()}"
    return pd.DataFrame(rows, columns=columns), chart


def scoreboard(worlds: list[str], tell: Tell) -> pd.DataFrame:
    """Every model against the truth, averaged over worlds and seeds."""
    worlds = worlds or list(_SCORED_WORLDS)
    if unknown := set(worlds) - set(WORLDS):
        raise InputError(f"There is no world {min(unknown)!r}. Choose from {', '.join(WORLDS)}.")
    tasks = {WORLDS[world].task for world in worlds}
    if len(tasks) > 1:
        raise InputError("Choose worlds with classes or worlds with numbers, not both.")
    names, tables = [name for name in MODELS if MODELS[name].estimator(*tasks)], []
    scenes = [Scene.of(world, seed=seed) for world in worlds for seed in range(_SEEDS)]
    for done, scene in enumerate(scenes):
        tell("Marking the models", done / len(scenes))
        cards = {
            name: evaluations.scorecard(Analysis.of(scene.but(model=name))).advance()
            for name in names
        }
        tables.append(scorecards(cards))
    return pd.concat(tables).groupby(level=0, sort=False).mean().reset_index(names="model")
