"""The one-slide summary, as an SVG of 16 to 9 that wraps its own text."""

import re
from html import escape
from textwrap import wrap

from uqcore import evaluation as ev
from uqcore.evaluation.diagnosis.segments.results import Rule
from uqcore.wording import counted, listed, percent, shortened

from ..captions.summary import error_figure, extent, how_good
from ..frontend import assets
from ..plot.style import HUES, REMEDY_HUES
from ..state import reasons
from ..state.analysis import Analysis

_CARDS = 3
#: XML has no way to write these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
#: The sheet's widths to choose from. Long names need a wider one, and so come out smaller.
_WIDTHS = range(1280, 3000, 160)
#: From ``slide.css``, in pixels: the height of all that has a fixed one, the sheet's side margins,
#: and what a card loses to padding and gaps. Letters are taken to be wide ones.
_FIXED_HEIGHT, _MARGINS, _PADDING, _LETTER = 425, 112, 62, 0.62


def _div(kind: str, text: str) -> str:
    return f'<div class="uq-{kind}">{escape(_UNWRITABLE.sub(" ", text))}</div>'


def _card(
    rule: Rule, size: str, bars: list[tuple[str, str, float]], why: str, advice: str, hue: str
) -> str:
    """Each of the two bars has a name, a figure, and its share of the card's width."""
    conditions = "".join(
        f"<div>{'and ' * bool(at)}{_div('condition', str(each))}</div>"
        for at, each in enumerate(rule.conditions)
    )
    drawn = "".join(
        f'<div class="uq-measure">{_div("name", name)}{_div("value", figure)}</div>'
        f'<div class="uq-bar uq-{kind}" style="width: {100 * share:.1f}%"></div>'
        for kind, (name, figure, share) in zip(("own", "rest"), bars, strict=True)
    )
    return (
        f'<div class="uq-card" style="--hue: {hue}">'
        f'<div class="uq-rule">{conditions}</div>'
        f"{_div('extent', size)}<div>{drawn}</div>{_div('reason', why)}{_div('advice', advice)}"
        "</div>"
    )


def _of_segment(found: ev.Segments, segment: ev.Segment, top: float) -> str:
    errors = {"These rows": segment.error, "Rows in no segment": segment.rest_error}
    bars = [(name, error_figure(found, error), error / top) for name, error in errors.items()]
    hue = REMEDY_HUES[segment.remedy]
    return _card(segment, extent(segment), bars, segment.reason, segment.advice, hue)


def _of_blind_spot(spot: ev.BlindSpot, target: str) -> str:
    recalls = {"Here": spot.caught / spot.checked, "Elsewhere": spot.rest_recall}
    bars = [(name, f"{percent(recall)} caught", recall) for name, recall in recalls.items()]
    size = f"{counted(spot.rows, 'row')} where {shortened(target)} is {shortened(spot.label)}"
    why = (
        f"A blind spot: of {spot.checked:,} that were checked, it catches {spot.caught or 'none'}."
    )
    return _card(spot, size, bars, why, "Do not rely on it to find these", HUES["neutral"])


def _width(title: str, lines: list[str], rules: list[Rule]) -> int:
    """Choose the narrowest sheet that is high enough for its text."""

    def height(text: str, size: int, room: float) -> float:
        return 1.25 * size * len(wrap(text, int(room / (_LETTER * size))))

    def fits(width: int) -> bool:
        room = width - _MARGINS
        card = room / max(len(rules), 1) - _PADDING
        tallest = max(
            (sum(height(f"and {c}", 22, card) for c in r.conditions) for r in rules), default=0
        )
        above = height(title, 38, room) + sum(height(line, 18, room) for line in lines)
        return _FIXED_HEIGHT + above + tallest <= width * 9 / 16

    return next(filter(fits, _WIDTHS), _WIDTHS[-1])


def slide(analysis: Analysis) -> str:
    """It waits for the held-out pass, and shows no single row."""
    data, found = analysis.data, reasons.segments(analysis)
    title, line = how_good(reasons.segment_pass(analysis).advance(), data.target)
    shown, warnings = found.segments[:_CARDS], []
    top = max((max(each.error, each.rest_error) for each in shown), default=0) or 1
    cards = "".join(_of_segment(found, segment, top) for segment in shown)
    if found.blind_spot and len(shown) < _CARDS:
        cards += _of_blind_spot(found.blind_spot, data.target)
    elif found.blind_spot:
        warnings = [f"Blind spot. {found.blind_spot.sentence}"]
    if data.leaks:
        warnings = [f"Too good to be true? {listed(data.leaks)} alone gives the target away."]
    heading = "Where to trust it least, and what to do"
    heading += f" ({len(shown)} of {len(found.segments)} segments)" * (found.segments != shown)
    body = (
        f"{_div('title', title)}{_div('line', line)}{_div('heading', heading)}"
        f'<div class="uq-cards">{cards or _div("none", found.sentence)}</div>'
        f"{''.join(_div('warning', text) for text in warnings)}"
        f"{_div('source', f'{data.title}. {" ".join(found.notes)}')}"
    )
    rules: list[Rule] = [*shown, *filter(None, [found.blind_spot])]
    width = _width(title, [line, *warnings], rules[:_CARDS])
    size = f'width="{width}" height="{width * 9 // 16}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {width * 9 // 16}" {size}>'
        f"<style>{escape(assets.text('slide.css'), quote=False)}</style>"
        f"<foreignObject {size}>"
        f'<div xmlns="http://www.w3.org/1999/xhtml" class="uq-sheet">{body}</div>'
        "</foreignObject></svg>"
    )
