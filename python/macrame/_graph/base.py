"""What every group of the graph's methods builds on."""

import bisect
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import pyarrow as pa

from macrame._edge_table import bad_weights, weight_column
from macrame._frames import Column, column_index
from macrame._frames.kinds import without_views
from macrame._graph.extras import NO_EXTRAS, Extras
from macrame._graph.kinds import prefixed
from macrame._keys import id_column, key_in, key_out
from macrame._native import Handle, call
from macrame._stored import Stored
from macrame._take import take
from macrame.errors import InvalidTypeError, InvalidValueError, NodeNotFoundError

type Weight = str | bool | None
"""None for the graph's own weights, False for none, or the name of another edge column."""


type _Named = list[tuple[str, Any]]

_SINGLE_IDS = (int, str, bytes, bytearray, memoryview)


class GraphBase(Stored):
    """A graph of the core, with the translation between ids and node numbers."""

    __slots__ = ("_extras", "_known_ids", "_reweighted")

    _KIND: ClassVar[str] = "Subgraph"
    _extras: Extras
    _known_ids: pa.Array | None
    _reweighted: dict[str, Handle | None]

    @classmethod
    def _make(cls, handle: Handle, extras: Extras = NO_EXTRAS) -> Self:
        graph = object.__new__(cls)
        graph._handle, graph._extras, graph._known_ids = handle, extras, None
        graph._reweighted = {}
        return graph

    @classmethod
    def _wrap(
        cls,
        handle: Handle,
        node_attributes: pa.Table | None = None,
        edge_attributes: pa.Table | None = None,
        charged: bool = True,
    ) -> Self:
        """Return the graph of a handle, with further columns in node and in edge order."""
        if node_attributes is None and edge_attributes is None:
            return cls._make(handle)
        return cls._make(handle, Extras(node_attributes, edge_attributes, charged=charged))

    def _attachment(self) -> Any:
        return self._extras.encode()

    @classmethod
    def _restore(cls, handle: Handle, attachment: pa.Buffer) -> Self:
        nodes, edges, *_ = call("subgraph.shape", handle)
        return cls._make(handle, Extras.decode(attachment, nodes, edges))

    def node_count(self) -> int:
        """Return the number of nodes."""
        return int(call("subgraph.shape", self._handle)[0])

    def edge_count(self) -> int:
        """Return the number of edges; an undirected one counts once."""
        return int(call("subgraph.shape", self._handle)[1])

    @property
    def directed(self) -> bool:
        """Whether the edges have a direction."""
        return bool(call("subgraph.shape", self._handle)[2])

    @property
    def weighted(self) -> bool:
        """Whether the edges were given weights; if not, each weighs 1."""
        return bool(call("subgraph.shape", self._handle)[3])

    def nodes(self) -> pa.Table:
        """Return the column `node`, ascending, and the node attributes.

        A ledger's `content` is a column only if it was loaded, so that writing the table back
        does not clear it.
        """
        return _joined([("node", self._ids)], self._node_attributes(unloaded=False), [])

    def edges(self) -> pa.Table:
        """Return the edges in input order.

        The columns are `source` and `target`; `edge_type`, `weight`, `valid_from` and `valid_to`
        if the graph has them; the attributes; and `row`, the position in the first input.
        """
        return self._edge_rows()

    @property
    def _ids(self) -> pa.Array:
        """The ids in node order."""
        if self._known_ids is None:
            self._known_ids = call("subgraph.ids", self._handle)
        return self._known_ids

    def _find(self, node: Any) -> int | None:
        number: int | None = call("subgraph.find", self._handle, key_in(node))
        return number

    def _number(self, node: Any) -> int:
        """Return the number of a node that must be there."""
        number = self._find(node)
        if number is None:
            raise self._not_found(node)
        return number

    def _not_found(self, node: Any) -> NodeNotFoundError:
        hint = f"; its ids are like {self._ids[0].as_py()!r}" if len(self._ids) else ""
        return NodeNotFoundError(f"the graph has no node {node!r}{hint}", node=node)

    def _numbers(self, nodes: Column | Iterable[Any]) -> pa.Array:
        """Return the uint32 numbers of nodes that must all be there."""
        ids = id_column(nodes)
        numbers = call("subgraph.lookup", self._handle, ids)
        if numbers.null_count:
            raise self._not_found(ids[numbers.is_null().index(True).as_py()].as_py())
        return numbers

    def _several(self, nodes: Any) -> pa.Array:
        """Like `_numbers`, but one id stands for a list of it."""
        if is_several(nodes):
            return self._numbers(nodes)
        return pa.array([self._number(nodes)], pa.uint32())

    def _python_ids(self, ids: list[Any]) -> list[Any]:
        """Return the ids that the core listed, of which only times need converting."""
        if ids and type(ids[0]) is list:
            return [key_out(time, self._ids.type) for time in ids]
        return ids

    def _lookup(self, nodes: Column | Iterable[Any], kind: str | None = None) -> pa.Array:
        """Return uint32 node numbers, null where absent. With `kind` the ids come bare."""
        ids = id_column(nodes)
        if kind is not None:
            ids = prefixed(ids, self._kind(kind))
        return call("subgraph.lookup", self._handle, ids)

    def _kind(self, kind: str) -> str:
        if kind not in self._extras.kinds:
            has = (
                f"its kinds are {self._extras.kinds}" if self._extras.kinds else "it has no kinds="
            )
            raise InvalidValueError(f"the graph has no kind {kind!r}; {has}", value=kind)
        return kind

    def _kind_range(self, kind: str) -> tuple[int, int]:
        """Return the first node number of a kind, and the one past its last."""
        first, end = (  # ";" follows ":"
            bisect.bisect_left(self._ids, self._kind(kind) + mark, key=lambda cell: cell.as_py())
            for mark in ":;"
        )
        return first, end

    def _weighting(self, weight: Weight) -> Any:
        """Return the argument that the core takes for `weight=`."""
        if weight is None or isinstance(weight, bool):
            return weight
        if not isinstance(weight, str):
            raise InvalidTypeError(f"weight must be a column's name or False, not {weight!r}")
        if weight not in self._reweighted:
            self._reweighted[weight] = self._reweigh(weight)
        return self._reweighted[weight]

    def _reweigh(self, weight: str) -> Handle | None:
        """Return this graph with a column as its weights, or None if it is that already."""
        attributes = self._edge_attributes()
        names = [name for name, _ in attributes]
        if weight not in names:
            if self.weighted and weight in ("weight", self._extras.weight_name):
                return None
            names = self._edge_rows([]).column_names[-1 - len(names) : -1]  # with "_input"
            names += [self._extras.weight_name] * self.weighted
        weights = weight_column(attributes[column_index(names, weight, "weight")][1], weight)
        if (bad := bad_weights(weights)) is not None:
            edge = bad.index(True).as_py()
            row, value = self._edge_rows([edge])["row"][0].as_py(), weights[edge].as_py()
            raise InvalidValueError(
                f"column {weight!r} holds {'null' if value is None else value} in row {row}, "
                "which is no finite weight; remove such edges with filter_edges",
                column=weight,
                row=row,
                value=value,
            )
        handle: Handle = call("subgraph.reweighted", self._handle, weights)
        return handle

    def _edge_weights(self, weight: Weight = None) -> pa.Array | None:
        """Return float64 weights by edge, or None if there are none."""
        weighting = self._weighting(weight)
        if weighting is False:
            return None
        weighted = weighting if isinstance(weighting, Handle) else self._handle
        return call("subgraph.edge_weights", weighted)

    def _edge_ends(self) -> tuple[pa.Array, pa.Array]:
        """Return the node numbers of the sources and of the targets, by edge."""
        sources, targets = call("subgraph.edge_ends", self._handle)
        return sources, targets

    def _node_attributes(self, unloaded: bool = True) -> _Named:
        """The core marks an attribute that was not loaded with Arrow's null type."""
        own = _named(call("subgraph.node_attributes", self._handle))
        own = [(name, cells) for name, cells in own if unloaded or cells.type != pa.null()]
        return _attributes(own, self._extras.node_attributes)

    def _edge_attributes(self) -> _Named:
        own = _named(call("subgraph.edge_attributes", self._handle))
        return _attributes(own, self._extras.edge_attributes)

    def _edge_rows(self, edge_numbers: Column | None = None) -> pa.Table:
        """Return the rows of `edges()` with the given numbers, in that order."""
        attributes = self._edge_attributes()
        if edge_numbers is not None:
            edge_numbers = _as_numbers(edge_numbers)
            attributes = [(name, take(cells, edge_numbers)) for name, cells in attributes]
        *own, row = _named(call("subgraph.edge_table", self._handle, edge_numbers))
        return _joined(own, attributes, [row])

    def _keep_edges(self, ascending: Column) -> Self:
        """Return the graph of the same nodes and the numbered edges."""
        edges = _as_numbers(ascending)
        return self._cut(call("subgraph.keep_edges", self._handle, edges), None, edges)

    def _cut(self, handle: Handle, nodes: pa.Array | None, edges: pa.Array | None) -> Self:
        """Wrap a view, given the numbers that its nodes and edges have here; None is all."""
        extras = self._extras
        if nodes is not None and extras.node_attributes is not None:
            extras = extras._replace(node_attributes=take(extras.node_attributes, nodes))
        if edges is not None and extras.edge_attributes is not None:
            extras = extras._replace(edge_attributes=take(extras.edge_attributes, edges))
        return self._make(handle, extras)


