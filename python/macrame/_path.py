"""A walk through a graph, as the path and cycle searches return it."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import pyarrow as pa

from macrame._display import card
lazy from macrame._graph.base import GraphBase

__all__ = ["Path"]

_SHOWN = 10


class Path:
    """The nodes of a walk, its cost and its edges. Iterating gives the nodes.

    >>> import macrame as mc
    >>> roads = {"src": ["a", "a", "b"], "dst": ["c", "b", "c"], "weight": [10, 1, 1]}
    >>> path = mc.from_edges(roads).shortest_path("a", "c")
    >>> path
    Path('a' → 'b' → 'c', cost=2.0)
    >>> path.nodes, path.table()["row"].to_pylist()
    (['a', 'b', 'c'], [1, 2])
    """

    __slots__ = ("_cost", "_edges", "_nodes", "_rows")

    def __init__(
        self, cost: float, nodes: list[Any], edges: bytes, rows: GraphBase | pa.Table
    ) -> None:
        """Wrap a result of the core; algorithms call this, users need not.

        `edges` holds uint32 edge numbers, and `rows` is their graph or already their table.
        """
        self._cost = cost
        self._nodes = nodes
        self._edges = edges
        self._rows = rows

    @property
    def cost(self) -> float:
        """The sum of the weights that the search read, added in order."""
        return self._cost

    @property
    def nodes(self) -> list[Any]:
        """The ids from first to last. A cycle ends with its first again."""
        return self._nodes.copy()

    @property
    def hops(self) -> int:
        """The number of edges."""
        return len(self._nodes) - 1

    def table(self) -> pa.Table:
        """Return the path's rows of the graph's `edges()`, in the order walked.

        An edge walked against its direction keeps its own `source` and `target`.
        """
        if isinstance(self._rows, pa.Table):
            return self._rows
        numbers = pa.Array.from_buffers(pa.uint32(), self.hops, [None, pa.py_buffer(self._edges)])
        return self._rows._edge_rows(numbers)

    def __len__(self) -> int:
        return len(self._nodes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._nodes)

    def __getitem__(self, position: int | slice) -> Any:
        return self._nodes[position]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Path):
            return NotImplemented
        return (self._cost, self._edges, self._nodes) == (other._cost, other._edges, other._nodes)

    def __hash__(self) -> int:
        return hash((self._cost, self._edges))

    def __reduce__(self) -> tuple[Any, ...]:
        return Path, (self._cost, self._nodes, self._edges, self.table())

    def _route(self) -> str:
        """Return the nodes as text, without the middle of a long path."""
        if len(self) <= _SHOWN:
            return " → ".join(map(repr, self._nodes))
        start, end = map(repr, self._nodes[: _SHOWN - 3]), map(repr, self._nodes[-2:])
        return " → ".join([*start, f"… {len(self) - _SHOWN + 1:,} more", *end])

    def __repr__(self) -> str:
        return f"Path({self._route()}, cost={self._cost!r})"

    def _repr_html_(self) -> str:
        facts = {"from": self._nodes[0], "to": self._nodes[-1], "hops": self.hops}
        steps = list(islice(pairwise(self._nodes), _SHOWN))
        return card("Path", {**facts, "cost": self._cost}, ("from", "to"), steps, self.hops)
