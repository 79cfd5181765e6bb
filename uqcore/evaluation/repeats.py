"""The one place where repeated fits are run, and where a long computation becomes a stream.

``joblib.parallel_config`` alone decides where the work goes. Every random choice is made before a
job is handed over or from a seed that travels with it, and results come back in order, so the
numbers are the same for any backend and any number of workers.
"""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import update_wrapper
from itertools import chain
from typing import Any, Generic, ParamSpec, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

#: Pairs of the fraction done and the result so far. The last has the fraction 1.
Stream = Generator[tuple[float, T], None, None]
Jobs = Sequence[tuple[Any, ...]]


def run(work: Callable[..., R], jobs: Jobs) -> Generator[R, None, None]:
    """``work(*job)`` for each job, in order. Closing the generator cancels the jobs that remain."""
    calls = [delayed(work)(*job) for job in jobs]
    if get_active_backend()[0].supports_return_generator:
        results = Parallel(return_as="generator")(calls)
        try:
            yield from chain(results)  # unlike the bare generator, a chain is not closed with us
        finally:
            # joblib takes stopping early for a mistake. Naming the module makes this work at exit.
            with warnings.catch_warnings(module=warnings, action="ignore"):
                results.close()
        return
    wave = effective_n_jobs(None)
    with Parallel() as parallel:
        for start in range(0, len(calls), wave):
            yield from parallel(calls[start : start + wave])


def stream(
    work: Callable[..., R], jobs: Jobs, summarise: Callable[[list[R]], T], every: int = 1
) -> Stream[T]:
    """Run the jobs, and summarise all results so far after ``every`` so many, and at the end."""
    done: list[R] = []
    with closing(run(work, jobs)) as results:
        for result in results:
            done.append(result)
            if len(done) % every == 0 or len(done) == len(jobs):
                yield len(done) / len(jobs), summarise(done)


class Streamed(Generic[P, T]):
    """Decorates a function that returns a stream, so that a plain call gives its last result.

    >>> @Streamed
    ... def total(numbers):
    ...     return stream(abs, [(n,) for n in numbers], sum)
    >>> total([1, -2]), list(total.stream([1, -2]))
    (3, [(0.5, 1), (1.0, 3)])
    """

    def __init__(self, function: Callable[P, Stream[T]]) -> None:
        update_wrapper(self, function)
        self._function = function

    def stream(self, *args: P.args, **kwargs: P.kwargs) -> Stream[T]:
        """Check the input now, and do the work as the results are asked for."""
        return self._function(*args, **kwargs)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return deque(self.stream(*args, **kwargs), maxlen=1)[0][1]
