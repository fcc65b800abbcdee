"""Users' columns and tables as Arrow, borrowing their memory where possible."""

from collections.abc import Set
from typing import Any

import pyarrow as pa
lazy import polars as pl

from macrame._frames.kinds import Column, Table, is_instance, is_table, library_of
from macrame._frames.values import CONVERSION_ERRORS, from_values
from macrame.errors import (
    InvalidTypeError,
    InvalidValueError,
    MacrameError,
    MissingColumnError,
)


def as_column(
    data: Column, name: object = "the column", nan_is_null: bool = True
) -> pa.ChunkedArray:
    """Return `data` as an Arrow column that borrows its memory where it can.

    NaN becomes null in NumPy arrays, lists and pandas, where it means that. A caller that
    treats NaN as null itself can save the search for it.
    """
    if isinstance(data, pa.ChunkedArray):
        return data
    if isinstance(data, pa.Array):
        return pa.chunked_array([data])
    if isinstance(data, (str, bytes, bytearray, Set)) or data is None or is_table(data):
        raise InvalidTypeError(f"{name} must be a column, not {type(data).__name__}")
    try:
        array = (
            _from_polars(data) if library_of(data) == "polars" else from_values(data, nan_is_null)
        )
    except MemoryError:
        raise
    except CONVERSION_ERRORS as error:
        raise InvalidTypeError(f"{name} cannot be read as one Arrow type: {error}") from None
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _from_polars(series: Any) -> pa.ChunkedArray:
    kind = type(series.dtype).__name__
    if kind == "Object":
        return from_values(series.to_list())
    if kind == "Null":
        return pa.nulls(len(series))
    if kind in ("Int128", "UInt128"):  # Arrow has neither
        low, high = series.min() or 0, series.max() or 0
        if low < -(2**63) or high >= (2**63 if low < 0 else 2**64):
            raise OverflowError(f"integers from {low} to {high} do not fit 64 bits")
        series = series.cast(pl.Int64 if high < 2**63 else pl.UInt64)
    if kind.startswith(("Int", "UInt", "Float", "String", "Binary")):
        return pa.chunked_array(series)  # keeps chunks and views, so copies nothing
    return series.to_arrow()


def as_frame(data: Table, name: str = "the table") -> Table:
    """Return a table whose columns can be read many times, converting none of them.

    That is a pandas, Polars or pyarrow frame, or a dict of columns of one length.
    """
    if isinstance(data, (pa.Table, pa.RecordBatch)):
        return data
    if not is_table(data):
        raise InvalidTypeError(
            f"{name} must be a frame or a dict of columns, not {type(data).__name__}"
        )
    if library_of(data) != "pyarrow":
        return data
    if hasattr(data, "__arrow_c_stream__"):
        try:
            return pa.table(data)
        except MacrameError, MemoryError:
            raise
        except CONVERSION_ERRORS as error:
            raise InvalidTypeError(f"{name} cannot be read as a table: {error}") from None
    frame = {
        label: cells if _is_sized_column(cells) else as_column(cells, f"column {label!r}")
        for label, cells in data.items()
    }
    lengths = {label: len(cells) for label, cells in frame.items()}
    if len(set(lengths.values())) > 1:
        raise InvalidValueError(f"the columns of {name} differ in length: {lengths}")
    return frame


def _is_sized_column(cells: object) -> bool:
    if isinstance(cells, (list, pa.Array)) or getattr(cells, "ndim", 0) == 1:
        return True
    return is_instance(cells, "polars", "Series")


def labels_of(frame: Table) -> list[Any]:
    """Return the column labels of what `as_frame` returned."""
    if isinstance(frame, (pa.Table, pa.RecordBatch)):
        return list(frame.schema.names)
    if isinstance(frame, dict):
        return list(frame)
    return frame.columns.tolist() if library_of(frame) == "pandas" else list(frame.columns)


def cells_of(frame: Table, position: int) -> Column:
    """Return a column of what `as_frame` returned, in the frame's own library."""
    if isinstance(frame, (pa.Table, pa.RecordBatch)):
        return frame.column(position)
    if isinstance(frame, dict):
        return list(frame.values())[position]
    if library_of(frame) == "polars":
        return frame.to_series(position)
    labels = frame.columns
    by_label = labels.is_unique and labels.nlevels == 1  # twice as fast as by position
    return frame[labels[position]] if by_label else frame.iloc[:, position]


def columns_of(frame: Table) -> list[Column]:
    """Return `cells_of` every position, at less cost."""
    if isinstance(frame, dict) or library_of(frame) == "pandas":
        return [cells for _, cells in frame.items()]
    return list(frame.get_columns() if library_of(frame) == "polars" else frame.columns)


def column_of(data: Table, wanted: object, role: str = "column") -> pa.ChunkedArray:
    """Return the column that a name or a position picks, converting no other."""
    frame = as_frame(data)
    labels = labels_of(frame)
    return as_column(cells_named(frame, labels, wanted, role), f"column {wanted!r}")


def cells_named(frame: Table, labels: list[Any], wanted: object, role: str) -> Column:
    """Like `cells_of`, by name or position. A name may be that of a level of a pandas index."""
    if is_index_level(frame, wanted, labels):
        return frame.index.get_level_values(wanted)
    return cells_of(frame, column_index(labels, wanted, role))


def is_index_level(frame: Table, wanted: object, labels: list[Any]) -> bool:
    """Test whether `wanted` names a level of a pandas index and none of the columns."""
    return (
        isinstance(wanted, str)
        and wanted not in labels
        and library_of(frame) == "pandas"
        and frame.index.names.count(wanted) == 1
    )


def as_table(data: Table, name: str = "the table") -> pa.Table:
    """Return `data` as an Arrow table that borrows its memory where it can, without an index."""
    frame = as_frame(data, name)
    if isinstance(frame, (pa.Table, pa.RecordBatch)):
        return frame if isinstance(frame, pa.Table) else pa.Table.from_batches([frame])
    labels = labels_of(frame)
    columns = [
        as_column(cells, f"column {label!r}")
        for label, cells in zip(labels, columns_of(frame), strict=True)
    ]
    return pa.Table.from_arrays(columns, names=[str(label) for label in labels])


def column_index(names: list[Any], wanted: object, role: str = "column") -> int:
    """Return the position of the column that a name or a position picks.

    Where columns are labelled by numbers other than their positions, a number is only a name.
    """
    if is_instance(wanted, "numpy", "integer", "str_"):
        wanted = wanted.item()  # type: ignore[attr-defined]
    found = [i for i, name in enumerate(names) if isinstance(name, type(wanted)) and name == wanted]
    if len(found) > 1:
        raise InvalidValueError(f"{role} {wanted!r} names {len(found)} columns; rename all but one")
    if found:
        return found[0]
    numbered = any(type(name) is int and name != i for i, name in enumerate(names))
    if type(wanted) is int and not numbered and -len(names) <= wanted < len(names):
        return wanted % len(names)
    raise MissingColumnError(
        f"{role} {wanted!r} is not in the table, whose columns are {names}",
        column=wanted,
        columns=names,
    )
