"""Edges with a start in time, the files that hold them, and the ledger's peers."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ladybug
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import macrame as mc
from bench.harness import CACHE, SelfTimed

DEGREE = 10
YEAR_2020, YEAR = 1_577_836_800, 365 * 86_400
TIME = pa.timestamp("us", "UTC")
MACRAME_DB = "macrame-db==0.19.1"


def cached(name: str, make: Callable[[Path], Any]) -> Path:
    """Return the path of an input, which appears in the cache only once it is whole."""
    path = CACHE / f"ledger-{name}"
    if not path.exists():
        draft = fresh_path()
        make(draft)
        draft.rename(path)
    return path


@functools.cache
def _scratch() -> Path:
    """A folder on the cache's disk, since the usual one may be in memory and never sync."""
    CACHE.mkdir(exist_ok=True)
    folder = tempfile.mkdtemp(prefix="scratch-", dir=CACHE)
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def fresh_path() -> Path:
    """Return a new file name, and delete the large files of earlier runs."""
    for old in _scratch().glob("*/file"):
        if old.stat().st_size > 100 << 20 and len(os.listdir(old.parent)) == 1:
            old.unlink()
    return Path(tempfile.mkdtemp(dir=_scratch())) / "file"


def _named(nodes: np.ndarray, ids: str) -> pa.Array:
    if ids == "integer":
        return pa.array(nodes)
    return pc.binary_join_element_wise("account", pa.array(nodes).cast(pa.string()), "-")


def _table(source: Any, target: Any, random: np.random.Generator) -> pa.Table:
    seconds = YEAR_2020 + random.integers(YEAR, size=len(source))
    columns = {"source": source, "target": target, "weight": random.random(len(source))}
    return pa.table(columns | {"valid_from": pa.array(seconds * 10**6, TIME)})


def _generate(count: int, ids: str) -> pa.Table:
    """Distinct random edges, ten from each node, in random order and with random weights."""
    random, nodes = np.random.default_rng(0), count // DEGREE
    rows = random.permutation(count)
    source, slot, width = rows // DEGREE, rows % DEGREE, nodes // DEGREE
    target = random.permutation(nodes)[slot * width + random.integers(width, size=count)]
    return _table(_named(source, ids), _named(target, ids), random)


def parquet_files(count: int, ids: str) -> tuple[Path, Path]:
    """Return the files of the nodes and of the edges."""

    def nodes(path: Path) -> None:
        pq.write_table(pa.table({"id": _named(np.arange(count // DEGREE), ids)}), path)

    return (
        cached(f"{count}-{ids}-nodes.parquet", nodes),
        cached(f"{count}-{ids}.parquet", lambda path: pq.write_table(_generate(count, ids), path)),
    )


def edges(count: int, ids: str) -> pa.Table:
    return pq.read_table(parquet_files(count, ids)[1]).combine_chunks()


def hub(count: int) -> pa.Table:
    return _table(np.zeros(count, int), np.arange(count), np.random.default_rng(0))


def starts(count: int, ids: str, how_many: int) -> list[Any]:
    return _named(
        np.random.default_rng(1).integers(count // DEGREE, size=how_many), ids
    ).to_pylist()


def _stored(name: str, write: Callable[[mc.Database], Any]) -> mc.Database:
    def make(path: Path) -> None:
        with mc.Database.open(path) as db:
            write(db)

    return mc.Database.open(cached(f"{name}.db", make))


def database(count: int, ids: str) -> mc.Database:
    return _stored(f"{count}-{ids}", lambda db: db.write_edges(edges(count, ids)))


def written_singly(count: int) -> mc.Database:
    def write(db: mc.Database) -> None:
        for row in edges(count, "integer").to_pylist():
            db.assert_edge(**row)

    return _stored(f"{count}-singly", write)


def revised() -> mc.Database:
    """1M edges, of which the trunk has corrected a tenth, and a branch another tenth."""

    def write(db: mc.Database) -> None:
        table = edges(1_000_000, "integer")
        corrected = table.set_column(2, "weight", pc.add(table["weight"], 1))
        db.write_edges(table)
        branch = db.fork("what if")
        db.write_edges(corrected[:100_000])
        branch.write_edges(corrected[100_000:200_000])

    return _stored("revised", write)


def before_revision() -> dict[str, Any]:
    loaded = pc.min(revised().history(0)["recorded_from"]).as_py()
    return {"as_of_recorded": loaded, "as_of_valid": "2020-12-25"}


class Ladybug:
    """A Ladybug database of the same edges."""

    def __init__(self, count: int, ids: str) -> None:
        files = parquet_files(count, ids)
        path = cached(f"{count}-{ids}.ladybug", lambda path: self.load(path, *files, ids))
        self.connection = ladybug.Connection(ladybug.Database(str(path), read_only=True))

    @staticmethod
    def load(path: Path, nodes: Path, edges: Path, ids: str) -> int:
        """COPY from Parquet, which takes it as long as from a table in memory."""
        db = ladybug.Database(str(path))
        connection = ladybug.Connection(db)
        key = "INT64" if ids == "integer" else "STRING"
        for statement in (
            f"CREATE NODE TABLE N(id {key} PRIMARY KEY)",
            "CREATE REL TABLE E(FROM N TO N, weight DOUBLE, valid_from TIMESTAMP)",
            f"COPY N FROM '{nodes}'",
        ):
            connection.execute(statement)
        report = connection.execute(f"COPY E FROM '{edges}'").get_next()[0]
        connection.close()
        db.close()
        return int(report.split()[0])

    def neighbourhood(self, start: Any, hops: int) -> pa.Table:
        query = (
            f"MATCH (s:N {{id: $start}})-[:E*0..{hops - 1}]->(a:N) WITH DISTINCT a "
            "MATCH (a)-[e:E]->(b:N) RETURN a.id, b.id, e.weight, e.valid_from"
        )
        return self.connection.execute(query, {"start": start}).get_as_arrow()


class MacrameDb:
    """macrame-db, which imports as `macrame` too, in an environment and process of its own."""

    def __init__(self, count: int) -> None:
        home = CACHE / "macrame-db"
        if not (home / "macrame").exists():
            installer = ["uv"] if shutil.which("uv") else [sys.executable, "-m"]
            subprocess.run(
                [*installer, "pip", "install", "-q", "--target", home, MACRAME_DB], check=True
            )
        table = edges(count, "string")
        rows = table.set_column(3, "valid_from", table["valid_from"].cast(pa.int64())).to_pydict()
        script = Path(__file__).with_name("macrame_db_server.py")
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", script, home, CACHE / f"ledger-{count}.macrame-db"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        atexit.register(self.process.communicate)
        self.ask("take", list(zip(*rows.values(), strict=True)))

    def ask(self, *request: Any) -> SelfTimed:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return SelfTimed(*json.loads(self.process.stdout.readline()))
