"""What every format writes of a graph, in a form that reads back the same."""

import pyarrow as pa

from macrame import _columns
from macrame._files.shape import loosely
from macrame._graph import Subgraph

_FOUND_ROLES = ("source", "target", "weight", "edge_type", "valid_from", "valid_to")


def edges_of(graph: Subgraph) -> pa.Table:
    """Return the edges without `row`, since a file has its own order.

    An attribute that a reader would give a role, such as a "weight" that is not the graph's, gets
    an underscore after its name.
    """
    edges = graph.edges()
    names = edges.column_names[:-1]
    for i in range(len(names) - len(graph._edge_attributes()), len(names)):
        if any(_columns.find([loosely(names[i])], role) is not None for role in _FOUND_ROLES):
            while names[i] in edges.column_names:
                names[i] += "_"
    return pa.table(edges.columns[:-1], names=names)
