"""Child and parent tables: TPC-H, and seeded ones with other keys and shapes.

Every pair is a child with the columns `key` and `amount` and a parent with `key` and its
payload, as pyarrow tables of one chunk. `as_pandas` and `as_polars` convert them.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.harness import CACHE

CHILDREN = 6_000_000
PARENTS = 200_000

_TPCH_COLUMNS = {
    "lineitem": ["l_orderkey", "l_partkey", "l_suppkey", "l_extendedprice"],
    "orders": ["o_orderkey", "o_custkey", "o_totalprice"],
    "part": ["p_partkey", "p_size", "p_retailprice", "p_name", "p_brand"],
    "partsupp": ["ps_partkey", "ps_suppkey", "ps_availqty", "ps_supplycost"],
}


class Pair(NamedTuple):
    child: pa.Table
    parent: pa.Table


def _cached(name: str, make: Callable[[], pa.Table]) -> pa.Table:
    """Return a table in ordinary memory, from a file if it was made before."""
    path = CACHE / f"{name}.arrow"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        table, draft = make().combine_chunks(), path.with_suffix(".draft")
        with pa.ipc.new_file(str(draft), table.schema) as writer:
            writer.write_table(table)
        draft.rename(path)
    with pa.OSFile(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def tpch(table: str, scale: int = 1) -> pa.Table:
    """Return the columns of a TPC-H table that the rows use, with prices as floats."""

    def generate() -> pa.Table:
        return pa.concat_tables(_tpch_part(table, scale, part + 1) for part in range(scale))

    return _cached(f"tpch-{table}-{scale}", generate)


def _tpch_part(table: str, scale: int, part: int) -> pa.Table:
    """Generate one of `scale` parts, so that the unused columns never fill the disk."""
    program = shutil.which("tpchgen-cli") or Path(sys.executable).with_name("tpchgen-cli")
    options = [f"--scale-factor={scale}", f"--tables={table}", f"--parts={scale}", f"--part={part}"]
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        command = [program, "parquet", *options, f"--output-dir={folder}"]
        subprocess.run(command, check=True, capture_output=True)
        (file,) = Path(folder).rglob("*.parquet")
        read = pq.read_table(file, columns=_TPCH_COLUMNS[table])
    return pa.table({name: _plain(read[name]) for name in read.column_names})


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    return column.cast(pa.string()) if pa.types.is_string_view(column.type) else column


def _lineitems(key: str, scale: int) -> pa.Table:
    return (
        tpch("lineitem", scale).select([key, "l_extendedprice"]).rename_columns(["key", "amount"])
    )


def clustered(scale: int = 1) -> Pair:
    """Line items and their orders: both sides in key order, four children a parent."""
    orders = tpch("orders", scale).rename_columns(["key", "count", "price"])
    return Pair(_lineitems("l_orderkey", scale), orders)


def scattered(scale: int = 1, payload: tuple[str, ...] = ("count", "price")) -> Pair:
    """Line items and their parts, whose keys are 1, 2, …. Also on offer: `name` and `brand`."""
    parts = tpch("part", scale).rename_columns(["key", "count", "price", "name", "brand"])
    return Pair(_lineitems("l_partkey", scale), parts.select(["key", *payload]))


def composite(scale: int = 1) -> Pair:
    """Line items and their suppliers' offers, by the two columns `key` and `key2`."""
    items = tpch("lineitem", scale).select(["l_partkey", "l_suppkey", "l_extendedprice"])
    offers = tpch("partsupp", scale).rename_columns(["key", "key2", "count", "price"])
    return Pair(items.rename_columns(["key", "key2", "amount"]), offers)


@lru_cache(maxsize=1)
def _draws(children: int, parents: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(1)
    return random.integers(0, parents, children, dtype=np.int32), random.random(children)


def keyed(keys: pa.Array, children: int = CHILDREN, rows: Any = None) -> Pair:
    """Parents with these keys, and children that pick the given rows or else any, evenly."""
    picks, amounts = _draws(children, len(keys))
    random = np.random.default_rng(2)
    parent = {"count": random.integers(0, 1000, len(keys)), "price": random.random(len(keys))}
    child = {"key": keys.take(picks if rows is None else rows), "amount": amounts}
    return Pair(pa.table(child), pa.table({"key": keys} | parent))


def sparse_keys(count: int = PARENTS) -> pa.Array:
    """Distinct random 63-bit integers."""
    return pa.array(np.random.default_rng(3).choice(2**63 - 1, count, replace=False))


def string_keys(count: int = PARENTS, prefix: str = "customer#", digits: int = 14) -> pa.Array:
    """Distinct strings of one length in random order, by default of 23 bytes."""
    numbers = np.random.default_rng(4).choice(10**digits, count, replace=False)
    padded = pc.utf8_lpad(pa.array(numbers).cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(prefix, padded, "")


def sparse(children: int = CHILDREN, parents: int = PARENTS) -> Pair:
    """Scattered children of parents with random 64-bit keys."""
    return keyed(sparse_keys(parents), children)


def strings(children: int = CHILDREN, parents: int = PARENTS) -> Pair:
    """Scattered children of parents with 23-byte keys."""
    return keyed(string_keys(parents), children)


def wide(pair: Pair, columns: int = 20) -> Pair:
    """Give the parent so many payload columns, integers and floats in turn."""
    random, rows = np.random.default_rng(5), pair.parent.num_rows
    payload = {
        f"c{i}": random.random(rows) if i % 2 else random.integers(0, 1000, rows)
        for i in range(columns)
    }
    return Pair(pair.child, pa.table({"key": pair.parent["key"]} | payload))


def as_pandas(table: pa.Table) -> Any:
    return table.to_pandas(split_blocks=True)


def as_polars(table: pa.Table) -> Any:
    return pl.from_arrow(table, rechunk=False)
