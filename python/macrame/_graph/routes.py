"""Distances and paths."""

import math
from array import array
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pyarrow as pa

from macrame import _checks
from macrame._graph.base import GraphBase, Weight, is_several
from macrame._graph.executors import Executor, run_shared
from macrame._native import Handle, call
from macrame._path import Path
from macrame._take import take
from macrame._values import NodeValues
from macrame.errors import InvalidTypeError, InvalidValueError

type Direction = str
"""One of "out", "in" and "both"."""

type Heuristic = Callable[[Any, Any], float] | Mapping[Any, float]

_DIRECTIONS = ("out", "in", "both")
_REVERSED = {"out": "in", "in": "out", "both": "both"}
_FEW_SOURCES = 32


class RouteMethods(GraphBase):
    """The graph's searches. A weight is a cost, and a negative one is refused."""

    __slots__ = ()

    def dijkstra(
        self,
        source: Any,
        cutoff: float | None = None,
        direction: Direction = "out",
        *,
        weight: Weight = None,
    ) -> NodeValues:
        """Return the cost of the cheapest path to each node that has one of at most `cutoff`.

        Given a list of sources, it is the cost from the nearest, which the column `source`
        of the result's table names. `direction="in"` follows edges backward, `"both"` either way.

        >>> import macrame as mc
        >>> g = mc.from_edges({"src": [1, 1, 2], "dst": [3, 2, 3], "weight": [10, 1, 1]})
        >>> g.dijkstra(1).to_dict()
        {1: 0.0, 2: 1.0, 3: 2.0}
        >>> g.dijkstra([1, 2]).to_arrow().to_pydict()
        {'node': [1, 2, 3], 'distance': [0.0, 0.0, 1.0], 'source': [1, 2, 2]}
        """
        limit = math.inf if cutoff is None else _checks.number("cutoff", cutoff, 0)
        travel = _direction(direction), self._weighting(weight)
        found = call("paths.dijkstra", self._handle, *travel, self._start(source), limit)
        return self._reached("distance", *found)

    def bfs(
        self, source: Any, cutoff: int | None = None, direction: Direction = "out"
    ) -> NodeValues:
        """Return the fewest edges to each node within `cutoff` of them. Otherwise as `dijkstra`."""
        limit = _checks.MAX_INTEGER if cutoff is None else _checks.integer("cutoff", cutoff)
        found = call("paths.bfs", self._handle, _direction(direction), self._start(source), limit)
        return self._reached("hops", *found)

    def shortest_path(
        self, a: Any, b: Any, *, direction: Direction = "out", weight: Weight = None
    ) -> Path | None:
        """Return the cheapest path from `a` to `b`, or None if there is none.

        Of equally cheap paths it is the one with the fewest edges, then with the smallest ids.
        """
        travel = _direction(direction), self._weighting(weight)
        ends = self._number(a), self._number(b)
        return self._path(call("paths.shortest_path", self._handle, *travel, *ends))

    def astar(
        self,
        a: Any,
        b: Any,
        heuristic: Heuristic | None = None,
        *,
        direction: Direction = "out",
        weight: Weight = None,
    ) -> Path | None:
        """Return a cheapest path from `a` to `b`, or None, guided by a guess of what remains.

        `heuristic` is a function `f(node, goal)` or a mapping by id, and is asked once a node
        at most. It must never guess too high, but need not be consistent.

        >>> import macrame as mc
        >>> line = mc.from_edges([(1, 2), (2, 3), (2, 0)])
        >>> line.astar(1, 3, lambda node, goal: abs(goal - node))
        Path(1 → 2 → 3, cost=2.0)
        """
        if heuristic is None:
            return self.shortest_path(a, b, direction=direction, weight=weight)
        estimate = _estimator(heuristic)
        travel = _direction(direction), self._weighting(weight)
        source, target = self._number(a), self._number(b)
        goal = self._ids[target].as_py()
        search, wanted = call("paths.astar", self._handle, *travel, source, target)
        while wanted is not None:
            nodes = self._python_ids(wanted)
            estimates = _packed([estimate(node, goal) for node in nodes], nodes)
            wanted = call("paths.astar_resume", self._handle, search, estimates)
        return self._path(call("paths.astar_path", self._handle, search))

    def distances(
        self,
        sources: Any,
        targets: Any = None,
        *,
        paired: bool = False,
        direction: Direction = "out",
        weight: Weight = None,
        executor: Executor | None = None,
    ) -> pa.Table:
        """Return the columns `source`, `target` and `distance`, which is null without a path.

        There is a row for each source with each target, in the order given; without `targets`,
        with every node. `paired=True` instead matches the two lists position by position.
        The searches run on all cores, or are shared among the workers of `executor`.

        >>> import macrame as mc
        >>> mc.from_edges([(1, 2), (2, 3)]).distances([1, 3], [2, 3]).to_pydict()
        {'source': [1, 1, 3, 3], 'target': [2, 3, 2, 3], 'distance': [1.0, 2.0, None, 0.0]}
        """
        paired, starts = _checks.flag("paired", paired), self._several(sources)
        if targets is None:
            ends = call("centrality.sources", self._handle, None)
        else:
            ends = self._several(targets)
        way = _direction(direction)
        pairs = call("paths.pairs", self._handle, starts, ends, paired)
        # Chosen here, so that an executor's shares all search the same way.
        backward = not paired and len(starts) > max(_FEW_SOURCES, 2 * len(ends))
        if backward:
            starts, ends, way = ends, starts, _REVERSED[way]
        search = partial(_distances, direction=way, paired=paired)
        if executor is None:
            costs = search(self._handle, self._weighting(weight), starts, ends)
        else:
            task = search if paired else partial(search, targets=ends)
            shared = [starts, ends] if paired else [starts]
            costs = pa.concat_arrays(list(run_shared(executor, self, weight, task, shared)))
        if backward:
            costs = take(costs, call("paths.transposition", len(starts), len(ends)))
        return pa.table([*pairs, costs], names=["source", "target", "distance"])

    def _start(self, source: Any) -> int | pa.Array:
        return self._numbers(source) if is_several(source) else self._number(source)

    def _reached(self, name: str, values: pa.Array, nodes: Any, nearest: Any) -> NodeValues:
        extra = None if nearest is None else {"source": take(self._ids, nearest)}
        return NodeValues(self, values, name, nodes, extra)

    def _path(self, found: list[Any] | None) -> Path | None:
        if found is None:
            return None
        cost, ids, edges = found
        return Path(cost, self._python_ids(ids), edges, self)


