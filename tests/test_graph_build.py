"""How `from_edges` reads tables."""

import collections
import pickle
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import macrame as mc

EDGES = {"source": [3, 1, 1], "target": [1, 2, 3], "weight": [0.5, 2.0, 4.0]}
TRIPLES = list(zip(*EDGES.values(), strict=True))


def rows(g):
    return [tuple(row.values()) for row in g.edges().to_pylist()]


@pytest.mark.parametrize(
    "edges",
    [
        EDGES,
        pd.DataFrame(EDGES, index=[9, 4, 7]),
        pd.DataFrame(EDGES).astype({"source": "category", "target": float}),
        pd.DataFrame(EDGES).set_index(["source", "target"]),
        pl.DataFrame(EDGES),
        pa.table(EDGES),
        pa.record_batch(EDGES),
        pa.table(EDGES).rename_columns(["From", "TO", "WEIGHT"]),
        {"weight": EDGES["weight"], "dst": np.uint8([1, 2, 3]), "Src": np.int32([3, 1, 1])},
        EDGES | {"weight": [Decimal("0.5"), Decimal(2), Decimal(4)]},
        pa.table(EDGES).to_pylist(),
        [collections.namedtuple("Row", list(EDGES))(*row) for row in TRIPLES],
    ],
)
def test_every_kind_of_table_gives_the_same_graph(edges):
    assert rows(mc.from_edges(edges)) == [(3, 1, 0.5, 0), (1, 2, 2.0, 1), (1, 3, 4.0, 2)]


@pytest.mark.parametrize("edges", [TRIPLES, pd.DataFrame(TRIPLES), np.array(TRIPLES)])
def test_a_headerless_third_column_is_a_weight_only_on_request(edges):
    assert mc.from_edges(edges).total_weight() == 3
    assert mc.from_edges(edges, weight=2).total_weight() == 6.5


def test_columns_are_picked_by_name_or_position():
    assert rows(mc.from_edges({"a": [1], "b": [2]})) == [(1, 2, 0)]
    assert rows(mc.from_edges({"a": [1], "source": [2]})) == [(2, 1, 0)]
    assert rows(mc.from_edges({"a": [1], "b": [2], "c": [7]}, "b", 0, -1)) == [(2, 1, 7.0, 0)]
    assert rows(mc.from_edges(EDGES, "target", "source"))[0] == (1, 3, 0.5, 0)
    unweighted = mc.from_edges(EDGES, weight=False)
    assert (unweighted.weighted, unweighted.total_weight()) == (False, 3)
    assert unweighted.weighted_degrees(weight="weight")[2] == 2


@pytest.mark.parametrize(
    ("edges", "options", "error", "message"),
    [
        (EDGES, {"weight": "cots"}, KeyError, r"cots.*\['source', 'target', 'weight'\]"),
        ({"a": [1], "b": [2], "c": [3]}, {}, KeyError, r"\['a', 'b', 'c'\] with source="),
        ({"source": [1], "weight": [2]}, {}, KeyError, "target="),
        (EDGES | {"from": [1, 2, 3]}, {}, ValueError, "could be the source"),
        (EDGES | {"weight": list("abc")}, {}, TypeError, "weights are numbers"),
        (EDGES | {"source": list("abc")}, {}, TypeError, "string.*int64"),
        (EDGES | {"source": [0.5, 1, 2]}, {}, mc.MacrameError, "0.5"),
        (EDGES | {"source": [1]}, {}, ValueError, "length"),
        (EDGES | {"edge_type": [True] * 3}, {}, TypeError, "edge_type=False"),
        ([(1, 2), (1, 2, 3)], {}, ValueError, "row 1"),
        (["ab", "cd"], {}, TypeError, "list of tuples"),
        ("edges.csv", {}, TypeError, "frame"),
        (EDGES, {"source": ["a"]}, TypeError, "name or position"),
        (EDGES, {"directed": "no"}, TypeError, "directed"),
        (EDGES, {"invalid": "skip"}, ValueError, "'raise', 'drop'"),
        (EDGES, {"kinds": ("a:", "b")}, ValueError, "colon"),
        (EDGES, {"tz": "Mars"}, ValueError, "time zone"),
        (EDGES, {"time": 2, "valid_to": 2}, ValueError, "instants"),
        (EDGES, {"node_id": "id"}, ValueError, "nodes="),
        (EDGES, {"nodes": [4, 9, 4]}, mc.DuplicateKeyError, "4 .* rows 0 and 2"),
        (EDGES, {"nodes": [4, None]}, ValueError, "node id in row 1"),
        (EDGES, {"nodes": {"a": [1], "b": [2]}}, KeyError, "node_id="),
    ],
)
def test_bad_input_names_its_cause(edges, options, error, message):
    with pytest.raises(error, match=message) as caught:
        mc.from_edges(edges, **options)
    assert isinstance(caught.value, mc.MacrameError)


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("source", [3, None, 1]),
        ("target", pa.array([1, np.nan, 3])),
        ("target", pa.DictionaryArray.from_arrays([0, 1, 2], [1, None, 3])),
        ("weight", [0.5, None, 4]),
        ("weight", pa.array([0.5, np.nan, 4])),
        ("weight", [0.5, -np.inf, 4]),
    ],
)
def test_an_invalid_row_is_named_or_dropped(column, cells):
    edges = EDGES | {column: cells, "note": pl.Series(list("abc"))}
    with pytest.raises(mc.InvalidValueError, match=f"{column}.*row 1") as caught:
        mc.from_edges(edges)
    assert (caught.value.column, caught.value.row) == (column, 1)
    g = mc.from_edges(edges, invalid="drop")
    assert g.dropped.to_pylist() == [1]
    assert (list(g), rows(g)) == ([1, 3], [(3, 1, 0.5, "a", 0), (1, 3, 4.0, "c", 2)])


