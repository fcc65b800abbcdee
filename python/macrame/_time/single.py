"""One time, zone or duration."""

import functools
import numbers
import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
lazy from zoneinfo import ZoneInfo

import pyarrow as pa
lazy import numpy as np

from macrame._checks import choice
from macrame._frames import is_instance
from macrame.errors import InvalidTypeError, InvalidValueError

type Time = Any
"""A datetime, a date, an ISO 8601 string, NumPy's datetime64, or a number of `time_unit`."""

type Zone = str | tzinfo | None

ALWAYS, FOREVER = -(2**63), 2**63 - 1
"""The open start and the open end of an interval."""

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
EARLIEST = (datetime.min.replace(tzinfo=UTC) - EPOCH) // MICROSECOND
LATEST = (datetime.max.replace(tzinfo=UTC) - EPOCH) // MICROSECOND

NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9}
NANOSECONDS |= {"h": 3600 * 10**9, "d": 86_400 * 10**9, "w": 7 * 86_400 * 10**9}


def zone(tz: Zone) -> str:
    """Return the name of a zone, such as "Europe/Paris" or "+05:30"; None is UTC."""
    if tz is None:
        return "UTC"
    try:
        name = tz if isinstance(tz, str) else str(pa.timestamp("us", tz).tz)
        rules(name)
    except pa.ArrowException, KeyError, ValueError, TypeError, OSError:
        raise InvalidValueError(
            f'tz must be a time zone such as "Europe/Paris" or "+05:30", not {tz!r}', value=tz
        ) from None
    return name


@functools.lru_cache(64)
def rules(name: str) -> tzinfo:
    """Return the clocks of a zone that `zone` has named."""
    if name == "UTC":
        return UTC
    if name.startswith(("+", "-")):
        return datetime.strptime(name, "%z").tzinfo or UTC
    return ZoneInfo(name)


def unit(time_unit: str | None) -> str | None:
    """Return `time_unit` if it is None or a known unit."""
    return None if time_unit is None else choice("time_unit", time_unit, NANOSECONDS)


def nanoseconds_in(time_unit: str | None, name: str) -> int:
    """Return the length of the unit that the number called `name` must have."""
    if time_unit is None:
        raise InvalidTypeError(
            f'{name} is numeric; say what it counts with time_unit="s", "ms", "us" or "ns"'
        )
    return NANOSECONDS[choice("time_unit", time_unit, NANOSECONDS)]


def as_datetime(micros: int | None) -> datetime | None:
    """Return an instant as an aware datetime in UTC, and an open end as None."""
    if micros is None or micros in (ALWAYS, FOREVER):
        return None
    return EPOCH + MICROSECOND * micros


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
        micros = since_epoch(datetime.combine(value.date(), value.timetz()), name, tz, folded=True)
    elif type(value) is date:  # its first instant, also where clocks skip or repeat midnight
        micros = (datetime.combine(value, time(), rules(zone(tz))) - EPOCH) // MICROSECOND
    elif isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value.replace("Z", "+00:00"))
        except ValueError:
            raise InvalidValueError(
                f"{name} is {value!r}, which is not an ISO 8601 time", value=value
            ) from None
        micros = since_epoch(parsed, name, tz, folded=False)
    elif is_instance(value, "numpy", "datetime64") and value == value:
        micros = instant(str(np.datetime_as_string(value, "us")), name, tz=tz)
    elif isinstance(value, pa.Scalar):
        micros = instant(value.as_py(), name, tz=tz, time_unit=time_unit)
    elif _is_number(value):
        micros = _count(value, nanoseconds_in(time_unit, name), name)
    else:
        raise InvalidTypeError(f"{name} must be a datetime, a date or an ISO string, not {value!r}")
    if not EARLIEST <= micros <= LATEST:
        raise InvalidValueError(f"{name} lies outside the years 1 to 9999", value=value)
    return micros


def _is_number(value: object) -> bool:
    spans = is_instance(value, "numpy", "timedelta64")  # which NumPy calls integers
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and not spans


def since_epoch(moment: datetime, name: str, tz: Zone, folded: bool) -> int:
    """Return microseconds. With `folded`, `moment.fold` picks a reading of a repeated hour."""
    if moment.utcoffset() is None:
        moment = moment.replace(tzinfo=rules(zone(tz)))
        if tz is not None:
            before, after = (moment.replace(fold=f).utcoffset() or timedelta() for f in (0, 1))
            if before < after or (before > after and not folded):
                raise InvalidValueError(
                    f"{name} is {moment:%F %T}, which clocks in {zone(tz)} "
                    f"{'skip' if before < after else 'show twice'}; give its offset from UTC"
                )
    return (moment - EPOCH) // MICROSECOND


def _count(value: Any, nanoseconds: int, name: str) -> int:
    """Floor a number of units to microseconds; a float counts as the decimal that it prints as."""
    if isinstance(value, numbers.Integral):
        return int(value) * nanoseconds // 1000
    try:
        scale = nanoseconds / 1000
        nearest = round(float(value) * scale)
    except ValueError, OverflowError:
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
        micros = value // MICROSECOND
    elif _is_number(value):
        micros = _count(value, nanoseconds_in(time_unit, name), name)
    elif isinstance(value, str) and (
        parts := re.fullmatch(r"(\d+\.?\d*) ?(ns|us|ms|s|m|min|h|d|D|w|W)", value)
    ):
        micros = _count(float(parts[1]), NANOSECONDS[parts[2].lower().removesuffix("in")], name)
    else:
        raise InvalidValueError(
            f'{name} must be a timedelta or a text such as "30m", "6h" or "7d", not {value!r}'
        )
    if micros < 1:
        raise InvalidValueError(f"{name} must be at least a microsecond", value=value)
    return micros
