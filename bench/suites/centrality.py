"""Betweenness and closeness."""

import numpy as np
import rustworkx
from networkit import centrality, graphtools

import macrame as mc
from bench.harness import Contender
from bench.inputs.path_graphs import Forms, Row, rows
from macrame._native import call


def scores(values: mc.NodeValues) -> np.ndarray:
    return values.to_arrow()[values.name].to_numpy()


def betweenness_row(forms: Forms, weighted: bool) -> Row:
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


@rows("centrality/betweenness", "small", "tiny")
def betweenness(forms: Forms) -> Row:
    return betweenness_row(forms, weighted=False)


@rows("centrality/betweenness", "wiki-vote", "facebook", large=True)
def real_betweenness(forms: Forms) -> Row:
    return betweenness_row(forms, weighted=False)


@rows("centrality/weighted-betweenness", "small")
def weighted_betweenness(forms: Forms) -> Row:
    return betweenness_row(forms, weighted=True)


@rows("centrality/betweenness-of-64", "slashdot", "bremen")
def sampled_betweenness(forms: Forms) -> Row:
    """Of the peers only igraph can be given the same sources."""
    g, other = forms.macrame(), forms.igraph()
    sources = call("centrality.sources", g._handle, 64, 0).to_pylist()
    others = np.full(len(g), 64)
    others[sources] = 63
    return {
        "macrame": Contender(lambda: g.betweenness(64), scores),
        "igraph": Contender(
            lambda: other.betweenness(sources=sources), lambda sums: sums / (others * (len(g) - 2))
        ),
    }


def closeness_row(forms: Forms, weighted: bool) -> Row:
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


@rows("centrality/closeness", "small", "tiny")
def closeness(forms: Forms) -> Row:
    return closeness_row(forms, weighted=False)


@rows("centrality/closeness", "wiki-vote", "facebook", "bremen", large=True)
def real_closeness(forms: Forms) -> Row:
    return closeness_row(forms, weighted=False)


@rows("centrality/weighted-closeness", "small")
def weighted_closeness(forms: Forms) -> Row:
    return closeness_row(forms, weighted=True)
