"""Graphs for the tests of paths, components and centrality."""

import random

import networkx as nx
import numpy as np
import pyarrow as pa

import macrame as mc


def weighted(*edges, directed=True):
    columns = dict(zip(("source", "target", "weight"), zip(*edges, strict=True), strict=True))
    return mc.from_edges({name: list(cells) for name, cells in columns.items()}, directed=directed)


def grid(side):
    ids = np.arange(side * side).reshape(side, side)
    near, far = np.r_[ids[:, :-1].flat, ids[:-1].flat], np.r_[ids[:, 1:].flat, ids[1:].flat]
    return mc.from_edges({"source": near, "target": far}, directed=False)


def multigraphs(count=60, largest=25, weights=(0, 0.5, 1, 1, 2, 3)):
    """Yield a graph, NetworkX's form of it and a seeded generator.

    They have loops, parallel edges, isolated nodes, gaps in their ids and many ties, and every
    other one is directed. The edges have the columns `weight` and `toll`.
    """
    for seed in range(count):
        rng, directed = random.Random(seed), seed % 2 == 0
        nodes = rng.sample(range(-50, 1000), rng.randint(1, largest))
        size = rng.randint(0, 3 * len(nodes))
        edges = {
            "source": pa.array(rng.choices(nodes, k=size), pa.int64()),
            "target": pa.array(rng.choices(nodes, k=size), pa.int64()),
            "weight": pa.array(rng.choices(weights, k=size), pa.float64()),
            "toll": pa.array([10 ** rng.uniform(-30, 30) for _ in range(size)], pa.float64()),
        }
        reference = nx.MultiDiGraph() if directed else nx.MultiGraph()
        reference.add_nodes_from(sorted(nodes))
        for row in pa.table(edges).to_pylist():
            reference.add_edge(row.pop("source"), row.pop("target"), **row)
        yield mc.from_edges(edges, nodes={"node": nodes}, directed=directed), reference, rng


def _lines(path):
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


def graphalytics(data, name, directed):
    """Load an LDBC input: a pair of .v and .e files, or else lists of neighbours."""
    path = data / "graphalytics" / name
    if path.with_suffix(".e").exists():
        edges = [(int(a), int(b), float(w)) for a, b, w in _lines(path.with_suffix(".e"))]
        nodes = [int(node) for (node,) in _lines(path.with_suffix(".v"))]
    else:
        edges = [(int(a), int(b), 1.0) for a, *others in _lines(path) for b in others]
        nodes = [int(line[0]) for line in _lines(path)]
    columns = dict(zip(("source", "target", "weight"), np.array(edges).T, strict=True))
    return mc.from_edges(columns, nodes={"node": nodes}, directed=directed)


def graphalytics_output(data, name):
    return {int(node): value for node, value in _lines(data / "graphalytics" / name)}
