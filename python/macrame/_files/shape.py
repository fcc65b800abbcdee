"""Finds how a table is written: its separator, its header and where its rows begin."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from macrame import _columns
from macrame._files.formats import Options
from macrame._files.rows import BLANKS, Head, Row
from macrame.errors import FormatError

_SEPARATORS = ("\t", ";", "|", ",", BLANKS)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|\.\d+)([eE][-+]?\d+)?")
_FIGURE = re.compile(r"[-+]?\.?\d[-+\d.,:/ eETZ]*")  # a number, a date or a time
_RULE = re.compile(r"[+:| ]*[-=]{3}[-=+:| ]*")
_END_SUFFIX = re.compile(r"_?((node|vertex)(_?id)?|id)$")


class Shape(NamedTuple):
    sep: str
    header: Row | None
    rows: list[Row]
    """The first rows of data."""
    width: int
    doubtful: bool = False
    """Whether the first of `rows` might yet be a header."""


def loosely(name: str) -> str:
    """Return a column's name without its letter case and spelling of word breaks.

    >>> loosely(" Valid From")
    'valid_from'
    """
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def find(head: Head, options: Options) -> Shape:
    comment = options.comment if isinstance(options.comment, str) else ""
    separators = [options.sep] if options.sep else [s for s in _SEPARATORS if s in head.text]
    if not options.sep and "\t" in separators and BLANKS not in separators:
        separators.append(BLANKS)
    splits = {sep: _without_rules(head.rows(sep, comment)) for sep in separators or [","]}
    if options.comment is not None:
        splits = {sep: [r._replace(remark=False) for r in rows] for sep, rows in splits.items()}
    if options.header is not False:
        for sep, rows in splits.items():
            if shape := _under_named_header(sep, rows, options):
                return shape
    tables = {sep: [row for row in rows if not row.remark] for sep, rows in splits.items()}
    if not any(tables.values()):
        if any(splits.values()):  # only comments
            return Shape(",", None, [], 2)
        raise FormatError("it is empty")
    sep = _separator(tables)
    return _without_named_header(sep, tables[sep], options)


def _without_rules(rows: list[Row]) -> list[Row]:
    """Drop the lines of dashes above and below a header. Further down they are for `Body`."""

    def is_rule(row: Row) -> bool:
        return not any(row.quoted) and all(_RULE.fullmatch(c) for c in row.cells if c)

    return [row for row in rows[:3] if not is_rule(row)] + rows[3:]


def ends_by_longer_names(cells: Sequence[str]) -> dict[str, int]:
    """Return the places of both ends if their names are usual but for a word such as "id".

    >>> ends_by_longer_names(["ToNodeId", "from id"]), ends_by_longer_names(["from_date", "to"])
    ({'source': 1, 'target': 0}, {})
    """
    names = list(map(loosely, cells))
    places = {}
    for end in ("source", "target"):
        stems = [i for i, n in enumerate(names) if _is_usual(_END_SUFFIX.sub("", n[:40]), end)]
        best = [i for i in stems if _is_usual(names[i], end)] or stems
        if len(best) != 1:
            return {}
        places[end] = best[0]
    return places


def _is_usual(name: str, end: str) -> bool:
    return _columns.find([name], end) is not None


def _names_both_ends(cells: Sequence[str], roles: Mapping[str, Any]) -> bool:
    if roles["source"] is None and roles["target"] is None and ends_by_longer_names(cells):
        return True
    names = set(map(loosely, cells))
    return all(
        loosely(roles[end]) in names
        if isinstance(roles[end], str)
        else any(_is_usual(name, end) for name in names)
        for end in ("source", "target")
    )


def _without_comment_mark(row: Row) -> Row:
    first = row.cells[0].lstrip("#% \t")
    if row.quoted[0] or first == row.cells[0]:
        return row
    if first or not row.remark:
        return row._replace(cells=[first, *row.cells[1:]])
    return row._replace(cells=row.cells[1:], quoted=row.quoted[1:])


def _under_named_header(sep: str, rows: list[Row], options: Options) -> Shape | None:
    """Return the table below the first row that names a source and a target column."""
    for i, row in enumerate(rows):
        plain = not row.remark and _names_both_ends(row.cells, options.roles)
        header = row if plain else _without_comment_mark(row)
        if not _names_both_ends(header.cells, options.roles):
            continue
        above = [r for r in rows[:i] if not r.remark]
        below = [r for r in rows[i + 1 :] if not r.remark]
        # A sentence may say "from" and "to" as well.
        is_prose = bool(below) and len(below[0].cells) != len(header.cells)
        if (row.remark and (above or is_prose)) or (sep == BLANKS and is_prose):
            continue
        shape = _under(sep, header, rows[i + 1 :])
        if (
            options.header is None
            and options.roles["source"] is None
            and _may_be_an_edge(header, above, below)
        ):
            raise FormatError(
                f"line {row.line} could be the header or an edge; name the header's columns with "
                "source= and target=, or pass header=False",
                line=row.line,
            )
        for other in above:
            if other.filled() == len(other.cells) == shape.width and not _stands_out(other, below):
                raise FormatError(
                    f"line {row.line} looks like the header, but line {other.line} above it like "
                    f"an edge; pass skip_lines={row.line - 1} or header=False",
                    line=row.line,
                )
        return shape
    return None


def _may_be_an_edge(header: Row, above: list[Row], below: list[Row]) -> bool:
    """In a graph of words, "from,to,12" is an edge; elsewhere a column may be named 2024."""
    if not any(map(is_figure, header.cells)):
        return False
    words = {cell for cell in header.cells if cell and not is_figure(cell)}
    recurs = any(not words.isdisjoint(row.cells) for row in below)
    return recurs or any(row.filled() == len(header.cells) for row in above)


def _under(sep: str, header: Row, rows: list[Row]) -> Shape:
    """Columns at the end that have neither a name nor a value are not counted."""
    alike = [header, *(row for row in rows if len(row.cells) == len(header.cells))]
    return Shape(sep, header, rows, max(map(_extent, alike)))


def _extent(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row.cells) if cell), default=0)


def _stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Report whether `row` has a word where the rows below have only figures."""
    for i, cell in enumerate(row.cells):
        column = [other.cells[i] for other in below if i < len(other.cells) and other.cells[i]]
        if cell and not is_figure(cell) and column and all(map(is_figure, column)):
            return True
    return False


