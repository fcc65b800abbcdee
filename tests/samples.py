"""One of each object, and one call of each kind, for tests that go over the whole product."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

import macrame as mc


def edge_table(edges, nodes=None, seed=0):
    random = np.random.default_rng(seed)
    nodes = nodes or max(edges // 8, 2)
    return pa.table(
        {
            "source": random.integers(0, nodes, edges),
            "target": random.integers(0, nodes, edges),
            "weight": random.random(edges) + 0.5,
        }
    )


def property_graph(edges):
    graph = mc.PropertyGraph()
    graph.add_edges(edges, source="source", target="target", label="KNOWS")
    return graph


def immutable_objects(size):
    """Return a key map, a link and a graph of about `size` rows."""
    edges = edge_table(size)
    keys = mc.KeyMap(np.arange(size) * 7919)
    return keys, mc.Link.from_keys(edges["source"].to_numpy() * 7919, keys), mc.from_edges(edges)


def answers(keys, link, graph):
    """Return what the three objects say, lazily built parts included."""
    return (
        keys.lookup([7919, 5, 0]).to_pylist(),
        list(link.backward(3)),
        link.aggregate(np.arange(link.children), "sum").tolist()[:50],
        graph.pagerank().top(5).to_dict(),
        graph.louvain().count,
        graph.dijkstra(next(iter(graph)), direction="in").top(5).to_dict(),
    )


def in_fresh_process(function, *arguments, timeout=120):
    """Run a test module's function in a new interpreter, which must exit cleanly."""
    module = Path(function.__code__.co_filename).stem
    path = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-c", f"import {module}; {module}.{function.__name__}(*{arguments!r})"],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
