"""The pandas indexes of the tables that a link or a key map was built from.

pandas assigns a series to a frame by label. A result without the index of the table that it
is aligned to would land on the wrong rows of any filtered or sorted frame.
"""

from typing import Any, NamedTuple

import pyarrow as pa
lazy import pandas as pd

from macrame._frames import Column, Table, is_instance, library_of
from macrame.errors import FormatError, InvalidTypeError


class Labels(NamedTuple):
    """Each side is None for 0, 1, 2, …, a pandas index, or the Arrow table of a saved one."""

    children: Any = None
    parents: Any = None

    def encode(self) -> pa.Buffer:
        """Return nothing, or for each side a flag byte and, if that is 1, an Arrow stream."""
        sink = pa.BufferOutputStream()
        for side in self if any(side is not None for side in self) else ():
            sink.write(b"\0" if side is None else b"\1")
            if side is not None:
                table = side if isinstance(side, pa.Table) else _as_table(side)
                with pa.ipc.new_stream(sink, table.schema) as writer:
                    writer.write_table(table)
        return sink.getvalue()

    @classmethod
    def decode(cls, data: pa.Buffer, children: int, parents: int) -> Labels:
        """Read what `encode` wrote for tables of so many rows, without needing pandas."""
        source = pa.BufferReader(data)
        try:
            return cls(_read_side(source, children), _read_side(source, parents))
        except (pa.ArrowException, OSError) as error:
            raise FormatError(f"the saved pandas index is damaged: {error}") from None


def labels_of_rows(data: Column | Table) -> Any:
    """Return what `Labels` keeps of the rows of a column or a table."""
    if not is_instance(data, "pandas", "Series", "DataFrame", "Index"):
        return None
    index: Any = getattr(data, "index", data)  # an index labels its own rows
    counts_rows = is_instance(index, "pandas", "RangeIndex") and (index.start, index.step) == (0, 1)
    return None if counts_rows and index.name is None else index.copy()


def index_for(data: Column | Table, side: Any) -> Any:
    """Return the index for a result of the kind of `data`, or None for the default."""
    if side is None or library_of(data) != "pandas":
        return None
    return side.to_pandas().index if isinstance(side, pa.Table) else side.copy()


def _as_table(index: Any) -> pa.Table:
    try:
        return pa.Table.from_pandas(pd.DataFrame(index=index), preserve_index=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise InvalidTypeError(
            f"the pandas index of the keys cannot be stored ({error}); "
            "build from keys without it, after reset_index()"
        ) from None


def _read_side(source: pa.BufferReader, rows: int) -> pa.Table | None:
    if source.read(1) != b"\1":
        return None
    table = pa.ipc.open_stream(source).read_all()
    table.validate(full=True)
    if len(table) != rows:
        raise FormatError(f"the saved pandas index has {len(table)} labels for {rows} rows")
    return table
