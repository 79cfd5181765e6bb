"""Abstain, answer with a set, ask for the label that teaches most."""

from ..state import decisions, evaluations
from ..state.analysis import Analysis
from ..state.scene import RANGES, Scene
from .step import Finding, Step


def _abstaining(_: Analysis, analysis: Analysis) -> Finding:
    found = decisions.abstention(analysis, evaluations.held_out(analysis).advance())
    text = f"{found.sentence} The model knows where its mistakes are likely."
    return Finding(text, found.after.mean > found.before.mean + 0.02)


def _sets(modest: Analysis, strict: Analysis) -> Finding:
    held_out = evaluations.held_out(strict).advance()
    old, new = (decisions.conformal(analysis, held_out) for analysis in (modest, strict))
    return Finding(
        f"The sets now hold the truth for {new.coverage.mean:.0%} of held-out rows. The price is "
        f"their size: {new.size.mean:.2f} classes on average, up from {old.size.mean:.2f}.",
        new.coverage.mean > strict.scene.decision.coverage - 0.02 and new.size.mean > old.size.mean,
    )


def _asking(_: Analysis, analysis: Analysis) -> Finding:
    found = evaluations.simulation(analysis).advance()
    ours, random, total = (found.curves[name].mean for name in ("epistemic", "random", "total"))
    return Finding(
        f"Asking where it knows least takes the model from {ours[0]:.0%} to "
        f"{ours[-1]:.0%} accuracy "
        f"with {found.labels[-1]} labels. Asking at random reaches {random[-1]:.0%}, and by total "
        f"uncertainty {total[-1]:.0%}: which rule wins depends on the data.",
        ours[-1] > ours[0] + 0.03,
    )


def lesson(seed: int) -> list[Step]:
    answering = Scene.of("gaussians", rows=500, seed=seed, share=0.0)
    sets = Scene.of("three", rows=500, seed=seed, question="sets", coverage=0.85)
    asking = Scene.of("moons", seed=seed, question="label")
    return [
        Step(
            "A person takes the cases that the model is least sure of. Does the rest get better?",
            ("No, errors are random", "Yes"),
            "Hand over some cases",
            answering,
            answering.but(share=0.3),
            _abstaining,
            r"\text{answer if } u(x) \le t, \text{ else hand over}",
            view="abstain",
            controls=("share",),
        ),
        Step(
            "The model may name several classes. What does it cost to be right almost always?",
            ("Nothing", "Vaguer answers"),
            "Demand more coverage",
            sets,
            sets.but(coverage=0.98),
            _sets,
            r"C(x) = \{k : 1 - p(k \mid x) \le \hat q_k\}, \qquad P\big(y \in "
            r"C(x) \mid y = k\big) \ge 1 - \alpha",
            view="sets",
            controls=("coverage",),
        ),
        Step(
            "Labels are expensive. Which rows should the model ask about?",
            ("The noisiest", "Those it knows least about", "Any, at random"),
            "Ask where epistemic is highest",
            asking,
            asking.but(turn=RANGES["turn"][1]),
            _asking,
            r"x_{\text{next}} = \arg\max_x \ \text{epistemic}(x)",
            view="label",
        ),
    ]
