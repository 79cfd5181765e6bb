"""The two experiments whose results the manual prints."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from uqcore import MODELS, WORLDS, InputError
from uqcore import evaluation as ev

from ..figures import checks, decisions
from ..figures.charts import Figure
from ..scenes import studies
from ..scenes.scene import Scene
from ..scenes.stage import Stage

Tell = Callable[[str, float], Any]
_TALK: dict[str, dict[str, Any]] = {
    "Forest": {"model": "forest", "variant": "published", "members": 50},
    "DropConnect": {"model": "dropconnect"},
}
_KINDS = ("aleatoric", "epistemic")
_SCORED_WORLDS = ("gaussians", "moons", "rings", "xor", "spirals", "gap", "three", "five")
_SEEDS = 3


def rejection(stage: Stage, tell: Tell) -> tuple[pd.DataFrame, Figure]:
    """The talk's forest against DropConnect, rejecting by each kind of uncertainty."""
    found, rows = {}, []
    for name, settings in _TALK.items():
        job = studies.splits(stage.but(**settings))
        curves = found[name] = ev.rejection_curves(job.finish(partial(tell, name)))
        for kind in _KINDS:
            start, half = curves.curves[kind].mean[[0, len(curves.rejected) // 2]]
            rows.append((name, kind, start, half, curves.areas[kind].mean))
    columns = ["model", "rejecting by", curves.score_name, "at half rejected", "area"]
    chart = decisions.rejection(found, height=460, kinds=_KINDS)
    return pd.DataFrame(rows, columns=columns), chart | {
        "title": f"{stage.title}: {chart['title'].lower()}"
    }


def scoreboard(worlds: list[str], tell: Tell) -> pd.DataFrame:
    """Every model against the truth, averaged over worlds and seeds."""
    worlds = worlds or list(_SCORED_WORLDS)
    if unknown := set(worlds) - set(WORLDS):
        raise InputError(f"There is no world {min(unknown)!r}. Choose from {', '.join(WORLDS)}.")
    tasks = {WORLDS[world].task for world in worlds}
    if len(tasks) > 1:
        raise InputError("Choose worlds with classes or worlds with numbers, not both.")
    names, tables = [name for name in MODELS if MODELS[name].estimator(*tasks)], []
    scenes = [Scene(world, seed=seed) for world in worlds for seed in range(_SEEDS)]
    for done, scene in enumerate(scenes):
        tell("Marking the models", done / len(scenes))
        cards = {
            name: studies.scorecard(Stage(replace(scene, model=name))).advance() for name in names
        }
        tables.append(checks.scoreboard(cards))
    return pd.concat(tables).groupby(level=0, sort=False).mean().reset_index(names="model")
