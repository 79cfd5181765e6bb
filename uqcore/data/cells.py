"""The text of cells: markers of missing values, and normalisation of labels."""

import re
import unicodedata

#: In lower case. Among numbers and dates these all mark a missing cell.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "<na>", "#n/a", "\\n"}
    | {"-", "--", "–", "—", ".", "..", "n.d.", "nd", "missing"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")


def tidy(text: str) -> str:
    """Strip padding and invisible characters, and normalise accents to NFC."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ").strip()


def match_key(text: str) -> str:
    """Return the key under which labels match regardless of case, spacing and a final period."""
    folded = " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return folded.rstrip(".") or folded
