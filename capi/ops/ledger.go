package ops

import (
	"time"

	"macrame/ledger"
)

// database returns what the first two arguments of an operation name: a
// database, and a transaction to use it within or None.
func (c *Call) database() *ledger.Database {
	db := ObjectOf[*ledger.Database](c.Arg(0))
	if c.Arg(1).IsNull() {
		return db
	}
	return db.Within(ObjectOf[*ledger.Tx](c.Arg(1)))
}

func init() {
	// (path, read only, timeout in microseconds) → [database, its absolute path]
	register("ledger.open", func(c *Call) (any, error) {
		options := ledger.Options{ReadOnly: c.Arg(1).Bool(), Timeout: time.Duration(c.Arg(2).Int()) * time.Microsecond}
		db, err := ledger.Open(c.Context(Unbounded), c.Arg(0).Path(), options)
		if err != nil {
			return nil, err
		}
		return []any{Object{db}, []byte(db.Path())}, nil
	})
	// (database)
	register("ledger.close", func(c *Call) (any, error) {
		c.Context(Brief)
		return nil, ObjectOf[*ledger.Database](c.Arg(0)).Close()
	})
	// (database, transaction?) → [latest stamp, ids, edge records, branches]
	register("ledger.summarize", func(c *Call) (any, error) {
		s, err := c.database().Summarize(c.Context(Unbounded))
		return []any{s.RecordedAt, s.IDs, s.EdgeRecords, s.Branches}, err
	})
	// (database, transaction?, name, exist ok) → database
	register("ledger.fork", func(c *Call) (any, error) {
		return object(c.database().Fork(c.Context(Unbounded), c.Arg(2).Text(), c.Arg(3).Bool()))
	})
	// (database, transaction?, name) → database
	register("ledger.branch", func(c *Call) (any, error) {
		return object(c.database().Branch(c.Context(Unbounded), c.Arg(2).Text()))
	})
	// (database, transaction?) → names
	register("ledger.branches", func(c *Call) (any, error) {
		return c.database().Branches(c.Context(Unbounded))
	})
	// (database, transaction?) → problems
	register("ledger.check", func(c *Call) (any, error) {
		return c.database().Check(c.Context(Unbounded))
	})
	// (database, transaction?)
	register("ledger.rebuild", func(c *Call) (any, error) {
		return nil, c.database().Rebuild(c.Context(Unbounded))
	})
	// (database, transaction?, path)
	register("ledger.backup", func(c *Call) (any, error) {
		return nil, c.database().Backup(c.Context(Unbounded), c.Arg(2).Path())
	})

	// (database, None) → transaction
	register("ledger.begin", func(c *Call) (any, error) {
		return object(c.database().Begin(c.Context(Unbounded)))
	})
	// (transaction) → receipt
	register("ledger.commit", func(c *Call) (any, error) {
		return receiptResult(ObjectOf[*ledger.Tx](c.Arg(0)).Commit(c.Context(Unbounded)))
	})
	// (transaction), which may have ended
	register("ledger.rollback", func(c *Call) (any, error) {
		c.Context(Brief)
		return nil, ObjectOf[*ledger.Tx](c.Arg(0)).Close()
	})
	// (transaction) → savepoint
	register("ledger.savepoint", func(c *Call) (any, error) {
		return ObjectOf[*ledger.Tx](c.Arg(0)).Savepoint(), nil
	})
	// (transaction, savepoint)
	register("ledger.rollback_to", func(c *Call) (any, error) {
		ObjectOf[*ledger.Tx](c.Arg(0)).RollbackTo(c.Arg(1).Int())
		return nil, nil
	})
}
