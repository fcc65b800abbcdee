"""The ledger against Ladybug, macrame-db, bare SQLite and Parquet."""

import functools
import itertools
import sqlite3
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

import macrame as mc
from bench.harness import Contender, SelfTimed, case
from bench.inputs import ledgers
from bench.inputs.ledgers import Ladybug, MacrameDb, fresh_path

STARTS = 20
SIZES = {"20K": 20_000, "100K": 100_000, "1M": 1_000_000, "10M": 10_000_000}


def ours_loading(table: pa.Table) -> Contender:
    def load(path: Path) -> tuple[int, Path]:
        with mc.Database.open(path) as db:
            return db.write_edges(table).written, path

    def written(result: tuple[int, Path]) -> int:
        print(f"  macrame's file: {result[1].stat().st_size / len(table):.1f} bytes an edge")
        return result[0]

    return Contender(load, written, before=fresh_path)


def bulk_load(size: str, ids: str) -> dict[str, Contender]:
    table = ledgers.edges(SIZES[size], ids)
    nodes, edges = ledgers.parquet_files(SIZES[size], ids)
    return {
        "macrame": ours_loading(table),
        "ladybug": Contender(lambda path: Ladybug.load(path, nodes, edges, ids), before=fresh_path),
    }


for size, ids in itertools.product(("1M", "10M"), ("integer", "string")):
    case(f"ledger/bulk load, {size} edges, {ids} ids", large=size == "10M")(
        functools.partial(bulk_load, size, ids)
    )


@case("ledger/bulk load, 20K edges, against macrame-db", goal=20)
def small_load() -> dict[str, Contender]:
    peer = functools.cache(lambda: MacrameDb(SIZES["20K"]))
    return {
        "macrame": ours_loading(ledgers.edges(SIZES["20K"], "string")),
        "macrame-db": Contender(lambda path: peer().ask("load", str(path)), before=fresh_path),
    }


def walking(db: mc.Database, starts: list[Any], hops: int, **options: Any) -> Contender:
    """Load the neighbourhood of each start, as a table of edges."""
    return Contender(
        lambda: [db.load_subgraph(start, hops, **options).edges() for start in starts],
        lambda tables: [len(table) for table in tables],
    )


def against_ladybug(hops: int, ids: str) -> dict[str, Contender]:
    """The edges that leave the nodes within one hop less, which is what Cypher does best."""
    starts = ledgers.starts(SIZES["1M"], ids, STARTS)
    peer = functools.cache(lambda: Ladybug(SIZES["1M"], ids))
    return {
        "macrame": walking(ledgers.database(SIZES["1M"], ids), starts, hops - 1, fringe=True),
        "ladybug": Contender(
            lambda ladybug: [ladybug.neighbourhood(start, hops) for start in starts],
            lambda tables: [len(table) for table in tables],
            before=peer,
        ),
    }


def against_macrame_db(hops: int) -> dict[str, Contender]:
    """Its loader returns the fringe. Neither side makes a table."""
    db = ledgers.database(SIZES["20K"], "string")
    starts = ledgers.starts(SIZES["20K"], "string", STARTS if hops == 2 else 5)
    peer = functools.cache(lambda: MacrameDb(SIZES["20K"]))
    return {
        "macrame": Contender(
            lambda: [db.load_subgraph(start, hops, fringe=True).edge_count() for start in starts]
        ),
        "macrame-db": Contender(lambda: peer().ask("walk", starts, hops)),
    }


for hops in (2, 3):
    for ids in ("integer", "string"):
        case(f"ledger/{hops} hops, 1M edges, {ids} ids", calls=STARTS)(
            functools.partial(against_ladybug, hops, ids)
        )
    case(f"ledger/{hops} hops, against macrame-db", goal=5, calls=STARTS if hops == 2 else 5)(
        functools.partial(against_macrame_db, hops)
    )


def similar_sizes(ours: Any, theirs: Any) -> bool:
    """For rows whose yardstick is macrame itself, on a graph that differs a little."""
    return bool(0.7 < sum(ours) / sum(theirs) < 1.4)


