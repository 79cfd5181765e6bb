"""Work through many points a block at a time, so that memory stays flat and caches stay warm."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from .results import Array

THREADS = min(cpu_count(), 8)
_BLOCKS_PER_THREAD = 4  # with fewer, starting a thread costs more than it saves


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[Any]:
    """Our matrices are small: BLAS's own threads slow them down and change their rounding."""
    return _controller().limit(limits=1, user_api="blas")


def by_blocks(work: Callable[[slice], tuple[Array, ...]], count: int, size: int) -> list[Array]:
    """Call ``work`` on slices of ``range(count)`` and join each of its results end to end."""
    size = max(size, 1)
    blocks = [slice(start, start + size) for start in range(0, max(count, 1), size)]
    threads = min(THREADS, len(blocks) // _BLOCKS_PER_THREAD)
    with single_threaded_blas():
        if threads < 2:
            parts = [work(block) for block in blocks]
        else:
            with ThreadPoolExecutor(threads) as pool:
                parts = list(pool.map(work, blocks))
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]
