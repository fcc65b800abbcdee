package ops

import (
	"errors"

	"macrame/internal/fault"
	"macrame/ledger"
)

// receiptResult returns [stamp or 0, written, replaced, unchanged].
func receiptResult(r ledger.Receipt, err error) (any, error) {
	return []int{int(r.RecordedAt), r.Written, r.Replaced, r.Unchanged}, err
}

// write applies a write of so many rows. A single one stays on the caller's
// thread, unless it has to wait for another writer, which must be cancellable.
func (c *Call) write(rows int, w ledger.Write) (any, error) {
	if rows <= 1 && c.place != job {
		if receipt, err := c.database().TryApply(c.Context(Brief), w); !errors.Is(err, fault.Busy) {
			return receiptResult(receipt, err)
		}
	}
	return receiptResult(c.database().Apply(c.Context(Unbounded), w))
}

// timeOr returns microseconds since 1970, or another time for None.
func (v *Value) timeOr(none int64) int64 {
	if v.IsNull() {
		return none
	}
	return int64(v.Int())
}

// conflict returns the choice named "replace" or "keep".
func (v *Value) conflict() ledger.Conflict {
	switch v.Text() {
	case "replace":
		return ledger.Replace
	case "keep":
		return ledger.Keep
	}
	panic(fault.New(fault.InvalidValue, `on_conflict must be "replace" or "keep", not %q`, v.Text()))
}

// Each of these takes a database and a transaction or None first, and returns a receipt.
func init() {
	// (source, target, type, weight, from?, to?, properties, conflict)
	register("ledger.assert_edge", func(c *Call) (any, error) {
		c.Context(Brief) // first, so that the arguments are read once
		return c.write(1, ledger.Edge{
			Source: c.Arg(2).Key(), Target: c.Arg(3).Key(), Type: c.Arg(4).Text(), Weight: c.Arg(5).Float(),
			From: c.Arg(6).timeOr(ledger.Now), To: c.Arg(7).timeOr(ledger.UntilNextChange),
			Properties: c.Arg(8).Bytes(), Conflict: c.Arg(9).conflict(),
		})
	})
	// (source, target, type, at?)
	register("ledger.retire_edge", func(c *Call) (any, error) {
		return c.write(1, ledger.RetireEdge{Source: c.Arg(2).Key(), Target: c.Arg(3).Key(), Type: c.Arg(4).Text(), At: c.Arg(5).timeOr(ledger.Now)})
	})
	// (sources, targets, types?, weights?, from, to?, forever, properties?, conflict)
	register("ledger.write_edges", func(c *Call) (any, error) {
		return c.write(c.Arg(2).Column().Len(), ledger.Edges{
			Sources: c.Arg(2).Column(), Targets: c.Arg(3).Column(), Types: c.Arg(4).columnOrNil(), Weights: c.Arg(5).columnOrNil(),
			ValidFrom: c.Arg(6).Column(), ValidTo: c.Arg(7).columnOrNil(), Forever: c.Arg(8).Bool(),
			Properties: c.Arg(9).columnOrNil(), Conflict: c.Arg(10).conflict(),
		})
	})
	// (ids, titles?, contents?, models?, from?, to?, properties?, their names, conflict)
	register("ledger.write_concepts", func(c *Call) (any, error) {
		return c.write(c.Arg(2).Column().Len(), ledger.Concepts{
			IDs: c.Arg(2).Column(), Title: c.Arg(3).columnOrNil(), Content: c.Arg(4).columnOrNil(), EmbeddingModel: c.Arg(5).columnOrNil(),
			ValidFrom: c.Arg(6).columnOrNil(), ValidTo: c.Arg(7).columnOrNil(),
			Properties: c.Arg(8).columnOrNil(), PropertyNames: Each(c.Arg(9), (*Value).Text), Conflict: c.Arg(10).conflict(),
		})
	})
	// (id)
	register("ledger.retire_concept", func(c *Call) (any, error) {
		return c.write(1, ledger.RetireConcept{ID: c.Arg(2).Key()})
	})
	// (id)
	register("ledger.restore_concept", func(c *Call) (any, error) {
		return c.write(1, ledger.RestoreConcept{ID: c.Arg(2).Key()})
	})
	// (id, at?)
	register("ledger.end_concept", func(c *Call) (any, error) {
		return c.write(1, ledger.EndConcept{ID: c.Arg(2).Key(), At: c.Arg(3).timeOr(ledger.Now)})
	})
}
