package ledger

import (
	"cmp"
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/keymap"
)

// Edge asserts one edge over an interval: it replaces what was believed there,
// leaves the rest, and creates its missing ends. Source, Target and Type
// identify an edge, and an empty Type is none.
type Edge struct {
	Source, Target keymap.Key
	Type           string
	Weight         float64
	From           int64 // or Now or Always
	To             int64 // or UntilNextChange or Forever
	Properties     []byte
	Conflict       Conflict
}

func (e Edge) apply(ctx context.Context, w *writing) (err error) {
	b := edgeBatch{
		sources: []uint32{0}, targets: []uint32{0},
		weights: []float64{e.Weight}, from: []int64{e.From}, to: []int64{e.To},
		conflict: e.Conflict,
	}
	if e.From == Now {
		b.from[0], b.anyStart = w.now, true
	}
	if err := cmp.Or(checkWeight(e.Weight, -1), checkInterval(b.from[0], e.To, -1)); err != nil {
		return err
	}
	if b.ends, b.targets[0], err = listEnds(e.Source, e.Target); err != nil {
		return err
	}
	if e.Type != "" {
		b.typeNames, b.types = [][]byte{[]byte(e.Type)}, []uint32{0}
	}
	if len(e.Properties) > 0 {
		var properties textColumn
		properties.set(0, e.Properties)
		b.properties = column.Chunked(properties.array(arrow.BinaryTypes.Binary, 1))
	}
	return b.apply(ctx, w)
}

// listEnds returns the distinct ends of an edge, and the target's place there.
func listEnds(source, target keymap.Key) (ends idList, place uint32, err error) {
	if source == target {
		ends, err = listKeys(source)
		return ends, 0, err
	}
	ends, err = listKeys(source, target)
	return ends, 1, err
}

// Edges asserts a table of edges, each as Edge does, in the order of their
// starts. Rows for one edge with the same start must be identical. The columns
// are borrowed, and all but Sources, Targets and ValidFrom may be nil.
type Edges struct {
	Sources, Targets *arrow.Chunked
	Types            *arrow.Chunked // text
	Weights          *arrow.Chunked // float64; without them every edge weighs 1
	// Timestamps in microseconds. Null is Always, and UntilNextChange.
	ValidFrom, ValidTo *arrow.Chunked
	Forever            bool           // in place of ValidTo
	Properties         *arrow.Chunked // binary
	Conflict           Conflict
}

func (e Edges) apply(ctx context.Context, w *writing) (err error) {
	if e.Sources == nil || e.Targets == nil || e.ValidFrom == nil {
		return fault.New(fault.InvalidValue, "edges need a source, a target and a start")
	}
	n, arena := e.Sources.Len(), mem.Of(ctx)
	if err := cmp.Or(
		checkLength("target", e.Targets, n),
		checkColumn("edge_type", e.Types, n, textTypes...),
		checkColumn("weight", e.Weights, n, arrow.FLOAT64),
		checkColumn("valid_from", e.ValidFrom, n, arrow.TIMESTAMP),
		checkColumn("valid_to", e.ValidTo, n, arrow.TIMESTAMP),
		checkColumn("properties", e.Properties, n, binaryTypes...),
	); err != nil || n == 0 {
		return err
	}
	b := edgeBatch{
		weights: filled(arena, e.Weights, math.NaN()),
		from:    filled(arena, e.ValidFrom, Always), to: filled(arena, e.ValidTo, UntilNextChange),
		forever: e.Forever, properties: e.Properties, conflict: e.Conflict,
	}
	if err := firstFault(ctx, n, b.checkRows); err != nil {
		return err
	}
	var places [][]uint32
	if b.ends, places, err = internIDs(ctx, []string{"source", "target"}, e.Sources, e.Targets); err != nil {
		return err
	}
	b.sources, b.targets = places[0], places[1]
	if e.Types != nil && e.Types.NullN() < n {
		types, places, err := keymap.Intern(ctx, e.Types)
		if err != nil {
			return err
		}
		list, err := listDomain(ctx, types)
		if err != nil {
			return err
		}
		b.typeNames, b.types = list.ids, places[0]
	}
	return b.apply(ctx, w)
}

func (b *edgeBatch) checkRows(lo, hi int) error {
	for row := lo; row < hi; row++ {
		if b.weights != nil && !isFinite(b.weights[row]) {
			return checkWeight(b.weights[row], row)
		}
		if err := checkInterval(b.from[row], b.end(uint32(row)), row); err != nil {
			return err
		}
	}
	return nil
}

func isFinite(weight float64) bool { return math.Abs(weight) <= math.MaxFloat64 }

func checkWeight(weight float64, row int) error {
	switch {
	case isFinite(weight):
		return nil
	case row < 0:
		return fault.New(fault.InvalidValue, "a weight must be finite, not %v", weight)
	}
	return fault.New(fault.InvalidValue, "the weight in row %d is null or not finite", row).With("row", row)
}
