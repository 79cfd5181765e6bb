"""How large a table may be."""

from ...errors import InputError

MAX_BYTES = 500_000_000  # of the file, and again of its contents once unpacked
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000


def check_bytes(size: int, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 1e6:g} MB"
            f"{' once unpacked' if unpacked else ''}; save fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has more than the limit of {limit:,} {what}; save a part of it."
            )
