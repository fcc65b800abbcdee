"""Forks, threads and the end of the interpreter."""

import gc
import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import CDLL, RTLD_GLOBAL

import pytest

import macrame as mc
from macrame._native import LIBRARY
from samples import answers, edge_table, immutable_objects, in_fresh_process, property_graph


def in_forked_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def keep_busy(graph, stop):
    while not stop.is_set():
        graph.reverse().pagerank()


def fork_and_compute(busy):
    objects = immutable_objects(60_000)
    expected = answers(*immutable_objects(60_000))
    inherited = [objects[1].forward_run(0, 60_000)]
    parents = inherited[0].to_pylist()
    stop = threading.Event()
    if busy:
        threading.Thread(target=keep_busy, args=(objects[2], stop), daemon=True).start()

    def grandchild():
        assert answers(*objects) == expected

    def child():
        assert inherited[0].to_pylist() == parents
        inherited.clear()
        gc.collect()
        assert answers(*objects) == expected
        in_forked_child(grandchild)

    for _ in range(4):
        in_forked_child(child)
    stop.set()
    assert answers(*objects) == expected


@pytest.mark.parametrize("busy", [False, True])
def test_a_forked_child_computes_on_what_it_inherited(busy):
    in_fresh_process(fork_and_compute, busy)


def fork_with_mutable_objects(path):
    graph, database = property_graph(edge_table(100)), mc.Database.open(path)
    database.assert_edge("a", "b", "KNOWS")

    def child():
        with pytest.raises(mc.ClosedError, match="fork"):
            graph.node_count()
        with pytest.raises(mc.ClosedError, match="fork"):
            database.snapshot()
        with mc.Database.open(path) as own:
            own.assert_edge("b", "c", "KNOWS")

    in_forked_child(child)
    database.assert_edge("c", "d", "KNOWS")
    assert (graph.edge_count(), database.snapshot().edge_count()) == (100, 3)
    database.close()
    with mc.Database.open(path) as reopened:
        assert reopened.snapshot().edge_count() == 3


def test_a_forked_child_is_refused_the_mutable_objects(tmp_path):
    in_fresh_process(fork_with_mutable_objects, str(tmp_path / "facts.db"))


def compute_in_a_pool(method):
    objects = immutable_objects(2_000)
    expected = answers(*objects)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.starmap(answers, [objects] * 4) == [expected] * 4


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_pool_workers_compute_on_objects_passed_to_them(method):
    in_fresh_process(compute_in_a_pool, method)


def test_eight_threads_share_objects():
    expected = answers(*immutable_objects(60_000))
    for _ in range(3):
        objects = immutable_objects(60_000)
        with ThreadPoolExecutor(8) as pool:
            found = [pool.submit(answers, *objects) for _ in range(8)]
            for threads in (1, 3, None):
                mc.set_threads(threads)
            assert [future.result() for future in found] == [expected] * 8


def exit_while_working(path):
    edges = edge_table(400_000)
    graph, database = mc.from_edges(edges), mc.Database.open(path)

    def forever(work):
        while True:
            work()

    for work in (
        graph.betweenness,
        lambda: mc.from_edges(edge_table(400_000)),
        lambda: database.assert_edge(1, 2, "SEEN", weight=time.time()),
    ):
        threading.Thread(target=forever, args=(work,), daemon=True).start()
    time.sleep(0.3)


def test_the_interpreter_exits_with_work_running(tmp_path):
    in_fresh_process(exit_while_working, str(tmp_path / "facts.db"))


def use_sqlite_beside_the_library():
    CDLL(LIBRARY, RTLD_GLOBAL)
    assert mc.from_edges([(1, 2)]).edge_count() == 1
    assert sqlite3.connect(":memory:").execute("select 7").fetchone() == (7,)


def test_pythons_sqlite_works_beside_the_cores():
    in_fresh_process(use_sqlite_beside_the_library)


OTHER_EXTENSION = """
package main

import "C"
import "runtime"

var kept [][]byte

//export Churn
func Churn(n C.int) C.int {
    done := make(chan int)
    go func() {
        for i := 0; i < int(n); i++ { kept = append(kept, make([]byte, 1<<12)) }
        runtime.GC()
        done <- len(kept)
        kept = nil
    }()
    return C.int(<-done)
}

func main() {}
"""


def work_beside_another_go_library(path, load_it_first):
    other = CDLL(path) if load_it_first else None
    expected = answers(*immutable_objects(60_000))
    other = other or CDLL(path)
    for _ in range(5):
        assert other.Churn(2000) == 2000
        assert answers(*immutable_objects(60_000)) == expected


@pytest.mark.skipif(not shutil.which("go") or sys.platform != "linux", reason="needs Go on Linux")
def test_another_go_library_can_share_the_process(tmp_path):
    (tmp_path / "other.go").write_text(OTHER_EXTENSION)
    build = ["go", "build", "-buildmode=c-shared", "-o", "other.so", "other.go"]
    subprocess.run(build, cwd=tmp_path, check=True)
    for load_it_first in (True, False):
        in_fresh_process(
            work_beside_another_go_library, os.fspath(tmp_path / "other.so"), load_it_first
        )
