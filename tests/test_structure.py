"""PageRank, cores and triangles, and what they share with the community algorithms."""

import itertools
import random
import signal

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import macrame as mc
from structure_models import Multigraph, multigraph

WEIGHTED = ["louvain", "leiden", "label_propagation", "pagerank"]
PER_NODE = [*WEIGHTED, "core_number", "triangles", "clustering"]


def listed(values):
    return list(values.values())


@pytest.mark.parametrize("seed", range(30))
def test_pagerank_agrees_with_igraph_and_networkx(seed):
    model, rng = multigraph(seed), random.Random(seed)
    g, damping = model.macrame(), rng.choice([0.3, 0.85, 0.97])
    expected = model.igraph().pagerank(damping=damping)
    assert listed(g.pagerank(damping, tol=1e-12, weight=False)) == pytest.approx(expected, abs=1e-8)

    if not model.directed:  # NetworkX would count a loop once
        model = Multigraph(model.n, model.edges + [(b, a, w) for a, b, w in model.edges], True)
    reference = model.networkx(nx.MultiDiGraph)
    odds = {node: rng.uniform(0.1, 5) for node in rng.sample(range(model.n), 2)}
    for ours, theirs in [(None, None), (odds, odds), (set(odds), dict.fromkeys(odds, 1))]:
        expected = nx.pagerank(reference, damping, theirs, max_iter=5000, tol=1e-13)
        assert g.pagerank(damping, ours, tol=1e-12).to_dict() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_pagerank_is_within_its_tolerance_and_never_negative(seed):
    g = multigraph(seed, n=3000, edges=5000).macrame()
    for personalization, tol in itertools.product([None, [0]], [1e-2, 1e-9]):
        exact = np.array(listed(g.pagerank(personalization=personalization, iterations=250)))
        ranks = np.array(listed(g.pagerank(personalization=personalization, tol=tol)))
        assert abs(ranks - exact).sum() <= tol * 0.85 / 0.15
        assert ranks.sum() == pytest.approx(1, abs=1e-12)
        assert ranks.min() >= 0
        assert not ranks[exact == 0].any()


@pytest.mark.parametrize("scale", [5e-324, 1e-200, 5e307])
def test_pagerank_reads_only_the_ratios_of_weights(scale):
    edges = [(0, 1, 3.0), (0, 2, 1.0), (1, 0, 2.0), (2, 0, 1.0), (2, 1, 2.0), (3, 0, 0.0)]
    scaled = [(a, b, w * scale if a == 0 else w) for a, b, w in edges]
    expected = Multigraph(4, edges, True).macrame().pagerank(personalization={0: 3, 3: 1})
    ranks = Multigraph(4, scaled, True).macrame().pagerank(0.85, {0: 3 * scale, 3: scale})
    assert listed(ranks) == pytest.approx(listed(expected), abs=1e-8)


def test_personalization_takes_ids_or_odds_in_any_form():
    g = mc.from_edges([("a", "b"), ("b", "c"), ("c", "a"), ("d", "a")])
    expected = g.pagerank(personalization={"b": 2, "d": 2.0, "a": 0})
    ids = pd.Series(["d", "b", "d"])
    for given in (ids, ids.array, iter(ids), g.subgraph(["b", "d"]).pagerank()):
        assert g.pagerank(personalization=given) == expected
    ring = mc.from_edges([(1, 2), (2, 1)])
    assert ring.pagerank(0, pd.Series([2]).array) == {1: 0, 2: 1}


def test_personalization_takes_one_id():
    g = mc.from_edges([("ab", "a"), ("a", "b")])
    assert g.pagerank(personalization="ab") == g.pagerank(personalization=["ab"])


def test_pagerank_that_cannot_converge_is_an_error():
    ring = mc.from_edges([(node, (node + 1) % 1500) for node in range(1500)])
    with pytest.raises(mc.ConvergenceError, match="iterations") as caught:
        ring.pagerank(damping=1, personalization=[0])
    assert caught.value.change > 1e-9
    g = mc.from_edges([(0, 1), (1, 0), (2, 0)])
    assert listed(g.pagerank(damping=1, iterations=1)) == pytest.approx([2 / 3, 1 / 3, 0])
    assert listed(g.pagerank(damping=0)) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("seed", range(30))
def test_cores_agree_with_igraph_and_networkx(seed):
    model = multigraph(seed)
    g = model.macrame()
    for distinct, expected in [
        (False, dict(enumerate(model.igraph(directed=False).coreness()))),
        (True, nx.core_number(model.simple())),
        (False, dict(enumerate(model.igraph(directed=False).coreness()))),  # on the merged lists
    ]:
        assert g.core_number(distinct=distinct) == expected
        for k in [*range(max(expected.values()) + 2), 2**40]:
            assert g.k_core(k, distinct=distinct) == {n for n, c in expected.items() if c >= k}


@pytest.mark.parametrize("seed", range(30))
def test_triangles_and_clustering_agree_with_networkx(seed):
    model = multigraph(seed, *((600, 12_000) if seed < 2 else ()))
    model.n += 4200 * (seed % 4 < 2 and seed < 16)  # too many nodes for a matrix of bits
    g, simple = model.macrame(), model.simple()
    assert g.triangles() == nx.triangles(simple)
    assert g.clustering().to_dict() == pytest.approx(nx.clustering(simple))
    arcs = model.networkx(nx.DiGraph if model.directed else nx.Graph)
    expected = [
        sum(arcs.has_edge(a, b) for a, b in itertools.permutations(simple[node], 2))
        / max(degree * (degree - 1), 1)
        for node, degree in simple.degree
    ]
    assert listed(g.clustering(directed=True)) == pytest.approx(expected)