def _usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """Return the most common number of fields from two up, and how many rows have it."""
    widths = Counter(len(row.cells) for row in reversed(rows) if row.filled() > 1)
    return widths.most_common(1)[0] if widths else (0, 0)


def _separator(tables: Mapping[str, list[Row]]) -> str:
    usual = {sep: _usual_width(rows) for sep, rows in tables.items()}
    share = {sep: usual[sep][1] / max(len(rows), 1) for sep, rows in tables.items()}
    if not any(share.values()):
        raise FormatError("no line has two fields; if the separator is unusual, pass sep=")

    def cells(sep: str) -> list[str]:
        return [c for row in tables[sep] if len(row.cells) == usual[sep][0] for c in row.cells]

    def commas_are_decimal(sep: str) -> bool:
        return all(_NUMBER.fullmatch(cell) for cell in cells(sep) if "," in cell)

    # Blanks occur inside names and times too, so they need more evidence than the others.
    best = max((value for sep, value in share.items() if sep != BLANKS), default=0)
    tied = [sep for sep, value in share.items() if sep != BLANKS and value == best]
    if BLANKS in share:
        if best < share[BLANKS] / 2 or not best:
            return BLANKS
        splits_further = share[BLANKS] >= best and usual[BLANKS][0] > usual[tied[0]][0]
        numeric = all(map(_NUMBER.fullmatch, cells(BLANKS)))
        if splits_further and (numeric or (tied == [","] and commas_are_decimal(BLANKS))):
            return BLANKS
        if share[BLANKS] >= best and tied == [","] and commas_are_decimal(BLANKS):
            raise FormatError("its fields could be separated by ',' or by blanks; pass sep=")
    if len(tied) == 1 or tied[0] == "\t" or (tied[1:] == [","] and commas_are_decimal(tied[0])):
        return tied[0]
    raise FormatError(f"its fields could be separated by {tied[0]!r} or by {tied[1]!r}; pass sep=")


def _without_named_header(sep: str, rows: list[Row], options: Options) -> Shape:
    width = _usual_width(rows)[0]
    fitting = [row for row in rows if len(row.cells) == width and row.filled() > 1]
    fullest = max(fitting, key=Row.filled)
    below = [row for row in rows if row.line > fullest.line]
    names = {loosely(name) for name in options.roles.values() if isinstance(name, str)}
    seen_below = {cell for row in below for cell in row.cells if cell}
    new_words = not any(is_figure(cell) or cell in seen_below for cell in fullest.cells)
    if options.header is None and (
        not names.isdisjoint(map(loosely, fullest.cells))
        or (new_words and _stands_out(fullest, below))
    ):
        return _under(sep, fullest, below)
    if options.header:
        return _under(sep, fitting[0], rows[rows.index(fitting[0]) + 1 :])

    def is_title(row: Row) -> bool:
        alone = row.filled() == 1 and not any(map(is_figure, row.cells))
        return alone or _stands_out(row._replace(cells=row.cells[:1]), fitting)

    rows = rows[next(i for i, r in enumerate(rows) if r is fitting[0] or not is_title(r)) :]
    doubtful = not any(map(is_figure, rows[0].cells)) or _stands_out(rows[0], rows[1:])
    return Shape(sep, None, rows, max(map(_extent, fitting)), doubtful and options.header is None)
