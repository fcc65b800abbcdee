import copy
import multiprocessing
import pickle
import random
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import macrame as mc


def contents(g):
    """Return all that a graph holds, as plain values."""
    edges = g.edges(fields=()).column("edge").to_pylist()
    return {n: g.node(n) for n in g}, {e: (*g.ends(e), g.edge(e)) for e in edges}


def shared_lists(levels):
    return [shared_lists(levels - 1)] * 2 if levels else []


def random_doc(rng):
    return rng.choice(
        [None, {}, {"x": rng.randrange(9)}, {"x": rng.randrange(18) / 2, "y": "z"}, {"x": "text"}]
    )


def is_between(doc, low, high):
    return isinstance(doc.get("x"), (int, float)) and low <= doc["x"] <= high


def compare_with_networkx(g, model, rng):
    g.check()
    edges = {e: (u, v, d["label"], d["doc"]) for u, v, e, d in model.edges(keys=True, data=True)}
    nodes = dict(model.nodes(data="doc", default={}))
    assert contents(g) == (nodes, edges)
    assert g.labels() == sorted({label for _, _, label, _ in edges.values()})
    label = rng.choice([None, "A", "B"])
    for n in model:
        out = [(v, e) for _, v, e in model.out_edges(n, keys=True) if label in (None, edges[e][2])]
        into = [(u, e) for u, _, e in model.in_edges(n, keys=True) if label in (None, edges[e][2])]
        for direction, expected in {"out": out, "in": into, "both": out + into}.items():
            far, ids = g.neighbors(n, label, direction), g.edges_of(n, label, direction)
            assert sorted(zip(far, ids, strict=True)) == sorted(expected)
            assert g.degree(n, label, direction) == len(expected)
        assert g.edges_between(n, n, label) == sorted(e for v, e in out if v == n)
    frontier = list(model)[:3]
    two_away = {w for n in frontier for v in model[n] for w in model[v]}
    assert g.hop(frontier, hops=2).to_pylist() == [n for n in g if n in two_away]
    low, high = sorted((rng.randrange(9), rng.randrange(9)))
    assert g.find_nodes("x", low) == [n for n in g if is_between(nodes[n], low, low)]
    found = g.find_edges("x", low=low, high=high)
    assert sorted(found) == sorted(e for e in edges if is_between(edges[e][3], low, high))


@pytest.mark.parametrize("name", [int, "n{}".format], ids=["integers", "strings"])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_networkx_through_random_changes(seed, name):
    rng, g, model = random.Random(seed), mc.PropertyGraph(), nx.MultiDiGraph()
    for step in range(1500):
        a, b, doc = name(rng.randrange(12)), name(rng.randrange(12)), random_doc(rng)
        label, action = rng.choice("AAB"), rng.random()
        parallel = list(model[a][b]) if model.has_edge(a, b) else []
        if action < 0.45:
            model.add_edge(a, b, g.link(a, b, label, doc), label=label, doc=doc or {})
        elif action < 0.75 and parallel:
            g.unlink(parallel[0])
            model.remove_edge(a, b, parallel[0])
        elif action < 0.85 and parallel:
            g.put_edge(parallel[-1], doc)
            model[a][b][parallel[-1]]["doc"] = doc or {}
        elif action < 0.94:
            assert g.put_node(a, doc) == (a not in model)
            model.add_node(a, doc=doc or {})
        elif action < 0.97:
            assert g.remove_node(a) == (a in model)
            model.remove_nodes_from([a])
        elif action < 0.98:
            rng.choice([g.index_nodes, g.index_edges, g.index_edges, g.drop_edge_index])("x")
        else:
            g = rng.choice([g.copy(), pickle.loads(pickle.dumps(g))])
        if step % 60 == 0:
            compare_with_networkx(g, model, rng)


def test_unlinking_one_of_two_parallel_edges_leaves_the_other():
    g = mc.PropertyGraph()
    first, second = (g.link("ann", "film", "RATED", {"stars": n}) for n in (2, 5))
    g.unlink(first)
    assert g.edges_of("ann") == g.edges_of("film", direction="in") == [second]
    assert g.edge(second) == {"stars": 5}


def test_a_stale_id_never_reaches_the_edge_that_took_its_slot():
    g = mc.PropertyGraph()
    old = g.link(1, 2, "A", {"secret": 1})
    g.unlink(old)
    new = g.link(3, 4, "A")
    assert new % 2**32 == old and g.edge(new) == {}
    for each in (g, pickle.loads(pickle.dumps(g))):
        for use in (each.edge, each.unlink, each.ends, lambda e, g=each: g.put_edge(e, {})):
            for missing in (old, -1, 99, 2**63):
                with pytest.raises(mc.EdgeNotFoundError):
                    use(missing)
        assert each.has_edge(new) and not each.has_edge(old)


