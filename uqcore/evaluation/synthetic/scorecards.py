"""Score a model and a measure against a toy world's truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ...data.worlds import World
from ...input_checks import check_count
from ...measures.entropy import entropy
from ...results import Array, Assessment
from ...scales import true_aleatoric
from ..metrics import log_losses
from .observed_world import (
    TEST_POINTS,
    TEST_STREAM,
    Features,
    ObservedWorld,
    fresh_seed,
    observe_world,
    size_notes,
)

_FAR_POINTS = 500  # enough to keep the standard error of an AUROC near 0.01
_FAR = 5.0  # standard deviations from the centre: well outside the rows
_NOISIEST = 0.1  # the share of the test points that stands for the overlap of the classes


@dataclass(frozen=True)
class Scorecard:
    """A model's uncertainty against a toy world's truth, averaged over 2,000 new points.

    Uncertainties are in the measure's unit; in regression they are standard deviations.

    Attributes
    ----------
    aleatoric_error : float
        The mean absolute difference from the true aleatoric uncertainty.
    relative_error : float
        The same as a share of the true aleatoric uncertainty's mean.
    epistemic_few : float
        Mean epistemic uncertainty after fitting on ``few`` rows.
    epistemic_many : float
        The same after ``many`` rows.
    epistemic_left : float
        ``epistemic_many / epistemic_few``: near 0 if rows remove it, near 1 if they do not.
    overlap_aleatoric : float
        Mean aleatoric uncertainty at the tenth of the points where the truth is noisiest.
    overlap_epistemic : float
        Mean epistemic uncertainty there, which should be near 0.
    far_auroc : float
        How well epistemic uncertainty separates distant points from typical ones: 1 is perfect
        and 0.5 is chance.
    log_loss : float
        The model's log loss, in bits.
    true_log_loss : float
        The log loss of the true distribution, in bits.
    seconds : float
        The time to fit on ``many`` rows and assess the new points.
    few : int
        The rows of the small fit.
    many : int
        The rows of the large fit.
    notes : tuple of str
        A sentence if the model's own ``max_rows`` limited the large fit.
    """

    aleatoric_error: float
    relative_error: float
    epistemic_few: float
    epistemic_many: float
    epistemic_left: float
    overlap_aleatoric: float
    overlap_epistemic: float
    far_auroc: float
    log_loss: float
    true_log_loss: float
    seconds: float
    few: int
    many: int
    notes: tuple[str, ...]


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
    """Score a model's uncertainty against the known truth of a toy world.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    world : World or str
        A toy world, or its key in ``uqcore.WORLDS``.
    noise : float, default 1.0
        The world's noise, as a multiple of its usual level.
    balance : float, default 0.5
        The class balance, as in ``World.sample``.
    features : callable, optional
        Turns a DataFrame of the world's columns into the model's features.
    known : sequence of str, optional
        The columns that the truth is conditioned on. By default, those that ``features`` uses.
    few : int, default 50
        The rows of a small fit, which shows how much epistemic uncertainty more rows remove.
    many : int, default 2000
        The rows of the fit that is scored. The model's own ``max_rows`` applies if it is less.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    seed : int, default 0
        Fixes the rows drawn, and seeds a model that has no seed of its own.

    Returns
    -------
    Scorecard
        Errors of the aleatoric part, and checks on the epistemic part.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> card = ev.scorecard(uq.make_model("linear"), "gaussians")
    >>> card.aleatoric_error < 0.05, card.epistemic_many < card.epistemic_few
    (True, True)
    """
    check_count("few", few, 2)
    check_count("many", many, few)
    observed = observe_world(model, world, noise, balance, features, known)
    classes = observed.world.classes
    measure = model.check_measure(measure, len(classes))
    points, y = observed.sample(TEST_POINTS, fresh_seed(seed, TEST_STREAM))
    X, truth = observed.seen(points), observed.truth(points)

    started = perf_counter()
    fitted = observed.fit(model, many, seed)
    found = fitted.assess(X, measure)
    seconds = perf_counter() - started
    early = observed.fit(model, few, seed).assess(X, measure).epistemic
    far = fitted.assess(observed.seen(_far(observed, points, seed)), measure).epistemic

    if classes:
        y, ideal = pd.Index(classes).get_indexer(pd.Index(y)), _certain(truth, measure)
    else:
        ideal = Assessment(truth[:, 1], truth[:, 1], np.zeros(TEST_POINTS), truth[:, 0])
    unit = np.asarray if classes else np.sqrt
    noisiness = entropy(truth) if classes else truth[:, 1]
    overlap = noisiness >= np.quantile(noisiness, 1 - _NOISIEST)
    error = float(np.abs(unit(found.aleatoric) - unit(ideal.aleatoric)).mean())
    before, after = float(unit(early).mean()), float(unit(found.epistemic).mean())
    is_far = np.r_[np.zeros(TEST_POINTS), np.ones(_FAR_POINTS)]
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
        few=min(few, fitted.n_rows_),
        many=fitted.n_rows_,
        notes=size_notes(fitted, many),
    )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _certain(truth: Array, measure: str) -> Assessment:
    """Compute what the measure would report if the truth were known."""
    aleatoric = true_aleatoric(truth, "classification", measure)
    return Assessment(aleatoric, aleatoric, np.zeros(len(truth)), truth)


def _far(observed: ObservedWorld, points: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Draw distant points in random directions from the centre, along the known columns."""
    known, far = points[observed.known], points[:_FAR_POINTS].copy()
    steps = np.random.default_rng(seed).normal(size=(_FAR_POINTS, known.shape[1]))
    steps *= _FAR / np.linalg.norm(steps, axis=1, keepdims=True)
    far[observed.known] = known.mean().to_numpy() + known.std().to_numpy() * steps
    return far
