"""Checks of plain arguments, whose errors name the argument."""

import contextlib
import importlib
import math
import numbers
import os
from collections.abc import Collection
from typing import Any

from macrame.errors import InvalidTypeError, InvalidValueError, MissingDependencyError

type PathLike = str | os.PathLike[str]

MAX_INTEGER = 2**63 - 1


def integer(name: str, value: Any, low: int = 0, high: int = MAX_INTEGER) -> int:
    """Return `value` as an int within [low, high]."""
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise InvalidTypeError(f"{name} must be an integer, not {type(value).__name__}")
        value = int(value)
    if not low <= value <= high:
        bound = f"at least {low}" if value < low else f"at most {high}"
        shown = value if value.bit_length() < 256 else "a number that long"
        raise InvalidValueError(f"{name} must be {bound}, not {shown}", value=value)
    return int(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float within [low, high], which NaN never is."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InvalidTypeError(f"{name} must be a number, not {type(value).__name__}")
    try:
        real = float(value)
    except OverflowError:
        raise InvalidValueError(f"{name} is too large for a float") from None
    if not low <= real <= high:
        raise InvalidValueError(f"{name} must be between {low} and {high}, not {real}", value=real)
    return real


def flag(name: str, value: Any) -> bool:
    """Return `value` as a bool. Only booleans pass, since "no" would be true."""
    if isinstance(value, bool) or type(value).__name__ in ("bool", "bool_"):  # NumPy's
        return bool(value)
    raise InvalidTypeError(f"{name} must be True or False, not {type(value).__name__}")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise InvalidValueError(f"{name} must be one of {listed}, not {value!r}", value=value)
    return value


def one_or_many(value: Any) -> list[Any]:
    """Return the items of a collection of names, or else the one value, for the caller to check."""
    if not isinstance(value, (str, bytes)):
        with contextlib.suppress(TypeError):
            return list(value)
    return [value]


def file_path(path: Any) -> bytes:
    """Return `path` as the core takes it, with `~` expanded."""
    try:
        encoded = os.fsencode(os.path.expanduser(path))
    except TypeError:
        raise InvalidTypeError(f"expected a file path, not {type(path).__name__}") from None
    except ValueError as error:
        raise InvalidValueError(f"{path!r} is not a file path: {error}") from None
    if not encoded or b"\0" in encoded:
        raise InvalidValueError(f"{path!r} is not a file path")
    return encoded


def optional_module(name: str) -> Any:
    """Import an optional dependency."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise MissingDependencyError(f"this needs {package}: pip install {package}") from error
