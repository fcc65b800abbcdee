"""The graphs that the suites share, and each library's form of them."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import igraph
import networkit
import networkx
import numpy as np
import pyarrow as pa
import rustworkx
from scipy.sparse import csr_array

import macrame as mc
from bench.harness import CACHE

Ends = tuple[np.ndarray, np.ndarray]

REAL = {
    "facebook": ("graphs/facebook_combined.txt.gz", False),
    "slashdot": ("graphs/soc-Slashdot0902.txt.gz", True),
    "wiki-vote": ("graphs/wiki-Vote.txt", True),
    "bremen": ("graphs/bremen_dist.gr", True),
}
"""Each public graph's file, and whether it is directed."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges without loops or repeats, whose ends use every id from 0 to `nodes` - 1."""

    name: str
    nodes: int
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    directed: bool = True

    def undirected(self) -> Graph:
        """Return the graph without directions, with one edge for each linked pair."""

        def first_of_each_pair() -> tuple[np.ndarray, ...]:
            kept = _first_rows(self.source, self.target, directed=False)
            return self.source[kept], self.target[kept], self.weight[kept]

        name = f"{self.name}-undirected"
        return _cached(name, first_of_each_pair, directed=False) if self.directed else self

    def table(self, weighted: bool = True) -> pa.Table:
        ends = {"source": self.source, "target": self.target}
        return pa.table(ends | {"weight": self.weight} if weighted else ends)

    def macrame(self, weighted: bool = True) -> mc.Subgraph:
        return mc.from_edges(self.table(weighted), directed=self.directed)

    def scipy(self, weighted: bool = True) -> Any:
        """Return a CSR array with 32-bit indices, symmetric if the graph is undirected."""
        values = self.weight if weighted else np.ones(len(self.source))
        rows, columns = self.source.astype(np.int32), self.target.astype(np.int32)
        if not self.directed:
            values, rows, columns = (
                np.r_[values, values],
                np.r_[rows, columns],
                np.r_[columns, rows],
            )
        return csr_array((values, (rows, columns)), shape=(self.nodes, self.nodes))

    def igraph(self, weighted: bool = True) -> Any:
        ends = np.column_stack([self.source, self.target])
        graph = igraph.Graph(n=self.nodes, edges=ends, directed=self.directed)
        if weighted:
            graph.es["weight"] = self.weight.tolist()
        return graph

    def networkit(self, weighted: bool = True) -> Any:
        ends = (self.source.view(np.uint64), self.target.view(np.uint64))
        graph = networkit.Graph(self.nodes, weighted=weighted, directed=self.directed)
        graph.addEdges((self.weight, ends) if weighted else ends)
        return graph

    def rustworkx(self, weighted: bool = True) -> Any:
        """Return a graph whose edge payload is the weight, or None."""
        graph = rustworkx.PyDiGraph() if self.directed else rustworkx.PyGraph()
        graph.add_nodes_from(range(self.nodes))
        if weighted:
            graph.extend_from_weighted_edge_list(self._tuples(weighted))
        else:
            graph.extend_from_edge_list(self._tuples(weighted))
        return graph

    def networkx(self, weighted: bool = True) -> Any:
        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(range(self.nodes))
        add = graph.add_weighted_edges_from if weighted else graph.add_edges_from
        add(self._tuples(weighted))
        return graph

    def _tuples(self, weighted: bool) -> list[tuple[Any, ...]]:
        columns = (self.source, self.target, self.weight)[: 3 if weighted else 2]
        return list(zip(*(column.tolist() for column in columns), strict=True))


def rmat_ends(scale: int, edges: int, seed: int = 0) -> Ends:
    """Draw Graph500's R-MAT over 2^scale shuffled ids; loops and repeats stay.

    One draw from a table settles six levels, which makes 100M edges a matter of seconds.
    """
    random = np.random.default_rng(seed)
    tables = [_quadrant_table(min(6, scale - done)) for done in range(0, scale, 6)]
    shuffled = random.permutation(1 << scale).astype(np.uint32)
    source, target = np.empty(edges, np.int64), np.empty(edges, np.int64)
    for start in range(0, edges, 1 << 18):
        count = min(1 << 18, edges - start)
        both = np.zeros(count, np.int64)
        for step, table in enumerate(tables):
            both |= table.take(random.integers(len(table), size=count)) << (6 * step)
        source[start : start + count] = shuffled.take(both >> 32)
        target[start : start + count] = shuffled.take(both & 0xFFFFFFFF)
    return source, target


