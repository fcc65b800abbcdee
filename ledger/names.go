package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// namespace is a set of names that records refer to by number. Numbers are
// shared by all branches and never reused.
//
// A record of store.Names has a name's hash in A and B, its namespace in C, its
// number in From and the name as its payload. An integer id is its own hash
// and needs no payload.
type namespace uint32

const (
	nodeNames   namespace = iota // numbered from 0
	typeNames                    // from 1; 0 is no type
	branchNames                  // from 1; 0 is the trunk
)

// counter returns how many numbers are given out, and the first.
func (ns namespace) counter(head *store.Head) (count *uint32, first uint32) {
	switch ns {
	case typeNames:
		return &head.Types, 1
	case branchNames:
		return &head.Branches, 1
	}
	return &head.Nodes, 0
}

// nameIndex is distinct names in the order of their hashes.
type nameIndex struct {
	namespace
	names    [][]byte
	integers bool
	hashes   []uint64
	sorted   []uint32 // positions in names
}

func indexNames(ctx context.Context, head *store.Head, ns namespace, names [][]byte) (*nameIndex, error) {
	arena, n := mem.Of(ctx), len(names)
	x := &nameIndex{namespace: ns, names: names, integers: ns == nodeNames && head.IDKind == integerIDs, hashes: mem.Raw[uint64](arena, n)}
	tops, shift := mem.Raw[uint32](arena, n), 64-bits.Len(uint(n))
	err := order.Fill(ctx, n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if x.integers {
				x.hashes[i] = binary.BigEndian.Uint64(names[i])
			} else {
				x.hashes[i] = xxh3.Hash(names[i])
			}
			tops[i] = uint32(x.hashes[i] >> shift)
		}
	})
	if err != nil {
		return nil, err
	}
	pairs, err := order.ByPair(ctx, tops, tops, func(i, j uint32) int { return cmp.Compare(x.hashes[i], x.hashes[j]) })
	x.sorted = pairs.Rows
	return x, err
}

func (x *nameIndex) key(i uint32) block.Key {
	return block.Start(uint32(x.hashes[i]>>32), uint32(x.hashes[i]), uint32(x.namespace))
}

func (x *nameIndex) payload(i uint32) []byte {
	if x.integers {
		return nil
	}
	return x.names[i]
}

// find returns the number of each name, or keymap.NoRow.
func (x *nameIndex) find(ctx context.Context, view *store.View) ([]uint32, error) {
	numbers := mem.Raw[uint32](mem.Of(ctx), len(x.names))
	count, _ := x.counter(&view.Head)
	return numbers, firstFault(ctx, len(numbers), func(lo, hi int) error {
		scanner := view.Scanner(store.Names)
		for _, i := range x.sorted[lo:hi] {
			if numbers[i] = keymap.NoRow; *count == 0 {
				continue
			}
			key := x.key(i)
			err := scanner.Scan(ctx, key, block.End(key.A, key.B, key.C), func(run block.Run) error {
				for at := range run.Records {
					if bytes.Equal(run.Payload(at), x.payload(i)) {
						numbers[i] = uint32(run.Records[at].From)
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func findNames(ctx context.Context, view *store.View, ns namespace, names [][]byte) ([]uint32, error) {
	index, err := indexNames(ctx, &view.Head, ns, names)
	if err != nil {
		return nil, err
	}
	return index.find(ctx, view)
}

// findNodes returns the number of each id, or keymap.NoRow, as for an id of
// the other kind.
func findNodes(ctx context.Context, view *store.View, list idList) ([]uint32, error) {
	if list.kind != view.Head.IDKind {
		return slices.Repeat([]uint32{keymap.NoRow}, len(list.ids)), nil
	}
	return findNames(ctx, view, nodeNames, list.ids)
}

// findNode returns the number of an id, or keymap.NoRow.
func findNode(ctx context.Context, view *store.View, id keymap.Key) (uint32, error) {
	list, err := listKeys(id)
	if err != nil {
		return 0, err
	}
	nodes, err := findNodes(ctx, view, list)
	if err != nil {
		return 0, err
	}
	return nodes[0], nil
}

// findTypes returns the numbers of those edge types that the file knows.
func findTypes(ctx context.Context, view *store.View, types []string) (known []uint32, err error) {
	var names [][]byte
	for _, name := range types {
		if name == "" {
			known = append(known, 0)
		} else {
			names = append(names, []byte(name))
		}
	}
	numbers, err := findNames(ctx, view, typeNames, names)
	return append(known, slices.DeleteFunc(numbers, func(n uint32) bool { return n == keymap.NoRow })...), err
}

// number returns the number of each name. It gives the next free numbers to
// the unknown ones, in their order, and also returns their positions.
func (w *writing) number(ctx context.Context, ns namespace, names [][]byte) (numbers, fresh []uint32, err error) {
	index, err := indexNames(ctx, &w.head, ns, names)
	if err != nil {
		return nil, nil, err
	}
	if numbers, err = index.find(ctx, w.view); err != nil {
		return nil, nil, err
	}
	count, first := ns.counter(&w.head)
	firstFresh, payloadBytes := first+*count, 0
	for i := range numbers {
		if numbers[i] != keymap.NoRow {
			continue
		}
		if len(names[i]) > maxText {
			return nil, nil, fault.New(fault.Limit, "an id or a name has %d bytes, and at most %d are stored", len(names[i]), maxText)
		}
		if *count >= subgraph.MaxNodes-1 {
			return nil, nil, fault.New(fault.Limit, "a database holds fewer than %d ids, edge types or branches", subgraph.MaxNodes)
		}
		numbers[i], fresh = first+*count, mem.Append(mem.Of(ctx), fresh, uint32(i))
		payloadBytes += len(index.payload(uint32(i)))
		*count++
	}
	run := block.Reserve(w.arena, len(fresh), payloadBytes)
	err = par.Serial(ctx, len(numbers), rowGrain, func(lo, hi int) {
		for _, i := range index.sorted[lo:hi] {
			if numbers[i] >= firstFresh {
				record := block.Record{Key: index.key(i), To: block.Open}
				record.From, record.Stamp = int64(numbers[i]), 0
				run.Add(record, index.payload(i))
			}
		}
	})
	w.add(store.Names, run)
	return numbers, fresh, err
}

// numberNodes is number for ids, which must be of the file's kind.
func (w *writing) numberNodes(ctx context.Context, list idList) ([]uint32, error) {
	if err := w.checkKind(list); err != nil {
		return nil, err
	}
	w.head.IDKind = list.kind
	numbers, _, err := w.number(ctx, nodeNames, list.ids)
	return numbers, err
}

func (w *writing) checkKind(list idList) error {
	if w.head.IDKind == noIDs || w.head.IDKind == list.kind {
		return nil
	}
	kinds := map[uint32]string{integerIDs: "integers", textIDs: "strings"}
	return fault.New(fault.InvalidType, "the ids in this database are %s, and these, such as %v, are %s",
		kinds[w.head.IDKind], keyOf(list.kind, list.ids[0]), kinds[list.kind])
}
