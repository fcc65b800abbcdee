"""The `with` block of a transaction."""

import functools
import weakref
from collections.abc import Callable, Generator
from typing import Any

from macrame._ledger.base import DatabaseBase
from macrame._ledger.receipt import Receipt
from macrame._native import call
from macrame.errors import InvalidValueError


def _steps(db: DatabaseBase) -> Generator[Receipt]:
    """Begin and yield. Resuming then commits, and closing rolls back."""
    block = db._file.block
    if block.handle is not None and block.receipt is not None:
        handle, savepoint = block.handle, call("ledger.savepoint", block.handle)
        try:
            yield block.receipt
        except GeneratorExit:
            call("ledger.rollback_to", handle, savepoint)
        return
    receipt, handle = Receipt(), db._call("ledger.begin")
    try:
        block.handle, block.receipt = handle, receipt
        yield receipt
        receipt._fill(call("ledger.commit", handle))
    finally:
        block.handle = block.receipt = None
        call("ledger.rollback", handle)


class _Exit:
    """An `__exit__` that also rolls back if the `with` statement drops it without finishing it.

    Ctrl-C can strike at the end of `__enter__` or the start of `__exit__`, outside any `try`. A
    notebook keeps that traceback, and with it the transaction, which would swallow every later
    write. What the statement looked up is the one thing that no traceback keeps.
    """

    def __get__(self, block: Transaction | None, owner: type[Transaction]) -> Callable[..., None]:
        if block is None:
            return owner._leave
        leave = functools.partial(owner._leave, block)
        if block._steps is None:
            block._watch = weakref.ref(leave, block._roll_back)
        return leave


class Transaction:
    """What `Database.transaction` returns."""

    __slots__ = ("_db", "_steps", "_watch")

    def __init__(self, db: DatabaseBase) -> None:
        self._db = db
        self._steps: Generator[Receipt] | None = None
        self._watch: weakref.ref[Any] | None = None

    def __enter__(self) -> Receipt:
        if self._steps is not None:
            raise InvalidValueError("this block has been entered; call transaction() for another")
        self._steps = _steps(self._db)
        return next(self._steps)

    __exit__ = _Exit()

    def _leave(self, error: type[BaseException] | None, *_: Any) -> None:
        if error is None and self._steps is not None:
            next(self._steps, None)
        self._roll_back()

    def _roll_back(self, _: object = None) -> None:
        if self._steps is not None:
            self._steps.close()
        self._watch = None  # a callback would swallow a Ctrl-C that struck inside it
