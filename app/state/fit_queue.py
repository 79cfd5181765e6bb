"""Visitors queue to fit their models.

A small fit is thousands of short NumPy calls. Several at once spend their time handing Python's
global lock back and forth, and all finish later than the last would have in a queue.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

_LONGEST_WAIT = 0.6  # seconds: longer than a toy fit, so that only large fits overlap
#: Stacks have a queue of their own, or each would hold up somebody's brush for that long.
_turns = {False: Lock(), True: Lock()}


@contextmanager
def queued(longest: float = _LONGEST_WAIT, slow: bool = False) -> Iterator[None]:
    """Wait for the visitor ahead. After ``longest`` seconds the next one starts regardless."""
    finished, turn = Event(), _turns[slow]

    def hand_on() -> None:
        finished.wait(longest)
        turn.release()

    turn.acquire()
    Thread(target=hand_on, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
