"""More rows, better features or another model? Learning curves, and flexible models as a check."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..models import MODELS, make_model
from ..results import Array
from .repeats import Stream, Streamed, stream
from .rows import Rows, prepare
from .scores import LOSS_NAMES, Spread, baseline, losses, spread
from .trials import Change, Trial, loss_change, mean_loss, trial
from .verdict import Evidence, Verdict, judge

_FOLDS = 5
_SHARES = np.array([1 / 8, 1 / 4, 1 / 2, 1])
_QUARTER = 1  # its place among the shares
_RIVALS = ("gp", "forest")  # one for smooth patterns, one for sharp ones
_REPEAT_BELOW = 100  # rows


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Curves have one value for each of ``sizes``, and their spread is over the folds."""

    #: "rows", "features", "model" or "unclear", which every early result says.
    verdict: Verdict
    sentence: str
    #: Rows learnt from.
    sizes: Array
    aleatoric: Spread
    epistemic: Spread
    #: "log loss", in bits, or "squared error".
    loss_name: str
    loss: Spread
    #: The loss of each flexible model at the largest size, by title.
    rivals: dict[str, Spread]
    evidence: Evidence
    rows_used: int
    notes: tuple[str, ...]


@Streamed
def diagnose(
    model: Any,
    X: Any,
    y: Any,
    *,
    max_rows: int = 5_000,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[Diagnosis]:
    """Cross-validate with an eighth, a quarter, half and all of the training rows, and conclude."""
    rows = prepare(model, X, y, measure, None, seed, least=20, most=max_rows)
    rng = np.random.default_rng(seed)
    rounds = 2 if len(rows) < _REPEAT_BELOW else 1
    folds = [fold for _ in range(rounds) for fold in rows.folds(_FOLDS, rng)]
    folds = [(rows.shuffled(train, rng), test) for train, test in folds]
    sizes = np.ceil(np.outer([len(train) for train, _ in folds], _SHARES)).astype(int)
    rivals = _rivals(rows)
    jobs = []
    for (train, test), counts in zip(folds, sizes, strict=True):
        jobs += [(rows, train[:count], test) for count in counts]
        jobs += [(rival, train, test) for rival in rivals.values()]
    each = len(_SHARES) + len(rivals)
    plain = [
        losses(baseline(rows.y[train], len(rows.classes), len(test)), rows.y[test])
        for train, test in folds
    ]
    notes = rows.notes
    if len(rows) < len(X):
        notes += ("The verdict is about that sample: the table itself holds more rows.",)

    def summarise(results: list[Trial]) -> Diagnosis:
        curve = [results[i::each] for i in range(len(_SHARES))]
        others = {title: results[i::each] for i, title in enumerate(rivals, len(_SHARES))}
        step = loss_change(curve[-1], curve[_QUARTER])
        evidence = Evidence(
            task=rows.task,
            loss=mean_loss(curve[-1]),
            baseline_loss=float(np.concatenate(plain[: len(curve[-1])]).mean()),
            from_rows=Change(step.mean / 2, step.low / 2, step.high / 2),
            from_models={title: loss_change(own, curve[-1]) for title, own in others.items()},
            events=_events(rows),
        )
        early: tuple[Verdict, str] = "unclear", "The evidence is still coming in."
        verdict, sentence = judge(evidence) if len(results) == len(jobs) else early
        by_fold = list(zip(*curve, strict=True))
        return Diagnosis(
            verdict=verdict,
            sentence=sentence,
            sizes=sizes.mean(axis=0).round().astype(int),
            aleatoric=spread([[fit.aleatoric for fit in fold] for fold in by_fold]),
            epistemic=spread([[fit.epistemic for fit in fold] for fold in by_fold]),
            loss_name=LOSS_NAMES[rows.task],
            loss=spread([[fit.losses.mean() for fit in fold] for fold in by_fold]),
            rivals={name: spread([f.losses.mean() for f in own]) for name, own in others.items()},
            evidence=evidence,
            rows_used=len(rows),
            notes=notes,
        )

    return stream(trial, jobs, summarise, every=each)


def _rivals(rows: Rows) -> dict[str, Rows]:
    """The same rows under each flexible model that is not the one being diagnosed."""
    rivals = {}
    for name in _RIVALS:
        rival = make_model(name, rows.task, random_state=rows.model.random_state)
        if type(rival) is not type(rows.model) or rival.get_params() != rows.model.get_params():
            rivals[MODELS[name].title] = replace(rows, model=rival, measure=rival.default_measure)
    return rivals


def _events(rows: Rows) -> int:
    different = rows.y[np.unique(rows.groups, return_index=True)[1]]
    if not rows.classes:
        return len(different) // 2
    return len(different) - int(np.bincount(different).max())
