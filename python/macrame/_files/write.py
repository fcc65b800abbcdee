"""`Subgraph.write`: picks the format, and replaces the file in one step."""

import contextlib
import importlib
import os
import shutil
import uuid
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from macrame import _checks
from macrame._files.formats import COLUMNAR, DELIMITED, NUMBERED, SUFFIXES, by_name, system_errors
from macrame._graph import Subgraph
from macrame.errors import FileError, InvalidValueError

_WRITABLE = [format for format in SUFFIXES if format != "adjlist"]
_TABLES = (*DELIMITED, *COLUMNAR)


def write(
    graph: Subgraph, path: _checks.PathLike, format: str | None, renumber: bool, drop_isolated: bool
) -> None:
    name = os.fsdecode(_checks.file_path(path))
    named, codec = by_name(name)
    if format is None and named is None:
        raise InvalidValueError(f"{name} does not end as a known format does; pass format=")
    format = _checks.choice("format", named if format is None else format, _WRITABLE)
    if _checks.flag("renumber", renumber) and format not in NUMBERED:
        raise InvalidValueError(f"renumber is for mtx and dimacs; {format} keeps the ids")
    if _checks.flag("drop_isolated", drop_isolated):
        if format not in _TABLES:
            raise InvalidValueError(f"drop_isolated is for tables of edges; {format} keeps them")
    elif format in _TABLES:
        _refuse_isolated(graph, format)
    with system_errors(name), _replacing(name, codec) as sink:
        if format in DELIMITED:
            importlib.import_module("macrame._files.table_out").write(graph, sink, format)
        else:
            extra = (renumber,) if format in NUMBERED else ()
            importlib.import_module(f"macrame._files.{format}").write(graph, sink, *extra)


def _refuse_isolated(graph: Subgraph, format: str) -> None:
    ids, degrees = graph.degrees().to_arrow().columns
    if (row := pc.index(degrees, 0).as_py()) >= 0:
        node = ids[row].as_py()
        raise InvalidValueError(
            f"{format} holds only edges, and would lose nodes without any, such as {node!r}; "
            "pass drop_isolated=True, or write GraphML",
            node=node,
        )


@contextlib.contextmanager
def _replacing(path: str, codec: str | None) -> Iterator[pa.NativeFile]:
    """Yield a stream whose contents take the place of `path` if all goes well."""
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise FileError(f"{path} is not a regular file", path=path)
    draft = os.path.join(os.path.dirname(path), f".macrame-{uuid.uuid4().hex}")
    with open(draft, "xb") as created:
        try:
            with pa.output_stream(draft, compression=codec, buffer_size=1 << 20) as sink:
                if os.path.exists(path):
                    shutil.copymode(path, draft)
                yield sink
            os.fsync(created.fileno())
            os.replace(draft, path)
        except BaseException:
            os.unlink(draft)
            raise
