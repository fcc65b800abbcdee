"""A partitioned join on a cluster of two processes, beside Dask's own merge."""

import weakref
from typing import Any

import dask.dataframe as dd
from distributed import Client, wait

import macrame.dask
from bench.harness import Contender, case
from bench.inputs import tables


def _total(joined: Any) -> float:
    return float((joined["amount"] * joined["price"]).sum().compute())


@case("join/Dask, 23-byte string key", goal=None, large=True)
def partitioned() -> dict[str, Contender]:
    client = Client(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None)
    child, parent = map(tables.as_pandas, tables.strings(3_000_000))
    left = dd.from_pandas(child, npartitions=8).persist()
    wait(left)
    ours = Contender(lambda: _total(macrame.dask.join(left, parent, on="key")))
    weakref.finalize(ours, client.shutdown)
    return {"macrame": ours, "dask": Contender(lambda: _total(left.merge(parent, "left", "key")))}
