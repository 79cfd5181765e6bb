from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread
from time import sleep

import pytest

from app.state.fit_queue import queued


def test_short_work_never_overlaps():
    inside = []

    def work(_):
        with queued(longest=60):
            inside.append(None)
            sleep(0.002)
            company = len(inside)
            inside.pop()
        return company

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(40))) == {1}


def next_visitor_is_served():
    served = Event()

    def visit():
        with queued():
            served.set()

    Thread(target=visit, daemon=True).start()
    return served.wait(30)


def test_long_work_does_not_hold_up_the_next():
    with queued(longest=0.01):
        assert next_visitor_is_served()


def test_slow_work_does_not_hold_up_quick_work():
    with queued(longest=60, slow=True):
        assert next_visitor_is_served()


def test_failed_work_hands_the_turn_on():
    with pytest.raises(ZeroDivisionError), queued(longest=60):
        1 / 0  # noqa: B018
    assert next_visitor_is_served()
