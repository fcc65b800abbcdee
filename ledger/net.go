package ledger

import (
	"context"
	"slices"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
)

// netChange returns the one write that does what all of the transaction's did.
func (tx *Tx) netChange(ctx context.Context) (*writing, error) {
	stamp, err := tx.writer.Stamp()
	if err != nil {
		return nil, err
	}
	base := tx.writer.View
	net := &writing{view: base, head: base.Head, stamp: max(tx.now, stamp), arena: &tx.arena}
	branches := map[uint32]*branch{}
	var parts []*store.Changes
	for _, w := range tx.writes {
		net.head, branches[w.branch.number], parts = w.head, w.branch, append(parts, &w.changes)
		net.receipt.Unchanged += w.receipt.Unchanged
	}
	pending := store.Combine(&tx.arena, parts)
	for _, net.branch = range branches {
		for _, space := range []store.Space{store.BySource, store.Nodes} {
			if err := tx.compare(ctx, net, space, pending[space]); err != nil {
				return nil, err
			}
		}
	}
	net.add(store.Names, pending[store.Names])
	net.add(store.Labels, pending[store.Labels])
	net.addContents(pending[store.Texts])
	return net, nil
}

// compare records, for each subject that is pending on net's branch, how it
// differs after the transaction from before.
func (tx *Tx) compare(ctx context.Context, net *writing, space store.Space, pending block.Run) error {
	out := net.recorder(space)
	out.run = block.Reserve(net.arena, pending.Len(), pending.PayloadBytes())
	c := comparison{tx: tx, before: net.cursor(space), out: out}
	for lo, hi := 0, 0; lo < pending.Len(); lo = hi {
		first := &pending.Records[lo]
		for hi++; hi < pending.Len() && pending.Records[hi].SameSubject(&first.Key); {
			hi++
		}
		if hi/rowGrain > lo/rowGrain && ctx.Err() != nil {
			return ctx.Err()
		}
		if !slices.ContainsFunc(pending.Records[lo:hi], func(r block.Record) bool { return r.Branch == out.branch }) {
			continue
		}
		if hi-lo == 1 && (net.isNew(first.A) || space == store.BySource && net.isNew(first.B)) {
			only := [1]version{{values: values{first.Value, pending.Payload(lo)}, from: first.From, to: first.To}}
			out.record(&first.Key, nil, only[:])
		} else if err := c.subject(ctx, &first.Key, pending.Records[hi-1].From); err != nil {
			return err
		}
	}
	net.take(out)
	return nil
}

type comparison struct {
	tx            *Tx
	before, after *cursor
	old, current  []version
	out           *recorder
}

// subject compares the slots from first's to the one that starts at last.
func (c *comparison) subject(ctx context.Context, first *block.Key, last int64) (err error) {
	if c.after == nil {
		view, err := c.tx.current(ctx)
		if err != nil {
			return err
		}
		c.after = newCursor(view, c.out.space, c.before.lens)
	}
	touched := func(from *cursor, into []version) ([]version, error) {
		into, err := from.load(ctx, first, first.From, last, into)
		return slices.DeleteFunc(into, func(v version) bool { return v.from < first.From || v.from > last }), err
	}
	if c.old, err = touched(c.before, c.old); err != nil {
		return err
	}
	if c.current, err = touched(c.after, c.current); err != nil {
		return err
	}
	c.out.record(first, c.old, c.current)
	return nil
}
