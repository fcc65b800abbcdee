"""Distances and paths, against NetworkX and published answers."""

import datetime
import math
import pickle
import random
from collections import defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import macrame as mc
from path_graphs import graphalytics, graphalytics_output, grid, multigraphs, weighted


def oriented(reference, direction):
    if not reference.is_directed() or direction == "out":
        return reference
    if direction == "in":
        return reference.reverse()
    both = nx.MultiGraph(list(reference.edges(data=True)))
    both.add_nodes_from(reference)
    return both


def assert_walks(path, weight="weight"):
    rows = path.table().to_pylist()
    assert [{r["source"], r["target"]} for r in rows] == [set(s) for s in pairwise(path.nodes)]
    cost = 0.0
    for row in rows:
        cost += row[weight] if weight else 1
    assert cost == path.cost


@pytest.mark.parametrize("direction", ["out", "in", "both"])
def test_distances_from_a_source_match_networkx(direction):
    for g, reference, rng in multigraphs():
        reference = oriented(reference, direction)
        source, cutoff = rng.choice(list(g)), rng.choice([None, 0, 1, 3])
        costs = nx.single_source_dijkstra_path_length(reference, source, cutoff)
        hops = nx.single_source_shortest_path_length(reference, source, cutoff)
        assert g.dijkstra(source, cutoff, direction) == costs
        assert g.bfs(source, cutoff, direction) == hops
        assert g.dijkstra(source, cutoff, direction, weight=False) == hops
        other = nx.single_source_dijkstra_path_length(reference, source, cutoff, weight="toll")
        assert g.dijkstra(source, cutoff, direction, weight="toll") == other


def test_several_sources_name_the_smallest_of_the_nearest():
    for g, reference, rng in multigraphs():
        sources, cutoff = rng.choices(list(g), k=rng.randint(1, 4)), rng.choice([None, 2])
        for search, weight in ((g.dijkstra, "weight"), (g.bfs, lambda *_: 1)):
            offers = defaultdict(list)
            for source in sources:
                costs = nx.single_source_dijkstra_path_length(reference, source, cutoff, weight)
                for node, cost in costs.items():
                    offers[node].append((cost, source))
            rows = search(sources, cutoff).to_arrow().to_pylist()
            assert [tuple(row.values()) for row in rows] == [
                (node, *min(offers[node])) for node in sorted(offers)
            ]


def test_sources_come_in_any_container():
    g = mc.from_edges([(1, 2), (3, 4)])
    for sources in ((1, 3), {3, 1}, range(1, 4, 2), np.array([1, 3]), pd.Series([3, 1])):
        assert g.bfs(sources).to_arrow()["source"].to_pylist() == [1, 1, 3, 3]
    assert g.bfs(np.int32(1)) == {1: 0, 2: 1}
    for search in (g.bfs, g.dijkstra):
        assert search([]) == {}
        assert search([]).to_arrow().column_names[-1] == "source"


@pytest.mark.parametrize("direction", ["out", "in", "both"])
@pytest.mark.parametrize("weight", ["weight", False])
def test_shortest_path_is_the_first_of_the_cheapest(direction, weight):
    for g, reference, rng in multigraphs():
        reference = oriented(reference, direction)
        a, b = rng.choices(list(g), k=2)
        path = g.shortest_path(a, b, direction=direction, weight=weight)
        if not nx.has_path(reference, a, b):
            assert path is None
            continue
        best = nx.all_shortest_paths(reference, a, b, weight or None)
        assert path.nodes == min(best, key=lambda nodes: (len(nodes), nodes))
        assert_walks(path, weight)


def test_astar_is_optimal_under_inconsistent_heuristics():
    for g, reference, rng in multigraphs(largest=120):
        a, b = rng.choices(list(g), k=2)
        left = nx.single_source_dijkstra_path_length(oriented(reference, "in"), b)
        guesses = {node: left.get(node, math.inf) * rng.choice([1e-9, 0.5, 1]) for node in g}
        asked = []

        def heuristic(node, goal, asked=asked, guesses=guesses, b=b):
            assert goal == b
            asked.append(node)
            return guesses[node]

        path = g.astar(a, b, heuristic)
        assert len(asked) == len(set(asked))
        assert path == g.astar(a, b, guesses) == g.astar(a, b, pd.Series(guesses))
        assert (path and path.cost) == left.get(a)
        if path:
            assert (path[0], path[-1]) == (a, b)
            assert_walks(path)


