"""Evaluations that fit many models, as jobs. Visitors share those of unedited built-in data."""

from functools import partial
from typing import Any

import pandas as pd

from uqcore import MODELS, InputError
from uqcore import evaluation as ev
from uqcore.data.features import Feature, FeatureSet, add_noise

from .analysis import Analysis
from .cache import cached
from .data import column_features
from .jobs import Job, in_one_step
from .model import RIVALS, STACK

#: By each family's title. It is empty until all rows are assessed.
Excesses = dict[str, ev.ExcessNoise]

#: A stack fits three families, so it labels in fewer turns once there is a full budget to divide.
_ROWS_FOR_LARGER_BATCH, _LARGER_BATCH = 100, 12

_job = cached(keep=RIVALS, shared=True)


def _on_rows(analysis: Analysis, call: Any, **more: Any) -> Job[Any]:
    data, model = analysis.data, analysis.model
    more |= {"measure": model.measure, "seed": analysis.scene.data.seed} | data.splitting
    return Job(partial(call.stream, model.estimator, data.X, data.rows.y, **more))


def _is_stack_on(analysis: Analysis, rows: int) -> bool:
    return analysis.model.is_stack and len(analysis.data.X) >= rows


@_job
def held_out(analysis: Analysis) -> Job[ev.HeldOut]:
    return _on_rows(analysis, ev.out_of_fold, classes=analysis.data.classes or None)


@_job
def splits(analysis: Analysis) -> Job[ev.Splits]:
    """For the talk's experiment, which repeats 70/30 splits."""
    return _on_rows(analysis, ev.repeated_splits, classes=analysis.data.classes or None)


@_job
def simulation(analysis: Analysis) -> Job[ev.Simulation]:
    classes = analysis.data.classes or None
    batch = _LARGER_BATCH if _is_stack_on(analysis, _ROWS_FOR_LARGER_BATCH) else None
    return _on_rows(analysis, ev.simulate_labelling, classes=classes, batch=batch)


@_job
def diagnosis(analysis: Analysis) -> Job[ev.Diagnosis]:
    """On a table, a Gaussian process is too weak a check: its misfit would pass for noise."""
    rivals = {} if analysis.data.world else {"rivals": (STACK, "forest")}
    return _on_rows(analysis, ev.diagnose, **rivals)


@_job
def effects(analysis: Analysis) -> Job[ev.FeatureEffects]:
    data = analysis.data
    unused = [f for f in column_features(data.columns) if f not in data.features]
    candidates = FeatureSet(unused, data.rows.X)(data.rows.X)
    return _on_rows(analysis, ev.feature_effects, candidates=candidates)


@cached()
def excess_noise(analysis: Analysis, families: tuple[str, ...]) -> Job[Excesses]:
    """It costs nothing until it is advanced, and shares its fits with ``held_out``.

    A single family is checked against the stack with its usual members.
    """
    own = analysis.detached("data", "model").but(measure="entropy")
    models = [own.but(model=name) for name in families]
    return Job(partial(_excesses, models if models[1:] else [*models, own.with_families()]))


def _excesses(models: list[Analysis]) -> ev.Stream[Excesses]:
    jobs = {MODELS[each.model.family].title: held_out(each) for each in models}
    for job in jobs.values():
        while job.fraction < 1:
            job.step()
            if (fraction := sum(each.fraction for each in jobs.values()) / len(jobs)) < 1:
                yield fraction, {}
    yield 1.0, ev.excess_noise({title: job.advance() for title, job in jobs.items()})


def against_the_stack(analysis: Analysis) -> Job[Excesses] | None:
    """For another model on a table. A world has its truth to compare with."""
    if analysis.data.world or analysis.model.is_stack:
        return None
    return excess_noise(analysis, (analysis.model.family,))


def own_doing(analysis: Analysis, found: Excesses) -> ev.ExcessNoise | None:
    """The finding about the scene's model, if some of its noise was shown to be its own doing."""
    own = found.get(MODELS[analysis.model.family].title)
    return own if own and own.share else None


def _as_features(
    design: FeatureSet, features: tuple[Feature, ...], seed: int, points: pd.DataFrame
) -> pd.DataFrame:
    return design(add_noise(points, features, seed))


def _on_world(analysis: Analysis, call: Any, **more: Any) -> Job[Any]:
    """These draw rows of their own, so the scene's rows and painting play no part."""
    data, settings = analysis.data, analysis.scene.data
    known = [column for column in data.columns if column in data.design.inputs]
    if not known:
        raise InputError("To compare with the truth, switch on one of the world's own features.")
    more |= {
        "noise": settings.noise,
        "balance": settings.balance,
        "features": partial(_as_features, data.design, data.features, settings.seed),
        "known": known,
        "seed": settings.seed,
    }
    return Job(partial(in_one_step, partial(call, analysis.model.estimator, data.world, **more)))


@_job
def scorecard(analysis: Analysis) -> Job[ev.Scorecard]:
    return _on_world(analysis, ev.scorecard, measure=analysis.model.measure)


@_job
def best_in_family(analysis: Analysis) -> Job[ev.Ideal]:
    return _on_world(analysis, ev.best_in_family)