def _quadrant_table(levels: int) -> np.ndarray:
    """Return source << 32 | target for `levels` levels, each as often as it is likely."""
    odds = functools.reduce(np.kron, [np.array([[0.57, 0.19], [0.19, 0.05]])] * levels)
    cells = np.searchsorted(odds.cumsum(), (np.arange(1 << 18) + 0.5) / (1 << 18))
    return (cells >> levels) << 32 | cells & ((1 << levels) - 1)


def rmat(scale: int, edges: int) -> Graph:
    """Return an R-MAT graph of `edges` edges in random order, no two between the same nodes."""
    return _cached(f"rmat-{scale}-{edges}", lambda: _simple(rmat_ends(scale, 2 * edges), edges))


def social() -> Graph:
    """Return R-MAT with 4M edges: hubs, a long tail and a small diameter."""
    return rmat(18, 4_000_000)


def tiny() -> Graph:
    """Return R-MAT with 1,000 edges, on which the cost of a call shows."""
    return rmat(8, 1_000)


def road() -> Graph:
    """Return a 1,000 × 1,000 grid whose streets run both ways at one cost."""

    def grid() -> tuple[np.ndarray, ...]:
        ids = np.arange(1_000_000).reshape(1000, 1000)
        near = np.r_[ids[:, :-1].ravel(), ids[:-1].ravel()]
        far = np.r_[ids[:, 1:].ravel(), ids[1:].ravel()]
        return np.r_[near, far], np.r_[far, near], np.tile(_weights(len(near)), 2)

    return _cached("road", grid)


def planted() -> Graph:
    """Return 3M edges among 2,000 shuffled groups of 150 nodes, four in five within a group."""

    def groups() -> tuple[np.ndarray, ...]:
        random, size, nodes, draws = np.random.default_rng(2), 150, 300_000, 3_400_000
        source = random.integers(nodes, size=draws)
        inside = source - source % size + random.integers(size, size=draws)
        target = np.where(random.random(draws) < 0.8, inside, random.integers(nodes, size=draws))
        shuffled = random.permutation(nodes)
        return _simple((shuffled[source], shuffled[target]), 3_000_000)

    return _cached("planted", groups)


def real(name: str) -> Graph | None:
    """Return a graph of `REAL` without its loops and repeats, or None without the data."""
    file, directed = REAL[name]
    path = Path(os.environ.get("MACRAME_DATA", ""), file)
    if not path.is_file():
        return None

    def read() -> tuple[np.ndarray, ...]:
        roads = path.suffix == ".gr"
        layout = {"comments": ["c", "p"], "usecols": (1, 2, 3)} if roads else {}
        cells = np.loadtxt(path, dtype=np.int64, **layout).T
        kept = _first_rows(cells[0], cells[1], directed)
        # SciPy reads a zero as no edge.
        weight = np.maximum(cells[2][kept], 1.0) if roads else _weights(len(kept))
        return *_renumbered(cells[0][kept], cells[1][kept]), weight

    return _cached(name, read, directed)


def _weights(count: int) -> np.ndarray:
    return np.random.default_rng(1).uniform(1, 100, count)


def _first_rows(source: np.ndarray, target: np.ndarray, directed: bool) -> np.ndarray:
    """Return the first row of each pair of different nodes, ascending."""
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    rows = np.sort(np.unique(source << 32 | target, return_index=True)[1])
    return rows[source[rows] != target[rows]]


def _renumbered(source: np.ndarray, target: np.ndarray) -> Ends:
    used = np.zeros(max(source.max(), target.max()) + 1, bool)
    used[source] = used[target] = True
    ranks = used.cumsum() - 1
    return ranks[source], ranks[target]


def _simple(ends: Ends, edges: int) -> tuple[np.ndarray, ...]:
    kept = _first_rows(*ends, directed=False)[:edges]
    return *_renumbered(ends[0][kept], ends[1][kept]), _weights(len(kept))


def _cached(name: str, make: Callable[[], tuple[np.ndarray, ...]], directed: bool = True) -> Graph:
    path = CACHE / f"graph-{name}.npz"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(draft, *make())
        draft.replace(path)
    with np.load(path) as arrays:
        source, target, weight = arrays.values()
    return Graph(name, int(max(source.max(), target.max())) + 1, source, target, weight, directed)
