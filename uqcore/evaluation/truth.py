"""A model and a measure, marked against a toy world's truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..data.worlds import World
from ..measures.entropy import entropy
from ..results import Array, Assessment
from ..scales import true_aleatoric
from .rows import check_count, usable_measure
from .scores import log_losses
from .setting import Features, Setting, fresh_seed, make_setting

_POINTS = 2_000
_FAR_POINTS = 500
_FAR = 5.0  # standard deviations from the centre
_NOISIEST = 0.1


@dataclass(frozen=True)
class Scorecard:
    """Means over new points, in the measure's unit; in regression, of standard deviations."""

    #: The mean distance from the true aleatoric uncertainty.
    aleatoric_error: float
    #: The same as a share of the true aleatoric uncertainty's mean.
    relative_error: float
    epistemic_few: float
    epistemic_many: float
    #: ``epistemic_many / epistemic_few``: near 0 if rows cure it, near 1 if they do not.
    epistemic_left: float
    #: At the tenth of the points where the truth is noisiest. Epistemic should be near 0 there.
    overlap_aleatoric: float
    overlap_epistemic: float
    #: How well epistemic uncertainty tells far points from typical ones: 1 always, 0.5 by chance.
    far_auroc: float
    #: In bits, for the model and for the truth itself.
    log_loss: float
    true_log_loss: float
    #: To fit the larger sample and assess 2,000 points.
    seconds: float
    few: int
    many: int


def scorecard(
    model: Any,
    world: World | str,
    *,
    noise: float = 1.0,
    balance: float = 0.5,
    features: Features | None = None,
    known: Sequence[str] | None = None,
    few: int = 50,
    many: int = 2_000,
    measure: str | None = None,
    seed: int = 0,
) -> Scorecard:
    """Fit on ``many`` rows and compare with the truth; fit on ``few`` to see what rows changed.

    ``features`` turns the world's columns into the model's. The truth is that given the ``known``
    columns: by default, those that ``features`` makes use of.
    """
    check_count("few", few, 2)
    check_count("many", many, few)
    setting = make_setting(model, world, noise, balance, features, known)
    classes = setting.world.classes
    measure = usable_measure(model, measure, len(classes))
    points, y = setting.sample(_POINTS, fresh_seed(seed, 1))
    X, truth = setting.seen(points), setting.truth(points)

    started = perf_counter()
    fitted = setting.fit(model, many, seed)
    found = fitted.assess(X, measure)
    seconds = perf_counter() - started
    early = setting.fit(model, few, seed).assess(X, measure).epistemic
    far = fitted.assess(setting.seen(_far(setting, points, seed)), measure).epistemic

    if classes:
        y, ideal = pd.Index(classes).get_indexer(pd.Index(y)), _certain(truth, measure)
    else:
        ideal = Assessment(truth[:, 1], truth[:, 1], np.zeros(_POINTS), truth[:, 0])
    unit = np.asarray if classes else np.sqrt
    noisiness = entropy(truth) if classes else truth[:, 1]
    overlap = noisiness >= np.quantile(noisiness, 1 - _NOISIEST)
    error = float(np.abs(unit(found.aleatoric) - unit(ideal.aleatoric)).mean())
    before, after = float(unit(early).mean()), float(unit(found.epistemic).mean())
    is_far = np.r_[np.zeros(_POINTS), np.ones(_FAR_POINTS)]
    return Scorecard(
        aleatoric_error=error,
        relative_error=_ratio(error, float(unit(ideal.aleatoric).mean())),
        epistemic_few=before,
        epistemic_many=after,
        epistemic_left=_ratio(after, before),
        overlap_aleatoric=float(unit(found.aleatoric[overlap]).mean()),
        overlap_epistemic=float(unit(found.epistemic[overlap]).mean()),
        far_auroc=float(roc_auc_score(is_far, np.r_[found.epistemic, far])),
        log_loss=float(log_losses(found, y).mean()),
        true_log_loss=float(log_losses(ideal, y).mean()),
        seconds=seconds,
        few=few,
        many=many,
    )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _certain(truth: Array, measure: str) -> Assessment:
    """What the measure would say if the truth were known."""
    aleatoric = true_aleatoric(truth, "classification", measure)
    return Assessment(aleatoric, aleatoric, np.zeros(len(truth)), truth)


def _far(setting: Setting, points: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Points in random directions from the centre, along the known columns."""
    known, far = points[setting.known], points[:_FAR_POINTS].copy()
    steps = np.random.default_rng(seed).normal(size=(_FAR_POINTS, known.shape[1]))
    steps *= _FAR / np.linalg.norm(steps, axis=1, keepdims=True)
    far[setting.known] = known.mean().to_numpy() + known.std().to_numpy() * steps
    return far
