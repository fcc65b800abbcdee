"""What Python keeps beside a graph of the core, and how that is stored."""

import json
import re
from typing import Any, NamedTuple

import pyarrow as pa

from macrame.errors import FormatError, InvalidTypeError

_VERSION = 1
_TABLES = ("node_attributes", "edge_attributes", "dropped")


class Extras(NamedTuple):
    """The caller's own columns, which may be of any Arrow type, and the options of the build."""

    node_attributes: pa.Table | None = None
    edge_attributes: pa.Table | None = None
    dropped: pa.Table | None = None
    charged: bool = True
    """Whether the byte estimate has yet to count the attributes."""
    weight_name: str = "weight"
    kinds: tuple[str, ...] = ()
    tz: str | None = None
    time_unit: str | None = None
    interval: tuple[int, ...] = ()

    def encode(self) -> Any:
        """Return a line of JSON, then an Arrow IPC stream for each table."""
        if self is NO_EXTRAS:
            return b""
        settings = self._asdict()
        tables = {name: settings.pop(name) for name in _TABLES}
        present = {name: table for name, table in tables.items() if table is not None}
        line = json.dumps({"version": _VERSION, "tables": list(present), "settings": settings})
        sink = pa.BufferOutputStream()
        # Arrow wants its buffers on multiples of 8.
        sink.write((line + " " * (-(len(line) + 1) % 8) + "\n").encode())
        try:
            for table in present.values():
                with pa.ipc.new_stream(sink, table.schema) as stream:
                    stream.write_table(table)
        except pa.ArrowException as error:
            raise InvalidTypeError(f"an attribute cannot be stored: {error}") from None
        return sink.getvalue()

    @staticmethod
    def decode(data: pa.Buffer, nodes: int, edges: int) -> Extras:
        """Undo `encode` for a graph of that size. The tables point into `data`."""
        if not data.size:
            return NO_EXTRAS
        try:
            end = next(re.finditer(b"\n", memoryview(data))).end()
            header = json.loads(data[:end].to_pybytes())
            if header["version"] != _VERSION:
                raise ValueError(f"they have format version {header['version']}; upgrade macrame")
            source = pa.BufferReader(data[end:])
            tables = {name: pa.ipc.open_stream(source).read_all() for name in header["tables"]}
            for name, table in tables.items():
                table.validate(full=True)
                if len(table) != {"node_attributes": nodes, "edge_attributes": edges}.get(
                    name, len(table)
                ):
                    raise ValueError(f"{name} has {len(table)} rows")
            extras = Extras(**tables, **header["settings"])
            return extras._replace(kinds=tuple(extras.kinds), interval=tuple(extras.interval))
        except (
            pa.ArrowException,
            OSError,
            ValueError,
            TypeError,
            KeyError,
            StopIteration,
        ) as error:
            raise FormatError(f"the graph's attributes cannot be read: {error}") from None


NO_EXTRAS = Extras()
