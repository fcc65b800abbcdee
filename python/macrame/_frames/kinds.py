"""What kind of column or table an object is, told without importing any library."""

import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

import pyarrow as pa

type Column = Any
"""A pyarrow array, a pandas or Polars series, a NumPy array or a list."""

type Table = Any
"""A pandas, Polars or pyarrow frame, anything with `__arrow_c_stream__`, or a dict of columns."""

type Library = Literal["pandas", "polars", "pyarrow"]

_class_of: Any = type  # mypy does not take a class for hashable


def is_instance(value: object, module: str, *names: str) -> bool:
    """Test for classes of an optional library without importing it."""
    return _derives(_class_of(value), module, *names)


def library_of(data: object) -> Library:
    """Return the library whose kind of result `data` asks for."""
    return _classify(_class_of(data))[0]


def is_table(data: object) -> bool:
    """Tell a table from a column."""
    return _classify(_class_of(data))[1]


# Caching is sound since a class cannot derive from a library that is not loaded yet.
@lru_cache(maxsize=1024)
def _derives(kind: Any, module: str, *names: str) -> bool:
    loaded = sys.modules.get(module)
    return any(issubclass(kind, getattr(loaded, name, ())) for name in names)


@lru_cache(maxsize=256)
def _classify(kind: Any) -> tuple[Library, bool]:
    if _derives(kind, "pandas", "DataFrame", "Series", "Index"):
        return "pandas", _derives(kind, "pandas", "DataFrame")
    if _derives(kind, "polars", "DataFrame", "Series"):
        return "polars", _derives(kind, "polars", "DataFrame")
    streams = hasattr(kind, "__arrow_c_stream__") and not issubclass(kind, pa.ChunkedArray)
    return "pyarrow", streams or issubclass(kind, Mapping)


def is_view(dtype: pa.DataType) -> bool:
    """Test for the layout in which Polars keeps text and binary."""
    return bool(pa.types.is_string_view(dtype) or pa.types.is_binary_view(dtype))


def without_views(dtype: pa.DataType) -> pa.DataType:
    """Return the type with offsets in place of views, which pyarrow has few kernels for."""
    types = pa.types
    if is_view(dtype):
        return pa.large_string() if types.is_string_view(dtype) else pa.large_binary()
    if types.is_dictionary(dtype):
        return pa.dictionary(dtype.index_type, without_views(dtype.value_type), dtype.ordered)
    fields = [dtype.field(i) for i in range(dtype.num_fields)]
    fields = [field.with_type(without_views(field.type)) for field in fields]
    if types.is_struct(dtype):
        return pa.struct(fields)
    if types.is_map(dtype):
        return pa.map_(*fields[0].type, keys_sorted=dtype.keys_sorted)
    if types.is_fixed_size_list(dtype):
        return pa.list_(fields[0], dtype.list_size)
    if types.is_large_list(dtype):
        return pa.large_list(fields[0])
    return pa.list_(fields[0]) if types.is_list(dtype) else dtype