def saved(g, path):
    g.save(path)
    return mc.PropertyGraph.load(path)


@pytest.mark.parametrize("way", ["save", "pickle", "copy", "deepcopy"])
def test_ids_survive_removal_and_storage(way, tmp_path):
    g = mc.PropertyGraph()
    for n in "abcd":
        g.put_node(n, {"name": n})
    for a, b in ("ab", "bc", "cd", "da"):
        g.link(a, b, "NEXT", {"pair": a + b})
    g.remove_node("a")
    g.index_edges("pair")
    again = {
        "save": lambda: saved(g, tmp_path / "g"),
        "pickle": lambda: pickle.loads(pickle.dumps(g)),
        "copy": lambda: copy.copy(g),
        "deepcopy": lambda: copy.deepcopy(g),
    }[way]()
    assert contents(again) == contents(g) and again.edges_between("c", "d") == [2]
    assert again.indexes() == {"nodes": [], "edges": ["pair"]}
    assert again.link("x", "y", "NEW") == g.copy().link("x", "y", "NEW")
    assert "x" not in g


def first_release(name):
    """Return the graph that a file in property/testdata holds; `name` turns numbers into ids."""
    g = mc.PropertyGraph(incoming=name is int)
    noon = datetime(2020, 1, 2, 12)
    times = {"local": noon, "utc": noon.replace(tzinfo=UTC), "day": noon.date()}
    g.put_node(name(-7), {"plain": [None, True, -1, 2**64 - 1, 0.5, "é", b"\xff"], "at": times})
    for n in range(6):
        g.link(name(n), name(n // 2), "AB"[n % 2], {"n": n} if n < 5 else None)
    g.unlink(1)
    g.link(name(-7), name(2**40), "C", {"n": 1.5})
    g.unlink(3)
    if g.incoming:
        g.remove_node(name(4))
    g.index_nodes("at.day")
    g.index_edges("n")
    return g


@pytest.mark.parametrize("name", [int, str])
def test_the_first_format_still_loads(name):
    path = Path(__file__).parents[1] / "property" / "testdata" / f"version1-{name.__name__}.graph"
    loaded, expected = mc.PropertyGraph.load(path), first_release(name)
    loaded.check()
    assert contents(loaded) == contents(expected) and loaded.incoming == expected.incoming
    assert loaded.indexes() == {"nodes": ["at.day"], "edges": ["n"]}
    assert loaded.find_edges("n", low=1, high=2) == [2**32 + 1, 2]
    assert loaded.link(name(8), name(9), "D") == expected.link(name(8), name(9), "D")


def test_a_damaged_file_is_refused(tmp_path):
    g, path = mc.PropertyGraph(), tmp_path / "g"
    g.link(1, 2, "A")
    g.save(path)
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    with pytest.raises(mc.FormatError):
        mc.PropertyGraph.load(path)


def test_unknown_nodes_have_nothing():
    g = mc.PropertyGraph()
    for _ in ("empty", "not empty"):
        assert (g.node(9), g.has_node(9), g.remove_node(9), g.degree(9)) == (None, False, False, 0)
        assert g.neighbors(9) == g.edges_of(9) == g.edges_between(1, 9) == []
        assert g.neighbors(1, "no such label") == g.hop([9, None]).to_pylist() == []
        g.link(1, 2, "A")
    assert "1" not in g and None not in g and 2**70 not in g


def test_ids_compare_by_value():
    g = mc.PropertyGraph()
    g.link(np.int8(1), 2.0, "A")
    g.link(-(2**63), 2**63 - 1, "A")
    assert g.neighbors(np.uint64(1)) == [2] and g.neighbors(-(2**63)) == [2**63 - 1]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((7, "8", "A"), mc.InvalidTypeError),
        (("7", "8", "A"), mc.InvalidTypeError),
        ((7, None, "A"), mc.InvalidTypeError),
        ((7, True, "A"), mc.InvalidTypeError),
        ((7, 1.5, "A"), mc.InvalidTypeError),
        ((7, 2**63, "A"), mc.NumericOverflowError),
        ((7, 8, 1), mc.InvalidTypeError),
        ((7, 8, "A" * 70_000), mc.LimitError),
        ((7, 8, "NEW", {"when": {1, 2}}), mc.InvalidTypeError),
        ((7, 8, "NEW", {"tree": shared_lists(60)}), mc.LimitError),
        ((7, 8, "NEW", {"blob": bytes(17 << 20)}), mc.LimitError),
    ],
)
def test_a_refused_link_adds_no_nodes(arguments, error):
    g = mc.PropertyGraph()
    g.link(1, 2, "A")
    with pytest.raises(error):
        g.link(*arguments)
    assert (list(g), g.labels(), g.edge_count()) == ([1, 2], ["A"], 1)


