"""The public class, put together from its groups of methods."""

import pyarrow as pa

from macrame._display import card, size_text
from macrame._graph.accessors import AccessorMethods
from macrame._graph.exports import ExportMethods
from macrame._graph.structure import StructureMethods
from macrame._graph.views import ViewMethods
from macrame._graph.write_back import WriteBackMethods
from macrame._native import call
from macrame.errors import InvalidTypeError

_SHOWN_EDGES = 5


class Subgraph(AccessorMethods, ViewMethods, StructureMethods, ExportMethods, WriteBackMethods):
    """An immutable multigraph over the user's own ids.

    Nodes are in ascending id order, and both ends of every edge are nodes. `from_edges`,
    `read_edges`, `PropertyGraph.snapshot` and `Database.load_subgraph` make one.
    """

    __slots__ = ()

    def __init__(self, *_: object, **__: object) -> None:
        raise InvalidTypeError("make a Subgraph with macrame.from_edges or macrame.read_edges")

    def _traits(self) -> str:
        _, _, directed, weighted, timed = call("subgraph.shape", self._handle)
        traits = ["directed" if directed else "undirected"]
        return ", ".join(traits + ["weighted"] * weighted + ["timed"] * timed)

    def __repr__(self) -> str:
        nodes, edges = self.node_count(), self.edge_count()
        counts = f"{nodes:,} node{'s' * (nodes != 1)}, {edges:,} edge{'s' * (edges != 1)}"
        return f"<Subgraph: {counts}, {self._traits()}>"

    def _repr_html_(self) -> str:
        count = self.edge_count()
        facts = {
            "nodes": self.node_count(),
            "edges": count,
            "kind": self._traits(),
            "size": size_text(self.estimated_bytes()),
        }
        if len(self.dropped):
            facts["dropped rows"] = len(self.dropped)
        head = self._edge_rows(pa.array(range(min(count, _SHOWN_EDGES)), pa.uint32()))
        rows = [row.values() for row in head.to_pylist()]
        return card("Subgraph", facts, head.column_names, rows, count)
