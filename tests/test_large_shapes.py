"""The kernels that only large graphs reach, against SciPy and igraph on graphs of many shapes."""

from concurrent.futures import ThreadPoolExecutor

import igraph
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import macrame as mc

N = 20_000
NODES = np.arange(N)


def near(rng, reach):
    source = rng.integers(N, size=3 * N)
    return source, (source + rng.integers(-reach, reach + 1, size=3 * N)) % N


def groups_of_five(rng):
    source = rng.integers(N, size=2 * N)
    return source, source // 5 * 5 + rng.integers(5, size=2 * N)


SHAPES = {
    "ring": lambda rng: (order := rng.permutation(N), np.roll(order, 1)),
    "band": lambda rng: near(rng, 6),
    "random": lambda rng: near(rng, N),
    "hubs": lambda rng: (rng.zipf(1.5, 2 * N) % 50, rng.integers(N, size=2 * N)),
    "groups of five": groups_of_five,
}
WEIGHTS = {
    "ones": lambda rng, count: np.ones(count),
    "zeros and ones": lambda rng, count: rng.integers(2, size=count).astype(float),
    "skewed": lambda rng, count: rng.lognormal(0, 12, count),
}


def build(source, target, weight, directed=True):
    edges = {"source": source, "target": target, "weight": weight}
    return mc.from_edges(edges, nodes={"node": NODES}, directed=directed)


def lightest(source, target, weight):
    """Return the matrix of the lightest edge of each pair, zeros included."""
    order = np.lexsort((weight, target, source))
    order = order[np.unique((source * N + target)[order], return_index=True)[1]]
    return sparse.csr_matrix((weight[order], (source[order], target[order])), shape=(N, N))


def costs(table):
    return table["distance"].fill_null(np.inf).to_numpy()


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_distances_from_either_end_match_scipy(shape, weights):
    rng = np.random.default_rng(1)
    ends = SHAPES[shape](rng)
    edges = *ends, WEIGHTS[weights](rng, len(ends[0]))
    g, matrix = build(*edges), lightest(*edges)
    few, many = rng.choice(ends[0], 3), rng.integers(N, size=200)
    outward, inward = csgraph.dijkstra(matrix, indices=few), csgraph.dijkstra(matrix.T, indices=few)
    weight = weights != "ones"
    assert np.array_equal(costs(g.distances(few, weight=weight)), outward.ravel())

    which = rng.integers(3, size=len(many))
    paired = g.distances(few[which], many, paired=True, weight=weight)
    assert np.array_equal(costs(paired), outward[which, many])

    table = g.distances(many, few, weight=weight)
    assert np.array_equal(costs(table), inward[:, many].T.ravel())
    assert np.array_equal(table["source"], many.repeat(3))
    turned = g.distances(many, few, direction="in", weight=weight)
    assert np.array_equal(costs(turned), outward[:, many].T.ravel())
    assert len(g.distances(many, [])) == 0
    with ThreadPoolExecutor(2) as pool:
        assert g.distances(many, few, weight=weight, executor=pool) == table


@pytest.mark.parametrize("shape", SHAPES)
def test_clustering_and_cores_match_igraph(shape):
    ends = SHAPES[shape](np.random.default_rng(2))
    g = build(*ends, np.ones(len(ends[0])))
    reference = igraph.Graph(n=N, edges=np.column_stack(ends).tolist())
    assert list(g.core_number().values()) == reference.coreness()
    reference.simplify()
    assert list(g.core_number(distinct=True).values()) == reference.coreness()
    expected = reference.transitivity_local_undirected(mode="zero")
    assert np.allclose(g.clustering().to_pandas(), expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_partitions_depend_on_neither_threads_nor_row_order(shape):
    rng = np.random.default_rng(3)
    ends = SHAPES[shape](rng)
    edges = *ends, WEIGHTS["skewed"](rng, len(ends[0]))
    answers = []
    for threads in (1, 2, 5):
        mc.set_threads(threads)
        order = rng.permutation(len(ends[0]))
        g = build(*(column[order] for column in edges), directed=False)
        answers.append([find().to_arrow() for find in (g.louvain, g.leiden, g.label_propagation)])
    assert answers[0] == answers[1] == answers[2]
