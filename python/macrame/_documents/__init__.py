"""Documents, as the property graph and the ledger store them: singly, and as table columns."""
