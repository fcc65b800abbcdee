"""NetworkX's shortest paths and reachability."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

import networkx as nx
import pyarrow as pa

from macrame._graph.routes import Direction
from macrame._interop.backend.converted import Converted, decline_if

__all__ = [
    "all_pairs_dijkstra_path_length",
    "all_pairs_shortest_path_length",
    "ancestors",
    "astar_path",
    "astar_path_length",
    "bidirectional_dijkstra",
    "bidirectional_shortest_path",
    "descendants",
    "dijkstra_path",
    "dijkstra_path_length",
    "has_path",
    "multi_source_dijkstra_path_length",
    "shortest_path",
    "shortest_path_length",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path_length",
]


_ROUNDING = 1e-12


def _measure(
    G: Converted, cutoff: Any, weight: Any, direction: Direction = "out"
) -> Callable[[Iterable[Any]], dict[Any, Any]]:
    """Return a function that gives the distances from the nearest of some sources, ascending."""
    graph, whole, _ = G.weighed(weight)
    decline_if(not isinstance(cutoff, int | float | None) or not (cutoff or 0) >= 0, "this cutoff")
    cutoff = None if cutoff == math.inf else cutoff

    def lengths_from(sources: Iterable[Any]) -> dict[Any, Any]:
        starts = list(map(G.number, sources))
        if weight is None:
            found = graph.bfs(starts, None if cutoff is None else math.floor(cutoff), direction)
        else:
            found = graph.dijkstra(starts, cutoff, direction)
        nodes, lengths, *_ = found.to_arrow().sort_by(found.name).columns
        lengths = lengths.cast(pa.int64()) if whole else lengths
        return dict(zip(G.named(nodes.to_pylist()), lengths.to_pylist(), strict=True))

    return lengths_from


def _route(
    G: Converted, source: Any, target: Any, weight: Any, heuristic: Any = None
) -> tuple[Any, list[Any]]:
    ends = G.number(source, "Source"), G.number(target, "Target")
    graph, whole, _ = G.weighed(weight)
    path = graph.shortest_path(*ends)
    if path is None:
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    nodes = G.named(path.nodes)
    if heuristic is not None:
        # A* is sure to match this length only if it never overestimates along this path.
        steps = path.table()["weight"].to_pylist() if graph.weighted else [1] * path.hops
        for node, left in zip(reversed(nodes), accumulate(steps[::-1], initial=0), strict=True):
            fits = 0 <= heuristic(node, target) <= left * (1 + _ROUNDING)
            decline_if(not fits, "an inadmissible heuristic")
    return int(path.cost) if whole else path.cost, nodes


def _route_to_any(G: Converted, source: Any, target: Any, weight: Any) -> tuple[Any, list[Any]]:
    """Some of NetworkX's functions take an unknown target for an unreachable one."""
    G.number(source)
    G.number(target, "Target", nx.NetworkXNoPath)
    return _route(G, source, target, weight)


def _hops(G: Converted, cutoff: Any) -> Callable[[Iterable[Any]], dict[Any, Any]]:
    decline_if(isinstance(cutoff, float) and math.isfinite(cutoff) and cutoff % 1, "this cutoff")
    return _measure(G, cutoff, None)


def single_source_shortest_path_length(G: Converted, source: Any, cutoff: Any = None) -> Any:
    return _hops(G, cutoff)([source])


def all_pairs_shortest_path_length(G: Converted, cutoff: Any = None) -> Iterator[Any]:
    lengths_from = _hops(G, cutoff)
    return ((node, lengths_from([node])) for node in G.nodes)


def single_source_dijkstra_path_length(
    G: Converted, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> Any:
    return _measure(G, cutoff, weight)([source])


def multi_source_dijkstra_path_length(
    G: Converted, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> Any:
    if not sources:
        raise ValueError("sources must not be empty")
    return _measure(G, cutoff, weight)(sources)


def all_pairs_dijkstra_path_length(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[Any]:
    lengths_from = _measure(G, cutoff, weight)
    return ((node, lengths_from([node])) for node in G.nodes)


def dijkstra_path(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return _route_to_any(G, source, target, weight)[1]


def dijkstra_path_length(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return _route_to_any(G, source, target, weight)[0]


def bidirectional_dijkstra(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return _route(G, source, target, weight)


def bidirectional_shortest_path(G: Converted, source: Any, target: Any) -> Any:
    return _route(G, source, target, None)[1]


def astar_path(
    G: Converted,
    source: Any,
    target: Any,
    heuristic: Any = None,
    weight: Any = "weight",
    *,
    cutoff: Any = None,
) -> Any:
    decline_if(cutoff is not None, "a cutoff for A*")
    return _route(G, source, target, weight, heuristic)[1]


def astar_path_length(
    G: Converted,
    source: Any,
    target: Any,
    heuristic: Any = None,
    weight: Any = "weight",
    *,
    cutoff: Any = None,
) -> Any:
    decline_if(cutoff is not None, "a cutoff for A*")
    return _route(G, source, target, weight, heuristic)[0]


def _check_method(method: str) -> None:
    if method not in ("dijkstra", "bellman-ford"):
        raise ValueError(f"method not supported: {method}")


def shortest_path(
    G: Converted,
    source: Any = None,
    target: Any = None,
    weight: Any = None,
    method: str = "dijkstra",
) -> Any:
    _check_method(method)
    decline_if(source is None or target is None, "paths without both a source and a target")
    return _route(G, source, target, weight)[1]


def shortest_path_length(
    G: Converted,
    source: Any = None,
    target: Any = None,
    weight: Any = None,
    method: str = "dijkstra",
) -> Any:
    _check_method(method)
    if source is None and target is None:
        return all_pairs_dijkstra_path_length(G, weight=weight)
    if source is None:
        return _measure(G, None, weight, "in")([target])
    if target is None:
        return _measure(G, None, weight)([source])
    return (_route if weight is None else _route_to_any)(G, source, target, weight)[0]


def has_path(G: Converted, source: Any, target: Any) -> bool:
    return G.graph().shortest_path(G.number(source), G.number(target)) is not None


def _reached(G: Converted, source: Any, direction: Direction) -> set[Any]:
    start = G.number(source, "Source", nx.NetworkXError)
    return set(G.named(G.graph().bfs(start, direction=direction))) - {source}


def descendants(G: Converted, source: Any) -> set[Any]:
    return _reached(G, source, "out")


def ancestors(G: Converted, source: Any) -> set[Any]:
    return _reached(G, source, "in")
