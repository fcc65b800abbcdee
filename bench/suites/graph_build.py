"""From a frame of edges to a graph whose lists by source are built, and on to the other lists.

Peers are spared the work of numbering ids that are already 0..n-1, which macrame still does.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas
import polars
import pyarrow as pa
from scipy.sparse import csr_array

import macrame as mc
from bench.harness import Contender, case
from bench.inputs import graphs
from macrame._native import call

ENDS = ("source", "target")


def in_library(table: pa.Table, library: str) -> Any:
    if library == "polars":
        return polars.from_arrow(table)
    return table.to_pandas() if library == "pandas" else table


def renamed(graph: graphs.Graph, names: pa.Array) -> pa.Table:
    ends = {"source": names.take(graph.source), "target": names.take(graph.target)}
    return pa.table(ends | {"weight": graph.weight})


def with_strings(graph: graphs.Graph) -> pa.Table:
    return renamed(graph, pa.array([f"user-{i * 7919 % 10**7}" for i in range(graph.nodes)]))


def with_sparse_ids(graph: graphs.Graph) -> pa.Table:
    return renamed(graph, pa.array(np.random.default_rng(3).integers(2**62, size=graph.nodes)))


def numbered(frame: Any) -> tuple[int, np.ndarray, np.ndarray]:
    """Take ids that are node numbers as they are."""
    source, target = (frame[end].to_numpy() for end in ENDS)
    return int(max(source.max(), target.max())) + 1, source, target


def as_arrow(cells: Any) -> pa.ChunkedArray:
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array(cells)


def by_pyarrow(frame: Any) -> tuple[int, np.ndarray, np.ndarray]:
    source, target = (as_arrow(frame[end]) for end in ENDS)
    coded = pa.chunked_array(source.chunks + target.chunks).dictionary_encode()
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in coded.chunks])
    return len(coded.chunks[-1].dictionary), codes[: len(source)], codes[len(source) :]


def by_pandas(frame: Any) -> tuple[int, np.ndarray, np.ndarray]:
    codes, ids = pandas.factorize(np.concatenate([frame[end].to_numpy() for end in ENDS]))
    return len(ids), codes[: len(frame)], codes[len(frame) :]


def summary(out_degrees: Any, total_weight: float) -> tuple[Any, ...]:
    """What does not depend on how nodes are numbered; isolated ones are left out."""
    degrees = np.asarray(out_degrees, np.int64)
    return np.sort(degrees[degrees > 0]), float(total_weight)


def ours(frame: Any) -> Contender:
    return Contender(
        lambda: mc.from_edges(frame),
        lambda g: summary(g.degrees("out").to_arrow()["degree"], g.total_weight()),
    )


def scipy(frame: Any, number: Callable[[Any], Any] = numbered) -> Contender:
    def build() -> Any:
        n, source, target = number(frame)
        return csr_array((frame["weight"].to_numpy(), (source, target)), shape=(n, n))

    return Contender(build, lambda matrix: summary(np.diff(matrix.indptr), matrix.sum()))


def graph_libraries(frame: Any) -> dict[str, Contender]:
    def arrays() -> graphs.Graph:
        return graphs.Graph("", *numbered(frame), frame["weight"].to_numpy())

    def networkit() -> Any:
        graph = arrays()  # NetworKit takes only writable arrays
        columns = (np.array(a) for a in (graph.source, graph.target, graph.weight))
        return graphs.Graph("", graph.nodes, *columns).networkit()

    return {
        "NetworKit": Contender(
            networkit, lambda g: summary([g.degree(u) for u in g.iterNodes()], g.totalEdgeWeight())
        ),
        "igraph": Contender(
            lambda: arrays().igraph(), lambda g: summary(g.outdegree(), sum(g.es["weight"]))
        ),
        "rustworkx": Contender(
            lambda: arrays().rustworkx(),
            lambda g: summary([g.out_degree(u) for u in g.node_indices()], sum(g.edges())),
        ),
    }


def repeated(contender: Contender, times: int) -> Contender:
    return Contender(lambda: [contender.run() for _ in range(times)][-1], contender.answer)


def integer_ids(library: str) -> dict[str, Contender]:
    frame = in_library(graphs.social().table(), library)
    return {"macrame": ours(frame), "SciPy": scipy(frame)}


def string_ids(library: str) -> dict[str, Contender]:
    frame = in_library(with_strings(graphs.social()), library)
    return {"macrame": ours(frame), "pyarrow + SciPy": scipy(frame, by_pyarrow)}


def thousand_edges(library: str) -> dict[str, Contender]:
    frame = in_library(graphs.tiny().table(), library)
    contenders = {"macrame": ours(frame), "SciPy": scipy(frame), **graph_libraries(frame)}
    return {name: repeated(contender, 50) for name, contender in contenders.items()}


for library in ("pandas", "polars", "pyarrow"):
    case(f"build/integer ids, {library}", memory=library == "pyarrow")(
        functools.partial(integer_ids, library)
    )
    case(f"build/string ids, {library}")(functools.partial(string_ids, library))
    case(f"build/1,000 edges, {library}", calls=50)(functools.partial(thousand_edges, library))


@case("build/integer ids, against graph libraries", large=True)
def against_graph_libraries() -> dict[str, Contender]:
    frame = graphs.social().table().to_pandas()
    return {"macrame": ours(frame), **graph_libraries(frame)}


@case("build/sparse 64-bit ids")
def sparse_ids() -> dict[str, Contender]:
    frame = with_sparse_ids(graphs.social()).to_pandas()
    return {
        "macrame": ours(frame),
        "pyarrow + SciPy": scipy(frame, by_pyarrow),
        "pandas + SciPy": scipy(frame, by_pandas),
    }


@case("build/sorted rows")
def sorted_rows() -> dict[str, Contender]:
    table = graphs.social().table().sort_by([(end, "ascending") for end in ENDS])
    return {"macrame": ours(table), "SciPy": scipy(table)}


@case("build/road")
def road() -> dict[str, Contender]:
    table = graphs.road().table()
    return {"macrame": ours(table), "SciPy": scipy(table)}


@case("build/star")
def star() -> dict[str, Contender]:
    leaves = np.random.default_rng(4).permutation(2_000_000) + 1
    table = pa.table({"source": 0 * leaves, "target": leaves, "weight": np.ones(len(leaves))})
    return {"macrame": ours(table), "SciPy": scipy(table)}


@case("build/100M edges", large=True, memory=True)
def hundred_million() -> dict[str, Contender]:
    source, target = graphs.rmat_ends(23, 100_000_000)
    table = pa.table({"source": source, "target": target, "weight": np.ones(len(source))})
    # SciPy adds up repeated edges, so only the total weight is the same.
    return {
        "macrame": Contender(ours(table).run, lambda g: g.total_weight()),
        "SciPy": Contender(scipy(table).run, lambda matrix: matrix.sum()),
    }


def further_lists(make: Callable[[], graphs.Graph], direction: str) -> dict[str, Contender]:
    """Time the lists and aligned weights that an algorithm builds on its first call."""
    graph = make()
    matrix = graph.scipy()
    return {
        "macrame": Contender(
            lambda g: call("subgraph.adjacency", g._handle, direction, None),
            lambda lists: tuple(lists[i].to_numpy() for i in (0, 1, 3)),
            before=graph.macrame,
        ),
        "SciPy": Contender(
            matrix.tocsc if direction == "in" else lambda: matrix + matrix.T,
            lambda lists: (lists.indptr, lists.indices, lists.data),
        ),
    }


case("build/lists by target, social")(functools.partial(further_lists, graphs.social, "in"))
case("build/lists by target, road")(functools.partial(further_lists, graphs.road, "in"))
case("build/lists both ways, social")(functools.partial(further_lists, graphs.social, "both"))
case("build/lists both ways, planted")(functools.partial(further_lists, graphs.planted, "both"))