def _direction(direction: Any) -> str:
    return _checks.choice("direction", direction, _DIRECTIONS)


def _distances(
    graph: Handle,
    weighting: Any,
    sources: pa.Array,
    targets: pa.Array,
    *,
    direction: str,
    paired: bool,
) -> pa.Array:
    return call("paths.distances", graph, direction, weighting, sources, targets, paired)


def _estimator(heuristic: Any) -> Callable[[Any, Any], Any]:
    if callable(heuristic):
        return heuristic  # type: ignore[no-any-return]
    if hasattr(heuristic, "keys"):  # a pandas Series is no Mapping
        return lambda node, _: heuristic[node]
    raise InvalidTypeError(
        f"heuristic must be a function f(node, goal) or a mapping, not {type(heuristic).__name__}"
    )


def _packed(estimates: list[Any], nodes: list[Any]) -> bytes:
    """Return the estimates as float64s, or name the first that is no number."""
    try:
        packed = array("d", estimates)
        if not any(map(math.isnan, packed)):
            return packed.tobytes()
    except TypeError, ValueError, OverflowError:
        pass
    for node, estimate in zip(nodes, estimates, strict=True):
        _checks.number(f"the heuristic's estimate for node {node!r}", estimate)
    raise InvalidValueError("the heuristic gave an estimate that is no number")
