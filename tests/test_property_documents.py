import collections
import dataclasses
import datetime as dt
import decimal
import enum
import math
import uuid
import zoneinfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import macrame as mc

UTC = dt.UTC

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**64 - 1),
    st.floats(),
    st.text(),
    st.binary(),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, UTC])).map(lambda t: t.replace(fold=0)),
)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text("abc."), inner), max_leaves=8
)
documents = st.dictionaries(st.text("abc."), values, max_size=4)


def stored(value):
    g = mc.PropertyGraph()
    g.put_node(1, {"v": value})
    return g.node(1)["v"]


@given(documents)
def test_documents_read_back_exactly(doc):
    g = mc.PropertyGraph()
    g.put_node(1, doc)
    assert repr(g.node(1)) == repr(g.edge(g.link(1, 1, "A", doc))) == repr(doc)


def without_nulls(value):
    if isinstance(value, dict):
        return {k: without_nulls(v) for k, v in value.items() if v is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    return "nan" if value != value else value


@given(st.lists(documents, max_size=6), st.integers(0, 2))
@example([{"a": {"b": 1}}, {"a": {"b": "text"}}, {}], 0)
def test_documents_pass_through_a_table_unchanged(docs, skipped):
    g, again = mc.PropertyGraph(), mc.PropertyGraph()
    for n, doc in enumerate(docs):
        g.put_node(n, doc)
    table = g.nodes()
    table.validate(full=True)
    expected = [without_nulls(doc) for doc in docs]
    assert without_nulls(table.to_pylist()) == [{"id": n, **d} for n, d in enumerate(expected)]
    again.add_nodes(table[skipped:])
    assert [without_nulls(again.node(n)) for n in again] == expected[skipped:]


class Colour(enum.Enum):
    RED = 1


class Name(str):
    pass


Point = dataclasses.make_dataclass("Point", ["x"])


@pytest.mark.parametrize(
    "value",
    [
        {1, 2},
        frozenset(),
        (1, 2),
        Point(1),
        Colour.RED,
        decimal.Decimal("0.1"),
        uuid.UUID(int=1),
        dt.time(9),
        dt.timedelta(1),
        np.timedelta64(1, "s"),
        np.arange(2),
        1j,
        object(),
        {1: "a"},
        {None: math.nan},
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_would_come_back_changed_is_refused(value):
    with pytest.raises(mc.InvalidTypeError):
        stored([value])


@pytest.mark.parametrize(
    ("value", "error"),
    [
        (2**64, mc.NumericOverflowError),
        ("\ud800", mc.InvalidValueError),
        (pd.NaT, mc.InvalidValueError),
        (pd.Timestamp("2026-01-01 00:00:00.000000001"), mc.InvalidValueError),
        (dt.datetime(1, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=2))), mc.InvalidValueError),
    ],
    ids=["integer", "surrogate", "NaT", "nanosecond", "year"],
)
def test_a_refusal_names_the_place(value, error):
    with pytest.raises(error, match=r"doc\['v'\]\[1\]"):
        stored([0, value])


@pytest.mark.parametrize("doc", [[], "text", 0, b"\x80", Point(1)])
def test_a_document_is_a_dict(doc):
    with pytest.raises(mc.InvalidTypeError):
        mc.PropertyGraph().put_node(1, doc)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.int64(2**60 + 1), 2**60 + 1),
        (np.float64(0.1), 0.1),
        (np.float32(0.5), 0.5),
        (np.True_, True),
        (Name("x"), "x"),
        (bytearray(b"x"), b"x"),
        (collections.OrderedDict(a=1), {"a": 1}),
        (pd.Timestamp("2026-01-01 09:00"), dt.datetime(2026, 1, 1, 9)),
        (pd.Timestamp("2026-01-01 09:00+02:00"), dt.datetime(2026, 1, 1, 7, tzinfo=UTC)),
        (
            dt.datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris")),
            dt.datetime(2026, 10, 25, 1, 30, tzinfo=UTC),
        ),
    ],
)
def test_close_kin_come_back_as_the_plain_equal(value, expected):
    assert repr(stored(value)) == repr(expected)


