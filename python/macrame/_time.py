"""Users' times as microseconds since 1970 in UTC, the only form that the core knows."""

from __future__ import annotations

import functools
import numbers
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, TypeAlias

import pyarrow as pa

from macrame._checks import choice
from macrame._frames import Column, as_column, is_instance
from macrame.errors import InvalidTypeError, InvalidValueError, MacrameError

Time: TypeAlias = Any
"""A datetime, a date, an ISO 8601 string, NumPy's datetime64, or a number of `time_unit`."""

Zone: TypeAlias = "str | tzinfo | None"

TIMESTAMP = pa.timestamp("us", "UTC")
ALWAYS, FOREVER = -(2**63), 2**63 - 1
"""The open start and the open end of an interval."""

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)
EARLIEST = (datetime.min.replace(tzinfo=timezone.utc) - _EPOCH) // _MICROSECOND
LATEST = (datetime.max.replace(tzinfo=timezone.utc) - _EPOCH) // _MICROSECOND

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9}
_NANOSECONDS |= {"h": 3600 * 10**9, "d": 86_400 * 10**9, "w": 7 * 86_400 * 10**9}
_LAST_LISTED_CHANGE = (datetime(2037, 1, 1, tzinfo=timezone.utc) - _EPOCH) // _MICROSECOND


def zone(tz: Zone) -> str:
    """Return the name of a zone, such as "Europe/Paris" or "+05:30"; None is UTC."""
    if tz is None:
        return "UTC"
    try:
        name = tz if isinstance(tz, str) else str(pa.timestamp("us", tz).tz)
        _rules(name)
    except (pa.ArrowException, KeyError, ValueError, TypeError, OSError):
        raise InvalidValueError(
            f'tz must be a time zone such as "Europe/Paris" or "+05:30", not {tz!r}', value=tz
        ) from None
    return name


@functools.lru_cache(64)
def _rules(name: str) -> tzinfo:
    if name == "UTC":
        return timezone.utc
    if name.startswith(("+", "-")):
        return datetime.strptime(name, "%z").tzinfo or timezone.utc
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)


def unit(time_unit: str | None) -> str | None:
    """Return `time_unit` if it is None or a known unit."""
    return None if time_unit is None else choice("time_unit", time_unit, _NANOSECONDS)


def _nanoseconds_in(time_unit: str | None, name: str) -> int:
    if time_unit is None:
        raise InvalidTypeError(
            f'{name} is numeric; say what it counts with time_unit="s", "ms", "us" or "ns"'
        )
    return _NANOSECONDS[choice("time_unit", time_unit, _NANOSECONDS)]


def as_datetime(micros: int | None) -> datetime | None:
    """Return an instant as an aware datetime in UTC, and an open end as None."""
    if micros is None or micros in (ALWAYS, FOREVER):
        return None
    return _EPOCH + _MICROSECOND * micros


def instant(
    value: Time,
    name: str,
    *,
    tz: Zone = None,
    time_unit: str | None = None,
    refuse_naive: bool = False,
) -> int:
    """Return one time in microseconds. `refuse_naive` concerns datetime objects alone.

    >>> instant("1970-01-01T02:00:01+02:00", "t")
    1000000
    """
    if isinstance(value, datetime) and value == value:  # pandas' NaT is a datetime
        if refuse_naive and value.utcoffset() is None:
            raise InvalidValueError(
                f"{name} is {value}, which has no time zone; give it one, or pass tz=", value=value
            )
        # A plain copy, without the nanoseconds and the narrow range of pandas' subclass.
        micros = _since_epoch(datetime.combine(value.date(), value.timetz()), name, tz, folded=True)
    elif type(value) is date:  # its first instant, also where clocks skip or repeat midnight
        micros = (datetime.combine(value, time(), _rules(zone(tz))) - _EPOCH) // _MICROSECOND
    elif isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value.replace("Z", "+00:00"))
        except ValueError:
            raise InvalidValueError(
                f"{name} is {value!r}, which is not an ISO 8601 time", value=value
            ) from None
        micros = _since_epoch(parsed, name, tz, folded=False)
    elif is_instance(value, "numpy", "datetime64") and value == value:
        import numpy as np

        micros = instant(str(np.datetime_as_string(value, "us")), name, tz=tz)
    elif isinstance(value, pa.Scalar):
        micros = instant(value.as_py(), name, tz=tz, time_unit=time_unit)
    elif _is_number(value):
        micros = _count(value, _nanoseconds_in(time_unit, name), name)
    else:
        raise InvalidTypeError(f"{name} must be a datetime, a date or an ISO string, not {value!r}")
    if not EARLIEST <= micros <= LATEST:
        raise InvalidValueError(f"{name} lies outside the years 1 to 9999", value=value)
    return micros


