"""Columns of text as ids, numbers and attributes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files import dates
from macrame._files.formats import refusal
from macrame._native import call
from macrame.errors import InvalidValueError

CODE = r"^([-+]?0\d|-?\d{16,}$|\d+(\.\d+){3}$)"
"""Digits that a float would not keep: 00501, a long serial number, an IP address."""

_NUMERIC_START = re.compile(r"[-+−]?([.,]?\d|nan|NaN|[iI]nf)")


def _spelling(point: str, thousands: str) -> str:
    whole = rf"([1-9]\d?\d?([{thousands}]\d{{3}})+|\d+)"
    return rf"^[-+]?(({whole}([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?|(?i:nan|inf|infinity))$"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def integers(*columns: pa.ChunkedArray) -> list[pa.ChunkedArray] | None:
    """Return the columns as integers, if every value would be written back as it stands."""
    values = call("delimited.integers", columns)
    if values is None:
        return None
    parsed, start = [], 0
    for column in columns:
        part = pa.chunked_array([values.slice(start, len(column))])
        parsed.append(pc.if_else(column.is_valid(), part, None) if column.null_count else part)
        start += len(column)
    return parsed


def numbers(
    column: pa.ChunkedArray, name: str, decimal: str | None = None, sep: str = ","
) -> pa.ChunkedArray:
    """Return a column as floats, finding its decimal mark if `decimal` is None."""
    if column.type != pa.string():
        return column
    # Where semicolons separate, commas tend to be decimal, and 1.234 may be a thousand or so.
    point_is_usual = sep != ";"
    if decimal == "." or (decimal is None and point_is_usual):
        try:
            return column.cast(pa.float64())
        except pa.ArrowInvalid:
            pass
    plain = pc.replace_substring(pc.utf8_trim_whitespace(column), "−", "-")
    plain = pc.replace_substring_regex(plain, "[ '’\u00a0\u202f](\\d{3})\\b", r"\1")
    plain = pc.if_else(pc.equal(plain, ""), None, plain)
    fits = {m: pc.match_substring_regex(plain, _SPELLINGS[m]) for m in decimal or _SPELLINGS}
    misfit = {mark: pc.index(fit, False).as_py() for mark, fit in fits.items()}
    marks = [mark for mark, row in misfit.items() if row < 0]
    if not marks:
        raise refusal(
            column, name, max(misfit.values()), "is not a number, or not spelled like the others"
        )
    if len(marks) > 1:
        marked = pc.match_substring_regex(plain, "," if point_is_usual else "[.,]")
        if (row := pc.index(marked, True).as_py()) >= 0:
            doubt = 'could hold a decimal or a thousands mark; pass decimal="." or decimal=","'
            raise refusal(column, name, row, doubt)
    plain = pc.replace_substring(plain, "," if marks[0] == "." else ".", "")
    return pc.replace_substring(plain, ",", ".").cast(pa.float64())


def first_value(column: pa.ChunkedArray) -> str:
    """Return the first string that is not null, or an empty one."""
    present = column.drop_null() if column.null_count else column
    return str(present[0].as_py()) if len(present) else ""


def attribute(
    column: pa.ChunkedArray, decimal: str | None, sep: str, day_first: bool | None
) -> pa.ChunkedArray:
    """Return a column as integers, floats, booleans or times if it plainly is, else as text."""
    if column.type != pa.string() or column.null_count == len(column):
        return column
    if whole := integers(column):
        return whole[0]
    first = first_value(column)
    try:
        if first.lower() in ("true", "false") and pc.all(pc.ascii_is_alpha(column)).as_py():
            return column.cast(pa.bool_())
        if dates.looks_like_date(first):
            return dates.as_attribute(column, day_first)
        # Digits alone that are not an integer's are a code: 00501, +4930123456.
        if _NUMERIC_START.match(first) and not all_match(column, r"^[-+]?[\d ]+$"):
            is_code = pc.any(pc.match_substring_regex(column, CODE)).as_py()
            return column if is_code else numbers(column, "", decimal, sep)
    except pa.ArrowInvalid, InvalidValueError:
        pass
    return column


def all_match(column: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(column, pattern)).as_py())
