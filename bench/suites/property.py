"""The property graph against NetworkX's MultiDiGraph and rustworkx's PyDiGraph.

Graphs have ten edges a node, placed at random, and one float behind each edge and node. Integer
ids are 0..n-1, which rustworkx takes as they are; for string ids it gets a dict to look them up.
"""

import functools
import gc
import pickle
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
import rustworkx as rx

import macrame as mc
from bench.harness import Contender, SelfTimed, case, run_once

CALLS = 20_000
CYCLES = 10_000_000
FRONTIER = 1_000
# "Never more than 1.5 times rustworkx's time".
NEAR_RUSTWORKX = 1 / 1.5


@dataclass(frozen=True)
class Shape:
    edges: int
    text: bool

    @property
    def nodes(self):
        return self.edges // 10

    def ids(self, numbers):
        return [f"user-{n:08}" for n in numbers.tolist()] if self.text else numbers.tolist()

    def sample(self, count, seed):
        return self.ids(np.random.default_rng(seed).integers(self.nodes, size=count))


@functools.lru_cache(1)
def frame(shape):
    rng = np.random.default_rng(0)
    ends = rng.integers(shape.nodes, size=(2, shape.edges))
    ends[0, rng.permutation(shape.edges)[: shape.nodes]] = np.arange(shape.nodes)
    names = pd.Series(shape.ids(np.arange(shape.nodes))).array
    columns = {"source": names.take(ends[0]), "target": names.take(ends[1])}
    return pd.DataFrame(columns | {"weight": rng.random(shape.edges)})


def rows(edges):
    return zip(*(edges[name].tolist() for name in edges), strict=True)


def load_macrame(edges):
    g = mc.PropertyGraph()
    g.add_edges(edges, label="KNOWS")
    return g


def load_networkx(edges):
    g = nx.MultiDiGraph()
    g.add_weighted_edges_from(rows(edges))
    return g


def load_rustworkx(edges):
    """Return the graph, each node's id, and each id's node; the last two only for strings."""
    g, names, numbers = rx.PyDiGraph(), None, None
    if edges["source"].dtype.kind != "i":
        codes, distinct = pd.factorize(pd.concat([edges["source"], edges["target"]]))
        edges = edges.assign(source=codes[: len(edges)], target=codes[len(edges) :])
        names = distinct.tolist()
        numbers = {name: number for number, name in enumerate(names)}
    g.extend_from_weighted_edge_list([(u, v, {"weight": w}) for u, v, w in rows(edges)])
    return g, names, numbers


def without_collector(run):
    """Python's collector would double the peers' time to load, so it is switched off."""

    def running(*arguments):
        gc.disable()
        try:
            return run(*arguments)
        finally:
            gc.enable()

    return running


class Graphs:
    """One graph in each library, built on first use. Rows leave its edges as they found them."""

    def __init__(self, shape):
        self.shape, self.loaded = shape, None
        self.scores = {n: {"score": i / 2} for i, n in enumerate(shape.ids(np.arange(shape.nodes)))}

    @functools.cached_property
    def macrame(self):
        g = load_macrame(frame(self.shape))
        g.add_nodes({"id": list(self.scores), "score": np.arange(self.shape.nodes) / 2})
        return g

    def load_networkx(self):
        """Loading takes so long that the graph is kept for the rows that follow."""
        self.loaded = without_collector(load_networkx)(frame(self.shape))
        gc.freeze()
        return self.loaded

    @functools.cached_property
    def networkx(self):
        g = self.loaded or self.load_networkx()
        g.add_nodes_from(self.scores.items())
        gc.freeze()
        return g

    @functools.cached_property
    def rustworkx(self):
        g, names, numbers = without_collector(load_rustworkx)(frame(self.shape))
        for name, doc in self.scores.items():
            g[numbers[name] if numbers else name] = doc
        gc.freeze()
        return g, names, numbers


@functools.lru_cache(1)
def graphs(shape):
    gc.unfreeze()
    return Graphs(shape)


