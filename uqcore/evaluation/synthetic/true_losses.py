"""What limits a model in a toy world, where its loss on new points and the noise are both known."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.worlds import World
from ...input_checks import check_count
from ...results import Array, Assessment
from ...wording import listed
from ..diagnosis.fold_losses import Change
from ..diagnosis.learning_curves import RIVALS, Diagnosis, other_models
from ..diagnosis.verdict import MORE_ROWS, Evidence, Verdict, judge, loss_in_words
from ..metrics import LOSS_NAMES, MIN_PROBABILITY, spread
from .observed_world import (
    TEST_POINTS,
    TEST_STREAM,
    Features,
    ObservedWorld,
    fresh_seed,
    observe_world,
    size_notes,
)

_MULTIPLES = (1, 2, 5, MORE_ROWS)  # of the rows: about even steps on a log scale


class NewPoints:
    """Points that no model was fitted on, with their truth. They are the same for every seed."""

    def __init__(self, observed: ObservedWorld) -> None:
        world = observed.world
        points, _ = observed.sample(TEST_POINTS, fresh_seed(0, TEST_STREAM))
        self.task, self.X, self.truth = world.task, observed.seen(points), observed.truth(points)
        self.noise = self._loss(self._best(self.truth))
        self.baseline_loss = self._loss(self._best(self.truth).mean(axis=0))
        self.hidden = [column for column in world.columns if column not in observed.known]
        every = replace(observed, known=list(world.columns))
        whole = every.truth(points) if self.hidden else self.truth
        self.least_noise = self._loss(self._best(whole), whole)

    def _best(self, truth: Array) -> Array:
        return truth[:, 0] if self.task == "regression" else truth

    def _loss(self, predicted: Array, truth: Array | None = None) -> float:
        """Compute the expected log loss or squared error, which needs no drawn target."""
        truth = self.truth if truth is None else truth
        if self.task == "regression":
            return float(np.mean((predicted - truth[:, 0]) ** 2 + truth[:, 1]))
        surprise = -np.log2(np.maximum(predicted, MIN_PROBABILITY))
        return float((truth * surprise).sum(axis=1).mean())

    def loss(self, found: Assessment) -> float:
        return self._loss(found.mean)

    def evidence(self, fitted: Any) -> Evidence:
        """Without a further fit: no gain is shown, and none exceeds the loss above the noise."""
        loss = self.loss(fitted.assess(self.X))
        gain = Change(0, 0, loss - self.noise)
        return Evidence(self.task, loss, self.baseline_loss, gain, {}, TEST_POINTS, self.noise)

    def judge(self, evidence: Evidence) -> tuple[Verdict, str]:
        """Judge as on a table, and name a column that is switched off but would cut the noise."""
        verdict, sentence = judge(evidence)
        if verdict == "features" and judge(replace(evidence, noise=self.least_noise))[0] != verdict:
            _, least = loss_in_words(self.least_noise, self.task)
            sentence += f" With {listed(self.hidden)}, only {least} would be left."
        return verdict, sentence


def diagnose_world(
    model: Any,
    world: World | str,
    rows: int,
    *,
    noise: float = 1.0,
    balance: float = 0.5,
    features: Features | None = None,
    known: Sequence[str] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Diagnosis:
    """Diagnose a model in a toy world, by drawing up to ten times its rows and trying them.

    Losses are expected values under the truth, at 2,000 new points. The rules of the verdict are
    those of ``diagnose``, but nothing is extrapolated, and any number of rows will do.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    world : World or str
        A toy world, or its key in ``uqcore.WORLDS``.
    rows : int
        The number of rows that the model has now.
    noise : float, default 1.0
        The world's noise, as a multiple of its usual level.
    balance : float, default 0.5
        The class balance, as in ``World.sample``.
    features : callable, optional
        Turns a DataFrame of the world's columns into the model's features.
    known : sequence of str, optional
        The columns that the truth is conditioned on. By default, those that ``features`` uses.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    seed : int, default 0
        Fixes the rows drawn, and seeds a model that has no seed of its own.

    Returns
    -------
    Diagnosis
        Its curves start at ``rows``, and each point is a single fit.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> [ev.diagnose_world(uq.make_model("gp"), "moons", n).verdict for n in (20, 1000)]
    ['rows', 'features']
    """
    check_count("rows", rows, 2)
    observed = observe_world(model, world, noise, balance, features, known)
    new = NewPoints(observed)
    fits = [observed.fit(model, rows * times, seed) for times in _MULTIPLES]
    found = [fit.assess(new.X, measure) for fit in fits]
    losses = [new.loss(each) for each in found]
    rivals = {
        title: new.loss(observed.fit(rival, rows, seed).assess(new.X))
        for title, rival in other_models(model, RIVALS).items()
    }
    evidence = new.evidence(fits[0])

    def gain(loss: float) -> Change:
        return Change(*[evidence.loss - loss] * 3)

    gains = {title: gain(loss) for title, loss in rivals.items()}
    evidence = replace(evidence, from_rows=gain(losses[-1]), from_models=gains)
    verdict, sentence = new.judge(evidence)
    return Diagnosis(
        verdict=verdict,
        sentence=sentence,
        sizes=np.array([fit.n_rows_ for fit in fits]),
        aleatoric=spread([[each.aleatoric.mean() for each in found]]),
        epistemic=spread([[each.epistemic.mean() for each in found]]),
        loss_name=LOSS_NAMES[model.task],
        loss=spread([losses]),
        rivals={title: spread([loss]) for title, loss in rivals.items()},
        evidence=evidence,
        rows_used=rows,
        notes=size_notes(fits[-1], MORE_ROWS * rows),
    )
