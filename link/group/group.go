// Package group is the one counting sort: it turns "each row has a key" into
// "each key has a run of rows", which is both a link's backward adjacency and
// a graph's.
//
// Scattering rows straight to a million runs misses the cache on every write.
// So rows are first dealt into a few hundred buckets by the top bits of their
// key, and each bucket is then sorted where it fits the cache. Every step is
// stable, so the result does not depend on the number of workers.
package group

import (
	"context"
	"errors"
	"math"
	"sort"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

// noKey is keymap.NoRow.
const noKey = math.MaxUint32

// Runs are pairs grouped by their key. Those of key k stand at
// [Offsets[k], Offsets[k+1]) of Values and Rows, ordered by value, then row.
type Runs struct{ Offsets, Values, Rows []uint32 }

// ByKey returns the rows that hold each key below groups: those of key k are
// rows[offsets[k]:offsets[k+1]], ascending. Rows that hold keymap.NoRow are
// left out. It takes O(len(keys) + groups) time.
func ByKey(ctx context.Context, keys []uint32, groups int) (offsets, rows []uint32, err error) {
	s := newSorter(len(keys), groups, 0)
	defer s.scratch.Release()
	err = s.deal(ctx, keys, func(cursors []uint32, lo, hi int) error {
		records, shift, keyAt := s.records, s.shift&63, s.keyAt&63
		for i, key := range keys[lo:hi] {
			if key != noKey {
				records[advance(cursors, uint64(key)>>shift)] = uint64(key)<<keyAt | uint64(lo+i)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return s.finishRows(ctx)
}

// Pairs groups (keys[i], values[i]) by key; i is the pair's row. Keys and
// values are both below groups.
func Pairs(ctx context.Context, keys, values []uint32, groups int) (Runs, error) {
	if len(keys) != len(values) {
		return Runs{}, fault.New(fault.InvalidValue, "there are %d keys but %d values", len(keys), len(values))
	}
	if len(keys) <= fewRows && uint(groups) <= fewRows {
		if runs, inRange := fewPairs(keys, values, groups); inRange {
			return runs, ctx.Err()
		}
	}
	if runs, err := alreadySorted(ctx, keys, values, groups); !errors.Is(err, errOutOfOrder) {
		return runs, err
	}
	s := newSorter(len(keys), groups, groups)
	defer s.scratch.Release()
	s.strict = true
	err := s.deal(ctx, keys, func(cursors []uint32, lo, hi int) error {
		records, shift, keyAt, valueAt := s.records, s.shift&63, s.keyAt&63, s.valueAt&63
		keys, values := keys[lo:hi], values[lo:hi]
		for i, key := range keys {
			if int(values[i]) >= groups {
				return s.outOfRange(values[i])
			}
			records[advance(cursors, uint64(key)>>shift)] = uint64(key)<<keyAt | uint64(values[i])<<valueAt | uint64(lo+i)
		}
		return nil
	})
	if err != nil {
		return Runs{}, err
	}
	return s.finishPairs(ctx, false)
}

// Transpose returns what Pairs would with keys and values exchanged. It is
// faster, since runs already have the new values in order.
func (r Runs) Transpose(ctx context.Context) (Runs, error) {
	if r.valuesAreNear() {
		return r.transposeNear(ctx)
	}
	groups := len(r.Offsets) - 1
	s := newSorter(len(r.Values), groups, groups)
	defer s.scratch.Release()
	s.strict = true
	err := s.deal(ctx, r.Values, func(cursors []uint32, lo, hi int) error {
		records, shift, keyAt := s.records, s.shift&63, s.keyAt&63
		for owner := r.Owner(lo); lo < hi; owner++ {
			end := min(int(r.Offsets[owner+1]), hi)
			value, keys, rows := uint64(owner)<<(s.valueAt&63), r.Values[lo:end], r.Rows[lo:end]
			for i, key := range keys {
				records[advance(cursors, uint64(key)>>shift)] = uint64(key)<<keyAt | value | uint64(rows[i])
			}
			lo = end
		}
		return nil
	})
	if err != nil {
		return Runs{}, err
	}
	return s.finishPairs(ctx, true)
}

// Owner returns the key whose run holds the given position.
func (r Runs) Owner(position int) uint32 {
	return uint32(sort.Search(len(r.Offsets)-1, func(key int) bool { return int(r.Offsets[key+1]) > position }))
}

// Hold makes arena a further owner of the runs' memory.
func (r Runs) Hold(arena *mem.Arena) {
	mem.Hold(arena, r.Offsets)
	mem.Hold(arena, r.Values)
	mem.Hold(arena, r.Rows)
}
