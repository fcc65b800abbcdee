"""One-shot joins: nothing is built beforehand, and each library works on its own frames."""

from collections.abc import Callable
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import macrame as mc
from bench.harness import Contender, case
from bench.inputs import awkward, tables
from bench.inputs.tables import Pair
from macrame._frames import as_table
from macrame._take import take

_SQL = {"left": "LEFT", "inner": "INNER", "semi": "SEMI", "anti": "ANTI"}
_ARROW = {"left": "left outer", "inner": "inner", "semi": "left semi", "anti": "left anti"}


def digest(result: Any, payload: list[str]) -> tuple[float, ...]:
    """Sum up a join whatever its row order, tying a sample of the payload to its children."""
    table = as_table(result).select(["amount", *payload])
    amounts = table["amount"].to_numpy()
    picked = np.flatnonzero(amounts.view(np.uint64) % 61 == 0)
    sums = []
    for name in payload:
        values = take(table[name], picked)
        if not pa.types.is_primitive(values.type):
            values = pc.binary_length(values.cast(pa.large_string()))
        sums.append(float(np.nansum(values.to_numpy() * amounts[picked])))
    return (float(table.num_rows), *sums)


def contenders(pair: Pair, how: str = "left", calls: int = 1) -> dict[str, Contender]:
    """Peers may return the rows in any order, which macrame does not."""
    child, parent = pair
    on = [name for name in parent.column_names if name.startswith("key")]
    filters = how in ("semi", "anti")
    payload = [] if filters else [name for name in parent.column_names if name not in on]
    pandas_child, pandas_parent = map(tables.as_pandas, pair)
    polars_child, polars_parent = map(tables.as_polars, pair)
    database = duckdb.connect()
    database.register("child", child.to_reader(122_880).read_all())  # a batch a task
    database.register("parent", parent)
    query = f"SELECT * FROM child {_SQL[how]} JOIN parent USING ({', '.join(on)})"

    def with_pandas() -> Any:
        if filters:
            return pandas_child[pandas_child["key"].isin(pandas_parent["key"]) == (how == "semi")]
        return pandas_child.merge(pandas_parent, on=on, how=how)

    runs: dict[str, Callable[[], Any]] = {
        "macrame pandas": lambda: mc.join(pandas_child, pandas_parent, on, how),
        "macrame polars": lambda: mc.join(polars_child, polars_parent, on, how),
        "macrame pyarrow": lambda: mc.join(child, parent, on, how),
        "pandas": with_pandas,
        "polars": lambda: polars_child.join(polars_parent, on=on, how=how),
        "pyarrow": lambda: child.join(parent, on, join_type=_ARROW[how]),
        "duckdb": lambda: database.sql(query).to_arrow_table(),
    }
    return {
        name: Contender(_repeated(run, calls), lambda result: digest(result, payload))
        for name, run in runs.items()
    }


def _repeated(run: Callable[[], Any], calls: int) -> Callable[[], Any]:
    def repeat() -> Any:
        for _ in range(calls - 1):
            run()
        return run()

    return repeat


def row(work: str, make: Callable[[], Pair], how: str = "left", **options: Any) -> None:
    case(f"join/{work}", **options)(lambda: contenders(make(), how))


def small_row(work: str, make: Callable[[], Pair], library: str, goal: float | None) -> None:
    """On small frames the cost is that of building one, so each library meets its own join."""
    calls, names = 20, (library, f"macrame {library}")
    case(f"join/1,000 rows, {work}, {library}", goal=goal, calls=calls)(
        lambda: {n: c for n, c in contenders(make(), calls=calls).items() if n in names}
    )


def half_matched() -> Pair:
    child, parent = tables.sparse()
    return Pair(child, parent.slice(0, parent.num_rows // 2))


def skewed() -> Pair:
    ranks = np.random.default_rng(6).zipf(1.2, tables.CHILDREN) % tables.PARENTS
    return tables.keyed(tables.sparse_keys(), rows=ranks)


def both_sorted() -> Pair:
    keys = tables.sparse_keys(1_500_000).sort()
    return tables.keyed(
        keys, rows=np.sort(np.random.default_rng(7).integers(0, len(keys), 6_000_000))
    )


def many_chunks() -> Pair:
    return Pair(*(pa.Table.from_batches(table.to_batches(2000)) for table in tables.sparse()))


def many_nulls() -> Pair:
    random = np.random.default_rng(8)
    rows = random.integers(0, tables.PARENTS, tables.CHILDREN)
    keys = pa.array(random.choice(2**52, tables.PARENTS, replace=False))  # exact in pandas' floats
    return tables.keyed(keys, rows=pa.array(rows, mask=random.random(len(rows)) < 0.5))


def categorical() -> Pair:
    keys = tables.string_keys()
    return tables.keyed(pa.DictionaryArray.from_arrays(np.arange(len(keys), dtype="i4"), keys))


def awkward_strings() -> Pair:
    """Skewed keys of which a third is null, beside two more columns of text, in 50 chunks."""
    data = awkward.tables(3_000_000, text=True, seed=9)
    child = data.edges.rename_columns({"owner": "key", "weight": "amount"})
    return Pair(child, data.nodes.rename_columns({"id": "key"}))


row("clustered integer key, TPC-H SF1", tables.clustered, memory=True)
row("scattered integer key, TPC-H SF1", tables.scattered)
row("sparse 64-bit key", tables.sparse)
row("23-byte string key", tables.strings)
row("20 payload columns", lambda: tables.wide(tables.sparse(2_000_000)))
row("string payloads", lambda: tables.scattered(payload=("name", "brand")))
row("inner, half matched", half_matched, "inner")
for library, goal in (("pandas", 1), ("polars", None), ("pyarrow", None)):
    small_row("integer key", lambda: tables.sparse(1000, 100), library, goal)
    small_row("string key", lambda: tables.strings(1000, 100), library, goal)

for name, make, how in [
    ("clustered integer key, TPC-H SF10", lambda: tables.clustered(10), "left"),
    ("scattered integer key, TPC-H SF10", lambda: tables.scattered(10), "left"),
    ("two-column key, TPC-H SF1", tables.composite, "left"),
    ("semi, half matched", half_matched, "semi"),
    ("anti, half matched", half_matched, "anti"),
    ("skewed", skewed, "left"),
    ("sorted sparse keys", both_sorted, "left"),
    ("3,000 chunks", many_chunks, "left"),
    ("half the keys null", many_nulls, "left"),
    ("as many parents as children", lambda: tables.sparse(3_000_000, 3_000_000), "left"),
    (
        "strides of 2^32",
        lambda: tables.keyed(pa.array(np.arange(tables.PARENTS)[::-1] << 32)),
        "left",
    ),
    ("6-byte string key", lambda: tables.keyed(tables.string_keys(prefix="", digits=6)), "left"),
    (
        "120-byte string key",
        lambda: tables.keyed(tables.string_keys(prefix="/" * 106), 2_000_000),
        "left",
    ),
    ("categorical key", categorical, "left"),
    *(
        (f"{how}, chunks of long strings", awkward_strings, how)
        for how in ("left", "inner", "anti")
    ),
]:
    row(name, make, how, large=True)
