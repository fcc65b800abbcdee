"""Reading a graph: its nodes, their edges and their degrees."""

from collections.abc import Iterator
from datetime import datetime
from itertools import repeat
from typing import Any, NamedTuple

import pyarrow as pa

from macrame._checks import flag
from macrame._graph.base import GraphBase, Weight
from macrame._keys import key_in
from macrame._native import call
from macrame._time import as_datetime
from macrame._values import NodeValues, python_values
from macrame.errors import InvalidTypeError, InvalidValueError


class Edge(NamedTuple):
    """An edge as seen from one of its ends; `node` is the other."""

    node: Any
    edge_type: Any
    weight: float
    valid_from: datetime | None
    valid_to: datetime | None
    row: int


class AccessorMethods(GraphBase):
    """A node that is not in the graph has no attributes and no edges."""

    __slots__ = ()

    def __len__(self) -> int:
        return self.node_count()

    def __iter__(self) -> Iterator[Any]:
        return python_values(self._ids)

    def __contains__(self, node: object) -> bool:
        try:
            return self._find(node) is not None
        except InvalidTypeError, InvalidValueError:
            return False

    @property
    def dropped(self) -> pa.Array:
        """The positions of the input rows that `invalid="drop"` skipped, ascending."""
        table = self._extras.dropped
        return pa.array([], pa.int64()) if table is None else table.column(0).combine_chunks()

    def total_weight(self) -> float:
        """Return the sum of the weights, each edge counted once."""
        return float(call("subgraph.total_weight", self._handle))

    def is_closed(self) -> bool:
        """Check that both ends of every edge are nodes, as they are in any graph."""
        return bool(call("subgraph.is_closed", self._handle))

    def estimated_bytes(self) -> int:
        """Return 16 bytes a node and 48 an edge, plus ids, edge types and attributes."""
        extras = self._extras
        tables = (extras.node_attributes, extras.edge_attributes) if extras.charged else ()
        attributes = sum(table.nbytes for table in tables if table is not None)
        return int(call("subgraph.estimated_bytes", self._handle) + attributes)

    def node(self, node: Any) -> dict[str, Any] | None:
        """Return the attributes of a node, or None if it is absent."""
        number = self._find(node)
        if number is None:
            return None
        return {name: cells[number].as_py() for name, cells in self._node_attributes()}

    def out_edges(self, node: Any) -> list[Edge]:
        """Return the edges that leave a node, by target and then by row."""
        return self._edges_of(node, "out")

    def in_edges(self, node: Any) -> list[Edge]:
        """Return the edges that reach a node, by source and then by row."""
        return self._edges_of(node, "in")

    def _edges_of(self, node: Any, direction: str) -> list[Edge]:
        far, types, weights, starts, ends, rows = call(
            "subgraph.edges_of", self._handle, key_in(node), direction
        )
        cells = zip(
            self._python_ids(far),
            repeat(None) if types is None else types,
            repeat(1.0) if weights is None else weights,
            repeat(None) if starts is None else map(as_datetime, starts),
            repeat(None) if ends is None else map(as_datetime, ends),
            rows,
            strict=False,
        )
        return list(map(tuple.__new__, repeat(Edge), cells))

    def neighbors(self, node: Any, direction: str = "out") -> list[Any]:
        """Return the distinct far ends of a node's "out", "in" or "both" edges, ascending."""
        return self._python_ids(call("subgraph.neighbors", self._handle, key_in(node), direction))

    def degree(self, node: Any, direction: str = "both", *, distinct: bool = False) -> int:
        """Return a node's edges in and out: parallel ones count once each and a loop twice.

        `distinct=True` counts the other nodes that they reach instead.
        """
        degree: int = call(
            "subgraph.degree",
            self._handle,
            key_in(node),
            direction,
            distinct is not False and flag("distinct", distinct),
        )
        return degree

    def weighted_degree(self, node: Any, direction: str = "both") -> float:
        """Return `degree` with each edge counted by its weight."""
        return float(call("subgraph.weighted_degree", self._handle, key_in(node), direction))

    def degrees(self, direction: str = "both", *, distinct: bool = False) -> NodeValues:
        """Return the `degree` of every node.

        >>> import macrame as mc
        >>> mc.from_edges([("a", "b"), ("a", "b"), ("b", "b")]).degrees().to_dict()
        {'a': 2, 'b': 4}
        """
        counts = call("subgraph.degrees", self._handle, direction, flag("distinct", distinct))
        return NodeValues(self, counts, "degree")

    def weighted_degrees(self, direction: str = "both", *, weight: Weight = None) -> NodeValues:
        """Return the `weighted_degree` of every node."""
        sums = call("subgraph.weighted_degrees", self._handle, direction, self._weighting(weight))
        return NodeValues(self, sums, "weighted_degree")

    def to_dict(self) -> dict[str, dict[Any, Any]]:
        """Return "nodes", "out_adj" and "in_adj" by id, in plain Python values.

        A node without edges in a direction has no key there.
        """
        ids = list(self)
        nodes: dict[Any, dict[str, Any]] = {node: {} for node in ids}
        for name, cells in self._node_attributes():
            for attributes, value in zip(nodes.values(), cells.to_pylist(), strict=True):
                attributes[name] = value
        return {"nodes": nodes} | {
            f"{direction}_adj": {
                node: list(map(Edge._asdict, edges))
                for node in ids
                if (edges := self._edges_of(node, direction))
            }
            for direction in ("out", "in")
        }
