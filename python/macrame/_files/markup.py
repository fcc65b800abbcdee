"""Tables as text for the writers, with users' text kept as text."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from macrame.errors import InvalidTypeError

FORMULA = r"'*[=+\-@\t\r]"
"""How a text starts that a spreadsheet would run, or that looks like one already guarded."""

_ROWS_A_BATCH = 1 << 14


def as_text(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    """Return a column as strings from which its values can be read again."""
    if pa.types.is_timestamp(column.type) and column.type.tz == "UTC":
        # Several times faster than pyarrow's way through the zone.
        return joined(as_text(column.cast(pa.timestamp(column.type.unit)), name), "Z")
    try:
        text = column.cast(pa.string())
    except pa.ArrowException:
        raise InvalidTypeError(
            f"column {name!r} holds {column.type}, which text cannot; write Parquet instead",
            column=name,
        ) from None
    if pa.types.is_floating(column.type):
        return pc.replace_substring_regex(text, r"^(-?\d+)(e.*)?$", r"\1.0\2")
    if pa.types.is_duration(column.type):
        return joined(text, column.type.unit)
    return text


def escaped(text: pa.ChunkedArray, special: str) -> pa.ChunkedArray:
    """Return `text` with each character that matches `special` as a numeric reference."""
    affected = text.filter(pc.match_substring_regex(text, special)).unique()
    if not len(affected):
        return text
    pattern = re.compile(special)
    replacements = [pattern.sub(lambda c: f"&#{ord(c[0])};", v) for v in affected.to_pylist()]
    return pc.coalesce(pa.array(replacements).take(pc.index_in(text, affected)), text)


def joined(*parts: str | pa.ChunkedArray) -> pa.ChunkedArray:
    """Join texts row by row. A row is null where any part is."""
    return pc.binary_join_element_wise(*parts, "")


def batches(table: pa.Table) -> Iterable[pa.Table]:
    return (table.slice(start, _ROWS_A_BATCH) for start in range(0, len(table), _ROWS_A_BATCH))


def write_lines(sink: pa.NativeFile, *parts: str | pa.ChunkedArray) -> None:
    """Write one line a row, leaving out the parts that are null."""
    lines = pc.binary_join_element_wise(*parts, "\n", "", null_handling="replace").combine_chunks()
    whole = pa.ListArray.from_arrays([0, len(lines)], lines)
    sink.write(pc.binary_join(whole, "")[0].as_buffer())