@pytest.mark.parametrize(
    "ids",
    [
        [3, 10**12],
        [2**63 - 1, 2**64 - 1],
        ["", "é"],
        [b"\0", b"\xff"],
        [date(1969, 1, 1), date(2020, 2, 2)],
        [datetime(2020, 1, 1, hour, tzinfo=UTC) for hour in (1, 2)],
    ],
)
def test_ids_come_back_as_given(ids):
    a, b = ids
    g = mc.from_edges([(b, a)])
    assert (list(g), g.neighbors(b), g.in_edges(a)[0].node) == (ids, [a], b)
    assert rows(g.subgraph(ids)) == [(b, a, 0)]
    assert g.estimated_bytes() < 100
    assert len(pickle.dumps(g)) < 1000  # which holds every buffer


def test_an_absent_node_has_nothing():
    g = mc.from_edges(EDGES)
    for absent in (7, "1", 1.5, None, 2**70):
        assert (absent in g, g.node(absent), g.degree(absent)) == (False, None, 0)
        assert g.out_edges(absent) == g.in_edges(absent) == g.neighbors(absent) == []
        assert g.weighted_degree(absent) == 0
    assert [] not in g
    assert (np.int8(1) in g, g.node(1)) == (True, {})
    with pytest.raises(mc.NodeNotFoundError) as caught:
        g.subgraph([1, 7])
    assert caught.value.node == 7


@pytest.mark.parametrize("edges", [[], pd.DataFrame({"a": [], "b": []}), pa.table(EDGES)[:0]])
def test_a_graph_may_be_empty(edges):
    g = mc.from_edges(edges)
    assert g.to_dict() == {"nodes": {}, "out_adj": {}, "in_adj": {}}
    assert (len(g.edges()), len(g.simplify("sum").subgraph([])), g.estimated_bytes()) == (0, 0, 0)
    assert list(mc.from_edges([], weight=10**9, nodes={"a"})) == ["a"]


def test_nodes_add_attributes_and_isolated_nodes():
    people = pd.DataFrame({"age": [30, 2**60 + 3], "ID": ["c", "a"], "tags": [["x"], []]})
    g = mc.from_edges([("a", "b")], nodes=people)
    assert g.nodes().to_pydict() == {
        "node": ["a", "b", "c"],
        "age": [2**60 + 3, None, 30],
        "tags": [[], None, ["x"]],
    }
    assert g.degrees() == {"a": 1, "b": 1, "c": 0}
    assert g.without(["a"]).node("c") == {"age": 30, "tags": ["x"]}


def test_node_ids_may_stand_in_a_pandas_index():
    ages = pd.DataFrame({"age": [30, 40]}, index=[2, 1])
    for nodes, node_id in ((ages.rename_axis("id"), None), (ages.rename_axis("user"), "user")):
        g = mc.from_edges(zip([1], [2], strict=True), nodes=nodes, node_id=node_id)
        assert g.nodes().to_pydict() == {"node": [1, 2], "age": [40, 30]}
    with pytest.raises(mc.MissingColumnError, match="node_id="):
        mc.from_edges([(1, 2)], nodes=ages)


