"""Sharing searches from many sources among the workers of an executor."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from macrame._graph.base import GraphBase, Weight
from macrame._native import Handle
from macrame.errors import InvalidTypeError

type Executor = Any
"""A `concurrent.futures.Executor`, or a Dask client."""

type Task = Callable[..., pa.Array]
"""A module-level function of a graph's handle, a weighting and a share of some columns."""

# Where a further task costs no further copy of the graph, small tasks even out the load
# and let an interrupt take effect sooner.
_TASKS_A_WORKER = 8


def run_shared(
    executor: Executor,
    graph: GraphBase,
    weight: Weight,
    task: Task,
    columns: list[pa.Array],
    grain: int = 1,
) -> Iterator[pa.Array]:
    """Yield in order what `task` returns for consecutive shares of the columns' rows.

    A share is a multiple of `grain` rows. There is at least one, even if it is empty.
    """
    if not callable(getattr(executor, "submit", None)):
        raise InvalidTypeError(
            f"executor must be a concurrent.futures executor, not {type(executor).__name__}"
        )
    weights = graph._edge_weights(weight) if isinstance(weight, str) else graph._weighting(weight)
    parcel, tasks = _ship(executor, _Parcel(graph._make(graph._handle), weights))
    rows = max(len(columns[0]), 1)
    share = -(-rows // (tasks * grain)) * grain
    futures = []
    try:
        for start in range(0, rows, share):
            # A slice would be pickled with all of its column.
            parts = [pa.concat_arrays([column.slice(start, share)]) for column in columns]
            futures.append(executor.submit(_work, parcel, task, *parts))
        futures.reverse()
        while futures:
            yield futures[-1].result()
            futures.pop()
    finally:
        for future in futures:
            future.cancel()


class _Parcel:
    """What a worker needs: the graph without Python's attribute tables, and the weights."""

    def __init__(self, graph: GraphBase, weights: pa.Array | bool | None) -> None:
        self.graph = graph
        self.weights = weights


def _work(parcel: _Parcel, task: Task, *parts: pa.Array) -> pa.Array:
    handle: Handle = parcel.graph._handle
    return task(handle, parcel.weights, *parts)


def _ship(executor: Executor, parcel: _Parcel) -> tuple[Any, int]:
    """Return what to pass each task, and how many tasks move the parcel once a worker."""
    client, distributed = getattr(executor, "_client", executor), sys.modules.get("distributed")
    if distributed is not None and isinstance(client, distributed.Client):
        [scattered] = client.scatter([parcel], broadcast=True, hash=False)
        return scattered, _TASKS_A_WORKER * max(len(client.nthreads()), 1)
    workers = getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    return parcel, workers * (_TASKS_A_WORKER if type(executor) is ThreadPoolExecutor else 1)
