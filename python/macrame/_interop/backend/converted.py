"""A NetworkX graph as the backend holds it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from itertools import accumulate, chain
from typing import Any

import networkx as nx
import pyarrow as pa
import pyarrow.compute as pc

from macrame._graph import Subgraph, from_edges
from macrame._values import NodeValues, Partition


def decline_if(condition: object, what: str) -> None:
    if condition:
        raise NotImplementedError(f"macrame does not support {what}")


class Converted:
    """Numbers nodes in NetworkX's order, so they may be any objects. Edges are read on use."""

    __networkx_backend__ = "macrame"

    def __init__(self, original: Any) -> None:
        self.original = original
        self.nodes: list[Any] = list(original)
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self._weights: dict[Hashable, pa.Array] = {}
        self._graphs: dict[tuple[Hashable, bool], Subgraph] = {}

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())

    def number(
        self, node: Any, role: str = "Node", error: type[Exception] = nx.NodeNotFound
    ) -> int:
        if node not in self.original:
            raise error(f"{role} {node} is not in G")
        return self.numbers[node]

    def weights(self, weight: Hashable) -> pa.Array:
        """Return an attribute of each entry of the adjacency, 1 where it is missing."""
        decline_if(callable(weight), "weights that are functions")
        if weight not in self._weights:
            records = chain.from_iterable(near.values() for _, near in self.original.adjacency())
            if self.is_multigraph():
                records = chain.from_iterable(keyed.values() for keyed in records)
            values = [record.get(weight, 1) for record in records]
            try:
                column = pa.array(values) if values else pa.array([], pa.int64())
            except (pa.ArrowException, OverflowError) as error:
                raise NotImplementedError(
                    f"macrame needs plain numbers as weights: {error}"
                ) from None
            decline_if(
                not pa.types.is_integer(column.type) and column.type != pa.float64(), "such weights"
            )
            total = pc.sum(pc.abs(column.cast(pa.float64(), safe=False)), min_count=0).as_py()
            # Python adds integers exactly, and floats do so only below 2⁵³.
            limit = 2**53 if pa.types.is_integer(column.type) else math.inf
            decline_if(column.null_count or not total < limit, "weights that are None, NaN or huge")
            self._weights[weight] = column
        return self._weights[weight]

    def lightest(self, weight: Hashable) -> float:
        """Return the smallest weight, or 1 if there is none."""
        least = None if weight is None else pc.min(self.weights(weight)).as_py()
        return 1 if least is None else float(least)

    def graph(
        self, weight: Hashable = None, *, arcs: bool = False, signed: bool = False
    ) -> Subgraph:
        """Return the graph over node numbers, with its edges in NetworkX's order.

        With `arcs`, an undirected edge becomes one in each direction, and a loop stays one.
        """
        decline_if(not signed and self.lightest(weight) < 0, "negative weights")
        key = weight, arcs or self.is_directed()
        if key not in self._graphs:
            self._graphs[key] = self._build(*key)
        return self._graphs[key]

    def _build(self, weight: Hashable, directed: bool) -> Subgraph:
        owners, lists = zip(*self.original.adjacency(), strict=True) if self.nodes else ((), ())
        if self.is_multigraph():
            lists = tuple([node for node, keyed in near.items() for _ in keyed] for near in lists)
        targets = self._numbered(chain.from_iterable(lists))
        nested = pa.LargeListArray.from_arrays([0, *accumulate(map(len, lists))], targets)
        edges = pa.table({"source": self._numbered(owners).take(nested.value_parent_indices())})
        edges = edges.append_column("target", targets)
        if weight is not None:
            edges = edges.append_column("weight", self.weights(weight))
        if not directed:
            edges = edges.filter(pc.less_equal(edges["source"], edges["target"]))
        return from_edges(edges, nodes=self._numbered(self.nodes), directed=directed)

    def _numbered(self, nodes: Iterable[Any]) -> pa.Array:
        return pa.array(list(map(self.numbers.__getitem__, nodes)), pa.int64())

    def named(self, numbers: Iterable[int]) -> list[Any]:
        return list(map(self.nodes.__getitem__, numbers))

    def by_node(self, values: NodeValues) -> dict[Any, Any]:
        """Return a result that covers every node."""
        return dict(zip(self.nodes, values.values(), strict=True))

    def sets(self, partition: Partition) -> list[set[Any]]:
        return [set(self.named(group)) for group in partition.groups()]


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Converted:
    return Converted(graph)


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result.original if isinstance(result, Converted) else result
