"""The rules of the ledger, one at a time."""

import contextlib
import itertools
import pickle
import sys
import threading
import time
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import macrame as mc

JAN, FEB, MAR, APR = (datetime(2020, month, 1, tzinfo=UTC) for month in (1, 2, 3, 4))


@pytest.fixture
def db(tmp_path):
    with mc.Database.open(tmp_path / "facts.db", timeout=5) as opened:
        yield opened


def timeline(db):
    table = db.edges(during=(None, None)).select(["weight", "valid_from", "valid_to"])
    return [tuple(row.values()) for row in table.to_pylist()]


def pairs(graph):
    return [(row["source"], row["target"]) for row in graph.edges().to_pylist()]


def counts(receipt):
    return receipt.written, receipt.replaced, receipt.unchanged


def test_a_backfill_holds_until_the_next_change(db):
    db.assert_edge("a", "b", weight=3, valid_from=MAR)
    assert counts(db.assert_edge("a", "b", weight=1, valid_from=JAN)) == (1, 0, 0)
    assert timeline(db) == [(1, JAN, MAR), (3, MAR, None)]
    assert counts(db.assert_edge("a", "b", weight=2, valid_from=FEB, valid_to=mc.FOREVER)) == (
        1,
        2,
        0,
    )
    assert timeline(db) == [(1, JAN, FEB), (2, FEB, None)]


def test_a_correction_leaves_the_rest_and_the_past(db):
    first = db.assert_edge("a", "b", weight=1, valid_from=JAN)
    second = db.assert_edge("a", "b", weight=2, valid_from=FEB, valid_to=MAR)
    assert counts(second) == (1, 1, 0)
    assert timeline(db) == [(1, JAN, FEB), (2, FEB, MAR), (1, MAR, None)]
    assert db.snapshot(as_of_valid=FEB, as_of_recorded=first.recorded_at).total_weight() == 1
    assert db.history("a", "b")["recorded_to"].to_pylist() == [second.recorded_at] + [None] * 3
    assert len(db.history("b")) == len(db.history("nobody")) == len(db.history("a", "a")) == 0


def test_a_cell_can_be_run_again(db):
    stakes = {"source": [1, 1], "target": [2, 2], "weight": [1, 2], "valid_from": [JAN, FEB]}

    def cell():
        return [
            db.write_concepts({"id": [1], "title": ["one"], "content": ["text"], "size": [300]}),
            db.upsert_concept(1, properties={"size": 300}),
            db.write_edges(stakes),
            db.retire_edge(1, 2, at=APR),
            db.assert_edge(2, 3, "NOW"),
            db.retire_concept(3),
        ]

    latest = cell()[-1].recorded_at
    assert [(r.recorded_at, r.written, r.replaced) for r in cell()] == [(latest, 0, 0)] * 6


def test_keep_fills_gaps_only(db):
    db.assert_edge("a", "b", weight=9, valid_from=FEB, valid_to=MAR)
    rows = [("a", "b", 1, JAN, APR), ("a", "b", 2, APR, None)]
    db.write_edges(rows, weight=2, valid_from=3, valid_to=4, on_conflict="keep")
    assert timeline(db) == [(1, JAN, FEB), (9, FEB, MAR), (1, MAR, APR), (2, APR, None)]


