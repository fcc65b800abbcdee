"""Betweenness and closeness, alone and on executors."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import macrame as mc
from path_graphs import grid, multigraphs, weighted


@pytest.mark.parametrize("weight", [None, "weight"])
def test_centralities_match_networkx(weight):
    for g, reference, rng in multigraphs(weights=(0.5, 1, 1, 2, 3)):
        normalized = rng.random() < 0.5
        expected = nx.betweenness_centrality(reference, weight=weight, normalized=normalized)
        ours = g.betweenness(weight=weight, normalized=normalized)
        assert ours.to_dict() == pytest.approx(expected, rel=1e-12)
        assert g.betweenness(len(g) + 1, weight=weight, normalized=normalized) == ours


@pytest.mark.parametrize("weight", [None, "weight", "toll"])
def test_closeness_matches_networkx(weight):
    for g, reference, _ in multigraphs(30, largest=100):
        expected = nx.closeness_centrality(reference, distance=weight)
        assert g.closeness(weight=weight).to_dict() == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_zero_weight_counts_as_barely_more():
    for g, reference, _ in multigraphs():
        for *_, edge in reference.edges(data=True):
            edge["weight"] = edge["weight"] or 2**-20
        expected = nx.betweenness_centrality(reference, weight="weight")
        assert g.betweenness(weight=True).to_dict() == pytest.approx(expected, rel=1e-12)


def test_samples_are_seeded_and_unbiased():
    g = mc.from_edges(list(nx.karate_club_graph().edges), directed=False)
    assert g.betweenness(5) == g.betweenness(5, seed=0) != g.betweenness(5, seed=1)
    mean = np.mean([list(g.betweenness(5, seed=seed).values()) for seed in range(1000)], axis=0)
    assert mean == pytest.approx(list(g.betweenness().values()), abs=0.012)
    with pytest.raises(mc.InvalidValueError, match="samples"):
        g.betweenness(0)


def test_more_paths_than_a_float_holds():
    diamonds = 1100
    edges = [
        (3 * i + a, 3 * i + b) for i in range(diamonds) for a, b in ((0, 1), (0, 2), (1, 3), (2, 3))
    ]
    scores = mc.from_edges(edges).betweenness(normalized=False)
    for i in range(diamonds):
        assert scores[3 * i] == 3 * i * 3 * (diamonds - i)
        assert scores[3 * i + 1] == (3 * i + 1) * (3 * (diamonds - i) - 2) / 2


def test_ctrl_c_stops_betweenness_and_later_a_sleep():
    g = grid(400)
    for work in (g.betweenness, lambda: time.sleep(30)):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            work()
    assert g.shortest_path(0, 402).cost == 3


@pytest.fixture(scope="module")
def roads():
    rng = np.random.default_rng(0)
    ends = {"source": rng.integers(700, size=3000), "target": rng.integers(700, size=3000)}
    return mc.from_edges({**ends, "weight": rng.random(3000), "toll": rng.random(3000)})


def answers(g, executor):
    some = list(g)[:50]
    return [
        g.betweenness(executor=executor).to_arrow(),
        g.betweenness(90, weight="toll", executor=executor).to_arrow(),
        g.closeness(executor=executor).to_arrow(),
        g.closeness(weight=True, executor=executor).to_arrow(),
        g.distances(some, some[::3], direction="in", executor=executor),
        g.distances(some, some[::-1], paired=True, weight=False, executor=executor),
        g.distances([], some, executor=executor),
    ]


@pytest.fixture
def shipments(monkeypatch):
    """The graphs that this process pickles."""
    pickled, reduce = [], mc.Subgraph.__reduce__
    monkeypatch.setattr(mc.Subgraph, "__reduce__", lambda g: pickled.append(g) or reduce(g))
    return pickled


def test_threads_give_the_same_bits(roads, shipments):
    with ThreadPoolExecutor(3) as executor:
        assert answers(roads, executor) == answers(roads, None)
    assert shipments == []


def test_processes_give_the_same_bits_and_get_the_graph_once(roads, shipments):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        roads.betweenness(executor=executor)
        assert len(shipments) == 2
        assert answers(roads, executor) == answers(roads, None)
        with pytest.raises(mc.NegativeEdgeWeightError) as raised:
            weighted(("a", "b", -1)).distances("a", executor=executor)
        assert raised.value.weight == -1


def test_dask_gives_the_same_bits_and_gets_the_graph_once(roads, shipments):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        assert roads.betweenness(executor=client) == roads.betweenness()
        assert len(shipments) == 1
        assert answers(roads, client.get_executor()) == answers(roads, None)


def test_what_is_no_executor_is_refused(roads):
    with pytest.raises(mc.InvalidTypeError, match="executor"):
        roads.closeness(executor=4)
