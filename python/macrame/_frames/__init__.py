"""Users' columns and tables to Arrow, and results back to the kind that was given."""

from macrame._frames.kinds import Column, Library, Table, is_instance, is_table, library_of
from macrame._frames.reading import (
    as_column,
    as_frame,
    as_table,
    cells_of,
    column_index,
    column_of,
    columns_of,
    labels_of,
    owned,
    owned_table,
)
from macrame._frames.results import (
    add_columns,
    assemble,
    column_like,
    table_like,
    to_pandas_array,
    with_column,
)

__all__ = [
    "Column",
    "Library",
    "Table",
    "add_columns",
    "as_column",
    "as_frame",
    "as_table",
    "assemble",
    "cells_of",
    "column_index",
    "column_like",
    "column_of",
    "columns_of",
    "is_instance",
    "is_table",
    "labels_of",
    "library_of",
    "owned",
    "owned_table",
    "table_like",
    "to_pandas_array",
    "with_column",
]
