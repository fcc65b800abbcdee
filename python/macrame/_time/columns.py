"""Columns of times, read by the same rules as single ones."""

import contextlib
from collections.abc import Callable
from datetime import UTC, date, datetime

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._dtypes import decoded, is_number, is_text
from macrame._frames import Column, as_column, is_instance
from macrame._time.single import (
    EARLIEST,
    EPOCH,
    LATEST,
    MICROSECOND,
    NANOSECONDS,
    Zone,
    instant,
    nanoseconds_in,
    rules,
    since_epoch,
    zone,
)
from macrame.errors import InvalidTypeError, InvalidValueError, MacrameError

TIMESTAMP = pa.timestamp("us", "UTC")

_SAMPLED = 64
_LAST_LISTED_CHANGE = (datetime(2037, 1, 1, tzinfo=UTC) - EPOCH) // MICROSECOND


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
    cells = decoded(as_column(column, name))
    if cells.null_count == len(cells):
        return pa.chunked_array([pa.nulls(len(cells), TIMESTAMP)])
    read = _reader(cells.type, name, zone(tz), time_unit)
    try:
        return read(cells).cast(TIMESTAMP)
    except pa.ArrowInvalid, MacrameError:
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


type _Reader = Callable[[pa.ChunkedArray], pa.ChunkedArray]


def _reader(kind: pa.DataType, name: str, tz: str, time_unit: str | None) -> _Reader:
    """Return what turns cells of one type into int64 microseconds, or raises ArrowInvalid."""
    if pa.types.is_timestamp(kind):
        wall, step = "UTC" if kind.tz else tz, NANOSECONDS[kind.unit]
        return lambda cells: _in_zone(_scaled(cells.cast(pa.int64()), step), wall)
    if pa.types.is_date(kind):
        return lambda cells: _day_starts(cells, tz)
    if is_text(kind):
        return lambda cells: _parsed(cells.cast(pa.large_string()), tz)
    if is_number(kind):
        step = nanoseconds_in(time_unit, name)
        return lambda cells: _in_zone(_scaled(cells, step), "UTC")
    raise InvalidTypeError(f"{name} must hold times, not {kind}", column=name)


def _scaled(counts: pa.ChunkedArray, nanoseconds: int) -> pa.ChunkedArray:
    """Do to a column what `instant` does to a number."""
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
    midnights = _in_zone(days.cast(pa.timestamp("us")).cast(pa.int64()), "UTC")
    if tz == "UTC":
        return midnights
    distinct = pc.unique(days).drop_null()
    starts = pa.array([instant(day, "a date", tz=tz) for day in distinct.to_pylist()], pa.int64())
    return pc.take(starts, pc.index_in(days, distinct))


def first_cast(texts: pa.ChunkedArray, *kinds: pa.DataType) -> pa.ChunkedArray | None:
    """Return texts as the first of the types that holds them all, if any does."""
    sample = texts.drop_null()[:_SAMPLED]
    for kind in kinds:
        with contextlib.suppress(pa.ArrowInvalid):
            sample.cast(kind)  # failing on every row is slow
            return texts.cast(kind)
    return None


def _parsed(texts: pa.ChunkedArray, tz: str) -> pa.ChunkedArray:
    alike = first_cast(texts, TIMESTAMP, pa.timestamp("us"))  # all with an offset, or none
    if alike is not None:
        return _in_zone(alike.cast(pa.int64()), "UTC" if alike.type.tz else tz)
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > len("2000-01-01T00:00:00.000000"):
        texts = pc.replace_substring_regex(texts, r"(\.\d{6})\d+", r"\1")
    signed = pc.or_(pc.match_substring(texts, "+"), pc.greater(pc.count_substring(texts, "-"), 2))
    zoned = pc.or_(signed, pc.ends_with(texts, "Z"))
    absolute = pc.if_else(zoned, texts, None).cast(TIMESTAMP).cast(pa.int64())
    wall = pc.if_else(zoned, None, texts).cast(pa.timestamp("us")).cast(pa.int64())
    return pc.coalesce(_in_zone(absolute, "UTC"), _in_zone(wall, tz))


def _in_zone(wall: pa.ChunkedArray, tz: str) -> pa.ChunkedArray:
    """Return the instants at which clocks in `tz` show `wall`."""
    low, high = pc.min_max(wall).as_py().values()
    if low is not None and not EARLIEST <= low <= high <= LATEST:
        raise pa.ArrowInvalid("out of range")
    if tz == "UTC" or low is None:
        return wall
    if (offset := rules(tz).utcoffset(None)) is not None:
        return _in_zone(pc.subtract(wall, offset // MICROSECOND), "UTC")
    # Arrow knows no change of the clocks after 2037, so later times take Python's rules.
    late = pc.greater(wall, _LAST_LISTED_CHANGE)
    near = pc.assume_timezone(pc.if_else(late, None, wall).cast(pa.timestamp("us")), tz)
    distinct = pc.unique(wall.filter(late))
    moments = distinct.cast(pa.timestamp("us")).to_pylist()
    exact = pa.array([since_epoch(m, "a time", tz, folded=False) for m in moments], pa.int64())
    far = exact.take(pc.index_in(wall, distinct))
    return _in_zone(pc.coalesce(near.cast(pa.int64()), far), "UTC")


def _first_failure(cells: pa.ChunkedArray, read: _Reader) -> int:
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            read(cells.slice(low, middle - low))
            low = middle
        except pa.ArrowInvalid, MacrameError:
            high = middle
    return low
