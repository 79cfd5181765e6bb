"""Counts, lists and numbers as they appear in messages and notes."""

from collections.abc import Iterable, Sequence

_MAX_QUOTED = 60  # characters, so that one long cell does not swamp a message


def counted(count: int, noun: str) -> str:
    """Write a count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object) -> str:
    """Quote a value, truncating a long one."""
    text = str(value)
    return repr(text if len(text) <= _MAX_QUOTED else text[: _MAX_QUOTED - 3] + "...")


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


def number(value: float) -> str:
    """Write a number to three significant digits, or in full from 100 on.

    >>> number(0.12345), number(12345.6)
    ('0.123', '12,346')
    """
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
