"""Whatever is passed to any public call, it answers or raises one of macrame's own errors."""

import inspect
import itertools
import math
import os
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import macrame as mc

NOON = datetime(2020, 1, 1, 12, tzinfo=UTC)
EDGES = {
    "source": [1, 2, 3, 3],
    "target": [2, 3, 1, 4],
    "weight": [1.0, 2.0, 3.0, 4.0],
    "valid_from": [NOON] * 4,
    "valid_to": [NOON + timedelta(2)] * 4,
}
KEYED = {"id": [1, 2, 3, 4], "title": list("abcd")}
ENDLESS = []
ENDLESS.append(ENDLESS)

AWKWARD = [
    *(
        None,
        True,
        -1,
        0,
        1,
        2**31,
        2**63,
        2**64,
        -(10**30),
        10**400,
        object(),
        len,
        1j,
        Decimal("1.5"),
    ),
    *(0.5, -1e308, math.nan, math.inf, np.int8(1), np.float32(2), np.bool_(True), pd.NA, pd.NaT),
    *("", "x", "\0", "\ud800", "9999-99-99", "id", b"", b"\xff", bytearray(b"x")),
    *(NOON, datetime.max, date.min, timedelta(0), timedelta.max, np.datetime64("NaT", "s")),
    *([], [None], [1, "a"], [[1]], [2**70], [-1], [math.nan], ["\ud800"], [object()], ENDLESS),
    *((), (1, 2, 3), ("a", "a"), [(1,), (1, 2)], {1}, range(3), {}, {1: None}, {1: "a"}, {"a": 1}),
    *({"id": [1], "b": [1, 2]}, {"id": [], "source": [], "target": []}, {None: [1]}),
    {"id": [None], "source": [None], "target": [None], "valid_from": [None]},
    *(np.zeros((4, 2)), np.array(1), np.array([1, 2, 3, 4], ">i4"), np.array([1j] * 4)),
    *(
        pa.nulls(4),
        pa.array([[1]] * 4),
        pa.chunked_array([], pa.string()),
        pa.table({}),
        pa.scalar(1),
    ),
    *(pa.array([True, None] * 2), pa.array([2**64 - 1] * 4, pa.uint64()), pa.array([{"a": 1}] * 4)),
    *(pd.DataFrame(), pd.DataFrame([[1, 2]], columns=["id", "id"]), pd.Series([1, "a", None, 2.5])),
    *(pl.DataFrame(), pl.Series([1, 2, 3, 4], dtype=pl.Int128), pl.LazyFrame(KEYED)),
    pl.Series([object()] * 4, dtype=pl.Object),
]
# Where a huge number is a fair request for a long wait or a lot of memory.
AMOUNTS = {"iterations", "parents", "hops"}


class World:
    """Fresh objects, and a good value for every argument that has no default."""

    def __init__(self, folder):
        self.link = mc.Link.build([0, 0, None, 3], parents=4)
        self.graph = mc.from_edges(EDGES)
        self.changing = mc.PropertyGraph()
        self.edge = self.changing.link(1, 2, "id", {"id": 1})
        self.folder = folder
        self.opened = None

    def database(self):
        if self.opened is None:
            self.opened = mc.Database.open(self.folder / f"{os.urandom(6).hex()}.db")
            self.opened.write_edges(EDGES)
            self.opened.fork("side")
        return self.opened

    def owner(self, name):
        return {
            "mc": lambda: mc,
            "Database": self.database,
            "KeyMap": lambda: mc.KeyMap(KEYED["id"]),
            "Link": lambda: self.link,
            "NodeValues": self.graph.pagerank,
            "Partition": self.graph.scc,
            "Path": lambda: self.graph.shortest_path(1, 4),
            "PropertyGraph": lambda: self.changing,
            "Subgraph": lambda: self.graph,
        }[name]()

    def good(self, call, name):
        if name == "db":
            return self.database()
        if name == "path" and call.endswith((".load", ".read_edges")):
            if call == "mc.read_edges":
                self.graph.write("good.csv")
                return "good.csv"
            self.owner(call.partition(".")[0]).save("good")
            return "good"
        special = {
            "Link.build.rows": [0, None],
            "Link.build.parents": 4,
            "Link.part_bounds.part": 0,
            "Database.branch.name": "side",
            "Database.open.path": "opened.db",
            "Database.backup.path": f"{os.urandom(6).hex()}.db",
            "Subgraph.write.path": "written.csv",
            "PropertyGraph.add_nodes.table": KEYED,
            "PropertyGraph.from_subgraph.graph": self.graph,
        }
        usual = {
            1: "a b id node source target start src dst child parent first count k n max_hops key",
            "id": "label name on path",
            (1, 2): "ids sources keys rows parents children child_keys parent_keys",
        }
        values = {name: value for value, names in usual.items() for name in names.split()} | {
            **dict.fromkeys(("edges", "table"), EDGES),
            **dict.fromkeys(("left", "right", "frame", "concepts", "parent_data"), KEYED),
            **dict.fromkeys(("g1", "g2"), self.graph),
            **dict.fromkeys(("data", "header"), self.link.to_bytes()),
            **dict.fromkeys(("partition", "values"), dict.fromkeys(KEYED["id"], 0)),
            "child_column": KEYED["id"],
            "how": "sum",
            "mask": [True] * 4,
            "other": self.link,
            "graph": nx.path_graph(3),
            "matrix": scipy.sparse.eye(3),
            "e": self.edge,
            "doc": {},
            "t": NOON,
            "every": timedelta(1),
        }
        return special.get(f"{call}.{name}", values.get(name, 1))


