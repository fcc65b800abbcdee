"""Writes edge tables as delimited text that `table` reads back."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from macrame._dtypes import decoded, is_number
from macrame._files import markup
from macrame._files.outgoing import edges_of
from macrame._files.table import DIRECTION_COLUMNS, NO_UNDIRECTED_EDGES
from macrame._graph import Subgraph


def write(graph: Subgraph, sink: pa.NativeFile, format: str) -> None:
    edges, sep = edges_of(graph), "," if format == "csv" else "\t"
    opening = ""
    if format == "snap":
        opening = f"# {'Directed' if graph.directed else 'Undirected'} graph\n# "
    elif format == "konect":
        weights = "weighted" if graph.weighted else "unweighted"
        opening = f"% {'asym' if graph.directed else 'sym'} {weights}\n% "
    taken = [name.title() for name in edges.column_names]
    # An attribute under such a name must not be taken for the graph's direction.
    if (not opening and not graph.directed) or _has_directions(edges):
        name = next((n for n in DIRECTION_COLUMNS if n not in taken), DIRECTION_COLUMNS[0])
        direction = "Directed" if graph.directed else "Undirected"
        edges = edges.append_column(
            name if len(edges) else NO_UNDIRECTED_EDGES, pa.repeat(direction, len(edges))
        )
    sink.write(f"{opening}{sep.join(map(_name, edges.column_names))}\n".encode())
    for batch in markup.batches(edges):
        fields = list(map(_field, batch.columns, batch.column_names, strict=False))
        markup.write_lines(sink, pc.binary_join_element_wise(*fields, sep, null_handling="replace"))


def _has_directions(edges: pa.Table) -> bool:
    return any(
        name.title() in DIRECTION_COLUMNS
        and pc.any(pc.ends_with(markup.as_text(column, name), "directed", ignore_case=True)).as_py()
        for name, column in zip(edges.column_names, edges.columns, strict=True)
    )


def _name(name: str) -> str:
    if re.fullmatch(r"\w+", name):
        return name
    guard = "'" if re.match(markup.FORMULA, name) else ""
    return '"' + guard + name.replace('"', '""') + '"'


def _field(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    """Text is always quoted, which tells "7" from 7, and is guarded from running as a formula."""
    column = decoded(column)
    text, kind = markup.as_text(column, name), column.type
    tests = is_number, pa.types.is_boolean, pa.types.is_temporal, pa.types.is_decimal
    if any(test(kind) for test in tests):
        return text
    text = pc.replace_substring_regex(text, f"^({markup.FORMULA})", r"'\1", max_replacements=1)
    return markup.joined('"', pc.replace_substring(text, '"', '""'), '"')
