"""What removing each feature, or adding each candidate, does to loss and uncertainty."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.features import importances
from ..data.words import listed, quoted
from ..errors import InputError
from ..results import Array
from .repeats import Stream, Streamed, stream
from .rows import Rows, as_frame, check_count, prepare
from .scores import LOSS_NAMES, Spread, number, spread
from .trials import Change, Trial, loss_change, mean_loss, trial

_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Effect:
    """Each figure is its value after the change less its value before."""

    feature: Any
    aleatoric: Spread
    epistemic: Spread
    #: With bounds that hold at 95% for all features of the table together.
    loss: Change
    #: Whether those bounds exclude no change.
    clear: bool


@dataclass(frozen=True, eq=False)
class FeatureEffects:
    """The features whose removal hurts most, and the candidates that help most, come first."""

    removed: tuple[Effect, ...]
    added: tuple[Effect, ...]
    #: With the features as they are.
    aleatoric: Spread
    epistemic: Spread
    loss_name: str
    loss: float
    sentence: str
    rows_used: int
    notes: tuple[str, ...]


@Streamed
def feature_effects(
    model: Any,
    X: Any,
    y: Any,
    candidates: Any = None,
    *,
    max_features: int = 10,
    max_rows: int = 2_000,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[FeatureEffects]:
    """Refit without each feature, and with each column of ``candidates``, on the same folds.

    ``candidates`` has the rows of ``X`` in the same order. Of more than ``max_features`` features,
    or candidates, a quick forest picks the ones to try.
    """
    check_count("max_features", max_features, 1)
    rows = prepare(model, X, y, measure, None, seed, least=20, most=max_rows)
    extra = _aligned(candidates, len(X), rows)
    names, width = [*rows.X.columns, *extra.columns], rows.X.shape[1]
    table = pd.concat([rows.X.reset_index(drop=True), extra], axis=1, ignore_index=True)
    both, used, notes = replace(rows, X=table), list(range(width)), rows.notes
    tried: list[int] = []
    for noun, first, end in (("features", 0, width), ("candidates", width, len(names))):
        columns = np.arange(first, end)
        if len(columns) > max_features:
            notes += (f"Of {len(columns):,} {noun}, the {max_features} most promising were tried.",)
            promise = importances(table.iloc[:, :end], rows.y, rows.task, seed)[columns]
            columns = columns[np.argsort(-promise, kind="stable")[:max_features]]
        tried += columns.tolist()
    variants = [used] + [sorted(set(used) ^ {column}) for column in tried]
    folds = rows.folds(_FOLDS, np.random.default_rng(seed))
    jobs = [(both, columns, train, test) for train, test in folds for columns in variants]

    def summarise(results: list[Trial]) -> FeatureEffects:
        plain, *changed = (results[i :: len(variants)] for i in range(len(variants)))
        effects = {
            column: _effect(names[column], plain, own, 0.025 / len(names))
            for column, own in zip(tried, changed, strict=True)
            if own
        }
        ranked = sorted(effects, key=lambda column: effects[column].loss.mean)
        removed = tuple(effects[column] for column in reversed(ranked) if column < width)
        added = tuple(effects[column] for column in ranked if column >= width)
        loss, loss_name = mean_loss(plain), LOSS_NAMES[rows.task]
        sentence = "The evidence is still coming in."
        if len(results) == len(jobs):
            sentence = _sentence(removed, added, loss_name, loss)
        return FeatureEffects(
            removed=removed,
            added=added,
            aleatoric=spread([fit.aleatoric for fit in plain]),
            epistemic=spread([fit.epistemic for fit in plain]),
            loss_name=loss_name,
            loss=loss,
            sentence=sentence,
            rows_used=len(rows),
            notes=notes,
        )

    return stream(_with_columns, jobs, summarise)


def _aligned(candidates: Any, count: int, rows: Rows) -> pd.DataFrame:
    if candidates is None or 0 in np.shape(candidates)[1:]:
        return pd.DataFrame(index=range(len(rows)))
    frame = as_frame(candidates)
    if len(frame) != count:
        raise InputError(f"The candidates have {len(frame):,} rows, the features {count:,}.")
    return frame.iloc[rows.positions].reset_index(drop=True)


def _with_columns(rows: Rows, columns: list[int], train: Array, test: Array) -> Trial:
    X = rows.X.iloc[:, columns] if columns else pd.DataFrame(np.zeros(len(rows)))
    return trial(replace(rows, X=X), train, test)


def _effect(name: Any, before: list[Trial], after: list[Trial], risk: float) -> Effect:
    pairs, loss = list(zip(before, after, strict=False)), loss_change(before, after, risk)
    return Effect(
        feature=name,
        aleatoric=spread([b.aleatoric - a.aleatoric for a, b in pairs]),
        epistemic=spread([b.epistemic - a.epistemic for a, b in pairs]),
        loss=loss,
        clear=loss.low > 0 or loss.high < 0,
    )


def _sentence(
    removed: tuple[Effect, ...], added: tuple[Effect, ...], loss_name: str, loss: float
) -> str:
    def move(effect: Effect) -> str:
        return f"the held-out {loss_name} from {number(loss)} to {number(loss + effect.loss.mean)}"

    found = []
    if helpful := [effect for effect in added if effect.loss.high < 0]:
        found.append(f"Adding {quoted(helpful[0].feature)} cuts {move(helpful[0])}.")
        if helpful[1:]:
            found.append(f"Also of help: {listed(effect.feature for effect in helpful[1:])}.")
    elif added:
        found.append("No single candidate clearly helps.")
    if needed := [effect for effect in removed if effect.loss.low > 0]:
        found.append(
            f"The model leans most on {quoted(needed[0].feature)}: removing it raises "
            f"{move(needed[0])}."
        )
    else:
        found.append("No single feature is clearly needed; features may stand in for each other.")
    if harmful := [effect.feature for effect in reversed(removed) if effect.loss.high < 0]:
        found.append(f"The model does better without {listed(harmful)}.")
    return " ".join(found)
