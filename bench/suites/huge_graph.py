"""100M edges, for time and peak memory alone. Each algorithm gets a freshly built graph."""

import functools
from collections.abc import Callable
from typing import Any

import pyarrow as pa

import macrame as mc
from bench.harness import Contender, case
from bench.inputs import graphs

SCALE, EDGES = 23, 100_000_000
ALGORITHMS = ("pagerank", "wcc", "louvain")


@functools.cache
def edges() -> pa.Table:
    """Return unweighted R-MAT edges, with their loops and repeats."""
    return pa.table(list(graphs.rmat_ends(SCALE, EDGES)), names=["source", "target"])


def build() -> mc.Subgraph:
    return mc.from_edges(edges())


def everything(table: pa.Table) -> list[Any]:
    graph = mc.from_edges(table)
    return [getattr(graph, algorithm)() for algorithm in ALGORITHMS]


def add_row(work: str, run: Callable[[Any], Any], before: Callable[[], Any]) -> None:
    @case(f"huge/{work}, 100M edges", goal=None, memory=run is everything, large=True)
    def _() -> dict[str, Contender]:
        return {"macrame": Contender(run, len, before)}


add_row("build", mc.from_edges, edges)
for name in ALGORITHMS:
    add_row(name, getattr(mc.Subgraph, name), build)
add_row("build, pagerank, wcc and louvain", everything, edges)