def test_intervals_are_half_open(db):
    db.assert_edge("a", "b", valid_from=20, time_unit="s")
    assert len(db.edges(as_of_valid=20, time_unit="s")) == 1
    assert len(db.edges(during=(10, 20), time_unit="s")) == 0


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
def test_times_ignore_the_zone_of_the_machine(db, zone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        db.assert_edge("a", "b", valid_from="2020-01-01T09:00+02:00", valid_to=date(2020, 2, 1))
        found = timeline(db)
    time.tzset()
    assert found == [(1, JAN + timedelta(hours=7), FEB)]


def test_a_naive_datetime_needs_a_zone(db):
    with pytest.raises(mc.InvalidValueError, match="no time zone"):
        db.assert_edge("a", "b", valid_from=datetime(2020, 1, 1, 1))
    with mc.Database.open(db.path, tz="Europe/Paris") as paris:
        paris.assert_edge("a", "b", valid_from=datetime(2020, 1, 1, 1))
    assert timeline(db) == [(1, JAN, None)]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_further_columns_are_kept(db, frame):
    columns = {
        "src": ["b", "a"],
        "dst": ["a", "b"],
        "edge_type": ["OWNS", None],
        "time": [JAN, FEB],
    }
    further = {"shares": [2**60 + 3, 1], "note": [None, "x"], "tags": [["p"], ["q", "r"]]}
    db.write_edges(frame(columns | further))
    table = db.edges(during=(JAN, MAR))
    assert table.select(list(further)).to_pydict() == {k: v[::-1] for k, v in further.items()}
    assert table["edge_type"].to_pylist() == [None, "OWNS"]
    assert counts(db.write_edges(table)) == (0, 0, 2)


def test_an_omitted_field_keeps_its_value(db):
    db.upsert_concept(
        "a", "first", "text", valid_from=JAN, valid_to=MAR, properties={"x": 1, "y": 2}
    )
    db.upsert_concept("a", title="second", properties={"y": None})
    row = {"id": "a", "title": "second", "content": "text", "embedding_model": None, "x": 1}
    row |= {"valid_from": JAN, "valid_to": MAR}
    assert db.concepts(as_of_valid=FEB, content=True).to_pylist() == [row]
    db.write_concepts(pd.DataFrame({"id": ["a"], "content": [np.nan]}).set_index("id"))
    assert db.concepts(as_of_valid=FEB, content=True).to_pylist() == [row | {"content": None}]


def test_content_is_loaded_on_request(db):
    db.write_concepts({"id": ["a", "b"], "content": ["", "long" * 100_000]})
    assert db.load_subgraph("a", 1).node("a")["content"] is None
    assert db.load_subgraph("a", 1, content=True).node("a")["content"] == ""
    assert len(db.load_subgraph("b", 1, 1000)) == 1
    with pytest.raises(mc.SubgraphTooLargeError):
        db.load_subgraph("b", 1, 1000, content=True)


@pytest.mark.parametrize("frame", [pa.table, pl.from_arrow, pa.Table.to_pandas])
def test_writing_back_what_was_read_changes_nothing(db, frame):
    db.upsert_concept("a", "title", "content", valid_from=JAN, properties={"size": 1.5})
    db.assert_edge("a", "b", "OWNS", 0.5, valid_from=FEB, properties={"note": "x"})
    db.assert_edge("a", "c", valid_from=FEB, valid_to=APR)
    assert counts(db.write_edges(frame(db.edges(during=(None, None))))) == (0, 0, 2)
    assert counts(db.write_concepts(frame(db.concepts()[:1]))) == (0, 0, 1)
    assert counts(db.write_concepts(frame(db.snapshot().nodes()[:1]))) == (0, 0, 1)
    assert db.load_subgraph("a", 0, content=True).node("a")["content"] == "content"


def test_the_walk_does_not_pass_through_hidden_concepts(db):
    written = db.write_edges([("a", "b", JAN), ("b", "c", JAN)], valid_from=2)
    db.retire_concept("b")
    assert list(db.load_subgraph("a", 5)) == ["a"]
    assert list(db.load_subgraph("a", 5, as_of_recorded=written.recorded_at)) == ["a", "b", "c"]
    for write in (lambda: db.upsert_concept("b", "x"), lambda: db.assert_edge("z", "b")):
        with pytest.raises(mc.InvalidValueError, match="restore_concept"):
            write()
    with pytest.raises(mc.NodeNotFoundError):
        db.load_subgraph("b", 1)
    db.restore_concept("b")
    assert pairs(db.load_subgraph("a", 1, fringe=True)) == [("a", "b"), ("b", "c")]


def test_negative_weights_are_refused_unless_signed(db):
    db.write_edges([(1, 2, 1, JAN), (2, 3, -4, JAN)], weight=2, valid_from=3)
    with pytest.raises(mc.NegativeEdgeWeightError) as refusal:
        db.load_subgraph(1, 2)
    assert (refusal.value.source, refusal.value.target, refusal.value.weight) == (2, 3, -4)
    assert db.load_subgraph(1, 2, signed=True).total_weight() == db.snapshot().total_weight() == -3
    assert pairs(db.load_subgraph(1, 2, min_weight=0)) == pairs(db.load_subgraph(1, 1)) == [(1, 2)]


@pytest.mark.parametrize("threads", [1, 3])
def test_batches_of_many_blocks_agree_with_pandas(db, threads):
    mc.set_threads(threads)
    random, key, size = np.random.default_rng(threads), ["source", "target", "edge_type"], 30_000
    names = np.array([f"n{i}" for i in range(400)], object)

    def batch(nodes, start, end):
        ends = {name: random.choice(nodes, size) for name in key[:2]}
        values = {"edge_type": random.choice(["y", "x"], size), "weight": random.random(size)}
        values["note"] = random.choice(np.array([None, "a", "bb"]), size)
        return pd.DataFrame(ends | values | {"valid_from": start, "valid_to": end}).drop_duplicates(
            key
        )

    first, second, third = (
        batch(names[200:], JAN, APR),
        batch(names, FEB, MAR),
        batch(names, FEB, MAR),
    )
    db.write_edges(first)
    with db.transaction():
        db.write_edges(second)
        db.write_edges(third)
    db.write_concepts({"id": names[:50], "valid_from": [APR] * 50})
    db.retire_concept(names[399])
    for at, batches in {MAR: [first], FEB: [third, second, first]}.items():
        expected = (
            pd.concat(batches).drop_duplicates(key).sort_values(key)[[*key, "weight", "note"]]
        )
        expected = expected[expected[key[:2]].isin(names[50:399]).all(axis=1)]
        walked = db.load_subgraph(names[300], 9, direction="in", as_of_valid=at).edges()
        for found in (db.edges(as_of_valid=at), walked):
            found = found.select(list(expected)).to_pandas()
            assert found.fillna("").values.tolist() == expected.fillna("").values.tolist()
    assert db.check() == []


def bytes_read():
    with open("/proc/self/io") as counters:
        return int(counters.readline().split()[1])


def test_a_hub_is_refused_after_reading_about_the_budget(db):
    spokes = np.arange(1, 1_000_001)
    hub = {"source": 0 * spokes, "target": spokes, "weight": spokes**0.5, "valid_from": spokes}
    db.write_edges(hub, time_unit="s")
    with mc.Database.open(db.path) as cold:
        try:
            before = bytes_read()
        except FileNotFoundError:
            pytest.skip("this system does not count the bytes read")
        with pytest.raises(mc.SubgraphTooLargeError) as refusal:
            cold.load_subgraph(0, 2, 64 << 10)
        assert bytes_read() - before < 2 * (64 << 10)
        assert refusal.value.budget < refusal.value.n < refusal.value.budget + 100
        assert cold.load_subgraph(0, 2, 64 << 10, min_weight=999.99).edge_count() == 20


def test_a_transaction_records_its_net_change_once(db):
    before = db.assert_edge("a", "b", weight=1, valid_from=JAN)
    seen_elsewhere = []
    with db.transaction() as receipt:
        db.assert_edge("a", "b", weight=2, valid_from=JAN)
        inner = db.assert_edge("a", "c", valid_from=JAN)
        assert (db.snapshot().total_weight(), inner.recorded_at) == (3, None)
        other = threading.Thread(target=lambda: seen_elsewhere.append(db.snapshot().total_weight()))
        other.start()
        other.join()
        with pytest.raises(ZeroDivisionError), db.transaction():
            db.assert_edge("a", "d", weight=db.assert_edge("a", "e").written / 0)
        with pytest.raises(mc.InvalidValueError, match="transaction"):
            db.fork("no")
        db.assert_edge("a", "b", weight=1, valid_from=JAN)
    assert (seen_elsewhere, counts(receipt), list(db.snapshot())) == (
        [1],
        (1, 0, 0),
        ["a", "b", "c"],
    )
    assert db.history("a")["recorded_from"].to_pylist() == [before.recorded_at, inner.recorded_at]


def test_an_exception_undoes_the_transaction(db):
    with pytest.raises(KeyError), db.transaction():
        db.assert_edge("a", "b")
        raise KeyError
    assert len(db.concepts()) == 0
    assert db.assert_edge(1, 2).written == 1


@pytest.mark.parametrize("nested", [False, True])
def test_ctrl_c_at_any_point_of_a_block_leaves_no_transaction_open(db, nested):
    def write_until_interrupted(point):
        """Raise where Python looks for signals: as a function starts, and after a call."""
        passed = 0

        def interrupt(frame, event, returned):
            nonlocal passed
            del returned  # which a real traceback would not keep
            if event in ("call", "return", "c_return") and frame.f_code.co_name != "_steps":
                passed += 1
                if passed == point:
                    raise KeyboardInterrupt

        try:
            sys.setprofile(interrupt)
            with db.transaction():
                db.assert_edge(point, 1)
                db.assert_edge(point, 2)
            sys.setprofile(None)
        except KeyboardInterrupt as error:
            return error  # a notebook keeps it, with its frames

    for point in itertools.count(1):
        with db.transaction() if nested else contextlib.nullcontext():
            kept = write_until_interrupted(point)
            receipt = db.assert_edge(point, 3)
        assert receipt.recorded_at is not None
        assert db.history(point)["target"].to_pylist() in ([3], [1, 2, 3])
        if kept is None:
            break
    assert point > 20


def test_a_block_can_be_entered_by_other_means(db):
    with contextlib.ExitStack() as stack:
        block = db.transaction()
        assert hasattr(block, "__exit__")
        receipt = stack.enter_context(block)
        db.assert_edge(1, 2)
        assert hasattr(block, "__exit__") and receipt.recorded_at is None
    assert (receipt.written, len(db.edges())) == (1, 1)
    with pytest.raises(mc.InvalidValueError, match="has been entered"), block:
        pass


def test_branches_see_their_ancestors_as_of_the_fork(db):
    db.assert_edge("a", "b", weight=1, valid_from=JAN)
    with db.fork("what if") as branch:
        db.assert_edge("a", "c", valid_from=JAN)
        branch.assert_edge("a", "b", weight=5, valid_from=JAN)
        branch.assert_edge("a", "d", valid_from=JAN)
    changes = mc.diff(db.snapshot(), db.fork("what if", exist_ok=True).snapshot())
    assert changes.select(["change", "target", "weight_before", "weight_after"]).to_pydict() == {
        "change": ["changed", "removed", "added"],
        "target": ["b", "c", "d"],
        "weight_before": [1, 1, None],
        "weight_after": [5, None, 1],
    }
    assert db.branches() == ["main", "what if"]


def test_annotations_may_be_none_or_named_node(db):
    db.assert_edge("a", "b")
    graph = db.snapshot()
    assert graph.write_back_annotations(db, "node", {}) == 0
    assert graph.write_back_annotations(db, "node", {"a": None}) == 1
    assert db.annotations("node").to_arrow().to_pylist() == [{"node": "a", "value": None}]


def test_annotations_stay_outside_the_history(db):
    db.upsert_concept("a", content="text")
    latest = db.write_edges([("a", "b", JAN), ("b", "c", JAN)], valid_from=2).recorded_at
    graph = db.load_subgraph("a", 1)
    assert graph.write_back_annotations(db, "degree", db.snapshot().degrees()) == 2
    assert graph.write_back_annotations(db, "kind", {"b": "x", "z": "y"}) == 1
    assert graph.write_back_annotations(db, "degree", pd.Series({"a": 7})) == 1
    assert graph.write_back_annotations(db, "none", {}) == 0
    db.rebuild()
    assert (db.annotations("degree"), db.annotations("kind")) == ({"a": 7, "b": 2}, {"b": "x"})
    assert (db.recorded_at, db.concepts(content=True)["content"][0].as_py()) == (latest, "text")
    assert db.annotations("none") == db.fork("other").annotations("kind") == {}
    with pytest.raises(mc.NodeNotFoundError):
        mc.from_edges([("a", "z")]).write_back_annotations(db, "kind", {"a": 1, "z": 2})


BAD_CALLS = {
    "time_unit": lambda db: db.write_edges({"src": ["a"], "dst": ["b"], "time": [1_600_000_000]}),
    "valid_from=": lambda db: db.write_edges([("a", "b")]),
    "rows 0 and 1": lambda db: db.write_edges(
        [("p", "q", 1, JAN), ("p", "q", 2, JAN)], 0, 1, 2, time=3
    ),
    "rows 0 and 2": lambda db: db.write_concepts({"id": ["p", "q", "p"], "title": ["1", "", "2"]}),
    "before valid_to": lambda db: db.assert_edge("p", "q", valid_from=JAN, valid_to=JAN),
    "row 1 valid_from": lambda db: db.write_concepts(
        {"id": ["p", "q"], "valid_from": [JAN, MAR], "valid_to": [FEB, FEB]}
    ),
    "are strings": lambda db: db.assert_edge(1, 2),
    "all strings or all integers": lambda db: db.assert_edge("a", 2),
    "signed 64-bit": lambda db: db.upsert_concept(2**63),
    "string or an integer": lambda db: db.assert_edge(b"a", "b"),
    "is a field": lambda db: db.upsert_concept("p", properties={"title": "t"}),
    "mend the row$": lambda db: db.write_edges({"src": ["p"], "dst": ["q"], "time": [None]}),
    "an event lasts": lambda db: db.write_edges([("p", "q", JAN)], time=2, valid_to=mc.FOREVER),
    "row 0 is null": lambda db: db.write_concepts({"id": [None, "p"]}),
    "finite": lambda db: db.assert_edge("p", "q", weight=float("inf")),
    "must hold string": lambda db: db.write_concepts({"id": ["p"], "title": [1]}),
    "type set": lambda db: db.assert_edge("p", "q", properties={"x": {1}}),
    "on_conflict": lambda db: db.assert_edge("p", "q", on_conflict="skip"),
    "future": lambda db: db.snapshot(as_of_recorded="2999-01-01"),
    "pass one of them": lambda db: db.edges(as_of_valid=JAN, during=(JAN, FEB)),
    "start before it ends": lambda db: db.edges(during=(FEB, JAN)),
    "direction": lambda db: db.load_subgraph("a", 1, direction="up"),
    "max_hops": lambda db: db.load_subgraph("a", -1),
    "unknown": lambda db: db.load_subgraph(7, 1),
    "no branch": lambda db: db.branch("nowhere"),
    "cannot be named": lambda db: db.fork("main"),
    "pickled": pickle.dumps,
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_refused_call_names_its_cause_and_changes_nothing(db, cause):
    latest = db.assert_edge("a", "b").recorded_at
    with pytest.raises(mc.MacrameError, match=cause):
        BAD_CALLS[cause](db)
    assert (db.recorded_at, list(db.snapshot())) == (latest, ["a", "b"])


def test_an_empty_database_reads_and_shows(db):
    assert counts(db.write_edges([])) == counts(db.write_concepts([])) == (0, 0, 0)
    assert (len(db.snapshot()), len(db.edges()), db.check()) == (0, 0, [])
    assert len(mc.diff(db.snapshot(), mc.from_edges([(1, 2)]))) == 1
    assert "branch=main" in repr(db) and "&lt;b&gt;" in db.fork("<b>")._repr_html_()
    assert "written" in db.assert_edge("", "").__repr__() and list(db.snapshot()) == [""]


def test_college_messages_agree_with_pandas(db, data):
    log = pd.read_csv(data / "temporal/CollegeMsg.txt", sep=" ", names=["source", "target", "time"])
    early = db.write_edges(log[:30_000], time_unit="s")
    db.write_edges(log[30_000:], time_unit="s")
    for first, last, recorded in [(100, 50_000, None), (20_000, 40_000, early.recorded_at)]:
        start, end = log.time[first], log.time[last]
        known = log[:30_000] if recorded else log
        expected = known[known.time.between(start, end, "left")].drop_duplicates()
        when = {"during": (start, end), "as_of_recorded": recorded, "time_unit": "s"}
        assert pairs(db.snapshot(**when)) == sorted(
            zip(expected.source, expected.target, strict=True)
        )
        near = {9, *expected.target[expected.source == 9]}
        among = expected.source.isin(near) & expected.target.isin(near)
        assert db.load_subgraph(9, 1, **when).edge_count() == among.sum() > 0


def test_bitcoin_ratings_agree_with_pandas(db, data):
    names = ["source", "target", "weight", "valid_from"]
    log = pd.read_csv(data / "temporal/soc-sign-bitcoinotc.csv.gz", names=names)
    parts = [log[start : start + 9000] for start in range(0, len(log), 9000)]
    receipts = [db.write_edges(part, time_unit="s") for part in parts]
    for learned, row in [(1, 12_000), (3, 12_000), (4, 35_000)]:
        known, at = pd.concat(parts[:learned]), int(log.valid_from[row])
        expected = known[known.valid_from <= at].sort_values(names[:2])[names[:3]]
        found = db.edges(
            as_of_valid=at, as_of_recorded=receipts[learned - 1].recorded_at, time_unit="s"
        )
        assert found.to_pandas()[names[:3]].values.tolist() == expected.values.tolist()