def on_graphs(shape, answer=lambda result: result, **runs):
    """Return contenders whose functions take their library's graph."""
    built = graphs(shape)
    return {
        name: Contender(run, answer, before=functools.partial(getattr, built, name))
        for name, run in runs.items()
    }


def add_edges(shape):
    edges = frame(shape)
    return {
        "macrame": Contender(lambda: load_macrame(edges), lambda g: (len(g), g.edge_count())),
        "networkx": Contender(graphs(shape).load_networkx, lambda g: (len(g), g.size())),
        "rustworkx": Contender(
            without_collector(lambda: load_rustworkx(edges)[0]), lambda g: (len(g), g.num_edges())
        ),
    }


def two_hops(shape):
    start = shape.sample(FRONTIER, seed=1)

    def networkx(g):
        successors = g._succ
        near = set().union(*(successors[n] for n in start))
        return set().union(*(successors[n] for n in near))

    def rustworkx(built):
        g, names, numbers = built
        near = set().union(*map(g.successor_indices, map(numbers.get, start) if names else start))
        far = set().union(*map(g.successor_indices, near))
        return [names[n] for n in far] if names else far

    return on_graphs(
        shape,
        lambda ids: sorted(ids.to_pylist() if hasattr(ids, "to_pylist") else ids),
        macrame=lambda g: g.hop(start, "KNOWS", hops=2),
        networkx=networkx,
        rustworkx=rustworkx,
    )


def neighbors(shape):
    """Each list is dropped at once, as in a loop; the last one is compared."""
    ids = shape.sample(CALLS, seed=2)

    def macrame(g):
        for n in ids:
            found = g.neighbors(n)
        return found

    def networkx(g):
        for n in ids:
            found = list(g.neighbors(n))
        return found

    def rustworkx(built):
        g, names, numbers = built
        if names:
            for n in ids:
                found = g.successor_indices(numbers[n])
                found = [names[i] for i in found]
        else:
            for n in ids:
                found = list(g.successor_indices(n))
        return found

    return on_graphs(
        shape, lambda ids: sorted(set(ids)), macrame=macrame, networkx=networkx, rustworkx=rustworkx
    )


def node(shape):
    ids = shape.sample(CALLS, seed=3)

    def rustworkx(built):
        g, names, numbers = built
        return sum([g[numbers[n]]["score"] for n in ids] if names else [g[n]["score"] for n in ids])

    return on_graphs(
        shape,
        macrame=lambda g: sum([g.node(n)["score"] for n in ids]),
        networkx=lambda g: sum([g.nodes[n]["score"] for n in ids]),
        rustworkx=rustworkx,
    )


def changes(shape):
    """Return for each library a function that adds edges, and one that removes them again."""
    pairs = list(zip(shape.sample(CALLS, seed=4), shape.sample(CALLS, seed=5), strict=True))

    def link_rustworkx(built):
        g, names, at = built
        if names:
            return [g.add_edge(at[u], at[v], {"weight": 0.5}) for u, v in pairs]
        return [g.add_edge(u, v, {"weight": 0.5}) for u, v in pairs]

    return {
        "macrame": (
            lambda g: [g.link(u, v, "KNOWS", {"weight": 0.5}) for u, v in pairs],
            lambda g, edges: [g.unlink(e) for e in edges],
        ),
        "networkx": (
            lambda g: [g.add_edge(u, v, weight=0.5) for u, v in pairs],
            lambda g, keys: [g.remove_edge(*pair, k) for pair, k in zip(pairs, keys, strict=True)],
        ),
        "rustworkx": (
            link_rustworkx,
            lambda built, edges: [built[0].remove_edge_from_index(e) for e in edges],
        ),
    }


def link_or_unlink(shape, timed):
    """Both happen in every round, so the graph keeps its size, but only one is timed."""

    def contender(name, link, unlink):
        def run():
            g = getattr(graphs(shape), name)
            linking, edges = run_once(Contender(lambda: link(g)))
            unlinking, _ = run_once(Contender(lambda: unlink(g, edges)))
            return SelfTimed(linking if timed == "link" else unlinking, len(edges))

        return Contender(run)

    return {name: contender(name, *pair) for name, pair in changes(shape).items()}


