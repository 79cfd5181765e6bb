"""Held-out results whose predictions are given, so that the right answer is known."""

import numpy as np
import pandas as pd

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.metrics import errors


def assessed(mean, variance=None):
    """Class probabilities with their entropy, or values with their variance."""
    mean = np.asarray(mean, dtype=float)
    total = uq.decompose(mean[None]).total if variance is None else variance + 0 * mean
    return uq.Assessment(total, total, 0 * total, mean)


def held_out(found, y, *, folds=None, subjects=None, forward=False, classes=None):
    rows = np.arange(len(y))
    clusters = rows if subjects is None else subjects
    if folds is None:
        folds = rows * 5 // len(y) if forward else clusters % 5
    wrong = errors(found, y)
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    names = tuple(classes or "ABCDEFGHIJ"[: found.mean.shape[1]]) if found.mean.ndim > 1 else ()
    return ev.HeldOut(
        task="classification" if names else "regression",
        classes=names,
        assessment=found,
        done=rows >= 0,
        y=y,
        baseline_errors=wrong,
        baseline_log_losses=wrong,
        clusters=clusters,
        unfamiliar=pd.DataFrame(),
        rows_fitted=len(y),
        notes=(),
        measure="entropy" if names else "variance",
        seed=0,
        each=tuple(ev.Split(t, y[t], found.take(t), wrong[t], None, clusters[t]) for t in tests),
        model=None,
        scheme=ev.Scheme(None if subjects is None else "patient", "day" if forward else None),
        shuffled=None,
    )


def drawn(rows, shares, seed=0, apart=2.0):
    """Labels, and their exact probabilities given a Gaussian signal for each class."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), rows, p=shares)
    signal = rng.normal(size=(rows, len(shares))) + apart * np.eye(len(shares))[y]
    odds = np.exp(apart * signal) * shares
    return odds / odds.sum(axis=1, keepdims=True), y
