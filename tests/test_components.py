"""Components, order, cycles and spanning forests, against NetworkX, igraph and known figures."""

import pickle
from itertools import pairwise

import igraph
import networkx as nx
import numpy as np
import pytest

import macrame as mc
from path_graphs import multigraphs, weighted


def groups(components):
    return sorted(sorted(component) for component in components)


def test_components_match_networkx():
    for g, reference, _ in multigraphs(200, largest=60):
        assert g.wcc().groups() == groups(nx.connected_components(reference.to_undirected()))
        assert g.scc().groups() == groups(nx.strongly_connected_components(reference.to_directed()))


@pytest.mark.parametrize("edges_a_node", [0.6, 1.2, 2, 6])
@pytest.mark.parametrize("reach", [3, 100, 50_000])
def test_components_of_large_graphs_match_igraph(edges_a_node, reach):
    n, rng = 50_000, np.random.default_rng(reach)
    source = rng.integers(n, size=int(n * edges_a_node))
    target = (source + rng.integers(-reach, reach + 1, size=len(source))) % n
    g = mc.from_edges({"source": source, "target": target}, nodes={"node": np.arange(n)})
    reference = igraph.Graph(n=n, edges=np.column_stack([source, target]), directed=True)
    for ours, mode in ((g.scc(), "strong"), (g.wcc(), "weak")):
        theirs = np.array(reference.connected_components(mode).membership)
        _, first, inverse = np.unique(theirs, return_index=True, return_inverse=True)
        assert np.array_equal(ours.to_arrow()["component"], first.argsort().argsort()[inverse])


@pytest.mark.parametrize(
    ("file", "layout", "weak", "strong", "largest"),
    [
        ("graphs/soc-Slashdot0902.txt.gz", {}, 1, 10_559, 71_307),
        ("graphs/wiki-Vote.txt", {}, 24, 5_816, 1_300),
        ("graphs/bremen_dist.gr", {"comments": ["c", "p"], "usecols": (1, 2)}, 343, 722, 33_151),
        ("temporal/CollegeMsg.txt", {}, 4, 601, 1_294),
        ("temporal/soc-sign-bitcoinotc.csv.gz", {"delimiter": ","}, 4, 1_144, 4_709),
        ("graphs/facebook_combined.txt.gz", {}, 1, 1, 4_039),
    ],
)
def test_components_of_public_graphs(data, file, layout, weak, strong, largest):
    source, target = np.loadtxt(data / file, dtype=np.int64, **{"usecols": (0, 1), **layout}).T
    g = mc.from_edges({"source": source, "target": target}, directed="facebook" not in file)
    assert (g.wcc().count, g.scc().count, len(g.scc().largest())) == (weak, strong, largest)


def test_every_node_gets_a_row():
    g = mc.from_edges([("a", "b")], nodes={"node": ["a", "b", "c"]})
    for values in (g.scc(), g.wcc(), g.betweenness(), g.closeness()):
        assert list(values) == ["a", "b", "c"]
    assert list(g.minimum_spanning_forest()) == g.topological_sort() == ["a", "b", "c"]


def test_a_graph_of_nothing():
    g = mc.from_edges([(1, 2)]).subgraph([])
    assert g.scc() == g.wcc() == g.betweenness(3) == g.closeness() == g.bfs([]) == {}
    assert (g.topological_sort(), g.find_cycle(), len(g.minimum_spanning_forest())) == ([], None, 0)
    assert len(g.distances([])) == 0


def test_topological_order_is_the_smallest():
    for g, reference, rng in multigraphs(largest=200):
        if not g.directed:
            with pytest.raises(mc.InvalidValueError, match="undirected"):
                g.topological_sort()
            continue
        rank = {node: rng.random() for node in g}
        reference.remove_edges_from([e for e in reference.edges if rank[e[0]] >= rank[e[1]]])
        forward = [rank[e["source"]] < rank[e["target"]] for e in g.edges().to_pylist()]
        acyclic = g.filter_edges(np.array(forward, bool))
        assert acyclic.topological_sort() == list(nx.lexicographical_topological_sort(reference))
        assert acyclic.find_cycle() is None


def test_the_error_of_a_sort_carries_a_cycle():
    g = weighted(("a", "b", 1), ("b", "c", 2), ("c", "b", -5))
    with pytest.raises(mc.CycleError, match="'b' → 'c' → 'b'") as raised:
        g.topological_sort()
    cycle = pickle.loads(pickle.dumps(raised.value)).cycle
    assert (cycle.nodes, cycle.cost) == (["b", "c", "b"], -3)


def test_a_cycle_is_found_if_there_is_one():
    found = []
    for g, reference, _ in multigraphs(200):
        cycle = g.find_cycle()
        acyclic = nx.is_directed_acyclic_graph if g.directed else nx.is_forest
        assert (cycle is None) == acyclic(reference)
        found.append(cycle is not None)
        if cycle is None:
            continue
        rows, shape = cycle.table().to_pylist(), tuple if g.directed else set
        assert cycle[0] == cycle[-1]
        assert len({row["row"] for row in rows}) == len(set(cycle)) == cycle.hops
        assert [shape((r["source"], r["target"])) for r in rows] == [*map(shape, pairwise(cycle))]
    assert 20 < sum(found) < 180


def test_the_spanning_forest_is_kruskals_with_ties_to_small_ids():
    for g, _, _ in multigraphs(100, largest=80, weights=(-2, -0.0, 0, 1, 1, 1e300)):
        for weight in ("weight", "toll", False):
            trees, kept = nx.utils.UnionFind(), []
            edges = g.edges().to_pylist()
            for e in sorted(edges, key=lambda e: (e.get(weight, 1), e["source"], e["target"])):
                if trees[e["source"]] != trees[e["target"]]:
                    trees.union(e["source"], e["target"])
                    kept.append(e["row"])
            forest = g.minimum_spanning_forest(weight=weight)
            assert forest.edges().to_pylist() == [edges[row] for row in sorted(kept)]
            assert (list(forest), forest.directed) == (list(g), g.directed)
