"""Views, files and display of a graph, case by case."""

import gc
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

import macrame as mc
from macrame._graph.extras import Extras


def rich():
    edges = {
        "source": [1, None, 2, 2],
        "target": [1, 1, 1, 2],
        "km": [1.5, 1, 2, 3],
        "when": [10, 11, 20, 45],
        "tags": [["a"], [], None, ["b", "c"]],
        "grade": pd.Categorical(list("xyxz"), ordered=True),
    }
    nodes = {"node": ["user:9"], "price": [{"amount": 3}]}
    options = {"kinds": ("user", "item"), "invalid": "drop", "time_unit": "s", "tz": "Asia/Tokyo"}
    return mc.from_edges(edges, weight="km", time="when", nodes=nodes, **options)


def test_opposite_edges_stay_two_until_simplified():
    g = mc.from_edges([("p", "q", 2), ("q", "p", 6)], weight=2).undirected()
    assert [edge.weight for edge in g.out_edges("p")] == [2, 6]
    merged = [g.simplify(how).total_weight() for how in ("sum", "min", "max", "mean", "count")]
    assert merged == [8, 2, 6, 4, 2]
    with pytest.raises(mc.InvalidValueError, match="sum"):
        g.simplify()
    plain = mc.from_edges([(1, 2), (1, 2), (2, 2)])
    assert (plain.simplify().edge_count(), plain.simplify().weighted) == (1, False)
    assert [plain.simplify(how).total_weight() for how in ("sum", "max")] == [2, 1]


def test_a_weight_is_picked_by_a_name_that_is_true_of_it():
    g = mc.from_edges({"src": [1, 1], "dst": [2, 2], "km": [3, 4], "weight": [8, 9]}, weight="km")
    assert g.edges().column_names[2:4] == ["weight", "weight_input"]
    assert [g.dijkstra(1, weight=name)[2] for name in ("km", "weight_input")] == [3, 8]
    assert g.simplify("sum").dijkstra(1, weight="km")[2] == 7
    with pytest.raises(mc.MissingColumnError):
        g.simplify("count").dijkstra(1, weight="km")


def test_one_id_stands_for_a_list_of_it():
    g = mc.from_edges([("ab", "a"), ("a", "b")])
    assert (list(g.without("ab")), list(g.subgraph("ab"))) == (["a", "b"], ["ab"])


def test_merging_huge_weights():
    g = mc.from_edges([(1, 2, 1.5e308)] * 2, weight=2)
    assert g.simplify("mean").total_weight() == 1.5e308
    with pytest.raises(mc.InvalidValueError, match="1 → 2"):
        g.simplify("sum")


def test_filter_edges_takes_masks_and_expressions():
    g = rich()
    frame = g.edges().to_pandas()
    for mask in (frame.weight > 1.5, np.array([False, True, True]), pc.field("weight") > 1.5):
        assert g.filter_edges(mask).edges()["row"].to_pylist() == [2, 3]
    with pytest.raises(mc.InvalidValueError, match="4 values for 3 edges"):
        g.filter_edges([True] * 4)
    with pytest.raises(mc.InvalidTypeError, match="booleans"):
        g.filter_edges([0, 1, 2])
    with pytest.raises(mc.InvalidValueError, match="cots"):
        g.filter_edges(pc.field("cots") > 1)


def test_intervals_are_half_open():
    g = mc.from_edges([("a", "b", 20, 30)], valid_from=2, valid_to=3, time_unit="s")
    assert [g.at(t).edge_count() for t in (19.999999, 20, 29.999999, 30)] == [0, 1, 1, 0]
    assert [len(g.window(*w)) for w in ((10, 20), (10, 21), (30, None), (None, None))] == [
        0,
        2,
        0,
        2,
    ]
    with pytest.raises(mc.InvalidValueError, match="start before"):
        g.window(5, 5)
    with pytest.raises(mc.InvalidValueError, match="no times"):
        mc.from_edges([(1, 2)]).at("2020-01-01")
    with pytest.raises(mc.InvalidValueError, match="row 0"):
        mc.from_edges([("a", "b", 20, 20)], valid_from=2, valid_to=3, time_unit="s")


def test_windows_roll_over_the_events():
    g = rich()
    assert [w.edges()["row"].to_pylist() for w in g.windows("10s")] == [[0], [2], [], [3]]
    assert [w.edge_count() for w in g.windows(10, timedelta(seconds=30), start=0)] == [
        2,
        2,
        2,
        1,
        1,
    ]
    start, end = next(g.windows("1d")).interval
    assert (start, end - start) == (datetime.fromtimestamp(10, UTC), timedelta(days=1))
    assert g.at("1970-01-01 09:00:20").edge_count() == 1  # in Tokyo
    assert list(g.at(0).windows("1s")) == []


