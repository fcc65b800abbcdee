"""`read_edges`: finds a file's format, and hands its contents to `from_edges`."""

from __future__ import annotations

import importlib
import os
import re
from typing import Any

import pyarrow as pa

from macrame import _checks
from macrame._edge_table import node_table
from macrame._files.formats import DELIMITED, SUFFIXES, Contents, Options, by_name, system_errors
from macrame._frames import Table
from macrame._graph import Subgraph, from_edges
from macrame.errors import FormatError, InvalidValueError, MacrameError, OutOfMemoryError

_MARKS = {
    "parquet": rb"PAR1\x15",
    "arrow": rb"ARROW1\0\0|\xff{4}",
    "mtx": rb"(?i)\W*%MatrixMarket",
    "graphml": rb"(?s)\W*<(\?xml|graphml)",
}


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
    id_type: "string" keeps ids that are all integers as text; "integer" reads 007 or 7.0 as 7.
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
    )
    _checks.choice("invalid", invalid, ("raise", "drop"))
    if format is not None:
        _checks.choice("format", format, SUFFIXES)
    if max_bytes is not None:
        max_bytes = _checks.integer("max_bytes", max_bytes, low=1)

    given = {"directed": directed, "kinds": kinds, "tz": tz, "time_unit": time_unit}
    if nodes is not None:
        given |= {"nodes": nodes, "node_id": node_id}
    contents = None
    with system_errors(name):
        try:
            contents = _contents(name, format, encoding, max_bytes, options)
            arguments: dict[str, Any] = roles | contents.arguments
            arguments |= {key: value for key, value in given.items() if value is not None}
            return from_edges(contents.edges, invalid=invalid, **arguments)
        except MacrameError as error:
            if contents and contents.line_of and getattr(error, "row", None) is not None:
                vars(error)["line"] = contents.line_of(vars(error)["row"])
            _add_place(error, name)
            raise


def _contents(
    path: str, format: str | None, encoding: str, max_bytes: int | None, options: Options
) -> Contents:
    from macrame._files.source import Source  # which loads pyarrow.compute

    try:
        source = Source(path, max_bytes)
        start = source.head(64)
        marked = next((f for f, mark in _MARKS.items() if re.match(mark, start)), None)
        format = format or marked or by_name(path)[0] or "csv"
        if format not in ("parquet", "arrow", "graphml"):
            source.decode(encoding)
        module = importlib.import_module(
            f"macrame._files.{'table' if format in DELIMITED else format}"
        )
        contents: Contents = module.read(source, options)
    except MacrameError:
        raise
    except MemoryError:
        raise OutOfMemoryError("there is not enough memory to read it") from None
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None):
            raise
        raise FormatError(f"it is damaged, or not in the format expected: {error}") from None
    return contents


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
    """Ids in the file are text if those of `nodes` are."""
    if id_type is not None:
        return _checks.choice("id_type", id_type, ("string", "integer"))
    kind = pa.null() if nodes is None else node_table(nodes, node_id)[0].type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return "string" if kind in (pa.string(), pa.large_string(), pa.string_view()) else None
