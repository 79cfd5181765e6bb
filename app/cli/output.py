"""Where a command's results and notes go."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from uqcore import InputError


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def tell_progress(doing: str, share: float) -> None:
    tell(f"{doing}: {share:.0%}")


@contextmanager
def output_file(name: str | None, *inputs: str | None) -> Iterator[IO[bytes]]:
    """A file that takes the place of ``name`` only once it is complete."""
    if name is None:
        yield sys.stdout.buffer
        return
    path = Path(name)
    if path.exists() and any(i and Path(i).exists() and path.samefile(i) for i in inputs):
        raise InputError(f"{name} is an input, which is never overwritten. Choose another name.")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError(f"The folder of {name} does not exist.")
    with TemporaryDirectory(dir=path.parent, prefix=".uq-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            yield file
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
