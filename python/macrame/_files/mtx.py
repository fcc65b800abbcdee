"""Matrix Market's coordinate format. An entry is an edge from its row to its column."""

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files import numbered
from macrame._files.formats import Contents, Options
from macrame._files.rows import BLANKS, Body, Head
from macrame._files.source import Source
from macrame._graph import Subgraph
from macrame._graph.kinds import prefixed
from macrame.errors import FormatError

_BANNER = (
    ("matrixmarket",),
    ("matrix",),
    ("coordinate",),
    ("pattern", "integer", "real", "double"),
    ("general", "symmetric", "skew-symmetric"),
)


def read(source: Source, options: Options) -> Contents:
    head = Head(source)
    banner = head.text.lstrip()[:200].lstrip("%").lower().split()[:5]
    rows = head.rows(BLANKS, "%")
    if (
        len(banner) < 5
        or not rows
        or any(w not in ok for w, ok in zip(banner, _BANNER, strict=True))
    ):
        raise FormatError(
            'it does not start with "%%MatrixMarket matrix coordinate", a type that is pattern, '
            "integer or real, a symmetry, and a line of sizes"
        )
    weighted, symmetry = banner[3] != "pattern", banner[4]
    height, width, entries = numbered.counts(rows[0].cells, 3, rows[0].line)
    if height != width and symmetry != "general":
        raise FormatError(f"it is {symmetry} but not square")
    body = Body(source, rows[1] if rows[1:] else None, 2 + weighted, comment="%")
    columns = body.read(floats=[2])
    numbered.check_count(len(columns[0]), entries)
    edges = pa.table(
        {
            "source": numbered.node_numbers(columns[0], body, 1, height),
            "target": numbered.node_numbers(columns[1], body, 1, width),
        }
    )
    if weighted:
        edges = edges.append_column("weight", numbered.weights(columns[2], body, options.decimal))
    kinds = options.kinds or (("row", "column") if height != width else None)
    directed = symmetry != "symmetric" if options.directed is None else options.directed
    if symmetry == "skew-symmetric" or (symmetry == "symmetric" and (directed or kinds)):
        edges = pa.concat_tables([edges, _mirrored(edges, negate=symmetry != "symmetric")])
    nodes = (
        _of_two_kinds(source, kinds, height, width)
        if kinds
        else numbered.all_nodes(source, 1, height)
    )
    return Contents(edges, {"directed": directed, "kinds": kinds}, body.line_of, nodes)


def _of_two_kinds(source: Source, kinds: tuple[str, str], height: int, width: int) -> pa.Table:
    source.admit((height + width) * (24 + max(map(len, kinds))))
    sides = (numbered.all_nodes(source, 1, count)[0] for count in (height, width))
    ids = [
        prefixed(side, kind).dictionary_decode() for side, kind in zip(sides, kinds, strict=True)
    ]
    return pa.table({"node": pa.chunked_array(ids)})


def _mirrored(edges: pa.Table, negate: bool) -> pa.Table:
    """Return the half of the matrix that the file leaves out."""
    sources, targets, *weights = edges.filter(pc.not_equal(edges[0], edges[1])).columns
    weights = [pc.negate(column) if negate else column for column in weights]
    return pa.table([targets, sources, *weights], names=edges.column_names)


def write(graph: Subgraph, sink: pa.NativeFile, renumber: bool) -> None:
    columns = numbered.ends(graph, renumber)
    if not graph.directed:  # the lower triangle
        columns = [pc.max_element_wise(*columns), pc.min_element_wise(*columns)]
    if graph.weighted:
        columns.append(graph._edge_weights())
    field = "real" if graph.weighted else "pattern"
    symmetry = "general" if graph.directed else "symmetric"
    sizes = f"{len(graph)} {len(graph)} {graph.edge_count()}"
    sink.write(f"%%MatrixMarket matrix coordinate {field} {symmetry}\n{sizes}\n".encode())
    numbered.write_rows(sink, columns)
