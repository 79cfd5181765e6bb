"""How members become numbers, and the other ways to describe what they believe."""

from collections.abc import Callable

from ..state.analysis import Analysis
from ..state.scene import Scene
from ..state.spot import Spot
from .coins import flipped
from .step import MUTUAL_INFORMATION, Finding, Step


def arithmetic(seed: int) -> list[Step]:
    scene = Scene.of("gaussians", rows=20, seed=seed, members=4, probe=(0, 0))
    even, opposed = (0.5, 0.5, 0.5, 0.5), (1.0, 1.0, 0.0, 0.0)
    mixed, agreed = (0.9, 0.7, 0.3, 0.1), (0.9, 0.9, 0.9, 0.9)

    def opposite(*_: Analysis) -> Finding:
        old, new = Spot.typed(even), Spot.typed(opposed)
        return Finding(
            f"The average row and the total ({new.total:.0f} bit) are unchanged, but all of it has "
            f"moved: aleatoric {old.aleatoric:.0f} → {new.aleatoric:.0f}, epistemic "
            f"{old.epistemic:.0f} → {new.epistemic:.0f}. The prediction alone "
            "cannot tell them apart.",
            old.total == new.total == new.epistemic == old.aleatoric,
        )

    def agreement(*_: Analysis) -> Finding:
        old, new = Spot.typed(mixed), Spot.typed(agreed)
        return Finding(
            f"Agreement takes epistemic uncertainty from {old.epistemic:.2f} to "
            f"{new.epistemic:.2f} "
            f"bits; the {new.aleatoric:.2f} bits that each member leaves open "
            "remain. Edit the table "
            "and try your own.",
            new.epistemic < 1e-9 < new.aleatoric,
        )

    return [
        Step(
            "Every member says fifty-fifty. What if each were certain, half for A and half for B?",
            ("The total falls", "The total stays"),
            "Make them certain",
            scene,
            scene,
            opposite,
            MUTUAL_INFORMATION,
            view="table",
            tables=(even, opposed),
        ),
        Step(
            "These members disagree. If all of them agreed with the first, would "
            "any doubt be left?",
            ("None", "Some"),
            "Make them agree",
            scene,
            scene,
            agreement,
            MUTUAL_INFORMATION,
            view="table",
            tables=(mixed, agreed),
        ),
    ]


def _at_probe(finding: Callable[[Spot, Spot], Finding]) -> Callable[[Analysis, Analysis], Finding]:
    return lambda *analyses: finding(
        *(analysis.maps.spot(analysis.scene.view.probe) for analysis in analyses)
    )


@_at_probe
def _second_order(one: Spot, many: Spot) -> Finding:
    return Finding(
        "One distribution must call all of its doubt noise. A distribution of distributions can "
        f"set {many.epistemic:.2f} of its {many.total:.2f} bits apart as its own ignorance.",
        one.epistemic < 1e-6 and many.epistemic > 0.02,
    )


@_at_probe
def _credal(weighed: Spot, hull: Spot) -> Finding:
    return Finding(
        "A credal set only says which distributions are possible, not how likely each is. Its "
        f"extremes count in full, so it reports more ignorance: {hull.epistemic:.2f} bits against "
        f"{weighed.epistemic:.2f}.",
        hull.epistemic > weighed.epistemic,
    )


@_at_probe
def _graded(hull: Spot, graded: Spot) -> Finding:
    return Finding(
        "In a graded set, a member that fits the rows badly widens the set only "
        "a little. Epistemic "
        f"uncertainty comes down from {hull.epistemic:.2f} to {graded.epistemic:.2f} bits.",
        graded.epistemic < hull.epistemic,
    )


@_at_probe
def _misleading(entropy: Spot, hull: Spot) -> Finding:
    return Finding(
        f"Mutual information calls complete ignorance mostly noise: {entropy.aleatoric:.2f} bits "
        f"aleatoric, {entropy.epistemic:.2f} epistemic. The credal set calls it what it is: "
        f"{hull.epistemic:.2f} bits epistemic.",
        entropy.aleatoric > 2 * entropy.epistemic and hull.epistemic > 0.9,
    )


def ways_to_be_unsure(seed: int) -> list[Step]:
    many = Scene.of("three", rows=30, seed=seed, probe=(0, 0))
    hull, coin = many.but(measure="levi-hartley"), flipped(seed, 0)
    hartley = r"GH(Q) = \sum_{A} m(A) \log_2 |A|, \qquad \text{two classes: } \max p - \min p"
    return [
        Step(
            "One model gives one distribution: a dot in the triangle. Can it say "
            "how well it knows it?",
            ("Yes", "No"),
            "Draw many models",
            many.but(members=1),
            many,
            _second_order,
            MUTUAL_INFORMATION,
            view="spot",
        ),
        Step(
            "Suppose we only say which distributions are possible. Does ignorance grow or shrink?",
            ("It grows", "It shrinks"),
            "Take the credal set",
            many,
            hull,
            _credal,
            hartley,
            view="spot",
        ),
        Step(
            "Should a member that fits the rows badly widen the set as much as the best one?",
            ("Yes", "No"),
            "Grade the members",
            hull,
            many.but(measure="gs"),
            _graded,
            r"\int_0^1 GH(Q_\alpha)\, d\alpha, \qquad Q_\alpha = "
            r"\mathrm{hull}\{p_m : \pi_m \ge \alpha\}",
            view="spot",
        ),
        Step(
            "A coin was never flipped, so we know nothing. Is the split below right?",
            ("Yes", "No, it should all be epistemic"),
            "Ask the credal set",
            coin,
            coin.but(measure="levi-hartley"),
            _misleading,
            r"\int_0^1 H(\theta)\, d\theta = \frac{1}{2 \ln 2}",
            view="spot",
        ),
    ]
