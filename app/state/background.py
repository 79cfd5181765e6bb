"""Work that goes on beside the page, so that the page answers meanwhile."""

import logging
from threading import Lock, Thread
from time import monotonic
from typing import Any

from uqcore import InputError

from .jobs import Job

#: Seconds of work on a job before it must be asked for again. A fit cannot be cut short.
_TURN = 0.6
#: Seconds without work once a stroke is drawn. Another is likely to follow, and a fit beside it
#: would take half of its speed.
_AFTER_A_STROKE = 2.5


class Background:
    """One visitor's, with at most one thread.

    Nothing is queued: a page keeps asking for the job that it awaits, so one that nobody wants any
    more gets no further turn, and one that is wanted again carries on where it was.
    """

    def __init__(self) -> None:
        self._working = Lock()
        self._not_before, self._has_painted = 0.0, False
        self._last_asked = 0, 0.0  # for the job with this id, at this time

    def work_on(self, job: Job[Any]) -> None:
        """Give the job a turn, or prolong its own. It returns at once."""
        self._last_asked = id(job), monotonic()
        if self._has_painted:
            self._not_before, self._has_painted = monotonic() + _AFTER_A_STROKE, False
        if monotonic() >= self._not_before and self._working.acquire(blocking=False):
            Thread(target=self._turn, args=(job,), daemon=True).start()

    def make_way(self) -> None:
        """Pause for a painter, from the next request on: it comes when their stroke is drawn."""
        self._has_painted = True

    def carry_on(self) -> None:
        """End the pause, as the visitor has turned to something else."""
        self._not_before, self._has_painted = 0.0, False

    def _is_wanted(self, job: Job[Any]) -> bool:
        asked, moment = self._last_asked
        is_fresh = asked == id(job) and monotonic() < moment + _TURN
        return is_fresh and not self._has_painted and monotonic() >= self._not_before

    def _turn(self, job: Job[Any]) -> None:
        try:
            job.step()
            while job.is_pending and self._is_wanted(job):
                job.step()
        except InputError:
            pass  # the page sees that the job has failed
        except Exception:
            logging.getLogger(__name__).exception("Work in the background failed")
        finally:
            self._working.release()