def test_results_are_the_same_bits_for_any_thread_count():
    model = multigraph(0, n=8000, edges=60_000)
    answers = []
    for threads in (1, 2, 5):
        mc.set_threads(threads)
        g = model.macrame()
        results = [g.pagerank(), g.undirected().pagerank(), g.triangles(), g.clustering(True)]
        answers.append([result.to_arrow() for result in results])
    assert answers[0] == answers[1] == answers[2]


@pytest.mark.parametrize("method", PER_NODE)
def test_every_node_has_a_row(method):
    g = mc.from_edges([("a", "b")], nodes={"id": ["a", "b", "c"]}, node_id="id")
    assert list(getattr(g, method)()) == ["a", "b", "c"]
    assert list(getattr(g.subgraph(["a", "c"]), method)()) == ["a", "c"]
    assert getattr(g.subgraph([]), method)() == {}


def test_graphs_without_weight():
    for model in (Multigraph(0, [], True), Multigraph(3, [(0, 1, 0.0), (1, 2, -0.0)], False)):
        g = model.macrame()
        assert g.louvain().count == g.leiden().count == g.label_propagation().count == model.n
        assert g.modularity(dict.fromkeys(g, 0)) == 0
        assert listed(g.pagerank()) == pytest.approx([1 / 3] * model.n)
        assert g.k_core(0) == set(g)


@pytest.mark.parametrize("method", WEIGHTED)
def test_bad_weights_are_refused(method):
    g = mc.from_edges({"source": ["s", "s", "b"], "target": ["a", "b", "a"], "weight": [2, 5, -4]})
    with pytest.raises(mc.NegativeEdgeWeightError) as caught:
        getattr(g, method)()
    assert (caught.value.source, caught.value.target, caught.value.weight) == ("b", "a", -4)
    with pytest.raises(mc.MissingColumnError, match="weight"):
        getattr(g, method)(weight="cots")
    assert len(getattr(g, method)(weight=False)) == 3
    assert listed(g.triangles()) == [1, 1, 1]


@pytest.mark.parametrize(
    ("method", "options", "error"),
    [
        ("louvain", {"resolution": -1}, mc.InvalidValueError),
        ("leiden", {"resolution": float("inf")}, mc.InvalidValueError),
        ("leiden", {"seed": 0.5}, mc.InvalidTypeError),
        ("label_propagation", {"iterations": -1}, mc.InvalidValueError),
        ("label_propagation", {"synchronous": "no"}, mc.InvalidTypeError),
        ("k_core", {"k": "2"}, mc.InvalidTypeError),
        ("pagerank", {"damping": 1.5}, mc.InvalidValueError),
        ("pagerank", {"tol": 0}, mc.InvalidValueError),
        ("pagerank", {"personalization": []}, mc.InvalidValueError),
        ("pagerank", {"personalization": {}}, mc.InvalidValueError),
        ("pagerank", {"personalization": [9]}, mc.NodeNotFoundError),
        ("pagerank", {"personalization": {1: 0}}, mc.InvalidValueError),
        ("pagerank", {"personalization": {1: 1, 2: -1}}, mc.InvalidValueError),
        ("pagerank", {"personalization": {1: float("nan")}}, mc.InvalidValueError),
        ("pagerank", {"personalization": {1: "3"}}, mc.InvalidTypeError),
        ("pagerank", {"personalization": pd.Series([1, 2])}, mc.InvalidTypeError),
    ],
)
def test_bad_options_are_refused(method, options, error):
    with pytest.raises(error):
        getattr(mc.from_edges([(1, 2)]), method)(**options)


def test_a_star_of_three_million_nodes():
    n, damping = 3_000_000, 0.85
    g = mc.from_edges({"source": np.arange(1, n), "target": np.zeros(n - 1, int)})
    # The hub is dangling, so each node gets an equal share of the jumps, and the hub more.
    leaf = 1 / (n + damping * (n - 1))
    ranks = g.pagerank().to_pandas().to_numpy()
    assert abs(ranks[1:] - leaf).sum() + abs(ranks[0] - (1 - leaf * (n - 1))) < 1e-9
    assert g.louvain().count == g.leiden().count == g.label_propagation().count == 1
    assert g.core_number().top(1) == {0: 1}
    assert g.triangles().top(1) == {0: 0}


@pytest.fixture(scope="module")
def chain():
    nodes = np.arange(2_000_000)
    return mc.from_edges({"source": nodes[:-1], "target": nodes[1:]})


def test_a_chain_of_two_million_nodes(chain):
    for found in (chain.louvain(), chain.leiden()):
        assert found.to_pandas().is_monotonic_increasing  # so each community is one stretch
        assert chain.modularity(found) > 0.998
    assert chain.k_core(2) == set()
    assert chain.core_number().top(1) == {0: 1}
    assert chain.clustering().top(1) == {0: 0}
    assert chain.pagerank()[0] == pytest.approx(0.15 / len(chain), rel=1e-4)


@pytest.mark.parametrize("method", WEIGHTED)
def test_ctrl_c_stops_a_call_and_leaves_the_graph_usable(chain, method):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            getattr(chain, method)(**({"iterations": 10**9} if method == "pagerank" else {}))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert chain.pagerank(iterations=1)[0] == pytest.approx(0.15 / len(chain), rel=1e-4)
