"""Components, order, cycles and spanning forests."""

import dataclasses
from typing import Any

import igraph
import numpy as np
import rustworkx
from networkit import components, graph, graphtools
from scipy.sparse import csgraph

import macrame as mc
from bench.harness import Contender
from bench.inputs.path_graphs import Forms, Row, rows


def labels(partition: mc.Partition) -> np.ndarray:
    return partition.to_arrow()["component"].to_numpy()


def renumbered(labels: Any) -> np.ndarray:
    """Return a peer's labels counted in order of each group's smallest node."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def labels_of_groups(groups: Any) -> np.ndarray:
    label = {node: number for number, group in enumerate(groups) for node in group}
    return renumbered([label[node] for node in range(len(label))])


def component_row(forms: Forms, mode: str) -> Row:
    g, matrix, other, strong = forms.macrame(), forms.scipy(), forms.networkit(), mode == "strong"
    kind = (
        components.StronglyConnectedComponents if strong else components.WeaklyConnectedComponents
    )
    row = {
        "macrame": Contender(g.scc if strong else g.wcc, labels),
        "scipy": Contender(
            lambda: csgraph.connected_components(matrix, connection=mode)[1], renumbered
        ),
        "networkit": Contender(
            lambda: kind(other).run(), lambda done: renumbered(done.getPartition().getVector())
        ),
    }
    if forms.all_peers:
        third, rust = forms.igraph(), forms.rustworkx()
        find = getattr(rustworkx, f"{mode}ly_connected_components")
        # igraph remembers that a graph is connected, so each run gets a copy never asked.
        row["igraph"] = Contender(
            lambda fresh: igraph.GraphBase.connected_components(fresh, mode), renumbered, third.copy
        )
        row["rustworkx"] = Contender(lambda: find(rust), labels_of_groups)
    return row


@rows("components/scc", "social", "road", "slashdot", "bremen", "wiki-vote", "tiny")
def scc(forms: Forms) -> Row:
    return component_row(forms, "strong")


@rows("components/wcc", "social", "road", "slashdot", "bremen", "wiki-vote", "tiny")
def wcc(forms: Forms) -> Row:
    return component_row(forms, "weak")


def from_frame(forms: Forms, method: str, mode: str) -> Row:
    graph = forms.graph
    return {
        "macrame": Contender(lambda: getattr(graph.macrame(False), method)(), labels),
        "scipy": Contender(
            lambda: csgraph.connected_components(graph.scipy(False), connection=mode)[1], renumbered
        ),
    }


@rows("components/frame-to-scc", "social", "road")
def frame_to_scc(forms: Forms) -> Row:
    return from_frame(forms, "scc", "strong")


@rows("components/frame-to-wcc", "social", "road")
def frame_to_wcc(forms: Forms) -> Row:
    return from_frame(forms, "wcc", "weak")


def acyclic(forms: Forms) -> Forms:
    """Return the graph with each edge turned to follow a random order of the nodes."""
    graph = forms.graph
    rank = np.random.default_rng(6).permutation(graph.nodes)
    forward = rank[graph.source] < rank[graph.target]
    source = np.where(forward, graph.source, graph.target)
    target = np.where(forward, graph.target, graph.source)
    return Forms(dataclasses.replace(graph, source=source, target=target))


@rows("components/topological-sort", "slashdot", "bremen")
def topological_sort(forms: Forms) -> Row:
    forms = acyclic(forms)
    g, other, third, rust = forms.macrame(), forms.networkit(), forms.igraph(), forms.rustworkx()

    def leads_forward(order: Any) -> bool:
        rank = np.argsort(order)
        return bool((rank[forms.graph.source] < rank[forms.graph.target]).all())

    return {
        "macrame": Contender(g.topological_sort, leads_forward),
        "networkit": Contender(lambda: graphtools.topologicalSort(other), leads_forward),
        "igraph": Contender(third.topological_sorting, leads_forward),
        "rustworkx": Contender(lambda: list(rustworkx.topological_sort(rust)), leads_forward),
    }


@rows("components/no-cycle", "slashdot", "bremen")
def no_cycle(forms: Forms) -> Row:
    forms = acyclic(forms)
    g, other, rust = forms.macrame(), forms.igraph(), forms.rustworkx()
    return {
        "macrame": Contender(lambda: g.find_cycle() is None),
        # igraph remembers the answer, so each run gets a copy of a graph never asked.
        "igraph": Contender(lambda fresh: fresh.is_dag(), before=other.copy),
        "rustworkx": Contender(lambda: rustworkx.is_directed_acyclic_graph(rust)),
    }


@rows("components/spanning-forest", "social", "road", "bremen", "facebook")
def spanning_forest(forms: Forms) -> Row:
    forms = Forms(forms.graph.undirected())
    g, other = forms.macrame(), forms.networkit()
    matrix = dataclasses.replace(forms.graph, directed=True).scipy()  # each edge once
    row = {
        "macrame": Contender(g.minimum_spanning_forest, lambda forest: forest.total_weight()),
        "scipy": Contender(lambda: csgraph.minimum_spanning_tree(matrix), lambda tree: tree.sum()),
        "networkit": Contender(
            lambda: graph.KruskalMSF(other).run(), lambda done: done.getTotalWeight()
        ),
    }
    if len(forms.graph.source) < 1_000_000:
        third = forms.igraph()
        row["igraph"] = Contender(
            lambda: third.spanning_tree("weight"), lambda tree: sum(tree.es["weight"])
        )
    return row
