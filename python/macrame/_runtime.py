"""Settings of the core as a whole."""

from macrame._checks import integer
from macrame._native import call

_MAX_THREADS = 1024


def set_threads(n: int | None) -> None:
    """Use `n` threads from now on, or all usable cores for `None`. Answers stay the same."""
    call("runtime.set_threads", 0 if n is None else integer("n", n, 1, _MAX_THREADS))


def get_threads() -> int:
    """Return how many threads a call uses."""
    threads: int = call("runtime.threads")
    return threads


def memory_in_use() -> int:
    """Return the bytes that live objects and results hold in large buffers."""
    size: int = call("runtime.memory")
    return size
