"""A small cache that belongs to whoever holds it, so that one visitor's data stays their own."""

from collections.abc import Callable, Hashable
from threading import Lock, RLock
from typing import Any, TypeVar

T = TypeVar("T")
_MISSING: Any = object()


class Memo:
    """Keeps the few most recently used results of each named step.

    A step is computed by one thread at a time. Streamlit starts a rerun without waiting for the
    last, so an impatient visitor would otherwise have the same model fitted many times at once.
    """

    def __init__(self) -> None:
        self._steps: dict[str, tuple[Any, dict[Hashable, Any]]] = {}
        self._lock = Lock()

    def get(self, step: str, key: Hashable, compute: Callable[[], T], keep: int = 2) -> T:
        turn, results = self._steps.setdefault(step, (RLock(), {}))
        if (result := results.get(key, _MISSING)) is _MISSING:
            with turn:
                if (result := results.get(key, _MISSING)) is _MISSING:
                    result = compute()
                    with self._lock:
                        results[key] = result
        with self._lock:
            results.pop(key, None)
            results[key] = result
            while len(results) > keep:
                del results[next(iter(results))]
        return result
