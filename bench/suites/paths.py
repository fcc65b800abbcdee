"""Distances from a source, and paths between nodes."""

from typing import Any

import networkx
import numpy as np
import rustworkx
from networkit import distance
from scipy.sparse import csgraph

import macrame as mc
from bench.harness import Contender, case
from bench.inputs.graphs import Graph
from bench.inputs.path_graphs import Forms, Row, dense, rows

UNREACHED = 1e300


def finite(distances: Any) -> np.ndarray:
    """Return distances with infinity wherever a peer has its mark for "no path"."""
    distances = np.array(distances, float)
    return np.where(distances < UNREACHED, distances, np.inf)


def networkit_search(forms: Forms, weighted: bool) -> Contender:
    graph, search = forms.networkit(weighted), distance.Dijkstra if weighted else distance.BFS
    return Contender(
        lambda: search(graph, forms.source, storePaths=False).run(),
        lambda done: finite(done.getDistances()),
    )


@rows("paths/dijkstra", "social", "road", "slashdot", "bremen", "facebook", "tiny")
def dijkstra(forms: Forms) -> Row:
    g, matrix, source = forms.macrame(), forms.scipy(), forms.source
    row = {
        "macrame": Contender(lambda: g.dijkstra(source), lambda found: dense(found, len(g))),
        "scipy": Contender(lambda: csgraph.dijkstra(matrix, indices=source)),
        "networkit": networkit_search(forms, weighted=True),
    }
    if forms.all_peers:
        other, rust = forms.igraph(), forms.rustworkx()
        row["igraph"] = Contender(lambda: other.distances(source, weights="weight")[0])
        row["rustworkx"] = Contender(
            lambda: rustworkx.dijkstra_shortest_path_lengths(rust, source, float),
            lambda found: spread(found, source, len(g)),
        )
    return row


def spread(found: Any, source: int, nodes: int) -> np.ndarray:
    distances = np.full(nodes, np.inf)
    distances[[source, *found.keys()]] = [0, *found.values()]
    return distances


