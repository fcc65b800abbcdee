"""Building a link, and using one that is built, against doing the same from the keys.

Unless a row says otherwise, each of our runs gets a link of its own, so nothing that an
earlier run built is reused.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import macrame as mc
from bench.harness import Contender, case
from bench.inputs import tables
from bench.inputs.tables import Pair, as_pandas, as_polars
from bench.suites import join

PAYLOAD = ["count", "price"]
Contenders = dict[str, Contender]


def link_of(pair: Pair) -> mc.Link:
    return mc.Link.from_keys(pair.child["key"], pair.parent["key"])


def ours(
    pair: Pair, run: Callable[[mc.Link], Any], answer: Callable[[Any], Any] = np.asarray
) -> Contender:
    payload = link_of(pair).to_bytes()
    return Contender(run, answer, before=lambda: mc.Link.from_bytes(payload))


def database_of(**named: pa.Table) -> Any:
    """Return a DuckDB database with copies of the tables in its own storage."""
    database = duckdb.connect()
    for name, table in named.items():
        database.from_arrow(table).create(name)
    return database


def from_keys(pair: Pair) -> Contenders:
    """Peers find the parent row of each child."""
    child, parent = (table["key"] for table in pair)
    polars_child, polars_parent = (as_polars(table.select(["key"])) for table in pair)
    pandas_child, pandas_parent = (keys.to_pandas() for keys in (child, parent))
    numbered = polars_parent.with_row_index()
    return {
        "macrame": Contender(partial(link_of, pair), lambda k: k.forward_run(0, k.children)),
        "polars": Contender(
            lambda: polars_child.join(numbered, on="key", how="left", maintain_order="left"),
            lambda joined: joined["index"],
        ),
        "pandas": Contender(lambda: pd.Index(pandas_parent).get_indexer(pandas_child)),
        "pyarrow": Contender(lambda: pc.index_in(child, parent)),
    }


def take(pair: Pair) -> Contenders:
    """Peers join again."""

    def digest(taken: Any) -> Any:
        return join.digest(pa.table(taken).append_column("amount", pair.child["amount"]), PAYLOAD)

    payload = pair.parent.select(PAYLOAD)
    kinds = {"pandas": as_pandas(payload), "polars": as_polars(payload), "pyarrow": payload}
    peers = {name: c for name, c in join.contenders(pair).items() if "macrame" not in name}
    return peers | {
        f"macrame {kind}": ours(pair, partial(mc.Link.take, parent_data=frame), digest)
        for kind, frame in kinds.items()
    }


def take_in(library: str, pair: Pair) -> Contenders:
    """On small frames the cost is that of building one, so each library meets its own join."""
    return {name: c for name, c in take(pair).items() if name.endswith(library)}


def take_against_an_index(pair: Pair) -> Contenders:
    """Peers have kept the parent rows, at eight bytes a child."""
    payload, link = pair.parent.select(PAYLOAD), link_of(pair)
    index = np.array(link.forward_run(0, link.children))
    columns = [column.to_numpy() for column in payload.columns]
    frame, positions = as_polars(payload), as_polars(pa.table({"row": index.astype("u4")}))["row"]
    return {
        "macrame": ours(pair, lambda link: link.take(payload), lambda t: tuple(t.columns)),
        "numpy": Contender(lambda: tuple(column.take(index) for column in columns)),
        "polars": Contender(lambda: frame[positions], tuple),
    }


def children_of(pair: Pair, share: float = 0.01) -> Contenders:
    """Peers are handed the keys of the chosen parents, and find their children's rows."""
    mask = pa.array(np.random.default_rng(1).random(pair.parent.num_rows) < share)
    child, chosen = pair.child.select(["key"]), pair.parent.select(["key"]).filter(mask)
    numbered, polars_chosen = as_polars(child).with_row_index(), as_polars(chosen)
    is_chosen = pl.col("key").is_in(polars_chosen["key"].implode())
    pandas_keys, database = child["key"].to_pandas(), database_of(child=child, chosen=chosen)
    query = "SELECT child.rowid FROM child SEMI JOIN chosen USING (key)"
    return {
        "macrame": ours(pair, lambda link: link.children_of(mask)),
        "polars join": Contender(
            lambda: numbered.join(polars_chosen, on="key", how="semi")["index"], np.sort
        ),
        "polars is_in": Contender(lambda: numbered.lazy().filter(is_chosen).collect()["index"]),
        "duckdb": Contender(lambda: database.sql(query).to_arrow_table()[0], np.sort),
        "pandas": Contender(lambda: np.flatnonzero(pandas_keys.isin(chosen["key"].to_numpy()))),
    }


