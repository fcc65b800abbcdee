"""Row numbers and payloads on their way to the core."""

from collections.abc import Set
from typing import Any

import pyarrow as pa

from macrame._checks import MAX_INTEGER, integer
from macrame._frames import Column, as_column, is_instance
from macrame.errors import InvalidTypeError, InvalidValueError, OutOfRangeError


def row_number(name: str, value: Any) -> int:
    """Return one row number. One too large for the core is past every end all the same."""
    if type(value) is not int:
        value = value.as_py() if isinstance(value, pa.Scalar) else value
        value = integer(name, value, -MAX_INTEGER, 2**64)
    if value < 0:
        raise OutOfRangeError(f"{name} must not be negative: rows count from 0", value=value)
    return int(value) if value < MAX_INTEGER else MAX_INTEGER


def row_numbers(data: Column, name: str) -> pa.ChunkedArray:
    """Return a column of row numbers, which pandas turns into floats if one is missing."""
    column = as_column(data, name)
    if not (pa.types.is_floating(column.type) or pa.types.is_null(column.type)):
        return column
    try:
        return column.cast(pa.int64())
    except pa.ArrowException as error:
        raise InvalidValueError(f"{name} must hold whole numbers: {error}") from None


def selection(data: Column, name: str) -> pa.ChunkedArray:
    """Return a boolean mask or row numbers, whose order does not matter."""
    return row_numbers(list(data) if isinstance(data, Set) else data, name)


def has_rows(column: object) -> bool:
    """Test for a column that can be measured and read again without converting it."""
    if isinstance(column, (pa.Array, pa.ChunkedArray, list, tuple, range)):
        return True
    return is_instance(column, "polars", "Series") or getattr(column, "ndim", 0) == 1


def payload(data: Any) -> memoryview:
    """Return the bytes of a bytes-like object."""
    try:
        return memoryview(data).cast("B")
    except (TypeError, ValueError) as error:
        raise InvalidTypeError(f"a link payload must be contiguous bytes: {error}") from None