def nested(depth, leaf):
    for _ in range(depth):
        leaf = [leaf]
    return leaf


@pytest.mark.parametrize("leaf", [1, dt.date(2026, 1, 1)])
def test_depth_is_limited(leaf):
    assert stored(nested(63, leaf)) == nested(63, leaf)
    cycle = [leaf]
    cycle.append(cycle)
    for value in (nested(64, leaf), nested(100_000, leaf), cycle):
        with pytest.raises(mc.LimitError, match="64 deep"):
            stored(value)


def test_documents_are_stored_by_value():
    g, doc = mc.PropertyGraph(), {"tags": ["a"]}
    g.put_node(1, doc)
    doc["tags"].append("b")
    g.node(1)["tags"].append("c")
    assert g.node(1) == {"tags": ["a"]}


VALUES = [None, True, 1, 1.0, 2**60, 2**60 + 1, 2.5, math.nan, "1", "b", b"b", [1], {"v": 1}]
VALUES += [dt.date(2026, 1, 1), dt.datetime(2026, 1, 1), dt.datetime(2026, 1, 1, tzinfo=UTC)]


@pytest.fixture(params=["scan", "index first", "index last"])
def searchable(request):
    g = mc.PropertyGraph()
    if request.param == "index first":
        g.index_nodes("a.v")
    g.put_node(-1, {"a": 1})
    for n, value in enumerate(VALUES):
        g.put_node(n, {"a": {"v": value}})
    if request.param == "index last":
        g.index_nodes("a.v")
    return g


def test_values_match_only_their_own_kind(searchable):
    matches = {2: [2, 3], 3: [2, 3], 7: []}
    for n, value in enumerate(VALUES):
        if not isinstance(value, (list, dict)):
            assert searchable.find_nodes("a.v", value) == matches.get(n, [n])
    assert searchable.find_nodes("a.v", float(2**60)) == [4]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"low": 1, "high": 2.5}, [2, 3, 6]),
        ({"low": 1, "high": 2.5, "inclusive": "left"}, [2, 3]),
        ({"low": 1, "high": 2.5, "inclusive": "right"}, [6]),
        ({"low": 1, "high": 1, "inclusive": "neither"}, []),
        ({"low": 2**60 + 1}, [5]),
        ({"high": 2}, [2, 3]),
        ({"low": 3, "high": 0}, []),
        ({"low": ""}, [8, 9]),
        ({"low": math.nan}, []),
        ({"high": dt.datetime(2027, 1, 1)}, [14]),
    ],
)
def test_ranges_stay_within_one_kind(searchable, options, expected):
    assert searchable.find_nodes("a.v", **options) == expected


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({}, mc.InvalidValueError),
        ({"value": 1, "low": 0}, mc.InvalidValueError),
        ({"low": 0, "inclusive": "all"}, mc.InvalidValueError),
        ({"low": 0, "high": "z"}, mc.InvalidTypeError),
        ({"value": [1]}, mc.InvalidTypeError),
    ],
)
def test_a_search_that_means_nothing_is_refused(options, error):
    with pytest.raises(error):
        mc.PropertyGraph().find_edges("v", **options)


def test_a_dense_union_is_read_from_any_slice():
    codes, offsets = pa.array([0, 1, 1, 0], pa.int8()), pa.array([0, 0, 1, 1], pa.int32())
    union = pa.UnionArray.from_dense(codes, offsets, [pa.array([5, 6]), pa.array(["a", "b"])])
    g = mc.PropertyGraph()
    g.add_nodes(pa.table({"id": range(4), "v": union})[1:])
    assert [g.node(n)["v"] for n in g] == ["a", "b", 6]
