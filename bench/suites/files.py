"""Reading a file into a graph, against pyarrow's reader followed by `from_edges`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

import macrame as mc
from bench.harness import CACHE, Contender, case
from bench.inputs import graphs


def _string_ids() -> pa.Table:
    edges = graphs.social().table()
    names = [
        pc.binary_join_element_wise("user-", end.cast(pa.string()), "") for end in edges.columns[:2]
    ]
    return pa.table([*names, edges["weight"]], names=edges.column_names)


def _write_csv(edges: pa.Table, path: Path, sep: str = ",") -> None:
    with pa.output_stream(path) as sink:
        if sep == ",":
            sink.write(",".join(edges.column_names).encode() + b"\n")
        style = pyarrow.csv.WriteOptions(include_header=False, delimiter=sep, quoting_style="none")
        pyarrow.csv.write_csv(edges, sink, style)


def _read_pairs(path: Path) -> pa.Table:
    names = pyarrow.csv.ReadOptions(column_names=["source", "target"])
    return pyarrow.csv.read_csv(path, names, pyarrow.csv.ParseOptions(delimiter="\t"))


def _write_arrow(edges: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(path, edges.schema) as writer:
        writer.write_table(edges)


def _summary(g: mc.Subgraph) -> tuple[object, ...]:
    return len(g), g.edge_count(), g.total_weight(), next(iter(g))


def _row(
    name: str,
    file: str,
    edges: Callable[[], pa.Table],
    write: Callable[[pa.Table, Path], None],
    read: Callable[[Path], pa.Table],
) -> None:
    @case(f"files/{name}", goal=1)
    def contenders() -> dict[str, Contender]:
        path = CACHE / f"files-{file}"
        if not path.exists():
            draft = path.with_name(f"draft-{file}")
            write(edges(), draft)
            draft.rename(path)
        return {
            "macrame": Contender(lambda: mc.read_edges(path), _summary),
            "pyarrow, from_edges": Contender(lambda: mc.from_edges(read(path)), _summary),
        }


def _weighted() -> pa.Table:
    return graphs.social().table()


def _pairs() -> pa.Table:
    return graphs.social().table(weighted=False)


def _timed() -> pa.Table:
    edges = _weighted()
    seconds = 1_577_836_800 + 7 * np.arange(len(edges))
    return edges.append_column("valid_from", pa.array(seconds.astype("datetime64[s]")))


_tabs = partial(_write_csv, sep="\t")
_row("csv, 4M weighted edges", "weighted.csv", _weighted, _write_csv, pyarrow.csv.read_csv)
_row("csv, 4M edges, string ids", "names.csv", _string_ids, _write_csv, pyarrow.csv.read_csv)
_row("csv, 4M edges with times", "timed.csv", _timed, _write_csv, pyarrow.csv.read_csv)
_row("snap, 4M edges", "pairs.txt", _pairs, _tabs, _read_pairs)
_row("snap in gzip, 4M edges", "pairs.txt.gz", _pairs, _tabs, _read_pairs)
_row("parquet, 4M edges", "weighted.parquet", _weighted, pq.write_table, pq.read_table)
_row(
    "arrow, 4M edges",
    "weighted.arrow",
    _weighted,
    _write_arrow,
    lambda path: pa.ipc.open_file(pa.OSFile(str(path))).read_all(),
)
