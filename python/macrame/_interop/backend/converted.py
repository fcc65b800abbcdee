"""A NetworkX graph as the backend holds it."""

import math
from collections.abc import Hashable, Iterable
from itertools import accumulate, chain
from typing import Any, NamedTuple

import networkx as nx
import pyarrow as pa
import pyarrow.compute as pc

from macrame._frames import as_column
from macrame._graph import Subgraph, from_edges
from macrame._values import NodeValues, Partition
from macrame.errors import InvalidTypeError


def decline_if(condition: object, what: str) -> None:
    if condition:
        raise NotImplementedError(f"macrame does not support {what}")


class Weighed(NamedTuple):
    graph: Subgraph
    whole: bool
    """Whether the weights are integers, and so the lengths."""
    lightest: float


class Converted:
    """Numbers nodes in NetworkX's order, so they may be any objects. Edges are read on use.

    NetworkX keeps this until the graph is changed through its methods. An assignment such as
    `G[u][v]["weight"] = 2` escapes that, so `weighed` reads the weights anew each time.
    """

    __networkx_backend__ = "macrame"

    def __init__(self, original: Any) -> None:
        self.original = original
        self.nodes: list[Any] = list(original)
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self._graphs: dict[tuple[Hashable, bool], tuple[pa.ChunkedArray | None, Subgraph]] = {}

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

    def weights(self, weight: Hashable) -> pa.ChunkedArray | None:
        """Return an attribute of each entry of the adjacency, 1 where it is missing."""
        decline_if(callable(weight), "weights that are functions")
        if weight is None:
            return None
        records = chain.from_iterable(near.values() for _, near in self.original.adjacency())
        if self.is_multigraph():
            records = chain.from_iterable(keyed.values() for keyed in records)
        values = [record.get(weight, 1) for record in records]
        try:
            column = as_column(values or pa.array([], pa.int64()))
        except InvalidTypeError as error:
            raise NotImplementedError(f"macrame needs plain numbers as weights: {error}") from None
        whole = pa.types.is_integer(column.type)
        decline_if(not whole and column.type != pa.float64(), "such weights")
        total = pc.sum(pc.abs(column.cast(pa.float64(), safe=False)), min_count=0).as_py()
        # Python adds integers exactly, and floats do so only below 2⁵³.
        limit = 2**53 if whole else math.inf
        decline_if(column.null_count or not total < limit, "weights that are None, NaN or huge")
        return column

    def weighed(self, weight: Hashable, *, arcs: bool = False, signed: bool = False) -> Weighed:
        """Return the graph over node numbers, with its edges in NetworkX's order.

        With `arcs`, an undirected edge becomes one in each direction, and a loop stays one.
        """
        weights, key = self.weights(weight), (weight, arcs or self.is_directed())
        lightest = pc.min(weights).as_py() if weights else 1
        decline_if(not signed and lightest < 0, "negative weights")
        known = self._graphs.get(key)
        if known is None or known[0] != weights:
            known = self._graphs[key] = weights, self._build(weights, key[1])
        return Weighed(known[1], weights is None or pa.types.is_integer(weights.type), lightest)

    def graph(self, weight: Hashable = None, **options: bool) -> Subgraph:
        return self.weighed(weight, **options).graph

    def _build(self, weights: pa.ChunkedArray | None, directed: bool) -> Subgraph:
        owners, lists = zip(*self.original.adjacency(), strict=True) if self.nodes else ((), ())
        if self.is_multigraph():
            lists = tuple([node for node, keyed in near.items() for _ in keyed] for near in lists)
        targets = self._numbered(chain.from_iterable(lists))
        nested = pa.LargeListArray.from_arrays([0, *accumulate(map(len, lists))], targets)
        edges = pa.table({"source": self._numbered(owners).take(nested.value_parent_indices())})
        edges = edges.append_column("target", targets)
        if weights is not None:
            edges = edges.append_column("weight", weights)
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
    if hasattr(graph, "_graph"):  # a view, whose cache outlives changes to the graph behind it
        (getattr(graph, "__networkx_cache__", None) or {}).pop("backends", None)
    return Converted(graph)


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result.original if isinstance(result, Converted) else result
