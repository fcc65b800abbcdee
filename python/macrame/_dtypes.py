"""Arrow's types, grouped by what their values mean."""

import pyarrow as pa


def value_type(dtype: pa.DataType) -> pa.DataType:
    """Return the type of a dictionary's values, and any other type as it is."""
    return dtype.value_type if pa.types.is_dictionary(dtype) else dtype


def decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column without its dictionary."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def is_number(dtype: pa.DataType) -> bool:
    """Test for integers and floats."""
    return bool(pa.types.is_integer(dtype) or pa.types.is_floating(dtype))


def is_text(dtype: pa.DataType) -> bool:
    """Test for strings in any of Arrow's layouts."""
    return dtype in (pa.string(), pa.large_string(), pa.string_view())
