"""Rows of a column or a table, of any type, in the kind that was given.

Every column is split into a flat Arrow column, which the core gathers, and a function that
makes the caller's kind of column from the result. A column that has no flat form asks for the
row numbers instead, and its own library takes them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._frames import (
    Column,
    Table,
    as_column,
    as_frame,
    assemble,
    columns_of,
    is_instance,
    is_table,
    labels_of,
    library_of,
    pandas_series,
)
from macrame._native import call
from macrame._take.arrow import Plan, plan_arrow
from macrame._take.native import plan_list, plan_numpy, plan_pandas, plan_polars
from macrame.errors import OutOfRangeError

__all__ = ["Gather", "by_rows", "row_count", "take", "take_by", "take_columns"]

type Gather = Callable[[list[Any]], list[pa.Array]]
"""Runs an operation of the core on what its `Value.Payload` reads, and returns the arrays."""


def take(data: Column | Table, rows: Column) -> Column | Table:
    """Return the given rows of a column or a table; a null row gives nulls.

    `rows` are integers of any width. In a uint32 column, 2**32 - 1 counts as null.
    A pandas result has a new index.
    """
    return take_by(data, by_rows(rows))


def by_rows(rows: Column) -> Gather:
    """Return the gather of the given rows."""
    return partial(call, "gather.take", rows if isinstance(rows, pa.Array) else as_column(rows))


def take_by(data: Column | Table, gather: Gather, index: Any = None) -> Column | Table:
    """Like `take`, for rows that the core works out as it goes. pandas results get `index`."""
    if not is_table(data):
        (taken,) = take_columns([data], gather)
        return pandas_series(taken, data.name, index) if library_of(data) == "pandas" else taken
    frame = as_frame(data)
    columns = take_columns(columns_of(frame), gather)
    if library_of(frame) == "pandas":
        return assemble(frame, frame.columns, columns, index)
    return _with_metadata(assemble(frame, labels_of(frame), columns), frame)


def take_columns(columns: Sequence[Column], gather: Gather) -> list[Column]:
    """Gather columns of one length in one call. Those of pandas come back as bare arrays."""
    plans = [_plan(cells) for cells in columns]
    payload = [flat for flat, _ in plans if flat is not None]
    if len(payload) == len(plans):
        return [rebuild(array) for (_, rebuild), array in zip(plans, gather(payload), strict=True)]
    *arrays, rows = gather([*payload, None])
    if not payload:
        _check_rows(rows, len(columns[0]))
    gathered = iter(arrays)
    return [rebuild(rows if flat is None else next(gathered)) for flat, rebuild in plans]


def row_count(data: Column | Table) -> int:
    """Return the rows of a sized column, or of what `as_frame` returned."""
    return len(next(iter(data.values()), ())) if isinstance(data, dict) else len(data)


def _plan(cells: Column) -> Plan:
    if isinstance(cells, (pa.Array, pa.ChunkedArray)):
        flat, rebuild = plan_arrow(as_column(cells))
        return flat, rebuild if isinstance(cells, pa.Array) else lambda a: as_column(rebuild(a))
    library = library_of(cells)
    if library != "pyarrow":
        return plan_pandas(cells) if library == "pandas" else plan_polars(cells)
    if is_instance(cells, "numpy", "ndarray") and cells.ndim == 1:
        return plan_numpy(cells)
    if is_instance(cells, "pandas.api.extensions", "ExtensionArray"):
        return plan_pandas(pandas_series(cells))
    if isinstance(cells, (list, tuple, range)):
        return plan_list(cells)
    return plan_arrow(as_column(cells))


def _check_rows(rows: pa.Array, length: int) -> None:
    last = pc.max(rows).as_py()
    if last is not None and last >= length:
        raise OutOfRangeError(f"row {last} is past the end of a column of {length} rows", row=last)


def _with_metadata(result: Table, source: Table) -> Table:
    """Carry over what an Arrow schema says beyond types, but for a pandas index that is gone."""
    if not isinstance(source, (pa.Table, pa.RecordBatch)) or source.num_columns == 0:
        return result
    fields = [
        new.with_metadata(old.metadata) if old.metadata else new
        for old, new in zip(source.schema, result.schema, strict=True)
    ]
    metadata = {k: v for k, v in (source.schema.metadata or {}).items() if k != b"pandas"}
    return type(result).from_arrays(result.columns, schema=pa.schema(fields, metadata or None))
