"""The `Link` class."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from macrame import _checks
from macrame._display import card, size_text
from macrame._frames import Column, Table, as_column, as_frame, is_table
from macrame._keymap import DUPLICATES, KeyMap
from macrame._keys import key_columns
from macrame._labels import Labels, index_for, labels_of_rows
from macrame._link.aggregate import AGGREGATIONS, aggregate
from macrame._link.arguments import has_rows, payload, row_number, row_numbers, selection
from macrame._native import Handle, call
from macrame._stored import Stored, as_buffer, as_byte_array
from macrame._take import row_count, take_by
from macrame.errors import InvalidTypeError, InvalidValueError
lazy from macrame._plot import plot_fan_out

_HEADER_BYTES = 32
_SHOWN_ROWS = 5


class LinkCounts(NamedTuple):
    """What the header of a link's payload says."""

    children: int
    parents: int
    linked: int
    form: Literal["monotone", "packed"]


class Link(Stored):
    """The parent row of every child row: a to-one join, resolved once.

    >>> link = Link.from_keys(["b", "x", "a", "b"], ["a", "b", "c"])
    >>> link.take([10, 20, 30])
    [20, None, 10, 20]
    >>> link.aggregate([1, 2, 4, 8], "sum")
    [4, 9, 0]
    >>> link.backward(1)
    [0, 3]
    """

    __slots__ = ("_counts", "_labels", "_nbytes")

    _KIND = "Link"
    _counts: LinkCounts
    _labels: Labels
    _nbytes: int

    def __init__(self, *_: Any, **__: Any) -> None:
        raise InvalidTypeError("make a Link with Link.from_keys(child_keys, parent_keys)")

    @classmethod
    def _of(cls, handle: Handle, labels: Labels) -> Link:
        link = object.__new__(cls)
        *counts, link._nbytes = call("link.counts", handle)
        link._handle, link._counts, link._labels = handle, LinkCounts(*counts), labels
        return link

    @classmethod
    def from_keys(
        cls,
        child_keys: Column | Table,
        parent_keys: Column | Table | KeyMap,
        duplicates: str = "error",
    ) -> Link:
        """Link each child to the parent that has its key; a table is a composite key.

        A child whose key is null or unknown is an orphan. A parent key that repeats raises
        `DuplicateKeyError`, unless `duplicates` is "first" or "last".
        """
        children = key_columns(child_keys, "the child keys")
        if not isinstance(parent_keys, KeyMap):
            parent_keys = KeyMap(parent_keys, duplicates)
        elif _checks.choice("duplicates", duplicates, DUPLICATES) != "error":
            raise InvalidValueError("a KeyMap has settled its duplicates; pass duplicates= to it")
        labels = Labels(labels_of_rows(child_keys), parent_keys._labels.parents)
        return cls._of(call("link.from_keys", children, parent_keys._handle), labels)

    @classmethod
    def build(cls, rows: Column, parents: int) -> Link:
        """Make a link from each child's row among `parents` rows; None is no parent.

        >>> Link.build([0, 0, 2], parents=3).form
        'monotone'
        """
        numbers = row_numbers(rows, "rows")
        handle = call("link.build", numbers, _checks.integer("parents", parents))
        return cls._of(handle, Labels(labels_of_rows(rows)))

    @property
    def form(self) -> Literal["monotone", "packed"]:
        """How the link is stored: monotone if every child has a parent, in order."""
        return self._counts.form

    @property
    def children(self) -> int:
        """The rows of the child table."""
        return self._counts.children

    @property
    def parents(self) -> int:
        """The rows of the parent table."""
        return self._counts.parents

    @property
    def linked(self) -> int:
        """How many children have a parent."""
        return self._counts.linked

    @property
    def nbytes(self) -> int:
        """The size of the payload, less its 32-byte header."""
        return self._nbytes

    def forward(self, child: int) -> int | None:
        """Return a child's parent row; None for an orphan or past the end."""
        parent: int | None = call("link.forward", self._handle, row_number("child", child))
        return parent

    def forward_run(self, first: int, count: int) -> pa.Int64Array:
        """Return the parent rows of `count` children from `first` on, null for an orphan."""
        run = row_number("first", first), row_number("count", count)
        return call("link.forward_run", self._handle, *run)

    def forward_each(self, rows: Column) -> pa.Int64Array:
        """Return the parent rows of the given children; null for an orphan or past the end."""
        return call("link.forward_each", self._handle, row_numbers(rows, "rows"))

    def backward(self, parent: int) -> Sequence[int] | None:
        """Return a parent's child rows, ascending; None past the end.

        A monotone link gives a range. A packed one gives a list, and builds its adjacency
        on first use.
        """
        found = call("link.backward", self._handle, row_number("parent", parent))
        if found is None:
            return None
        return range(*found) if len(found) == 2 else found[0]

    def part_bounds(self, part: int) -> tuple[int, int] | None:
        """Return the least and greatest parent of 1,024 children; None if none is linked."""
        bounds = call("link.part_bounds", self._handle, row_number("part", part))
        return None if bounds is None else (bounds[0], bounds[1])

    def take(self, parent_data: Column | Table) -> Column | Table:
        """Return a parent column or table aligned to the children, null for an orphan.

        The result is of the kind given. From pandas it has the index of the child keys.
        """
        if is_table(parent_data):
            parent_data = as_frame(parent_data, "the parent data")
        elif not has_rows(parent_data):
            parent_data = as_column(parent_data, "the parent data")
        if row_count(parent_data) != self.parents:
            raise InvalidValueError(
                f"the data has {row_count(parent_data)} rows, "
                f"but the link has {self.parents} parents"
            )
        index = index_for(parent_data, self._labels.children)
        return take_by(parent_data, partial(call, "link.take", self._handle), index)

    def children_of(self, parents: Column) -> pa.Int64Array:
        """Return the child rows, ascending, of the parents that a mask or row numbers pick.

        >>> Link.build([2, 0, None, 2], parents=3).children_of([2]).to_pylist()
        [0, 3]
        """
        return call("link.children_of", self._handle, selection(parents, "parents"))

    def parents_of(self, children: Column) -> pa.Int64Array:
        """Return the distinct parent rows, ascending, of the children that a mask or rows pick."""
        return call("link.parents_of", self._handle, selection(children, "children"))

    def orphans(self) -> pa.Int64Array:
        """Return the rows of the children that have no parent."""
        return call("link.orphans", self._handle)

    def fan_out(self) -> pa.Int64Array:
        """Return how many children each parent has."""
        return call("link.fan_out", self._handle)

    def aggregate(self, child_column: Column | Table, how: str) -> Column | Table:
        """Return one value for each parent: count, sum, mean, min, max, first or last.

        Nulls and NaN are skipped. A parent left with no values gets 0 for count and sum, and
        otherwise null. An integer or decimal sum that does not fit is an error. The result
        is of the kind given. From pandas it has the index of the parent keys.
        """
        how = _checks.choice("how", how, AGGREGATIONS)
        index = index_for(child_column, self._labels.parents)
        return aggregate(self._handle, child_column, how, index)

    def then(self, other: Link) -> Link:
        """Return the link to the parents of `other`, whose children are this link's parents."""
        if not isinstance(other, Link):
            raise InvalidTypeError(f"then() takes a Link, not {type(other).__name__}")
        labels = Labels(self._labels.children, other._labels.parents)
        return self._of(call("link.then", self._handle, other._handle), labels)

    def describe(self) -> dict[str, Any]:
        """Return counts, fan-out and size at a glance.

        `null_keys` and `dangling_keys` split the orphans. Only a link that `from_keys` made
        knows them; others give None.
        """
        null_keys, childless, least, most, memory = call("link.describe", self._handle)
        orphans = self.children - self.linked
        return {
            "form": self.form,
            "children": self.children,
            "parents": self.parents,
            "linked": self.linked,
            "orphans": orphans,
            "null_keys": null_keys,
            "dangling_keys": None if null_keys is None else orphans - null_keys,
            "childless_parents": childless,
            "min_fan_out": least,
            "mean_fan_out": self.linked / max(self.parents, 1),
            "max_fan_out": most,
            "nbytes": self.nbytes,
            "memory_bytes": memory,
        }

    def plot(self, **options: Any) -> Any:
        """Draw how many children the parents have. Needs matplotlib."""
        return plot_fan_out(self, **options)

    def to_bytes(self) -> bytes:
        """Return the layout-1 payload, which the rudb-graph crate also reads."""
        return bytes(as_buffer(call("link.to_bytes", self._handle)))

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Link:
        """Read a layout-1 payload. One that contradicts itself raises `FormatError`."""
        return cls._of(call("link.from_bytes", as_byte_array(payload(data))), Labels())

    @staticmethod
    def counts(header: bytes | bytearray | memoryview) -> LinkCounts:
        """Return the counts and the form of a payload from its first 32 bytes alone.

        >>> Link.counts(Link.build([1, None], parents=2).to_bytes()[:32])
        LinkCounts(children=2, parents=2, linked=1, form='packed')
        """
        return LinkCounts(*call("link.read_counts", bytes(payload(header)[:_HEADER_BYTES])))

    def _attachment(self) -> pa.Buffer:
        return self._labels.encode()

    @classmethod
    def _restore(cls, handle: Handle, attachment: pa.Buffer) -> Link:
        link = cls._of(handle, Labels())
        link._labels = Labels.decode(attachment, link.children, link.parents)
        return link

    def __repr__(self) -> str:
        return (
            f"<Link: {self.linked:,} of {self.children:,} children linked to "
            f"{self.parents:,} parents, {self.form} form, {size_text(self.nbytes)}>"
        )

    def _repr_html_(self) -> str:
        facts = self._counts._asdict() | {"size": size_text(self.nbytes)}
        first = self.forward_run(0, min(_SHOWN_ROWS, self.children)).to_pylist()
        return card("Link", facts, ("child", "parent"), list(enumerate(first)), self.children)
