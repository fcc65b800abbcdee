"""Nodes in groups: components and communities."""

from itertools import pairwise
from typing import Any

import pyarrow as pa

from macrame._native import call
from macrame._take import take
from macrame._values.node_values import NodeValues
lazy from macrame._graph.base import GraphBase


class Partition(NodeValues):
    """A `NodeValues` of group labels, which count from 0 in order of each group's smallest id.

    >>> import macrame as mc
    >>> groups = mc.from_edges([("a", "d"), ("b", "c"), ("c", "e")]).louvain()
    >>> groups.count, groups.sizes(), groups.groups(), groups.largest()
    (2, [2, 3], [['a', 'd'], ['b', 'c', 'e']], ['b', 'c', 'e'])
    """

    __slots__ = ()

    def __init__(self, graph: GraphBase, labels: pa.Array, name: str = "community") -> None:
        """Wrap the core's uint32 labels, one for each node; algorithms call this."""
        super().__init__(graph, labels, name)

    @property
    def count(self) -> int:
        """The number of groups."""
        count: int = call("values.group_count", self._values)
        return count

    def sizes(self) -> list[int]:
        """Return the number of nodes in each group, by label."""
        sizes: list[int] = call("values.group_sizes", self._values).to_pylist()
        return sizes

    def groups(self) -> list[list[Any]]:
        """Return the ascending ids of each group, by label."""
        offsets, nodes = call("values.groups", self._values)
        ids = take(self._graph._ids, nodes).to_pylist()
        return [ids[first:end] for first, end in pairwise(offsets.to_pylist())]

    def largest(self) -> list[Any]:
        """Return the ascending ids of the largest group, or of the first of the largest."""
        nodes = call("values.largest_group", self._values)
        ids: list[Any] = take(self._graph._ids, nodes).to_pylist()
        return ids

    def __reduce__(self) -> tuple[Any, ...]:
        _, arguments = super().__reduce__()
        return Partition, arguments[:3]

    def _title(self) -> str:
        return "Partition"

    def _counts(self) -> dict[str, int]:
        return {"nodes": len(self), "groups": self.count}
