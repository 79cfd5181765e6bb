"""Why a model does badly on some rows, and so what would help."""

from typing import Literal

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from ....data.encoding import Encoder
from ....results import Array
from ...metrics import absolute_errors, losses, standard_error
from ...validation.cross_validation import HeldOut
from ..suspect_labels import surprise
from ..verdict import WORTHWHILE

Remedy = Literal["rows", "features", "labels", "model", "unclear"]

#: Ignorance is blamed only where it is this many times that of the other rows, and this share of
#: the doubt that the segment has beyond theirs. Entropy counts most of any ignorance as aleatoric.
_MORE_IGNORANCE, _SHARE_OF_EXTRA_DOUBT = 1.5, 0.15
#: A model is "sure, yet wrong" where it makes this many times the errors that it expects.
_OVERCONFIDENCE = 1.5
#: Mistyped values leave the median error within this many times the usual one. Noise does not.
#: They are themselves so many times as far off, as one normal value in 20,000 is.
_USUAL_MEDIAN, _FAR_OFF = 1.5, 6
#: With fewer checking rows, a pattern could pass for noise; with fewer units, a few odd subjects.
_ENOUGH_ROWS, _ENOUGH_UNITS = 50, 10
#: With this many, only ignorance beyond the other rows' counts: a forest's never comes near zero.
_MANY_ROWS = 150
#: A forest of the segment's own rows shows a pattern if it avoids this share of the errors, and
#: more than so many standard errors. It only has to notice one, and a user waits, so it is small.
_FEWER_ERRORS, _STANDARD_ERRORS = 0.2, 2
_FOREST_ROWS, _TREES, _LEAF_ROWS = 1_000, 20, 3


class Outcomes:
    """What happened at each measured row, and which half of them checks what the other chose."""

    def __init__(self, held_out: HeldOut, X: pd.DataFrame) -> None:
        self.held_out, self.positions = held_out, np.flatnonzero(held_out.measured)
        self.X, self.y = X.iloc[self.positions], held_out.y[self.positions]
        self.found = found = held_out.assessment.take(self.positions)
        self.errors, self.losses = absolute_errors(found, self.y), losses(found, self.y)
        #: The errors that the model itself expects.
        self.expected = (
            1 - found.mean.max(axis=1) if held_out.classes else np.sqrt(2 / np.pi * found.total)
        )
        self.units = pd.factorize(held_out.units[self.positions])[0]
        shuffled = np.random.default_rng(held_out.seed).permutation(self.units.max() + 1)
        self.checks = shuffled[self.units] % 2 == 1

    def remedy(self, inside: Array, rest: Array) -> Remedy:
        """Judge a segment beside the ``rest``, by the checking rows of both."""
        own, other = inside & self.checks, rest & self.checks
        if self.lacks_knowledge(own, other):
            return "rows"
        is_large = own.sum() >= _ENOUGH_ROWS and len(np.unique(self.units[own])) >= _ENOUGH_UNITS
        if self._has_pattern(inside):
            return "model" if is_large else "rows"
        if self._is_sure_yet_wrong(own, other):
            return "labels"
        removable = self.found.epistemic[own].mean()
        if own.sum() >= _MANY_ROWS:
            removable -= self.found.epistemic[other].mean()
        is_noise = is_large and removable < WORTHWHILE * self.losses[own].mean()
        return "features" if is_noise else "unclear"

    def lacks_knowledge(self, own: Array, other: Array) -> bool:
        """Epistemic uncertainty estimates the loss that more rows would remove."""
        here, there = (self.found.epistemic[rows].mean() for rows in (own, other))
        extra_doubt = self.found.total[own].mean() - self.found.total[other].mean()
        return bool(
            here > WORTHWHILE * self.losses[own].mean()
            and here > _MORE_IGNORANCE * there
            and here - there > _SHARE_OF_EXTRA_DOUBT * extra_doubt
        )

    def _is_sure_yet_wrong(self, own: Array, other: Array) -> bool:
        wrong = self.errors[own]
        if not self.held_out.classes:  # most values are as usual, and a few make the loss
            usual, loss = np.median(self.errors[other]), self.losses[own]
            is_usual = np.median(wrong) <= _USUAL_MEDIAN * usual
            return bool(is_usual and loss[wrong > _FAR_OFF * usual].sum() > loss.sum() / 2)
        is_suspect = surprise(self.held_out)[1][self.positions][own]
        is_surprise = wrong.mean() >= _OVERCONFIDENCE * self.expected[own].mean()
        return bool(is_surprise and is_suspect.sum() > wrong.sum() / 2)

    def _has_pattern(self, inside: Array) -> bool:
        if self.held_out.scheme.is_forward:  # the forest would know the future
            return False
        train, test = (np.flatnonzero(inside & half) for half in (~self.checks, self.checks))
        train, test = (rows[:: -(-len(rows) // _FOREST_ROWS)] for rows in (train, test))
        encode = Encoder().fit(self.X.iloc[train]).transform
        kind = ExtraTreesClassifier if self.held_out.classes else ExtraTreesRegressor
        forest = kind(_TREES, min_samples_leaf=_LEAF_ROWS, max_features=1.0, random_state=0)
        scale = 1 if self.held_out.classes else self.y.std()  # trees take tiny errors for none
        forest.fit(encode(self.X.iloc[train]), self.y[train] / scale)
        missed = scale * forest.predict(encode(self.X.iloc[test])) - self.y[test]
        gain = self.errors[test] - (missed != 0 if self.held_out.classes else np.abs(missed))
        least = _FEWER_ERRORS * self.errors[test].mean()
        return bool(
            gain.mean() > max(least, _STANDARD_ERRORS * standard_error(gain, self.units[test]))
        )
