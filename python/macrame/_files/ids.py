"""The type of a file's ids, which text does not show."""

import re
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files import cells, dates
from macrame._files.formats import id_type_of
from macrame._files.markup import as_text
from macrame._graph import Subgraph
from macrame.errors import FormatError

_THOUSANDS = "[,\u00a0\u202f]"
_FORMATTED = rf"^-?(\d+(\.0+|(\.\d+)?[eE]\+\d+)|0|[1-9]\d?\d?({_THOUSANDS}\d{{3}})*)$"


def typed_ids(*columns: pa.ChunkedArray, id_type: str | None) -> list[pa.ChunkedArray]:
    """Return columns of text as ids: by default integers if that changes none, else as written."""
    if id_type == "string":
        return list(columns)
    if id_type == "binary":
        return [column.cast(pa.binary()) for column in columns]
    if id_type == "time":
        return _times(columns)
    if whole := cells.integers(*columns):
        return whole
    if id_type == "integer":
        return [_whole_numbers(column) for column in columns]
    _refuse_two_spellings(columns)
    return list(columns)


def type_to_declare(graph: Subgraph) -> str | None:
    """Return the `id_type` that brings the graph's ids back from text, unless None does."""
    id_type = id_type_of(graph._ids.type)
    if id_type != "string":
        return id_type
    return id_type if cells.integers(as_text(pa.chunked_array([graph._ids]), "node")) else None


def _times(columns: tuple[pa.ChunkedArray, ...]) -> list[pa.ChunkedArray]:
    texts = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    times = dates.from_iso(texts)
    if times is None:
        raise FormatError("its ids are not all ISO 8601 dates or times, all with a zone or none")
    ends = accumulate(map(len, columns))
    return [times[end - len(column) : end] for column, end in zip(columns, ends, strict=True)]


def _whole_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        plain = pc.replace_substring_regex(column, rf"{_THOUSANDS}(\d{{3}})\b", r"\1")
        return plain.cast(pa.decimal128(38, 0)).cast(pa.int64())
    except pa.ArrowInvalid as error:
        raise FormatError(f"an id is not a 64-bit integer: {error}") from None


def _refuse_two_spellings(columns: tuple[pa.ChunkedArray, ...]) -> None:
    """A frame's column turns to floats once it has held a null; a spreadsheet may format one."""
    formatted = [
        c
        for c in columns
        if re.match(_FORMATTED, cells.first_value(c))
        and not cells.integers(c)
        and cells.all_match(c, _FORMATTED)
    ]
    if formatted and any(cells.first_value(c) and cells.integers(c) for c in columns):
        odd = cells.first_value(formatted[0].filter(pc.invert(pc.ascii_is_decimal(formatted[0]))))
        raise FormatError(
            f"one column has ids like {odd!r} and another has integers; "
            'pass id_type="integer" if they name the same nodes, or else id_type="string"'
        )
