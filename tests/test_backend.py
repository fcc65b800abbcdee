"""The NetworkX backend, against NetworkX's own tests and against its answers."""

import inspect
import os
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import networkx as nx
import pytest

from macrame._interop import backend

FUNCTIONS = {*backend.components.__all__, *backend.paths.__all__, *backend.structure.__all__}
THEIR_TESTS = [
    "centrality/tests/test_betweenness_centrality.py",
    "centrality/tests/test_closeness_centrality.py",
    "community/tests/test_label_propagation.py",
    "community/tests/test_leiden.py",
    "community/tests/test_louvain.py",
    "community/tests/test_quality.py",
    "components/tests/test_connected.py",
    "components/tests/test_strongly_connected.py",
    "components/tests/test_weakly_connected.py",
    "link_analysis/tests/test_pagerank.py",
    "shortest_paths/tests/test_astar.py",
    "shortest_paths/tests/test_generic.py",
    "shortest_paths/tests/test_unweighted.py",
    "shortest_paths/tests/test_weighted.py",
    "tests/test_cluster.py",
    "tests/test_core.py",
    "tests/test_cycles.py::TestFindCycle",
    "tests/test_dag.py",
    "tree/tests/test_mst.py",
]


def test_networkx_passes_its_own_tests(tmp_path):
    root = Path(nx.__file__).parent
    (tmp_path / "pytest.ini").touch()
    paths = [str(Path(__file__).parent), *sys.path]
    environment = os.environ | {
        "NETWORKX_TEST_BACKEND": "macrame",
        "NETWORKX_FALLBACK_TO_NX": "True",
        "MACRAME_ANSWERED": str(tmp_path / "answered"),
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-c", "pytest.ini"]
    command += ["-p", "backend_counter", "-p", "no:cacheprovider", f"--confcutdir={root}"]
    command += [str(root / "algorithms" / name) for name in THEIR_TESTS]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-12000:] + run.stderr
    assert set((tmp_path / "answered").read_text().split()) == FUNCTIONS


def test_networkx_is_told_of_every_function():
    assert set(nx.utils.backends.backend_info["macrame"]["functions"]) == FUNCTIONS


def test_each_function_takes_the_arguments_of_networkx():
    for name in FUNCTIONS:
        theirs = (getattr(nx, name, None) or getattr(nx.community, name)).orig_func
        ours, theirs = (inspect.signature(f).parameters for f in (getattr(backend, name), theirs))
        assert list(ours) == list(theirs), name


def test_importing_networkx_does_not_import_macrame():
    script = (
        "import sys, networkx as nx\n"
        "assert 'macrame' not in sys.modules\n"
        "assert nx.is_connected(nx.path_graph(3), backend='macrame')\n"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)


def random_graph(kind, seed):
    """With loops, parallel edges, missing weights, and nodes that are no ids of ours."""
    rng, graph = random.Random(seed), kind()
    nodes = [(i, "x") if i % 3 else i for i in rng.sample(range(25), 25)]
    graph.add_nodes_from(nodes)
    for _ in range(50):
        data = {"weight": rng.randint(1, 5)} if rng.random() < 0.8 else {}
        graph.add_edge(rng.choice(nodes), rng.choice(nodes), **data)
    return graph


@pytest.mark.filterwarnings("ignore:Note. conversions")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_answers_equal_networkx(kind, seed):
    graph = random_graph(kind, seed)
    for function, options in [
        (nx.pagerank, {}),
        (nx.pagerank, {"tol": 1e-12, "max_iter": 1000}),
        (nx.pagerank, {"tol": 1e-3, "personalization": {0: 1, 3: 2, "?": 9}}),
        (nx.betweenness_centrality, {"weight": "weight", "normalized": False}),
        (nx.betweenness_centrality, {"k": 7, "seed": seed}),
        (nx.closeness_centrality, {"distance": "weight"}),
        (nx.single_source_dijkstra_path_length, {"source": 0, "cutoff": 6}),
        (nx.shortest_path_length, {"target": 0}),
    ]:
        expected = function(graph, **options)
        assert function(graph, **options, backend="macrame") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_ties_in_a_spanning_tree_fall_as_in_networkx(kind, seed):
    graph = random_graph(kind, seed)
    tree = nx.minimum_spanning_tree(graph, backend="macrame")
    assert nx.utils.graphs_equal(tree, nx.minimum_spanning_tree(graph))


@pytest.mark.parametrize("weight", [-1, None, float("nan"), Fraction(1, 3), 2**60, "far"], ids=str)
def test_weights_that_it_cannot_honour_go_to_networkx(weight):
    graph = nx.DiGraph([(0, 1, {"weight": 1}), (1, 2, {"weight": weight})])
    with pytest.raises(NotImplementedError):
        nx.single_source_dijkstra_path_length(graph, 0, backend="macrame")


def test_a_declined_call_falls_back_under_a_priority():
    graph = nx.path_graph(3)
    with nx.config(backend_priority=["macrame"]):
        assert nx.betweenness_centrality(graph, endpoints=True, normalized=False)[1] == 3


@pytest.mark.filterwarnings("ignore:Note. conversions")
def test_changes_that_escape_the_cache_are_seen():
    graph = nx.path_graph(3)
    view = graph.subgraph([0, 1])
    assert nx.dijkstra_path_length(graph, 0, 2, backend="macrame") == 2
    graph[0][1]["weight"] = 7
    assert nx.dijkstra_path_length(graph, 0, 2, backend="macrame") == 8
    assert nx.is_connected(view, backend="macrame")
    graph.remove_edge(0, 1)
    assert not nx.is_connected(view, backend="macrame")


def test_a_heuristic_that_could_mislead_goes_to_networkx():
    graph = nx.DiGraph([(0, 1), (1, 2), (0, 2, {"weight": 3})])
    with pytest.raises(NotImplementedError):
        nx.astar_path(graph, 0, 2, lambda node, _: 5 * (node == 1), backend="macrame")


def test_a_changed_graph_is_converted_again():
    graph = nx.path_graph(3)
    assert nx.is_connected(graph, backend="macrame")
    graph.add_node("alone")
    assert not nx.is_connected(graph, backend="macrame")
