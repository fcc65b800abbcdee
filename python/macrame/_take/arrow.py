"""How each Arrow type is gathered."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._frames import is_view, without_views
from macrame.errors import InvalidTypeError

type Plan = tuple[pa.Array | pa.ChunkedArray | None, Callable[[pa.Array], Any]]
"""The column for the core, or None for the row numbers, and what makes the result of that."""

_VIEWS = pa.binary(16)
_FLAT_TYPES = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_timestamp,
    pa.types.is_date,
    pa.types.is_boolean,
    pa.types.is_duration,
    pa.types.is_time,
    pa.types.is_binary,
    pa.types.is_large_binary,
    pa.types.is_fixed_size_binary,
    pa.types.is_decimal128,
    pa.types.is_decimal256,
    pa.types.is_null,
)


def plan_arrow(column: pa.ChunkedArray) -> Plan:
    """Plan a gather whose result is an Arrow array of the column's type."""
    dtype = column.type
    if any(test(dtype) for test in _FLAT_TYPES):
        return column, lambda array: array
    if is_view(dtype):
        return _plan_views(_whole(column))
    if pa.types.is_dictionary(dtype):
        return _plan_dictionary(column)
    if isinstance(dtype, pa.BaseExtensionType):
        storage = pa.chunked_array([chunk.storage for chunk in column.chunks], dtype.storage_type)
        flat, rebuild = plan_arrow(storage)
        return flat, lambda array: dtype.wrap_array(rebuild(array))
    return None, lambda rows: _take_nested(column, rows)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _plan_views(array: pa.Array) -> Plan:
    """Gather the 16-byte views alone; the result shares the text that they point into."""
    validity, views, *text = array.buffers()
    flat = pa.Array.from_buffers(
        _VIEWS, len(array), [validity, views], array.null_count, array.offset
    )

    def rebuild(taken: pa.Array) -> pa.Array:
        buffers = [*taken.buffers(), *text]
        return pa.Array.from_buffers(array.type, len(taken), buffers, taken.null_count)

    return flat, rebuild


def _plan_dictionary(column: pa.ChunkedArray) -> Plan:
    dtype = column.type
    chunks = column.chunks or [pa.array([], dtype)]
    dictionary = chunks[0].dictionary
    if not all(dictionary.equals(chunk.dictionary) for chunk in chunks[1:]):
        try:
            chunks = column.unify_dictionaries().chunks
            dictionary = chunks[0].dictionary
        except pa.ArrowException:  # too many values for the index, or nulls among them
            return _plan_stacked(chunks, dtype)
    return pa.chunked_array([chunk.indices for chunk in chunks]), _encoder(dictionary, dtype)


def _plan_stacked(chunks: list[pa.DictionaryArray], dtype: pa.DataType) -> Plan:
    """Put the chunks' dictionaries end to end, under indices that are wide enough."""
    indices, start = [], 0
    for chunk in chunks:
        indices.append(pc.add(chunk.indices.cast(pa.int64()), start))
        start += len(chunk.dictionary)
    narrow = dtype.index_type if start < 2 ** (dtype.index_type.bit_width - 1) else pa.int64()
    stacked = pa.concat_arrays([chunk.dictionary for chunk in chunks])
    return pa.chunked_array(indices).cast(narrow), _encoder(stacked, dtype)


def _encoder(dictionary: pa.Array, dtype: pa.DataType) -> Callable[[pa.Array], pa.Array]:
    return lambda indices: pa.DictionaryArray.from_arrays(
        indices, dictionary, ordered=dtype.ordered, safe=False
    )


def _take_nested(column: pa.ChunkedArray, rows: pa.Array) -> pa.Array:
    dtype = column.type
    try:
        if pa.types.is_run_end_encoded(dtype):
            return pc.run_end_encode(_whole(pc.run_end_decode(column).take(rows)))
        plain = without_views(dtype)
        if plain == dtype:
            return _whole(column.take(rows))
        return _whole(column.cast(plain).take(rows)).cast(dtype)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid, pa.ArrowCapacityError) as error:
        raise InvalidTypeError(f"pyarrow cannot take rows of type {dtype}: {error}") from None
