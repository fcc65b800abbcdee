"""What kind of column or table an object is, told without importing any library."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import pyarrow as pa

Column: TypeAlias = Any
"""A pyarrow array, a pandas or Polars series, a NumPy array or a list."""

Table: TypeAlias = Any
"""A pandas, Polars or pyarrow frame, anything with `__arrow_c_stream__`, or a dict of columns."""

Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]


def is_instance(value: object, module: str, *names: str) -> bool:
    """Test for classes of an optional library without importing it."""
    loaded = sys.modules.get(module)
    if loaded is not None:
        for name in names:
            # A module that another thread is still importing may lack the class.
            if isinstance(value, getattr(loaded, name, ())):
                return True
    return False


def library_of(data: object) -> Library:
    """Return the library whose kind of result `data` asks for."""
    if is_instance(data, "pandas", "DataFrame", "Series", "Index"):
        return "pandas"
    return "polars" if is_instance(data, "polars", "DataFrame", "Series") else "pyarrow"


def is_table(data: object) -> bool:
    """Tell a table from a column."""
    if isinstance(data, (pa.Array, pa.ChunkedArray, list, type)):
        return False
    if is_instance(data, "pandas", "Series", "Index") or is_instance(data, "polars", "Series"):
        return False
    return (
        isinstance(data, Mapping)
        or hasattr(data, "__arrow_c_stream__")
        or is_instance(data, "pandas", "DataFrame")
    )


def is_view(dtype: pa.DataType) -> bool:
    """Test for the layout in which Polars keeps text and binary."""
    return bool(pa.types.is_string_view(dtype) or pa.types.is_binary_view(dtype))
