"""Rows of delimited text: the first few as Python values, and all of them through pyarrow."""

import codecs
import contextlib
import re
from collections.abc import Collection
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from macrame._files.source import Source, not_text
from macrame._native import call
from macrame._stored import as_buffer, as_byte_array
from macrame.errors import LimitError

BLANKS = " "
"""As a separator, any run of spaces and tabs."""

_HEAD_BYTES = 256 << 10
_TAIL_BYTES = 64 << 10
_HEAD_ROWS = 60
_LONGEST_ROW = 8 << 20


class Row(NamedTuple):
    line: int
    offset: int
    remark: bool
    """Whether it starts like a comment."""
    cells: list[str]
    quoted: list[bool]

    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Head:
    """The first lines of a file, from which its shape is found."""

    def __init__(self, source: Source, skip_lines: int = 0) -> None:
        size = _HEAD_BYTES + min(1024 * skip_lines, 64 << 20)
        data = source.head(size)
        if len(data) == size:
            source.admit(size)
            data = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
            if not data:
                raise LimitError(f"its first line is longer than {_HEAD_BYTES:,} bytes")
        self._start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        self._start += sum(map(len, data[self._start :].splitlines(True)[:skip_lines]))
        self._skipped, self.data = skip_lines, data[self._start :]
        try:
            self.text = self.data.decode()
        except UnicodeError:
            raise not_text() from None

    def rows(self, sep: str, comment: str = "") -> list[Row]:
        """Return the first rows that are not empty, split at `sep`."""
        rows = []
        for line, offset, remark, raw in call(
            "delimited.head", self.data, ord(sep), comment, _HEAD_ROWS
        ):
            quoted = [re.fullmatch(r'(?s)".*"', cell) is not None for cell in raw]
            cells = [
                c[1:-1].replace('""', '"') if q else c for c, q in zip(raw, quoted, strict=True)
            ]
            rows.append(Row(line + self._skipped, offset + self._start, remark, cells, quoted))
        return rows


class Body(NamedTuple):
    """The rows of a file from `first` on, which all have `width` fields."""

    source: Source
    first: Row | None
    width: int
    sep: str = BLANKS
    comment: str = ""
    remarks: bool = True
    """Whether rows that start like a comment are comments."""
    empty_strings: bool = False
    """Whether "" differs from an empty field."""

    def read(self, floats: Collection[int] = ()) -> list[pa.ChunkedArray]:
        """Return the columns as strings, though those in `floats` may come parsed."""
        if self.first is None:
            return [pa.chunked_array([], pa.string())] * self.width
        # Most large files are regular, and need no tidying.
        if self.source.packed or not self._may_end_in_a_quote():
            with contextlib.suppress(pa.ArrowInvalid):
                if self._is_regular(columns := self._read_as_it_is(self.first.offset, floats)):
                    return columns
        text = as_buffer(self._tidy()[0])
        if not text.size:
            return self._replace(first=None).read()
        reading, parsing, converting = self._settings(())
        reading.block_size = min(text.size + 1, _LONGEST_ROW)
        parsing.newlines_in_values = converting.check_utf8 = True
        try:
            return list(csv.read_csv(pa.BufferReader(text), reading, parsing, converting).columns)
        except pa.ArrowInvalid as error:
            raise (not_text() if "UTF8" in str(error) else error) from None

    def _read_as_it_is(self, offset: int, floats: Collection[int]) -> list[pa.ChunkedArray]:
        stream, settings = self.source.stream(offset), self._settings(floats)
        if self.source.packed:
            return list(self.source.collect(csv.open_csv(stream, *settings)).columns)
        return list(csv.read_csv(stream, *settings).columns)

    def line_of(self, row: int) -> int:
        return int(self._tidy()[1][row].as_py())

    def _tidy(self) -> list[pa.Array]:
        assert self.first is not None
        text = as_byte_array(self.source.read(self.first.offset))
        shape = ord(self.sep), self.width, self.first.line, self.comment, self.remarks
        return list(call("delimited.tidy", text, *shape, self.empty_strings))

    def _settings(self, floats: Collection[int]) -> tuple[Any, Any, Any]:
        types = {str(i): pa.float64() if i in floats else pa.string() for i in range(self.width)}
        return (
            csv.ReadOptions(column_names=list(types)),
            csv.ParseOptions(delimiter=self.sep),
            csv.ConvertOptions(
                column_types=types,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=not self.empty_strings,
                check_utf8=False,  # `_is_regular` does, and faster
            ),
        )

    def _may_end_in_a_quote(self) -> bool:
        """pyarrow closes a quote that the end of the file cuts off; a gzip file has a checksum."""
        return self.source.tail(_TAIL_BYTES).rpartition(b"\n")[2].count(b'"') % 2 == 1

    def _is_regular(self, columns: list[pa.ChunkedArray]) -> bool:
        gaps = [column.null_count > 0 for column in columns]
        if all(gaps) or (self.sep == BLANKS and any(gaps)):
            return False
        texts = [column for column in columns if column.type == pa.string()]
        if any(call("delimited.untidy", column, ord(self.sep)) for column in texts):
            return False
        starts = columns[0].cast(pa.string()) if self.comment else None
        return starts is None or not pc.any(pc.starts_with(starts, self.comment)).as_py()