@rows("paths/bfs", "social", "road", "slashdot", "bremen", "facebook", "tiny")
def bfs(forms: Forms) -> Row:
    g, matrix, source = forms.macrame(), forms.scipy(), forms.source

    def depths(order_and_parents: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        order, parents = (array.tolist() for array in order_and_parents)
        found = [np.inf] * len(g)
        found[source] = 0
        for node in order[1:]:
            found[node] = found[parents[node]] + 1
        return np.array(found)

    row = {
        "macrame": Contender(lambda: g.bfs(source), lambda found: dense(found, len(g))),
        "scipy": Contender(lambda: csgraph.breadth_first_order(matrix, source), depths),
        "networkit": networkit_search(forms, weighted=False),
    }
    if forms.all_peers:
        other = forms.igraph()
        row["igraph"] = Contender(lambda: other.distances(source)[0])
    return row


@rows("paths/nearest-of-100", "social", "road")
def nearest(forms: Forms) -> Row:
    g, matrix, sources = forms.macrame(), forms.scipy(), forms.sample(100)

    def ours(found: mc.NodeValues) -> tuple[np.ndarray, ...]:
        return dense(found, len(g)), found.to_arrow()["source"].to_numpy()

    return {
        "macrame": Contender(lambda: g.dijkstra(sources), ours),
        "scipy": Contender(
            lambda: csgraph.dijkstra(
                matrix, indices=sources, min_only=True, return_predecessors=True
            ),
            lambda found: (found[0], found[2][found[2] >= 0]),
        ),
    }


@rows("paths/frame-to-dijkstra", "social", "road")
def frame_to_dijkstra(forms: Forms) -> Row:
    graph, source = forms.graph, forms.source
    return {
        "macrame": Contender(
            lambda: graph.macrame().dijkstra(source), lambda found: dense(found, graph.nodes)
        ),
        "scipy": Contender(lambda: csgraph.dijkstra(graph.scipy(), indices=source)),
    }


def our_paths(g: mc.Subgraph, pairs: list[tuple[int, int]], weight: bool) -> Contender:
    return Contender(
        lambda: [g.shortest_path(a, b, weight=weight) for a, b in pairs],
        lambda paths: [path.cost for path in paths],
    )


def pair_row(forms: Forms, pairs: list[tuple[int, int]]) -> Row:
    """Each contender finds the nodes of a path for each pair, and answers with the costs."""

    def networkit(search: Any) -> list[tuple[float, Any]]:
        found = []
        for a, b in pairs:
            search.setSource(a)
            search.setTarget(b)
            found.append((search.run().getDistance(), search.getPath()))
        return found

    return {
        "macrame": our_paths(forms.macrame(), pairs, weight=True),
        # One search object serves all pairs, with its arrays set up beforehand. It is
        # replaced each round, since one that has run some hundred times loses paths.
        "networkit": Contender(
            networkit,
            lambda found: [cost for cost, _ in found],
            lambda: distance.BidirectionalDijkstra(forms.networkit(), 0, 1).run(),
        ),
    }


def reachable_pairs(forms: Forms, count: int) -> list[tuple[int, int]]:
    nodes = np.random.default_rng(5).choice(forms.macrame().scc().largest(), (count, 2), False)
    return [(a, b) for a, b in nodes.tolist()]


@rows("paths/shortest-path", "social", "slashdot", "bremen", "tiny", calls=20)
def shortest_path(forms: Forms) -> Row:
    return pair_row(forms, reachable_pairs(forms, 20))


@rows("paths/fewest-hops", "slashdot", "bremen", calls=20)
def fewest_hops(forms: Forms) -> Row:
    """NetworKit's BidirectionalBFS, reused as in `pair_row`, did not return on such pairs."""
    pairs, other = reachable_pairs(forms, 20), forms.igraph()
    return {
        "macrame": our_paths(forms.macrame(), pairs, weight=False),
        "igraph": Contender(
            lambda: [other.get_shortest_path(a, b) for a, b in pairs],
            lambda paths: [len(path) - 1 for path in paths],
        ),
    }


@rows("paths/shortest-path", "road", calls=4)
def across_the_grid(forms: Forms) -> Row:
    return pair_row(forms, reachable_pairs(forms, 4))


@rows("paths/five-blocks", "road", calls=100)
def five_blocks(forms: Forms) -> Row:
    return pair_row(forms, [(a, a + 2003) for a in range(500, 900_000, 9000)])


@case("paths/astar-grid")
def astar() -> Row:
    side, random = 300, np.random.default_rng(3)
    ids = np.arange(side * side).reshape(side, side)
    near, far = np.r_[ids[:, :-1].flat, ids[:-1].flat], np.r_[ids[:, 1:].flat, ids[1:].flat]
    graph = Graph("grid", side * side, near, far, random.uniform(1, 2, len(near)), directed=False)
    g, rust, other = graph.macrame(), graph.rustworkx(), graph.networkx()
    a, b = 50 * side + 60, 240 * side + 200
    for node in range(graph.nodes):
        rust[node] = node

    def blocks(node: int, goal: int = b) -> int:
        return abs(node // side - goal // side) + abs(node % side - goal % side)

    return {
        "macrame": Contender(lambda: g.astar(a, b, blocks).nodes),
        "rustworkx": Contender(
            lambda: rustworkx.astar_shortest_path(rust, a, b.__eq__, float, blocks), list
        ),
        "networkx": Contender(lambda: networkx.astar_path(other, a, b, blocks)),
    }


@rows("paths/distances-50x50", "wiki-vote", "bremen")
def distances(forms: Forms) -> Row:
    g, matrix, other = forms.macrame(), forms.scipy(), forms.networkit()
    sources, targets = forms.sample(100).reshape(2, 50).tolist()
    return {
        "macrame": Contender(
            lambda: g.distances(sources, targets),
            lambda table: table["distance"].fill_null(np.inf).to_numpy().reshape(50, 50),
        ),
        "scipy": Contender(lambda: csgraph.dijkstra(matrix, indices=sources)[:, targets]),
        "networkit": Contender(
            lambda: distance.SPSP(other, sources, targets).run(),
            lambda done: finite([[done.getDistance(s, t) for t in targets] for s in sources]),
        ),
    }
