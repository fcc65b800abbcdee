"""What every call pays: the import, and the wait between Ctrl-C and `KeyboardInterrupt`."""

import compileall
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import macrame as mc
from bench.harness import Contender, SelfTimed, case

EDGES = 12_000_000
IMPORT = """
import time, pyarrow
start = time.perf_counter()
import macrame
macrame.get_threads()
print(time.perf_counter() - start)
"""


@case("runtime/import after pyarrow, and load the core", goal=None)
def _() -> dict[str, Contender]:
    compileall.compile_dir(mc.__path__[0], quiet=1)  # as installing does

    def run() -> SelfTimed:
        return SelfTimed(float(subprocess.check_output([sys.executable, "-c", IMPORT])), None)

    return {"macrame": Contender(run)}


def delay_of_interrupt(work: Callable[[], Any], after: float) -> float:
    """Return how long `work` went on past a Ctrl-C sent `after` seconds into it."""
    sent: list[float] = []

    def press() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(after, press)
    try:
        timer.start()
        work()
        timer.cancel()
        timer.join()
        time.sleep(0.001)  # takes a signal that came just too late
    except KeyboardInterrupt:
        return time.perf_counter() - sent[0]
    return 0


@cache
def edges() -> pa.Table:
    random = np.random.default_rng(0)
    source, target = random.integers(0, EDGES // 8, (2, EDGES)) * 7919
    days = np.arange(EDGES).astype("datetime64[s]")
    return pa.table(
        {"source": source, "target": target, "weight": random.random(EDGES), "valid_from": days}
    )


def long_calls(folder: Path) -> dict[str, Callable[[], Any]]:
    table = edges()
    graph, keys = mc.from_edges(table), np.arange(EDGES) * 7919
    link, start = mc.Link.from_keys(table["source"], keys), table["source"][0].as_py()
    changing = mc.PropertyGraph()
    changing.add_edges(table, label="E")
    database = mc.Database.open(folder / "full.db")
    database.write_edges(table.slice(0, EDGES // 3))
    on_the_graph = (
        "scc wcc louvain leiden label_propagation pagerank core_number triangles clustering "
        "betweenness closeness minimum_spanning_forest find_cycle layout"
    )
    return {name: getattr(graph, name) for name in on_the_graph.split()} | {
        "join": lambda: mc.join(table, {"source": keys, "value": keys}, on="source"),
        "aggregate": lambda: link.aggregate(table["weight"], "sum"),
        "from_edges": lambda: mc.from_edges(table),
        "dijkstra": lambda: graph.dijkstra(start),
        "distances": lambda: graph.distances(table["source"][:100], [start]),
        "simplify": lambda: graph.simplify("sum"),
        "save": lambda: graph.save(folder / "graph"),
        "write": lambda: graph.write(folder / "graph.csv"),
        "add_edges": lambda: mc.PropertyGraph().add_edges(table, label="E"),
        "index_edges": lambda: changing.copy().index_edges("weight"),
        "PropertyGraph.snapshot": changing.snapshot,
        "write_edges": lambda: mc.Database.open(folder / os.urandom(4).hex()).write_edges(table),
        "Database.snapshot": database.snapshot,
        "check": database.check,
        "rebuild": database.rebuild,
    }


@case("runtime/the slowest answer to Ctrl-C among the long calls, 12M edges", goal=None, large=True)
def _() -> dict[str, Contender]:
    @cache
    def run() -> SelfTimed:
        with tempfile.TemporaryDirectory() as folder:
            delays = {
                name: max(delay_of_interrupt(work, after) for after in (0.03, 0.15, 0.6))
                for name, work in long_calls(Path(folder)).items()
            }
        print("  ms:", ", ".join(f"{name} {delay * 1000:.0f}" for name, delay in delays.items()))
        return SelfTimed(max(delays.values()), None)

    return {"macrame": Contender(run)}
