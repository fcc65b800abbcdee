package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
)

// contents finds the content of concepts, which is stored once for each
// distinct text and apart from them, so that a walk does not read it. Its
// address, in A and B of store.Texts, is its hash or the next free number.
type contents struct {
	store.Scanner
	added map[uint64][]byte
}

func newContents(view *store.View) *contents { return &contents{Scanner: view.Scanner(store.Texts)} }

// at returns the content at an address, or nil, valid until the next call.
func (c *contents) at(ctx context.Context, address uint64) (text []byte, err error) {
	if text, ok := c.added[address]; ok || address <= placeholder {
		return text, nil
	}
	a, b := uint32(address>>32), uint32(address)
	err = c.Scan(ctx, block.Start(a, b, 0), block.End(a, b, 0), func(run block.Run) error {
		text = present(run.Payload(0))
		return store.ErrStop
	})
	return text, err
}

// address returns where text is stored, or will be. It borrows text.
func (c *contents) address(ctx context.Context, text []byte) (uint64, error) {
	if text == nil {
		return noContent, nil
	}
	for address := xxh3.Hash(text); ; address++ {
		address = max(address, placeholder+1)
		found, err := c.at(ctx, address)
		if found == nil {
			if c.added == nil {
				c.added = map[uint64][]byte{}
			}
			c.added[address] = text
		}
		if found == nil || bytes.Equal(found, text) {
			return address, err
		}
	}
}

// records returns what was added.
func (c *contents) records() (run block.Run) {
	for _, address := range slices.Sorted(maps.Keys(c.added)) {
		run.Add(block.Record{A: uint32(address >> 32), B: uint32(address), To: block.Open}, c.added[address])
	}
	return run
}

// addContents takes those of the records that a changed concept refers to.
func (w *writing) addContents(run block.Run) {
	if run.Len() == 0 {
		return
	}
	used := map[uint64]bool{}
	for _, r := range w.changes[store.Nodes].Records {
		used[r.Value] = true
	}
	kept := block.Reserve(w.arena, run.Len(), run.PayloadBytes())
	for i, r := range run.Records {
		if used[r.Pair()] {
			kept.Add(r, run.Payload(i))
		}
	}
	w.add(store.Texts, kept)
}
