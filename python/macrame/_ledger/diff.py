"""How the edges of two graphs differ."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._checks import one_or_many
from macrame._documents.fields import table_to_documents
from macrame._frames import column_index
from macrame._graph import Subgraph
from macrame._native import call
from macrame._take import take
from macrame.errors import InvalidTypeError

_IDENTITY = ("source", "target", "edge_type", "row")
_TIMES = ("valid_from", "valid_to")
_IN_THE_CORE = ("weight", *_TIMES)
_WHOLE = pa.decimal128(20, 0)  # holds any integer


def diff(g1: Subgraph, g2: Subgraph, compare: str | Iterable[str] | None = None) -> pa.Table:
    """Return the edges that were added, removed or changed from `g1` to `g2`.

    Edges are matched by (source, target, type), as multisets: equal ones cancel, and the rest
    are paired as changed for as long as both graphs have some. `compare` names the columns that
    count. By default they are the weight, all attributes, and the interval if both graphs have one.

    The columns are `change`, `source`, `target` and `edge_type`, then each compared column and
    `row`, with the suffixes `_before` and `_after`.

    >>> import macrame as mc
    >>> old = mc.from_edges([("a", "b", 1), ("b", "c", 2)], weight=2)
    >>> new = mc.from_edges([("a", "b", 5), ("c", "d", 2)], weight=2)
    >>> mc.diff(old, new).select(["change", "source", "weight_after"]).to_pydict()["change"]
    ['changed', 'removed', 'added']
    """
    if not isinstance(g1, Subgraph) or not isinstance(g2, Subgraph):
        raise InvalidTypeError(f"diff takes two graphs, not {type(g1)} and {type(g2)}")
    tables = _with_weights(g1.edges(), g2.edges())
    names = _compared(tables, compare)
    further = [name for name in names if name not in _IN_THE_CORE]
    sources, targets, types, before, after = call(
        "ledger.diff",
        g1._handle,
        g2._handle,
        *(name in names for name in _IN_THE_CORE),
        _documents(tables, further) if further else None,
    )
    change = pc.if_else(
        before.is_null(), "added", pc.if_else(after.is_null(), "removed", "changed")
    )
    columns = {"change": change, "source": sources, "target": targets}
    if types is not None:
        columns["edge_type"] = types
    for name in [*names, "row"]:
        for table, edges, suffix in zip(tables, (before, after), ("before", "after"), strict=True):
            columns[f"{name}_{suffix}"] = take(_column(table, name), edges)
    return pa.table(columns)


def _with_weights(*tables: pa.Table) -> list[pa.Table]:
    """If one graph has weights, the edges of the other weigh 1."""
    if not any("weight" in table.column_names for table in tables):
        return list(tables)
    return [
        t if "weight" in t.column_names else t.append_column("weight", pa.repeat(1.0, len(t)))
        for t in tables
    ]


def _compared(tables: list[pa.Table], compare: str | Iterable[str] | None) -> list[str]:
    first, second = (table.column_names for table in tables)
    known = [name for name in dict.fromkeys(first + second) if name not in _IDENTITY]
    if compare is None:
        return [name for name in known if name not in _TIMES or (name in first and name in second)]
    return [known[column_index(known, name, "compare")] for name in one_or_many(compare)]


def _column(table: pa.Table, name: str) -> Any:
    return table[name] if name in table.column_names else pa.chunked_array([pa.nulls(len(table))])


def _documents(tables: list[pa.Table], names: list[str]) -> pa.ChunkedArray:
    """Return a document for each edge of both graphs, equal where the named columns are."""
    pairs = [pair for name in names for pair in _comparable([_column(t, name) for t in tables])]
    keys = [str(place) for place in range(len(pairs))]
    sides = [pa.table(list(columns), names=keys) for columns in zip(*pairs, strict=True)]
    return pa.chunked_array([table_to_documents(side) for side in sides])


def _comparable(pair: list[pa.ChunkedArray]) -> Iterator[list[pa.ChunkedArray]]:
    """Yield pairs of columns that documents hold in full, and that differ where these two do."""
    if any(_is_in_nanoseconds(cells) for cells in pair):
        yield [_nanoseconds(cells) for cells in pair]
    if any(map(_is_compared_as_text, pair)):
        pair = [cells.cast(_WHOLE) if pa.types.is_integer(cells.type) else cells for cells in pair]
        with contextlib.suppress(pa.ArrowException):  # what has no type in common differs
            schemas = [pa.schema({"cells": cells.type}) for cells in pair]
            common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            pair = [cells.cast(common) for cells in pair]
    yield [cells.cast(pa.string()) if _is_compared_as_text(cells) else cells for cells in pair]


def _is_in_nanoseconds(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_timestamp(cells.type) and cells.type.unit == "ns")


def _nanoseconds(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return what a document floors away of each time, or null if that is nothing."""
    if not _is_in_nanoseconds(cells):
        return pa.chunked_array([pa.nulls(len(cells))])
    rest = pc.nanosecond(cells.cast(pa.timestamp("ns")))
    return pc.if_else(pc.equal(rest, 0), None, rest)


def _is_compared_as_text(cells: pa.ChunkedArray) -> bool:
    tests = (pa.types.is_decimal, pa.types.is_time, pa.types.is_duration)
    return any(test(cells.type) for test in tests)
