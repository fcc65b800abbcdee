import datetime as dt
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import macrame as mc

UTC = dt.UTC

ROUTES = {
    "from": ["b", "a", "a", "c"],
    "to": ["c", "b", "b", "c"],
    "label": ["RAIL", "ROAD", "RAIL", "ROAD"],
    "km": [7.0, 2.5, 4.0, None],
    "stops": [["x"], [], None, ["y", None]],
    "toll": [{"eur": 1}, None, {"eur": None}, {"eur": 3}],
}
ROUTE_DOCS = [
    {"km": 7.0, "stops": ["x"], "toll": {"eur": 1}},
    {"km": 2.5, "stops": []},
    {"km": 4.0, "toll": {}},
    {"stops": ["y", None], "toll": {"eur": 3}},
]


def in_chunks(columns):
    table = pa.table(columns)
    return pa.concat_tables([table[:1], table[1:1], table[1:3], table[3:]])


@pytest.fixture
def routes():
    g = mc.PropertyGraph()
    g.add_edges(ROUTES)
    return g


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table, in_chunks])
def test_other_columns_become_the_documents(frame):
    g = mc.PropertyGraph()
    ids = g.add_edges(frame(ROUTES)).to_pylist()
    assert [g.edge(e) for e in ids] == ROUTE_DOCS
    assert [g.ends(e) for e in ids] == list(zip(*list(ROUTES.values())[:3], strict=True))
    exported = g.edges().to_pydict()
    assert list(exported) == ["edge", "source", "target", "label", "km", "stops", "toll"]
    assert list(exported.values()) == [ids, *ROUTES.values()]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pa.array([2**64 - 1], pa.uint64()), 2**64 - 1),
        (pa.array([-128], pa.int8()), -128),
        (pa.array([0.1], pa.float32()), float(np.float32(0.1))),
        (pa.array(np.array([2**-20], np.float16)), 2**-20),
        (pa.array([False]), False),
        (pa.array(["é"], pa.string_view()), "é"),
        (pa.array([b"ab"], pa.binary(2)), b"ab"),
        (pa.array(["x", "y"]).dictionary_encode()[1:], "y"),
        (pa.array([[1, 2], [3, 4]], pa.list_(pa.int16(), 2))[1:], [3, 4]),
        (pa.array([-1], pa.date32()), dt.date(1969, 12, 31)),
        (pa.array([86_400_000], pa.date64()), dt.date(1970, 1, 2)),
        (pa.array([-1], pa.timestamp("ns")), dt.datetime(1969, 12, 31, 23, 59, 59, 999_999)),
        (pa.array([60], pa.timestamp("s", "+05:30")), dt.datetime(1970, 1, 1, 0, 1, tzinfo=UTC)),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_each_type_of_column(cells, expected):
    g = mc.PropertyGraph()
    g.add_nodes({"id": [1], "v": cells})
    assert repr(g.node(1)) == repr({"v": expected})
    assert type(expected) is list or g.find_nodes("v", expected) == [1]


def test_a_wide_table_with_gaps():
    g = mc.PropertyGraph()
    g.add_nodes({"id": [1, 2], **{f"c{i}": [i if i % 9 == 0 else None, None] for i in range(20)}})
    assert (g.node(1), g.node(2)) == ({"c0": 0, "c9": 9, "c18": 18}, {})


def test_a_label_is_a_column_or_else_itself():
    g = mc.PropertyGraph()
    table = pd.DataFrame({"kind": pd.Categorical(["x", "y"]), "a": [1, 2], "b": [2, 3]})
    g.add_edges(table, source="a", target="b", label="kind")
    g.add_edges(table, source="a", target="b", label="KIND")
    g.add_edges([(5, 6)], label="PAIR")
    assert g.labels() == ["KIND", "PAIR", "x", "y"]
    assert (g.edge(0), g.edge(2), g.edge_count("KIND")) == ({}, {"kind": "x"}, 2)
    with pytest.raises(mc.MissingColumnError, match="label="):
        g.add_edges(table, source="a", target="b")


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        ({"to": ["y", None]}, mc.InvalidValueError, "target of row 1"),
        ({"label": ["NEW", None]}, mc.InvalidValueError, "label of row 1"),
        ({"label": [1, 2]}, mc.InvalidTypeError, "strings"),
        ({"from": [1, 2], "to": [3, 4]}, mc.InvalidTypeError, "integer.*strings"),
        ({"from": [b"a", b"b"], "to": [b"a", b"b"]}, mc.InvalidTypeError, "binary"),
        ({"to": ["y", "z" * 70_000]}, mc.LimitError, "70000 bytes"),
        ({"v": [decimal.Decimal(1)] * 2}, mc.InvalidTypeError, "'v' holds decimal"),
        ({"v": pa.array([0, 2**62], pa.timestamp("s"))}, mc.InvalidValueError, '"v", row 1'),
        ({"v": [b"", bytes(17 << 20)]}, mc.LimitError, '"v", row 1'),
        ({"v": [1]}, mc.InvalidValueError, "length"),
    ],
)
def test_a_refused_batch_changes_nothing(routes, columns, error, message):
    before = routes.nodes(), routes.edges(), routes.labels()
    with pytest.raises(error, match=message):
        routes.add_edges({"from": ["x", "y"], "to": ["y", "z"], "label": ["NEW"] * 2} | columns)
    assert (routes.nodes(), routes.edges(), routes.labels()) == before
    routes.check()


