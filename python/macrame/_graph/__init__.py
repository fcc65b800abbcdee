"""The immutable graph. Each file adds one group of its methods."""

from macrame._graph.accessors import Edge
from macrame._graph.build import from_edges
from macrame._graph.subgraph import Subgraph

__all__ = ["Edge", "Subgraph", "from_edges"]