def children_through_the_adjacency(pair: Pair) -> Contenders:
    """Ours has been asked `backward` before, which is not timed."""
    contenders, link = children_of(pair), link_of(pair)
    link.backward(0)
    contenders["macrame"].before = lambda: link
    return contenders


def parents_of(pair: Pair, share: float = 0.1) -> Contenders:
    """Peers are handed the keys of the chosen children, and find their parents' rows."""
    mask = pa.array(np.random.default_rng(1).random(pair.child.num_rows) < share)
    parent, chosen = pair.parent.select(["key"]), pair.child.select(["key"]).filter(mask)
    numbered, polars_chosen = as_polars(parent).with_row_index(), as_polars(chosen)
    database = database_of(parent=parent, chosen=chosen)
    query = "SELECT parent.rowid FROM parent SEMI JOIN chosen USING (key)"
    return {
        "macrame": ours(pair, lambda link: link.parents_of(mask)),
        "polars": Contender(
            lambda: numbered.join(polars_chosen, on="key", how="semi")["index"], np.sort
        ),
        "duckdb": Contender(lambda: database.sql(query).to_arrow_table()[0], np.sort),
    }


def aggregate(pair: Pair, how: str = "sum") -> Contenders:
    """Peers group by the key, in any order; Polars is told if it is sorted."""
    child, link = pair.child, link_of(pair)
    pandas_child, polars_child = as_pandas(child), as_polars(child)
    if polars_child["key"].is_sorted():
        polars_child = polars_child.set_sorted("key")
    database, reduced = database_of(child=child), getattr(pl.col("amount"), how)()
    query = f"SELECT key, {how}(amount) FROM child GROUP BY key"
    present = np.flatnonzero(link.fan_out())
    in_key_order = present[np.argsort(pair.parent["key"].to_numpy()[present])]

    def by_key(groups: Any) -> Any:
        keys, values = pa.table(groups).columns
        return values.to_numpy()[np.argsort(keys.to_numpy())]

    frames = {"pandas": pandas_child, "polars": polars_child, "pyarrow": child}
    return {
        f"macrame {kind}": ours(
            pair,
            partial(mc.Link.aggregate, child_column=frame["amount"], how=how),
            lambda values: np.asarray(values)[in_key_order],
        )
        for kind, frame in frames.items()
    } | {
        "duckdb": Contender(lambda: database.sql(query).to_arrow_table(), by_key),
        "polars": Contender(lambda: polars_child.group_by("key").agg(reduced), by_key),
        "pandas": Contender(
            lambda: pandas_child.groupby("key", sort=False, as_index=False).agg(how), by_key
        ),
        "pyarrow": Contender(lambda: child.group_by("key").aggregate([("amount", how)]), by_key),
    }


def row(name: str, work: Callable[[Pair], Contenders], make: Callable[[], Pair], **options: Any):
    case(f"link/{name}", **options)(lambda: work(make()))


for form, make in ("monotone", tables.clustered), ("packed", tables.scattered):
    for scale, suffix in (1, form), (10, f"{form}, SF10"):
        tpch = partial(row, make=partial(make, scale), large=scale > 1)
        tpch(f"from_keys, {suffix}", from_keys)
        tpch(f"take against a join, {suffix}", take, goal=4)
        tpch(f"take against a cached index, {suffix}", take_against_an_index, goal=1)
        tpch(f"children of 1% of the parents, {suffix}", children_of, goal=10)
        tpch(f"sum per parent, {suffix}", aggregate, goal=3)
    row(f"children of half the parents, {form}", partial(children_of, share=0.5), make, large=True)
    row(f"parents of 10% of the children, {form}", parents_of, make)
    row(f"max per parent, {form}", partial(aggregate, how="max"), make, large=form == "packed")
    row(f"mean per parent, {form}", partial(aggregate, how="mean"), make, large=form != "packed")

row(
    "children of 1% of the parents, packed, adjacency built",
    children_through_the_adjacency,
    tables.scattered,
    goal=10,
)
row("from_keys, sparse 64-bit keys", from_keys, tables.sparse)
row("from_keys, 23-byte keys", from_keys, tables.strings, large=True)
row("sum per parent, skewed", aggregate, join.skewed, goal=3, large=True)
row("sum per parent, 1,000 rows", aggregate, partial(tables.sparse, 1000, 100), goal=1)
for library in "pandas", "polars", "pyarrow":
    small = partial(take_in, library), partial(tables.sparse, 1000, 100)
    row(f"take against a join, 1,000 rows, {library}", *small, goal=1)
