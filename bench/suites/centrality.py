"""Betweenness and closeness."""

from __future__ import annotations

import numpy as np

import macrame as mc
from bench.harness import Contender
from bench.inputs.path_graphs import Forms, Row, rows


def scores(values: mc.NodeValues) -> np.ndarray:
    return values.to_arrow()[values.name].to_numpy()


def betweenness_row(forms: Forms, weighted: bool) -> Row:
    import rustworkx
    from networkit import centrality

    g, other, third = forms.macrame(), forms.networkit(weighted), forms.igraph()
    both_ways = 1 if g.directed else 2
    row = {
        "macrame": Contender(lambda: g.betweenness(weight=weighted, normalized=False), scores),
        "networkit": Contender(
            lambda: centrality.Betweenness(other).run(),
            lambda done: np.array(done.scores()) / both_ways,
        ),
        "igraph": Contender(lambda: third.betweenness(weights="weight" if weighted else None)),
    }
    if not weighted:
        rust = forms.rustworkx()
        row["rustworkx"] = Contender(
            lambda: rustworkx.betweenness_centrality(rust, normalized=False),
            lambda found: [found[node] for node in range(len(g))],
        )
    return row


@rows("centrality/betweenness", "wiki-vote", "tiny")
def betweenness(forms: Forms) -> Row:
    return betweenness_row(forms, weighted=False)


@rows("centrality/betweenness", "facebook", large=True)
def undirected_betweenness(forms: Forms) -> Row:
    return betweenness_row(forms, weighted=False)


@rows("centrality/weighted-betweenness", "wiki-vote")
def weighted_betweenness(forms: Forms) -> Row:
    return betweenness_row(forms, weighted=True)


def same_leaders(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Two estimates from different samples agree if they are well correlated."""
    return bool(np.corrcoef(ours, theirs)[0, 1] > 0.6)


@rows("centrality/betweenness-of-64", "slashdot", "bremen", agree=same_leaders)
def sampled_betweenness(forms: Forms) -> Row:
    from networkit import centrality

    g, other, third = forms.macrame(), forms.networkit(False), forms.igraph()
    sources = forms.sample(64).tolist()
    return {
        "macrame": Contender(lambda: g.betweenness(64), scores),
        "networkit": Contender(
            lambda: centrality.EstimateBetweenness(other, 64, parallel=True).run(),
            lambda done: done.scores(),
        ),
        "igraph": Contender(lambda: third.betweenness(sources=sources)),
    }


def closeness_row(forms: Forms, weighted: bool) -> Row:
    import rustworkx
    from networkit import centrality, graphtools

    g, other = forms.macrame(), forms.networkit(weighted)
    other = graphtools.transpose(other) if g.directed else other  # it measures outward
    variant = centrality.ClosenessVariant.GENERALIZED
    row = {
        "macrame": Contender(lambda: g.closeness(weight=weighted), scores),
        "networkit": Contender(
            lambda: centrality.Closeness(other, True, variant).run(), lambda done: done.scores()
        ),
    }
    if not weighted:
        rust = forms.rustworkx()
        row["rustworkx"] = Contender(
            lambda: rustworkx.closeness_centrality(rust),
            lambda found: [found[node] for node in range(len(g))],
        )
    return row


@rows("centrality/closeness", "wiki-vote", "facebook", "tiny")
def closeness(forms: Forms) -> Row:
    return closeness_row(forms, weighted=False)


@rows("centrality/closeness", "bremen", large=True)
def road_closeness(forms: Forms) -> Row:
    return closeness_row(forms, weighted=False)


@rows("centrality/weighted-closeness", "wiki-vote")
def weighted_closeness(forms: Forms) -> Row:
    return closeness_row(forms, weighted=True)
