"""Conversion from and to NetworkX and SciPy."""

from datetime import date, datetime

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import macrame as mc


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_there_and_back(kind):
    original = kind()
    original.add_node("alone", age=3, tags=["x"])
    original.add_edge("b", "a", weight=2.0, note="first")
    original.add_edge("a", "b", weight=3.0)
    original.add_edge("b", "a", weight=4.0)
    original.add_edge("c", "c", weight=0.0)
    back = mc.from_networkx(original).to_networkx()
    assert type(back) is kind
    assert nx.utils.graphs_equal(back, original)


def test_edge_keys_come_along_unless_they_only_count():
    lines = nx.MultiGraph([(1, 2, "bus", {}), (1, 2, "rail", {})])
    assert mc.from_networkx(lines).edges()["key"].to_pylist() == ["bus", "rail"]
    assert [e.edge_type for e in mc.from_networkx(lines, edge_type="key").out_edges(1)] == [
        "bus",
        "rail",
    ]
    assert "key" not in mc.from_networkx(nx.MultiGraph([(1, 2), (1, 2)])).edges().column_names


def test_weights_mean_what_they_do_in_networkx():
    original = nx.Graph([(1, 2, {"km": 5}), (2, 3, {}), (1, 3, {"km": 7, "weight": 9})])
    assert mc.from_networkx(original, "km").dijkstra(1) == {1: 0, 2: 5, 3: 6}
    assert mc.from_networkx(original).dijkstra(1) == {1: 0, 2: 1, 3: 2}
    assert not mc.from_networkx(original, weight=False).weighted
    assert len(mc.from_networkx(nx.Graph())) == 0
    with pytest.raises(mc.MissingColumnError, match="km"):
        mc.from_networkx(original, "kn")


@pytest.mark.parametrize("ends", [((0, 1), (0, 2)), (1, "a"), ("a", b"a"), (1, 2**70)], ids=str)
def test_nodes_that_are_no_ids(ends):
    with pytest.raises(mc.InvalidTypeError, match="relabel_nodes"):
        mc.from_networkx(nx.Graph([ends]))


def test_attributes_that_no_column_holds():
    original = nx.Graph([(1, 2, {"model": object(), "source": "survey"})])
    with pytest.raises(mc.InvalidTypeError, match=r"'model'.*edge_attributes="):
        mc.from_networkx(original)
    edges = mc.from_networkx(original, edge_attributes=["source"]).edges()
    assert list(edges.to_pylist()[0].values()) == [1, 2, "survey", 0]
    original.add_node(1, model=object(), age=3)
    g = mc.from_networkx(original, node_attributes=["age"], edge_attributes=[])
    assert g.node(1) == {"age": 3}


def test_parallel_edges_are_never_merged_quietly():
    g = mc.from_edges([(1, 2, 8), (2, 1, 3), (2, 2, 1)], weight=2, directed=False)
    with pytest.raises(mc.InvalidValueError, match="simplify"):
        g.to_networkx(multigraph=False)
    with pytest.raises(mc.InvalidValueError, match="how="):
        g.to_scipy()
    for how, merged in [("sum", 11), ("min", 3), ("max", 8)]:
        assert g.to_scipy(how=how).toarray().tolist() == [[0, merged], [merged, 1]]
    assert g.to_scipy(weight=False).toarray().tolist() == [[0, 2], [2, 1]]


@pytest.mark.parametrize("form", ["csr", "coo", "lil", "dense"])
@pytest.mark.parametrize("directed", [True, False])
def test_scipy_there_and_back(form, directed):
    matrix = sparse.random(40, 40, 0.03, random_state=2)
    matrix = matrix if directed else matrix + matrix.T
    g = mc.from_scipy(
        matrix.toarray() if form == "dense" else matrix.asformat(form), directed=directed
    )
    assert list(g) == list(range(40))
    assert (g.to_scipy() != matrix).nnz == 0
    distances = sparse.csgraph.dijkstra(matrix, indices=3)
    assert g.dijkstra(3) == pytest.approx({i: d for i, d in enumerate(distances) if d < np.inf})


def test_scipy_ids_stored_zeros_and_booleans():
    matrix = sparse.coo_array(([0.0, 2.0], ([0, 1], [1, 2])), shape=(3, 3))
    g = mc.from_scipy(matrix, ids=["z", "y", "x"])
    assert g.dijkstra("z") == {"z": 0, "y": 0, "x": 2}
    assert g.to_scipy().nnz == 2
    assert not mc.from_scipy(np.eye(2, dtype=bool)).weighted


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (np.ones((2, 3)), {}, "square"),
        (np.eye(2, dtype=complex), {}, "real"),
        ([[1]], {}, "sparse matrix"),
        (np.array([[0, 1], [2, 0]]), {"directed": False}, "symmetric"),
        (np.eye(2), {"ids": ["a"]}, "1 ids for 2 rows"),
        (np.eye(2), {"ids": ["a", "a"]}, "'a'|\"a\""),
    ],
)
def test_matrices_that_are_no_graph(matrix, options, message):
    with pytest.raises(mc.MacrameError, match=message):
        mc.from_scipy(matrix, **options)


def test_a_time_among_dates_is_not_cut_to_a_date():
    days = [date(2024, 1, 1), datetime(2024, 1, 1, 5)]
    with pytest.raises(mc.InvalidTypeError, match="'day'"):
        mc.from_networkx(nx.Graph([(i, i + 1, {"day": day}) for i, day in enumerate(days)]))


def test_a_masked_entry_is_no_edge():
    matrix = np.ma.array([[0, 1], [2, 0]], mask=[[0, 1], [0, 0]])
    assert mc.from_scipy(matrix).total_weight() == 2


def test_an_attribute_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    graph = nx.Graph([(1, 2, {"weight": endless})])
    with pytest.raises(mc.InvalidTypeError, match="nested"):
        mc.from_networkx(graph, edge_attributes=[])
    with pytest.raises(NotImplementedError):
        nx.pagerank(graph, backend="macrame")


def test_a_view_of_networkx_edges_is_rows():
    edges = nx.DiGraph([(1, 2, {"weight": 3})]).edges(data=True)
    assert mc.from_edges(edges).dijkstra(1) == {1: 0, 2: 3}
