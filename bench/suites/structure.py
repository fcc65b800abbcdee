"""Communities, cores, triangles and PageRank.

Rows on a built graph leave out every library's building; "from a frame" rows count it all.
Graphs are unweighted unless the row says otherwise.
"""

import functools
import random
from collections.abc import Callable
from typing import Any

import networkit
import numpy as np
import rustworkx
from networkit import community, setSeed

import macrame as mc
from bench.harness import Contender, case, same
from bench.inputs import graphs

DAMPING, TOLERANCE = 0.85, 1e-9
MODULARITY_MARGIN = 0.002

Work = Callable[..., dict[str, Contender]]
"""Gives a contender for each library, whose `run` takes that library's graph."""


def _numbers(result: mc.NodeValues) -> np.ndarray:
    return result.to_arrow()[result.name].to_numpy()


def _pagerank(graph: graphs.Graph, weighted: bool) -> dict[str, Contender]:
    def with_networkit(g: Any) -> Any:
        sinks = networkit.centrality.SinkHandling.DistributeSinks
        ranks = networkit.centrality.PageRank(g, DAMPING, TOLERANCE, distributeSinks=sinks)
        ranks.norm = networkit.centrality.Norm.L1_NORM
        return ranks.run()

    def with_scipy(matrix: Any) -> np.ndarray:
        leaving, pull = matrix.sum(axis=1), matrix.T
        spread = np.divide(DAMPING, leaving, out=np.zeros(graph.nodes), where=leaving > 0)
        ranks, change = np.full(graph.nodes, 1 / graph.nodes), 1.0
        while change > TOLERANCE:
            moved = pull @ (ranks * spread)
            moved += (1 - moved.sum()) / graph.nodes
            ranks, change = moved, abs(moved - ranks).sum()
        return ranks

    contenders = {
        "macrame": Contender(lambda g: g.pagerank(DAMPING, tol=TOLERANCE), _numbers),
        "networkit": Contender(with_networkit, lambda ranks: ranks.scores()),
        "igraph": Contender(lambda g: g.pagerank(weights="weight" if weighted else None)),
        "scipy": Contender(with_scipy),
    }
    if graph.directed:
        options = {"weight_fn": float if weighted else None, "max_iter": 1000}
        contenders["rustworkx"] = Contender(
            lambda g: rustworkx.pagerank(g, DAMPING, tol=TOLERANCE / graph.nodes, **options),
            lambda ranks: [ranks[node] for node in range(graph.nodes)],
        )
    return contenders


def _close_ranks(ours: Any, theirs: Any) -> bool:
    """Each side is within damping / (1 - damping) tolerances of the truth."""
    return bool(abs(ours - np.asarray(theirs)).sum() <= 2 * TOLERANCE * DAMPING / (1 - DAMPING))


def modularity_of(graph: graphs.Graph, weighted: bool, labels: Any) -> float:
    """Score labels by one rule, whoever found them."""
    labels = np.asarray(labels, np.int64)
    near, far = labels[graph.source], labels[graph.target]
    weight = graph.weight if weighted else np.ones(len(near))
    shares = np.bincount(np.r_[near, far], np.r_[weight, weight]) / (2 * weight.sum())
    return float(weight[near == far].sum() / weight.sum() - (shares**2).sum())


def _communities(
    method: str, graph: graphs.Graph, weighted: bool, seeds: int = 1
) -> dict[str, Contender]:
    """The answer is the mean modularity of `seeds` runs."""
    weights = "weight" if weighted else None
    in_networkit, in_igraph = {
        "louvain": (community.PLM, lambda g: g.community_multilevel(weights)),
        "leiden": (community.ParallelLeiden, lambda g: g.community_leiden("modularity", weights)),
        "label_propagation": (community.PLP, lambda g: g.community_label_propagation(weights)),
    }[method]

    def with_networkit(g: Any, seed: int) -> Any:
        setSeed(seed, True)
        return in_networkit(g).run()

    def with_igraph(g: Any, seed: int) -> Any:
        random.seed(seed)  # igraph draws from this
        return in_igraph(g)

    def seeded(find: Callable[[Any, int], Any], labels: Callable[[Any], Any]) -> Contender:
        return Contender(
            lambda g: [find(g, seed) for seed in range(seeds)],
            lambda runs: np.mean([modularity_of(graph, weighted, labels(run)) for run in runs]),
        )

    return {
        "macrame": seeded(lambda g, seed: getattr(g, method)(seed=seed), _numbers),
        "networkit": seeded(with_networkit, lambda run: run.getPartition().getVector()),
        "igraph": seeded(with_igraph, lambda found: found.membership),
    }


def _as_good(ours: float, theirs: float) -> bool:
    return ours >= theirs - MODULARITY_MARGIN


def _modularity(graph: graphs.Graph, weighted: bool) -> dict[str, Contender]:
    found = graph.macrame(weighted).louvain()
    labels = _numbers(found).tolist()
    theirs = networkit.Partition(graph.nodes, labels)
    return {
        "macrame": Contender(lambda g: g.modularity(found)),
        "networkit": Contender(lambda g: networkit.community.Modularity().getQuality(theirs, g)),
        "igraph": Contender(lambda g: g.modularity(labels)),
    }


