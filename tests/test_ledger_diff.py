from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import macrame as mc

ROWS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 2), st.sampled_from(["x", "y", None])).flatmap(
        lambda edge: st.tuples(*map(st.just, edge), st.integers(1, 2), st.booleans())
    ),
    max_size=30,
)


@given(ROWS, ROWS, st.booleans())
def test_agrees_with_counters(first, second, directed):
    graphs = [mc.from_edges(r, edge_type=2, weight=3, directed=directed) for r in (first, second)]
    rows = [
        [(*(row[:2] if directed else sorted(row[:2])), *row[2:]) for row in side]
        for side in (first, second)
    ]
    gone, new = Counter(rows[0]) - Counter(rows[1]), Counter(rows[1]) - Counter(rows[0])
    found = mc.diff(*graphs).to_pylist()
    for side, expected, name in zip(rows, (gone, new), ("row_before", "row_after"), strict=True):
        listed = [(row, side[row[name]]) for row in found if row[name] is not None]
        assert Counter(edge for _, edge in listed) == expected
        assert all((row["source"], row["target"], row["edge_type"]) == e[:3] for row, e in listed)
    both = Counter(e[:3] for e in gone.elements()) & Counter(e[:3] for e in new.elements())
    assert sum(row["change"] == "changed" for row in found) == both.total()


def test_compares_values_whatever_their_type():
    def graph(count, price):
        return mc.from_edges({"src": ["a"], "dst": ["b"], "count": [count], "price": [price]})

    assert len(mc.diff(graph(1, Decimal("1.5")), graph(1.0, Decimal("1.5")))) == 0
    changed = graph(1, Decimal("1.5")), graph(1, Decimal("2.5"))
    assert mc.diff(*changed)["price_after"].to_pylist() == [Decimal("2.5")]
    assert len(mc.diff(*changed, compare="count")) == 0


@pytest.mark.parametrize(
    ("before", "after", "differ"),
    [
        ([2**60 + 1], [2.0**60], True),
        ([2**60], [2.0**60], False),
        (pa.array([2**63], pa.uint64()), [2.0**63], False),
        ([0.0], [-0.0], False),
        ([1], [True], True),
        ([[1, 2]], [[1.0, 2.0]], False),
        ([[1, 2]], [[2, 1]], True),
        ([{"p": 1, "q": 2}], [{"q": 2.0, "p": 1}], False),
        ([{"p": 1, "q": 2}], [{"q": 1, "p": 2}], True),
        ([Decimal("1.0")], [Decimal("1.00")], False),
        ([Decimal("1.5")], [1.5], False),
        ([Decimal("1.0")], [1], False),
        (pa.array([1], pa.duration("s")), pa.array([1], pa.duration("ms")), True),
        (pa.array([1], pa.duration("s")), pa.array([1000], pa.duration("ms")), False),
        (pa.array([1], pa.timestamp("ns")), pa.array([2], pa.timestamp("ns")), True),
        (pa.array([1000], pa.timestamp("ns")), pa.array([1], pa.timestamp("us")), False),
    ],
)
def test_attributes_compare_by_exact_value(before, after, differ):
    graphs = [mc.from_edges({"src": [1], "dst": [2], "x": cells}) for cells in (before, after)]
    assert len(mc.diff(*graphs)) == differ


@pytest.mark.parametrize(
    "other", [mc.from_edges([("a", "b")]), mc.from_edges([(1, 2)], directed=False), None]
)
def test_refuses_graphs_that_cannot_be_compared(other):
    with pytest.raises(mc.MacrameError):
        mc.diff(mc.from_edges([(1, 2)]), other)
