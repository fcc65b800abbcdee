"""Runs the contenders of a row in turn, checks that they agree, and times them."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

CACHE = Path(__file__).parent / ".cache"
"""Where suites keep generated inputs and peers' environments."""

MAX_ROUNDS = 25
MIN_ROUNDS = 3
# A peer this many times slower than the best one is timed only once.
HOPELESS = 4


@dataclass
class Contender:
    """One library doing a row's work. Names that start with "macrame" are ours."""

    run: Callable[..., Any]
    answer: Callable[[Any], Any] = lambda result: result
    """Turns the result into what is compared; not timed."""
    before: Callable[[], Any] | None = None
    """Makes a fresh argument for each run; not timed."""


@dataclass
class SelfTimed:
    """What `run` returns when the work was timed elsewhere, such as in another process."""

    seconds: float
    result: Any


def same(ours: Any, theirs: Any) -> bool:
    """Compare nested answers: floats to 1e-6 relative, everything else exactly."""
    if isinstance(ours, Mapping):
        return ours.keys() == theirs.keys() and all(same(ours[k], theirs[k]) for k in ours)
    if isinstance(ours, tuple):
        return len(ours) == len(theirs) and all(map(same, ours, theirs, strict=False))
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.shape != theirs.shape:
        return False
    if "f" in (ours.dtype.kind, theirs.dtype.kind):
        return bool(np.allclose(ours, theirs, rtol=1e-6, atol=1e-12, equal_nan=True))
    return bool(np.array_equal(ours, theirs))


@dataclass
class Case:
    name: str
    make: Callable[[], dict[str, Contender]]
    goal: float | None
    agree: Callable[[Any, Any], bool]
    calls: int
    memory: bool
    large: bool


CASES: dict[str, Case] = {}


def case(
    name: str,
    *,
    goal: float | None = 2,
    agree: Callable[[Any, Any], bool] = same,
    calls: int = 1,
    memory: bool = False,
    large: bool = False,
) -> Callable[[Callable[[], dict[str, Contender]]], None]:
    """Register a row named "subject/work", whose function sets up and names its contenders.

    `goal` is the wanted ratio of the fastest peer's time to ours. `agree` gets our answer
    and another's. Times are divided by `calls`. `memory` rows always get their peak memory
    measured, and `large` ones run only on request.
    """

    def register(make: Callable[[], dict[str, Contender]]) -> None:
        if name in CASES:
            raise ValueError(f"two rows are named {name}")
        CASES[name] = Case(name, make, goal, agree, calls, memory, large)

    return register


def is_ours(contender: str) -> bool:
    return contender == "macrame" or contender.startswith("macrame ")


@dataclass
class Result:
    """Seconds and bytes by contender."""

    goal: float | None
    first: dict[str, float]
    median: dict[str, float]
    peak: dict[str, int] = field(default_factory=dict)

    def fastest_peer(self) -> str | None:
        peers = [name for name in self.median if not is_ours(name)]
        return min(peers, key=self.median.__getitem__, default=None)


def run_once(contender: Contender) -> tuple[float, Any]:
    arguments = () if contender.before is None else (contender.before(),)
    start = time.perf_counter()
    result = contender.run(*arguments)
    seconds = time.perf_counter() - start
    return (result.seconds, result.result) if isinstance(result, SelfTimed) else (seconds, result)


def measure(row: Case, contenders: dict[str, Contender], budget: float) -> Result:
    """Time the first call of each contender, then rounds of all until `budget` seconds pass."""
    gc.collect()
    first = _first_calls(row, contenders)
    best_peer = min((t for name, t in first.items() if not is_ours(name)), default=0)
    racing = [n for n, t in first.items() if is_ours(n) or t < HOPELESS * best_peer + 0.1]
    times: dict[str, list[float]] = {name: [] for name in racing}
    start = time.perf_counter()
    for done in range(1, MAX_ROUNDS + 1):
        for name in racing:
            times[name].append(run_once(contenders[name])[0])
        spent = time.perf_counter() - start
        if spent > budget * (1 if done >= MIN_ROUNDS else 4):
            break
    median = first | {name: statistics.median(taken) for name, taken in times.items()}
    return Result(
        row.goal,
        {name: t / row.calls for name, t in first.items()},
        {name: t / row.calls for name, t in median.items()},
    )


def _first_calls(row: Case, contenders: dict[str, Contender]) -> dict[str, float]:
    first: dict[str, float] = {}
    ours = None
    for name in sorted(contenders, key=lambda name: not is_ours(name)):
        seconds, result = run_once(contenders[name])
        answer = contenders[name].answer(result)
        del result
        if not first:
            ours = answer
        elif not row.agree(ours, answer):
            raise AssertionError(f"{row.name}: {name} answers {answer!r}, macrame {ours!r}")
        first[name] = seconds
    return first
