package ledger

import (
	"context"
	"math"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
)

// label is the name of an edge type or a branch, by number. Its record in
// store.Labels has the namespace in A, the number in B, and for a branch its
// parent in C and the time of the fork in From.
type label struct {
	number, parent uint32
	stamp          int64
	name           string
}

// addLabel takes the labels of one namespace in order.
func (w *writing) addLabel(ns namespace, l label) {
	key := block.Key{A: uint32(ns), B: l.number, C: l.parent, From: l.stamp}
	w.changes[store.Labels].Add(block.Record{Key: key, To: block.Open}, []byte(l.name))
}

// scanLabels visits the labels numbered from first to last.
func scanLabels(ctx context.Context, view *store.View, ns namespace, first, last uint32, visit func(label)) error {
	scanner := view.Scanner(store.Labels)
	return scanner.Scan(ctx, block.Start(uint32(ns), first, 0), block.End(uint32(ns), last, math.MaxUint32), func(run block.Run) error {
		for i, r := range run.Records {
			visit(label{r.B, r.C, r.From, string(run.Payload(i))})
		}
		return nil
	})
}

func readLabel(ctx context.Context, view *store.View, ns namespace, number uint32) (found label, err error) {
	err = scanLabels(ctx, view, ns, number, number, func(l label) { found = l })
	if err == nil && found.name == "" {
		err = view.Damaged("an edge type or a branch has no name")
	}
	return found, err
}
