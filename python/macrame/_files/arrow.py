"""Edge tables in Arrow's IPC formats, the file (Feather) and the stream."""

import pyarrow as pa

from macrame._files.formats import Contents, Options
from macrame._files.ipc_sizes import unpacked_size
from macrame._files.outgoing import edges_of
from macrame._files.source import Source
from macrame._graph import Subgraph

_DIRECTED = b"macrame.directed"


def contents(edges: pa.Table) -> Contents:
    return Contents(edges, {"directed": (edges.schema.metadata or {}).get(_DIRECTED) != b"false"})


def labelled_edges(graph: Subgraph) -> pa.Table:
    return edges_of(graph).replace_schema_metadata({_DIRECTED: str(graph.directed).lower()})


def read(source: Source, options: Options) -> Contents:
    data, is_file = source.read(), source.head(6) == b"ARROW1"
    source.admit(unpacked_size(data, is_file))
    if is_file:
        file = pa.ipc.open_file(data)
        batches = map(file.get_batch, range(file.num_record_batches))
        edges = source.collect(pa.RecordBatchReader.from_batches(file.schema, batches))
    else:
        edges = source.collect(pa.ipc.open_stream(data))
    edges.validate(full=True)  # the reader trusts offsets and indices
    return contents(edges)


def write(graph: Subgraph, sink: pa.NativeFile) -> None:
    edges = labelled_edges(graph).unify_dictionaries()
    with pa.ipc.new_file(sink, edges.schema) as writer:
        writer.write_table(edges)
