"""How much of a model's aleatoric figure cannot be noise, since some model's loss is lower.

No prediction has a lower expected log loss than the entropy of the truth, nor a lower expected
squared error than its variance. So any model's held-out loss bounds the mean noise from above.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import floor

import numpy as np
from scipy.special import stdtrit

from ...errors import InputError
from ...measures.entropy import entropy
from ...results import Array, Assessment
from ...wording import number, quoted
from ..metrics import MIN_PROBABILITY, losses, standard_error
from ..validation.cross_validation import HeldOut

#: Stricter than 5%, because folds share their training rows. It is divided among the models, of
#: which the one with the lowest loss was picked on these same rows.
_ALPHA = 0.01
#: A smaller share of the aleatoric figure would change nobody's reading of it.
_LEAST_SHARE = 0.05
#: Figures in bits are shown to two decimals, in which a smaller excess would not appear.
_LEAST_BITS = 0.01
#: Bits by which a total may miss the entropy of the prediction, as members are single precision.
_ROUNDING = 1e-3


@dataclass(frozen=True)
class ExcessNoise:
    """One model's aleatoric figure, beside the lowest held-out loss of any model.

    All figures are means over the same held-out rows: in bits, or the target's unit squared.

    Attributes
    ----------
    aleatoric : float
        The noise that the model reports.
    loss : float
        Its log loss, or its squared error in regression.
    best : str
        The name of the model with the lowest loss, which may be this one.
    best_loss : float
        That loss. Up to sampling error, the true noise is no greater.
    share : float
        The share of ``aleatoric`` that is the model's own doing, rounded down to a whole percent.
        It is 0 where that is under 5% or under 0.01 bits, which does not show that the figure is
        right.
    is_bound : bool
        Whether ``share`` is a lower bound at 99% confidence. Otherwise it is an estimate: the rows
        are too few for a bound, but enough to show that another model is better.
    rows : int
        The number of rows that all models have assessed.
    sentence : str
        The finding in words.
    """

    aleatoric: float
    loss: float
    best: str
    best_loss: float
    share: float
    is_bound: bool
    rows: int
    sentence: str

    @property
    def extent(self) -> str:
        """The share in words, such as "at least 40%"."""
        return f"{'at least' if self.is_bound else 'roughly'} {self.share:.0%}"


def excess_noise(held_out: Mapping[str, HeldOut]) -> dict[str, ExcessNoise]:
    """Find how much of each model's aleatoric uncertainty is its own misfit, and not noise.

    Any model's held-out log loss, or squared error in regression, is an upper bound on the true
    mean noise. What a model reports beyond the lowest such loss is its own doing. The difference
    is paired by row, and counted as far as it exceeds sampling error. If none is left but another
    model is clearly better, it is given as an estimate.

    Parameters
    ----------
    held_out : mapping of str to HeldOut
        By the name that the sentences use, two or more results of ``out_of_fold`` on the same rows
        and features, with the default measure. Of partial results, the rows that are done in all
        are used.

    Returns
    -------
    dict of str to ExcessNoise
        The finding about each model.

    See Also
    --------
    diagnose : Ask whether more rows would help.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["xor"].sample(300)
    >>> held = {n: ev.out_of_fold(uq.make_model(n), data.X, data.y) for n in ("linear", "gp")}
    >>> found = ev.excess_noise(held)
    >>> found["linear"].best, found["linear"].share > 0.4, found["gp"].share
    ('gp', True, 0.0)
    """
    done = _common_rows(held_out)
    first = next(iter(held_out.values()))
    y, clusters = first.y[done], first.clusters[done]
    seen = {name: _assessed(name, result, done) for name, result in held_out.items()}
    loss = {name: losses(assessment, y) for name, assessment in seen.items()}
    best = min(loss, key=lambda name: loss[name].mean())
    best_loss, found = float(loss[best].mean()), {}
    alpha, in_bits = _ALPHA / len(seen), bool(first.classes)
    for name, assessment in seen.items():
        noise = float(assessment.aleatoric.mean())
        least = max(_LEAST_SHARE * noise, _LEAST_BITS * in_bits)
        excess = _least_excess(assessment, loss[best], clusters, alpha)
        is_bound = excess > least or not _is_beaten(
            loss[name], loss[best], clusters, alpha, in_bits
        )
        excess = excess if is_bound else noise - best_loss
        share = floor(100 * excess / noise) / 100 if excess > least else 0.0
        own_loss = float(loss[name].mean())
        finding = ExcessNoise(noise, own_loss, best, best_loss, share, is_bound, len(y), "")
        found[name] = replace(finding, sentence=_sentence(name, finding, in_bits))
    return found


def _common_rows(held_out: Mapping[str, HeldOut]) -> Array:
    results = list(held_out.values()) if isinstance(held_out, Mapping) else []
    if len(results) < 2 or not all(isinstance(result, HeldOut) for result in results):
        raise InputError("This needs a dict of two or more results of out_of_fold, by name.")
    first = results[0]
    if not all(
        r.classes == first.classes and np.array_equal(r.y, first.y, equal_nan=True) for r in results
    ):
        raise InputError("The results must be about the same rows, in the same order.")
    done = np.all([result.measured for result in results], axis=0)
    if not done.any():
        raise InputError("No row is done in all of these partial results. Give them the same seed.")
    return done


def _assessed(name: str, result: HeldOut, rows: Array) -> Assessment:
    seen = result.assessment.take(rows)
    if result.classes and np.abs(seen.total - entropy(seen.mean)).mean() > _ROUNDING:
        raise InputError(f"Log loss bounds only the measure 'entropy'. Use it for {quoted(name)}.")
    return seen


def _least_excess(seen: Assessment, bound: Array, clusters: Array, alpha: float) -> float:
    """Compute a lower confidence bound on the mean of the aleatoric figure minus ``bound``.

    Most of a loss's variance comes from rare surprises, and rows that happen to hold none would
    show a low loss with a small error. So the error is at least what the model itself expects.
    """
    count = len(np.unique(clusters))
    if count < 2:
        return 0.0
    excess = seen.aleatoric - bound
    error = max(standard_error(excess, clusters), (_loss_variance(seen).mean() / count) ** 0.5)
    return float(excess.mean() - stdtrit(count - 1, 1 - alpha) * error)


def _is_beaten(own: Array, best: Array, clusters: Array, alpha: float, in_bits: bool) -> bool:
    """Test whether ``best`` holds lower losses, by their likelihood ratio and by a paired t-test.

    The first is not fooled by rows without a surprise, nor the second by a few huge errors.
    """
    count, gain = len(np.unique(clusters)), own - best
    if count < 2 or gain.mean() <= 0:
        return False
    nats = gain.mean() * (np.log(2) if in_bits else 0.5 / own.mean())
    margin = stdtrit(count - 1, 1 - alpha) * standard_error(gain, clusters)
    return bool(count * nats > -np.log(alpha) and gain.mean() > margin)


def _loss_variance(seen: Assessment) -> Array:
    """Compute the variance of each row's loss, were its target drawn as the model says."""
    if seen.mean.ndim == 1:
        return 2 * seen.aleatoric**2  # of a squared Gaussian error
    surprise = -np.log2(np.maximum(seen.mean, MIN_PROBABILITY))
    return (seen.mean * (surprise - seen.total[:, None]) ** 2).sum(axis=1)


def _possessive(name: str) -> str:
    return f"{name}'" if str(name).endswith("s") else f"{name}'s"


def _sentence(name: str, found: ExcessNoise, in_bits: bool) -> str:
    noise, best, loss = found.aleatoric, found.best, found.best_loss
    owner = _possessive(name)
    whose = "its own" if best == name else _possessive(best)
    if in_bits:
        said, bound = f"{noise:.2f} bits", f"{whose} whole log loss is {loss:.2f} bits"
    else:
        said, bound = f"±{number(noise**0.5)}", f"{whose} whole error is ±{number(loss**0.5)}"
    if not found.share:
        return f"{owner} noise shows no clear excess: {said} on held-out rows, where {bound}."
    what = "“noise”" if in_bits else "“noise” variance"
    return (
        f"{found.extent.capitalize()} of {owner} {what} is its own doing: it reports {said} on "
        f"held-out rows, yet {bound}."
    )