def parameters_of(function):
    return [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self" and parameter.kind != parameter.VAR_KEYWORD
    ]


def public_calls():
    calls = {f"mc.{name}": getattr(mc, name) for name in ("KeyMap", "PropertyGraph")}
    for name in mc.__all__:
        thing = getattr(mc, name)
        if inspect.isfunction(thing):
            calls[f"mc.{name}"] = thing
        elif inspect.isclass(thing) and not issubclass(thing, (Exception, tuple, mc.Receipt)):
            calls |= {
                f"{name}.{member}": method
                for member, method in inspect.getmembers(thing, inspect.isroutine)
                if member == "__contains__" or not member.startswith("_")
            }
    return {name: parameters_of(call) for name, call in calls.items() if parameters_of(call)}


CALLS = public_calls()
# Arguments that have a default, but without which the call fails early.
NEEDED = {
    "mc.join": ["on"],
    "PropertyGraph.add_edges": ["label"],
    "PropertyGraph.from_subgraph": ["label"],
    "PropertyGraph.find_edges": ["value"],
    "PropertyGraph.find_nodes": ["value"],
    "Subgraph.simplify": ["how"],
}


def attempt(world, call, replaced):
    """Make the call with good arguments but for those replaced, and look at its result."""
    owner, _, method = call.partition(".")
    needed = [p.name for p in CALLS[call] if p.default is p.empty] + NEEDED.get(call, [])
    arguments = {name: world.good(call, name) for name in needed} | replaced
    first = [arguments.pop(p.name) for p in CALLS[call] if p.kind == p.POSITIONAL_ONLY]
    result = getattr(world.owner(owner), method)(*first, **arguments)
    if isinstance(result, Iterator):
        result = list(itertools.islice(result, 3))
    if type(result).__module__.startswith("macrame"):
        repr(result)
        getattr(result, "_repr_html_", str)()


def is_fair(name, value):
    if name == "heuristic" and (value is len or hasattr(value, "keys")):
        return False  # what a heuristic raises comes through, by design
    return not (name in AMOUNTS and isinstance(value, int) and 10**6 < value < 2**63)


def survives(world, call, replaced):
    try:
        attempt(world, call, replaced)
    except mc.MacrameError as error:
        assert not isinstance(error, mc.InternalError), error
        assert str(error)


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        path = tmp_path_factory.mktemp("any-input")
        patch.chdir(path)
        patch.setenv("MPLBACKEND", "agg")
        yield path


SCALARS = st.one_of(
    st.integers(), st.floats(), st.text("abé0 :-.", max_size=8), st.datetimes(), st.none()
)
VALUES = st.one_of(
    st.integers(0, len(AWKWARD) - 1).map(AWKWARD.__getitem__),
    st.recursive(
        SCALARS,
        lambda inner: (
            st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from([*EDGES, *KEYED]), inner)
        ),
        max_leaves=8,
    ),
)


@pytest.mark.parametrize("call", CALLS)
def test_a_call_answers_or_raises_a_typed_error(call, folder):
    world = World(folder)
    attempt(world, call, {})  # the good arguments are good, so that the others get past them
    names = st.sampled_from([parameter.name for parameter in CALLS[call]])

    @settings(max_examples=settings.default.max_examples // (10 if call.endswith("plot") else 2))
    @given(st.dictionaries(names, VALUES, min_size=1, max_size=2))
    def check(replaced):
        survives(world, call, {n: v for n, v in replaced.items() if is_fair(n, v)})

    check()
    world.changing.check()
    assert world.opened is None or not world.opened.check()


@pytest.mark.parametrize(
    "call", [call for call in CALLS if call.startswith("Database.") and call != "Database.open"]
)
def test_a_closed_database_refuses_every_call(call, folder):
    world = World(folder)
    world.database().close()
    with pytest.raises(mc.ClosedError):
        attempt(world, call, {})


def test_a_handle_of_another_kind_is_refused(folder):
    world = World(folder)
    world.link._handle = world.graph._handle
    with pytest.raises(mc.InvalidTypeError):
        world.link.forward(0)
