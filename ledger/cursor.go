package ledger

import (
	"context"
	"math"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
)

// cursor reads what is believed in one space, for one goroutine.
//
// Each version of an edge or concept has the slot of its start. A change to it
// is a newer record in that slot, so the newest record that a lens sees is what
// it believes, and if that is a retraction it believes nothing there.
type cursor struct {
	store.Scanner
	lens
}

func newCursor(view *store.View, space store.Space, l lens) *cursor {
	return &cursor{view.Scanner(space), l}
}

// believed visits the versions in [low, high), which must not cut a slot. A
// record and its payload are valid only during the visit.
func (c *cursor) believed(ctx context.Context, low, high block.Key, visit func(r *block.Record, payload []byte) error) error {
	decided := block.Last // the latest slot with a record that the lens sees
	return c.Scan(ctx, low, high, func(run block.Run) error {
		for i := range run.Records {
			r := &run.Records[i]
			if r.SameSlot(&decided) || !c.sees(r) {
				continue
			}
			if decided = r.Key; r.From == r.To {
				continue
			}
			if err := visit(r, run.Payload(i)); err != nil {
				return err
			}
		}
		return nil
	})
}

// keysOf returns the bounds of all records whose A is from first to last.
func keysOf(first, last uint32) (low, high block.Key) {
	return block.Start(first, 0, 0), block.End(last, math.MaxUint32, math.MaxUint32)
}
