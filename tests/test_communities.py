import collections
import itertools
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import macrame as mc
from structure_models import Multigraph, multigraph

METHODS = ["louvain", "leiden"]


def assert_connected(model, partition):
    inside = nx.empty_graph(model.n)
    labels = partition.to_dict()
    inside.add_edges_from((a, b) for a, b, w in model.edges if w > 0 and labels[a] == labels[b])
    assert nx.number_connected_components(inside) == partition.count


@pytest.mark.parametrize("seed", range(30))
def test_modularity_agrees_with_networkx_and_igraph(seed):
    model, rng = multigraph(seed), random.Random(seed)
    labels = [rng.randrange(4) for _ in range(model.n)]
    mapping = {node: ("group", label) for node, label in reversed(list(enumerate(labels)))}
    g, resolution = model.macrame(), rng.choice([0, 0.5, 1, 3])
    expected = model.igraph(directed=False).modularity(labels, resolution=resolution)
    assert g.modularity(mapping, resolution, weight=False) == pytest.approx(expected, abs=1e-12)
    if g.total_weight() > 0:
        groups = nx.utils.groups(mapping).values()
        reference = model.networkx(nx.MultiGraph)
        expected = nx.community.modularity(reference, groups, resolution=resolution)
        assert g.modularity(mapping, resolution) == pytest.approx(expected, abs=1e-12)


def test_modularity_takes_any_mapping_of_all_nodes():
    g = mc.from_edges([("a", "b"), ("c", "d")])
    assert g.modularity(pd.Series([7, 9, 7, 9], index=list("acbd"))) == 0.5
    assert g.modularity(g.reverse().louvain()) == 0.5
    assert g.modularity(g.core_number()) == 0
    with pytest.raises(mc.InvalidValueError, match="no label for node") as caught:
        g.modularity({"a": 0, "b": 0, "d": 1})
    assert caught.value.node == "c"
    with pytest.raises(mc.InvalidValueError, match="no label for node"):
        g.modularity(g.subgraph(["a", "b"]).louvain())
    with pytest.raises(mc.NodeNotFoundError):
        g.modularity(dict.fromkeys("abcde", 0))
    with pytest.raises(mc.InvalidValueError, match="twice"):
        g.modularity(pd.Series(range(5), index=list("abcda")))
    for missing in (None, float("nan"), pd.NA):
        with pytest.raises(mc.InvalidValueError, match="null"):
            g.modularity({"a": 0, "b": 0, "c": 1, "d": missing})
    for wrong in ([{"a", "b"}, {"c", "d"}], {"a": [], "b": [], "c": [], "d": []}):
        with pytest.raises(mc.InvalidTypeError):
            g.modularity(wrong)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("resolution", [0.5, 1, 4])
def test_communities_are_connected_and_as_good_as_igraphs(method, resolution):
    margins = []
    for seed in range(25):
        model = multigraph(seed, n=150, edges=500)
        g, peer = model.macrame(), model.igraph(directed=False)
        found = getattr(g, method)(resolution, seed)
        assert_connected(model, found)
        random.seed(seed)  # igraph draws from this
        if method == "louvain":
            theirs = peer.community_multilevel("weight", resolution=resolution)
        else:
            theirs = peer.community_leiden("modularity", "weight", resolution=resolution)
        ours, theirs = (
            peer.modularity(labels, "weight", resolution=resolution)
            for labels in (list(found.values()), theirs.membership)
        )
        margins.append(ours - theirs)
    assert np.mean(margins) > -0.002


@pytest.mark.parametrize("method", METHODS)
def test_karate_club_reaches_its_known_optimum(method):
    g = mc.from_edges(list(nx.karate_club_graph().edges), directed=False)
    assert g.modularity(getattr(g, method)()) == pytest.approx(0.4198, abs=0.002)


