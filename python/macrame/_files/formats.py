"""What the readers and writers of all formats share."""

import contextlib
import errno
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from macrame._dtypes import is_number, is_text, value_type
from macrame.errors import FileError, InvalidValueError, MacrameError, MissingFileError

SUFFIXES = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "snap": (".txt", ".edges", ".edgelist", ".el", ".e"),
    "konect": (".konect",),
    "adjlist": (".adjlist",),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".arrows", ".feather", ".ipc"),
    "mtx": (".mtx",),
    "dimacs": (".gr", ".dimacs", ".col", ".clq"),
    "graphml": (".graphml",),
    "gml": (".gml",),
}
DELIMITED = ("csv", "tsv", "snap", "konect")
NUMBERED = ("mtx", "dimacs")
COLUMNAR = ("parquet", "arrow")
ID_TYPES = ("string", "integer", "time", "binary")
CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}


class Options(NamedTuple):
    """What the caller of `read_edges` said about the file; None leaves it to the file."""

    roles: Mapping[str, Any]
    """The column picked for "source", "weight" and so on."""
    sep: str | None
    decimal: str | None
    header: bool | None
    skip_lines: int
    comment: str | bool | None
    day_first: bool | None
    directed: bool | None
    node_id: Any
    id_type: str | None
    kinds: tuple[str, str] | None


class Contents(NamedTuple):
    """What a file holds, as arguments of `from_edges`."""

    edges: pa.Table
    arguments: dict[str, Any]
    line_of: Callable[[int], int] | None = None
    """Finds the line of an edge row, for messages."""
    nodes: pa.Table | None = None
    """The ids and then the attributes, if the file lists its nodes."""


def by_name(path: str) -> tuple[str | None, str | None]:
    """Return the format and the compression that a file's name stands for.

    >>> by_name("Roads.GR.gz"), by_name("out.dolphins")
    (('dimacs', 'gzip'), ('konect', None))
    """
    name = os.path.basename(path).lower()
    stem, suffix = os.path.splitext(name)
    if codec := CODECS.get(suffix):
        suffix = os.path.splitext(stem)[1]
    fallback = "konect" if re.match(r"out\.", name) else None
    return next((f for f, known in SUFFIXES.items() if suffix in known), fallback), codec


def id_type_of(dtype: pa.DataType) -> str | None:
    """Return the `id_type` that reads text as ids of this type. Integers need none."""
    dtype = value_type(dtype)
    if is_number(dtype) or pa.types.is_null(dtype):
        return None
    return "string" if is_text(dtype) else "time" if pa.types.is_temporal(dtype) else "binary"


def refusal(column: pa.ChunkedArray, name: str, row: int, problem: str) -> InvalidValueError:
    """Return the error for one cell of text."""
    value = column[row].as_py()
    return InvalidValueError(
        f"{value[:60]!r} in column {name!r} {problem}", column=name, row=row, value=value
    )


@contextlib.contextmanager
def system_errors(path: str) -> Iterator[None]:
    """Report what the operating system refuses as a `FileError` about `path`."""
    try:
        yield
    except OSError as error:
        if isinstance(error, MacrameError) or error.errno is None:
            raise
        kind = MissingFileError if error.errno == errno.ENOENT else FileError
        raise kind(f"{path}: {os.strerror(error.errno)}", errno=error.errno, path=path) from None
