"""Dates as people spell them, rewritten in ISO 8601."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files.formats import refusal
from macrame._time.columns import first_cast

type _Named = list[tuple[str, pa.ChunkedArray]]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"((?i:{'|'.join(_MONTHS)}))[a-zA-Z]*\.?"
_YEAR_LAST = r"^(?P<a>\d\d?)(?P<mark>[/.-])(?P<b>\d\d?)[/.-](\d{4})"
_SHORT_YEAR = r"^\d\d?[/.-](\d\d?|[a-zA-Z]{3})[/.-]\d\d( |$)"
_REWRITES = {
    r"^(\d{4})[/.-](\d\d?)[/.-](\d\d?)": r"\1-\2-\3",
    rf"^(\d\d?)[ .-]+{_MONTH}[ ,-]+(\d{{4}})": r"\3-\2-\1",
    rf"^{_MONTH} (\d\d?),? (\d{{4}})": r"\3-\1-\2",
}
_PARTS = (
    r"^(?P<year>\d{4})-(?P<month>\w+)-(?P<day>\d\d?)"
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<minutes>:\d\d[:.\d]*)"
    r" ?(?P<half>(?i:[ap]m))? ?(?P<offset>Z|UTC|GMT|[-+][\d:]+)?)?$"
)
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d(:[:.\d]+)?(Z|[-+][\d:]+)?)?$"


def looks_like_date(value: str) -> bool:
    return any(re.match(pattern, value) for pattern in (_YEAR_LAST, *_REWRITES))


def _find_day_first(columns: _Named) -> bool:
    """Return whether the dates that end in their year start with their day."""
    doubt = None
    for name, column in columns:
        parts = pc.extract_regex(column, _YEAR_LAST.replace(r"(\d{4})", r"\d{4}"))
        a, b = (pc.struct_field(parts, field).cast(pa.int8()) for field in "ab")
        dotted = pc.equal(pc.struct_field(parts, "mark"), ".")
        if pc.any(pc.greater(b, 12)).as_py():
            return False
        if pc.any(pc.or_(pc.greater(a, 12), dotted)).as_py():
            return True
        if doubt is None and (row := pc.index(pc.not_equal(a, b), True).as_py()) >= 0:
            problem = "could start with its day or its month; pass day_first=True or False"
            doubt = refusal(column, name, row, problem)
    if doubt:
        raise doubt
    return True


def in_iso(columns: _Named, day_first: bool | None) -> list[pa.ChunkedArray]:
    """Return the columns in ISO 8601. A value that is no known spelling of a date stays."""
    if all(pc.all(pc.match_substring_regex(c, _ISO), min_count=0).as_py() for _, c in columns):
        return [column for _, column in columns]
    for name, column in columns:
        if (row := pc.index(pc.match_substring_regex(column, _SHORT_YEAR), True).as_py()) >= 0:
            raise refusal(column, name, row, "has a year of two digits; write it with four")
    if day_first is None:
        day_first = _find_day_first(columns)
    return [_rewritten(column, day_first) for _, column in columns]


def _rewritten(column: pa.ChunkedArray, day_first: bool) -> pa.ChunkedArray:
    ordered = pc.replace_substring_regex(
        column, _YEAR_LAST, r"\4-\3-\1" if day_first else r"\4-\1-\3"
    )
    for pattern, order in _REWRITES.items():
        ordered = pc.replace_substring_regex(ordered, pattern, order)
    parts = pc.extract_regex(ordered, _PARTS)
    year, month, day, hour, minutes, half, offset = parts.flatten()

    named = pc.add(pc.index_in(pc.ascii_lower(month), pa.array(_MONTHS)), 1)
    month = pc.coalesce(named.cast(pa.string()), month)
    date = pc.binary_join_element_wise(year, _two_digits(month), _two_digits(day), "-")

    hour, half = pc.if_else(pc.equal(hour, ""), None, hour).cast(pa.int32()), pc.ascii_lower(half)
    hour = pc.if_else(pc.and_(pc.equal(hour, 12), pc.not_equal(half, "")), 0, hour)
    hour = pc.if_else(pc.equal(half, "pm"), pc.add(hour, 12), hour).cast(pa.string())
    offset = pc.replace_substring_regex(offset, "UTC|GMT", "Z")
    moment = pc.binary_join_element_wise(date, "T", _two_digits(hour), minutes, offset, "")
    return pc.coalesce(moment, date, column)


def _two_digits(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.ascii_lpad(column, 2, "0")


def as_attribute(column: pa.ChunkedArray, day_first: bool | None) -> pa.ChunkedArray:
    """Return dates as dates, and times with a zone or without as they were written."""
    times = from_iso(column)
    if times is None:
        times = from_iso(*in_iso([("", column)], day_first))
    return column if times is None else times


def from_iso(iso: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Return texts as the first type of date or time that holds them all, if any does."""
    times = (pa.timestamp(unit, tz) for unit in ("us", "ns") for tz in (None, "UTC"))
    return first_cast(iso, pa.date32(), *times)
