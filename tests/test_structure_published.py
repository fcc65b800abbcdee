"""Answers that others have published: LDBC Graphalytics' outputs and figures of real graphs."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import macrame as mc

GRAPHS = ["dir", "undir", "example-directed", "example-undirected"]


def graphalytics(data, algorithm, name):
    """Return a graph and the expected value of each node."""
    folder = data / "graphalytics" / ("example" if name.startswith("example") else algorithm)
    output = f"{name}-{algorithm.upper() if name.startswith('example') else 'output'}"
    lists, values = (
        [line.split() for line in (folder / file).read_text().splitlines() if line.strip()]
        for file in (f"{name}-input", output)
    )
    directed = "undir" not in name
    edges = [(int(a), int(b)) for a, *others in lists for b in others]
    nodes = {"id": [int(node) for node, *_ in lists]}
    edges = [(a, b) for a, b in edges if directed or a < b]
    g = mc.from_edges(edges, nodes=nodes, node_id="id", directed=directed)
    return g, {int(node): float(value) for node, value in values}


@pytest.mark.parametrize(("name", "iterations"), list(zip(GRAPHS, [14, 26, 2, 2], strict=True)))
def test_graphalytics_pagerank(data, name, iterations):
    g, expected = graphalytics(data, "pr", name)
    assert g.pagerank(iterations=iterations).to_dict() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("name", "iterations"), list(zip(GRAPHS, [5, 5, 2, 2], strict=True)))
def test_graphalytics_cdlp(data, name, iterations):
    g, expected = graphalytics(data, "cdlp", name)
    groups = sorted(map(sorted, nx.utils.groups(expected).values()))
    assert g.label_propagation(iterations, synchronous=True).groups() == groups


@pytest.mark.parametrize("name", GRAPHS)
def test_graphalytics_lcc(data, name):
    g, expected = graphalytics(data, "lcc", name)
    assert g.clustering(directed=True).to_dict() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("file", "triangles", "clustering", "core"),
    [
        ("graphs/facebook_combined.txt.gz", 1_612_010, 0.6055, 115),
        ("graphs/soc-Slashdot0902.txt.gz", 602_592, 0.0603, 55),
        ("graphs/wiki-Vote.txt", 608_389, 0.1409, 53),
        ("graphs/bremen_dist.gr", 1_147, 0.0272, 2),
        ("temporal/CollegeMsg.txt", 14_319, 0.1094, 20),
        ("temporal/soc-sign-bitcoinotc.csv.gz", 33_493, 0.1775, 21),
    ],
)
def test_figures_of_real_graphs(data, file, triangles, clustering, core):
    if file.endswith(".gr"):
        ends = pd.DataFrame(np.loadtxt(data / file, int, comments=["c", "p"], usecols=(1, 2)))
    else:
        separator = "," if ".csv" in file else r"\s+"
        ends = pd.read_csv(data / file, sep=separator, header=None, comment="#", usecols=[0, 1])
    g = mc.from_edges(ends)
    assert sum(g.triangles().values()) == 3 * triangles
    assert g.clustering().to_pandas().mean() == pytest.approx(clustering, abs=5e-5)
    assert max(g.core_number(distinct=True).values()) == core
    assert g.k_core(core, distinct=True) and not g.k_core(core + 1, distinct=True)