def test_windows_overlap_by_their_period_and_begin_before_their_end():
    g = mc.from_edges([(1, 2, t) for t in (0, 1, 2, 3, 9)], time=2, time_unit="s")
    windows = g.windows(2, period=3, start=1, end=5)
    assert [w.edges()["row"].to_pylist() for w in windows] == [[1, 2, 3], [3]]
    assert g.window(end=2).edge_count() == 2


def test_daily_windows_of_real_messages_agree_with_pandas(data):
    messages = pd.read_csv(data / "temporal/CollegeMsg.txt", sep=" ", header=None)
    g = mc.from_edges(messages, time=2, time_unit="s")
    assert (len(g), g.edge_count()) == (1_899, 59_835)
    days = np.bincount((messages[2] - messages[2].min()) // 86_400)
    assert [window.edge_count() for window in g.windows("1d")] == days.tolist()


def test_files_and_pickles_keep_everything(tmp_path):
    g = rich()
    g.save(tmp_path / "g")
    for copy in (mc.Subgraph.load(tmp_path / "g"), pickle.loads(pickle.dumps(g))):
        assert copy.edges().equals(g.edges()) and copy.nodes().equals(g.nodes())
        assert (copy.dropped.to_pylist(), copy.at(20).edge_count()) == ([1], 1)
        assert copy.weighted_degrees(weight="km").top(1, kind="item") == {"item:1": 3.5}


def test_a_damaged_file_is_refused(tmp_path):
    path = tmp_path / "g"
    rich().save(path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 97):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(mc.FormatError):
                mc.Subgraph.load(path)


@given(st.integers(0), st.binary(max_size=3))
def test_damaged_attributes_are_refused_or_whole(at, patch):
    whole = rich()._extras.encode().to_pybytes()
    at %= len(whole)
    try:
        extras = Extras.decode(pa.py_buffer(whole[:at] + patch + whole[at + len(patch) :]), 5, 3)
    except mc.FormatError:
        return
    assert extras.edge_attributes is None or len(extras.edge_attributes) == 3


def large():
    ends = np.random.default_rng(1).integers(30_000, size=(2, 100_000))
    return mc.from_edges({"source": ends[0], "target": ends[1], "weight": ends[0] % 5})


def test_views_and_tables_outlive_a_graph_that_is_overwritten(tmp_path):
    gc.collect()
    before, expected = mc.memory_in_use(), large().edges().to_pydict()
    large().save(tmp_path / "g")
    g = mc.Subgraph.load(tmp_path / "g")
    table, view = g.edges(), g.reverse().undirected()
    del g
    rich().save(tmp_path / "g")
    assert view.reverse().edges().to_pydict() == table.to_pydict() == expected
    del table, view
    assert mc.memory_in_use() <= before


def test_threads_share_the_lazy_lists():
    g, expected = large(), large().degrees(distinct=True).to_arrow()
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: g.degrees(distinct=True).to_arrow(), range(8))
    assert all(answer.equals(expected) for answer in answers)


def busiest(g):
    return g.degrees().top(2).to_dict(), g.edges().to_pylist()[:2]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_passed_and_inherited_graphs():
    graphs, context = [large(), rich()], multiprocessing.get_context("fork")
    expected, queue = [busiest(g) for g in graphs], context.Queue()
    with context.Pool(2) as pool:
        assert pool.map_async(busiest, graphs).get(30) == expected
    child = context.Process(target=lambda: queue.put([busiest(g) for g in graphs]))
    child.start()
    assert queue.get(timeout=30) == expected
    child.join()


def test_display():
    assert repr(rich()) == "<Subgraph: 5 nodes, 3 edges, directed, weighted, timed>"
    page = mc.from_edges([("<b>x", "y")] * 7)._repr_html_()
    assert "&lt;b&gt;x" in page and "2 more" in page
    with pytest.raises(mc.InvalidTypeError, match="from_edges"):
        mc.Subgraph()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_views_of_a_large_graph_agree_with_pandas(threads):
    random = np.random.default_rng(threads)
    ends = (random.pareto(0.5, size=(2, 150_000)) % 20_000).astype(int)
    frame = pd.DataFrame({"source": ends[0], "target": ends[1], "weight": random.random(150_000)})
    frame["note"] = frame.index
    mc.set_threads(threads)
    try:
        g = mc.from_edges(frame)
        even = frame[(frame.source % 2 == 0) & (frame.target % 2 == 0)]
        lightest = frame[frame.source != frame.target].groupby(["source", "target"]).weight.idxmin()
        for view, expected in (
            (g.subgraph([node for node in g if node % 2 == 0]), even),
            (g.filter_edges(frame.weight < 0.3), frame[frame.weight < 0.3]),
            (g.simplify("min"), frame.loc[np.sort(lightest)]),
        ):
            assert view.edges().to_pandas().set_index("row").equals(expected)
            at_hub = np.r_[
                expected.index[expected.source == 0], expected.index[expected.target == 0]
            ]
            assert sorted(edge.row for edge in view.undirected().out_edges(0)) == sorted(at_hub)
    finally:
        mc.set_threads(None)
