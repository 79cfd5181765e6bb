"""Run repeated fits through joblib, and offer a long computation as a stream of partial results.

``joblib.parallel_config`` alone decides where the work goes. Every random choice is made before a
job is submitted or from a seed that travels with it, and results come back in order, so the
numbers are the same for any backend and any number of workers.
"""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import wraps
from inspect import signature
from itertools import chain
from typing import Any, Protocol, cast, get_args

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

#: Pairs of the fraction done and the result so far. The last has the fraction 1.
type Stream[T] = Generator[tuple[float, T]]
Jobs = Sequence[tuple[Any, ...]]


def run[R](work: Callable[..., R], jobs: Jobs) -> Generator[R]:
    """Yield ``work(*job)`` for each job, in order. Closing the generator cancels the rest."""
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


def stream[R, T](
    work: Callable[..., R], jobs: Jobs, summarise: Callable[[list[R]], T], every: int = 1
) -> Stream[T]:
    """Run the jobs, and summarise the results so far after every ``every`` jobs and the last."""
    done: list[R] = []
    with closing(run(work, jobs)) as results:
        for result in results:
            done.append(result)
            if len(done) % every == 0 or len(done) == len(jobs):
                yield len(done) / len(jobs), summarise(done)


class StreamedFunction[**P, T](Protocol):
    """The static type of a function that has a ``.stream`` form with the same parameters."""

    __name__: str

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T: ...

    def stream(self, *args: P.args, **kwargs: P.kwargs) -> Stream[T]: ...


_STREAM_DOC = """Start ``{name}`` and return a generator of its partial results.

It takes the parameters of ``{name}`` and checks them at once. The work is done as
results are asked for, and stops when the generator is closed or dropped.

Returns
-------
generator of (float, {result})
    The fraction done and the result so far. The last pair has the fraction 1.
"""


def streamed[**P, T](start: Callable[P, Stream[T]]) -> StreamedFunction[P, T]:
    """Turn a function that returns a ``Stream[T]`` into one that returns its final ``T``.

    The stream stays available as ``.stream``. Both are plain functions that pickle by name.
    ``start`` must return a generator, not be one, or its input checks would be deferred.

    >>> @streamed
    ... def total(numbers: list[int]) -> Stream[int]:
    ...     return stream(abs, [(n,) for n in numbers], sum)
    >>> total([1, -2]), list(total.stream([1, -2]))
    (3, [(0.5, 1), (1.0, 3)])
    """
    declared = signature(start)
    (result,) = get_args(declared.return_annotation)

    @wraps(start)
    def partial_results(*args: P.args, **kwargs: P.kwargs) -> Stream[T]:
        return start(*args, **kwargs)

    partial_results.__qualname__ += ".stream"  # the path by which pickle finds it
    partial_results.__doc__ = _STREAM_DOC.format(name=start.__name__, result=result.__name__)

    @wraps(start)
    def final_result(*args: P.args, **kwargs: P.kwargs) -> T:
        return deque(start(*args, **kwargs), maxlen=1)[0][1]

    final_result.__annotations__ = start.__annotations__ | {"return": result}
    vars(final_result).update(
        __signature__=declared.replace(return_annotation=result), stream=partial_results
    )
    return cast(StreamedFunction[P, T], final_result)
