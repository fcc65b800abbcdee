"""The bitemporal ledger. Each file adds one group of the methods of `Database`."""

from macrame._ledger.database import Database
from macrame._ledger.diff import diff
from macrame._ledger.receipt import Receipt
from macrame._ledger.writes import FOREVER

__all__ = ["FOREVER", "Database", "Receipt", "diff"]
