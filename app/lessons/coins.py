"""Knowing that the chance is even, against not knowing the chance (Fisher)."""

from uqcore import WORLDS
from uqcore.data.editing import Point
from uqcore.data.features import Feature
from uqcore.wording import pair

from ..state.analysis import Analysis
from ..state.scene import MAX_PAINTED, Scene
from ..state.spot import Spot
from .step import Finding, Step

_WELL_KNOWN = 400  # flips of the first coin
MOST_FLIPS = MAX_PAINTED - _WELL_KNOWN


def flipped(seed: int, flips: int) -> Scene:
    """Coin 1 with many flips, and coin 2 with the given number. The window counts each apart."""
    sides = WORLDS["coins"].sample(_WELL_KNOWN + flips, seed=seed).y
    points = tuple(
        Point(side, (("coin", 1.0 if i < _WELL_KNOWN else 2.0),)) for i, side in enumerate(sides)
    )
    scene = Scene.of("coins", seed=seed, model="parzen", members=200, blank=True, painted=points)
    return scene.but(features=(Feature("column", ("coin",)),), probe=(2.0,))


def flips(scene: Scene) -> tuple[int, int]:
    return _WELL_KNOWN, len(scene.data.painted) - _WELL_KNOWN


def coins(analysis: Analysis) -> list[Spot]:
    return [analysis.maps.spot((coin,)) for coin in (1.0, 2.0)]


def _same_prediction(_: Analysis, analysis: Analysis) -> Finding:
    known, unknown = coins(analysis)
    return Finding(
        f"Both predictions are about even: {known.mean[1]:.0%} and "
        f"{unknown.mean[1]:.0%} tails. Yet "
        f"for coin 1 we know the chance ({known.epistemic:.3f} bits epistemic), and for coin 2 it "
        f"could be anything ({unknown.epistemic:.2f} bits).",
        max(abs(coin.mean[1] - 0.5) for coin in (known, unknown)) < 0.08
        and unknown.epistemic > 20 * known.epistemic,
    )


def _narrowed(before: Analysis, after: Analysis) -> Finding:
    old, new = coins(before)[1], coins(after)[1]
    start, end = pair(old.epistemic, new.epistemic, 2)
    return Finding(
        f"The prediction stays near one half ({new.mean[1]:.0%} tails) while epistemic uncertainty "
        f"falls from {start} to {end} bits. The next flip is as open as "
        f"ever: its {new.aleatoric:.2f} bits are aleatoric.",
        abs(new.mean[1] - 0.5) < 0.1
        and new.epistemic < old.epistemic / 10
        and new.aleatoric > 0.95,
    )


def lesson(seed: int) -> list[Step]:
    fresh = flipped(seed, 0)
    posterior = r"\theta \mid \text{flips} \sim \mathrm{Beta}(1 + \text{tails},\ 1 + \text{heads})"
    return [
        Step(
            "One coin has been flipped many times, the other never. Are we equally unsure of both?",
            ("Yes, it is fifty-fifty either way", "No"),
            "Show what each chance could be",
            fresh,
            fresh,
            _same_prediction,
            posterior,
            view=("bets", "coins"),
        ),
        Step(
            "Now we flip the second coin. What will change?",
            ("The prediction", "How well we know the chance", "Both"),
            "Flip it",
            fresh,
            flipped(seed, 200),
            _narrowed,
            posterior,
            view="coins",
            controls=("flip",),
        ),
    ]
