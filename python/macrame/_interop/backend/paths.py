"""NetworkX's shortest paths and reachability."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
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


def _counts_in_integers(G: Converted, weight: Any) -> bool:
    return weight is None or bool(pa.types.is_integer(G.weights(weight).type))


def _lengths(
    G: Converted, sources: Iterable[Any], cutoff: Any, weight: Any, direction: Direction = "out"
) -> dict[Any, Any]:
    """Return the distances from the nearest source, ascending."""
    starts, graph = list(map(G.number, sources)), G.graph(weight)
    decline_if(not isinstance(cutoff, int | float | None) or not (cutoff or 0) >= 0, "this cutoff")
    cutoff = None if cutoff == math.inf else cutoff
    if weight is None:
        found = graph.bfs(starts, None if cutoff is None else math.floor(cutoff), direction)
    else:
        found = graph.dijkstra(starts, cutoff, direction)
    nodes, lengths, *_ = found.to_arrow().sort_by(found.name).columns
    if _counts_in_integers(G, weight):
        lengths = lengths.cast(pa.int64())
    return dict(zip(G.named(nodes.to_pylist()), lengths.to_pylist(), strict=True))


def _route(
    G: Converted, source: Any, target: Any, weight: Any, heuristic: Any = None
) -> tuple[Any, list[Any]]:
    ends, graph = (G.number(source, "Source"), G.number(target, "Target")), G.graph(weight)
    if heuristic is None:
        path = graph.shortest_path(*ends)
    else:
        path = graph.astar(*ends, lambda node, _: heuristic(G.nodes[node], target))
    if path is None:
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    # With a heuristic that overestimates, the answer depends on the order of the search.
    decline_if(heuristic and heuristic(source, target) > path.cost, "an inadmissible heuristic")
    return int(path.cost) if _counts_in_integers(G, weight) else path.cost, G.named(path.nodes)


def _route_to_any(G: Converted, source: Any, target: Any, weight: Any) -> tuple[Any, list[Any]]:
    """Some of NetworkX's functions take an unknown target for an unreachable one."""
    G.number(source)
    G.number(target, "Target", nx.NetworkXNoPath)
    return _route(G, source, target, weight)


def single_source_shortest_path_length(G: Converted, source: Any, cutoff: Any = None) -> Any:
    decline_if(isinstance(cutoff, float) and math.isfinite(cutoff) and cutoff % 1, "this cutoff")
    return _lengths(G, [source], cutoff, None)


def all_pairs_shortest_path_length(G: Converted, cutoff: Any = None) -> Iterator[Any]:
    if G.nodes:  # to decline now, not at the first step
        single_source_shortest_path_length(G, G.nodes[0], cutoff)
    return ((node, _lengths(G, [node], cutoff, None)) for node in G.nodes)


def single_source_dijkstra_path_length(
    G: Converted, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> Any:
    return _lengths(G, [source], cutoff, weight)


def multi_source_dijkstra_path_length(
    G: Converted, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> Any:
    if not sources:
        raise ValueError("sources must not be empty")
    return _lengths(G, sources, cutoff, weight)


def all_pairs_dijkstra_path_length(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[Any]:
    if G.nodes:  # to decline now, not at the first step
        _lengths(G, G.nodes[:1], cutoff, weight)
    return ((node, _lengths(G, [node], cutoff, weight)) for node in G.nodes)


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
        return _lengths(G, [target], None, weight, "in")
    if target is None:
        return _lengths(G, [source], None, weight)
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