@pytest.mark.parametrize("method", METHODS)
def test_cliques_joined_through_hubs_stay_connected(method):
    for seed in range(60):
        rng = random.Random(seed)
        cliques = [range(6 + 4 * i, 10 + 4 * i) for i in range(30)]
        edges = [(a, b, 1.0) for clique in cliques for a, b in itertools.combinations(clique, 2)]
        for i, clique in enumerate(cliques):
            edges += [(i % 6, node, 2.0) for node in rng.sample(clique, 2)]
        edges += [(a, b, rng.uniform(0, 9)) for a, b in itertools.combinations(range(6), 2)]
        model = Multigraph(126, edges, directed=False)
        assert_connected(model, getattr(model.macrame(), method)(rng.choice([0.1, 0.4, 1]), seed))


@pytest.mark.parametrize("method", METHODS)
def test_resolution_runs_from_components_to_single_nodes(method):
    model = multigraph(1, n=200, edges=260)
    find = getattr(model.macrame(), method)
    assert find(0, weight=False).count == nx.number_connected_components(model.simple())
    assert find(1e9).count == find(1e308).count == model.n


def test_answers_depend_on_neither_threads_nor_row_order():
    model = multigraph(0, n=6000, edges=60_000)
    shuffled = Multigraph(model.n, random.Random(1).sample(model.edges, len(model.edges)), True)

    def answers(g, threads):
        mc.set_threads(threads)
        found = [g.louvain(), g.leiden(), g.label_propagation(), g.label_propagation(5, True)]
        return [p.to_arrow() for p in found], g.modularity(found[0])

    expected = answers(model.macrame(), 1)
    assert answers(model.macrame(), 3) == expected
    assert answers(shuffled.macrame(), 2) == expected
    assert model.macrame().louvain(seed=1).to_arrow() != expected[0][0]


@pytest.mark.parametrize("method", [*METHODS, "label_propagation"])
@pytest.mark.parametrize("scale", [5e-324, 1, 1e307])
def test_weights_are_strengths_at_any_scale(method, scale):
    square = {"source": [1, 2, 3, 4], "target": [2, 3, 4, 1]}
    g = mc.from_edges(
        square | {"weight": [9.0 * scale, 1.0 * scale] * 2, "other": [scale, 9.0 * scale] * 2}
    )
    find = getattr(g, method)
    assert find().groups() == [[1, 2], [3, 4]]
    assert find(weight="other").groups() == [[1, 4], [2, 3]]
    assert g.modularity(find()) == pytest.approx(0.4)


def tallies(model, labels):
    votes = [collections.Counter() for _ in range(model.n)]
    for a, b, weight in model.edges:
        if a != b and weight > 0:
            votes[a][labels[b]] += weight
            votes[b][labels[a]] += weight
    return votes


def with_whole_weights(model):
    return Multigraph(model.n, [(a, b, round(w)) for a, b, w in model.edges], model.directed)


@pytest.mark.parametrize("seed", range(20))
def test_synchronous_propagation_follows_its_definition(seed):
    model = with_whole_weights(multigraph(seed))
    g, labels = model.macrame(), list(range(model.n))
    for rounds in range(12):
        expected = sorted(map(sorted, nx.utils.groups(dict(enumerate(labels))).values()))
        assert g.label_propagation(rounds, synchronous=True).groups() == expected
        labels = [
            min(votes, key=lambda label: (-votes[label], label), default=own)
            for own, votes in zip(labels, tallies(model, labels), strict=True)
        ]


@pytest.mark.parametrize("seed", range(12))
def test_propagation_ends_with_every_node_content(seed):
    model = with_whole_weights(multigraph(seed, *((5000, 40_000) if seed < 2 else ())))
    labels = list(model.macrame().label_propagation(seed=seed).values())
    for own, votes in zip(labels, tallies(model, labels), strict=True):
        assert votes[own] == max(votes.values(), default=0)


def test_labels_that_alternate_end_synchronous_propagation():
    g = mc.from_edges([(0, 1), (0, 2), (0, 3)])
    assert g.label_propagation(synchronous=True).groups() == [[0], [1, 2, 3]]
    assert g.label_propagation().count == 1
