"""Evaluations that fit many models, as jobs. Visitors share those of unedited built-in data."""

from functools import partial
from typing import Any

import pandas as pd

from uqcore import MODELS, InputError
from uqcore import evaluation as ev
from uqcore.data.features import Feature, FeatureSet, add_noise
from uqcore.evaluation.synthetic.observed_world import ObservedWorld
from uqcore.evaluation.synthetic.true_losses import NewPoints

from .analysis import Analysis
from .cache import cached
from .data import column_features
from .jobs import Job, in_one_step
from .model import RIVALS, STACK

#: By each family's title. It is empty until all rows are assessed.
Excesses = dict[str, ev.ExcessNoise]

#: A stack fits three families, so it labels in fewer turns once there is a full budget to divide.
_ROWS_FOR_LARGER_BATCH, _LARGER_BATCH = 100, 12
#: Likewise its learning curves have three points, once a sixteenth of the rows is worth a fit.
_ROWS_FOR_SHORT_CURVES, _SHORT_CURVES = 500, (1 / 16,)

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


def _after[T](jobs: list[Job[Any]], weight: float, meanwhile: T) -> ev.Stream[T]:
    """Finish other jobs, as the first part of a stream."""
    for job in jobs:
        while job.fraction < 1:
            job.step()
            if (fraction := sum(each.fraction for each in jobs) / len(jobs)) < 1:
                yield weight * fraction, meanwhile


@_job
def diagnosis(analysis: Analysis) -> Job[ev.Diagnosis | None]:
    """From a world's truth where it has one. Otherwise None, until the rows are assessed."""
    if has_truth(analysis):
        more = {"rows": analysis.scene.data.rows, "measure": analysis.model.measure}
        return _on_world(analysis, ev.diagnose_world, **more)
    return Job(partial(_diagnoses, analysis.detached("data", "model")))


def _diagnoses(analysis: Analysis) -> ev.Stream[ev.Diagnosis | None]:
    """On a table, a Gaussian process is too weak a check: its misfit would pass for noise."""
    jobs, more = [held_out(analysis)], dict[str, Any]()
    if not analysis.data.world:
        more["rivals"] = (STACK, "forest")
        jobs += [] if analysis.model.is_stack else [held_out(_plain_stack(analysis))]
    if _is_stack_on(analysis, _ROWS_FOR_SHORT_CURVES):
        more["shares"] = _SHORT_CURVES
    yield from _after(jobs, 0.5, None)
    curves = _on_rows(analysis, ev.diagnose, held_out=[job.advance() for job in jobs], **more)
    for fraction, found in curves.start():
        yield (1 + fraction) / 2, found


def tries_features(analysis: Analysis) -> Analysis:
    """That takes three fits for each feature, so a forest stands in for the stack."""
    forest = {"model": "forest", "variant": None, "members": None}
    return analysis.but(**forest) if analysis.model.is_stack else analysis


@_job
def effects(analysis: Analysis) -> Job[ev.FeatureEffects]:
    data = analysis.data
    unused = [f for f in column_features(data.columns) if f not in data.features]
    candidates = FeatureSet(unused, data.rows.X)(data.rows.X)
    return _on_rows(tries_features(analysis), ev.feature_effects, candidates=candidates)


def _plain_stack(analysis: Analysis) -> Analysis:
    return analysis.but(measure="entropy").with_families()


@cached()
def excess_noise(analysis: Analysis, families: tuple[str, ...]) -> Job[Excesses]:
    """It costs nothing until it is advanced, and shares its fits with ``held_out``.

    A single family is checked against the stack with its usual members.
    """
    own = analysis.detached("data", "model").but(measure="entropy")
    models = [own.but(model=name) for name in families]
    return Job(partial(_excesses, models if models[1:] else [*models, _plain_stack(own)]))


def _excesses(models: list[Analysis]) -> ev.Stream[Excesses]:
    jobs = {MODELS[each.model.family].title: held_out(each) for each in models}
    yield from _after(list(jobs.values()), 1, Excesses())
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


def _observed(analysis: Analysis) -> dict[str, Any]:
    """How the scene sees its world."""
    data, settings = analysis.data, analysis.scene.data
    known = data.own_inputs
    if not known:
        raise InputError("To compare with the truth, switch on one of the world's own features.")
    seed = settings.seed if any(feature.kind == "noise" for feature in data.features) else 0
    return {
        "noise": settings.noise,
        "balance": settings.balance,
        "features": partial(_as_features, data.design, data.features, seed),
        "known": known,
    }


def _on_world(analysis: Analysis, call: Any, **more: Any) -> Job[Any]:
    """These draw rows of their own, so the scene's painting plays no part."""
    model, world = analysis.model.estimator, analysis.data.world
    more |= _observed(analysis) | {"seed": analysis.scene.data.seed}
    return Job(partial(in_one_step, partial(call, model, world, **more)))


def has_truth(analysis: Analysis) -> bool:
    """Whether the rows are a world's own, and the best that their features allow is known."""
    data = analysis.data
    if not data.world or data.is_edited:
        return False
    return data.sees_its_inputs and not set(data.columns).isdisjoint(data.design.inputs)


@cached(shared=True)
def new_points(analysis: Analysis) -> NewPoints:
    assert analysis.data.world
    return NewPoints(ObservedWorld(analysis.data.world, **_observed(analysis)))


@_job
def scorecard(analysis: Analysis) -> Job[ev.Scorecard]:
    return _on_world(analysis, ev.scorecard, measure=analysis.model.measure)


@_job
def best_in_family(analysis: Analysis) -> Job[ev.Ideal]:
    return _on_world(analysis, ev.best_in_family)
