"""Documents to MessagePack and back, with nothing changed on the way.

Call `codec.decode` through the module: its first use replaces it.
"""

import datetime as dt
from collections.abc import Mapping
from typing import Any

lazy import msgspec

from macrame._frames import is_instance
from macrame._native import is_plain
from macrame.errors import InvalidTypeError, InvalidValueError, LimitError, NumericOverflowError

type Document = dict[str, Any]

MAX_DEPTH = 64

# The extensions of property/document, each a big-endian int64 counted from _EPOCH.
_LOCAL_TIME, _DATE = 1, 2
_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def _from_extension(code: int, data: memoryview) -> dt.date:
    count = int.from_bytes(data, "big", signed=True)
    if code == _LOCAL_TIME:
        return _EPOCH + count * _MICROSECOND
    return _EPOCH.date() + dt.timedelta(days=count)


def _load() -> None:
    """Bind msgspec, whose import neither `import macrame` nor any later call should pay for."""
    globals().update(
        _encode=msgspec.msgpack.Encoder().encode,
        decode=msgspec.msgpack.Decoder(ext_hook=_from_extension).decode,
    )


def _encode(value: Any) -> bytes:
    _load()
    return _encode(value)


def decode(data: bytes) -> Any:
    """Return what `encode` was given."""
    _load()
    return decode(data)


def encode(document: Any) -> bytes:
    """Return a document, or one value of one, as bytes that `decode` turns into an equal."""
    # msgspec also takes sets, dataclasses and much else, as something different.
    return _encode(document if is_plain(document) else _storable(document, ()))


def _storable(value: Any, path: tuple[Any, ...]) -> Any:
    """Return what msgspec encodes as `value`, or say why there is no such thing."""
    if is_plain(value):
        return value
    if isinstance(value, (Mapping, list)):
        return _container(value, path)
    if isinstance(value, str):
        return _text(value, path)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise NumericOverflowError(f"{_place(path)} does not fit 64 bits", path=path)
        return int(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    if isinstance(value, dt.date):
        return _time(value, path)
    if is_instance(value, "numpy", "bool_", "integer", "float16", "float32") and (
        value.dtype.kind != "m"  # NumPy counts timedelta64 among the integers
    ):
        return value.item()
    raise InvalidTypeError(
        f"{_place(path)} is of type {type(value).__name__}, which would not read back the same; "
        "use None, bool, int, float, str, bytes, datetime, date, list or dict",
        path=path,
    )


def _container(value: Mapping[Any, Any] | list[Any], path: tuple[Any, ...]) -> Any:
    if len(path) >= MAX_DEPTH:
        raise LimitError(
            f"a document nests lists and dicts more than {MAX_DEPTH} deep, or holds itself",
            limit=MAX_DEPTH,
        )
    if isinstance(value, list):
        return [_storable(item, (*path, i)) for i, item in enumerate(value)]
    return {_key(key, path): _storable(item, (*path, key)) for key, item in value.items()}


def _key(key: Any, path: tuple[Any, ...]) -> str:
    if not isinstance(key, str):
        raise InvalidTypeError(
            f"the keys of a document must be strings, but {_place(path)} has {key!r}", path=path
        )
    return _text(key, path)


def _text(text: str, path: tuple[Any, ...]) -> str:
    try:
        return text.encode().decode()  # which also leaves a subclass behind
    except UnicodeEncodeError:
        raise InvalidValueError(f"{_place(path)} is not valid Unicode", path=path) from None


def _time(value: dt.date, path: tuple[Any, ...]) -> Any:
    if not isinstance(value, dt.datetime):
        return _extension(_DATE, value.toordinal() - _EPOCH.toordinal())
    if value != value or getattr(value, "nanosecond", None):  # pandas' NaT and Timestamp
        raise InvalidValueError(
            f"{_place(path)} is {value}, and times are whole microseconds; round it, or use None",
            path=path,
        )
    offset = value.utcoffset()
    try:
        moment = dt.datetime.combine(value.date(), value.time()) - (offset or dt.timedelta())
    except OverflowError, ValueError, NotImplementedError:
        raise InvalidValueError(
            f"{_place(path)} lies outside the years 1 to 9999", path=path
        ) from None
    if offset is None:
        return _extension(_LOCAL_TIME, (moment - _EPOCH) // _MICROSECOND)
    return moment.replace(tzinfo=dt.UTC)


def _extension(code: int, count: int) -> object:
    return msgspec.msgpack.Ext(code, count.to_bytes(8, "big", signed=True))


def _place(path: tuple[Any, ...]) -> str:
    return "doc" + "".join(f"[{step!r}]" for step in path) if path else "the value"
