"""The part of a graph that is drawn, and where its nodes stand."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from macrame._edge_table import weight_column
from macrame._frames import as_table, column_index
from macrame._graph import Subgraph
from macrame._take import take
from macrame.errors import InvalidTypeError, InvalidValueError

type Array = NDArray[Any]


class Scene(NamedTuple):
    whole: Subgraph
    shown: Subgraph
    points: Array
    """One (x, y) for each node of `shown`."""
    edges: Array
    """One pair of node numbers for each edge that is drawn."""
    caption: str

    def align(self, ids: Any, values: Any) -> pa.ChunkedArray:
        """Return values that are given by id in the order of the nodes, null where absent."""
        numbers = self.shown._lookup(ids).fill_null(len(self.shown)).to_numpy()
        rows = np.full(len(self.shown) + 1, -1)
        rows[numbers] = np.arange(len(numbers))
        aligned = take(values, pa.array(rows[:-1], mask=rows[:-1] < 0))
        return aligned if isinstance(aligned, pa.ChunkedArray) else pa.chunked_array([aligned])


def scene_of(graph: Subgraph, layout: Any, seed: int, max_nodes: int, max_edges: int) -> Scene:
    shown, notes = graph, []
    if len(graph) > max_nodes:
        shown = graph.subgraph(take(graph._ids, pa.array(_central(graph)[:max_nodes])))
        notes.append(f"the {max_nodes:,} of {len(graph):,} nodes nearest to the best-connected one")
    edges = np.column_stack([end.to_numpy() for end in shown._edge_ends()])
    if len(edges) > max_edges:
        notes.append(f"a sample of {max_edges:,} of {'their ' * bool(notes)}{len(edges):,} edges")
        edges = np.random.default_rng(seed).choice(edges, max_edges, replace=False)
    caption = f"Showing {' and '.join(notes)}" if notes else ""
    scene = Scene(graph, shown, np.empty((0, 2)), edges, caption)
    return scene._replace(points=_points(scene, shown.layout(seed) if layout is None else layout))


def degrees(graph: Subgraph) -> Array:
    return np.asarray(graph.degrees().to_arrow()[1])


def _central(graph: Subgraph) -> Array:
    """Rank nodes by their hops from the one of highest degree, then by component and degree."""
    degree = degrees(graph)
    reached = graph.bfs(graph._ids[int(degree.argmax())].as_py(), direction="both").to_arrow()
    hops = np.full(len(graph), len(graph))
    hops[graph._numbers(reached[0]).to_numpy()] = reached[1].to_numpy()
    return np.lexsort((-degree, graph.wcc().to_arrow()[1].to_numpy(), hops))


def _points(scene: Scene, layout: Any) -> Array:
    if isinstance(layout, (tuple, list)) and len(layout) == 2:
        table, names = scene.shown.nodes(), ["node", *layout]
    elif isinstance(layout, Mapping) and set(layout) != {"node", "x", "y"}:
        names = ["node", "x", "y"]
        try:
            x, y = np.array(list(layout.values()), float).reshape(len(layout), 2).T
        except TypeError, ValueError:
            raise InvalidTypeError("layout must map each id to two numbers") from None
        table = as_table({"node": list(layout), "x": x, "y": y}, "layout")
    else:
        table, names = as_table(layout, "layout"), ["node", "x", "y"]
    ids, *axes = (table[column_index(table.column_names, name, "layout column")] for name in names)
    points = np.column_stack(
        [scene.align(ids, weight_column(a, "layout")).to_numpy() for a in axes]
    )
    if not (placed := np.isfinite(points).all(axis=1)).all():
        node = scene.shown._ids[int(placed.argmin())].as_py()
        raise InvalidValueError(f"layout has no position for the node {node!r}", node=node)
    return points
