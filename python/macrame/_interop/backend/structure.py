"""NetworkX's centralities, cores, triangles and communities."""

import math
from typing import Any

import networkx as nx
import pyarrow as pa

from macrame._interop.backend.converted import Converted, decline_if
from macrame._native import call
from macrame.errors import ConvergenceError

__all__ = [
    "asyn_lpa_communities",
    "average_clustering",
    "betweenness_centrality",
    "closeness_centrality",
    "clustering",
    "core_number",
    "k_core",
    "leiden_communities",
    "louvain_communities",
    "modularity",
    "pagerank",
    "triangles",
]

_LOUVAIN_THRESHOLD = 1e-7
_LEIDEN_THETA = 0.01


def pagerank(
    G: Converted,
    alpha: float = 0.85,
    personalization: Any = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Any = None,
    weight: Any = "weight",
    dangling: Any = None,
) -> dict[Any, float]:
    decline_if(nstart is not None or dangling is not None, "nstart or dangling")
    decline_if(not 0 < alpha < 1 or not tol > 0, "this alpha or tol")
    if not G.nodes:
        return {}
    graph, odds, change = G.graph(weight, arcs=True), None, tol * len(G.nodes)
    if personalization is not None:
        odds = {
            G.numbers[node]: float(p) for node, p in personalization.items() if node in G.numbers
        }
        decline_if(not all(0 <= p < math.inf for p in odds.values()), "negative personalization")
        if not any(odds.values()):
            raise ZeroDivisionError("the personalization is zero on every node")
    decline_if(not isinstance(max_iter, int) or not 0 <= max_iter < 2**31, "this max_iter")
    options = float(alpha), float(change), max_iter, *graph._landing(odds)
    try:
        ranks = call("structure.textbook_pagerank", graph._handle, graph._weighting(None), *options)
    except ConvergenceError:
        raise nx.PowerIterationFailedConvergence(max_iter) from None
    return dict(zip(G.nodes, ranks.to_pylist(), strict=True))


def betweenness_centrality(
    G: Converted,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Any, float]:
    decline_if(endpoints, "endpoints")
    graph, _, lightest = G.weighed(weight)
    decline_if(lightest == 0, "betweenness with weights of zero")
    if k is None or k == len(G.nodes):
        return G.by_node(graph.betweenness(weight=weight is not None, normalized=bool(normalized)))
    decline_if(k < 2, "k=1")
    # The same seed picks the same sources as in NetworkX.
    sources = pa.array(sorted(seed.sample(range(len(G.nodes)), k)), pa.uint32())
    tally = graph._tally("centrality.betweenness", sources, weight is not None, None, 1)
    scores = call("centrality.betweenness_scores", graph._handle, tally, sources, bool(normalized))
    return dict(zip(G.nodes, scores.to_pylist(), strict=True))


def closeness_centrality(
    G: Converted, u: Any = None, distance: Any = None, wf_improved: bool = True, *, sp: Any = None
) -> dict[Any, float]:
    decline_if(u is not None or sp is not None or not wf_improved, "u, sp or wf_improved=False")
    return G.by_node(G.graph(distance).closeness(weight=distance is not None))


def core_number(G: Converted) -> dict[Any, int]:
    if G.is_multigraph():
        raise nx.NetworkXNotImplemented("not implemented for multigraph type")
    if nx.number_of_selfloops(G.original):
        raise nx.NetworkXNotImplemented("Input graph has self loops which is not permitted")
    return G.by_node(G.graph().core_number())


_find_cores = core_number


def k_core(G: Converted, k: int | None = None, core_number: Any = None) -> Any:
    cores = _find_cores(G) if core_number is None else core_number
    least = max(cores.values()) if k is None else k
    return G.original.subgraph(node for node, core in cores.items() if core >= least).copy()


def _of_nodes(G: Converted, values: dict[Any, Any], nodes: Any) -> Any:
    """Return all values, those of some nodes, or that of one."""
    if nodes is None:
        return values
    if nodes in G.original:
        return values[nodes]
    return {node: values[node] for node in G.original.nbunch_iter(nodes)}


def triangles(G: Converted, nodes: Any = None) -> Any:
    decline_if(G.is_multigraph(), "triangles in a multigraph")
    return _of_nodes(G, G.by_node(G.graph().triangles()), nodes)


def clustering(G: Converted, nodes: Any = None, weight: Any = None) -> Any:
    decline_if(weight is not None or G.is_directed(), "weighted or directed clustering")
    decline_if(G.is_multigraph(), "clustering in a multigraph")
    return _of_nodes(G, G.by_node(G.graph().clustering()), nodes)


def average_clustering(
    G: Converted, nodes: Any = None, weight: Any = None, count_zeros: bool = True
) -> float:
    shares = [share for share in clustering(G, nodes, weight).values() if share or count_zeros]
    return float(sum(shares) / len(shares))


def _communities(
    G: Converted, method: str, weight: Any, resolution: float, max_level: Any, seed: Any
) -> list[set[Any]]:
    decline_if(G.is_directed(), "directed modularity")
    decline_if(
        max_level is not None or not 0 <= resolution < math.inf, "max_level or this resolution"
    )
    return G.sets(getattr(G.graph(weight), method)(resolution, seed.randrange(2**31)))


def louvain_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = _LOUVAIN_THRESHOLD,
    max_level: Any = None,
    seed: Any = None,
) -> list[set[Any]]:
    decline_if(threshold != _LOUVAIN_THRESHOLD, "another threshold")
    return _communities(G, "louvain", weight, resolution, max_level, seed)


def leiden_communities(
    G: Converted,
    *,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: Any = None,
    seed: Any = None,
    metric: str = "cpm",
    theta: float = _LEIDEN_THETA,
) -> list[set[Any]]:
    decline_if(metric != "modularity", 'Leiden without metric="modularity"')
    decline_if(theta != _LEIDEN_THETA, "another theta")
    return _communities(G, "leiden", weight, resolution, max_level, seed)


def asyn_lpa_communities(G: Converted, weight: Any = None, seed: Any = None) -> Any:
    decline_if(G.is_directed() or G.is_multigraph(), "label propagation on such a graph")
    return iter(G.sets(G.graph(weight).label_propagation(seed=seed.randrange(2**31))))


def modularity(
    G: Converted, communities: Any, weight: Any = "weight", resolution: float = 1
) -> float:
    decline_if(G.is_directed(), "directed modularity")
    graph = G.graph(weight)
    decline_if(not graph.total_weight() or not 0 <= resolution < math.inf, "this modularity")
    groups = list(map(list, communities))
    labels = {G.numbers.get(node): label for label, group in enumerate(groups) for node in group}
    if None in labels or not len(labels) == len(G.nodes) == sum(map(len, groups)):
        raise nx.community.quality.NotAPartition(G.original, groups)
    return graph.modularity(labels, resolution)
