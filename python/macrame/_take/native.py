"""How the columns of NumPy, pandas and Polars are gathered, each keeping its own type."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
lazy import numpy as np
lazy import pandas as pd
lazy import polars as pl

from macrame._frames import adopt_values, as_column, masked, null_mask, polars_series
from macrame._take.arrow import Plan, plan_arrow


def _is_plain(dtype: Any) -> bool:
    return bool(dtype.kind in "iufbMm" and dtype.isnative and dtype.itemsize <= 8)


def _lend(values: Any) -> pa.Array:
    """View NumPy values as they are, NaN included. The core writes NaN or NaT for no row."""
    dtype = values.dtype
    kind = pa.from_numpy_dtype({"b": "u1", "M": "m8[ns]", "m": "m8[ns]"}.get(dtype.kind, dtype))
    memory = np.ascontiguousarray(values).view(np.uint8)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(memory)])


def _positions(rows: pa.Array) -> Any:
    """Return row numbers as NumPy's, -1 for null."""
    positions = adopt_values(rows, np.dtype("u4")).astype(np.intp)
    return positions - null_mask(rows) if rows.null_count else positions


def plan_list(values: Sequence[Any]) -> Plan:
    """Plan a gather whose result is a list, with None for no row."""
    return None, lambda rows: [None if row is None else values[row] for row in rows.to_pylist()]


def plan_numpy(values: Any) -> Plan:
    """Plan a gather whose result is a NumPy array, masked if its type has no missing value."""
    dtype = values.dtype
    if _is_plain(dtype) and not isinstance(values, np.ma.MaskedArray):

        def rebuild(taken: pa.Array) -> Any:
            plain = taken.null_count == 0 or dtype.kind in "fMm"
            result = adopt_values(taken, dtype)
            return result if plain else np.ma.MaskedArray(result, null_mask(taken))

        return _lend(values), rebuild

    def take(rows: pa.Array) -> Any:
        source = values if len(values) else np.zeros(1, dtype)
        result = source.take(adopt_values(rows, np.dtype("u4")))
        if rows.null_count and dtype.kind == "O":
            result[null_mask(rows)] = None
        elif rows.null_count:
            return np.ma.masked_where(null_mask(rows), result, copy=False)
        return result

    return None, take


def plan_pandas(series: Any) -> Plan:
    """Plan a gather whose result is an array that pandas takes without a copy."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        if not dtype.isnative:
            return plan_pandas(series.astype(dtype.newbyteorder("=")))
        values = series.to_numpy()
        if _is_plain(dtype):
            return _lend(values), lambda taken: _nullable_if_needed(taken, dtype)
        return None, lambda rows: pd.api.extensions.take(values, _positions(rows), allow_fill=True)
    if isinstance(dtype, pd.SparseDtype) and dtype.kind in "iub":  # would become floats or objects
        return plan_pandas(series.sparse.to_dense())
    array = series.array
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        flat, rebuild = plan_arrow(array.__arrow_array__())
        return flat, lambda taken: _arrow_backed(as_column(rebuild(taken)), dtype)
    if isinstance(array, (pd.arrays.IntegerArray, pd.arrays.FloatingArray)):
        plain = dtype.numpy_dtype
        return pa.array(array), lambda taken: masked(adopt_values(taken, plain), null_mask(taken))
    if isinstance(dtype, pd.CategoricalDtype):
        return _lend(array.codes), lambda taken: _categorical(taken, array)
    if isinstance(dtype, pd.DatetimeTZDtype):
        ticks = array.asi8
        return _lend(ticks.view("m8[ns]")), lambda taken: pd.array(
            adopt_values(taken, ticks.dtype), dtype, copy=False
        )
    return None, lambda rows: array.take(_positions(rows), allow_fill=True)


def _nullable_if_needed(taken: pa.Array, dtype: Any) -> Any:
    values = adopt_values(taken, dtype)
    return masked(values, null_mask(taken)) if taken.null_count and dtype.kind in "iub" else values


def _arrow_backed(column: pa.ChunkedArray, dtype: Any) -> Any:
    if isinstance(dtype, pd.ArrowDtype):
        return pd.arrays.ArrowExtensionArray(column)
    return dtype.__from_arrow__(column)


def _categorical(taken: pa.Array, source: Any) -> Any:
    codes = adopt_values(taken, source.codes.dtype)
    if taken.null_count:
        codes -= null_mask(taken)
    return source.from_codes(codes, dtype=source.dtype, validate=False)


def plan_polars(series: Any) -> Plan:
    """Plan a gather whose result is a Polars series of the same type."""
    dtype, name = series.dtype, series.name
    is_number = (dtype.is_integer() or dtype.is_float()) and not str(dtype).endswith("128")
    if is_number or dtype in (pl.String, pl.Date, pl.Datetime, pl.Boolean, pl.Duration, pl.Binary):
        flat, rebuild = plan_arrow(as_column(series))
        return flat, lambda taken: polars_series(rebuild(taken), name)
    return None, lambda rows: series.gather(polars_series(rows, name))
