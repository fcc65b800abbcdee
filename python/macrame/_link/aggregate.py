"""Columns of any type and library on their way through the core's aggregations."""

import math
from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._frames import (
    Column,
    Table,
    as_column,
    as_frame,
    assemble,
    column_like,
    columns_of,
    is_instance,
    is_table,
    labels_of,
    library_of,
    without_views,
)
from macrame._link.arguments import has_rows
from macrame._native import Handle, call
from macrame._take import take
from macrame.errors import InvalidTypeError, MacrameError

AGGREGATIONS = ("count", "sum", "mean", "min", "max", "first", "last")


def aggregate(link: Handle, data: Column | Table, how: str, index: Any) -> Column | Table:
    """Return one row for each parent, in the kind of `data`. pandas results get `index`."""
    if not is_table(data):
        result = _aggregate_column(link, data, how)
        if index is not None:
            result.index = index
        return result
    frame = as_frame(data)
    labels, columns = labels_of(frame), []
    for label, cells in zip(labels, columns_of(frame), strict=True):
        try:
            columns.append(_aggregate_column(link, cells, how))
        except MacrameError as error:
            raise type(error)(f"column {label!r}: {error}", **vars(error), column=label) from None
    return assemble(
        frame, frame.columns if library_of(frame) == "pandas" else labels, columns, index
    )


def _aggregate_column(link: Handle, cells: Column, how: str) -> Column:
    if not has_rows(cells):
        cells = as_column(cells, "the child column")
    column = _for_core(_read(cells, how), how)
    result = call(f"aggregate.{how}", link, column)
    if how not in ("count", "sum", "mean"):
        return take(cells, result)
    if how == "mean" and pa.types.is_duration(column.type):
        result = _as_durations(result, column.type)
    return column_like(result, cells)


def _as_durations(ticks: pa.Array, dtype: pa.DataType) -> pa.Array:
    longest = math.nextafter(2**63, 0)  # a mean may have been rounded up past int64
    whole = pc.min_element_wise(pc.round(ticks), longest, skip_nulls=False)
    return whole.cast(pa.int64(), safe=False).cast(dtype)


def _read(cells: Column, how: str) -> pa.ChunkedArray:
    dtype = getattr(cells, "dtype", None)
    if is_instance(dtype, "numpy", "dtype"):
        # The core skips NaN, so nothing need turn it into null first.
        if dtype in ("float32", "float64"):
            return pa.chunked_array([pa.array(cells, from_pandas=False)])
        if dtype == "object" and library_of(cells) == "pandas" and _needs_only_presence(how):
            return _presence(pa.array(cells.notna()))
    return as_column(cells, "the child column")


def _needs_only_presence(how: str) -> bool:
    return how in ("count", "first", "last")


def _for_core(column: pa.ChunkedArray, how: str) -> pa.ChunkedArray:
    """Return a flat column with the same nulls and, where `how` reads them, values or order."""
    dtype, types = column.type, pa.types
    if isinstance(dtype, pa.BaseExtensionType):
        if how in ("sum", "mean"):
            raise InvalidTypeError(f"a column of {dtype} has no sum or mean; cast it to numbers")
        storage = pa.chunked_array([chunk.storage for chunk in column.chunks], dtype.storage_type)
        return _for_core(storage, how)
    if types.is_dictionary(dtype):
        return _for_core(_from_dictionary(column, how), how)
    if types.is_run_end_encoded(dtype):
        return _for_core(pc.run_end_decode(column), how)
    if types.is_null(dtype):
        return column.cast(pa.int64())
    if types.is_float16(dtype):
        return column.cast(pa.float32())
    if types.is_decimal(dtype) and dtype.bit_width < 128:
        return column.cast(pa.decimal128(dtype.precision, dtype.scale))
    if types.is_nested(dtype) or types.is_interval(dtype):
        if not _needs_only_presence(how):
            raise InvalidTypeError(f"a column of {dtype} has no {how}; use count, first or last")
        return _presence(column.is_valid())
    return column


def _presence(valid: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return as_column(pc.or_kleene(valid, pa.scalar(None, pa.bool_())))


def _from_dictionary(column: pa.ChunkedArray, how: str) -> pa.ChunkedArray:
    """Return the codes where they say enough, and otherwise the values."""
    dtype, chunks = column.type, column.chunks
    values = without_views(dtype.value_type)
    hidden_nulls = any(chunk.dictionary.null_count for chunk in chunks)
    if dtype.ordered and how in ("min", "max"):
        if hidden_nulls or not all(c.dictionary.equals(chunks[0].dictionary) for c in chunks[1:]):
            raise InvalidTypeError(
                "ordered categories must hold no null and be the same in every chunk"
            )
    elif hidden_nulls or pa.types.is_floating(values) or not _needs_only_presence(how):
        return pa.chunked_array([c.dictionary.cast(values).take(c.indices) for c in chunks], values)
    return pa.chunked_array([chunk.indices for chunk in chunks], dtype.index_type)
