"""Copies of the columns that an object keeps, where their memory might change."""

import pyarrow as pa

from macrame._frames.kinds import is_view


def owned(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column that no later write to a NumPy array can change.

    Arrow does not say whose memory a buffer is, so this copies every type that NumPy can lend.
    """
    dtype, types = column.type, pa.types
    if types.is_dictionary(dtype):
        chunks = [
            pa.DictionaryArray.from_arrays(
                pa.concat_arrays([chunk.indices]),
                owned(pa.chunked_array([chunk.dictionary])).chunk(0),
                ordered=dtype.ordered,
                safe=False,
            )
            for chunk in column.chunks
        ]
        return pa.chunked_array(chunks, dtype)
    immutable = (
        types.is_string,
        types.is_large_string,
        types.is_binary,
        types.is_large_binary,
        types.is_boolean,
        types.is_null,
        is_view,
    )
    if column.num_chunks == 0 or any(test(dtype) for test in immutable):
        return column
    if types.is_primitive(dtype):
        return pa.chunked_array([pa.concat_arrays(column.chunks)])
    return pa.chunked_array([pa.concat_arrays([chunk]) for chunk in column.chunks], dtype)


def owned_table(table: pa.Table) -> pa.Table:
    """Return a table whose every column is `owned`."""
    if table.num_columns == 0:
        return table
    return pa.Table.from_arrays([owned(column) for column in table.columns], schema=table.schema)
