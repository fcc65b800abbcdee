"""Arrow results in the caller's library."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
lazy import numpy as np
lazy import pandas as pd
lazy import polars as pl
lazy from pandas.api.internals import create_dataframe_from_blocks

from macrame._frames.kinds import Column, Table, is_instance, is_table, library_of, without_views
from macrame._frames.reading import as_column, as_frame, labels_of
from macrame.errors import InvalidTypeError, InvalidValueError


class _Lent:
    """Lends NumPy the values of an Arrow array, for writing too."""

    def __init__(self, array: pa.Array, dtype: Any) -> None:
        self._array = array
        self.__array_interface__ = {
            "version": 3,
            "shape": (len(array),),
            "typestr": dtype.str,
            "data": (array.buffers()[1].address + array.offset * dtype.itemsize, False),
        }


def adopt_values(array: pa.Array, dtype: Any) -> Any:
    """Return a fresh fixed-width result, which nothing else uses, as a writable NumPy array."""
    return np.asarray(_Lent(array, dtype)) if len(array) else np.empty(0, dtype)


def null_mask(array: pa.Array) -> Any:
    """Return a new NumPy mask that is true where a flat array is null."""
    if array.null_count == 0:
        return np.zeros(len(array), bool)
    nulls = np.invert(np.frombuffer(array.buffers()[0], np.uint8))
    bits = np.unpackbits(nulls, count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(bool)


def masked(values: Any, mask: Any) -> Any:
    """Return NumPy values as pandas' nullable array of their kind."""
    kinds = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
    return kinds.get(values.dtype.kind, pd.arrays.IntegerArray)(values, mask)


def to_pandas_array(values: pa.Array | pa.ChunkedArray) -> Any:
    """Return a writable NumPy or pandas array that holds every value exactly.

    Integers and booleans with nulls become nullable. Types that pandas lacks stay in Arrow.
    """
    dtype, types = without_views(values.type), pa.types
    if dtype != values.type:
        values = values.cast(dtype)
    if (types.is_integer(dtype) or types.is_boolean(dtype)) and values.null_count:
        return masked(*_filled(values))
    if types.is_timestamp(dtype) or types.is_duration(dtype):
        return values.to_pandas().array.copy()
    if types.is_dictionary(dtype):
        signed = pa.dictionary(pa.int32(), dtype.value_type, dtype.ordered)
        try:
            return values.cast(signed).to_pandas().array.copy()
        except pa.ArrowException, ValueError:  # categories must be distinct and not null
            return pd.arrays.ArrowExtensionArray(values)
    if types.is_string(dtype) or types.is_large_string(dtype):
        text = values.to_pandas()
        return text.to_numpy(copy=True) if text.dtype == "object" else text.array.copy()
    numpy_has = (types.is_integer, types.is_floating, types.is_boolean, types.is_null)
    if any(test(dtype) for test in numpy_has):
        return _writable(values)
    return pd.arrays.ArrowExtensionArray(values)


def _filled(values: pa.Array | pa.ChunkedArray) -> tuple[Any, Any]:
    """Return integers or booleans with zero for null, and the mask of the nulls."""
    zero = pa.scalar(False).cast(values.type)
    return _writable(values.fill_null(zero)), _writable(values.is_null())


def _writable(values: pa.Array | pa.ChunkedArray) -> Any:
    array = values.to_numpy(zero_copy_only=False)
    return array if array.flags.writeable else array.copy()


def pandas_series(values: Any, name: Any = None, index: Any = None) -> Any:
    """Wrap an array without a copy, and without pandas guessing a type for objects."""
    dtype = object if values.dtype == "object" else None
    return pd.Series(values, index=index, name=name, dtype=dtype, copy=False)


def column_like(
    values: pa.Array | pa.ChunkedArray, template: Column | Table, name: Any = None
) -> Column:
    """Return an Arrow column as the kind of column that `template` is or holds.

    A series is named `name`, or else as the template. NumPy masks integers that are null.
    """
    library = library_of(template)
    if name is None and library != "pyarrow" and not is_table(template):
        name = template.name
    if library == "pandas":
        return pandas_series(to_pandas_array(values), name)
    if library == "polars":
        return polars_series(values, "" if name is None else str(name))
    if isinstance(template, (list, tuple, range)):
        return values.to_pylist()
    if is_instance(template, "numpy", "ndarray"):
        return _to_numpy(values)
    if isinstance(template, (pa.ChunkedArray, pa.Table)):
        return as_column(values)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def polars_series(values: pa.Array | pa.ChunkedArray, name: str) -> Any:
    """Return an Arrow column as a Polars series, without a copy where their layouts agree."""
    try:
        return pl.Series(name, values)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InvalidTypeError(
            f"Polars cannot hold {name!r}, of type {values.type}: {error}"
        ) from None