def test_add_nodes_keeps_the_order_of_rows_and_refuses_repeats():
    g = mc.PropertyGraph()
    g.put_node(9, {"old": True})
    g.add_nodes(pl.DataFrame({"key": [4, 9, 1], "v": [0, 1, 2]}), id="key")
    assert g.nodes().to_pydict() == {"id": [9, 4, 1], "v": [1, 0, 2]}
    with pytest.raises(mc.DuplicateKeyError) as caught:
        g.add_nodes([5, 6, 5])
    assert (caught.value.key, caught.value.rows, len(g)) == (5, [0, 2], 3)
    with pytest.raises(mc.NumericOverflowError):
        g.add_nodes(pa.array([2**63], pa.uint64()))


def test_empty_tables():
    g = mc.PropertyGraph()
    g.add_nodes([])
    assert len(g.add_edges([])) == len(g.add_edges(pa.table(ROUTES)[:0])) == 0
    assert len(g.nodes(["v"])) == len(g.edges()) == len(g.hop([])) == len(g.snapshot()) == 0


def test_fields_are_chosen_and_never_hide_a_column():
    g = mc.PropertyGraph()
    g.link(1, 2, "A", {"source": "survey", "doc.source": 1, "v": 1})
    g.link(2, 3, "B", {"v": 1.5})
    assert g.edges().schema.names[4:] == ["doc.doc.source", "doc.source", "v"]
    assert g.edges("B", ["v", "missing"]).to_pylist() == [
        {"edge": 1, "source": 2, "target": 3, "label": "B", "v": 1.5, "missing": None}
    ]
    assert g.edges()["v"].type == pa.float64()


def test_results_outlive_changes_and_the_graph():
    g = mc.PropertyGraph()
    names = [f"node {i}" for i in range(20_000)]
    g.add_edges({"from": names, "to": names[::-1], "note": names}, label="A")
    edges, snapshot = g.edges(), g.snapshot()
    g.add_nodes({"id": names, "v": names})
    del g
    mc.PropertyGraph().add_edges({"from": names[::-1], "to": names, "v": names[::-1]}, label="B")
    assert edges["source"].to_pylist() == edges["note"].to_pylist() == names
    assert snapshot.edges()["note"].to_pylist() == names


def test_hop_takes_any_collection_of_ids(routes):
    for ids in ("a", ["a", "a"], {"a"}, pl.Series(["a"]), pd.Categorical(["a"])):
        assert routes.hop(ids).to_pylist() == ["b"]
    assert routes.hop(routes.hop(["a"])).to_pylist() == routes.hop(["a"], hops=9).to_pylist()
    assert routes.hop(["c"], "RAIL", "in").to_pylist() == ["b"]
    with pytest.raises(mc.InvalidTypeError):
        routes.hop([1])


def test_a_snapshot_is_a_subgraph_with_every_node(routes):
    routes.put_node("lonely", {"size": 1})
    rail = routes.snapshot("RAIL", weight="km")
    routes.unlink(0)
    assert list(rail) == ["a", "b", "c", "lonely"] and rail.node("lonely") == {"size": 1}
    assert rail.edges().select(["source", "edge_type", "weight", "edge"]).to_pydict() == {
        "source": ["b", "a"],
        "edge_type": ["RAIL", "RAIL"],
        "weight": [7.0, 4.0],
        "edge": [0, 2],
    }
    assert "km" not in routes.snapshot(documents=False).edges().schema.names


@pytest.mark.parametrize(
    ("doc", "error"),
    [
        ({}, mc.InvalidValueError),
        ({"cost": {"eur": float("inf")}}, mc.InvalidValueError),
        ({"cost": {"eur": "3"}}, mc.InvalidTypeError),
        ({"cost": {"eur": True}}, mc.InvalidTypeError),
    ],
)
def test_an_edge_without_its_weight_is_named(doc, error):
    g = mc.PropertyGraph()
    g.link(1, 2, "A", {"cost": {"eur": 3}})
    e = g.link(2, 3, "B", doc)
    assert g.snapshot("A", weight="cost.eur").total_weight() == 3
    with pytest.raises(error, match="from 2 to 3") as caught:
        g.snapshot(weight="cost.eur")
    assert caught.value.edge == e


def test_the_way_back_from_a_snapshot(routes):
    routes.put_node("a", {"mixed": 1})
    routes.put_node("b", {"mixed": "one"})
    routes.put_edge(0, {"edge": "a field"})
    snapshot = pickle.loads(pickle.dumps(routes.snapshot().subgraph(["a", "b", "c"])))
    again = mc.PropertyGraph.from_subgraph(snapshot)
    assert again.nodes() == routes.nodes() and again.edges() == routes.edges()


def test_the_way_back_from_a_plain_graph():
    plain = mc.from_edges({"source": [1], "target": [2], "weight": [0.5], "edge": ["mine"]})
    g = mc.PropertyGraph.from_subgraph(plain, "ROAD")
    assert (g.ends(0), g.edge(0)) == ((1, 2, "ROAD"), {"weight": 0.5, "edge": "mine"})
    with pytest.raises(mc.MissingColumnError, match="label="):
        mc.PropertyGraph.from_subgraph(plain)


def test_the_way_back_keeps_fields_named_like_columns():
    g, doc = mc.PropertyGraph(), {"source": "web", "row": 1, "edge_type": 2, "weight": 3, "node": 4}
    g.put_node(1, doc)
    g.link(1, 2, "A", doc)
    again = mc.PropertyGraph.from_subgraph(g.snapshot())
    assert again.node(1) == again.edge(0) == doc
