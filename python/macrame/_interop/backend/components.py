"""NetworkX's components, orders, cycles and spanning trees."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import networkx as nx
import pyarrow as pa
import pyarrow.compute as pc

from macrame._graph import from_edges
from macrame._interop.backend.converted import Converted, decline_if
from macrame._values import Partition
from macrame.errors import CycleError

__all__ = [
    "connected_components",
    "find_cycle",
    "is_connected",
    "is_directed_acyclic_graph",
    "is_strongly_connected",
    "is_weakly_connected",
    "minimum_spanning_tree",
    "node_connected_component",
    "number_connected_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "strongly_connected_components",
    "topological_sort",
    "weakly_connected_components",
]


def _is_whole(components: Partition) -> bool:
    if not components.count:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return components.count == 1


def connected_components(G: Converted) -> Iterator[set[Any]]:
    return iter(G.sets(G.graph().wcc()))


def number_connected_components(G: Converted) -> int:
    return G.graph().wcc().count


def is_connected(G: Converted) -> bool:
    return _is_whole(G.graph().wcc())


def node_connected_component(G: Converted, n: Any) -> set[Any]:
    return set(G.named(G.graph().bfs(G.numbers[n])))


# NetworkX checks that the graph is directed, or is not, before it calls a backend.
weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def strongly_connected_components(G: Converted) -> Iterator[set[Any]]:
    """Like NetworkX, yield a component after all those that it leads to."""
    components = G.graph().scc()
    sets, labels = G.sets(components), components.to_arrow()[1]
    tails, heads = map(labels.take, G.graph()._edge_ends())
    backward = pa.table({"source": heads, "target": tails}).filter(pc.not_equal(tails, heads))
    order = from_edges(backward, nodes=labels.unique()).topological_sort()
    return map(sets.__getitem__, order)


def number_strongly_connected_components(G: Converted) -> int:
    return G.graph().scc().count


def is_strongly_connected(G: Converted) -> bool:
    return _is_whole(G.graph().scc())


def is_directed_acyclic_graph(G: Converted) -> bool:
    return G.is_directed() and G.graph().find_cycle() is None


class _GraphChanged(RuntimeError, nx.NetworkXUnfeasible):  # type: ignore[misc]
    """NetworkX raises either of the two, depending on where it notices the change."""


def topological_sort(G: Converted) -> Iterator[Any]:
    if not G.is_directed():
        raise nx.NetworkXError("Topological sort not defined on undirected graphs.")
    try:
        order = G.named(G.graph().topological_sort())
    except CycleError:
        raise nx.NetworkXUnfeasible("Graph contains a cycle") from None
    for node in order:
        yield node
        if len(G.original) != len(order):
            raise _GraphChanged("Graph changed during iteration")


def find_cycle(G: Converted, source: Any = None, orientation: Any = None) -> list[Any]:
    decline_if(source is not None or orientation is not None, "source or orientation")
    decline_if(G.is_multigraph(), "cycles with edge keys")
    cycle = G.graph().find_cycle()
    if cycle is None:
        raise nx.NetworkXNoCycle("No cycle found.")
    return list(pairwise(G.named(cycle.nodes)))


def minimum_spanning_tree(
    G: Converted, weight: Any = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    decline_if(algorithm != "kruskal" or G.is_directed(), "other algorithms than Kruskal's")
    listed = G.graph(weight, signed=True).edges()
    # Ranks for weights settle ties as NetworkX does, by the order of the edges.
    ranks = pc.rank(listed["row" if weight is None else "weight"], tiebreaker="first")
    ranked = from_edges(listed.select([0, 1]).append_column("weight", ranks), directed=False)
    kept = ranked.minimum_spanning_forest().edges()["row"].to_pylist()
    edges = list(G.original.edges(data=True, **({"keys": True} if G.is_multigraph() else {})))
    tree = G.original.__class__()
    tree.graph.update(G.original.graph)
    tree.add_nodes_from(G.original.nodes.items())
    tree.add_edges_from(map(edges.__getitem__, kept))
    return tree