def test_an_attribute_never_hides_a_column_of_the_graph():
    g = mc.from_edges(EDGES | {"km": [1, 2, 3], "row": list("abc")}, weight="km")
    assert g.edges().column_names[2:] == ["weight", "weight_input", "row_input", "row"]
    assert [g.weighted_degrees(weight=name)[3] for name in (None, "km", "weight")] == [4, 4, 4.5]
    with pytest.raises(mc.MissingColumnError, match="km"):
        g.weighted_degrees(weight="cots")
    with pytest.raises(mc.InvalidValueError, match="null in row 2"):
        mc.from_edges(EDGES | {"x": [1, 2, None]}).subgraph([1, 3]).weighted_degrees(weight="x")


def test_kinds_keep_id_spaces_apart():
    logins = pd.DataFrame({"account": [7, 8], "device": [7.0, 7.0]})
    g = mc.from_edges(logins, kinds=("account", "device"))
    assert list(g) == ["account:7", "account:8", "device:7"]
    assert g.degrees().top(1, kind="account") == {"account:7": 1}
    assert g.degrees().attach(logins, on="device", kind="device")["degree"].tolist() == [2, 2]
    with pytest.raises(mc.InvalidValueError, match="account:7"):
        mc.from_edges(logins, kinds=("account", "device"), nodes=["7"])


def test_the_graph_owns_its_memory():
    arrays = {name: np.array(cells) for name, cells in EDGES.items()} | {"x": np.arange(3)}
    nodes = {"id": np.array([1, 2, 3]), "y": np.arange(3)}
    g = mc.from_edges(pa.table(arrays), nodes=nodes)
    before = rows(g), g.to_dict()
    for array in (*arrays.values(), *nodes.values()):
        array[:] = 99
    assert (rows(g), g.to_dict()) == before


def test_chunks_and_threads_change_nothing():
    ends = np.random.default_rng(0).zipf(1.3, (2, 150_000)).astype(str)
    table = pa.table({"source": ends[0], "target": ends[1], "weight": np.linspace(0, 1, 150_000)})
    whole = mc.from_edges(table)
    assert whole.edges().drop_columns("row").equals(table)
    mc.set_threads(3)
    chunked = mc.from_edges(pa.Table.from_batches(table.to_batches(3_000)))
    assert chunked.__reduce__()[1][0].equals(whole.__reduce__()[1][0])
    assert chunked.weighted_degrees() == whole.weighted_degrees()


def test_the_estimate_is_as_documented():
    edges = {"source": ["a", "a"], "target": ["bb", "a"], "edge_type": ["OWNS", "OWNS"]}
    plain = 2 * 16 + len("abb") + 2 * 48 + 8 + len("OWNS")
    assert mc.from_edges(edges).estimated_bytes() == plain
    assert mc.from_edges(edges | {"x": [1, 2]}).estimated_bytes() == plain + 2 * 8


def test_a_trailing_dict_is_spread_into_columns():
    g = mc.from_edges(
        [(1, 2, {"weight": 3}), (2, 3, {"weight": 4, "k": "x"})], nodes=[(9, {"a": 1})]
    )
    assert (g.total_weight(), g.edges()["k"].to_pylist(), g.node(9)) == (7, [None, "x"], {"a": 1})
    assert mc.from_edges([(1, 2, {})]).edges().column_names == ["source", "target", "row"]


def test_the_results_of_a_grouping_do_not_pass_for_ends():
    sums = pd.DataFrame({"s": [1], "t": [2], "x": [5], "y": [8]}).groupby(["s", "t"]).sum()
    with pytest.raises(mc.MissingColumnError, match=r"'x', 'y', 's', 't'"):
        mc.from_edges(sums)
    assert list(mc.from_edges(sums, "s", "t")) == [1, 2]
    assert list(mc.from_edges(sums, 0, 1)) == [5, 8]


def test_forever_is_an_open_end():
    g = mc.from_edges([(1, 2, "2026-01-01", mc.FOREVER)], valid_from=2, valid_to=3)
    assert g.out_edges(1)[0].valid_to is None
    assert len(list(g.windows("1000w"))) == 1


def test_text_from_polars_can_be_filtered_by_pyarrow():
    edges = pl.DataFrame({"source": [2, 1], "target": [3, 3], "note": ["b", "a"]})
    g = mc.from_edges(edges, nodes=pl.DataFrame({"id": [1], "tags": [["x"]]}))
    assert g.edges().sort_by("source")["note"].to_pylist() == ["a", "b"]
    assert g.nodes().filter([True, False, False])["tags"].to_pylist() == [["x"]]


def test_ids_of_two_kinds_name_their_columns():
    with pytest.raises(mc.InvalidTypeError, match=r"'user' and 'item'.*string.*int64"):
        mc.from_edges({"user": ["a"], "item": [1]})
