"""Reads edge tables in delimited text: CSV, TSV, SNAP and KONECT."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from macrame._columns import edge_roles
from macrame._files import adjlist, cells, dates, edgelist, shape, strays
from macrame._files.formats import Contents, Options
from macrame._files.ids import typed_ids
from macrame._files.markup import FORMULA
from macrame._files.rows import Body, Head, Row
from macrame._files.source import Source
from macrame._frames import column_index
from macrame.errors import FormatError, InvalidValueError

DIRECTION_COLUMNS = ("Type", "Direction")
"""Gephi's name, and another for tables that have a type of their own."""

NO_UNDIRECTED_EDGES = "Undirected"
"""The name of the last column where there is no row to say so."""

_ENDS = ("source", "target")
_TIMES = ("valid_from", "valid_to", "time")
_KONECT = re.compile(r"%\s*(sym|asym|bip)\b[ \t]*(\w*)")
_SNAP_UNDIRECTED = re.compile(r"#\s*undirected graph", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d+\.\d+([eE][-+]?\d+)?")


def read(source: Source, options: Options) -> Contents:
    head = Head(source, options.skip_lines)
    if options.header is None and options.sep is None and adjlist.is_evident(head):
        return adjlist.read(source, options)
    if not options.header and edgelist.is_evident(head):
        return edgelist.read(source, options)
    found = shape.find(head, options)
    names, arguments = _names(found, head, options)
    roles = _roles(names, found, options.roles)
    sample = [row for row in found.rows if not row.remark and len(row.cells) >= found.width]
    # Quotes that the header does without say that a column is text, whatever it looks like.
    bare_header = found.header is not None and not found.header.quoted[0]
    quoting = [
        {r.quoted[i] for r in sample if r.cells[i] or r.quoted[i]} for i in range(found.width)
    ]
    textual = {i for i, quoted in enumerate(quoting) if bare_header and quoted == {True}}
    body = Body(
        source,
        found.rows[0] if found.rows else None,
        found.width,
        found.sep,
        comment=options.comment if isinstance(options.comment, str) else "",
        remarks=options.comment is None,
        empty_strings=bool(textual),
    )
    plain_numbers = found.sep != ";" and options.decimal != ","
    columns = body.read(_float_columns(sample, roles, textual) if plain_numbers else ())
    for i, quoted in enumerate(quoting):
        if bare_header and False not in quoted and columns[i].type == pa.string():
            columns[i] = _unguarded(columns[i])
    try:
        columns = _typed(columns, names, roles, textual, found, options)
    except InvalidValueError as error:
        vars(error)["line"] = body.line_of(vars(error)["row"])
        raise
    edges = pa.table(columns, names=names)
    ends = [roles[end] for end in _ENDS]
    as_written = options.id_type == "string" or textual.issuperset(ends)
    strays.refuse(edges, ends, found, body, options, as_written)
    edges = _without_direction(edges, roles, arguments, options)
    return Contents(edges, arguments | roles, body.line_of)


def _names(found: shape.Shape, head: Head, options: Options) -> tuple[list[str], dict[str, Any]]:
    """Return the columns' names, and what the comments at the top declare."""
    names = [f"column_{i}" for i in range(found.width)]
    declared: dict[str, Any] = {}
    konect = _KONECT.match(head.text)
    if konect:
        declared["directed"] = konect[1] == "asym"
        declared |= {"kinds": ("left", "right")} if konect[1] == "bip" else {}
    elif _SNAP_UNDIRECTED.match(head.text):
        declared["directed"] = False
    if found.header:
        header = zip(found.header.cells, found.header.quoted, names, strict=False)
        guard = re.compile(f"^'({FORMULA})")
        return [
            (guard.sub(r"\1", cell) if q else cell) or name for cell, q, name in header
        ], declared
    if options.roles["source"] is None and options.roles["target"] is None:
        names[:2] = _ENDS
    if konect and konect[2] not in ("", "unweighted", "dynamic"):
        names[2:4] = ("weight", "time")[: found.width - 2]
    return names, declared


def _roles(names: list[str], found: shape.Shape, picked: Mapping[str, Any]) -> dict[str, int]:
    """Return the position of each role's column, as far as it has one."""
    loose = [shape.loosely(name) for name in names]
    picks = dict(picked)
    for role, pick in picked.items():
        if isinstance(pick, str) and pick not in names and shape.loosely(pick) in loose:
            picks[role] = column_index(loose, shape.loosely(pick), role)
        elif isinstance(pick, str):
            picks[role] = column_index(names, pick, role)
    if found.header and picks["source"] is None and picks["target"] is None:
        picks |= shape.ends_by_longer_names(names)
    labels = [
        plain if plain in picks else name.strip() if found.header else i
        for i, (name, plain) in enumerate(zip(names, loose, strict=True))
    ]
    roles = edge_roles(tuple(labels), tuple(picks.values()), find_time=False)._asdict()
    return {role: roles[role] for role in picks if roles[role] is not None}


def _float_columns(sample: Sequence[Row], roles: Mapping[str, int], textual: set[int]) -> set[int]:
    """Return the columns that pyarrow may as well parse while it reads."""
    fractions = {
        i for row in sample for i, cell in enumerate(row.cells) if _FRACTION.fullmatch(cell)
    }
    fractions -= {
        i for row in sample for i, cell in enumerate(row.cells) if re.match(cells.CODE, cell)
    }
    weight = {roles["weight"]} if "weight" in roles else set()
    others = {place for role, place in roles.items() if role != "weight"}
    return (fractions - textual | weight) - others


def _unguarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Drop the apostrophe that `write` puts before what a spreadsheet would run."""
    if not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({FORMULA})", r"\1")


def _typed(
    columns: Sequence[pa.ChunkedArray],
    names: list[str],
    roles: Mapping[str, int],
    textual: set[int],
    found: shape.Shape,
    options: Options,
) -> list[pa.ChunkedArray]:
    ends = [roles[end] for end in _ENDS]
    id_type = options.id_type or ("string" if textual.issuperset(ends) else None)
    typed = dict(zip(ends, typed_ids(*(columns[i] for i in ends), id_type=id_type), strict=True))
    if (i := roles.get("weight")) is not None:
        typed[i] = cells.numbers(columns[i], names[i], options.decimal, found.sep)
    spelled = {}
    for i in (roles[role] for role in _TIMES if role in roles):
        times = pc.if_else(pc.equal(columns[i], ""), None, columns[i]) if textual else columns[i]
        first = cells.first_value(times)
        if dates.looks_like_date(first) or not re.fullmatch(r"-?[\d.,eE+]+", first):
            if (plain := dates.from_iso(times)) is None:
                spelled[i] = times
            else:
                typed[i] = plain
        elif whole := cells.integers(times):
            typed[i] = whole[0]
        else:
            typed[i] = cells.numbers(times, names[i], options.decimal, found.sep)
    named = [(names[i], times) for i, times in spelled.items()]
    typed |= zip(spelled, dates.in_iso(named, options.day_first), strict=True)
    for i, column in enumerate(columns):
        if i in textual:
            typed.setdefault(i, column)
        elif i == roles.get("edge_type"):
            typed[i] = (cells.integers(column) or [column])[0]
        elif i not in typed:
            typed[i] = cells.attribute(column, options.decimal, found.sep, options.day_first)
    return [typed[i] for i in range(len(columns))]


def _without_direction(
    edges: pa.Table, roles: dict[str, int], arguments: dict[str, Any], options: Options
) -> pa.Table:
    """Move the last column that says Directed or Undirected into `arguments`."""
    last = edges.num_columns - 1
    if (
        not len(edges)
        and edges.field(last).name == NO_UNDIRECTED_EDGES
        and last not in roles.values()
    ):
        arguments["directed"] = False
        return edges.remove_column(last)
    for i in reversed(range(edges.num_columns)):
        name, column = edges.field(i).name, edges.column(i)
        if (
            name.title() not in DIRECTION_COLUMNS
            or i in roles.values()
            or column.type != pa.string()
        ):
            continue
        kinds = {str(kind).lower() for kind in column.unique()[:8].to_pylist()}
        kinds = {"directed" if kind == "none" and len(kinds) > 1 else kind for kind in kinds}
        if kinds == {"directed", "undirected"} and options.directed is None:
            raise FormatError("it mixes directed and undirected edges; pass directed=True or False")
        if kinds in ({"directed"}, {"undirected"}):
            arguments["directed"] = kinds == {"directed"}
            roles |= {role: place - 1 for role, place in roles.items() if place > i}
            return edges.remove_column(i)
    return edges
