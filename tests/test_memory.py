"""Memory comes back, results outlive their makers, and running out is an error."""

import gc
import os
import resource
import sys
import time

import numpy as np
import psutil
import pytest

import macrame as mc
from samples import edge_table, in_fresh_process, property_graph

MIB = 1 << 20
CYCLES = int(os.environ.get("MACRAME_CYCLES", "5000"))


def resident():
    gc.collect()
    return psutil.Process().memory_info().rss


def makers(path):
    edges, names = edge_table(200), [f"name number {i}" for i in range(200)]
    database = mc.Database.open(path)
    days = [f"2020-01-{day:02}" for day in range(1, 21)]
    database.write_edges(edges.slice(0, 20).append_column("valid_from", [days]))
    start = edges["source"][0].as_py()
    return {
        "KeyMap": lambda: mc.KeyMap(names).lookup(names),
        "Link": lambda: mc.Link.build(edges["source"], parents=25).take(names[:25]),
        "Subgraph": lambda: mc.from_edges(edges).wcc(),
        "PropertyGraph": lambda: property_graph(edges).snapshot(),
        "Database": lambda: mc.Database.open(path, read_only=True).load_subgraph(start, 1),
    }


def create_and_drop(name, path):
    make = makers(path)[name]
    for _ in range(2000):
        make()
    before = resident()
    for _ in range(CYCLES):
        make()
    # The allowance is the swing of Go's heap, whatever the number of cycles.
    assert resident() - before < 12 * MIB
    assert psutil.Process().num_fds() < 200


@pytest.mark.parametrize("name", ["KeyMap", "Link", "Subgraph", "PropertyGraph", "Database"])
def test_creating_and_dropping_leaves_memory_flat(name, tmp_path):
    in_fresh_process(create_and_drop, name, str(tmp_path / "facts.db"), timeout=120 + CYCLES / 100)


def drop_large_objects():
    edges, keys = edge_table(2_000_000), np.arange(4_000_000) * 7919
    before = resident()
    objects = [mc.from_edges(edges), property_graph(edges), mc.KeyMap(keys)]
    objects.append(objects[0].pagerank())
    assert resident() > before + 150 * MIB
    objects.clear()
    deadline = time.monotonic() + 30
    while resident() > before + 48 * MIB:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_dropping_large_objects_returns_their_memory_without_another_call():
    in_fresh_process(drop_large_objects)


def test_results_outlive_their_objects(tmp_path):
    edges = edge_table(300_000)

    def results():
        mc.from_edges(edges).save(tmp_path / "graph")
        graph = mc.Subgraph.load(tmp_path / "graph")
        link = mc.Link.build(edges["source"], parents=300_000)
        return [
            graph.nodes(),
            graph.edges(),
            graph.reverse().pagerank().to_arrow(),
            link.take(edges),
            link.forward_run(0, link.children),
            property_graph(edges).edges(),
        ]

    kept = results()
    gc.collect()
    mc.from_edges(edge_table(300_000, seed=1)).pagerank()  # reuses whatever was freed
    assert kept == results()


def run_out_of_memory():
    edges = edge_table(8_000_000)
    small = mc.from_edges(edge_table(100_000))
    expected = small.pagerank().to_dict()
    changing = property_graph(edge_table(100))
    keys = np.arange(16_000_000) * 7919
    time.sleep(2)  # for the pool to empty, so that the cap is what counts
    _, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 64 * MIB, hard))
    for work in (
        lambda: mc.from_edges(edges),
        lambda: mc.KeyMap(keys).lookup(keys[::-1][:10]),
        lambda: changing.add_edges(edges, source="source", target="target", label="KNOWS"),
    ):
        with pytest.raises(MemoryError):
            work()
    assert changing.edge_count() == 100
    changing.check()
    assert small.pagerank().to_dict() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_job_past_a_memory_cap_raises_memory_error():
    in_fresh_process(run_out_of_memory)
