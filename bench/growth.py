"""Time the first run of every bulk call at three sizes, through each kind of frame and id."""

import argparse
import pickle
import secrets
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import macrame as mc
from bench import memory, publish
from bench.harness import CACHE
from bench.inputs import awkward
from bench.inputs.awkward import Tables
from bench.report import duration

SIZES = {"1K": 1_000, "1M": 1_000_000, "10M": 10_000_000}
PAGE = publish.DOCS / "growth.md"
MARKER = "<!-- python -m bench.growth --record writes everything below. -->\n"

type Timer = Callable[..., Any]
"""Takes a call's name, a function and its arguments, and returns the result."""


def joins(timed: Timer, data: Tables, folder: Path) -> Iterator[None]:
    """Each subject yields once it is past the calls that take or return the caller's frames."""
    edges, nodes = data.edges, data.nodes
    for how in "left", "inner", "anti":
        timed(f"join, {how}", mc.join, edges, nodes, how=how, left_on="owner", right_on="id")
    keys = timed("KeyMap", mc.KeyMap, nodes["id"])
    timed("KeyMap.lookup", keys.lookup, edges["owner"])
    link = timed("Link.from_keys", mc.Link.from_keys, edges["owner"], nodes["id"])
    timed("take", link.take, nodes)
    for how in "count", "sum", "max", "last":
        timed(f"aggregate, {how}", link.aggregate, edges["weight"], how)
    yield
    orphans = timed("orphans", link.orphans)
    rows = timed("forward_run", link.forward_run, 0, link.children)
    timed("Link.build", mc.Link.build, rows, link.parents)
    timed("forward_each", link.forward_each, orphans)
    timed("parents_of", link.parents_of, timed("children_of", link.children_of, rows[:100]))
    timed("describe", link.describe)
    timed("backward, the first", link.backward, 0)
    timed("then", link.then, mc.Link.from_keys(nodes["group"], list(range(50))))
    timed("Link.from_bytes", mc.Link.from_bytes, timed("to_bytes", link.to_bytes))
    stored(timed, keys, folder)
    stored(timed, link, folder)


def stored(timed: Timer, thing: Any, folder: Path) -> None:
    kind = type(thing).__name__
    timed(f"{kind}.save", thing.save, folder / kind)
    timed(f"{kind}.load", thing.load, folder / kind)
    timed(f"{kind}, pickle and back", lambda: pickle.loads(pickle.dumps(thing)))


def graphs(timed: Timer, data: Tables, folder: Path) -> Iterator[None]:
    g = timed("from_edges", mc.from_edges, data.edges, nodes=data.nodes)
    degrees = timed("degrees", g.degrees)
    timed("attach", degrees.attach, data.edges, "owner")
    yield
    some = g.nodes()["node"][::2]
    hubs = list(timed("top", degrees.top, 8))
    for name in "to_dict", "to_pandas", "to_polars":
        timed(f"NodeValues.{name}", getattr(degrees, name))
    plain = (
        "edges reverse scc wcc pagerank core_number triangles label_propagation leiden "
        "minimum_spanning_forest find_cycle"
    )
    for name in plain.split():
        timed(name, getattr(g, name))
    groups = timed("louvain", g.louvain)
    timed("modularity", g.modularity, groups)
    timed("groups", groups.groups)
    for name in "dijkstra", "bfs", "ego", "out_edges":
        timed(f"{name}, from a hub", getattr(g, name), hubs[0])
    timed("shortest_path", g.shortest_path, hubs[0], some[-1].as_py())
    timed("distances, 8 by 8", g.distances, hubs, some[:8])
    timed("betweenness, 8 samples", g.betweenness, 8)
    timed("k_core", g.k_core, 12)
    timed("subgraph", g.subgraph, some)
    timed("without", g.without, hubs)
    timed("filter_edges", g.filter_edges, g.edges()["owner"].is_valid())
    timed("window", g.window, None, "2020-02-01")
    timed("simplify", g.simplify, "sum")
    timed("to_scipy", g.to_scipy, how="sum")
    timed("diff", mc.diff, g, g.without(hubs))
    stored(timed, g, folder)
    for suffix in "csv", "parquet":
        timed(f"write, {suffix}", g.write, folder / f"g.{suffix}", drop_isolated=True)
        timed(f"read_edges, {suffix}", mc.read_edges, folder / f"g.{suffix}")


