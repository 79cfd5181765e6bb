"""Work through many points a block at a time, so that memory stays flat and caches stay warm."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

from .results import Array

THREADS = min(cpu_count(), 8)
BLOCKS_PER_THREAD = 4  # with fewer, starting a thread costs more than it saves
_callers: list[None] = []  # a count that needs no lock


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[Any]:
    """Limit BLAS to one thread: on small matrices more are slower, and change the rounding."""
    return _controller().limit(limits=1, user_api="blas")


@contextmanager
def _share_of_threads() -> Iterator[int]:
    """Divide the cores among concurrent callers, such as a server's visitors."""
    _callers.append(None)
    try:
        yield THREADS // len(_callers)
    finally:
        _callers.pop()


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    with single_threaded_blas():  # in another process, the caller's limit does not hold
        return function(*arguments)


def in_parallel(calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Make each (function, *arguments) through joblib: in threads, unless it is told otherwise."""
    with single_threaded_blas(), _share_of_threads() as most:
        return Parallel(max(most, 1), prefer="threads")(delayed(_call)(*call) for call in calls)


def by_blocks(work: Callable[[slice], tuple[Array, ...]], count: int, size: int) -> list[Array]:
    """Call ``work`` on slices of ``range(count)`` and concatenate each of its results."""
    size = max(size, 1)
    blocks = [slice(start, start + size) for start in range(0, max(count, 1), size)]
    with single_threaded_blas(), _share_of_threads() as most:
        threads = min(most, len(blocks) // BLOCKS_PER_THREAD)
        if threads < 2:
            parts = [work(block) for block in blocks]
        else:
            with ThreadPoolExecutor(threads) as pool:
                parts = list(pool.map(work, blocks))
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]
