"""What follows from paths: components, centrality, order and spanning forests."""

from functools import partial, reduce
from typing import Any, Self

import pyarrow as pa

from macrame import _checks
from macrame._graph.base import Weight
from macrame._graph.executors import Executor, run_shared
from macrame._graph.routes import RouteMethods
from macrame._native import Handle, call
from macrame._path import Path
from macrame._take import take
from macrame._values import NodeValues, Partition
from macrame.errors import CycleError

_SEARCHES_IN_A_WORD = 64


class PathMethods(RouteMethods):
    __slots__ = ()

    def scc(self) -> Partition:
        """Return the strongly connected components, in which every node reaches every other.

        >>> import macrame as mc
        >>> mc.from_edges([("a", "b"), ("b", "a"), ("b", "c")]).scc().groups()
        [['a', 'b'], ['c']]
        """
        return Partition(self, call("paths.scc", self._handle), "component")

    def wcc(self) -> Partition:
        """Return the weakly connected components, which edges join whatever their direction."""
        return Partition(self, call("paths.wcc", self._handle), "component")

    def betweenness(
        self,
        samples: int | None = None,
        *,
        weight: Weight = None,
        normalized: bool = True,
        seed: int = 0,
        executor: Executor | None = None,
    ) -> NodeValues:
        """Return the share of shortest paths between other nodes that pass through each node.

        `samples` estimates it from that many random sources. Paths count edges unless `weight`
        is True or a column's name. `normalized=False` gives the sum over pairs, not the mean.
        The sources are searched on all cores, or shared among the workers of `executor`.

        >>> import macrame as mc
        >>> mc.from_edges([("a", "b"), ("b", "c")], directed=False).betweenness().to_dict()
        {'a': 0.0, 'b': 1.0, 'c': 0.0}
        """
        normalized = _checks.flag("normalized", normalized)
        count = None if samples is None else _checks.integer("samples", samples, 1)
        sources = call("centrality.sources", self._handle, count, _checks.integer("seed", seed))
        tally = self._tally("centrality.betweenness", sources, weight, executor, 1)
        scores = call("centrality.betweenness_scores", self._handle, tally, sources, normalized)
        return NodeValues(self, scores, "betweenness")

    def closeness(self, *, weight: Weight = None, executor: Executor | None = None) -> NodeValues:
        """Return one over the mean distance to each node, times the share of nodes that reach it.

        `weight` and `executor` are as for `betweenness`.
        """
        nodes = call("centrality.closeness_sources", self._handle)
        tally = self._tally("centrality.closeness", nodes, weight, executor, _SEARCHES_IN_A_WORD)
        return NodeValues(self, call("centrality.closeness_scores", tally), "closeness")

    def topological_sort(self) -> list[Any]:
        """Return the ids so that every edge leads forward, the smallest first where there's choice.

        A graph with a cycle raises `CycleError`, whose `cycle` is a `Path`.

        >>> import macrame as mc
        >>> mc.from_edges([("shirt", "tie"), ("socks", "shoes")]).topological_sort()
        ['shirt', 'socks', 'shoes', 'tie']
        """
        try:
            order = call("paths.topological_sort", self._handle)
        except CycleError as error:
            cycle = self.find_cycle()
            assert cycle is not None
            raise CycleError(f"{error}: {cycle._route()}", cycle=cycle) from None
        ids: list[Any] = take(self._ids, order).to_pylist()
        return ids

    def find_cycle(self) -> Path | None:
        """Return a path that ends where it starts and uses no edge twice, or None."""
        return self._path(call("paths.find_cycle", self._handle))

    def minimum_spanning_forest(self, *, weight: Weight = None) -> Self:
        """Return all nodes with the lightest set of edges that keeps each component joined.

        Direction plays no part in the choice, and weights may be negative.
        """
        weighting = self._weighting(weight)
        return self._keep_edges(call("paths.minimum_spanning_forest", self._handle, weighting))

    def _tally(
        self,
        operation: str,
        sources: pa.Array,
        weight: Weight,
        executor: Executor | None,
        grain: int,
    ) -> pa.Array:
        weight = False if weight is None else weight
        if executor is None:
            return call(operation, self._handle, self._weighting(weight), sources)
        parts = run_shared(executor, self, weight, partial(_tally, operation), [sources], grain)
        return reduce(partial(call, "centrality.add"), parts)


def _tally(operation: str, graph: Handle, weighting: Any, sources: pa.Array) -> pa.Array:
    return call(operation, graph, weighting, sources)