def test_astar_with_an_exact_heuristic_asks_only_along_the_path():
    g, asked = grid(200), []

    def blocks(node, goal):
        asked.append(node)
        return abs(node // 200 - goal // 200) + abs(node % 200 - goal % 200)

    assert g.astar(0, 200 * 200 - 1, blocks).cost == 398
    assert len(asked) <= 3 * 398


def test_astar_passes_on_what_the_heuristic_raises():
    g = mc.from_edges([("a", "b"), ("b", "c")])
    for kind in (ZeroDivisionError, TypeError, StopIteration, KeyboardInterrupt):
        error = kind()

        def heuristic(node, goal, error=error):
            if node == "b":
                raise error
            return 0

        with pytest.raises(kind) as raised:
            g.astar("a", "c", heuristic)
        assert raised.value is error
    with pytest.raises(KeyError, match="b"):
        g.astar("a", "c", {"a": 0})
    for guess in ("far", None, math.nan, 10**400):
        with pytest.raises(mc.MacrameError, match="estimate for node 'b'"):
            g.astar("a", "c", {"a": 0, "b": guess})
    with pytest.raises(mc.InvalidTypeError, match="heuristic"):
        g.astar("a", "c", 3)
    assert g.astar("a", "c", lambda *_: -math.inf).cost == 2


def test_distances_match_networkx():
    for g, reference, rng in multigraphs():
        sources, targets = rng.choices(list(g), k=3), rng.choices(list(g), k=rng.randint(0, 3))
        for weight in ("weight", False):
            costs = dict(nx.shortest_path_length(reference, weight=weight or None))

            def rows(*ends, g=g, weight=weight, **options):
                table = g.distances(*ends, weight=weight, **options)
                return list(zip(*table.to_pydict().values(), strict=True))

            assert rows(sources, targets) == [
                (s, t, costs[s].get(t)) for s in sources for t in targets
            ]
            assert rows(sources[0]) == [(sources[0], t, costs[sources[0]].get(t)) for t in g]
            pairs = list(zip(sources, sources[::-1], strict=True))
            assert rows(sources, sources[::-1], paired=True) == [
                (s, t, costs[s].get(t)) for s, t in pairs
            ]


def test_too_many_or_unmatched_pairs_are_refused():
    g = mc.from_edges({"source": np.arange(50_000), "target": np.arange(50_000)})
    with pytest.raises(mc.LimitError):
        g.distances(np.arange(50_000))
    with pytest.raises(mc.InvalidValueError, match="2 sources cannot be paired with 1"):
        g.distances([1, 2], [3], paired=True)


@pytest.mark.parametrize(
    ("graph", "output", "directed", "source"),
    [
        ("{}/dir-input", "{}/dir-output", True, 1),
        ("{}/undir-input", "{}/undir-output", False, 1),
        ("example/example-directed", "example/example-directed-{}", True, 1),
        ("example/example-undirected", "example/example-undirected-{}", False, 2),
    ],
)
def test_graphalytics(data, graph, output, directed, source):
    def load(name):
        expected = output.format(name.upper() if "example" in output else name)
        return graphalytics(data, graph.format(name), directed), graphalytics_output(data, expected)

    g, hops = load("bfs")
    assert g.bfs(source) == {node: int(h) for node, h in hops.items() if int(h) < 2**63 - 1}
    g, costs = load("sssp")
    finite = {node: float(cost) for node, cost in costs.items() if cost != "Infinity"}
    assert g.dijkstra(source).to_dict() == pytest.approx(finite, rel=1e-4)
    g, labels = load("wcc")
    groups = defaultdict(list)
    for node in sorted(labels):
        groups[labels[node]].append(node)
    assert g.wcc().groups() == list(groups.values())


def test_the_cheaper_detour_wins_in_every_function():
    g = weighted(("a", "c", 10), ("a", "b", 1), ("b", "c", 1))
    assert g.dijkstra("a")["c"] == 2
    assert g.shortest_path("a", "c").cost == 2
    assert g.astar("a", "c").cost == g.astar("a", "c", lambda *_: 0).cost == 2
    assert g.distances(["a"], ["b", "c"])["distance"].to_pylist() == [1, 2]


def test_a_negative_weight_is_refused_by_whatever_reads_it():
    g = weighted(("s", "a", 2), ("s", "b", 5), ("b", "a", -4))
    for search in (
        lambda: g.dijkstra("s"),
        lambda: g.shortest_path("s", "s"),
        lambda: g.astar("s", "a", lambda *_: 0),
        lambda: g.distances("s"),
        lambda: g.betweenness(weight=True),
        lambda: g.closeness(weight="weight"),
    ):
        with pytest.raises(mc.NegativeEdgeWeightError) as raised:
            search()
        assert (raised.value.source, raised.value.target, raised.value.weight) == ("b", "a", -4)
    assert g.wcc().count == 1
    assert g.bfs("s") == {"s": 0, "a": 1, "b": 1}
    assert g.minimum_spanning_forest().total_weight() == -2


def test_a_path_names_the_lighter_of_parallel_edges():
    g = weighted(("x", "y", 8), ("x", "y", 3), ("x", "y", 3))
    for path in (g.shortest_path("x", "y"), g.astar("x", "y", lambda *_: 0)):
        assert (path.cost, path.table()["row"].to_pylist()) == (3, [1])


def test_a_distance_past_the_largest_float_is_an_error():
    g = weighted((0, 1, 1e308), (1, 2, 1e308), (0, 3, 5e-324))
    for search in (
        lambda: g.dijkstra(0),
        lambda: g.shortest_path(0, 2),
        lambda: g.astar(0, 2, lambda *_: 0),
        lambda: g.distances([0], [1, 2]),
        lambda: g.betweenness(weight=True),
        lambda: g.closeness(weight=True),
    ):
        with pytest.raises(mc.NumericOverflowError):
            search()
    assert g.dijkstra(0, 1e308) == {0: 0, 1: 1e308, 3: 5e-324}
    assert g.shortest_path(0, 1).cost == 1e308
    assert (
        weighted((0, 1, 1e308), (1, 2, 1e308), (0, 3, 1.5e308), (3, 2, 1)).dijkstra(0)[2] == 1.5e308
    )


def test_bad_arguments_are_named():
    g = weighted(("a", "b", 1))
    for search in (g.dijkstra, g.bfs, g.distances, lambda node: g.shortest_path("a", node)):
        with pytest.raises(mc.NodeNotFoundError, match="'z'"):
            search("z")
    for search in (g.dijkstra, g.bfs):
        with pytest.raises(mc.NodeNotFoundError, match="'z'"):
            search(["a", "z"])
        with pytest.raises(mc.InvalidValueError, match="direction"):
            search("a", direction="up")
        for cutoff in (-1, math.nan, "2"):
            with pytest.raises(mc.MacrameError, match="cutoff"):
                search("a", cutoff)
    with pytest.raises(mc.MissingColumnError, match="weight"):
        g.dijkstra("a", weight="cots")


def test_paths_speak_the_ids_of_their_graph():
    days = [datetime.date(2026, 1, day) for day in (1, 2, 3)]
    for ids in (days, [b"\x00", b"\xfe", b"\xff"], pa.array([1, 2**63, 2**64 - 1], pa.uint64())):
        g = mc.from_edges({"source": ids[:2], "target": ids[1:]})
        nodes = list(g)
        assert g.astar(nodes[0], nodes[2], dict.fromkeys(nodes, 0)).nodes == nodes
        assert g.topological_sort() == nodes


def test_a_path_shows_and_pickles_without_its_graph():
    names = [f"<{i:04}>" for i in range(5000)]
    g = mc.from_edges({"source": names[:-1], "target": names[1:], "note": names[1:]})
    path = g.shortest_path(names[0], names[20])
    assert repr(path).endswith("'<0006>' → … 12 more → '<0019>' → '<0020>', cost=20.0)")
    assert "&lt;0001&gt;" in path._repr_html_()
    pickled = pickle.dumps(path)
    assert len(pickled) < 4000
    assert pickle.loads(pickled) == path
    assert pickle.loads(pickled).table()["note"].to_pylist() == names[1:21]
    still = g.shortest_path(names[3], names[3])
    assert (bool(still), still.cost, still.nodes, len(still.table())) == (True, 0, [names[3]], 0)


def test_a_short_query_holds_no_memory_for_each_node():
    n = 1_000_000
    weights = np.full(n - 1, 2.0)
    g = mc.from_edges({"source": np.arange(n - 1), "target": np.arange(1, n), "weight": weights})
    g.dijkstra(0, 4)
    before, during = mc.memory_in_use(), []
    assert g.astar(5, 9, lambda *_: during.append(mc.memory_in_use()) or 0).cost == 8
    assert max(during) <= before
    assert g.dijkstra(7, 4) == {7: 0, 8: 2, 9: 4}


def test_a_chain_and_a_star_of_millions():
    n = 2_000_000
    order = np.random.default_rng(0).permutation(n)
    weights = np.full(n - 1, 0.5)
    chain = mc.from_edges({"source": order[:-1], "target": order[1:], "weight": weights})
    assert chain.dijkstra(order[0])[order[-1]] == (n - 1) / 2
    assert chain.bfs(order[0])[order[-1]] == n - 1
    assert (chain.scc().count, chain.wcc().count, chain.find_cycle()) == (n, 1, None)
    leaves = np.arange(1, n)
    star = mc.from_edges({"source": 0 * leaves, "target": leaves, "weight": leaves}, directed=False)
    assert star.dijkstra(5).top(1) == {n - 1: n + 4}
    assert (
        star.shortest_path(5, 9).nodes == star.shortest_path(5, 9, weight=False).nodes == [5, 0, 9]
    )
    assert star.betweenness(2).top(1) == {0: 1}
    assert star.minimum_spanning_forest().edge_count() == n - 1


def test_answers_do_not_depend_on_threads():
    rng = random.Random(0)
    g = weighted(*((rng.randrange(9000), rng.randrange(9000), rng.random()) for _ in range(60_000)))
    nodes = list(g)[:20]

    def answers(threads):
        mc.set_threads(threads)
        values = (
            g.bfs(nodes, direction="both"),
            g.scc(),
            g.wcc(),
            g.betweenness(40),
            g.closeness(),
        )
        return [g.distances(nodes, nodes), *(v.to_arrow() for v in values)]

    assert answers(1) == answers(5)
