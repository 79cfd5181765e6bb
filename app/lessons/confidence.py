"""A single model is sure far from its data."""

from dataclasses import dataclass

from sklearn.datasets import load_digits

from uqcore import WORLDS, Assessment
from uqcore.results import Array

from ..state.analysis import Analysis
from ..state.scene import DataSettings, Scene
from ..state.sources import KNOWN_DIGITS
from .step import MUTUAL_INFORMATION, Finding, Step


@dataclass(frozen=True)
class Digits:
    """Images that a model was not fitted on, and what it makes of them."""

    images: Array
    digits: Array
    found: Assessment

    @classmethod
    def shown_to(cls, analysis: Analysis) -> Digits:
        rows, source = analysis.data.table.unlabelled, load_digits()
        found = analysis.model.fitted.assess(analysis.data.design(rows))
        return cls(source.images[rows.index], source.target[rows.index], found)

    @property
    def is_new(self) -> Array:
        return self.digits >= KNOWN_DIGITS


def _sure_and_wrong(before: Analysis, _: Analysis) -> Finding:
    spot = before.maps.spot(before.scene.view.probe)
    best = int(spot.mean.argmax())
    return Finding(
        f"The model said {before.data.classes[best]} with {spot.mean[best]:.0%} confidence, and a "
        "new class lives there (the maps have now learnt it). A single model has no way to say “I "
        "have never been here”.",
        spot.mean[best] > 0.9 and before.data.classes[best] != "C",
    )


def _admits_it(before: Analysis, after: Analysis) -> Finding:
    one, many = (analysis.maps.spot(analysis.scene.view.probe) for analysis in (before, after))
    return Finding(
        f"Many models fit the same rows, and out there they disagree: epistemic uncertainty is "
        f"{many.epistemic:.2f} bits, against {one.epistemic:.2f} for the single model. It does not "
        "name the newcomer, but it does warn.",
        many.epistemic > 0.5 and one.epistemic < 0.01,
    )


def _images(before: Analysis, after: Analysis) -> Finding:
    single, ensemble = Digits.shown_to(before), Digits.shown_to(after)
    new = single.is_new
    sure = single.found.mean[new].max(axis=1).mean()
    strange, familiar = ensemble.found.epistemic[new].mean(), ensemble.found.epistemic[~new].mean()
    return Finding(
        f"The single model is wrong on every new digit, and {sure:.0%} sure on "
        "average. The ensemble "
        f"is wrong too, but reports {strange:.2f} bits of epistemic uncertainty there, against "
        f"{familiar:.2f} on digits that it knows.",
        sure > 0.65 and strange > 3 * familiar,
    )


def lesson(seed: int) -> list[Step]:
    labels = WORLDS["newcomer"].sample(DataSettings.rows, seed=seed).y
    single = Scene.of(
        "newcomer", seed=seed, model="linear", members=1, show="prediction", probe=(6, 3)
    )
    unaware = single.but(erased=tuple(labels.index[labels == "C"].tolist()))
    digits = Scene.of("digits", seed=seed, model="gp")
    return [
        Step(
            "One model has learnt two classes. How sure is it at the marked spot, far from both?",
            ("Not at all sure", "Very sure"),
            "Show who really lives there",
            unaware,
            single,
            _sure_and_wrong,
            r"p(k \mid x) \propto \exp(w_k \cdot x) \quad\text{grows surer with distance}",
        ),
        Step(
            "Could we have been warned, from the same rows?",
            ("No", "Yes"),
            "Ask many models, not one",
            unaware,
            unaware.but(model="gp", members=None),
            _admits_it,
            MUTUAL_INFORMATION,
        ),
        Step(
            "This model has only seen the digits of the top row. Can it tell "
            "that the others are new?",
            ("Yes, it will be unsure", "No, it will be sure"),
            "Ask an ensemble instead",
            digits.but(model="linear", members=1),
            digits,
            _images,
            MUTUAL_INFORMATION,
            view="digits",
        ),
    ]
