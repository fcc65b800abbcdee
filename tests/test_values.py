import datetime as dt
import gc
import pickle
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import macrame as mc
from structure_models import multigraph

EDGES = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("x", "y")]
CORES = {"a": 2, "b": 2, "c": 2, "d": 1, "x": 1, "y": 1}


@pytest.fixture
def g():
    return mc.from_edges(EDGES)


@pytest.fixture
def some(g):
    """Values for b, d and x alone, with a further column."""
    nodes, extra = pa.array([0, 1, 3, 4], pa.uint32())[1:], {"source": pa.array(list("aac"))}
    return mc.NodeValues(g, pa.array([0.5, 2.0, 1.5]), "distance", nodes, extra)


def test_it_is_a_read_only_mapping(g):
    cores = g.core_number()
    assert cores == CORES == dict(cores) == cores.to_dict()
    assert cores != CORES | {"d": 2}
    assert list(cores.items()) == list(CORES.items())
    assert (len(cores.values()), 2 in cores.values(), 3 in cores.values()) == (6, True, False)
    assert ("d", 1) in cores.items()
    for absent in ("q", 7, None, 1.5, ("a",)):
        assert absent not in cores
        assert cores.get(absent) is None
    with pytest.raises(mc.NodeNotFoundError) as caught:
        cores["q"]
    assert caught.value.node == "q"
    with pytest.raises(TypeError):
        cores["a"] = 1


def test_values_of_some_nodes(some):
    assert some == {"b": 0.5, "d": 2.0, "x": 1.5}
    assert [node for node in CORES if node in some] == ["b", "d", "x"]
    assert some.top(2).to_arrow().to_pydict() == {
        "node": ["d", "x"],
        "distance": [2.0, 1.5],
        "source": ["a", "c"],
    }
    frame = {"id": ["x", "a", "b"]}
    assert pa.table(some.attach(frame, "id"))["distance"].to_pylist() == [1.5, None, 0.5]
    assert pa.table(some.top(2).attach(frame, "id"))["distance"].to_pylist() == [1.5, None, None]


def test_frames(g):
    cores = g.core_number()
    expected = pa.table({"node": list(CORES), "core": list(CORES.values())})
    assert cores.to_arrow().to_pydict() == pa.table(cores).to_pydict() == expected.to_pydict()
    assert duckdb.sql("from cores").fetchall() == list(CORES.items())
    assert cores.to_polars().equals(pl.from_arrow(expected))
    series = cores.to_pandas()
    pd.testing.assert_series_equal(series, expected.to_pandas().set_index("node")["core"])
    series.iloc[0] = 99
    assert cores["a"] == 2


@pytest.mark.parametrize("seed", range(6))
def test_top_is_by_value_and_then_id(seed):
    g = multigraph(seed, n=300).macrame()
    for values in (g.core_number(), g.pagerank(), g.triangles()):
        ranked = sorted(values.items(), key=lambda item: (-item[1], item[0]))
        for k in (0, 1, random.Random(seed).randrange(300), 300, 2**62):
            top = values.top(k)
            assert list(top.items()) == ranked[:k]
            assert list(top.top(7).items()) == ranked[: min(k, 7)]
            assert [top.get(node) for node, _ in ranked[k - 1 : k + 1] if 0 < k < 300] == (
                [ranked[k - 1][1], None] if 0 < k < 300 else []
            )
    with pytest.raises(mc.InvalidValueError):
        values.top(-1)


