"""Refuses lines that fit a table of edges but are none: headers, totals, notes and the like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files.formats import Options
from macrame._files.rows import Body
from macrame._files.shape import Shape, is_figure
from macrame.errors import FormatError

_FOOTER_ROWS = 5
_FEW = 20
_TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?( \w+)?|totaal|totale|gesamt|sum|summe|suma|count|edges|rows):?"
)
_NOTE = re.compile(r"[^\W\d][\w ]*:( .*)?|\(\d+( rows?\))?")
_ARROW = re.compile(r"<?[-=]+>?|[→–—]")
_PUNCTUATED = re.compile(r".*[;:,]|[(\[{][^)\]}]*")
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+[1-9]\d")
_UNLESS_MEANT = 'or pass id_type="string" to take all ids as written'


class _Ends(NamedTuple):
    """The two columns of ids, in the file's order."""

    left: pa.ChunkedArray
    right: pa.ChunkedArray

    def at(self, row: int) -> list[str]:
        return [column[row].as_py() or "" for column in self]

    def is_new(self, cell: str, row: int) -> bool:
        """Report whether no other row has this id."""
        parts = [part for column in self for part in (column[:row], column[row + 1 :])]
        return all(pc.index(part, cell).as_py() < 0 for part in parts)

    def stands_alone(self, row: int) -> bool:
        return all(self.is_new(cell, row) for cell in self.at(row))


def refuse(
    edges: pa.Table, places: list[int], found: Shape, body: Body, options: Options, as_written: bool
) -> None:
    """Raise for the first row that is unlikely to be an edge. `places` are the id columns."""
    ends = _Ends(*(edges.column(place) for place in sorted(places)))
    doubts: list[Iterator[tuple[int, str]]] = []
    if found.header is None and options.header is None and len(edges) > 1:
        doubts.append(_not_edges_from_the_top(edges, ends, found))
    if ends.left.type == pa.string() and not as_written and len(edges):
        if found.header:
            doubts.append(_repeats(ends, [found.header.cells[i] for i in sorted(places)]))
        doubts += [_marks(ends), _footer(ends, body), _words_among_numbers(ends, options)]
    for doubt in doubts:
        for row, problem in doubt:
            line, shown = body.line_of(row), found.sep.join(map(str, ends.at(row)))
            raise FormatError(f"line {line} ({shown[:60]!r}) {problem}", line=line)


def _not_edges_from_the_top(
    edges: pa.Table, ends: _Ends, found: Shape
) -> Iterator[tuple[int, str]]:
    if ends.left.type == pa.string():
        words = [cell for cell in ends.at(0) if cell and not is_figure(cell)]
        if found.doubtful and words and all(ends.is_new(word, 0) for word in words):
            yield 0, "could be the header or an edge; pass header=True or header=False"
    else:
        nodes, count = (column[0].as_py() for column in ends)
        if count == len(edges) - 1 > _FOOTER_ROWS and nodes is not None:
            highest = max(pc.max(column[1:]).as_py() or 0 for column in ends)
            if nodes - highest in (0, 1):
                yield 0, "could count the nodes and edges; pass skip_lines= or header=False"
    if len(edges) == found.width > 2 and all(
        re.fullmatch(r"0([.,]0+)?", "".join(row.cells[i : i + 1]))
        for i, row in enumerate(found.rows)
    ):
        yield 0, "seems to start an adjacency matrix; use from_scipy, or pass header=False"


def _marks(ends: _Ends) -> Iterator[tuple[int, str]]:
    """Find ids that still carry the punctuation of another notation, or a spreadsheet's harm."""
    sample = [[cell or "" for cell in column[:_FEW].to_pylist()] for column in ends]
    if all(map(_ARROW.fullmatch, sample[1])):
        yield 0, f"has an arrow for an id; pass target=2, {_UNLESS_MEANT}"
    marked = [[_PUNCTUATED.fullmatch(cell) is not None for cell in cells] for cells in sample]
    if any(all(one) and not any(other) for one, other in (marked, marked[::-1])):
        yield 0, f"has punctuation around its ids; remove it, {_UNLESS_MEANT}"
    for row, cells in enumerate(zip(*sample, strict=True)):
        if any(map(_ROUNDED.fullmatch, cells)):
            yield row, f"has an id that a spreadsheet rounded; export it as text, {_UNLESS_MEANT}"


def _footer(ends: _Ends, body: Body) -> Iterator[tuple[int, str]]:
    count = len(ends.left)
    for row in range(max(count - _FOOTER_ROWS, 1), count):
        first, second = ends.at(row)
        above = [cell or "" for column in ends for cell in column[: min(row, _FEW)].to_pylist()]
        if not second:  # a null id is for `invalid=` to settle
            continue
        if _TOTAL.fullmatch(first) and ends.is_new(first, row):
            if is_figure(second) or ends.is_new(second, row):
                yield row, f"is a total, not an edge; delete it, {_UNLESS_MEANT}"
        elif _NOTE.fullmatch(first):
            if not any(map(_NOTE.fullmatch, above)) and ends.is_new(first, row):
                yield row, f"is a note, not an edge; delete it, {_UNLESS_MEANT}"
        elif (
            " " in first
            and " " not in "".join(above)
            and ends.stands_alone(row)
            and body.line_of(row) > body.line_of(row - 1) + 1
        ):
            yield row, f"stands apart like a note; delete it, {_UNLESS_MEANT}"


def _words_among_numbers(ends: _Ends, options: Options) -> Iterator[tuple[int, str]]:
    """Find the few rows that keep the ids of all others from being integers."""

    def odd_rows(count: int) -> pa.Array:
        plain = pc.and_(*(pc.ascii_is_decimal(column[:count]) for column in ends))
        return pc.indices_nonzero(pc.invert(plain))

    if len(odd_rows(3 * _FEW)) > _FEW:
        return
    rows = odd_rows(len(ends.left))
    if 2 * len(rows) > len(ends.left):
        return
    for row in rows[:_FEW].to_pylist():
        first, second = ends.at(row)
        if options.comment is None and re.fullmatch(r"[#%]\d+", first) and second.isdecimal():
            yield row, f'could be a comment or an edge; pass comment="{first[0]}" or comment=False'
        if not is_figure(first) and not is_figure(second) and ends.stands_alone(row):
            yield row, f"has words where other lines have numbers; delete it, {_UNLESS_MEANT}"


def _repeats(ends: _Ends, names: list[str]) -> Iterator[tuple[int, str]]:
    """Find the header of a second file that was appended, with or without a byte-order mark."""
    for row in pc.indices_nonzero(pc.equal(ends.right, names[1]))[:_FEW].to_pylist():
        if ends.at(row)[0].lstrip("\ufeff").strip('"') == names[0]:
            yield row, f"repeats the header; delete it, {_UNLESS_MEANT}"
