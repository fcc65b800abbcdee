"""Tables to documents and back, through the trees of flat columns that the core takes."""

import enum
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._native import call
from macrame._take import take
from macrame.errors import InvalidTypeError, LimitError

# Each level of a document can add a union.
_MAX_NESTING = 128
_LIST_TYPES = (
    pa.ListType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)
_UNSTORABLE = (
    pa.types.is_nested,
    pa.types.is_decimal,
    pa.types.is_duration,
    pa.types.is_time,
    pa.types.is_interval,
    lambda dtype: isinstance(dtype, pa.BaseExtensionType),
)


class _Shape(enum.IntEnum):
    """The Shape of property/document."""

    LEAF = 0
    LISTS = 1
    MAPS = 2
    CHOICE = 3


def table_to_documents(table: pa.Table) -> pa.Array:
    """Return a large binary array with each row as a document, less its nulls."""
    return call("document.encode", flatten(table), table.num_rows)


def documents_to_columns(
    documents: pa.Array | pa.ChunkedArray, names: Sequence[str] | None = None
) -> dict[str, pa.Array]:
    """Return the fields of a binary column of documents, in which null is an empty one."""
    if len(documents) == 0:
        return {name: pa.nulls(0) for name in names or ()}
    if isinstance(documents, pa.ChunkedArray):
        documents = documents.cast(pa.large_binary()).combine_chunks()
    return assemble(call("document.decode", documents, names))


def flatten(table: pa.Table | None) -> list[Any]:
    """Return a table as the core's list of fields."""
    if table is None:
        return []
    columns = zip(table.schema.names, table.columns, strict=True)
    return [item for name, cells in columns for item in _flattened(name, cells, name, 0)]


def _flattened(name: str, cells: pa.ChunkedArray, column: str, depth: int) -> Iterator[Any]:
    if depth > _MAX_NESTING:
        raise LimitError(f"column {column!r} nests too deeply for a document", column=column)
    shape, values, children = _split(cells, column)
    yield from (name, shape.value, values, len(children))
    for child_name, child in children:
        yield from _flattened(child_name, child, column, depth + 1)


def _split(cells: pa.ChunkedArray, column: str) -> tuple[_Shape, Any, list[tuple[str, Any]]]:
    dtype = cells.type
    if pa.types.is_struct(dtype):
        # Not flatten(), which aborts the process at a union under a null.
        fields = [
            (field.name, pa.chunked_array([chunk.field(i) for chunk in cells.chunks], field.type))
            for i, field in enumerate(dtype)
        ]
        return _Shape.MAPS, cells.is_valid(), fields
    if isinstance(dtype, _LIST_TYPES) and not pa.types.is_map(dtype):
        items = pa.chunked_array([chunk.flatten() for chunk in cells.chunks], dtype.value_type)
        return _Shape.LISTS, pc.list_value_length(cells).cast(pa.int64()), [("", items)]
    if isinstance(dtype, pa.UnionType) and dtype.type_codes == list(range(len(dtype))):
        chosen = pa.chunked_array([_type_codes(chunk) for chunk in cells.chunks], pa.int8())
        options = [
            ("", pa.chunked_array([_option(chunk, i) for chunk in cells.chunks] or [pa.nulls(0)]))
            for i in range(len(dtype))
        ]
        return _Shape.CHOICE, chosen, options
    plain = dtype.value_type if pa.types.is_dictionary(dtype) else dtype
    if any(test(plain) for test in _UNSTORABLE):
        raise InvalidTypeError(
            f"column {column!r} holds {plain}, which a document cannot; cast it to numbers or "
            "strings, or leave it out",
            column=column,
        )
    return _Shape.LEAF, cells, []


def _type_codes(union: pa.Array) -> pa.Array:
    """Return what `union.type_codes` would if it minded the offset of a slice."""
    return pa.Array.from_buffers(pa.int8(), len(union), [None, union.buffers()[1]], 0, union.offset)


def _option(union: pa.Array, code: int) -> pa.Array:
    """Return one field of a union, with a value for each of its rows."""
    if union.type.mode == "sparse":
        return union.field(code)
    buffers = [None, union.buffers()[2]]
    offsets = pa.Array.from_buffers(pa.int32(), len(union), buffers, 0, union.offset)
    return take(union.field(code), pc.if_else(pc.equal(_type_codes(union), code), offsets, None))


def assemble(flat: list[Any]) -> dict[str, pa.Array]:
    """Return the columns of the core's list of fields."""
    items = iter(flat)
    return {name: _assembled(items) for name in items}


def _assembled(items: Iterator[Any]) -> pa.Array:
    """Return the column whose name was the last item."""
    shape, values, count = next(items), next(items), next(items)
    named = [(next(items), _assembled(items)) for _ in range(count)]
    children = [child for _, child in named]
    if shape == _Shape.LEAF:
        return values
    if shape == _Shape.CHOICE:
        return pa.UnionArray.from_sparse(values, children)
    if shape == _Shape.MAPS:
        dtype = pa.struct([(name, child.type) for name, child in named])
        return pa.Array.from_buffers(dtype, len(values), [values.buffers()[1]], children=children)
    lengths = pa.concat_arrays([pa.array([0], pa.int64()), values.fill_null(0)])
    return pa.LargeListArray.from_arrays(
        pc.cumulative_sum(lengths), children[0], mask=values.is_null()
    )
