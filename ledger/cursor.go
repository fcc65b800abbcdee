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
	rows []int32
}

func newCursor(view *store.View, space store.Space, l lens) *cursor {
	return &cursor{Scanner: view.Scanner(space), lens: l}
}

// believed visits the versions in [low, high), which must not cut a slot. A
// record and its payload are valid only during the visit.
func (c *cursor) believed(ctx context.Context, low, high block.Key, visit func(r *block.Record, payload []byte) error) error {
	return c.believedRows(ctx, low, high, func(run block.Run, rows []int32) error {
		for _, i := range rows {
			if err := visit(&run.Records[i], run.Payload(int(i))); err != nil {
				return err
			}
		}
		return nil
	})
}

// believedRows is believed for some rows of a run at a time. The visit may
// overwrite the list.
func (c *cursor) believedRows(ctx context.Context, low, high block.Key, visit func(run block.Run, rows []int32) error) error {
	carried := block.Last
	return c.Scan(ctx, low, high, func(run block.Run) error {
		rows, decided := c.rows[:0], &carried // the latest slot with a record that the lens sees
		for i := range run.Records {
			r := &run.Records[i]
			if r.SameSlot(decided) || !c.sees(r) {
				continue
			}
			if decided = &r.Key; r.From != r.To {
				rows = append(rows, int32(i))
			}
		}
		c.rows, carried = rows, *decided
		return visit(run, rows)
	})
}

// keysOf returns the bounds of all records whose A is from first to last.
func keysOf(first, last uint32) (low, high block.Key) {
	return block.Start(first, 0, 0), block.End(last, math.MaxUint32, math.MaxUint32)
}
