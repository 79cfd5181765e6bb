"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from ..state.analysis import Analysis
from ..state.scene import Scene


@dataclass(frozen=True)
class Finding:
    """A takeaway with its numbers filled in, and whether those numbers bear it out."""

    text: str
    holds: bool


@dataclass(frozen=True)
class Step:
    """The class sees ``before``, guesses, and the one ``action`` leads to ``after``."""

    question: str
    guesses: tuple[str, ...]
    action: str
    before: Scene
    after: Scene
    #: From the analyses of ``before`` and ``after``.
    finding: Callable[[Analysis, Analysis], Finding]
    formula: str
    #: A key of ``views.slides.VIEWS``, or one for ``before`` and one for ``after``.
    view: str | tuple[str, str] = "maps"
    #: Keys of ``views.slides.CONTROLS``, offered once the result is shown.
    controls: tuple[str, ...] = ()
    #: For the view "table": each member's probability of class B, before and after.
    tables: tuple[tuple[float, ...], tuple[float, ...]] = ((), ())


#: From a seed to the steps.
Lesson = Callable[[int], list[Step]]

MUTUAL_INFORMATION = (
    r"\underbrace{H(\bar p)}_{\text{total}} = \underbrace{\overline{H(p_m)}}_{\text{aleatoric}}"
    r" + \underbrace{\overline{\mathrm{KL}(p_m \,\|\, \bar p)}}_{\text{epistemic}}"
)
