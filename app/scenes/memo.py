"""A small cache that belongs to whoever holds it, so that one visitor's data stays their own."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps the few most recently used results of each named step."""

    def __init__(self) -> None:
        self._steps: dict[str, dict[Hashable, Any]] = {}
        self._lock = Lock()

    def get(self, step: str, key: Hashable, compute: Callable[[], T], keep: int = 2) -> T:
        with self._lock:
            results = self._steps.setdefault(step, {})
            if key in results:
                results[key] = results.pop(key)
                return results[key]
        result = compute()
        with self._lock:
            results[key] = result
            while len(results) > keep:
                del results[next(iter(results))]
        return result