def against_the_present(name: str, changed: Callable[[mc.Database], tuple[Any, ...]]) -> None:
    @case(f"ledger/3 hops {name}", goal=0.5, agree=similar_sizes, calls=STARTS)
    def make() -> dict[str, Contender]:
        starts, trunk = ledgers.starts(SIZES["1M"], "integer", STARTS), ledgers.revised()
        db, options = changed(trunk)
        return {
            "macrame": walking(db, starts, 3, **options),
            "the present, on the trunk": walking(ledgers.revised(), starts, 3),
        }


against_the_present("at a past instant", lambda db: (db, ledgers.before_revision()))
against_the_present("on a branch", lambda db: (db.branch("what if"), {}))


@case("ledger/3 hops after 100K single writes", goal=0.5, calls=STARTS, large=True)
def after_single_writes() -> dict[str, Contender]:
    starts = ledgers.starts(SIZES["100K"], "integer", STARTS)
    return {
        "macrame": walking(ledgers.written_singly(SIZES["100K"]), starts, 3),
        "the same edges, bulk-loaded": walking(
            ledgers.database(SIZES["100K"], "integer"), starts, 3
        ),
    }


def writing(write: Callable[[int], int], count: int, average: Callable[..., float]) -> Contender:
    turn = itertools.count(1)

    def run() -> SelfTimed:
        times, written = [], 0
        for n in itertools.islice(turn, count):
            began = time.perf_counter()
            written += write(n)
            times.append(time.perf_counter() - began)
        return SelfTimed(average(times), written)

    return Contender(run)


def single_writes(on_hub: bool, count: int, average: Callable[..., float]) -> dict[str, Contender]:
    db, nodes = mc.Database.open(fresh_path()), SIZES["1M"] // (1 if on_hub else ledgers.DEGREE)
    db.write_edges(ledgers.hub(nodes) if on_hub else ledgers.edges(SIZES["1M"], "integer"))
    bare = sqlite3.connect(fresh_path(), isolation_level=None)
    bare.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE e(s, t, w)")

    def ours(n: int) -> int:
        source = 0 if on_hub else n * 7919 % nodes
        return db.assert_edge(source, n * 104_729 % nodes, "OWNS", n / 2).written

    def theirs(n: int) -> int:
        return bare.execute("INSERT INTO e VALUES(?, ?, 0.5)", (n, n)).rowcount

    return {
        "macrame": writing(ours, count, average),
        "one SQLite commit": writing(theirs, count, average),
    }


for where, on_hub in {"1M edges": False, "on a hub of 1M edges": True}.items():
    case(f"ledger/one durable assert_edge, {where}, median", goal=0.5)(
        functools.partial(single_writes, on_hub, 1000, statistics.median)
    )
    # So many that the cost of folding the log's tail into the blocks is counted in.
    case(f"ledger/one durable assert_edge, {where}, sustained", goal=0.5, large=True)(
        functools.partial(single_writes, on_hub, 1 << 14, statistics.mean)
    )


def opening(size: str) -> Contender:
    path = ledgers.database(SIZES[size], "string").path
    starts = ledgers.starts(SIZES[size], "string", STARTS)

    def open_and_load(start: str) -> int:
        with mc.Database.open(path) as db:
            return db.load_subgraph(start, 2).edge_count()

    return Contender(lambda: [open_and_load(start) for start in starts])


@case("ledger/open and 2 hops, 10M edges", goal=0.5, agree=similar_sizes, calls=STARTS, large=True)
def open_large() -> dict[str, Contender]:
    return {"macrame": opening("10M"), "the same, 100K edges": opening("100K")}


def whole_graph(size: str, ids: str) -> dict[str, Contender]:
    path, edges = (
        ledgers.database(SIZES[size], ids).path,
        ledgers.parquet_files(SIZES[size], ids)[1],
    )

    def snapshot() -> mc.Subgraph:
        with mc.Database.open(path) as db:
            return db.snapshot()

    def facts(graph: mc.Subgraph) -> tuple[Any, ...]:
        return len(graph), graph.edge_count(), graph.total_weight()

    return {
        "macrame": Contender(snapshot, facts),
        "Parquet into from_edges": Contender(lambda: mc.from_edges(pq.read_table(edges)), facts),
    }


for size, ids in itertools.product(("1M", "10M"), ("integer", "string")):
    case(f"ledger/snapshot, {size} edges, {ids} ids", goal=1, large=size == "10M")(
        functools.partial(whole_graph, size, ids)
    )
