"""The layout, and what the pictures hold."""

import io
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import macrame as mc


@pytest.fixture
def ax():
    return Figure(dpi=40).subplots()


@pytest.fixture(scope="module")
def caves():
    return mc.from_networkx(nx.connected_caveman_graph(12, 6))


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def drawn(ax, kind):
    return next(c for c in reversed(ax.collections) if type(c) is kind)


def points(g, **options):
    layout = g.layout(**options)
    return np.column_stack([layout["x"], layout["y"]])


def test_layout_keeps_groups_together(caves):
    at = points(caves)
    apart = np.linalg.norm(at[:, None] - at, axis=2) + 9 * np.eye(len(at))
    assert (apart.argmin(axis=1) // 6 == np.arange(72) // 6).mean() > 0.9
    assert np.abs(at).max() == pytest.approx(1)
    mc.set_threads(1)
    assert (points(caves) == at).all()
    assert (points(caves, seed=1) != at).any()


@pytest.mark.parametrize("edges", [[], [(1, 1)], [(1, 2), (1, 2), (3, 3)]], ids=str)
def test_degenerate_graphs(ax, edges):
    g = mc.from_edges(edges)
    assert np.isfinite(points(g)).all()
    g.plot(color=g.pagerank(), size="degree", ax=ax).figure.savefig(io.BytesIO())
    assert len(drawn(ax, LineCollection).get_segments()) == len(edges)


def test_the_legend_counts_groups_and_sums_up_the_rest(ax, caves):
    caves.plot(color={node: f"cave {node // 6}" for node in range(70)}, ax=ax)
    assert legend(ax) == [
        *(f"cave {i} (6)" for i in range(10)),
        "2 more (10)",
        "no value (2)",
    ]


def test_colours_and_sizes_belong_to_their_nodes(ax):
    g = mc.from_edges([("a", "b"), ("b", "c")])
    place = {"c": (2, 0), "a": (0, 0), "b": (1, 1)}
    g.plot(color=["c"], size=pd.Series({"b": 9, "c": 4, "a": 1}), layout=place, ax=ax)
    nodes = drawn(ax, PathCollection)
    x = nodes.get_offsets()[:, 0]
    assert x[nodes.get_sizes().argsort()].tolist() == [0, 2, 1]
    assert x[nodes.get_facecolors()[:, 0] > 0.8].tolist() == [2]
    assert {text.get_text(): tuple(text.xy) for text in ax.texts} == place


@pytest.mark.parametrize(
    ("color", "expected"),
    [((0, 0, 1), ["#0000ff", "#0000ff"]), ({0: "blue", 1: "#c00"}, ["#0000ff", "#cc0000"])],
)
def test_colours_that_are_spelled_out_are_used(ax, color, expected):
    mc.from_edges([(0, 1)]).plot(color=color, size=70, ax=ax)
    nodes = drawn(ax, PathCollection)
    by_id = nodes.get_offsets()[:, 0].argsort()
    assert list(map(to_hex, nodes.get_facecolors()[by_id])) == expected
    assert nodes.get_sizes().tolist() == [70, 70]


def test_a_result_labels_its_nodes_with_their_values(ax):
    g = mc.from_edges([("a", "b"), ("b", "c"), ("c", "a")])
    g.plot(labels=g.pagerank().top(1), ax=ax)
    assert [text.get_text() for text in ax.texts] == ["a: 0.3333"]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(mc.MissingDependencyError, match="pip install matplotlib"):
        mc.from_edges([(1, 2)]).plot()


def test_users_text_is_no_formula(ax):
    bad = r"$\nonsense{$"
    g = mc.from_edges([(bad, "b")], nodes={"node": [bad, "b"], bad: [bad, "_hidden"]})
    g.plot(color=bad, title=bad, labels=True, ax=ax)
    g.plot(color=pd.Series({bad: 1.0}, name=bad), ax=ax.figure.add_subplot())
    ax.figure.savefig(io.BytesIO())
    assert set(legend(ax)) == {bad, f"{bad} (1)", "_hidden (1)"}


def test_a_graph_too_big_says_what_is_shown(ax):
    g = mc.from_networkx(nx.lollipop_graph(6, 100))
    g.plot(labels=True, max_nodes=10, max_edges=12, ax=ax)
    caption, *names = (text.get_text() for text in ax.texts)
    assert "10 of 106 nodes" in caption
    assert "12 of their 19 edges" in caption
    assert sorted(map(int, names)) == list(range(10))
    assert len(drawn(ax, LineCollection).get_segments()) == 12


@pytest.mark.parametrize(
    "options",
    [
        {"color": "colour"},
        {"color": {"x": 1}},
        {"color": [99]},
        {"color": 3},
        {"size": {0: "big"}},
        {"labels": -1},
        {"layout": {0: (0, 0)}},
        {"layout": ("x", "y")},
        {"max_nodes": 0},
    ],
    ids=str,
)
def test_bad_options_draw_nothing(ax, caves, options):
    with pytest.raises(mc.MacrameError):
        caves.plot(ax=ax, **options)
    assert not ax.collections


@pytest.mark.parametrize(
    ("fan_out", "bars"),
    [
        ([0, 2, 2, 3], {"0": 1, "1": 0, "2": 2, "3": 1}),
        ([0, 3, 31], {"0": 1, "1": 0, "2–3": 1, "4–7": 0, "8–15": 0, "16–31": 1}),
        ([], {"0": 0}),
    ],
)
def test_fan_out(ax, fan_out, bars):
    parents = np.repeat(np.arange(len(fan_out)), np.array(fan_out, int))
    mc.Link.build(parents, parents=len(fan_out)).plot(ax=ax)
    labels = [label.get_text() for label in ax.get_xticklabels()]
    assert dict(zip(labels, (bar.get_height() for bar in ax.patches), strict=True)) == bars


def test_the_ends_of_a_path_are_named_first():
    g = mc.from_edges([(i, i + 1) for i in range(80)])
    ax = g.plot(color=g.shortest_path(0, 70), labels=2)
    assert {text.get_text() for text in ax.texts} == {"0", "70"}