def is_several(nodes: Any) -> bool:
    """Tell a collection of ids from one id."""
    return not isinstance(nodes, _SINGLE_IDS) and isinstance(nodes, Iterable)


def _as_numbers(numbers: Column) -> Any:
    if isinstance(numbers, list):
        return pa.array(numbers, pa.uint32())
    return numbers if numbers.type == pa.uint32() else numbers.cast(pa.uint32())


def _named(flat: list[Any]) -> _Named:
    return list(zip(flat[::2], flat[1::2], strict=True))


def _attributes(own: _Named, further: pa.Table | None) -> _Named:
    """Return the core's attributes, less those it only counts, and then Python's."""
    shown = [pair for pair in own if not pair[0].startswith("\0")]
    if further is not None:
        shown += zip(further.column_names, further.columns, strict=True)
    return shown


def _joined(before: _Named, attributes: _Named, after: _Named) -> pa.Table:
    """Return one table. An attribute whose name is taken gets the suffix "_input"."""
    columns = dict(before)
    for name, cells in attributes:
        while name in columns or any(name == taken for taken, _ in after):
            name += "_input"
        # pyarrow can neither filter nor sort the views in which Polars keeps text.
        plain = without_views(cells.type)
        columns[name] = cells if plain == cells.type else cells.cast(plain)
    return pa.table(columns | dict(after))