def property_graphs(timed: Timer, data: Tables, folder: Path) -> Iterator[None]:
    g = mc.PropertyGraph()
    timed("add_nodes", g.add_nodes, data.nodes)
    timed("add_edges", g.add_edges, data.edges, label="PAYS")
    timed("hop", g.hop, data.nodes["id"])
    yield
    for name in "nodes", "edges", "copy", "check":
        timed(f"PropertyGraph.{name}", getattr(g, name))
    timed("find_edges, by a scan", g.find_edges, "weight", low=99)
    timed("index_edges", g.index_edges, "weight")
    frozen = timed("PropertyGraph.snapshot", g.snapshot, weight="weight")
    timed("from_subgraph", mc.PropertyGraph.from_subgraph, frozen)
    stored(timed, g, folder)
    timed("remove_node, a hub", g.remove_node, next(iter(frozen.degrees().top(1))))


def ledgers(timed: Timer, data: Tables, folder: Path) -> Iterator[None]:
    with mc.Database.open(folder / "facts.db") as db:
        timed("write_concepts", db.write_concepts, data.nodes)
        timed("write_edges", db.write_edges, data.edges)
        yield
        timed("write_edges, again", db.write_edges, data.edges)
        g = timed("Database.snapshot", db.snapshot)
        for name in "edges", "concepts", "check", "rebuild":
            timed(f"Database.{name}", getattr(db, name))
        degrees = g.degrees()
        hub = next(iter(degrees.top(1)))
        timed("load_subgraph, 1 hop from a hub", db.load_subgraph, hub, 1, 1 << 32)
        timed("history, of a hub", db.history, hub)
        timed("write_back_annotations", g.write_back_annotations, db, "degree", degrees)
        timed("annotations", db.annotations, "degree")
        timed("backup", db.backup, folder / "backup.db")


SUBJECTS = joins, graphs, property_graphs, ledgers


class Sweep:
    """Seconds by call, size and variant; peak bytes by subject and size."""

    def __init__(self) -> None:
        self.seconds: dict[str, dict[str, dict[str, float]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self.peaks: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))

    def run(self, size: str, text: bool, seed: int) -> None:
        arrow = awkward.tables(SIZES[size], text, seed)
        for (library, convert), subject in product(awkward.LIBRARIES.items(), SUBJECTS):
            data = Tables(convert(arrow.edges), convert(arrow.nodes))
            variant = f"{library}, {'strings' if text else 'integers'}"

            def timed(name: str, work: Any, *args: Any, variant: str = variant, **kw: Any) -> Any:
                start = time.perf_counter()
                result = work(*args, **kw)
                self.seconds[name][size][variant] = time.perf_counter() - start
                return result

            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                steps = subject(timed, data, Path(folder))
                if library == "pyarrow":
                    peak, peaks = memory.peak_of(list, steps), self.peaks[subject.__name__]
                    peaks[size] = max(peaks[size], peak)
                else:
                    next(steps)
                    steps.close()

    def tables(self) -> str:
        times = [f"| Call | {' | '.join(SIZES)} | Growth | Slowest at 10M |"]
        times.append("|---|--:|--:|--:|--:|---|")
        for name, sizes in self.seconds.items():
            worst = {size: max(variants.values()) for size, variants in sizes.items()}
            slowest = max(sizes["10M"], key=sizes["10M"].__getitem__)
            cells = [name, *map(duration, worst.values()), f"{worst['10M'] / worst['1M']:.0f}×"]
            times.append(f"| {' | '.join(cells)} | {slowest} |")
        peaks = ["| Peak MiB of all calls on | 1M | 10M | Growth |", "|---|--:|--:|--:|"]
        for name, peak in self.peaks.items():
            cells = f"{peak['1M'] >> 20} | {peak['10M'] >> 20} | {peak['10M'] / peak['1M']:.0f}×"
            peaks.append(f"| {name.replace('_', ' ')} | {cells} |")
        return "\n".join([*times, "", *peaks, ""])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.growth", description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--record", action="store_true", help=f"update docs/{PAGE.name}")
    options = parser.parse_args()
    CACHE.mkdir(exist_ok=True)
    Sweep().run("1K", True, options.seed)  # pays for the imports
    sweep = Sweep()
    for size, text in product(SIZES, (False, True)):
        sweep.run(size, text, options.seed)
    text = f"The seed is {options.seed}.\n\n{sweep.tables()}"
    print(text)
    if options.record:
        publish.replace_end(PAGE, MARKER, text)


if __name__ == "__main__":
    main()
