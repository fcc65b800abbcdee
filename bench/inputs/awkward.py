"""Freshly seeded tables of shapes that nothing was tuned to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.inputs.tables import as_pandas, as_polars

CHUNKS = 50
LIBRARIES = {"pandas": as_pandas, "polars": as_polars, "pyarrow": lambda table: table}


@dataclass
class Tables:
    edges: Any
    """Sorted by time, with skewed ends; `owner` is a key of which a third is null."""
    nodes: Any
    """A tenth as many rows, in no order."""


def _ids(random: np.random.Generator, count: int, text: bool) -> pa.Array:
    numbers = pa.array(random.choice(2**50, count, replace=False))
    if not text:
        return numbers
    return pc.binary_join_element_wise("urn:example:account", numbers.cast(pa.string()), ":")


def tables(rows: int, text: bool, seed: int) -> Tables:
    """Return pyarrow tables in many chunks, with sparse integer ids or 35-byte strings."""
    random, count = np.random.default_rng(seed), rows // 10
    ids = _ids(random, count, text)

    def skewed(nulls: Any = None) -> pa.Array:
        return ids.take(pa.array((count * random.random(rows) ** 3).astype(int), mask=nulls))

    edges = {
        "source": skewed(),
        "target": skewed(),
        "weight": random.uniform(1, 100, rows),
        "valid_from": np.datetime64("2020-01-01", "us") + np.arange(rows) * 10**6,
        "owner": skewed(random.random(rows) < 1 / 3),
    }
    nodes = {"id": ids, "score": random.random(count), "group": random.integers(50, size=count)}
    return Tables(
        *(
            pa.Table.from_batches(table.to_batches(len(table) // CHUNKS))
            for table in map(pa.table, (edges, nodes))
        )
    )
