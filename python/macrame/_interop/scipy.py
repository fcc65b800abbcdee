"""Conversion from and to SciPy's sparse matrices."""

from typing import Any

import pyarrow as pa

from macrame._checks import choice, flag, optional_module
from macrame._frames import Column, as_column, is_instance
from macrame._graph import Subgraph, from_edges
from macrame.errors import InvalidTypeError, InvalidValueError


def from_scipy(matrix: Any, *, ids: Column | None = None, directed: bool = True) -> Subgraph:
    """Return the graph that has an edge from i to j for each stored entry of a square matrix.

    The nodes are 0 to n - 1, or `ids`. A boolean matrix gives an unweighted graph. As in
    `scipy.sparse.csgraph`, a stored zero is an edge, and in a dense array no zero is. With
    `directed=False` the matrix must be symmetric or triangular, and each pair is one edge.
    """
    sparse, np = optional_module("scipy.sparse"), optional_module("numpy")
    if not sparse.issparse(matrix) and not is_instance(matrix, "numpy", "ndarray"):
        raise InvalidTypeError(f"expected a sparse matrix or an array, not {type(matrix).__name__}")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InvalidValueError(f"the matrix must be square, not of shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise InvalidTypeError(f"the matrix must hold real numbers, not {matrix.dtype}")
    matrix = matrix.filled(0) if isinstance(matrix, np.ma.MaskedArray) else matrix
    weighted = matrix.dtype.kind != "b"
    rows = sparse.csr_array(matrix.astype(float if weighted else bool))
    rows.sum_duplicates()
    if not weighted:
        rows.eliminate_zeros()
    entries = rows.tocoo()
    columns = {"source": entries.row, "target": entries.col, "weight": entries.data}
    upper = entries.row <= entries.col
    if not flag("directed", directed) and not upper.all() and (entries.row < entries.col).any():
        if (rows != rows.T).nnz:
            raise InvalidValueError("directed=False needs a symmetric or a triangular matrix")
        columns = {name: values[upper] for name, values in columns.items()}
    edges = pa.table(columns).select(range(2 + weighted))
    nodes = as_column(np.arange(matrix.shape[0]) if ids is None else ids, "ids")
    if len(nodes) != matrix.shape[0]:
        raise InvalidValueError(f"there are {len(nodes)} ids for {matrix.shape[0]} rows")
    if ids is not None:
        nodes = nodes.cast(pa.large_string()) if nodes.type == pa.string_view() else nodes
        for i, end in enumerate(("source", "target")):
            edges = edges.set_column(i, end, nodes.take(edges[i]))
    return from_edges(edges, nodes=pa.table({"node": nodes}), node_id=0, directed=directed)


def to_scipy(graph: Subgraph, weight: str | bool | None, how: str | None) -> Any:
    sparse, np = optional_module("scipy.sparse"), optional_module("numpy")
    if how is not None:
        choice("how", how, ("sum", "min", "max"))
    n, weights = len(graph), graph._edge_weights(weight)
    index = np.int32 if max(n, 2 * graph.edge_count()) < 2**31 else np.int64
    rows, columns = (end.to_numpy().astype(index) for end in graph._edge_ends())
    values = np.ones(len(rows)) if weights is None else weights.to_numpy()
    if not graph.directed:
        apart = rows != columns
        rows, columns = np.append(rows, columns[apart]), np.append(columns, rows[apart])
        values = np.append(values, values[apart])
    matrix = sparse.csr_array((values, (rows, columns)), shape=(n, n))
    if matrix.nnz == len(values) or how == "sum" or (how is None and weights is None):
        return matrix
    if how is None:
        raise InvalidValueError(
            'parallel edges share an entry; pass how="min" for costs, or how="sum" or "max"'
        )
    order = np.lexsort((columns, rows))
    starts = np.flatnonzero(np.diff(rows[order], prepend=-1) | np.diff(columns[order], prepend=-1))
    matrix.data = (np.minimum if how == "min" else np.maximum).reduceat(values[order], starts)
    return matrix
