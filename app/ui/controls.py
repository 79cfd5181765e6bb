"""Widgets that always show a given value, and hand the user's choice to a function.

Nothing is written to a widget. Streamlit's front end misses such a write while a menu is closed,
and answers with labels that may be out of date. Instead, a widget is replaced by a new one
whenever its value or its options change other than by the user's hand.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

import streamlit as st

from uqcore.data.features import unused_name

from ..state.scene import RANGES
from ..state.workspace import Workspace

Widget = Callable[..., Any]


@dataclass
class _Mounted:
    key: str
    options: object
    #: What the browser holds.
    value: object


def control[T](
    draw: Widget,
    name: str,
    value: T,
    act: Callable[[T], object],
    options: object = None,
    read: Callable[[Any], T] = lambda state: state,
) -> None:
    """``draw(key, on_change)`` makes a widget that starts at ``value``; ``read`` reads it."""
    everyone = st.session_state.setdefault("controls", {})
    mounted = everyone.get(name)
    if not mounted or (mounted.options, mounted.value) != (options, value):
        mounted = everyone[name] = _Mounted(f"{name}--{token_hex(4)}", options, value)

    def deliver() -> bool:
        reported = read(st.session_state[mounted.key])
        if reported == mounted.value:
            return False
        mounted.value = reported
        act(reported)
        return True

    draw(key=mounted.key, on_change=deliver)
    if deliver():  # a run that is interrupted early skips its callbacks
        st.rerun()


def _labels(titles: Iterable[str]) -> list[str]:
    """The browser answers with a label, so no two may be the same."""
    unique: dict[str, None] = {}
    for title in titles:
        unique[unused_name(title, unique)] = None
    return list(unique)


def one_of[T](
    widget: Widget,
    label: str,
    name: str,
    titles: Mapping[T, str],
    value: T | None,
    act: Callable[[T], object],
    **more: Any,
) -> None:
    """A choice of one key of ``titles``. Where ``value`` is none of them, nothing is chosen."""
    keys, labels = list(titles), _labels(titles.values())
    at = keys.index(value) if value in titles else None  # type: ignore[arg-type]
    start = {st.selectbox: "index", st.radio: "index", st.select_slider: "value"}
    more |= {start.get(widget, "default"): at, "format_func": labels.__getitem__}
    control(
        lambda **given: widget(label, range(len(keys)), **given, **more),
        name,
        at,
        lambda at: at is None or act(keys[at]),
        (keys, labels),
    )


def some_of[T](
    widget: Widget,
    label: str,
    name: str,
    titles: Mapping[T, str],
    values: Iterable[T],
    act: Callable[[tuple[T, ...]], object],
    ordered: bool = False,
    **more: Any,
) -> None:
    """A choice of any keys of ``titles``: in their order, unless the user's is ``ordered``."""
    keys, labels = list(titles), _labels(titles.values())
    place, arrange = {key: at for at, key in enumerate(keys)}, list if ordered else sorted
    chosen = arrange(place[value] for value in dict.fromkeys(values))
    more |= {"default": chosen, "format_func": labels.__getitem__}
    control(
        lambda **given: widget(label, range(len(keys)), **given, **more),
        name,
        chosen,
        lambda chosen: act(tuple(keys[at] for at in chosen)),
        (keys, labels, widget.__name__),
        arrange,
    )


def _setter(ws: Workspace, key: str) -> Callable[[Any], None]:
    return lambda value: ws.change(**{key: value})


def setting(ws: Workspace, widget: Widget, label: str, key: str, **more: Any) -> None:
    """A slider, number or toggle for one setting. ``value`` is what its None stands for."""
    if key in RANGES:
        more |= dict(zip(("min_value", "max_value"), RANGES[key], strict=True))
    value = more.setdefault("value", ws.scene[key])
    control(lambda **given: widget(label, **given, **more), key, value, _setter(ws, key))


def choice(
    ws: Workspace, widget: Widget, label: str, key: str, titles: Mapping[Any, str], **more: Any
) -> None:
    """Sets a setting to one of the keys of ``titles``."""
    one_of(widget, label, key, titles, more.pop("value", ws.scene[key]), _setter(ws, key), **more)


def tabs(ws: Workspace, label: str, key: str, titles: Mapping[Any, str]) -> None:
    choice(
        ws, st.segmented_control, label, key, titles, required=True, label_visibility="collapsed"
    )


def several(
    ws: Workspace,
    label: str,
    key: str,
    titles: Mapping[str, str],
    usable: Iterable[str],
    **more: Any,
) -> list[str]:
    """Sets a setting to some keys of ``titles``, and returns the ``usable`` ones among them.

    One that was chosen and does not apply here stays chosen, and is marked.
    """
    chosen, usable = dict.fromkeys(more.pop("value", ws.scene[key])), set(usable)
    offered = {
        name: title if name in usable else f"{title} (left out here)"
        for name, title in titles.items()
        if name in usable or name in chosen
    }
    some_of(st.multiselect, label, key, offered, chosen, _setter(ws, key), ordered=True, **more)
    return [name for name in chosen if name in usable]
