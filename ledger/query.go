package ledger

import (
	"context"
	"math"
	"slices"
	"time"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/subgraph"
)

// Interval is [From, To). Always and Forever are its open ends.
type Interval struct{ From, To int64 }

func (a Interval) intersect(b Interval) Interval {
	return Interval{max(a.From, b.From), min(a.To, b.To)}
}
func (a Interval) isEmpty() bool { return a.From >= a.To }

// Query says what a read sees. Its zero value is everything that holds now, by
// all that is recorded.
type Query struct {
	// Recorded leaves out what was recorded later. It must not be in the future.
	// The read waits for a commit that has such a stamp and is not durable yet.
	Recorded *int64
	// Valid is the instant read, by default Recorded if that is set, else now.
	Valid *int64
	// During, in place of Valid, reads every version that overlaps it. A concept
	// then has the attributes of its last such version.
	During *Interval

	EdgeTypes []string // nil: all; "" stands for edges without a type
	MinWeight *float64
	Content   bool // also load the content of concepts
}

// readGraph calls build with a context whose arena lasts only for the call.
func (db *Database) readGraph(ctx context.Context, q Query, build func(scratch context.Context, r *reading) (*subgraph.Graph, error)) (g *subgraph.Graph, err error) {
	if q.Recorded != nil {
		if err := db.ensureFinal(ctx, *q.Recorded); err != nil {
			return nil, err
		}
	}
	err = db.read(ctx, func(view *store.View) error {
		var arena *mem.Arena
		if mem.Of(ctx) != nil { // else the graph could not hold what it needs
			arena = mem.NewArena()
			defer arena.Release()
		}
		scratch := mem.With(ctx, arena)
		r, err := db.reading(scratch, view, q)
		if err == nil {
			g, err = build(scratch, r)
		}
		return err
	})
	return g, err
}

// ensureFinal makes sure that no commit up to an instant is still to come, so
// that a read as of it always gives the same answer.
func (db *Database) ensureFinal(ctx context.Context, recorded int64) error {
	clock := time.Now().UnixMicro()
	if recorded <= clock {
		return db.store.AwaitFinal(ctx, recorded)
	}
	return db.read(ctx, func(view *store.View) error {
		if recorded <= view.Head.Stamp {
			return nil
		}
		return fault.New(fault.InvalidValue, "as_of_recorded, %s, is in the future; it is now %s", timeText(recorded), timeText(max(clock, view.Head.Stamp)))
	})
}

// reading is a query bound to one state of the file. Goroutines may share it.
type reading struct {
	view      *store.View
	lens      lens
	window    Interval
	types     []bool // by number; nil for all
	minWeight float64
	content   bool
}

func (db *Database) reading(ctx context.Context, view *store.View, q Query) (r *reading, err error) {
	r = &reading{view: view, lens: db.branch.asOf(latest), minWeight: math.Inf(-1), content: q.Content}
	instant := view.Now()
	if q.Recorded != nil {
		r.lens.recorded, instant = *q.Recorded, *q.Recorded
	}
	if q.Valid != nil {
		instant = min(*q.Valid, Forever-1)
	}
	if r.window = (Interval{instant, instant + 1}); q.During != nil {
		if q.Valid != nil {
			return nil, fault.New(fault.InvalidValue, "during takes the place of as_of_valid; pass one of them")
		}
		if r.window = *q.During; r.window.isEmpty() {
			return nil, fault.New(fault.InvalidValue, "during must start before it ends, not at %s and %s", timeText(r.window.From), timeText(r.window.To))
		}
	}
	if q.MinWeight != nil {
		r.minWeight = *q.MinWeight
	}
	if q.EdgeTypes != nil {
		known, err := findTypes(ctx, view, q.EdgeTypes)
		if err != nil {
			return nil, err
		}
		r.types = make([]bool, slices.Max(append(known, 0))+1)
		for _, number := range known {
			r.types[number] = true
		}
	}
	return r, nil
}

func (r *reading) cursor(space store.Space) *cursor { return newCursor(r.view, space, r.lens) }

func (r *reading) overlaps(version *block.Record) bool {
	return version.From < r.window.To && version.To > r.window.From
}

// admits reports whether a version of an edge passes the filters.
func (r *reading) admits(edge *block.Record) bool {
	return r.overlaps(edge) && math.Float64frombits(edge.Value) >= r.minWeight && (r.types == nil || int(edge.C) < len(r.types) && r.types[edge.C])
}

// coexist reports whether an edge and both its ends hold at one instant of the
// window. An end's intervals are nil if it holds throughout.
func (r *reading) coexist(edge *block.Record, one, other []Interval) bool {
	whole := [...]Interval{r.window}
	if one == nil {
		one = whole[:]
	}
	if other == nil {
		other = whole[:]
	}
	for len(one) > 0 && len(other) > 0 {
		if !one[0].intersect(other[0]).intersect(Interval{edge.From, edge.To}).isEmpty() {
			return true
		}
		if one[0].To < other[0].To {
			one = one[1:]
		} else {
			other = other[1:]
		}
	}
	return false
}

// sighting is what a reading sees of one concept.
type sighting struct {
	node    uint32
	retired bool
	shown   []Interval // the parts of the window in which it holds
	// Its last version in the window.
	valid   Interval
	content uint64
	payload []byte
}

func (s *sighting) reset(node uint32) { s.node, s.retired, s.shown = node, false, s.shown[:0] }

// note takes the node's believed records in order.
func (s *sighting) note(r *reading, version *block.Record, payload []byte) {
	if version.B == retirement {
		s.retired = true
	}
	if s.retired || !r.overlaps(version) {
		return
	}
	s.valid, s.content, s.payload = Interval{version.From, version.To}, version.Value, append(s.payload[:0], payload...)
	part := s.valid.intersect(r.window)
	if last := len(s.shown) - 1; last >= 0 && s.shown[last].To == part.From {
		s.shown[last].To = part.To
	} else {
		s.shown = append(s.shown, part)
	}
}

func (s *sighting) isVisible() bool { return len(s.shown) > 0 }

// partly returns the intervals of a visible concept, or nil if it holds throughout.
func (s *sighting) partly(r *reading) []Interval {
	if s.shown[0] == r.window {
		return nil
	}
	return s.shown
}
