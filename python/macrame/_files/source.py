"""A file's bytes, decompressed and decoded, within a bound."""

import codecs
import os
import re
import stat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from macrame.errors import FileError, FormatError, InvalidValueError, LimitError

MIN_LIMIT = 256 << 20
MAX_EXPANSION = 200

_CODEC_MARKS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh\d(1AY&SY|\x17rE8P)",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "lz4": rb"\x04\x22\x4d\x18",
}


def not_text(encoding: str = "UTF-8") -> FormatError:
    return FormatError(
        f"it is not {encoding} text; if it is text, name its encoding, "
        'as in encoding="cp1252" or encoding="utf-16"'
    )


class Source:
    """Reads a plain file in place, and holds any other in memory."""

    def __init__(self, path: str, max_bytes: int | None) -> None:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would block
            raise FileError(f"{path} is not a regular file", path=path)
        self._path = path
        self._codec: str | None = None
        self._held: pa.Buffer | None = None
        self.limit = max_bytes or max(MIN_LIMIT, MAX_EXPANSION * status.st_size)
        self.admit(status.st_size)
        start = self.head(16)
        if start.startswith((b"PK\3\4", b"\xfd7zXZ\0")):
            raise FormatError("it is a workbook or an archive; save it as CSV, or unpack it")
        self._codec = next((c for c, mark in _CODEC_MARKS.items() if re.match(mark, start)), None)
        # Only gzip's ratio has a ceiling, and so only it may be read before it is measured.
        if self._codec != "gzip":
            self._decompress()

    @property
    def packed(self) -> bool:
        """Whether `stream` decompresses, so that its reader must be bounded with `collect`."""
        return self._codec is not None

    def admit(self, size: int) -> None:
        """Refuse contents that would take `size` bytes, if that passes the limit."""
        if size > self.limit:
            raise LimitError(
                f"it expands to more than {self.limit:,} bytes; if that is right, raise max_bytes=",
                limit=self.limit,
            )

    def collect(self, reader: Any) -> pa.Table:
        """Return the batches of a reader as a table, unless they grow past the limit."""
        batches, size = [], 0
        for batch in reader:
            size += max(batch.get_total_buffer_size(), batch.num_rows * batch.num_columns)
            self.admit(size)
            batches.append(batch)
        return pa.Table.from_batches(batches, reader.schema)

    def _decompress(self) -> None:
        if not self.packed:
            return
        sink = pa.BufferOutputStream()
        with self.stream() as stream:
            while block := stream.read_buffer(1 << 20):
                self.admit(sink.tell() + block.size)
                sink.write(block)
        self._hold(sink)

    def _hold(self, sink: pa.BufferOutputStream) -> None:
        # In Arrow's own memory, which its threads can free without the GIL.
        self._held, self._codec = sink.getvalue(), None

    def decode(self, encoding: str) -> None:
        """Turn the contents from `encoding` into UTF-8."""
        try:
            if codecs.lookup(encoding).name == "utf-8":
                return
            sink = pa.BufferOutputStream()
            sink.write(str(self.read(), encoding).encode())
        except UnicodeError:
            raise not_text(encoding) from None
        except LookupError, TypeError, ValueError:
            raise InvalidValueError(f"encoding {encoding!r} is not a text encoding") from None
        self._hold(sink)

    def stream(self, offset: int = 0) -> pa.NativeFile:
        """Open the contents for reading once through."""
        if not self.packed:
            return self.open(offset)
        stream = pa.CompressedInputStream(pa.OSFile(self._path), self._codec)
        stream.read_buffer(offset)
        return stream

    def open(self, offset: int = 0) -> pa.NativeFile:
        self._decompress()
        file = pa.OSFile(self._path) if self._held is None else pa.BufferReader(self._held)
        file.seek(offset)
        return file

    def head(self, size: int) -> bytes:
        with self.stream() as stream:
            return bytes(stream.read(min(size, self.limit)))

    def tail(self, size: int) -> bytes:
        with self.open() as file:
            file.seek(max(file.size() - size, 0))
            return bytes(file.read())

    def read(self, offset: int = 0) -> pa.Buffer:
        with self.open(offset) as file:
            return file.read_buffer(file.size() - offset)

    def text(self) -> str:
        try:
            return str(self.read(), "utf-8-sig")
        except UnicodeError:
            raise not_text() from None

    def lines(self) -> pa.Array:
        """Return each line without the blanks around it."""
        whole = pa.array([self.text()], pa.large_string())
        return pc.ascii_trim_whitespace(pc.split_pattern_regex(whole, r"\r\n?|\n").flatten())
