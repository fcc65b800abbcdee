"""Edge tables in Parquet."""

import pyarrow as pa
import pyarrow.parquet as pq

from macrame._files import arrow
from macrame._files.formats import Contents, Options
from macrame._files.source import Source
from macrame._graph import Subgraph
from macrame.errors import InvalidTypeError


def read(source: Source, options: Options) -> Contents:
    with source.open() as stream:
        file = pq.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        # A long run of one value takes next to no room until it is read.
        source.admit(sum(g.total_byte_size + 4 * g.num_rows * g.num_columns for g in groups))
        return arrow.contents(file.read())


def write(graph: Subgraph, sink: pa.NativeFile) -> None:
    try:
        pq.write_table(arrow.labelled_edges(graph), sink)
    except pa.ArrowNotImplementedError as error:
        raise InvalidTypeError(f"Parquet cannot hold a column; write Arrow IPC: {error}") from None
