"""The one-slide summary, as an SVG of 16 to 9 that wraps its own text."""

import re
from html import escape

from uqcore import evaluation as ev
from uqcore.wording import listed

from ..captions.summary import error_figure, extent, how_good
from ..frontend import assets
from ..plot.style import REMEDY_HUES
from ..state import reasons
from ..state.analysis import Analysis

_SEGMENTS = 3
#: XML has no way to write these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
#: A rule of more letters than these gets smaller type.
_LONG_RULE = 75


def _div(kind: str, text: str) -> str:
    return f'<div class="uq-{kind}">{escape(_UNWRITABLE.sub(" ", text))}</div>'


def _bar(name: str, figure: str, share: float, kind: str) -> str:
    bar = f'<div class="uq-bar uq-{kind}" style="width: {100 * share:.1f}%"></div>'
    return f'<div class="uq-measure">{_div("name", name)}{_div("value", figure)}</div>{bar}'


def _card(found: ev.Segments, segment: ev.Segment, top: float) -> str:
    rule = " ".join(
        f"<div>{'and ' * bool(at)}{_div('condition', str(each))}</div>"
        for at, each in enumerate(segment.conditions)
    )
    bars = "".join(
        _bar(name, error_figure(found, error), error / top, kind)
        for name, error, kind in (
            ("These rows", segment.error, "own"),
            ("In no segment", segment.rest_error, "rest"),
        )
    )
    return (
        f'<div class="uq-card" style="--hue: {REMEDY_HUES[segment.remedy]}">'
        f'<div class="uq-rule{" uq-long" * (len(segment.rule) > _LONG_RULE)}">{rule}</div>'
        f"{_div('extent', extent(segment))}<div>{bars}</div>"
        f"{_div('reason', segment.reason)}{_div('advice', segment.advice)}</div>"
    )


def slide(analysis: Analysis) -> str:
    """It waits for the held-out pass, and shows no single row."""
    data, found = analysis.data, reasons.segments(analysis)
    title, line = how_good(reasons.segment_pass(analysis).advance(), data.target)
    shown = found.segments[:_SEGMENTS]
    top = max((max(each.error, each.rest_error) for each in shown), default=0) or 1
    cards = "".join(_card(found, segment, top) for segment in shown)
    more = f"The {len(shown)} of {len(found.segments)} segments that matter most"
    heading = (
        more if len(shown) < len(found.segments) else "Where to trust it least, and what to do"
    )
    warnings = [f"Blind spot. {found.blind_spot.sentence}"] if found.blind_spot else []
    if data.leaks:
        warnings = [f"Too good to be true? {listed(data.leaks)} alone gives the target away."]
    body = (
        f"{_div('title', title)}{_div('line', line)}{_div('heading', heading)}"
        f'<div class="uq-cards">{cards or _div("none", found.sentence)}</div>'
        f"{''.join(_div('warning', text) for text in warnings)}"
        f"{_div('source', f'{data.title}. {" ".join(found.notes)}')}"
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1280 720" width="1280" height="720">'
        f"<style>{escape(assets.text('slide.css'), quote=False)}</style>"
        '<foreignObject width="1280" height="720">'
        f'<div xmlns="http://www.w3.org/1999/xhtml" class="uq-sheet">{body}</div>'
        "</foreignObject></svg>"
    )