def find(shape):
    """The peers have no index, so they read every edge."""

    def macrame(g):
        return len(g.find_edges("weight", low=0.25, high=0.26))

    def indexed():
        g = graphs(shape).macrame.copy()
        g.index_edges("weight")
        return g

    return on_graphs(
        shape,
        macrame=macrame,
        rustworkx=lambda built: len(built[0].filter_edges(lambda d: 0.25 <= d["weight"] <= 0.26)),
    ) | {"macrame indexed": Contender(macrame, before=functools.cache(indexed))}


def edge_table(shape):
    def rustworkx(built):
        listed = [(u, v, doc["weight"]) for u, v, doc in built[0].weighted_edge_list()]
        return pd.DataFrame(listed, columns=["source", "target", "weight"])

    return on_graphs(
        shape,
        lambda edges: tuple(edges[name].sum() for name in ("source", "target", "weight")),
        macrame=lambda g: g.edges().to_pandas(),
        rustworkx=without_collector(rustworkx),
    )


def pickled(shape):
    return on_graphs(
        shape,
        len,
        macrame=lambda g: pickle.loads(pickle.dumps(g)),
        rustworkx=without_collector(lambda built: pickle.loads(pickle.dumps(built[0]))),
    )


def link_all(shape):
    """For the memory of a graph that is built edge by edge."""
    edges = list(rows(frame(shape)))

    def macrame(with_documents):
        g = mc.PropertyGraph()
        for u, v, w in edges:
            g.link(u, v, "KNOWS", {"weight": w} if with_documents else None)
        return g

    def rustworkx():
        g = rx.PyDiGraph()
        g.add_nodes_from(range(shape.nodes))
        for u, v, w in edges:
            g.add_edge(u, v, {"weight": w})
        return g

    return {
        "macrame": Contender(lambda: macrame(True), len),
        "macrame without documents": Contender(lambda: macrame(False), len),
        "rustworkx": Contender(without_collector(rustworkx), len),
    }


def churn(shape):
    """For the memory that a graph of a steady size gains as its edges are replaced."""
    sources, targets = shape.sample(999_983, seed=6), shape.sample(1_000_003, seed=7)

    def loaded():
        g = mc.PropertyGraph()
        return g, g.add_edges(frame(shape), label="KNOWS").to_numpy().copy().data

    def macrame(state):
        g, edges = state
        for cycle in range(CYCLES):
            at = cycle * 7919 % len(edges)
            g.unlink(edges[at])
            u, v = sources[cycle % len(sources)], targets[cycle % len(targets)]
            edges[at] = g.link(u, v, "KNOWS", {"weight": 0.5})
        return g.edge_count()

    return {"macrame": Contender(macrame, before=loaded)}


def register(name, make, shape, large=False, **options):
    size = f"{shape.edges // 10**6}M" if shape.edges >= 10**6 else f"{shape.edges // 1000}K"
    full_name = f"property/{name}, {size} edges, {'string' if shape.text else 'integer'} ids"
    case(full_name, large=large or shape.edges > 10**6, **options)(functools.partial(make, shape))


for edges in (10**6, 10**7):
    for text in (False, True):
        shape = Shape(edges, text)
        register("add_edges", add_edges, shape, goal=5)
        register("two hops", two_hops, shape, goal=5)
        register("neighbors", neighbors, shape, calls=CALLS)
        register("node", node, shape, calls=CALLS)
        for name in ("link", "unlink"):
            make = functools.partial(link_or_unlink, timed=name)
            register(name, make, shape, goal=NEAR_RUSTWORKX, calls=CALLS)
        if not text:
            register("find by range", find, shape)
            register("edges to a frame", edge_table, shape)
            register("pickle and back", pickled, shape, large=True)
            register(
                "link all", link_all, shape, True, goal=NEAR_RUSTWORKX, calls=edges, memory=True
            )
register(
    "10M link and unlink cycles",
    churn,
    Shape(10**6, False),
    True,
    goal=None,
    calls=CYCLES,
    memory=True,
)
register("add_edges", add_edges, Shape(1000, text=False))
