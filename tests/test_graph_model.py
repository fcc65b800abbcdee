"""Random multigraphs against NetworkX and against a plain list of edges."""

import pickle
import statistics
from datetime import UTC, datetime

import networkx as nx
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import macrame as mc

NAMES = {
    "small": lambda i: i,
    "sparse": lambda i: (i - 3) * 10**15,
    "text": lambda i: "é" * (i % 3) + str(7 - i),
}
MERGES = {"sum": sum, "min": min, "max": max, "mean": statistics.fmean, "count": len}


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC)


@st.composite
def graphs(draw):
    """Return a graph, its ids, and the rows that `edges()` should give."""
    name = NAMES[draw(st.sampled_from(list(NAMES)))]
    ends, small = st.integers(0, 6).map(name), st.integers(0, 5)
    drawn = draw(st.lists(st.tuples(ends, ends, small, small, small), min_size=1, max_size=25))
    rows = [
        {
            "source": source,
            "target": target,
            "edge_type": [None, "a", "bb"][weight % 3],
            "weight": weight - 1.0,
            "valid_from": moment(start),
            "valid_to": moment(start + length) if length else None,
            "note": [row],
            "row": row,
        }
        for row, (source, target, weight, start, length) in enumerate(drawn)
    ]
    table = pa.Table.from_pylist(rows).drop_columns("row")
    chunked = pa.Table.from_batches(table.to_batches(draw(st.integers(1, 30))))
    listed = [name(7), name(0)]
    nodes = {"id": listed, "label": [repr(node) for node in listed]}
    g = mc.from_edges(chunked, nodes=nodes, directed=draw(st.booleans()))
    return g, sorted({*listed, *touched(rows)}), rows


def touched(rows):
    return {row[end] for row in rows for end in ("source", "target")}


def among(rows, ids):
    return [row for row in rows if row["source"] in ids and row["target"] in ids]


def seen_from(rows, node, sides):
    edges = [
        mc.Edge(r[far], r["edge_type"], r["weight"], r["valid_from"], r["valid_to"], r["row"])
        for near, far in sides
        for r in rows
        if r[near] == node
    ]
    return sorted(edges, key=lambda edge: (edge.node, edge.row))


def check(g, ids, rows):
    assert list(g) == sorted(ids) == g.nodes()["node"].to_pylist()
    assert g.edges().to_pylist() == rows
    assert g.is_closed()
    assert all(row["label"] in (None, repr(row["node"])) for row in g.nodes().to_pylist())
    out, back = [("source", "target")], [("target", "source")]
    for node in ids:
        assert g.out_edges(node) == seen_from(rows, node, out if g.directed else out + back)
        assert g.in_edges(node) == seen_from(rows, node, back if g.directed else out + back)


def as_networkx(g, ids, rows):
    theirs = nx.MultiDiGraph() if g.directed else nx.MultiGraph()
    theirs.add_nodes_from(ids)
    theirs.add_weighted_edges_from((r["source"], r["target"], r["weight"]) for r in rows)
    return theirs


@given(graphs())
def test_accessors_agree_with_networkx(drawn):
    g, ids, rows = drawn
    check(g, ids, rows)
    theirs = as_networkx(*drawn)
    assert (len(g), g.edge_count()) == (len(theirs), theirs.number_of_edges())
    assert g.total_weight() == theirs.size("weight")
    assert g.degrees() == dict(theirs.degree) == {node: g.degree(node) for node in ids}
    strengths = dict(theirs.degree(weight="weight"))
    assert g.weighted_degrees() == strengths == {node: g.weighted_degree(node) for node in ids}
    assert g.degrees("in") == dict(theirs.in_degree if g.directed else theirs.degree)
    others = {node: len(set(nx.all_neighbors(theirs, node)) - {node}) for node in ids}
    assert g.degrees(distinct=True) == others == {n: g.degree(n, distinct=True) for n in ids}
    for node in ids:
        assert g.neighbors(node) == sorted(theirs.neighbors(node))
        assert g.neighbors(node, "both") == sorted(set(nx.all_neighbors(theirs, node)))
    plain = g.to_dict()
    assert plain["nodes"] == {node: g.node(node) for node in ids}
    assert plain["in_adj"] == {
        node: [edge._asdict() for edge in g.in_edges(node)] for node in ids if g.in_edges(node)
    }


@given(graphs(), st.data())
def test_views_of_views_agree_with_the_list(drawn, data):
    g, ids, rows = drawn
    for _ in range(3):
        view = data.draw(st.sampled_from(["keep", "drop", "ego", "mask", "time", "turn", "copy"]))
        some = data.draw(st.lists(st.sampled_from(sorted(ids)))) if ids else []
        if view == "keep":
            g, ids = g.subgraph(some), set(some)
        elif view == "drop":
            g, ids = g.without(some), set(ids) - set(some)
        elif view == "ego" and some:
            hops = data.draw(st.integers(0, 2))
            ids = set(nx.ego_graph(as_networkx(g, ids, rows), some[0], hops))
            g = g.ego(some[0], hops)
        elif view == "mask":
            mask = [data.draw(st.sampled_from([True, True, False, None])) for _ in rows]
            g, rows = g.filter_edges(mask), [r for r, keep in zip(rows, mask, strict=True) if keep]
        elif view == "time":
            first = data.draw(st.integers(0, 8))
            start, end = moment(first), moment(first + data.draw(st.integers(1, 4)))
            rows = [r for r in rows if r["valid_from"] < end and (r["valid_to"] or end) > start]
            g, ids = g.window(start, end), touched(rows)
        elif view == "turn":
            g, rows = (
                g.reverse(),
                [r | {"source": r["target"], "target": r["source"]} for r in rows],
            )
        else:
            g = pickle.loads(pickle.dumps(g.undirected() if some else g))
        rows = among(rows, ids)
        check(g, ids, rows)


@given(graphs(), st.sampled_from(list(MERGES)))
def test_simplify_merges_parallel_edges(drawn, how):
    g, ids, rows = drawn
    parallel = {}
    for row in rows:
        ends = (row["source"], row["target"])
        if ends[0] != ends[1]:
            parallel.setdefault(ends if g.directed else frozenset(ends), []).append(row)
    simple = g.simplify(how)
    assert list(simple) == ids
    if how in ("min", "max"):
        winners = [MERGES[how](edges, key=lambda e: e["weight"]) for edges in parallel.values()]
        check(simple, ids, sorted(winners, key=lambda edge: edge["row"]))
        return
    assert simple.edges().to_pylist() == [
        {name: edges[0][name] for name in ("source", "target", "row")}
        | {"weight": pytest.approx(MERGES[how]([edge["weight"] for edge in edges]))}
        for edges in parallel.values()
    ]
