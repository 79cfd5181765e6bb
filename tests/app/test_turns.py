from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import sleep

import pytest

from app.scenes.turns import turn


def test_short_work_never_overlaps():
    inside = []

    def work(_):
        with turn(longest=60):
            inside.append(None)
            sleep(0.002)
            company = len(inside)
            inside.pop()
        return company

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(40))) == {1}


def test_long_work_does_not_hold_up_the_next():
    served = Event()

    def next_visitor():
        with turn():
            served.set()

    with ThreadPoolExecutor(1) as pool, turn(longest=0.01):
        pool.submit(next_visitor)
        assert served.wait(30)


def test_failed_work_hands_the_turn_on():
    with pytest.raises(ZeroDivisionError), turn(longest=60):
        1 / 0  # noqa: B018
    test_long_work_does_not_hold_up_the_next()
