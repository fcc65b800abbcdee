"""NetworkX's edge lists: on each line two nodes, then a dict of attributes."""

import ast
import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files.formats import Contents, Options
from macrame._files.ids import typed_ids
from macrame._files.properties import attribute_columns, usual_ends, weighed_edges
from macrame._files.rows import Head
from macrame._files.source import Source
from macrame.errors import FormatError

_EDGE = r"^(?P<source>[^\s,;{]+)[ \t,;](?P<target>[^\s,;{]+)[ \t,;](?P<data>\{(?:'.*)?\})$"
_SKIPPED = r"^([#%]([\s#%]|$)|$)"


def is_evident(head: Head) -> bool:
    lines = (line.strip() for line in head.text[: 1 << 14].splitlines())
    first = next((line for line in lines if not re.match(_SKIPPED, line)), "")
    return re.match(_EDGE, first) is not None


def read(source: Source, options: Options) -> Contents:
    lines = source.lines()[options.skip_lines :]
    kept = pc.indices_nonzero(pc.invert(pc.match_substring_regex(lines, _SKIPPED)))
    fields = pc.extract_regex(lines.take(kept), _EDGE).flatten()
    *ends, data = (column.cast(pa.string()) for column in fields)

    def line_of(row: int) -> int:
        return int(kept[row].as_py()) + options.skip_lines + 1

    distinct = data.dictionary_encode(null_encoding="encode")
    records = list(map(_record, distinct.dictionary.to_pylist()))
    if None in records:
        line = line_of(pc.index(distinct.indices, records.index(None)).as_py())
        raise FormatError(f"line {line} is not two ids and a dict of plain values", line=line)
    columns = attribute_columns(records, source)
    attributes = {str(key): column.take(distinct.indices) for key, column in columns.items()}
    ids = typed_ids(*(pa.chunked_array([end]) for end in ends), id_type=options.id_type)
    return Contents(weighed_edges(ids, attributes, options), usual_ends(options), line_of)


def _record(text: str | None) -> Any:
    try:
        record = ast.literal_eval(text or "")
    except SyntaxError, ValueError, TypeError, RecursionError:
        return None
    return record if isinstance(record, dict) else None
