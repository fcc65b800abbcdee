"""Keys and node ids on their way to the core and back."""

import datetime
import numbers
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
lazy import numpy as np
lazy import polars as pl

from macrame._frames import (
    Column,
    Table,
    as_column,
    as_frame,
    columns_of,
    is_instance,
    is_table,
    labels_of,
)
from macrame._native import call
from macrame.errors import InvalidTypeError, InvalidValueError, MacrameError

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_DAY = 86_400 * 10**9
_LONG = 10_000
_NOT_TO_LIST = (list, str, bytes, pa.ChunkedArray, pa.Table)
_KEY_TYPES = (
    pa.types.is_integer,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_string_view,
    pa.types.is_float64,
    pa.types.is_float32,
    pa.types.is_timestamp,
    pa.types.is_date,
    pa.types.is_binary,
    pa.types.is_large_binary,
    pa.types.is_binary_view,
    pa.types.is_fixed_size_binary,
    pa.types.is_null,
)


def key_column(data: Column, name: object = "the key column") -> pa.ChunkedArray:
    """Return a column of keys or ids as the core takes it. Only floats are copied, to int64."""
    column = as_column(_as_stored(data), name, nan_is_null=False)
    dtype = column.type
    if isinstance(dtype, pa.BaseExtensionType) and dtype.extension_name == "arrow.uuid":
        return pa.chunked_array([chunk.storage for chunk in column.chunks], dtype.storage_type)
    values = dtype.value_type if pa.types.is_dictionary(dtype) else dtype
    if not any(test(values) for test in _KEY_TYPES):
        raise InvalidTypeError(
            f"the type of {name} is {values}, but keys and ids are integers, strings, binary, "
            "dates or timestamps; cast it to one of these"
        )
    if not pa.types.is_floating(values):
        return column
    if pa.types.is_floating(dtype):
        with naming(name, InvalidValueError):
            column = pa.chunked_array([call("keymap.integers", column)])
    is_nothing = column.null_count == len(column)  # for which pandas has only floats
    return pa.chunked_array([pa.nulls(len(column))]) if is_nothing else column


def id_column(ids: Column | Iterable[Any], name: str = "the ids") -> pa.ChunkedArray:
    """Like `key_column`, but in any collection: a set, a generator, the keys of a mapping."""
    plain = not hasattr(ids, "dtype") and not hasattr(ids, "__arrow_c_array__")
    if plain and isinstance(ids, Iterable) and not isinstance(ids, _NOT_TO_LIST):
        ids = list(ids)
    return key_column(ids, name)


def _as_stored(data: Column) -> Column:
    """Lend a long Polars categorical's own codes, which its Arrow export would number anew."""
    if not is_instance(data, "polars", "Series") or len(data) < _LONG:
        return data
    if data.dtype != pl.Categorical or not hasattr(data.cat, "to"):
        return data
    physical = data.to_physical()
    last = physical.max()
    if last is None or last >= len(data):  # the categories are shared with other columns
        return data
    every = pl.int_range(last + 1, eager=True).cast(physical.dtype).cat.to(data.dtype)
    values, codes = as_column(every.cast(pl.String)).combine_chunks(), as_column(physical).chunks
    return pa.chunked_array([pa.DictionaryArray.from_arrays(c, values, safe=False) for c in codes])


@contextmanager
def naming(subject: object, kind: type[MacrameError]) -> Iterator[None]:
    """Start the message of the core's errors of one kind with what they are about."""
    try:
        yield
    except kind as error:
        error.args = (f"{subject}: {error}",)
        raise


def key_columns(data: Column | Table, name: str = "the keys") -> list[pa.ChunkedArray]:
    """Return the parts of a key: one column, or all the columns of a table."""
    if is_instance(data, "pandas", "MultiIndex"):
        return [key_column(data.get_level_values(i), name) for i in range(data.nlevels)]
    if not is_table(data):
        return [key_column(data, name)]
    frame = as_frame(data, name)
    parts = zip(labels_of(frame), columns_of(frame), strict=True)
    return [key_column(cells, f"column {label!r} of {name}") for label, cells in parts]


def key_in(value: Any, name: str = "an id") -> Any:
    """Return one id as `Value.Key` of the core reads it.

    A value that no id equals, such as 1.5 or 2**70, becomes None, which matches nothing.
    """
    kind = type(value)
    if kind is str or kind is bytes or value is None:
        return value
    if kind is int:
        return value if -(2**63) <= value < 2**64 else None
    if isinstance(value, datetime.date) or is_instance(value, "numpy", "datetime64"):
        return _time_in(value)
    if isinstance(value, pa.Scalar):
        is_time = pa.types.is_timestamp(value.type) and value.is_valid
        return (value.value, _tick(value.type)) if is_time else key_in(value.as_py(), name)
    if isinstance(value, str):
        return value
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    if isinstance(value, numbers.Integral) and kind is not bool:
        return key_in(int(value))
    if isinstance(value, float) or is_instance(value, "numpy", "floating"):
        return int(value) if value.is_integer() and abs(value) < 2**53 else None
    if is_instance(value, "uuid", "UUID"):
        return value.bytes
    raise InvalidTypeError(
        f"{name} must be an integer, a string, bytes, a date or a timestamp, not {kind.__name__}"
    )


def _time_in(value: Any) -> tuple[int, int] | None:
    if value != value:  # NaT
        return None
    if is_instance(value, "pandas", "Timestamp"):
        value = value.to_datetime64()
    if isinstance(value, datetime.date):
        scalar = pa.scalar(value)
        return scalar.value, _tick(scalar.type)
    unit = np.datetime_data(value.dtype)[0]
    unit = unit if unit in _NANOSECONDS else "s"
    rounded = value.astype(f"datetime64[{unit}]")
    return (int(rounded.astype("int64")), _NANOSECONDS[unit]) if rounded == value else None


def _tick(dtype: pa.DataType) -> int:
    return _NANOSECONDS[dtype.unit] if pa.types.is_timestamp(dtype) else _DAY


def key_out(result: Any, dtype: pa.DataType) -> Any:
    """Return the Python value of what the core's `keyResult` gave for an id of type `dtype`."""
    return pa.scalar(result[0], dtype).as_py() if type(result) is list else result
