"""Edge tables in Arrow's IPC formats, the file (Feather) and the stream."""

from __future__ import annotations

import pyarrow as pa

from macrame._files.formats import Contents, Options
from macrame._files.source import Source
from macrame._files.write import edges_of
from macrame._graph import Subgraph

_DIRECTED = b"macrame.directed"


def contents(edges: pa.Table) -> Contents:
    return Contents(edges, {"directed": (edges.schema.metadata or {}).get(_DIRECTED) != b"false"})


def labelled_edges(graph: Subgraph) -> pa.Table:
    return edges_of(graph).replace_schema_metadata({_DIRECTED: str(graph.directed).lower()})


def read(source: Source, options: Options) -> Contents:
    data = source.read()
    if source.head(6) == b"ARROW1":
        reader = pa.ipc.open_file(data)
        stream = map(reader.get_batch, range(reader.num_record_batches))
    else:
        reader = stream = pa.ipc.open_stream(data)
    batches, size = [], 0
    for batch in stream:
        batch.validate(full=True)  # the reader trusts offsets and indices
        size += max(batch.nbytes, batch.num_rows * batch.num_columns)
        source.admit(size)
        batches.append(batch)
    return contents(pa.Table.from_batches(batches, reader.schema))


def write(graph: Subgraph, sink: pa.NativeFile) -> None:
    edges = labelled_edges(graph).unify_dictionaries()
    with pa.ipc.new_file(sink, edges.schema) as writer:
        writer.write_table(edges)
