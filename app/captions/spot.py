"""How the three numbers at one spot follow from the table of its members."""

from typing import NamedTuple

from uqcore import MEASURES
from uqcore.wording import decimals

from ..state.spot import DECIMALS, LEVELS, MARK, MIXTURE, Spot

#: In regression, a part this many times smaller than the total is not worth more decimals.
_FINEST = 100


class Step(NamedTuple):
    """Words that follow "Total 0.934 bits is", and the same as LaTeX."""

    words: str
    formula: str = ""


_REST = r"\text{total} - \text{aleatoric}"
_SUM = r"\text{aleatoric} + \text{epistemic}"
_TOP = Step(f"the entropy of the {MIXTURE} of members", r"\max_{q\in Q} H(q)")
_HARTLEY = r"\textstyle\sum_A m(A)\log_2|A|"
_LESS_THE_SIZE = Step("what the set's size leaves of the total", r"\text{total} - \text{epistemic}")
_LARGER, _SMALLER = r"1 - \max(\pi_0, \pi_1)", r"\min(\pi_0, \pi_1)"
#: How total, aleatoric and epistemic come about. "{mean}" says if the mean is weighted.
_STEPS = {
    "entropy": (
        Step("the entropy of the average row", r"H\big(\textstyle\sum_m w_m p_m\big)"),
        Step("the {mean} of the members' entropies", r"\textstyle\sum_m w_m H(p_m)"),
        Step("what is left: the members' disagreement", _REST),
    ),
    "variance": (
        Step("the variance of the average row", r"\textstyle\sum_k \bar p_k(1-\bar p_k)"),
        Step("the {mean} of the members' variances", r"\textstyle\sum_k \mathbb E[p_k(1-p_k)]"),
        Step(
            "what is left: the variance between the members",
            r"\textstyle\sum_k \operatorname{Var}(p_k)",
        ),
    ),
    "levi": (
        _TOP,
        Step("the lowest entropy of any member", r"\min_{q\in Q} H(q)"),
        Step("what is left: the range between them", _REST),
    ),
    "levi-hartley": (
        _TOP,
        _LESS_THE_SIZE,
        Step(f"the size of the set that the {MARK} members span", _HARTLEY),
    ),
    "interval": (
        _TOP,
        _LESS_THE_SIZE,
        Step("the set's size: a class's highest probability less its lowest", _HARTLEY),
    ),
    "gs": (
        Step(f"the top entropy, averaged over {LEVELS}", r"\int_0^1 S^*(Q_\alpha)\,d\alpha"),
        _LESS_THE_SIZE,
        Step(f"the size, averaged over {LEVELS}", r"\int_0^1 GH(Q_\alpha)\,d\alpha"),
    ),
    "likelihood": (
        Step("both parts together", _SUM),
        Step("what the larger support lacks of 1: neither class is certain", _LARGER),
        Step("the smaller support: both classes are plausible that far", _SMALLER),
    ),
    "leaves": (
        Step("both parts together", _SUM),
        Step("what the {mean} of the larger supports lacks of 1", rf"\mathbb E[{_LARGER}]"),
        Step("the {mean} of the smaller supports", rf"\mathbb E[{_SMALLER}]"),
    ),
    "regression": (
        Step(
            "both parts together: their squares add up",
            r"\sqrt{\text{aleatoric}^2 + \text{epistemic}^2}",
        ),
        Step(
            "the members' noise, averaged as squares",
            r"\sqrt{\textstyle\sum_m w_m \sigma_m^2}",
        ),
        Step(
            "the spread of the members' predictions",
            r"\sqrt{\textstyle\sum_m w_m (\mu_m - \bar\mu)^2}",
        ),
    ),
}
_ANY_MEASURE = (Step("all the doubt"), Step("its share of noise"), Step("its share of ignorance"))
#: The disagreement of the families f, which have the weights w and the averages p or μ.
_BETWEEN = {
    "entropy": r"\text{total} - \textstyle\sum_f w_f H(p_f)",
    "variance": r"\textstyle\sum_f w_f \lVert p_f - \bar p \rVert^2",
    "regression": r"\sqrt{\textstyle\sum_f w_f (\mu_f - \bar\mu)^2}",
}
_ALONE = f"The {MARK} members alone give the same three numbers."
_NOTES = {
    "levi": _ALONE,
    "levi-hartley": _ALONE,
    "interval": _ALONE,
    "gs": f"Each {MARK} member widens the set, at the levels from 0 up to its plausibility.",
    "regression": "Each ± is a standard deviation, in the target's unit.",
}
ORDER = ("total", "aleatoric", "epistemic")


def _case(spot: Spot) -> str:
    if not spot.classes:
        return "regression"
    if spot.measure == "levi-hartley" and len(spot.classes) == 2:
        return "interval"
    return "leaves" if spot.supports is not None and len(spot.supports) > 1 else spot.measure


def places(spot: Spot) -> int:
    """The decimals of every figure. In regression they show the total and its smaller part."""
    if spot.classes:
        return DECIMALS
    total, smaller = spot.total**0.5, min(spot.aleatoric, spot.epistemic) ** 0.5
    return max(decimals(total), decimals(max(smaller, total / _FINEST), 2) if smaller else 0)


def _digits(spot: Spot, value: float) -> str:
    value = max(value, 0)
    return f"{value if spot.classes else value**0.5:,.{places(spot)}f}"


def figure(spot: Spot, value: float) -> str:
    """An uncertainty with its unit. A regression's variance becomes a standard deviation."""
    if not spot.classes:
        return f"±{_digits(spot, value)}"
    return _digits(spot, value) + " bits" * (MEASURES[spot.measure].unit == "bits")


def steps(spot: Spot) -> dict[str, Step]:
    mean = "weighted mean" if spot.is_weighted else "mean"
    return {
        kind: Step(words.format(mean=mean), formula)
        for kind, (words, formula) in zip(ORDER, _STEPS.get(_case(spot), _ANY_MEASURE), strict=True)
    }


def check(spot: Spot) -> str:
    """The three figures as a sum. It is an equation only if it holds as they are rounded."""
    texts = [_digits(spot, getattr(spot, kind)) for kind in ORDER]
    total, aleatoric, epistemic = (float(text.replace(",", "")) for text in texts)
    if not spot.classes:
        return f"{texts[1]}² + {texts[2]}² ≈ {texts[0]}²"
    sign = "=" if round(total - aleatoric - epistemic, DECIMALS) == 0 else "≈"
    return f"{texts[0]} − {texts[1]} {sign} {texts[2]}"


def note(spot: Spot) -> str:
    return _NOTES.get(_case(spot), "")


def formulas(spot: Spot) -> dict[str, str]:
    found = {kind: step.formula for kind, step in steps(spot).items() if step.formula}
    if spot.split:
        found["between"] = _BETWEEN[_case(spot)]
        found["within"] = (
            r"\text{epistemic} - \text{between}"
            if spot.classes
            else r"\sqrt{\text{epistemic}^2 - \text{between}^2}"
        )
    return found
