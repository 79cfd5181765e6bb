"""Visitors take turns to fit their models.

A small fit is thousands of short NumPy calls. Several at once spend their time handing Python's
global lock back and forth, and all finish later than the last would have in a queue.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

_turn = Lock()


@contextmanager
def turn(longest: float = 0.6) -> Iterator[None]:
    """Wait for the visitor ahead. After ``longest`` seconds the next one starts regardless."""
    finished = Event()

    def hand_on() -> None:
        finished.wait(longest)
        _turn.release()

    _turn.acquire()
    Thread(target=hand_on, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
