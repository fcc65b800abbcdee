"""NetworkX's functions on its own graphs, with the backend and without. Conversion is timed."""

import functools
from typing import Any

import networkx as nx

from bench.harness import Contender, case
from bench.inputs import graphs


@functools.cache
def _graph() -> Any:
    return graphs.rmat(13, 60_000).undirected().networkx()


def _uncached() -> Any:
    _graph().__networkx_cache__.clear()
    return _graph()


def _row(name: str, function: str, *arguments: Any, **options: Any) -> None:
    @case(f"networkx/{name}, 60K edges", goal=None)
    def contenders() -> dict[str, Contender]:
        def run(backend: str, graph: Any) -> Any:
            return getattr(nx, function)(graph, *arguments, **options, backend=backend)

        return {
            backend: Contender(functools.partial(run, backend), before=_uncached)
            for backend in ("macrame", "networkx")
        }


_row("pagerank", "pagerank", tol=1e-13, max_iter=1000)
_row("dijkstra", "single_source_dijkstra_path_length", 0)
_row("triangles", "triangles")
_row("betweenness from 20 nodes", "betweenness_centrality", 20, seed=1)
