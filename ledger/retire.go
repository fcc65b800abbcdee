package ledger

import (
	"context"
	"slices"

	"macrame/internal/fault"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
)

// RetireEdge removes an edge from an instant on, later versions included. If
// nothing is believed from then on it records nothing.
type RetireEdge struct {
	Source, Target keymap.Key
	Type           string
	At             int64 // or Now
}

func (e RetireEdge) apply(ctx context.Context, w *writing) error {
	ends, target, err := listEnds(e.Source, e.Target)
	if err != nil {
		return err
	}
	if err := w.checkKind(ends); err != nil {
		return err
	}
	nodes, err := findNodes(ctx, w.view, ends)
	if err != nil {
		return err
	}
	types, err := findTypes(ctx, w.view, []string{e.Type})
	if err != nil {
		return err
	}
	if len(types) == 0 || slices.Contains(nodes, keymap.NoRow) {
		w.receipt.Unchanged++
		return nil
	}
	return w.end(ctx, store.BySource, block.Key{A: nodes[0], B: nodes[target], C: types[0]}, e.At)
}

// RetireConcept hides a concept, with its edges, from this commit on.
type RetireConcept struct{ ID keymap.Key }

// RestoreConcept ends a concept's retirement.
type RestoreConcept struct{ ID keymap.Key }

// EndConcept removes a concept's versions from an instant of valid time on.
type EndConcept struct {
	ID keymap.Key
	At int64 // or Now
}

func (c RetireConcept) apply(ctx context.Context, w *writing) error {
	return w.setRetired(ctx, c.ID, true)
}

func (c RestoreConcept) apply(ctx context.Context, w *writing) error {
	return w.setRetired(ctx, c.ID, false)
}

func (w *writing) setRetired(ctx context.Context, id keymap.Key, retired bool) error {
	node, wasRetired, err := w.findConcept(ctx, id)
	if err != nil {
		return err
	}
	states := map[bool][]version{true: {{from: Always, to: Forever}}}
	out := w.recorder(store.Nodes)
	if !out.record(&block.Key{A: node, B: retirement}, states[wasRetired], states[retired]) {
		out.Unchanged++
	}
	w.take(out)
	return nil
}

func (c EndConcept) apply(ctx context.Context, w *writing) error {
	node, retired, err := w.findConcept(ctx, c.ID)
	if err != nil {
		return err
	}
	if retired {
		return errRetired(c.ID)
	}
	return w.end(ctx, store.Nodes, block.Key{A: node, B: description}, c.At)
}

func (w *writing) findConcept(ctx context.Context, id keymap.Key) (node uint32, retired bool, err error) {
	node, err = findNode(ctx, w.view, id)
	exists := false
	if err == nil && node != keymap.NoRow {
		exists, retired, err = w.cursor(store.Nodes).status(ctx, node)
	}
	if err == nil && !exists {
		err = fault.New(fault.NodeNotFound, "the database has no concept %v", id).With("node", id.Value())
	}
	return node, retired, err
}

// end removes a subject's versions from an instant on.
func (w *writing) end(ctx context.Context, space store.Space, subject block.Key, at int64) error {
	if at == Now {
		at = w.now
	}
	before, err := w.cursor(space).load(ctx, &subject, at, Forever, nil)
	if err != nil {
		return err
	}
	var t timeline
	t.reset(before)
	t.end(at)
	after := t.versions()
	if space == store.Nodes && len(after) == 1 && after[0].value == placeholder {
		after[0].value = noContent // it has an interval of its own now
	}
	out := w.recorder(space)
	if !out.record(&subject, before, after) {
		out.Unchanged++
	}
	w.take(out)
	return nil
}

func errRetired(id keymap.Key) error {
	return fault.New(fault.InvalidValue, "the concept %v is retired; call restore_concept before writing to it", id).With("node", id.Value())
}
