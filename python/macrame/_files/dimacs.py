"""DIMACS graphs: "p sp n m" and arcs "a u v weight", or "p edge n m" and edges "e u v"."""

import contextlib

import pyarrow as pa
import pyarrow.compute as pc

from macrame._checks import MAX_INTEGER
from macrame._files import numbered
from macrame._files.formats import Contents, Options
from macrame._files.rows import BLANKS, Body, Head
from macrame._files.source import Source
from macrame._graph import Subgraph
from macrame.errors import FormatError


def read(source: Source, options: Options) -> Contents:
    rows = [row for row in Head(source).rows(BLANKS, "c") if not row.remark]
    if not rows:
        raise FormatError("it has neither a problem line nor an edge")
    problem = rows.pop(0) if rows[0].cells[0].lower() == "p" else None
    letter = "e" if problem and problem.cells[1:2] in (["edge"], ["col"]) else "a"
    letter = "e" if rows and rows[0].cells[0] == "e" else letter
    width = 3 if not rows or len(rows[0].cells) == 3 else 4
    body = Body(source, rows[0] if rows else None, width, comment="c")
    letters, sources, targets, *weights = body.read(floats=[3])
    if (row := pc.index(pc.equal(letters, letter).fill_null(False), False).as_py()) >= 0:
        line = body.line_of(row)
        raise FormatError(f"line {line} should be an edge, starting with {letter!r}", line=line)

    low, high, nodes = 0, MAX_INTEGER, None
    if problem:
        count, declared = numbered.counts(problem.cells[2:], 2, problem.line)
        numbered.check_count(len(letters), declared)
        # The format counts from 1, but many programs that write it count from 0.
        low = int(all(pc.index(end, "0").as_py() < 0 for end in (sources, targets)))
        high = low + count - 1
        nodes = numbered.all_nodes(source, low, count)
    columns = [numbered.node_numbers(end, body, low, high) for end in (sources, targets)]
    columns += [numbered.weights(column, body, options.decimal) for column in weights]
    edges = pa.table(columns, names=["source", "target", "weight"][: len(columns)])
    return Contents(edges, {"directed": letter == "a"}, body.line_of, nodes)


def write(graph: Subgraph, sink: pa.NativeFile, renumber: bool) -> None:
    problem, letter = ("sp", "a") if graph.directed else ("edge", "e")
    columns = [pa.repeat(letter, graph.edge_count()), *numbered.ends(graph, renumber)]
    if graph.weighted or graph.directed:
        own = graph._edge_weights()
        weights = pa.repeat(1, graph.edge_count()) if own is None else own
        with contextlib.suppress(pa.ArrowInvalid):  # most programs read only plain integers
            weights = weights.cast(pa.int64())
        columns.append(weights)
    sink.write(f"p {problem} {len(graph)} {graph.edge_count()}\n".encode())
    numbered.write_rows(sink, columns)
