"""NumPy, pandas and plain Python values as Arrow, where `pa.array` alone would alter them."""

import datetime
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
lazy import numpy as np

from macrame._frames.kinds import is_instance, library_of

CONVERSION_ERRORS = (pa.ArrowException, TypeError, ValueError, OverflowError, IndexError)

_MAX_DEPTH = 64
_ARROW_UNITS = ("s", "ms", "us", "ns")
_PROTOCOLS = ("dtype", "__arrow_array__", "__arrow_c_array__", "__arrow_c_stream__")
_TIMES = (datetime.datetime, datetime.date, datetime.time, datetime.timedelta)
_FAMILIES = (*_TIMES, str, float, bytes, int)
_CONTAINERS: tuple[Any, ...] = (list, tuple, set, dict, type({}.values()))


def from_values(data: Any, nan_is_null: bool = True) -> pa.Array | pa.ChunkedArray:
    """Return the values exactly, or raise one of `CONVERSION_ERRORS`."""
    if type(data) is list:
        return _from_objects(data)
    dtype: Any = getattr(data, "dtype", None)
    if is_instance(dtype, "numpy", "dtype"):
        return _from_numpy(data.to_numpy() if library_of(data) == "pandas" else data, nan_is_null)
    if is_instance(dtype, "pandas", "SparseDtype"):
        return _from_numpy(data.to_numpy(), nan_is_null)
    if is_instance(dtype, "pandas", "CategoricalDtype") and dtype.categories.dtype == "object":
        _from_objects(dtype.categories.to_numpy())  # refuses a mix that pyarrow would recast
    plain = isinstance(data, Iterable) and not any(hasattr(data, name) for name in _PROTOCOLS)
    if plain or isinstance(data, Iterator):
        return _from_objects(list(data))
    return pa.array(data, from_pandas=True)


def _from_numpy(values: Any, nan_is_null: bool) -> pa.Array | pa.ChunkedArray:
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    kind = values.dtype.kind
    if kind in "iu" or (kind == "f" and not nan_is_null):
        return pa.array(values)
    if kind == "O" or (kind in "SU" and _holds_nul(values)):
        return _from_objects(values.astype(object, copy=False))
    return pa.array(_in_arrow_unit(values) if kind in "Mm" else values, from_pandas=True)


def _holds_nul(text: Any) -> bool:
    """Test fixed-width text for a NUL inside a value, at which pyarrow would cut it off."""
    text = np.ascontiguousarray(text)
    characters = text.view("u1" if text.dtype.kind == "S" else "u4")
    return bool(np.count_nonzero(characters) != np.char.str_len(text).sum())


def _in_arrow_unit(times: Any) -> Any:
    """Recount times whose unit pyarrow lacks, misreads (`10s`) or wraps around (far days)."""
    kind, (unit, multiple) = times.dtype.kind, np.datetime_data(times.dtype)
    if multiple == 1 and unit in _ARROW_UNITS:
        return times
    known = np.asarray(times)[~np.isnat(np.asarray(times))]
    if (kind, unit, multiple) == ("M", "D", 1) and (abs(known.view("i8")) < 2**31).all():
        return times
    unit = unit if unit in _ARROW_UNITS else "ns" if unit in ("ps", "fs", "as") else "s"
    target = np.dtype(f"{kind}8[{unit}]")
    if (known.astype(target, casting="same_kind").astype(known.dtype) != known).any():
        raise ValueError(f"{target} cannot hold its values of {times.dtype}")
    return times.astype(target)


def _from_objects(values: Any) -> pa.Array | pa.ChunkedArray:
    if len(values) and type(values[0]) is not str:  # text ends pyarrow's search for a type
        _check_depth(values)
    try:
        array = pa.array(values, from_pandas=True)
    except OverflowError:
        array = pa.array(values, pa.uint64(), from_pandas=True)
        _classes(values, array)
    if pa.types.is_temporal(array.type) or pa.types.is_binary(array.type):
        classes = _classes(values, array)
        if any(hasattr(found, "asm8") for found in classes) and array.type.unit == "us":
            return _with_nanoseconds(values, array)
    return array


def _check_depth(values: Any) -> None:
    """Refuse nesting that would overflow the stack in pyarrow, such as a list that holds itself."""
    containers = (*_CONTAINERS, getattr(sys.modules.get("numpy"), "ndarray", list))
    for _ in range(_MAX_DEPTH):
        nested = {found for found in set(map(type, values)) if issubclass(found, containers)}
        if not nested:
            return
        distinct = {id(value): value for value in values if type(value) in nested}
        values = list(chain.from_iterable(map(_members, distinct.values())))
    raise ValueError(f"its values are nested more than {_MAX_DEPTH} deep")


def _members(container: Any) -> Any:
    if isinstance(container, _CONTAINERS):
        return container.values() if isinstance(container, dict) else container
    return container.flat if container.dtype == "object" else ()


def _classes(values: Any, array: pa.Array) -> set[type]:
    """Return the classes of Python values, or refuse a mix that pyarrow would round or recast."""
    missing = ("NoneType", "NAType", "NaTType", *(("float", "float64") if array.null_count else ()))
    classes = {found for found in set(map(type, values)) if found.__name__ not in missing}
    if len({next((f for f in _FAMILIES if issubclass(c, f)), None) for c in classes} - {None}) > 1:
        raise TypeError("it mixes " + " and ".join(sorted(found.__name__ for found in classes)))
    return classes


def _with_nanoseconds(values: Any, coarse: pa.Array) -> pa.Array:
    """Convert pandas' scalars again if microseconds, which pyarrow picks, lose anything."""
    is_instant = pa.types.is_timestamp(coarse.type)
    dtype = pa.timestamp("ns", coarse.type.tz) if is_instant else pa.duration("ns")
    try:
        fine = pa.array(values, dtype, from_pandas=True)
        return coarse if coarse.cast(dtype).equals(fine) else fine
    except CONVERSION_ERRORS:  # outside the range of nanoseconds
        return coarse
