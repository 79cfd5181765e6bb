"""Counts, lists and numbers as they appear in messages and notes."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import SupportsIndex

_MAX_QUOTED = 60  # characters, so that one long cell does not swamp a message
#: Between these sizes a number is written out. Beyond them its zeros could not be counted.
_SMALLEST, _LARGEST = 1e-9, 1e15
_LEAST_AMOUNT = 0.001  # of a bit or a degree; less uncertainty than this matters to nobody


def counted(count: SupportsIndex, noun: str) -> str:
    """Write a count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    >>> counted(3, "class"), counted(0, "category")
    ('3 classes', '0 categories')
    """
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def times(count: int) -> str:
    """Write how often something happened.

    >>> times(1), times(2), times(5)
    ('once', 'twice', '5 times')
    """
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def shortened(value: object, most: int = _MAX_QUOTED) -> str:
    """Write a value, truncating a long one."""
    text = str(value)
    return text if len(text) <= most else text[: most - 3] + "..."


def quoted(value: object, most: int = _MAX_QUOTED) -> str:
    """Quote a value, truncating a long one."""
    return repr(shortened(value, most))


def listed(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values and count the rest.

    >>> listed("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    every = list(values)
    shown = ", ".join(map(quoted, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def joined(words: Sequence[str]) -> str:
    """Join words with commas and a final "and".

    >>> joined(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """Write a share in whole percents, but never round it to 0% or 100%.

    >>> percent(0.784), percent(0.997), percent(0.0002), percent(1)
    ('78%', '99.7%', 'under 0.1%', '100%')
    """
    edge = min(share, 1 - share)
    if edge < 1e-9 or edge >= 0.015:
        return f"{abs(share):.0%}"
    return f"{share:.1%}" if edge >= 0.001 else "under 0.1%" if share < 0.5 else "over 99.9%"


def percents(first: float, second: float) -> tuple[str, str]:
    """Write two shares to be compared: both to a tenth, if they are close or either needs it.

    >>> percents(0.87, 0.5), percents(0.978, 0.968), percents(0.997, 0.5)
    (('87%', '50%'), ('97.8%', '96.8%'), ('99.7%', '50.0%'))
    """
    texts = percent(first), percent(second)
    if not (0 < abs(first - second) < 0.02 or "." in "".join(texts)):
        return texts
    one, other = (
        text if "." in text else f"{share:.1%}"
        for text, share in zip(texts, (first, second), strict=True)
    )
    return one, other


def decimals(value: float, digits: int = 3) -> int:
    """Count the decimals that show a value to that many significant digits.

    >>> decimals(0.0123), decimals(12.3), decimals(99.99), decimals(12345)
    (4, 1, 0, 0)
    """
    if not value or not math.isfinite(value):
        return 0
    return max(0, digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2]))


def number(value: float) -> str:
    """Write a number to three significant digits, or in full from 100 on.

    >>> number(0.12345), number(12345.6), number(4e-7), number(2.5)
    ('0.123', '12,346', '0.0000004', '2.5')
    """
    if not _SMALLEST <= abs(value) < _LARGEST:
        return f"{value + 0.0:.3g}"
    text = f"{value:,.{decimals(value)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def pair(first: float, second: float, digits: int = 3) -> tuple[str, str]:
    """Write two numbers to the same decimals: ``digits`` of the larger, and one of the smaller.

    >>> pair(10.84, 10.7), pair(0.0104, 0.0096, 2), pair(1274.2, 0.29)
    (('10.8', '10.7'), ('0.010', '0.010'), ('1,274.2', '0.3'))
    """
    small, large = sorted([abs(first), abs(second)])
    if not _SMALLEST <= large < _LARGEST:
        return number(first), number(second)
    # What is a millionth of the other figure is as good as 0 beside it.
    places = max(decimals(large, digits), decimals(small, 1) if small > large / 1e6 else 0)
    return f"{first:z,.{places}f}", f"{second:z,.{places}f}"


def span(low: float, high: float, write: Callable[[float], str] = percent) -> str:
    """Write a range, or one figure if its ends read the same.

    >>> span(0.8, 0.9), span(1, 1), span(2.001, 2.002, number)
    ('80% to 90%', '100%', '2')
    """
    return " to ".join(dict.fromkeys([write(low), write(high)]))


def amount(value: float, unit: str = "bits") -> str:
    """Write an uncertainty in a measure's unit, or a standard deviation in one of ``plus_minus``.

    >>> amount(0.62), amount(0.004), amount(4e-7), amount(0), amount(0.38, "degree")
    ('0.62 bits', '0.004 bits', 'under 0.001 bits', '0 bits', '0.38')
    >>> amount(0.0097), amount(5.2, plus_minus("minutes")), amount(5.2, plus_minus())
    ('0.01 bits', '±5.2 minutes', '±5.2')
    """
    if unit.startswith("±"):
        return f"±{number(value)}{unit[1:]}"
    text = f"{value:.3f}" if round(value, 3) < 0.01 else f"{value:.2f}"
    if value < _LEAST_AMOUNT / 2:
        text = f"under {_LEAST_AMOUNT}" if value > 0 else "0"
    return f"{text} bits" if unit == "bits" else text


def plus_minus(target: object = "") -> str:
    """Name the unit of a standard deviation of the target, for an axis or for ``amount``.

    >>> plus_minus("minutes")
    '± minutes'
    """
    return f"± {target}".strip()
