"""Id spaces kept apart by a prefix, as in "account:7" and "device:7"."""

from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._native import call
from macrame.errors import InvalidTypeError, InvalidValueError


def checked_kinds(kinds: Any) -> tuple[str, str]:
    """Return the kinds of the sources and of the targets."""
    if not isinstance(kinds, (tuple, list)) or [type(kind) for kind in kinds] != [str, str]:
        raise InvalidTypeError(f'kinds must be two names, as ("account", "device"), not {kinds!r}')
    if not all(kind and kind.isprintable() and ":" not in kind for kind in kinds):
        raise InvalidValueError(f"each kind must be a name without a colon, unlike {kinds!r}")
    return kinds[0], kinds[1]


def prefixed(ids: pa.ChunkedArray, kind: str) -> pa.Array:
    """Return "kind:id" for each id. Only the distinct ones are spelled out."""
    distinct, codes = call("subgraph.intern", ids)
    text = pa.large_string()
    try:
        spelled = distinct.cast(text)
    except pa.ArrowInvalid:
        raise InvalidValueError(f"the ids of kind {kind!r} are bytes that are not text") from None
    names = pc.binary_join_element_wise(pa.scalar(kind, text), spelled, pa.scalar(":", text))
    return pa.DictionaryArray.from_arrays(codes, names, safe=False)


def check_prefixes(ids: pa.Array, kinds: tuple[str, ...]) -> None:
    """Refuse a node of neither kind, which a table of nodes with bare ids would add."""
    known = pc.or_(*(pc.starts_with(ids, f"{kind}:") for kind in kinds))
    if known.false_count:
        bare = ids[pc.index(known, False).as_py()].as_py()
        raise InvalidValueError(
            f"with kinds=, each id in nodes must carry its kind, as '{kinds[0]}:{bare}' does",
            value=bare,
        )