def _cores(graph: graphs.Graph, _: bool) -> dict[str, Contender]:
    return {
        "macrame": Contender(lambda g: g.core_number(), _numbers),
        "networkit": Contender(
            lambda g: networkit.centrality.CoreDecomposition(g).run(), lambda run: run.scores()
        ),
        "igraph": Contender(lambda g: g.coreness()),
        "rustworkx": Contender(
            rustworkx.core_number, lambda cores: [cores[node] for node in range(graph.nodes)]
        ),
    }


def _k_core(_: graphs.Graph, __: bool, k: int) -> dict[str, Contender]:
    def at_least(cores: list[float]) -> set[int]:
        return set(np.flatnonzero(np.array(cores) >= k).tolist())

    return {
        "macrame": Contender(lambda g: g.k_core(k), sorted),
        "networkit": Contender(
            lambda g: at_least(networkit.centrality.CoreDecomposition(g).run().scores()), sorted
        ),
        "igraph": Contender(lambda g: at_least(g.coreness()), sorted),
    }


def _clustering(graph: graphs.Graph, _: bool, counts: bool = False) -> dict[str, Contender]:
    """With `counts` the answer is triangles, which the peers give only as coefficients."""
    degrees = np.bincount(np.r_[graph.source, graph.target])
    scale = degrees * (degrees - 1) / 2 if counts else 1
    return {
        "macrame": Contender(lambda g: g.triangles() if counts else g.clustering(), _numbers),
        "networkit": Contender(
            lambda g: networkit.centrality.LocalClusteringCoefficient(g, turbo=True).run(),
            lambda run: scale * np.array(run.scores()),
        ),
        "igraph": Contender(
            lambda g: g.transitivity_local_undirected(mode="zero"), lambda c: scale * np.array(c)
        ),
    }


WORKS: dict[str, tuple[Work, Callable[[Any, Any], bool]]] = {
    "pagerank": (_pagerank, _close_ranks),
    "louvain": (functools.partial(_communities, "louvain"), _as_good),
    "leiden": (functools.partial(_communities, "leiden"), _as_good),
    "label propagation": (functools.partial(_communities, "label_propagation"), _as_good),
    "modularity": (_modularity, same),
    "core numbers": (_cores, same),
    "k-core": (_k_core, same),
    "clustering": (_clustering, same),
    "triangles": (functools.partial(_clustering, counts=True), same),
}


@functools.lru_cache(maxsize=1)
def _input(name: str, directed: bool) -> tuple[graphs.Graph | None, Callable[[str, bool], Any]]:
    """Return a graph and a builder of each library's form, which rows in a run share."""
    graph = graphs.real(name) if name in graphs.REAL else getattr(graphs, name)()
    if graph is not None and not directed:
        graph = graph.undirected()
    return graph, functools.cache(lambda library, weighted: getattr(graph, library)(weighted))


def add_row(
    work: str,
    name: str,
    *,
    weighted: bool = False,
    from_frame: bool = False,
    without: tuple[str, ...] = (),
    large: bool = False,
    **options: int,
) -> None:
    """Register a row. `without` leaves out peers that are far behind and slow to run."""
    make, agree = WORKS[work]
    title = f"structure/{work}, {'weighted ' * weighted}{name}{', from a frame' * from_frame}"

    @case(title, agree=agree, calls=options.get("seeds", 1), large=large)
    def _() -> dict[str, Contender]:
        graph, built = _input(name, directed=work == "pagerank")
        if graph is None:
            return {}

        def complete(library: str, part: Contender) -> Contender:
            if from_frame:
                return Contender(lambda: part.run(getattr(graph, library)(weighted)), part.answer)
            return Contender(part.run, part.answer, lambda: built(library, weighted))

        parts = make(graph, weighted, **options).items()
        return {library: complete(library, p) for library, p in parts if library not in without}


SLOW = ("igraph", "rustworkx")

# Rows on one graph stand together, so that the peers build it once.
add_row("pagerank", "social", without=SLOW)
add_row("pagerank", "social", from_frame=True, without=(*SLOW, "networkit"))
add_row("pagerank", "social", weighted=True, large=True)
add_row("pagerank", "road", large=True)

for work in ("louvain", "leiden", "core numbers", "clustering"):
    add_row(work, "social", without=SLOW)
for work in ("louvain", "clustering"):
    add_row(work, "social", from_frame=True, without=SLOW, large=True)
for work in ("louvain", "leiden"):
    add_row(work, "social", weighted=True, large=True)

for work in ("louvain", "leiden", "core numbers", "label propagation", "modularity"):
    add_row(work, "planted", without=SLOW, large=work in ("label propagation", "modularity"))
add_row("clustering", "planted")
add_row("triangles", "planted", large=True)
add_row("k-core", "planted", k=10, large=True)
add_row("louvain", "planted", from_frame=True, without=SLOW)
add_row("clustering", "planted", from_frame=True, large=True)
for work in ("louvain", "leiden"):
    add_row(work, "planted", weighted=True, large=True)

for work in ("louvain", "leiden", "core numbers", "clustering"):
    add_row(work, "road", without=("rustworkx",), large=True)

for small in ("tiny", *graphs.REAL):
    further = small not in ("tiny", "facebook")
    for work in ("pagerank", "core numbers", "clustering"):
        add_row(work, small, large=further)
    # On small graphs every library's modularity varies between seeds by more than the margin.
    for work in ("louvain", "leiden"):
        add_row(work, small, seeds={"tiny": 32, "slashdot": 12}.get(small, 8), large=further)
