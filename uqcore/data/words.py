"""Cells as people type them, and the wording of notes about them."""

import re
import unicodedata
from collections.abc import Iterable

#: In lower case. Among numbers and dates these all mark a missing cell.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "<na>", "#n/a", "\\n"}
    | {"-", "--", "–", "—", ".", "..", "n.d.", "nd", "missing"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")


def tidy(text: str) -> str:
    """Without padding and invisible characters, and with one spelling of each accent."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ").strip()


def fold(text: str) -> str:
    """What is left of a label or a name when case, spacing and a final period do not count."""
    folded = " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return folded.rstrip(".") or folded


def counted(count: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Iterable[object], most: int = 5) -> str:
    """The first few values, quoted.

    >>> listed("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    every = list(values)
    shown = ", ".join(map(quoted, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"
