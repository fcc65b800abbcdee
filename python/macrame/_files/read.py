"""`read_edges`: finds a file's format, and hands its contents to `from_edges`."""

import contextlib
import importlib
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from macrame import _checks
from macrame._edge_table import node_table
from macrame._files.formats import (
    COLUMNAR,
    DELIMITED,
    ID_TYPES,
    NUMBERED,
    SUFFIXES,
    Contents,
    Options,
    by_name,
    id_type_of,
    system_errors,
)
from macrame._frames import Table
from macrame._graph import Subgraph, from_edges
from macrame._graph.kinds import checked_kinds
from macrame._keymap import KeyMap
from macrame._records import labelled
from macrame._take import take
from macrame.errors import FormatError, InvalidValueError, MacrameError, OutOfMemoryError
lazy from macrame._files.source import Source

_MARKS = {
    "parquet": rb"PAR1\x15",
    "arrow": rb"ARROW1\0\0|\xff{4}",
    "mtx": rb"(?i)\W*%MatrixMarket",
    "graphml": rb"(?s)\W*<(\?xml|graphml)",
}
# Parts of these can pass for a table, and would give a wrong graph.
_FOREIGN = re.compile(r"(?i)(\.(sif|net|paj|dot|gv|json|jsonl|ndjson|metis))(\.(gz|bz2|zst|lz4))?$")


def read_edges(
    path: _checks.PathLike,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | bool | None = None,
    *,
    edge_type: str | int | bool | None = None,
    valid_from: str | int | bool | None = None,
    valid_to: str | int | bool | None = None,
    time: str | int | None = None,
    nodes: Table | None = None,
    node_id: str | int | None = None,
    directed: bool | None = None,
    kinds: tuple[str, str] | None = None,
    invalid: str = "raise",
    tz: Any = None,
    time_unit: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
    comment: str | bool | None = None,
    day_first: bool | None = None,
    id_type: str | None = None,
    max_bytes: int | None = None,
) -> Subgraph:
    """Read a graph from delimited text, Parquet, Arrow IPC, Matrix Market, DIMACS, GraphML or GML.

    The options up to `time_unit` are those of `from_edges`, but `directed=None` follows the
    file and is otherwise true. The others are found from the file, and where it could be read in
    two ways the error names the one to pass.

    format: "csv", "tsv", "snap", "konect", "adjlist", "parquet", "arrow", "mtx", "dimacs",
        "graphml" or "gml". Compression is recognised in any of them.
    encoding: of a text format. GraphML declares its own.
    sep: the character between fields; " " stands for any run of blanks.
    decimal: "." or ",".
    header: whether the table starts with its columns' names.
    skip_lines: how many lines at the top to pass over.
    comment: what comment lines start with, or False if there are none.
    day_first: whether 01/02/2024 is in February.
    id_type: "string" keeps ids that are all integers as text; "integer" reads 007 or 7.0 as 7;
        "time" reads ISO 8601 dates or times, and "binary" gives bytes.
    max_bytes: how far the file may expand; by default 200 times its size, or 256 MiB.
    """
    name = os.fsdecode(_checks.file_path(path))
    roles = {"source": source, "target": target, "weight": weight, "edge_type": edge_type}
    roles |= {"valid_from": valid_from, "valid_to": valid_to, "time": time}
    options = Options(
        roles=roles,
        sep=_separator(sep),
        decimal=None if decimal is None else _checks.choice("decimal", decimal, (".", ",")),
        header=_optional_flag("header", header),
        skip_lines=_checks.integer("skip_lines", skip_lines, high=2**31),
        comment=_comment(comment),
        day_first=_optional_flag("day_first", day_first),
        directed=_optional_flag("directed", directed),
        node_id=node_id if nodes is None else None,
        id_type=_id_type(id_type, nodes, node_id),
        kinds=None if kinds is None else checked_kinds(kinds),
    )
    _checks.choice("invalid", invalid, ("raise", "drop"))
    if format is not None:
        _checks.choice("format", format, SUFFIXES)
    if max_bytes is not None:
        max_bytes = _checks.integer("max_bytes", max_bytes, low=1)

    given = {"directed": directed, "kinds": kinds, "tz": tz, "time_unit": time_unit}
    contents = None
    with system_errors(name):
        try:
            with _as_format_errors():
                opened, format = _open(name, format, encoding, max_bytes)
                if id_type is not None and format in (*NUMBERED, *COLUMNAR):
                    raise InvalidValueError(f"id_type is for ids in text; {format} has its own")
                contents = _reader(format)(opened, options)
            arguments: dict[str, Any] = roles | contents.arguments
            arguments |= {key: value for key, value in given.items() if value is not None}
            arguments |= _nodes(contents, nodes, node_id, options)
            return from_edges(contents.edges, invalid=invalid, **arguments)
        except MacrameError as error:
            if contents and contents.line_of and getattr(error, "row", None) is not None:
                with contextlib.suppress(FormatError):  # finding lines is stricter than pyarrow
                    vars(error)["line"] = contents.line_of(vars(error)["row"])
            _add_place(error, name)
            raise


