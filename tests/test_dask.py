"""macrame.dask.join, on a cluster of processes."""

import numpy as np
import pandas as pd
import pytest

import macrame as mc
import macrame.dask

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def frames():
    random = np.random.default_rng(0)
    keys = np.sort(random.integers(0, 330, 4000))  # only the last partitions hold orphans
    child = pd.DataFrame({"key": [f"k{k}" for k in keys], "row": np.arange(len(keys))})
    parent = pd.DataFrame({"key": [f"k{k}" for k in range(300)], "big": 2**60 + np.arange(300)})
    return child, parent.assign(price=random.random(300), even=np.arange(300) % 2 == 0)


@pytest.mark.parametrize("how", ["left", "inner"])
def test_agrees_with_dasks_merge(client, frames, how):
    child, parent = frames
    left = dd.from_pandas(child, npartitions=8)
    joined = macrame.dask.join(left, parent, on="key", how=how)
    exact = parent.astype({"big": "Int64", "even": "boolean"}) if how == "left" else parent
    theirs = left.merge(dd.from_pandas(exact, npartitions=1), on="key", how=how).compute()

    ours = joined.compute()
    pd.testing.assert_frame_equal(
        ours.reset_index(drop=True), theirs.sort_values("row", ignore_index=True)
    )
    assert ours.index.tolist() == ours["row"].tolist()
    assert joined.divisions == left.divisions
    assert joined.partitions[0].compute().dtypes.equals(joined.dtypes)


@pytest.mark.parametrize("how", ["semi", "anti"])
def test_filters_by_a_dask_frame(client, frames, how):
    child, parent = (dd.from_pandas(frame, npartitions=3) for frame in frames)
    ours = macrame.dask.join(child, parent, on="key", how=how)["row"].compute()
    assert ours.tolist() == mc.join(*frames, on="key", how=how)["row"].tolist()


def test_the_map_reaches_each_worker_about_once(client, frames):
    def count_arrivals():
        restore = mc.KeyMap._restore.__func__
        mc.KeyMap.arrivals = 0

        def counted(cls, *parts):
            cls.arrivals += 1
            return restore(cls, *parts)

        mc.KeyMap._restore = classmethod(counted)

    child, parent = frames
    client.run(count_arrivals)
    macrame.dask.join(dd.from_pandas(child, npartitions=24), parent, on="key").compute()
    arrivals = client.run(lambda: mc.KeyMap.arrivals).values()
    assert max(arrivals) == 1


def test_graph_algorithms_take_the_clusters_executor(client):
    g = mc.from_edges([(i, (3 * i + 1) % 40) for i in range(40)] + [(0, 7), (7, 2)])
    assert g.betweenness(executor=client.get_executor()) == g.betweenness()


def test_mistakes_are_reported_before_anything_runs(frames):
    child, parent = frames
    left = dd.from_pandas(child, npartitions=2)
    with pytest.raises(mc.DuplicateKeyError):
        macrame.dask.join(left, pd.concat([parent, parent]), on="key")
    with pytest.raises(mc.InvalidTypeError, match="never equal"):
        macrame.dask.join(left, parent, left_on="row", right_on="key")
    with pytest.raises(mc.InvalidTypeError, match="Dask DataFrame"):
        macrame.dask.join(child, parent, on="key")
