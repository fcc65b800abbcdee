"""Finding nodes and edges by the values in their documents."""

from typing import Any, Literal

from macrame._checks import choice
from macrame._documents import codec
from macrame._native import call
from macrame._stored import Stored
from macrame.errors import InvalidValueError

type Id = int | str
type Inclusive = Literal["both", "left", "right", "neither"]

_INCLUDED_ENDS = {
    "both": (True, True),
    "left": (True, False),
    "right": (False, True),
    "neither": (False, False),
}


class SearchMethods(Stored):
    __slots__ = ()

    def index_nodes(self, path: str) -> None:
        """Make `find_nodes` fast for a dotted path, from now on and through every change."""
        call("property.index", self._handle, "nodes", path)

    def index_edges(self, path: str) -> None:
        """Make `find_edges` fast for a dotted path, from now on and through every change."""
        call("property.index", self._handle, "edges", path)

    def drop_node_index(self, path: str) -> bool:
        """Undo `index_nodes`, and return whether there was such an index."""
        return bool(call("property.drop_index", self._handle, "nodes", path))

    def drop_edge_index(self, path: str) -> bool:
        """Undo `index_edges`, and return whether there was such an index."""
        return bool(call("property.drop_index", self._handle, "edges", path))

    def indexes(self) -> dict[str, list[str]]:
        """Return the indexed paths of the "nodes" and of the "edges"."""
        return {part: call("property.indexes", self._handle, part) for part in ("nodes", "edges")}

    def find_nodes(
        self,
        path: str,
        value: Any = ...,
        *,
        low: Any = None,
        high: Any = None,
        inclusive: Inclusive = "both",
    ) -> list[Id]:
        """Return the nodes whose value at a dotted path is `value`, or from `low` to `high`.

        They come in the order of `nodes()`. Without an index, every document is read.

        >>> import macrame as mc
        >>> g = mc.PropertyGraph()
        >>> g.add_nodes({"id": ["ada", "grace"], "born": [1815, 1906]})
        >>> g.find_nodes("born", 1815), g.find_nodes("born", low=1900)
        (['ada'], ['grace'])
        """
        return self._find("nodes", path, value, low, high, inclusive)

    def find_edges(
        self,
        path: str,
        value: Any = ...,
        *,
        low: Any = None,
        high: Any = None,
        inclusive: Inclusive = "both",
    ) -> list[int]:
        """Return edges as `find_nodes` returns nodes, in the order of `edges()`."""
        return self._find("edges", path, value, low, high, inclusive)

    def _find(
        self, part: str, path: str, value: Any, low: Any, high: Any, inclusive: str
    ) -> list[Any]:
        if value is ...:
            included = _INCLUDED_ENDS[choice("inclusive", inclusive, _INCLUDED_ENDS)]
            low, high = (None if end is None else codec.encode(end) for end in (low, high))
        elif low is None and high is None:
            included = (True, True)
            low = high = codec.encode(value)
        else:
            raise InvalidValueError("search for a value or for a range, not for both")
        found: list[Any] = call("property.find", self._handle, part, path, low, high, *included)
        return found