def test_attach_returns_a_copy_of_the_kind_given(g):
    cores, who = g.core_number(), ["d", None, "a", "nobody"]
    frame = pd.DataFrame({"who": who, "core": 0}, index=[9, 4, 4, 1])
    attached = cores.attach(frame, on="who")
    assert attached.index.tolist() == [9, 4, 4, 1]
    assert attached["core"].dtype == "Int64"
    assert attached["core"].tolist() == [1, pd.NA, 2, pd.NA]
    assert frame["core"].tolist() == [0] * 4
    expected = [1, None, 2, None]
    assert cores.attach(pl.DataFrame({"who": who}), "who", "k")["k"].to_list() == expected
    assert cores.attach(pa.table({"who": who}), on="who")["core"].to_pylist() == expected
    with pytest.raises(mc.MissingColumnError):
        cores.attach(frame, on="whom")
    with pytest.raises(mc.InvalidTypeError):
        cores.attach({"who": [1]}, on="who")


def test_kinds():
    logins = pd.DataFrame({"source": [7, 8, 8, 9], "target": [7, 7, 7, 1]})
    cores = mc.from_edges(logins, kinds=("account", "device")).core_number()
    assert list(cores.top(2, kind="device").items()) == [("device:7", 2), ("device:1", 1)]
    assert cores.top(3).top(5, kind="account") == {"account:8": 2, "account:7": 1}
    assert cores.attach(logins, "target", kind="device")["core"].tolist() == [2, 2, 2, 1]
    with pytest.raises(mc.InvalidValueError, match="kind"):
        cores.top(kind="phone")


@pytest.mark.parametrize(
    "ids",
    [
        pa.array([3, 2**64 - 1], pa.uint64()),
        pa.array([b"\x00", b"\xff"]),
        pa.array([dt.date(2020, 1, 1), dt.date(2021, 1, 1)]),
        pa.array([dt.datetime(year, 1, 1, tzinfo=dt.UTC) for year in (2020, 2021)]),
    ],
)
def test_ids_of_every_kind_find_their_values(ids):
    cores = mc.from_edges({"source": ids[:1], "target": ids[1:]}).core_number()
    assert {node: cores[node] for node in cores} == dict.fromkeys(ids.to_pylist(), 1)


def test_ids_are_never_taken_for_values(g):
    cores = g.core_number()
    for convert in (np.array, np.mean, lambda values: pd.DataFrame({"core": values})):
        with pytest.raises(mc.InvalidTypeError, match="to_pandas"):
            convert(cores)
    assert pd.Series(cores).to_dict() == CORES
    assert pd.DataFrame(index=["x", "a"]).assign(core=cores)["core"].tolist() == [1, 2]
    assert pd.Series(["x", "a"]).map(cores).tolist() == [1, 2]
    assert list(g.subgraph(cores.top(2))) == ["a", "b"]


def test_partition(g):
    found = g.louvain(0)
    assert found == {"a": 0, "b": 0, "c": 0, "d": 0, "x": 1, "y": 1}
    assert (found.count, found.sizes()) == (2, [4, 2])
    assert found.groups() == [list("abcd"), list("xy")]
    assert found.largest() == list("abcd")
    assert mc.from_edges([(4, 3), (1, 2)]).louvain().largest() == [1, 2]
    empty = g.subgraph([]).louvain()
    assert (empty.count, empty.sizes(), empty.groups(), empty.largest()) == (0, [], [], [])
    assert empty.top(3) == {}
    assert len(empty.to_pandas()) == 0


def test_results_pickle_and_outlive_their_graph(some):
    for result in (mc.from_edges(EDGES).louvain(), some, some.top(2)):
        gc.collect()
        copy = pickle.loads(pickle.dumps(result))
        assert type(copy) is type(result)
        assert copy.to_arrow() == result.to_arrow()
        assert copy["d"] == result["d"]


def test_display_is_short_and_keeps_text_as_text(g):
    shown = "Partition(community, 6 nodes, 2 groups: {'a': 0, 'b': 0, 'c': 0, 'd': 0, 'x': 1, ...})"
    assert repr(g.louvain(0)) == shown
    html = mc.from_edges([("<b>", str(i)) for i in range(30)]).pagerank().top(31)._repr_html_()
    assert "21 more" in html
    assert "&lt;b&gt;" in mc.from_edges([("<b>", "c")]).pagerank()._repr_html_()
