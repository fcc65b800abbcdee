"""What the formats share whose nodes are the numbers from 1 to n."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from macrame._files import cells
from macrame._files.rows import Body
from macrame._files.source import Source
from macrame._graph import Subgraph
from macrame.errors import FormatError, InvalidValueError


def counts(words: list[str], how_many: int, line: int) -> list[int]:
    """Return the sizes that a header line gives."""
    if len(words) != how_many or not all(
        w.isascii() and w.isdigit() and len(w) < 19 for w in words
    ):
        raise FormatError(f"line {line} should give {how_many} sizes", line=line)
    return [int(word) for word in words]


def check_count(found: int, declared: int) -> None:
    if found != declared:
        raise FormatError(f"it declares {declared:,} edges but holds {found:,}; is it cut short?")


def node_numbers(column: pa.ChunkedArray, body: Body, low: int, high: int) -> pa.ChunkedArray:
    """Return a column of text as numbers in [low, high]."""
    whole = cells.integers(column)
    if whole and whole[0].type == pa.int64():
        fits = pc.and_(pc.greater_equal(whole[0], low), pc.less_equal(whole[0], high))
    else:
        fits = pc.match_substring_regex(column, r"^(0|[1-9]\d{0,17})$")
    row = pc.index(fits.fill_null(False), False).as_py()
    if whole and row < 0:
        return whole[0]
    line = body.line_of(row)
    raise FormatError(
        f"line {line} has {column[row].as_py()!r} for a node from {low} to {high}", line=line
    )


def weights(column: pa.ChunkedArray, body: Body, decimal: str | None) -> pa.ChunkedArray:
    try:
        return cells.numbers(column, "weight", decimal)
    except InvalidValueError as error:
        vars(error)["line"] = body.line_of(vars(error)["row"])
        raise


def all_nodes(source: Source, first: int, count: int) -> pa.Table:
    """Return the nodes that a header declares, with edges or without."""
    source.admit(8 * count)
    return pa.table({"node": pc.cumulative_sum(pa.repeat(1, count), start=first - 1)})


def ends(graph: Subgraph, renumber: bool) -> list[pa.Array]:
    """Return the edges' ends as numbers from 1, which must be their ids unless `renumber`."""
    ids = graph._ids
    in_order = not len(ids) or (
        pa.types.is_integer(ids.type) and (ids[0].as_py(), ids[-1].as_py()) == (1, len(ids))
    )
    if not in_order and not renumber:
        raise InvalidValueError(
            f"this format has only the ids 1 to {len(ids)}; "
            "pass renumber=True to number the nodes in their order, or write another format"
        )
    return [pc.add(numbers.cast(pa.int64()), 1) for numbers in graph._edge_ends()]


def write_rows(sink: pa.NativeFile, columns: list[pa.Array]) -> None:
    table = pa.table(columns, names=[str(i) for i in range(len(columns))])
    style = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    pyarrow.csv.write_csv(table, sink, style)
