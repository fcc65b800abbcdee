"""The property graph, and its calls on one node or one edge.

Any check in Python would be a large share of their time, so they leave all to the core.
"""

# mypy: disable-error-code="no-any-return"

from collections.abc import Iterator
from typing import Any, Self

from macrame._checks import flag
from macrame._display import card, size_text
from macrame._documents import codec
from macrame._documents.codec import Document
from macrame._native import call
from macrame._property.search import Id, SearchMethods
from macrame._property.tables import TableMethods
from macrame.errors import InvalidTypeError, InvalidValueError, NumericOverflowError
lazy from macrame._graph import Subgraph

_SHOWN_EDGES = 5
_SHOWN_LABELS = 8


class PropertyGraph(SearchMethods, TableMethods):
    """A mutable directed multigraph with a document behind every node and edge.

    Ids are all integers or all strings, and labels are strings. A document is a dict of None,
    bool, int, float, str, bytes, datetime, date, lists and dicts; it is stored by value, so
    changing a dict afterwards changes nothing here. `incoming=False` halves the adjacency, and
    then `direction="in"` and `remove_node` raise.

    >>> g = PropertyGraph()
    >>> g.put_node("ada", {"born": 1815})
    True
    >>> e = g.link("ada", "charles", "KNOWS", {"since": 1833})
    >>> g.neighbors("ada"), g.node("ada"), g.edge(e)
    (['charles'], {'born': 1815}, {'since': 1833})
    """

    __slots__ = ()

    _KIND = "PropertyGraph"

    def __init__(self, incoming: bool = True) -> None:
        self._handle = call("property.new", flag("incoming", incoming))

    @classmethod
    def from_subgraph(
        cls, graph: Subgraph, label: str | None = None, incoming: bool = True
    ) -> PropertyGraph:
        """Return a mutable copy of a `Subgraph`, whose attributes become the documents.

        Every edge gets `label`, or without one its edge type. An undirected edge is linked once.
        """
        copied = cls(incoming)
        copied._add_subgraph(graph, label)
        return copied

    def put_node(self, id: Id, doc: Document | None = None) -> bool:
        """Give a node this document in place of any it had, and return whether it is new."""
        data = None if doc is None else codec.encode(doc)
        return call("property.put_node", self._handle, id, data)

    def node(self, id: Id) -> Document | None:
        """Return a copy of a node's document, or None if there is no such node."""
        data = call("property.node", self._handle, id)
        return codec.decode(data) if data else None if data is None else {}

    def has_node(self, id: Id) -> bool:
        """Return whether the node is there."""
        return call("property.has_node", self._handle, id)

    def remove_node(self, id: Id) -> bool:
        """Remove a node with its edges, and return whether it was there."""
        return call("property.remove_node", self._handle, id)

    def link(self, src: Id, dst: Id, label: str, doc: Document | None = None) -> int:
        """Add an edge and any missing end, and return its id. Linking twice makes two edges."""
        data = None if doc is None else codec.encode(doc)
        return call("property.link", self._handle, src, dst, label, data)

    def edge(self, e: int) -> Document:
        """Return a copy of an edge's document."""
        data = call("property.edge", self._handle, e)
        return codec.decode(data) if data else {}

    def ends(self, e: int) -> tuple[Id, Id, str]:
        """Return an edge's source, target and label."""
        return tuple(call("property.ends", self._handle, e))

    def has_edge(self, e: int) -> bool:
        """Return whether an id names an edge. That of a removed edge never does again."""
        return call("property.has_edge", self._handle, e)

    def put_edge(self, e: int, doc: Document | None) -> None:
        """Give an edge this document in place of the one it had."""
        call("property.put_edge", self._handle, e, None if doc is None else codec.encode(doc))

    def unlink(self, e: int) -> None:
        """Remove an edge, in constant time. Its ends stay."""
        call("property.unlink", self._handle, e)

    def neighbors(self, id: Id, label: str | None = None, direction: str = "out") -> list[Id]:
        """Return the far end of each "out", "in" or "both" edge; none if the node is unknown."""
        return call("property.neighbors", self._handle, id, label, direction)

    def edges_of(self, id: Id, label: str | None = None, direction: str = "out") -> list[int]:
        """Return the ids of the edges that lead to `neighbors`, in the same order."""
        return call("property.edges_of", self._handle, id, label, direction)

    def degree(self, id: Id, label: str | None = None, direction: str = "out") -> int:
        """Return the length of `neighbors`, without listing them."""
        return call("property.degree", self._handle, id, label, direction)

    def edges_between(self, src: Id, dst: Id, label: str | None = None) -> list[int]:
        """Return the ids of the edges from `src` to `dst`, ascending."""
        return call("property.edges_between", self._handle, src, dst, label)

    def node_count(self) -> int:
        """Return the number of nodes."""
        return call("property.node_count", self._handle)

    def edge_count(self, label: str | None = None) -> int:
        """Return the number of edges, or of those with a label."""
        return call("property.edge_count", self._handle, label)

    def labels(self) -> list[str]:
        """Return the labels that some edge has, sorted."""
        return call("property.labels", self._handle)

    @property
    def incoming(self) -> bool:
        """Whether the graph keeps the incoming edges of each node."""
        return call("property.incoming", self._handle)

    @property
    def nbytes(self) -> int:
        """The memory in use, with documents, indexes and gaps."""
        return call("property.nbytes", self._handle)

    def copy(self) -> Self:
        """Return an independent graph with the same ids, documents and indexes."""
        copied = object.__new__(type(self))
        copied._handle = call("property.copy", self._handle)
        return copied

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> PropertyGraph:
        return self.copy()

    def check(self) -> None:
        """Read the whole graph, and raise `InternalError` if its parts disagree."""
        call("property.check", self._handle)

    def __len__(self) -> int:
        return self.node_count()

    def __iter__(self) -> Iterator[Id]:
        """Yield the ids of the nodes that are there now."""
        return iter(self.nodes(fields=()).column(0).to_pylist())

    def __contains__(self, id: Any) -> bool:
        try:
            return self.has_node(id)
        except InvalidTypeError, InvalidValueError, NumericOverflowError:
            return False

    def __repr__(self) -> str:
        return (
            f"<PropertyGraph: {self.node_count():,} nodes, {self.edge_count():,} edges, "
            f"labels [{self._shown_labels()}]>"
        )

    def _repr_html_(self) -> str:
        edges = self.edge_count()
        facts = {"nodes": self.node_count(), "edges": edges, "labels": self._shown_labels()}
        facts |= {f"{part} indexed by": p for part, p in self.indexes().items() if p}
        facts["memory"] = size_text(self.nbytes)
        rows: list[tuple[Any, ...]] = [
            (*row, codec.decode(data) if data else {})
            for *row, data in call("property.first_edges", self._handle, _SHOWN_EDGES)
        ]
        header = ("edge", "source", "target", "label", "document")
        return card("PropertyGraph", facts, header, rows, edges)

    def _shown_labels(self) -> str:
        labels = self.labels()
        shown = ", ".join(f"{label!r:.40}" for label in labels[:_SHOWN_LABELS])
        return shown + ", …" * (len(labels) > _SHOWN_LABELS)
