"""Communities, cores, triangles and PageRank."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from macrame import _checks
from macrame._dtypes import is_number
from macrame._frames import Column, as_column, is_instance
from macrame._graph.base import GraphBase, Weight, is_several
from macrame._native import call
from macrame._take import take
from macrame._values import NodeValues, Partition, ids_and_values
from macrame.errors import InvalidTypeError, InvalidValueError


class StructureMethods(GraphBase):
    __slots__ = ()

    def louvain(self, resolution: float = 1, seed: int = 0, *, weight: Weight = None) -> Partition:
        """Return connected communities of high modularity, by the multilevel Louvain method.

        Edges count as undirected and their weights as strengths. A higher `resolution` gives
        smaller communities, and `seed` picks the order in which nodes are visited.

        >>> import macrame as mc
        >>> g = mc.from_edges([(1, 2), (2, 3), (3, 1), (3, 4), (4, 5), (5, 6), (6, 4)])
        >>> g.louvain().groups()
        [[1, 2, 3], [4, 5, 6]]
        """
        return self._communities("structure.louvain", resolution, seed, weight)

    def leiden(self, resolution: float = 1, seed: int = 0, *, weight: Weight = None) -> Partition:
        """Return communities as `louvain` does, by the more thorough Leiden method."""
        return self._communities("structure.leiden", resolution, seed, weight)

    def _communities(self, method: str, resolution: float, seed: int, weight: Weight) -> Partition:
        options = _checks.number("resolution", resolution), _checks.integer("seed", seed)
        return Partition(self, call(method, self._handle, self._weighting(weight), *options))

    def label_propagation(
        self,
        iterations: int | None = None,
        synchronous: bool = False,
        seed: int = 0,
        *,
        weight: Weight = None,
    ) -> Partition:
        """Return the groups that form when nodes take their neighbours' heaviest label.

        Nodes take turns in an order that `seed` picks. With `synchronous` they all change at
        once and ties go to the smallest id, which is LDBC's CDLP. Without `iterations` it runs
        until the labels settle, but for no more than 100 rounds.
        """
        options = (
            _iterations(iterations),
            _checks.flag("synchronous", synchronous),
            _checks.integer("seed", seed),
        )
        weighting = self._weighting(weight)
        return Partition(
            self, call("structure.label_propagation", self._handle, weighting, *options)
        )

    def modularity(
        self, partition: Mapping[Any, Any], resolution: float = 1, *, weight: Weight = None
    ) -> float:
        """Return the modularity of a mapping, or a pandas Series, from every node to a label.

        >>> import macrame as mc
        >>> mc.from_edges([(1, 2), (3, 4)]).modularity({1: "x", 2: "x", 3: "y", 4: "y"})
        0.5
        """
        resolution = _checks.number("resolution", resolution)
        if isinstance(partition, Partition):
            nodes = None if partition._graph is self else self._numbers(partition._ids())
            labels = partition._values
        else:
            ids, values = ids_and_values(partition, "partition")
            nodes, labels = self._numbers(ids), _label_codes(values)
        weighting = self._weighting(weight)
        return float(
            call("structure.modularity", self._handle, weighting, resolution, nodes, labels)
        )

    def core_number(self, *, distinct: bool = False) -> NodeValues:
        """Return for each node the largest `k` whose `k_core` holds it."""
        cores = call("structure.core_number", self._handle, _checks.flag("distinct", distinct))
        return NodeValues(self, cores, "core")

    def k_core(self, k: int, *, distinct: bool = False) -> set[Any]:
        """Return the ids of the largest subgraph in which every `degree` is at least `k`.

        Parallel edges count once each and a loop twice; `distinct` counts other nodes instead.
        """
        options = _checks.integer("k", k), _checks.flag("distinct", distinct)
        return set(take(self._ids, call("structure.k_core", self._handle, *options)).to_pylist())

    def pagerank(
        self,
        damping: float = 0.85,
        personalization: Any = None,
        tol: float = 1e-9,
        iterations: int | None = None,
        *,
        weight: Weight = None,
    ) -> NodeValues:
        """Return each node's PageRank. The ranks sum to 1.

        `personalization` says where jumps land: on one id, evenly on several, or by a mapping from
        id to odds. It runs until a step changes the ranks by at most `tol` in all, and raises
        `ConvergenceError` if none does; or it takes exactly `iterations` steps.

        >>> import macrame as mc
        >>> list(mc.from_edges([("a", "c"), ("b", "c"), ("c", "a")]).pagerank().top(2))
        ['c', 'a']
        """
        options = (
            _checks.number("damping", damping),
            _checks.number("tol", tol),
            _iterations(iterations),
            *self._landing(personalization),
        )
        ranks = call("structure.pagerank", self._handle, self._weighting(weight), *options)
        return NodeValues(self, ranks, "pagerank")

    def _landing(self, personalization: Any) -> tuple[pa.Array | None, pa.ChunkedArray | None]:
        """Return the numbers of the nodes on which jumps land, and their odds unless even."""
        if personalization is None:
            return None, None
        if isinstance(personalization, Mapping):
            ids, odds = ids_and_values(personalization, "personalization")
            return self._numbers(ids), _odds(odds)
        if is_instance(personalization, "pandas", "Series") and personalization.dtype.kind in "iuf":
            raise InvalidTypeError(
                "a Series of numbers could hold ids or odds; "
                "pass personalization=series.to_dict() for odds, or series.array for ids"
            )
        ids = personalization if is_several(personalization) else [personalization]
        return self._numbers(ids), None

    def triangles(self) -> NodeValues:
        """Return the number of triangles at each node, ignoring directions and repeats."""
        return NodeValues(self, call("structure.triangles", self._handle), "triangles")

    def clustering(self, directed: bool = False) -> NodeValues:
        """Return for each node the share of the pairs of its neighbours that are linked.

        With `directed`, each pair counts once in either order, and is linked only by an edge
        in that direction, which is LDBC's LCC.
        """
        shares = call("structure.clustering", self._handle, _checks.flag("directed", directed))
        return NodeValues(self, shares, "clustering")


def _iterations(iterations: int | None) -> int | None:
    return None if iterations is None else _checks.integer("iterations", iterations)


def _label_codes(labels: Column) -> pa.Array:
    """Number labels of any hashable kind from 0."""
    if not isinstance(labels, list):
        labels = labels.tolist()
    try:
        distinct = dict.fromkeys(labels)
    except TypeError as error:
        raise InvalidTypeError(f"a partition's labels must be hashable: {error}") from None
    if any(_is_missing(label) for label in distinct):
        raise InvalidValueError("the partition has a null or NaN label; every node needs a label")
    codes = dict(zip(distinct, range(len(distinct)), strict=True))
    return pa.array(map(codes.__getitem__, labels), pa.uint32(), size=len(labels))


def _is_missing(label: Any) -> bool:
    # pandas' NA has no truth value, so it is told by its type.
    return label is None or type(label).__name__ == "NAType" or bool(label != label)


def _odds(values: Column) -> pa.ChunkedArray:
    odds = as_column(values, "personalization")
    if odds.null_count:
        raise InvalidValueError("the personalization holds a null or NaN")
    numeric = (is_number, pa.types.is_decimal, pa.types.is_null)
    if not any(test(odds.type) for test in numeric):
        raise InvalidTypeError(f"the personalization must map ids to numbers, not {odds.type}")
    return odds.cast(pa.float64(), safe=False)
