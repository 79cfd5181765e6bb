"""Members of several families, weighted and calibrated on held-out rows.

Members of one family cannot see that the family is wrong, and report its misfit as noise. Members
of different families disagree there instead.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...blocks import in_parallel
from ...data.structure import Structure
from ...results import Array, Assessment, SplitAssessment
from ..base import Classifier, Regressor
from ..ensemble import Ensemble, Parts
from ..folds import FOLDS, held_out_rows, later_rows
from ..gp.softmax import to_probabilities
from ..logits import class_ranks
from ..losses import Objective
from ..noise import Noise, shallow_trees
from .doubt import doubt_classes, doubt_means
from .families import FAMILIES, Family, networks, row_weights
from .weights import class_weights, mean_weights

#: The measures whose epistemic part is a sum of one between the families and one within them.
_SPLIT_MEASURES = ("entropy", "variance")


class _Stack(Ensemble):
    _heeds_familiarity = True
    _has_inner_folds = True

    def __init__(
        self,
        n_members: int = 48,
        *,
        max_rows: int | None = 20_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _keep(
        self, families: list[Family], weights: Array, sharpness: Array, rng: np.random.Generator
    ) -> None:
        """Deal the members to the families in turn, the heaviest first. Some may get none."""
        turns = np.resize(np.argsort(-weights, kind="stable"), self.n_members)
        counts = np.bincount(turns, minlength=len(families))
        self.member_families_ = np.repeat(list(FAMILIES), counts)
        self.families_: list[Family] = []
        self.family_weights_: dict[str, float] = {}
        for i, name in enumerate(FAMILIES):
            if counts[i]:
                families[i].draw(int(counts[i]), sharpness[i], rng)
                self.families_.append(families[i])
                self.family_weights_[name] = float(weights[i] / weights[counts > 0].sum())

    def member_weights(self, measure: str | None = None) -> Array:
        """Return the members' weights: their family's, divided among its members.

        Parameters
        ----------
        measure : str, optional
            The measure that the weights are for. ``"gs"`` always divides by the members'
            likelihoods; the others follow ``weighting``.

        Returns
        -------
        ndarray of shape (members,)
            Non-negative weights that sum to 1.
        """
        weights = super().member_weights(measure) + np.finfo(float).tiny
        shares = np.array(list(self.family_weights_.values()))
        return shares @ self._within_families(weights)[0]

    def _within_families(self, weights: Array) -> tuple[Array, Array]:
        """Return each member's share of each family, as (families, members), and their weights."""
        own = weights * (self.member_families_ == np.array(list(self.family_weights_))[:, None])
        return own / own.sum(axis=1, keepdims=True), own.sum(axis=1)

    def _split(
        self, reduce: Callable[..., Parts], members: Array, measure: str, weights: Array
    ) -> Parts:
        """Add the part between the families: the disagreement of their means."""
        parts = reduce(members, measure, weights)
        if measure not in _SPLIT_MEASURES:
            return parts
        shares, family_weights = self._within_families(weights)
        between = reduce(np.tensordot(shares, members, 1), measure, family_weights)[3]
        return (*parts, np.minimum(between, parts[3]))

    def _assessment(self, parts: Parts, shape: tuple[int, ...]) -> Assessment:
        whole = super()._assessment(parts[:4], shape)
        if len(parts) == 4:
            return whole
        between = self._in_target_units((parts[0], parts[4]))[1].reshape(shape)
        return SplitAssessment(**vars(whole), between=between, within=whole.epistemic - between)


def _fit_families(
    Z: Array, objective: Objective, held_out: Array, structure: Structure, rng: np.random.Generator
) -> tuple[list[Family], Array]:
    """Return the families, and their held-out outputs as (families, outputs, rows)."""
    later = later_rows(Z, structure)
    pairs = zip(FAMILIES.values(), rng.spawn(len(FAMILIES)), strict=True)
    families = in_parallel([(fit, Z, objective, held_out, later, own) for fit, own in pairs])
    return families, np.array([family.held_out for family in families])


class StackClassifier(Classifier, _Stack):
    """Gaussian processes, boosted trees and networks, mixed by their held-out log loss.

    Parameters
    ----------
    n_members : int, default 48
        The number of members, a third from each family. It hardly affects the time of a fit.
    max_rows : int or None, default 20,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members within a family are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The sorted labels, in the order of the probabilities.
    family_weights_ : dict of str to float
        The weight of each family, by its name in ``MODELS``. They sum to 1.
    member_families_ : ndarray of str, shape (members,)
        The family of each member, in the order of ``predict_members``.
    n_rows_ : int
        The number of rows that the model was fitted on.
    """

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        self.ranks_ = class_ranks(y, self._outputs)
        objective = Objective.of_classes(self.ranks_[y], self._outputs)
        held_out = held_out_rows(Z, y, FOLDS, rng, self._structure)
        families, logits = _fit_families(Z, objective, held_out, self._structure, rng)
        self._keep(families, *class_weights(logits, objective.y, row_weights(Z)), rng)

    def _members(self, Z: Array) -> Array:
        Z, degree = Z[:, :-1], Z[:, -1]
        members = [to_probabilities(family(Z)) for family in self.families_]
        for own in members:
            doubt_classes(own, degree)
        return np.concatenate(members).take(self.ranks_, axis=2)

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        return self._split(super()._reduce, members, measure, weights)


class StackRegressor(Regressor, _Stack):
    """Gaussian processes, boosted trees and networks, averaged by their held-out squared error.

    All members share one noise level, which is learnt from the held-out errors of that average.

    Parameters
    ----------
    n_members : int, default 48
        The number of members, a third from each family. It hardly affects the time of a fit.
    max_rows : int or None, default 20,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members within a family are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    centre_, scale_ : float
        The target's mean and standard deviation, in its own unit.
    family_weights_ : dict of str to float
        The weight of each family, by its name in ``MODELS``. They sum to 1.
    member_families_ : ndarray of str, shape (members,)
        The family of each member, in the order of ``predict_members``.
    n_rows_ : int
        The number of rows that the model was fitted on.
    """

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        held_out = held_out_rows(Z, None, FOLDS, rng, self._structure)
        families, outputs = _fit_families(Z, Objective.of_means(y), held_out, self._structure, rng)
        weights = mean_weights(outputs[:, 0], y, row_weights(Z))
        self._keep(families, weights, np.ones(len(families)), rng)
        predicted = weights @ outputs[:, 0]
        spread = weights @ np.square(outputs[:, 0] - predicted)
        # Fits differ on a subject or period that only some of them saw, far more than on a new one.
        if self._structure.is_empty:
            spread += sum(f.own_error(Z, w) for f, w in zip(families, weights, strict=True))
        learners = shallow_trees, networks
        self.noise_ = Noise(Z, y, predicted, spread, held_out, learners, rng, self._structure)

    def _members(self, Z: Array) -> Array:
        Z, degree = Z[:, :-1], Z[:, -1]
        means = [family(Z)[0] for family in self.families_]
        weights = list(self.family_weights_.values())
        noise = self.noise_(Z, np.average([own.mean(axis=0) for own in means], 0, weights))
        for own in means:
            doubt_means(own, degree)
        return np.stack(np.broadcast_arrays(np.concatenate(means), noise), axis=2)

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        return self._split(super()._reduce, members, measure, weights)