def _is_number(value: object) -> bool:
    spans = is_instance(value, "numpy", "timedelta64")  # which NumPy calls integers
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and not spans


def _since_epoch(moment: datetime, name: str, tz: Zone, folded: bool) -> int:
    """`folded` says that `moment.fold` tells the two readings of a repeated hour apart."""
    if moment.utcoffset() is None:
        moment = moment.replace(tzinfo=_rules(zone(tz)))
        if tz is not None:
            before, after = (moment.replace(fold=f).utcoffset() or timedelta() for f in (0, 1))
            if before < after or (before > after and not folded):
                raise InvalidValueError(
                    f"{name} is {moment:%F %T}, which clocks in {zone(tz)} "
                    f"{'skip' if before < after else 'show twice'}; give its offset from UTC"
                )
    return (moment - _EPOCH) // _MICROSECOND


def _count(value: Any, nanoseconds: int, name: str) -> int:
    """Floor a number of units to microseconds; a float counts as the decimal that it prints as."""
    if isinstance(value, numbers.Integral):
        return int(value) * nanoseconds // 1000
    try:
        scale = nanoseconds / 1000
        nearest = round(float(value) * scale)
    except (ValueError, OverflowError):
        raise InvalidValueError(f"{name} must be finite, not {value}", value=value) from None
    return nearest - (nearest / scale > float(value))


def duration(value: Any, name: str, *, time_unit: str | None = None) -> int:
    """Return a positive timedelta, a text such as "90m" or "1.5d", or a number, in microseconds.

    >>> duration("2s", "every")
    2000000
    """
    if is_instance(value, "numpy", "timedelta64") and value.dtype.str[-3:] not in ("[M]", "[Y]"):
        value = value.astype("timedelta64[us]").item()
    if isinstance(value, timedelta):
        micros = value // _MICROSECOND
    elif _is_number(value):
        micros = _count(value, _nanoseconds_in(time_unit, name), name)
    elif isinstance(value, str) and (
        parts := re.fullmatch(r"(\d+\.?\d*) ?(ns|us|ms|s|m|min|h|d|D|w|W)", value)
    ):
        micros = _count(float(parts[1]), _NANOSECONDS[parts[2].lower().removesuffix("in")], name)
    else:
        raise InvalidValueError(
            f'{name} must be a timedelta or a text such as "30m", "6h" or "7d", not {value!r}'
        )
    if micros < 1:
        raise InvalidValueError(f"{name} must be at least a microsecond", value=value)
    return micros


def instants(
    column: Column, name: str, *, tz: Zone = None, time_unit: str | None = None
) -> pa.ChunkedArray:
    """Return a column of times as `TIMESTAMP`. Nulls stay, and an error names its row."""
    if _holds_time_objects(column):
        # Arrow would read them all in the zone of the first.
        micros = [
            None
            if cell is None or is_instance(cell, "pandas.api.typing", "NAType") or cell != cell
            else instant(cell, f"{name} in row {row}", tz=tz, time_unit=time_unit)
            for row, cell in enumerate(column)
        ]
        return pa.chunked_array([pa.array(micros, TIMESTAMP)])
    cells = as_column(column, name)
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if cells.null_count == len(cells):
        return pa.chunked_array([pa.nulls(len(cells), TIMESTAMP)])
    read = _reader(cells.type, name, zone(tz), time_unit)
    try:
        return read(cells).cast(TIMESTAMP)
    except (pa.ArrowInvalid, MacrameError):
        row = _first_failure(cells, read)
    shown = cells.slice(row, 1).cast(pa.string())[0].as_py()
    raise InvalidValueError(
        f"{name} in row {row} is {shown!r}; a time must be ISO 8601 or a count of time_unit, lie "
        f"in the years 1 to 9999 and, if it has no offset, occur exactly once in {zone(tz)}",
        column=name,
        row=row,
        value=shown,
    )


def _holds_time_objects(column: Column) -> bool:
    objects = isinstance(column, (list, tuple)) or str(getattr(column, "dtype", "")) == "object"
    return objects and any(issubclass(kind, date) for kind in set(map(type, column)))


_Reader: TypeAlias = Callable[[pa.ChunkedArray], pa.ChunkedArray]


