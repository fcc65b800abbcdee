"""Files of format version 1 open in every later release. Never write these files again."""

from datetime import date
from pathlib import Path

import pyarrow as pa
import pytest

import macrame as mc

FOLDER = Path(__file__).parent / "version1"
ROWS = list(range(40))
KEYS = {
    "identity": pa.array([row + 7 for row in ROWS]),
    "bitmap": pa.array([row * 9 for row in ROWS]),
    "direct": pa.array(ROWS[::-1]),
    "sorted": pa.array([row << 32 for row in ROWS]),
    "hash": pa.array([f"{'/' * row}é" for row in ROWS]),
    "composite": pa.table(
        {"day": [date(2026, 1, 1 + r // 4) for r in ROWS], "gate": [*"abcd"] * 10}
    ),
}
PARENTS = {"monotone": [0, 0, 0, 2, 2], "packed": [4, 1, None, 0, 4]}


def plain_graph():
    return mc.from_edges([(3, 10**12), (3, 3), (-1, 3)], nodes=[5], directed=False)


def rich_graph():
    edges = {
        "source": [7, None, 8, 7],
        "target": [1, 1, 1, 2],
        "km": [1.5, 9, -2, 0],
        "edge_type": ["buys", "buys", None, "sells"],
        "valid_from": [10, 10, None, 30],
        "valid_to": [20, 20, 15, None],
        "tags": [["a"], [], None, ["b", "c"]],
    }
    nodes = {"node": ["user:7", "user:9"], "age": [30, None]}
    options = {"kinds": ("user", "item"), "invalid": "drop", "tz": "+09:00", "time_unit": "s"}
    return mc.from_edges(edges, weight="km", nodes=nodes, **options)


def ledger_graph(folder):
    """Its attributes are the core's, where the others' are Python's."""
    with mc.Database.open(folder / "facts.db") as db:
        db.upsert_concept("a", title="Ann", content="text")
        db.assert_edge("a", "b", "OWNS", weight=0.5, valid_from="2020-01-01")
        return db.load_subgraph("a", 1, content=True)


@pytest.mark.parametrize("form", KEYS)
def test_key_maps(form):
    keys = mc.KeyMap.load(FOLDER / f"{form}.keymap")
    assert (keys.form, keys.lookup(KEYS[form]).to_pylist()) == (form, ROWS)


@pytest.mark.parametrize("form", PARENTS)
def test_links(form):
    link = mc.Link.load(FOLDER / f"{form}.link")
    assert (link.form, link.parents) == (form, 5)
    assert link.forward_run(0, link.children).to_pylist() == PARENTS[form]


def test_graphs(tmp_path):
    graphs = {"plain": plain_graph(), "rich": rich_graph(), "ledger": ledger_graph(tmp_path)}
    for name, expected in graphs.items():
        g = mc.Subgraph.load(FOLDER / f"{name}.graph")
        assert (repr(g), g.to_dict()) == (repr(expected), expected.to_dict())
        assert g.edges().to_pylist() == expected.edges().to_pylist()


def test_a_graph_keeps_the_options_of_its_build():
    g = mc.Subgraph.load(FOLDER / "rich.graph")
    assert g.dropped.to_pylist() == [1]
    assert list(g.at(30)) == list(g.at("1970-01-01 09:00:30")) == ["item:2", "user:7"]
    assert g.weighted_degrees(weight="km").top(1, kind="user") == {"user:7": 1.5}