def _to_numpy(values: pa.Array | pa.ChunkedArray) -> Any:
    dtype = values.type
    if values.null_count and (pa.types.is_integer(dtype) or pa.types.is_boolean(dtype)):
        return np.ma.MaskedArray(*_filled(values))
    return _writable(values)


def assemble(
    template: Table, labels: Sequence[Any], columns: Sequence[Column], index: Any = None
) -> Table:
    """Return columns of the template's own library as its kind of frame.

    For pandas they are arrays or series, and go by position under `index`.
    """
    library = library_of(template)
    if library == "pandas":
        return _pandas_frame(labels, columns, index)
    if library == "polars":
        return pl.DataFrame([c.alias(str(x)) for x, c in zip(labels, columns, strict=True)])
    if isinstance(template, dict):
        return dict(zip(labels, columns, strict=True))
    names = [str(label) for label in labels]
    if isinstance(template, pa.RecordBatch):
        return pa.RecordBatch.from_arrays([column_like(c, template) for c in columns], names)
    return pa.Table.from_arrays(columns, names)


def _pandas_frame(labels: Sequence[Any], columns: Sequence[Column], index: Any) -> Any:
    if index is None:
        index = pd.RangeIndex(len(columns[0]) if columns else 0)
    # Views, so that renaming an axis of the result leaves its source alone.
    names = labels.view() if isinstance(labels, pd.Index) else _column_labels(labels)
    index = index.view()
    if any(isinstance(cells, pd.Series) for cells in columns):
        arrays = {i: _for_pandas(cells, index) for i, cells in enumerate(columns)}
        frame = pd.DataFrame(arrays, index=index, copy=False)
        frame.columns = names
        return frame
    blocks = [
        (cells[None] if isinstance(cells, np.ndarray) else cells, np.array([i], np.intp))
        for i, cells in enumerate(columns)
    ]
    return create_dataframe_from_blocks(blocks, index, names)  # which inspects no array


def _column_labels(labels: Sequence[Any]) -> Any:
    depths = {len(label) if isinstance(label, tuple) else 0 for label in labels}
    return pd.Index(labels, tupleize_cols=len(depths) == 1 and min(depths) > 1)


def _for_pandas(cells: Any, index: Any) -> Any:
    if is_instance(cells, "pandas", "Series"):
        return cells.set_axis(index)
    return pandas_series(cells, index=index) if cells.dtype == "object" else cells


def add_columns(frame: Table, labels: Sequence[Any], columns: Sequence[Column]) -> Table:
    """Return a copy of a frame with more columns of its own library; the old stay untouched."""
    library = library_of(frame)
    if library == "pandas":
        if not columns:
            return pd.concat([frame], axis=1)
        result = pd.concat([frame, assemble(frame, labels, columns, frame.index)], axis=1)
        result.columns.names = frame.columns.names if result.columns.nlevels > 1 else [None]
        return result
    if library == "polars":
        return frame.hstack([c.alias(str(x)) for x, c in zip(labels, columns, strict=True)])
    if isinstance(frame, dict):
        return frame | assemble(frame, labels, columns)
    added = assemble(frame, labels, columns)
    schema = pa.schema([*frame.schema, *added.schema], frame.schema.metadata)
    return type(frame).from_arrays([*frame.columns, *added.columns], schema=schema)


def with_column(data: Table, name: Any, values: pa.Array | pa.ChunkedArray) -> Table:
    """Return a copy of a table in which the column `name` is added or replaced."""
    frame = as_frame(data)
    labels, cells = labels_of(frame), column_like(values, frame)
    if labels.count(name) > 1:
        raise InvalidValueError(f"{name!r} names {labels.count(name)} columns; rename all but one")
    if name not in labels:
        return add_columns(frame, [name], [cells])
    if isinstance(frame, dict):
        return frame | {name: cells}
    library = library_of(frame)
    if library == "polars":
        return frame.with_columns(cells.alias(name))
    if library == "pyarrow":
        return frame.set_column(labels.index(name), name, cells)
    result = add_columns(frame, [], [])
    result[name] = _for_pandas(cells, result.index)
    return result