def _reader(kind: pa.DataType, name: str, tz: str, time_unit: str | None) -> _Reader:
    """Return what turns cells of one type into int64 microseconds, or raises ArrowInvalid."""
    if pa.types.is_timestamp(kind):
        wall, step = "UTC" if kind.tz else tz, _NANOSECONDS[kind.unit]
        return lambda cells: _in_zone(_scaled(cells.cast(pa.int64()), step), wall)
    if pa.types.is_date(kind):
        return lambda cells: _day_starts(cells, tz)
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return lambda cells: _parsed(cells.cast(pa.large_string()), tz)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        step = _nanoseconds_in(time_unit, name)
        return lambda cells: _in_zone(_scaled(cells, step), "UTC")
    raise InvalidTypeError(f"{name} must hold times, not {kind}", column=name)


def _scaled(counts: pa.ChunkedArray, nanoseconds: int) -> pa.ChunkedArray:
    """Do to a column what `_count` does to a number."""
    import pyarrow.compute as pc

    if pa.types.is_floating(counts.type):
        counts, scale = counts.cast(pa.float64()), nanoseconds / 1000
        counts = pc.if_else(pc.is_nan(counts), None, counts)
        nearest = pc.round(pc.multiply(counts, scale))
        over = pc.greater(pc.divide(nearest, scale), counts)
    elif nanoseconds == 1:
        nearest = pc.divide(counts.cast(pa.int64()), 1000)
        over = pc.greater(pc.multiply(nearest, 1000), counts)
    else:
        counts = counts.cast(pa.int64())
        return counts if nanoseconds == 1000 else pc.multiply_checked(counts, nanoseconds // 1000)
    return pc.subtract_checked(nearest.cast(pa.int64()), over.cast(pa.int8()))


def _day_starts(days: pa.ChunkedArray, tz: str) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    midnights = _in_zone(days.cast(pa.timestamp("us")).cast(pa.int64()), "UTC")
    if tz == "UTC":
        return midnights
    distinct = pc.unique(days).drop_null()
    starts = pa.array([instant(day, "a date", tz=tz) for day in distinct.to_pylist()], pa.int64())
    return pc.take(starts, pc.index_in(days, distinct))


def _parsed(texts: pa.ChunkedArray, tz: str) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    if (pc.max(pc.binary_length(texts)).as_py() or 0) > len("2000-01-01T00:00:00.000000"):
        texts = pc.replace_substring_regex(texts, r"(\.\d{6})\d+", r"\1")
    signed = pc.or_(pc.match_substring(texts, "+"), pc.greater(pc.count_substring(texts, "-"), 2))
    zoned = pc.or_(signed, pc.ends_with(texts, "Z"))
    absolute = pc.if_else(zoned, texts, None).cast(TIMESTAMP).cast(pa.int64())
    wall = pc.if_else(zoned, None, texts).cast(pa.timestamp("us")).cast(pa.int64())
    return pc.coalesce(_in_zone(absolute, "UTC"), _in_zone(wall, tz))


def _in_zone(wall: pa.ChunkedArray, tz: str) -> pa.ChunkedArray:
    """Return the instants at which clocks in `tz` show `wall`."""
    import pyarrow.compute as pc

    low, high = pc.min_max(wall).as_py().values()
    if low is not None and not EARLIEST <= low <= high <= LATEST:
        raise pa.ArrowInvalid("out of range")
    if tz == "UTC" or low is None:
        return wall
    if (offset := _rules(tz).utcoffset(None)) is not None:
        return _in_zone(pc.subtract(wall, offset // _MICROSECOND), "UTC")
    # Arrow knows no change of the clocks after 2037, so later times take Python's rules.
    late = pc.greater(wall, _LAST_LISTED_CHANGE)
    near = pc.assume_timezone(pc.if_else(late, None, wall).cast(pa.timestamp("us")), tz)
    distinct = pc.unique(wall.filter(late))
    moments = distinct.cast(pa.timestamp("us")).to_pylist()
    exact = pa.array([_since_epoch(m, "a time", tz, folded=False) for m in moments], pa.int64())
    far = exact.take(pc.index_in(wall, distinct))
    return _in_zone(pc.coalesce(near.cast(pa.int64()), far), "UTC")


def _first_failure(cells: pa.ChunkedArray, read: _Reader) -> int:
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            read(cells.slice(low, middle - low))
            low = middle
        except (pa.ArrowInvalid, MacrameError):
            high = middle
    return low
