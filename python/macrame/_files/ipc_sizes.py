"""What Arrow IPC data takes once unpacked, which pyarrow tells only by unpacking it.

The sizes stand in the format's FlatBuffers tables, whose fields are numbered as in Arrow's
`File.fbs` and `Message.fbs`.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

_FOOTER_DICTIONARIES, _FOOTER_BATCHES = 2, 3
_MESSAGE_HEADER = 2
_DICTIONARY_DATA = 1
_BATCH_BUFFERS, _BATCH_COMPRESSION = 2, 3


class _Table(NamedTuple):
    data: pa.Buffer
    at: int

    def _number(self, layout: str, at: int) -> int:
        return int(struct.unpack_from(layout, self.data, at)[0])

    def child(self, field: int) -> _Table | None:
        """Return the table or the vector that a field points to."""
        fields = self.at - self._number("<i", self.at)
        entry = 4 + 2 * field
        offset = self._number("<H", fields + entry) if entry < self._number("<H", fields) else 0
        return _pointed_to(self.data, self.at + offset) if offset else None

    def structs(self, field: int, layout: str) -> Iterator[tuple[int, ...]]:
        if (vector := self.child(field)) is None:
            return iter(())
        size = self._number("<I", vector.at) * struct.calcsize(layout)
        return struct.iter_unpack(layout, self.data[vector.at + 4 :][:size])


def _pointed_to(data: pa.Buffer, at: int = 0) -> _Table:
    return _Table(data, at + struct.unpack_from("<I", data, at)[0])


def unpacked_size(data: pa.Buffer, is_file: bool) -> int:
    """Return the bytes that the compressed buffers of a file or a stream declare."""
    try:
        messages = _messages_of_file(data) if is_file else pa.ipc.MessageReader.open_stream(data)
        return sum(map(_unpacked_size, messages))
    except (struct.error, EOFError) as error:
        raise pa.ArrowInvalid(str(error)) from None


def _messages_of_file(data: pa.Buffer) -> Iterator[pa.ipc.Message]:
    end = data.size - len(b"....ARROW1")
    footer = _pointed_to(data, end - struct.unpack_from("<i", data, end)[0])
    for field in (_FOOTER_DICTIONARIES, _FOOTER_BATCHES):
        for (offset,) in footer.structs(field, "<q16x"):
            yield pa.ipc.read_message(data[offset:])


def _unpacked_size(message: pa.ipc.Message) -> int:
    batch = _pointed_to(message.metadata).child(_MESSAGE_HEADER)
    if batch and message.type == "dictionary":
        batch = batch.child(_DICTIONARY_DATA)
    if not batch or message.type == "schema" or not batch.child(_BATCH_COMPRESSION):
        return 0
    # Each compressed buffer starts with its unpacked length, or with -1 if it is plain.
    body, spans = message.body or b"", batch.structs(_BATCH_BUFFERS, "<qq")
    return sum(max(struct.unpack_from("<q", body, at)[0], 0) for at, length in spans if length)
