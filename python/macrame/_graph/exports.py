"""A graph as a file, as another library's object and as a picture.

The packages that do this build on the graph, so each is imported when its method is called.
"""

from typing import Any, cast

import pyarrow as pa

from macrame._checks import PathLike, integer
from macrame._graph.base import GraphBase, Weight
from macrame._native import call
lazy from macrame._files.write import write
lazy from macrame._graph.subgraph import Subgraph
lazy from macrame._interop.networkx import to_networkx
lazy from macrame._interop.scipy import to_scipy
lazy from macrame._plot import require_matplotlib
lazy from macrame._plot.graph import plot_graph
lazy from macrame._plot.scene import scene_of


class ExportMethods(GraphBase):
    __slots__ = ()

    def write(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        renumber: bool = False,
        drop_isolated: bool = False,
    ) -> None:
        """Write a file for other programs, or for `read_edges`, replacing any old one atomically.

        The name gives the format and the compression, as in "edges.csv.gz", unless `format` is
        "csv", "tsv", "snap", "konect", "parquet", "arrow", "mtx", "dimacs", "graphml" or "gml".
        The first six are tables of edges, and so refuse a node without any unless `drop_isolated`.
        The last two also hold the nodes' attributes.
        Matrix Market and DIMACS know only the ids 1 to n, which `renumber` assigns in node order.
        """
        write(cast("Subgraph", self), path, format, renumber, drop_isolated)

    def to_networkx(self, *, multigraph: bool | None = None) -> Any:
        """Return a NetworkX graph with all attributes, a multigraph if edges are parallel."""
        return to_networkx(cast("Subgraph", self), multigraph)

    def to_scipy(self, *, weight: Weight = None, how: str | None = None) -> Any:
        """Return the adjacency matrix as a `csr_array`, with rows and columns in node order.

        Parallel edges are counted if there are no weights. Otherwise `how` must say whether an
        entry is their "sum", "min" or "max".
        """
        return to_scipy(cast("Subgraph", self), weight, how)

    def layout(self, seed: int = 0) -> pa.Table:
        """Return the columns `node`, `x` and `y`: a force-directed layout within [-1, 1].

        It ignores directions, weights, loops and repeats, and sets components side by side.

        >>> import macrame as mc
        >>> mc.from_edges([("a", "b")]).layout().to_pydict()
        {'node': ['a', 'b'], 'x': [-1.0, 1.0], 'y': [0.0, 0.0]}
        """
        x, y = call("subgraph.layout", self._handle, integer("seed", seed))
        return pa.table({"node": self._ids, "x": x, "y": y})

    def plot(
        self,
        color: Any = None,
        size: Any = None,
        labels: Any = None,
        *,
        layout: Any = None,
        title: str | None = None,
        ax: Any = None,
        seed: int = 0,
        max_nodes: int = 20_000,
        max_edges: int = 30_000,
    ) -> Any:
        """Draw the graph with matplotlib, and return the axes.

        Args:
            color: A result such as `louvain()`, a mapping by id, a node attribute's name or
                "degree"; or ids or a `Path` to highlight; or one colour.
            size: Numbers by node, given in the same ways, or one area in points².
            labels: True, False, how many of the largest nodes to name, the ids to name, or
                texts by node. By default as many as fit.
            layout: A table with `node`, `x` and `y`, a mapping from id to (x, y), or the names of
                two node attributes, in place of `layout(seed)`.
            max_nodes: A larger graph shows this many, nearest to its best-connected node.
            max_edges: If there are more, a random sample is drawn. A caption reports either cut.
        """
        require_matplotlib()
        scene = scene_of(
            cast("Subgraph", self),
            layout,
            integer("seed", seed),
            integer("max_nodes", max_nodes, low=1),
            integer("max_edges", max_edges),
        )
        return plot_graph(scene, color, size, labels, title, ax)
