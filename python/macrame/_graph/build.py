"""A graph from a table of edges."""

import os

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame import _time
from macrame._checks import choice, flag
from macrame._columns import Pick
from macrame._edge_table import EdgeTable, node_table, unchecked_edge_table
from macrame._frames import Column, Table, owned_table
from macrame._graph.extras import NO_EXTRAS, Extras
from macrame._graph.kinds import check_prefixes, checked_kinds, prefixed
from macrame._graph.subgraph import Subgraph
from macrame._native import call
from macrame._take import take
from macrame.errors import InvalidTypeError, InvalidValueError


def from_edges(
    edges: Table,
    source: Pick = None,
    target: Pick = None,
    weight: Pick = None,
    edge_type: Pick = None,
    valid_from: Pick = None,
    valid_to: Pick = None,
    time: Pick = None,
    nodes: Table | Column | None = None,
    node_id: Pick = None,
    directed: bool = True,
    *,
    kinds: tuple[str, str] | None = None,
    invalid: str = "raise",
    tz: _time.Zone = None,
    time_unit: str | None = None,
) -> Subgraph:
    """Return the graph that has one edge for each row of a table or a list of tuples.

    Columns are picked by name or position. Unnamed, they are found in any letter case as
    source/src/from, target/dst/to, weight, edge_type, valid_from and valid_to; False stops that
    search. The other columns become edge attributes.

    Args:
        time: A column of instants, each the interval [t, t + 1 µs).
        nodes: Ids, or a table of ids and attributes, which may add isolated nodes.
        node_id: The id column of `nodes`; by default node, id or node_id.
        kinds: Names for the sources and the targets, which keep two id spaces apart.
        invalid: "drop" skips the rows that have a null id, a weight that is not finite or an
            empty interval, and lists them in `dropped`.
        tz: The zone of times that have none; by default UTC.
        time_unit: What numeric times count since 1970, such as "s".

    >>> from_edges([("a", "b", 2.5), ("b", "c", 1.0)], weight=2)
    <Subgraph: 3 nodes, 2 edges, directed, weighted>
    """
    if isinstance(edges, (str, os.PathLike)):
        raise InvalidTypeError(
            "edges must be a frame or a list of rows; for a file, use read_edges"
        )
    choice("invalid", invalid, ("raise", "drop"))
    picks = (source, target, weight, edge_type, valid_from, valid_to, time)
    table = unchecked_edge_table(edges, picks, tz, time_unit)
    # The core refuses bad ids and weights as it reads them, which spares a pass.
    if invalid == "drop" or table.valid_from is not None:
        table = table.checked(invalid)
    extras = _extras(table, kinds, tz, time_unit)
    ends = table[:2]
    if extras.kinds:
        ends = prefixed(table.source, extras.kinds[0]), prefixed(table.target, extras.kinds[1])
    ids = attributes = None
    if nodes is not None:
        ids, attributes = node_table(nodes, node_id)
    elif node_id is not None:
        raise InvalidValueError("node_id= picks a column of nodes=, which is not given")
    columns = (*ends, *table[2:5], _open_at_forever(table.valid_to), table.rows, ids)
    directed = flag("directed", directed)
    try:
        handle, node_rows = call("subgraph.from_columns", *columns, directed)
    except InvalidTypeError as error:
        where = f"columns {table.label('source')!r} and {table.label('target')!r}"
        error.args = (f"the ids in {where}{'' if ids is None else ' and in nodes='}: {error}",)
        raise
    except InvalidValueError:
        _blame_a_column(table)
        raise
    if attributes is not None:
        extras = extras._replace(node_attributes=take(attributes, node_rows))
    graph = Subgraph._make(handle, extras)
    if extras.kinds and ids is not None:
        check_prefixes(graph._ids, extras.kinds)
    return graph


def _open_at_forever(ends: pa.ChunkedArray | None) -> pa.ChunkedArray | None:
    """Read `FOREVER`, the last instant that there is, as an open end."""
    if ends is None:
        return None
    forever = pa.scalar(_time.LATEST, _time.TIMESTAMP)
    return pc.if_else(pc.equal(ends, forever), None, ends) if pc.max(ends) == forever else ends


def _blame_a_column(table: EdgeTable) -> None:
    try:
        table.checked("raise")
    except InvalidValueError as error:
        raise error from None


def _extras(table: EdgeTable, kinds: object, tz: _time.Zone, time_unit: str | None) -> Extras:
    weight_name = "weight" if table.weight is None else str(table.label("weight"))
    attributes, dropped = table.attributes, table.dropped
    if weight_name == "weight" and attributes is dropped is kinds is tz is time_unit is None:
        return NO_EXTRAS
    return Extras(
        edge_attributes=attributes if attributes is None or dropped else owned_table(attributes),
        dropped=None if dropped is None else pa.table({"row": dropped}),
        weight_name=weight_name,
        kinds=() if kinds is None else checked_kinds(kinds),
        tz=None if tz is None else _time.zone(tz),
        time_unit=_time.unit(time_unit),
    )
