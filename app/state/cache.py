"""Results that are kept for as long as the inputs that they read stay the same.

A cached function takes an object that has ``inputs``. While it runs, every input that it reads is
recorded, also through the cached functions that it calls. Its result is used again only where all
of those have the same values, so nobody lists a function's dependencies.

It must read its inputs before it returns: hand a job or a callback values, not the inputs.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from threading import Lock, RLock
from typing import Any, NamedTuple, cast

Reads = dict[str, Any]

#: A result that read a value of one of these holds a visitor's own data, and is never shared.
_PRIVATE = ("upload", "painted", "erased", "blank")
#: A class works on a few scenes at a time, such as the slides around the lecturer's.
_SHARED_RESULTS = 12
#: Every cached function, so that a test can check them all.
CACHED: list[Callable[..., Any]] = []

_recording: ContextVar[tuple[Inputs, Reads] | None] = ContextVar("recording", default=None)


class _Entry(NamedTuple):
    arguments: tuple[Any, ...]
    reads: Reads
    result: Any


class Cache:
    """One visitor's results. Those that are theirs alone never go to the ``shared`` cache."""

    def __init__(self, shared: Cache | None = None) -> None:
        self.shared = shared
        self._entries: dict[Callable[..., Any], list[_Entry]] = {}
        self._computing: dict[Callable[..., Any], RLock] = {}
        self._lock = Lock()

    def find(self, function: Any, inputs: Inputs, arguments: tuple[Any, ...]) -> _Entry | None:
        with self._lock:
            entries = self._entries.get(function, [])
            for i, entry in enumerate(entries):
                if entry.arguments == arguments and inputs.agree_with(entry.reads):
                    entries.insert(0, entries.pop(i))
                    return entry
        return None

    def add(self, function: Any, entry: _Entry, keep: int) -> None:
        with self._lock:
            self._entries[function] = [entry, *self._entries.get(function, [])][:keep]

    def computing(self, function: Any) -> RLock:
        """One thread at a time computes a function. Streamlit starts a rerun without waiting for
        the last, so an impatient visitor would otherwise have one model fitted many times."""
        return self._computing.setdefault(function, RLock())

    def discard(self, unwanted: Callable[[Reads], bool]) -> None:
        with self._lock:
            for entries in self._entries.values():
                entries[:] = [entry for entry in entries if not unwanted(entry.reads)]

    def clear(self) -> bool:
        """Whether it held anything."""
        with self._lock:
            held, self._entries = self._entries, {}
        return bool(held)

    def copy(self) -> Cache:
        twin = Cache(self.shared)
        with self._lock:
            twin._entries = {function: list(kept) for function, kept in self._entries.items()}
        return twin


class Inputs:
    """Named values, and the cache for what follows from them."""

    def __init__(self, values: Mapping[str, Any], cache: Cache, parent: Inputs | None = None):
        self.cache, self._own, self._parent = cache, values, parent
        self._values: dict[str, Any] = {**(parent._values if parent else {}), **values}

    def but(self, **changes: Any) -> Inputs:
        """Reading a value that is not changed here counts as reading it from these inputs."""
        if unknown := changes.keys() - self._values.keys():
            raise KeyError(min(unknown))
        return Inputs(changes, self.cache, self)

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        if recording := _recording.get():
            recorded, reads = recording
            inputs = self
            while inputs is not recorded and inputs._parent and name not in inputs._own:
                inputs = inputs._parent
            if inputs is recorded:
                reads[name] = value
        return value

    def agree_with(self, reads: Reads) -> bool:
        return reads.items() <= self._values.items()

    def read_again(self, reads: Reads) -> None:
        """What a function read, its caller has read too."""
        if _recording.get():
            for name in reads:
                self[name]

    @contextmanager
    def recorded(self) -> Iterator[Reads]:
        """Collect what is read from these inputs meanwhile."""
        reads: Reads = {}
        token = _recording.set((self, reads))
        try:
            yield reads
        finally:  # after an error too, which the caller may catch and act on
            _recording.reset(token)
            self.read_again(reads)


def cached[F: Callable[..., Any]](keep: int = 2, shared: bool = False) -> Callable[[F], F]:
    """Keep a function's latest results. Its arguments after the first are compared with ``==``.

    With ``shared``, all visitors use the same result, unless it read any visitor's own data.
    """

    def decorate(function: F) -> F:
        @wraps(function)
        def call(subject: Any, *arguments: Any) -> Any:
            inputs: Inputs = subject.inputs
            own, common = inputs.cache, inputs.cache.shared if shared else None

            def find() -> _Entry | None:
                found = own.find(call, inputs, arguments)
                return found or (common.find(call, inputs, arguments) if common else None)

            def compute() -> _Entry:
                with inputs.recorded() as reads:
                    entry = _Entry(arguments, reads, function(subject, *arguments))
                if common and not any(map(reads.get, _PRIVATE)):
                    common.add(call, entry, _SHARED_RESULTS)
                else:
                    own.add(call, entry, keep)
                return entry

            if not (entry := find()):
                with own.computing(call):
                    entry = find() or compute()
            inputs.read_again(entry.reads)
            return entry.result

        CACHED.append(call)
        return cast(F, call)

    return decorate
