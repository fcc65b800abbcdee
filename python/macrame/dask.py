"""Joins of Dask frames that need no shuffle."""

from typing import Any

from macrame import _checks, _frames
from macrame._frames import Table
from macrame._join import PreparedJoin
from macrame.errors import InvalidTypeError

__all__ = ["join"]


def join(
    left: Any,
    right: Table,
    on: Any = None,
    how: str = "left",
    *,
    left_on: Any = None,
    right_on: Any = None,
    suffix: str = "_right",
    duplicates: str = "error",
) -> Any:
    """Like `macrame.join`, for a Dask frame on the left; returns a lazy Dask frame.

    `right` is any table that fits in memory; a Dask frame is computed now. Its `KeyMap` is
    built once, here, and travels to each worker once. Partitions, divisions and the index of
    `left` are kept. After a left join, new integer and boolean columns are always nullable, so
    that every partition has the same types.
    """
    dask, frames = _checks.optional_module("dask"), _checks.optional_module("dask.dataframe")
    if not isinstance(left, frames.DataFrame):
        raise InvalidTypeError(
            f"left must be a Dask DataFrame, not {type(left).__name__}; use macrame.join"
        )
    if isinstance(right, frames.DataFrame):
        right = right.compute()
    empty = left._meta
    prepared = PreparedJoin(empty, right, on, how, left_on, right_on, suffix, duplicates)
    if how == "left":
        prepared.columns = [_nullable(cells) for cells in prepared.columns]
    # As a task of its own it is sent once to each worker, not once with each partition.
    shared = dask.delayed(prepared, traverse=False, pure=False)
    return left.map_partitions(_join_partition, shared, meta=prepared.apply(empty))


def _join_partition(partition: Table, prepared: PreparedJoin) -> Table:
    return prepared.apply(partition)


def _nullable(cells: Any) -> Any:
    if _frames.is_instance(cells.dtype, "pandas", "SparseDtype") and cells.dtype.kind in "iub":
        cells = cells.sparse.to_dense()
    plain = _frames.is_instance(cells.dtype, "numpy", "dtype") and cells.dtype.kind in "iub"
    return cells.convert_dtypes() if plain else cells
