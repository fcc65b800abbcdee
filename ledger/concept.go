package ledger

import (
	"bytes"
	"context"
	"encoding/binary"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
	"macrame/ledger/internal/store"
)

// A node has two subjects in store.Nodes, told apart by B.
const (
	retirement  = 0 // while it has a version, the concept is retired
	description = 1 // the concept's versions
)

// The Value of a concept's version is one of these, or the address of its content.
const (
	noContent = 0
	// placeholder marks the blank, always valid version that an edge gives its
	// missing end. It states nothing, so a description takes its place entirely.
	placeholder = 1
)

// concept is the payload of a version: the id, title and model, each after a
// uvarint of its length plus one, or 0 for null, and then the properties.
type concept struct{ id, title, model, properties []byte }

func (c *concept) append(out []byte) []byte {
	for _, text := range [...][]byte{c.id, c.title, c.model} {
		if text == nil {
			out = append(out, 0)
		} else {
			out = append(binary.AppendUvarint(out, uint64(len(text))+1), text...)
		}
	}
	return append(out, c.properties...)
}

// parse makes c the concept of a payload, which it keeps, and reports whether it is one.
func (c *concept) parse(payload []byte) bool {
	for _, text := range [...]*[]byte{&c.id, &c.title, &c.model} {
		length, size := binary.Uvarint(payload)
		if size <= 0 || length > uint64(len(payload)-size)+1 {
			return false
		}
		if *text, payload = nil, payload[size:]; length > 0 {
			*text, payload = payload[:length-1:length-1], payload[length-1:]
		}
	}
	if c.properties = nil; len(payload) > 0 {
		c.properties = payload
	}
	return c.id != nil
}

func (c *concept) read(view *store.View, payload []byte) error {
	if !c.parse(payload) {
		return view.Damaged("a concept cannot be read")
	}
	return nil
}

// idOf returns the id of a node, whether or not the cursor believes in it.
func (c *cursor) idOf(ctx context.Context, view *store.View, node uint32) (id []byte, err error) {
	err = c.Scan(ctx, block.Start(node, description, 0), block.End(node, description, 0), func(run block.Run) error {
		for i := range run.Records {
			if found := new(concept); found.parse(run.Payload(i)) {
				id = bytes.Clone(found.id)
				return store.ErrStop
			}
		}
		return nil
	})
	if err == nil && id == nil {
		err = view.Damaged("a node has no id")
	}
	return id, err
}

// status reports whether a node has a concept, and whether that is retired.
func (c *cursor) status(ctx context.Context, node uint32) (exists, retired bool, err error) {
	low, high := keysOf(node, node)
	err = c.believed(ctx, low, high, func(r *block.Record, _ []byte) error {
		exists, retired = true, r.B == retirement
		return store.ErrStop
	})
	return exists, retired, err
}

// createMissing gives a placeholder to each of the numbered ids that has no
// concept, and returns those that are retired.
func (w *writing) createMissing(ctx context.Context, list idList, nodes []uint32) (retired map[uint32]bool, err error) {
	places, err := order.ByKey(ctx, nodes)
	if err != nil {
		return nil, err
	}
	fresh, payloadBytes := 0, 0
	for place, node := range nodes {
		if w.isNew(node) {
			fresh, payloadBytes = fresh+1, payloadBytes+len(list.ids[place])+3+len(list.ids[place])/64
		}
	}
	out, known := w.recorder(store.Nodes), w.cursor(store.Nodes)
	out.run = block.Reserve(w.arena, fresh, payloadBytes)
	blank := version{value: placeholder, from: Always, to: Forever}
	for i, place := range places {
		if i%rowGrain == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		node, exists, isRetired := nodes[place], false, false
		if !w.isNew(node) {
			if exists, isRetired, err = known.status(ctx, node); err != nil {
				return nil, err
			}
		}
		if isRetired && retired == nil {
			retired = map[uint32]bool{}
		}
		if isRetired {
			retired[node] = true
		} else if !exists {
			blank.payload = (&concept{id: present(list.ids[place])}).append(blank.payload[:0])
			out.emit(&block.Key{A: node, B: description}, &blank)
		}
	}
	w.take(out)
	return retired, nil
}

// present returns text as a value that is not null.
func present(text []byte) []byte {
	if text == nil {
		return []byte{}
	}
	return text
}