def _open(
    path: str, format: str | None, encoding: str, max_bytes: int | None
) -> tuple[Source, str]:
    """Return the file's contents and their format."""
    source = Source(path, max_bytes)
    start = source.head(64)
    if start.startswith(b"MACRAME\0"):
        raise FormatError("macrame saved it; open it with load, as in Subgraph.load")
    marked = next((f for f, mark in _MARKS.items() if re.match(mark, start)), None)
    if not format and not marked and (foreign := _FOREIGN.search(path)):
        raise FormatError(
            f"macrame does not read {foreign[1]} files; convert it, "
            'or pass format="csv" if it is a table of edges'
        )
    format = format or marked or by_name(path)[0] or "csv"
    if format not in (*COLUMNAR, "graphml"):
        source.decode(encoding)
    return source, format


def _reader(format: str) -> Callable[[Source, Options], Contents]:
    module = "table" if format in DELIMITED else format
    return importlib.import_module(f"macrame._files.{module}").read  # type: ignore[no-any-return]


@contextlib.contextmanager
def _as_format_errors() -> Iterator[None]:
    try:
        yield
    except MacrameError:
        raise
    except MemoryError:
        raise OutOfMemoryError("there is not enough memory to read it") from None
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None):
            raise
        raise FormatError(f"it is damaged, or not in the format expected: {error}") from None


def _nodes(
    contents: Contents, given: Table | None, node_id: Any, options: Options
) -> dict[str, Any]:
    """Return the arguments for the file's nodes and the caller's, with the attributes of both."""
    listed = contents.nodes
    if listed is None or not len(listed):
        return {} if given is None else {"nodes": given, "node_id": node_id}
    if options.kinds and "kinds" not in contents.arguments:
        raise InvalidValueError("it lists its nodes as one set, which kinds= cannot split")
    if given is None:
        return {"nodes": listed, "node_id": 0}
    both = from_edges(listed.select([0]), 0, 0, nodes=given, node_id=node_id).nodes()
    rows = KeyMap(listed[0]).lookup(both[0])
    own = {name: take(listed[name], rows) for name in listed.column_names[1:]}
    columns = dict(zip(both.column_names, both.columns, strict=True))
    return {"nodes": labelled(columns, own), "node_id": 0}


def _add_place(error: MacrameError, path: str) -> None:
    message, line = str(error), getattr(error, "line", None)
    if not hasattr(error, "path"):
        place = path if line is None or f"line {line}" in message else f"{path}, line {line}"
        error.args, vars(error)["path"] = (f"{place}: {message}",), path


def _optional_flag(name: str, value: Any) -> bool | None:
    return None if value is None else _checks.flag(name, value)


def _separator(sep: Any) -> str | None:
    if sep is None or (isinstance(sep, str) and re.fullmatch(r"[\x01-\t !#-~]", sep)):
        return sep
    raise InvalidValueError(f'sep must be one ASCII character, or " " for any blanks, not {sep!r}')


def _comment(comment: Any) -> str | bool | None:
    if comment is None or comment is False or (isinstance(comment, str) and comment.strip()):
        return comment
    raise InvalidValueError(f'comment must be False or a mark such as "#", not {comment!r}')


def _id_type(id_type: Any, nodes: Table | None, node_id: Any) -> str | None:
    """Unless told, the ids in the file are of the kind that `nodes` has."""
    if id_type is not None:
        return _checks.choice("id_type", id_type, ID_TYPES)
    return None if nodes is None else id_type_of(node_table(nodes, node_id)[0].type)
