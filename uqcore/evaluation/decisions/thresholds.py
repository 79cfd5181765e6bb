"""Thresholds on an uncertainty, chosen for a share of cases, a target score or the least cost."""

from collections.abc import Callable

import numpy as np

from ...errors import InputError
from ...results import Array, Task
from ..metrics import SCORE_NAMES
from .pooling import Pool

SHARE_TOLERANCE = 0.02  # thresholds come in steps, so a share is seldom met exactly
_MIN_KEPT = 0.1  # a target met on a smaller share of the cases is more likely luck
_ROUNDING = 1e-9  # relative; a target met exactly must not be missed by floating-point error

#: Takes, for each candidate threshold, the share of rows kept and the kept rows' summed losses,
#: divided by the number of all rows. Returns the index of the threshold to use, and whether it
#: meets the aim.
Aim = Callable[[Array, Array], tuple[int, bool]]


def for_share(share: float) -> Aim:
    """Come as close as ties allow to handing over that share."""
    if not 0 <= share <= 1:
        raise InputError(f"The share to hand over is between 0 and 1, not {share!r}.")

    def aim(kept: Array, _: Array) -> tuple[int, bool]:
        miss = np.abs(1 - kept - share)
        return int(miss.argmin()), bool(miss.min() <= SHARE_TOLERANCE)

    return aim


def for_target(target: float, task: Task) -> Aim:
    """Keep as many rows as the accuracy or RMSE allows. The losses are 0-1 or squared errors."""
    if not 0 <= target <= (1 if task == "classification" else np.inf):
        raise InputError(f"The {SCORE_NAMES[task]} cannot be {target!r}.")

    def aim(kept: Array, losses: Array) -> tuple[int, bool]:
        error = (losses / np.maximum(kept, _MIN_KEPT))[kept >= _MIN_KEPT]
        met = error <= (1 - target if task == "classification" else target**2) * (1 + _ROUNDING)
        return int(met.argmax() if met.any() else error.argmin()), bool(met.any())

    return aim


def for_cost(review: float) -> Aim:
    """Minimise the cost of the reviews plus the losses, which are costs too."""
    return lambda kept, losses: (int((losses + review * (1 - kept)).argmin()), True)


def choose(aim: Aim, uncertainty: Array, losses: Array) -> tuple[float, bool]:
    """Choose among all distinct thresholds, from keeping all rows (inf) to none (-inf)."""
    order = uncertainty.argsort()
    ordered, rows = uncertainty[order], len(order)
    inner = np.flatnonzero(np.diff(ordered))[::-1]
    thresholds, kept = np.r_[np.inf, ordered[inner], -np.inf], np.r_[rows, inner + 1, 0]
    cut, reachable = aim(kept / rows, np.r_[0, losses[order].cumsum()][kept] / rows)
    return float(thresholds[cut]), reachable


def validated(aim: Aim, pool: Pool, uncertainty: Array, losses: Array) -> tuple[float, bool, Array]:
    """Choose on all rows. Also say which rows are kept by a threshold that other rows chose."""
    threshold, reachable = choose(aim, uncertainty, losses)
    kept = uncertainty <= threshold
    if np.isfinite(threshold):  # keeping all cases, or none, involves no choice to validate
        for train, test in pool.folds:
            kept[test] = uncertainty[test] <= choose(aim, uncertainty[train], losses[train])[0]
    return threshold, reachable, kept
