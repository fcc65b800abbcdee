"""Many nodes and edges at once, through Arrow."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from macrame import _columns
from macrame._checks import flag, integer, one_or_many
from macrame._columns import Pick
from macrame._documents.fields import assemble, flatten
from macrame._edge_table import node_table
from macrame._frames import Column, Table, as_column, column_index
from macrame._graph import Subgraph
from macrame._keys import id_column, key_column
from macrame._native import call
from macrame._property.search import Id
from macrame._stored import Stored
from macrame.errors import InvalidTypeError, MissingColumnError


class TableMethods(Stored):
    __slots__ = ()

    def add_nodes(self, table: Table | Column, id: Pick = None) -> None:
        """`put_node` for each row: the column `id` names it, and the others are its document.

        Nulls are left out of the documents. An id may not repeat within the table.
        """
        ids, fields = node_table(table, id)
        call("property.add_nodes", self._handle, ids, flatten(fields))

    def add_edges(
        self, table: Table, source: Pick = None, target: Pick = None, label: Pick = None
    ) -> pa.Array:
        """`link` for each row, and return the ids of the edges.

        `label` is a column, or else the label of every edge. The other columns are the documents.

        >>> import macrame as mc
        >>> g = mc.PropertyGraph()
        >>> ids = g.add_edges({"source": [1, 1], "target": [2, 3], "km": [4.5, None]}, label="ROAD")
        >>> [g.edge(e) for e in ids.to_pylist()]
        [{'km': 4.5}, {}]
        """
        if isinstance(table, (list, tuple)) and not table:
            return pa.array([], pa.int64())
        names, columns = _columns.labelled_columns(table, "the edges")
        at = _label_position(names, label)
        roles = _columns.edge_roles(names, (source, target, False, at, False, False, False), False)
        sources, targets = (key_column(columns[i], f"column {names[i]!r}") for i in roles[:2])
        labels = label if at is False else as_column(columns[at], f"column {names[at]!r}")
        fields = _columns.other_columns(names, columns, roles.others)
        _columns.check_lengths([sources, targets, fields, None if at is False else labels])
        return call("property.add_edges", self._handle, sources, targets, labels, flatten(fields))

    def nodes(self, fields: str | Iterable[str] | None = None) -> pa.Table:
        """Return the column `id`, then one for each of the documents' `fields`, by default all."""
        ids, documents = call("property.nodes", self._handle, _names("fields", fields))
        return _table({"id": ids}, assemble(documents))

    def edges(
        self, labels: str | Iterable[str] | None = None, fields: str | Iterable[str] | None = None
    ) -> pa.Table:
        """Return the columns `edge`, `source`, `target` and `label`, then the documents' fields."""
        edges, sources, targets, codes, names, documents = call(
            "property.edges", self._handle, _names("labels", labels), _names("fields", fields)
        )
        label = pa.DictionaryArray.from_arrays(codes, pa.array(names, pa.string()), safe=False)
        own = {"edge": edges, "source": sources, "target": targets, "label": label}
        return _table(own, assemble(documents))

    def hop(
        self,
        ids: Column | Iterable[Id],
        label: str | None = None,
        direction: str = "out",
        hops: int = 1,
    ) -> pa.Array:
        """Return the distinct nodes one edge away from any of `ids`, in the order of `nodes()`.

        `hops=2` is `hop(hop(ids))`, and so on. Unknown ids lead nowhere.
        """
        frontier = id_column([ids] if isinstance(ids, (int, str)) else ids)
        hops = integer("hops", hops)
        return call("property.hop", self._handle, frontier, label, direction, hops)

    def snapshot(
        self,
        labels: str | Iterable[str] | None = None,
        weight: str | None = None,
        documents: bool = True,
    ) -> Subgraph:
        """Return an immutable copy for the algorithms: every node, and the edges of `labels`.

        `weight` is the path of a number that each of those edges must have. Labels become edge
        types, the attribute `edge` holds the edges' ids, and the `documents` ride along too.
        """
        handle, node_fields, edge_fields = call(
            "property.snapshot",
            self._handle,
            _names("labels", labels),
            None if weight is False else weight,  # type: ignore[comparison-overlap]
            flag("documents", documents),
        )
        of_nodes, of_edges = assemble(node_fields), assemble(edge_fields)
        if weight == "weight":
            of_edges.pop("weight", None)
        of_edges = _renamed(of_edges, taken=["edge"])
        nodes, edges = (pa.table(fields) if fields else None for fields in (of_nodes, of_edges))
        return Subgraph._wrap(handle, nodes, edges)

    def _add_subgraph(self, graph: Subgraph, label: str | None) -> None:
        if not isinstance(graph, Subgraph):
            raise InvalidTypeError(f"expected a Subgraph, not {type(graph).__name__}")
        edges, attributes = graph.edges(), graph._edge_attributes()
        own = dict(zip(edges.column_names, edges.columns[: -len(attributes) - 1], strict=False))
        if label is None and "edge_type" not in own:
            raise MissingColumnError(
                "the graph has no edge types; name the label of its edges with label=",
                column="edge_type",
                columns=edges.column_names,
            )
        ends = own.pop("source"), own.pop("target")
        labels = own.pop("edge_type") if label is None else label
        fields = _fields([*own.items(), *attributes[_is_snapshot(graph) :]])
        call("property.add_nodes", self._handle, graph._ids, _fields(graph._node_attributes()))
        call("property.add_edges", self._handle, *ends, labels, fields)


def _fields(named: Iterable[tuple[str, Any]]) -> list[Any]:
    """Return columns as the core's fields. A name that repeats gets the suffix "_input"."""
    columns: dict[str, Any] = {}
    for name, cells in named:
        while name in columns:
            name += "_input"
        columns[name] = cells
    return flatten(pa.table(columns))


def _is_snapshot(graph: Subgraph) -> bool:
    """Tell the column `edge` that `snapshot` keeps in the core from a user's of that name."""
    return bool(call("subgraph.edge_attributes", graph._handle)[:1] == ["edge"])


def _label_position(names: tuple[Any, ...], label: Pick) -> int:
    """Return the position of the column of labels, or False if `label` is the label itself."""
    if isinstance(label, str) and label not in names:
        return False
    if label is not None:
        return column_index(list(names), label, "label")
    for role in ("label", "edge_type"):
        if (found := _columns.find(names, role)) is not None:
            return found
    raise MissingColumnError(
        f"no column is named label or edge_type; pass one of {list(names)} as label=, or the "
        "label of all the edges",
        column="label",
        columns=list(names),
    )


def _names(argument: str, names: str | Iterable[str] | None) -> list[str] | None:
    if names is None:
        return None
    listed = one_or_many(names)
    if not all(isinstance(name, str) for name in listed):
        raise InvalidTypeError(f"{argument} must be a string or a list of strings")
    return listed


def _renamed(fields: dict[str, pa.Array], taken: Iterable[str]) -> dict[str, pa.Array]:
    """Put "doc." before the name of a field that is taken."""
    names = {name: name for name in fields}
    for name in names.keys() & set(taken):
        while names[name] in fields:
            names[name] = f"doc.{names[name]}"
    return {names[name]: cells for name, cells in fields.items()}


def _table(own: dict[str, pa.Array], fields: dict[str, pa.Array]) -> pa.Table:
    return pa.table(own | _renamed(fields, taken=own))
