"""Long computations that can be advanced a little at a time."""

from collections.abc import Callable, Generator
from threading import Lock
from time import monotonic

from uqcore.evaluation import Stream


class Job[T]:
    """It works only while someone is waiting for it. After an error it starts again."""

    def __init__(self, start: Callable[[], Stream[T]]) -> None:
        self.start, self.fraction = start, 0.0
        self._results: Stream[T] | None = start()  # which checks the input at once
        self._lock = Lock()
        self._latest: T
        #: Whether its latest step met an error.
        self.has_failed = False

    @property
    def is_pending(self) -> bool:
        return self.fraction < 1 and not self.has_failed

    def advance(self, seconds: float = float("inf")) -> T:
        """Work for about that long, or to the end, and give the result so far."""
        deadline = monotonic() + seconds
        while self.fraction < 1 and (not self.fraction or monotonic() < deadline):
            self.step()
        return self._latest

    def step(self) -> None:
        """Work until the next partial result, if there is one."""
        with self._lock:
            if self.fraction >= 1:
                return
            try:
                self._results = self._results or self.start()
                fraction, self._latest = next(self._results)
            except BaseException:
                self._results, self.has_failed = None, True  # a generator cannot go on after one
                raise
            self.fraction, self.has_failed = fraction, False

    def follow(self) -> Generator[float, None, T]:
        """Work to the end, yielding the fraction done about once a second."""
        while self.fraction < 1:
            yield self.fraction
            self.advance(1)
        return self.advance()

    def finish(self, tell: Callable[[float], object]) -> T:
        for fraction in self.follow():
            tell(fraction)
        return self.advance()


def in_one_step[T](compute: Callable[[], T]) -> Stream[T]:
    yield 1.0, compute()
