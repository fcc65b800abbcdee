"""Views, accessors and files of a graph that is already built."""

import pickle
from collections.abc import Callable
from typing import Any

import networkit
import numpy as np
import polars as pl
import pyarrow as pa
from scipy.sparse import csr_array, load_npz, save_npz

import macrame as mc
from bench.harness import CACHE, Contender, case
from bench.inputs import graphs

CALLS = 2_000


def our_size(g: mc.Subgraph) -> tuple[int, float]:
    return g.edge_count(), g.total_weight()


def scipy_size(matrix: Any) -> tuple[int, float]:
    return matrix.nnz, matrix.sum()


def networkit_size(g: Any) -> tuple[int, float]:
    return g.numberOfEdges(), g.totalEdgeWeight()


def induced(count: int) -> dict[str, Contender]:
    graph = graphs.social()
    ids = np.sort(np.random.default_rng(5).permutation(graph.nodes)[:count])
    matrix, kit, listed = graph.scipy(), graph.networkit(), ids.tolist()
    return {
        "macrame": Contender(lambda g: g.subgraph(ids), our_size, before=graph.macrame),
        "SciPy": Contender(lambda: matrix[ids][:, ids], scipy_size),
        "NetworKit": Contender(
            lambda: networkit.graphtools.subgraphFromNodes(kit, listed, compact=True),
            networkit_size,
        ),
    }


case("view/subgraph of half the nodes")(lambda: induced(graphs.social().nodes // 2))
case("view/subgraph of 1,000 nodes")(lambda: induced(1_000))


@case("view/filter half the edges")
def filtered() -> dict[str, Contender]:
    graph = graphs.social()
    matrix, mask = graph.scipy(), pa.array(graph.weight < 50)

    def by_scipy() -> Any:
        kept = matrix.copy()
        kept.data *= kept.data < 50
        kept.eliminate_zeros()
        return kept

    return {
        "macrame": Contender(lambda g: g.filter_edges(mask), our_size, before=graph.macrame),
        "SciPy": Contender(by_scipy, scipy_size),
    }


@case("view/20 windows")
def windows() -> dict[str, Contender]:
    graph = graphs.social()
    table = graph.table().append_column("t", pa.array(np.arange(len(graph.source)) * 7919 % 2000))
    frame = pl.from_arrow(table)

    def by_scipy(start: int) -> Any:
        rows = frame.filter(pl.col("t").is_between(start, start + 99))
        source, target, weight = (rows[name].to_numpy() for name in ("source", "target", "weight"))
        return csr_array((weight, (source, target)), shape=(graph.nodes, graph.nodes))

    return {
        "macrame": Contender(
            lambda g: [our_size(window) for window in g.windows(100)],
            before=lambda: mc.from_edges(table, time="t", time_unit="s"),
        ),
        "Polars + SciPy": Contender(lambda: [scipy_size(by_scipy(t)) for t in range(0, 2000, 100)]),
    }


@case("view/simplify")
def simplified() -> dict[str, Contender]:
    source, target = graphs.rmat_ends(18, 4_000_000)
    source, target = source[source != target], target[source != target]
    table = pa.table({"source": source, "target": target, "weight": np.linspace(1, 2, len(source))})
    order = np.argsort(source << 32 | target)
    starts = np.r_[0, np.bincount(source, minlength=1 << 18).cumsum()].astype(np.int32)
    lists = table["weight"].to_numpy()[order], target[order].astype(np.int32), starts
    matrix = csr_array(lists, shape=(1 << 18, 1 << 18))

    def by_scipy() -> Any:
        merged = matrix.copy()
        merged.sum_duplicates()
        return merged

    return {
        "macrame": Contender(lambda g: g.simplify("sum"), our_size, lambda: mc.from_edges(table)),
        "SciPy": Contender(by_scipy, scipy_size),
    }


@case("view/reverse")
def reversed_edges() -> dict[str, Contender]:
    graph = graphs.social()
    matrix = graph.scipy()
    return {
        "macrame": Contender(lambda g: g.reverse(), our_size, before=graph.macrame),
        "SciPy": Contender(lambda: matrix.T.tocsr(), scipy_size),
    }


def single_calls(
    methods: Callable[[Any, Any, Any, Any], list[Callable[[int], Any]]],
    answer: Callable[[Any], Any],
) -> dict[str, Contender]:
    graph = graphs.rmat(14, 100_000)
    nodes = np.random.default_rng(6).integers(graph.nodes, size=CALLS).tolist()
    forms = graph.macrame(), graph.igraph(), graph.rustworkx(), graph.networkx()
    return {
        name: Contender(
            lambda method=method: [method(node) for node in nodes],
            lambda results: [answer(result) for result in results],
        )
        for name, method in zip(
            ("macrame", "igraph", "rustworkx", "NetworkX"), methods(*forms), strict=True
        )
    }


@case("graph/neighbors of one node", goal=None, calls=CALLS)
def neighbors() -> dict[str, Contender]:
    return single_calls(
        lambda g, ig, rx, nx: [
            g.neighbors,
            ig.successors,
            lambda node: list(rx.successor_indices(node)),
            lambda node: list(nx.successors(node)),
        ],
        sum,
    )


@case("graph/degree of one node", goal=None, calls=CALLS)
def degree() -> dict[str, Contender]:
    return single_calls(
        lambda g, ig, rx, nx: [
            g.degree,
            ig.degree,
            lambda node: rx.in_degree(node) + rx.out_degree(node),
            nx.degree,
        ],
        int,
    )


@case("graph/degrees")
def degrees() -> dict[str, Contender]:
    graph = graphs.social()
    matrix = graph.scipy()
    return {
        "macrame": Contender(
            lambda g: g.degrees(), lambda values: values.to_arrow()["degree"], graph.macrame
        ),
        "SciPy": Contender(
            lambda: np.diff(matrix.indptr) + np.bincount(matrix.indices, minlength=graph.nodes)
        ),
    }


@case("graph/edge table", goal=None)
def edge_table() -> dict[str, Contender]:
    graph = graphs.social()
    matrix = graph.scipy()
    return {
        "macrame": Contender(
            lambda g: g.edges(), lambda t: t["source"].to_numpy().sum(), graph.macrame
        ),
        "SciPy": Contender(matrix.tocoo, lambda coo: coo.row.sum(dtype=np.int64)),
    }


def saving() -> dict[str, Contender]:
    """Only macrame waits until the file is on the disk."""
    graph, ours, theirs = graphs.social(), CACHE / "saved.graph", CACHE / "saved.npz"
    g, matrix = graph.macrame(), graph.scipy()
    return {
        "macrame": Contender(lambda: g.save(ours), lambda _: our_size(mc.Subgraph.load(ours))),
        "SciPy": Contender(
            lambda: save_npz(theirs, matrix, compressed=False),
            lambda _: scipy_size(load_npz(theirs)),
        ),
    }


case("graph/save", goal=None)(saving)


@case("graph/load")
def load() -> dict[str, Contender]:
    for contender in saving().values():
        contender.run()
    return {
        "macrame": Contender(lambda: mc.Subgraph.load(CACHE / "saved.graph"), our_size),
        "SciPy": Contender(lambda: load_npz(CACHE / "saved.npz"), scipy_size),
    }


@case("graph/pickle and back", goal=None)
def pickled() -> dict[str, Contender]:
    graph = graphs.social()
    g, matrix = graph.macrame(), graph.scipy()
    return {
        "macrame": Contender(lambda: pickle.loads(pickle.dumps(g, 5)), our_size),
        "SciPy": Contender(lambda: pickle.loads(pickle.dumps(matrix, 5)), scipy_size),
    }
