"""Users' columns and tables to Arrow, and results back to the kind that was given."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from macrame.errors import InvalidTypeError, InvalidValueError, MissingColumnError

Column: TypeAlias = Any
"""A pyarrow array, a pandas or Polars series, a NumPy array or a list."""

Table: TypeAlias = Any
"""A pandas, Polars or pyarrow frame, anything with `__arrow_c_stream__`, or a dict of columns."""

Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]


def is_instance(value: object, module: str, *names: str) -> bool:
    """Test for classes of an optional library without importing it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, n) for n in names))


def library_of(data: object) -> Library:
    """Return the library whose kind of result `data` asks for."""
    if is_instance(data, "pandas", "DataFrame", "Series", "Index"):
        return "pandas"
    return "polars" if is_instance(data, "polars", "DataFrame", "Series") else "pyarrow"


def is_table(data: object) -> bool:
    """Tell a table from a column."""
    if isinstance(data, (pa.Array, pa.ChunkedArray)):
        return False
    if is_instance(data, "pandas", "Series", "Index") or is_instance(data, "polars", "Series"):
        return False
    return isinstance(data, Mapping) or hasattr(data, "__arrow_c_stream__")


def as_column(data: Column, name: object = "the column") -> pa.ChunkedArray:
    """Return `data` as an Arrow column that borrows its memory where it can."""
    if isinstance(data, pa.ChunkedArray):
        return data
    if isinstance(data, (str, bytes)) or data is None or is_table(data):
        raise InvalidTypeError(f"{name} must be a column, not {type(data).__name__}")
    try:
        if is_instance(data, "polars", "Series"):
            return pa.chunked_array(data)
        array = data if isinstance(data, pa.Array) else pa.array(data, from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise InvalidTypeError(f"{name} is not a column of one type: {error}") from None
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def as_table(data: Table, name: str = "the table") -> pa.Table:
    """Return `data` as an Arrow table that borrows its memory where it can, without an index."""
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, Mapping) or is_instance(data, "pandas", "DataFrame"):
        items = [
            (str(label), as_column(cells, f"column {label!r}")) for label, cells in data.items()
        ]
        if len({len(cells) for _, cells in items}) > 1:
            lengths = {label: len(cells) for label, cells in items}
            raise InvalidValueError(f"the columns of {name} differ in length: {lengths}")
        return pa.table([cells for _, cells in items], names=[label for label, _ in items])
    if not is_table(data):
        raise InvalidTypeError(
            f"{name} must be a frame or a dict of columns, not {type(data).__name__}"
        )
    return pa.table(data)


def column_index(names: list[Any], wanted: object, role: str = "column") -> int:
    """Return the position of the column that a name or a position picks."""
    found = [i for i, name in enumerate(names) if isinstance(name, type(wanted)) and name == wanted]
    if len(found) > 1:
        raise InvalidValueError(f"{role} {wanted!r} names {len(found)} columns; rename all but one")
    if found:
        return found[0]
    if type(wanted) is int and -len(names) <= wanted < len(names):
        return wanted % len(names)
    raise MissingColumnError(
        f"{role} {wanted!r} is not in the table, whose columns are {names}",
        column=wanted,
        columns=names,
    )
