"""Rows over several graphs, for the suites of paths, components and centrality."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import macrame as mc
from bench.harness import Contender, case
from bench.inputs import graphs

Row = dict[str, Contender]

_TINY_REPEATS = 20  # since one call is too short to time


class Forms:
    """A graph in each library's form, built when first asked for."""

    def __init__(self, graph: graphs.Graph) -> None:
        self.graph = graph
        self.macrame = functools.cache(graph.macrame)
        self.scipy = functools.cache(graph.scipy)
        self.igraph = functools.cache(graph.igraph)
        self.rustworkx = functools.cache(graph.rustworkx)
        self._networkit = functools.cache(graph.networkit)
        # igraph and rustworkx take many seconds to build millions of edges.
        self.all_peers = len(graph.source) < 1_000_000 or "--large" in sys.argv

    def networkit(self, weighted: bool = True) -> Any:
        return self._networkit(weighted)

    @functools.cached_property
    def source(self) -> int:
        """The middle one of the nodes with the most edges out."""
        degrees = np.bincount(self.graph.source)
        busiest = np.flatnonzero(degrees == degrees.max())
        return int(busiest[len(busiest) // 2])

    def sample(self, count: int) -> np.ndarray:
        return np.random.default_rng(4).choice(self.graph.nodes, count, replace=False)


@functools.cache
def forms_of(name: str) -> Forms | None:
    if name == "small":  # for work that grows with the square of the graph
        return Forms(graphs.rmat(11, 16_000))
    graph = graphs.real(name) if name in graphs.REAL else getattr(graphs, name)()
    return graph and Forms(graph)


def rows(
    work: str, *names: str, calls: int = 1, **options: Any
) -> Callable[[Callable[[Forms], Row]], None]:
    """Register the row "`work`-name" for each named graph, with the options of `case`."""

    def register(make: Callable[[Forms], Row]) -> None:
        for name in names:
            repeats = _TINY_REPEATS if name == "tiny" else 1

            def row(name: str = name, repeats: int = repeats) -> Row:
                contenders = make(forms) if (forms := forms_of(name)) else {}
                return {who: _repeated(one, repeats) for who, one in contenders.items()}

            case(f"{work}-{name}", calls=calls * repeats, **options)(row)

    return register


def _repeated(one: Contender, times: int) -> Contender:
    return Contender(
        lambda arguments: [one.run(*each) for each in arguments],
        lambda results: one.answer(results[-1]),
        lambda: [(one.before(),) if one.before else () for _ in range(times)],
    )


def dense(values: mc.NodeValues, nodes: int) -> np.ndarray:
    """Return a value for every node, infinity for those without one."""
    table, spread = values.to_arrow(), np.full(nodes, np.inf)
    spread[table["node"].to_numpy()] = table[values.name].to_numpy()
    return spread
