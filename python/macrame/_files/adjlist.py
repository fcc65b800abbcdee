"""Adjacency lists: on each line a node, then the nodes that it points to."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from macrame._files.formats import Contents, Options
from macrame._files.ids import typed_ids
from macrame._files.rows import BLANKS, Head
from macrame._files.source import Source


def is_evident(head: Head) -> bool:
    """Tell an adjacency list from an edge list, which has one length of line, or two if flawed."""
    if re.search(r"[^\d \t\r\n]", head.text):
        return False
    rows = [row.cells for row in head.rows(BLANKS)]
    return len(set(map(len, rows))) > 2 and len({row[0] for row in rows}) == len(rows)


def read(source: Source, options: Options) -> Contents:
    lines = source.lines()[options.skip_lines :]
    lines = lines.filter(pc.match_substring_regex(lines, r"^([^#%]|[#%][^\s#%])"))
    words = pc.ascii_split_whitespace(lines)
    firsts, others = pc.list_element(words, 0), pc.list_slice(words, 1)
    nodes, targets = typed_ids(
        *(pa.chunked_array([column.cast(pa.string())]) for column in (firsts, others.flatten())),
        id_type=options.id_type,
    )
    edges = pa.table({"source": nodes.take(pc.list_parent_indices(others)), "target": targets})
    return Contents(edges, {}, nodes=pa.table({"node": nodes.unique()}))