def test_an_empty_graph_takes_either_kind_of_id_but_not_both():
    g = mc.PropertyGraph()
    with pytest.raises(mc.InvalidTypeError, match=r"string.*integers"):
        g.link(1, "b", "A")
    g.put_node(1)
    g.remove_node(1)
    g.link("a", "", "A")
    assert list(pickle.loads(pickle.dumps(g))) == ["a", ""]


def test_without_incoming_edges_what_needs_them_raises():
    g = mc.PropertyGraph(incoming=False)
    e = g.link(1, 2, "A")
    g = pickle.loads(pickle.dumps(g))
    for use in (
        lambda: g.neighbors(2, direction="in"),
        lambda: g.hop([2], direction="both"),
        lambda: g.remove_node(2),
    ):
        with pytest.raises(mc.InvalidValueError, match="incoming=False"):
            use()
    assert not g.incoming and g.edges_between(1, 2) == [e]
    g.unlink(e)
    assert g.neighbors(1) == []


def test_display_keeps_text_as_text():
    g = mc.PropertyGraph()
    assert "edges: 0" in g._repr_html_()
    g.link("<a>", "b", "<i>", {"note": "<script>"})
    assert repr(g) == "<PropertyGraph: 2 nodes, 1 edges, labels ['<i>']>"
    html = g._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html and "<i>" not in html


def large_graph(edges=200_000):
    rng, g = np.random.default_rng(0), mc.PropertyGraph()
    ends = rng.integers(edges // 10, size=(2, edges))
    g.add_edges({"source": ends[0], "target": ends[1], "w": rng.random(edges)}, label="A")
    return g


def test_threads_see_whole_batches():
    g, counts = mc.PropertyGraph(), []
    batch = {"source": np.zeros(60_000, int), "target": np.arange(60_000)}
    writer = threading.Thread(target=lambda: [g.add_edges(batch, label="A") for _ in range(5)])

    def read():
        while writer.is_alive():
            counts.extend([g.degree(0), len(g.neighbors(0, "A")), len(g.edges_of(0, "A"))])
            g.unlink(g.link(-1, -2, "B"))

    readers = [threading.Thread(target=read) for _ in range(3)]
    for thread in (writer, *readers):
        thread.start()
    for thread in (writer, *readers):
        thread.join()
    assert counts and all(count % 60_000 == 0 for count in counts)
    assert g.edge_count() == 300_000
    g.check()


def settled_memory(at_most):
    deadline = time.monotonic() + 5
    while mc.memory_in_use() > at_most and time.monotonic() < deadline:
        time.sleep(0.05)
    return mc.memory_in_use()


def test_a_loaded_graph_outlives_its_file_and_returns_its_memory(tmp_path):
    before = mc.memory_in_use()
    g = saved(large_graph(), tmp_path / "g")
    (tmp_path / "g").write_bytes(b"")
    assert settled_memory(before + 1.5 * g.nbytes) <= before + 1.5 * g.nbytes
    g.check()
    del g
    assert settled_memory(before) <= before


OUT_OF_MEMORY = """
import resource, numpy as np, psutil, macrame as mc
g = mc.PropertyGraph()
g.index_edges("w")
batch = {"source": np.arange(100_000), "target": np.arange(100_000), "w": np.ones(100_000)}
g.add_edges(batch, label="A")
blob = {"blob": bytes(1 << 20)}
_, hard = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (300 << 20), hard))
try:
    while True:
        before = g.node_count(), g.edge_count(), g.labels()
        g.link(-len(g), -len(g) - 1, str(len(g)), blob)
except MemoryError:
    resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
assert before == (g.node_count(), g.edge_count(), g.labels())
g.check()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_running_out_of_memory_changes_nothing():
    subprocess.run([sys.executable, "-c", OUT_OF_MEMORY], check=True, timeout=60)


def report_from_child(inherited, pickled, pipe):
    try:
        inherited.node_count()
    except mc.ClosedError:
        pipe.send(pickle.loads(pickled).neighbors(1))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_needs_its_own_copy():
    g, context = mc.PropertyGraph(), multiprocessing.get_context("fork")
    g.link(1, 2, "A")
    ours, theirs = context.Pipe()
    child = context.Process(target=report_from_child, args=(g, pickle.dumps(g), theirs))
    child.start()
    assert ours.poll(30) and ours.recv() == [2]
    child.join()


def test_finding_goes_on_without_a_dropped_index():
    g = mc.PropertyGraph()
    g.put_node("a", {"age": 3})
    g.index_nodes("age")
    g.drop_node_index("age")
    g.put_node("b", {"age": 3})
    assert not any(g.indexes().values())
    assert sorted(g.find_nodes("age", 3)) == ["a", "b"]
