// Package order sorts rows by node number: with the counting sort of package
// group, or by comparison when there are far fewer rows than numbers.
package order

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

const (
	grain = 1 << 16
	// fewRows are sorted faster by comparison whatever their keys.
	fewRows = 256
)

// Fill runs a cheap loop over n rows on all cores.
func Fill(ctx context.Context, n int, body func(lo, hi int)) error {
	return par.For(ctx, n, grain, func(_, lo, hi int) { body(lo, hi) })
}

// countingGroups returns the groups that a counting sort needs, or 0 if
// comparing is cheaper.
func countingGroups(columns ...[]uint32) (groups int) {
	n := len(columns[0])
	if n <= fewRows {
		return 0
	}
	for _, keys := range columns {
		groups = max(groups, int(slices.Max(keys))+1)
	}
	if groups/32 > n {
		return 0
	}
	return groups
}

// ByKey returns the rows in order of their keys, stably.
func ByKey(ctx context.Context, keys []uint32) ([]uint32, error) {
	if groups := countingGroups(keys); groups > 0 {
		_, rows, err := group.ByKey(ctx, keys, groups)
		return rows, err
	}
	return byComparison(len(keys), func(row uint32) uint64 { return uint64(keys[row]) }), nil
}

func byComparison(n int, key func(row uint32) uint64) []uint32 {
	rows := make([]uint32, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	slices.SortFunc(rows, func(i, j uint32) int { return cmp.Or(cmp.Compare(key(i), key(j)), cmp.Compare(i, j)) })
	return rows
}

// Pairs are rows in order.
type Pairs struct {
	Keys []uint64 // a<<32 | b of each
	Rows []uint32
}

// ByPair sorts rows by a, then b, then tie, then row.
func ByPair(ctx context.Context, a, b []uint32, tie func(i, j uint32) int) (p Pairs, err error) {
	if len(a) == 1 { // as in every single write
		return Pairs{[]uint64{uint64(a[0])<<32 | uint64(b[0])}, []uint32{0}}, nil
	}
	p.Keys = mem.Raw[uint64](mem.Of(ctx), len(a))
	if groups := countingGroups(a, b); groups > 0 {
		err = p.count(ctx, a, b, groups)
	} else {
		key := func(row uint32) uint64 { return uint64(a[row])<<32 | uint64(b[row]) }
		p.Rows = byComparison(len(a), key)
		for i, row := range p.Rows {
			p.Keys[i] = key(row)
		}
	}
	if err != nil {
		return p, err
	}
	return p, Fill(ctx, len(a), func(lo, hi int) { p.breakTies(ctx, p.Boundary(lo), p.Boundary(hi), tie) })
}

func (p *Pairs) count(ctx context.Context, a, b []uint32, groups int) error {
	runs, err := group.Pairs(ctx, a, b, groups)
	if err != nil {
		return err
	}
	defer mem.Free(mem.Of(ctx), runs.Values)
	p.Rows = runs.Rows
	return Fill(ctx, len(a), func(lo, hi int) {
		for owner := uint64(runs.Owner(lo)); lo < hi; owner++ {
			for end := min(int(runs.Offsets[owner+1]), hi); lo < end; lo++ {
				p.Keys[lo] = owner<<32 | uint64(runs.Values[lo])
			}
		}
	})
}

// IsSorted reports whether the rows are in the order of ByPair already.
func IsSorted(ctx context.Context, a, b []uint32, tie func(i, j uint32) int) (bool, error) {
	var unsorted atomic.Bool
	err := Fill(ctx, len(a), func(lo, hi int) {
		lo = max(lo-1, 0)
		a, b := a[lo:hi], b[lo:hi]
		previous := uint64(a[0])<<32 | uint64(b[0])
		for i := 1; i < len(a); i++ {
			pair := uint64(a[i])<<32 | uint64(b[i])
			if pair <= previous && (pair < previous || tie(uint32(lo+i-1), uint32(lo+i)) > 0) {
				unsorted.Store(true)
				return
			}
			previous = pair
		}
	})
	return !unsorted.Load(), err
}

// Boundary returns the first position, from i on, at which a new pair starts.
func (p *Pairs) Boundary(i int) int {
	if i == 0 || i == len(p.Keys) || p.Keys[i-1] != p.Keys[i] {
		return i
	}
	same, _ := slices.BinarySearch(p.Keys[i:], p.Keys[i]+1)
	return i + same
}

func (p *Pairs) breakTies(ctx context.Context, lo, hi int, tie func(i, j uint32) int) {
	calls, cancelled := 0, false
	compare := func(i, j uint32) int {
		// One pair may have millions of rows. Once all compare equal, the sort ends at once.
		if calls++; calls%grain == 0 {
			cancelled = ctx.Err() != nil
		}
		if cancelled {
			return 0
		}
		return cmp.Or(tie(i, j), cmp.Compare(i, j))
	}
	for end := lo; lo < hi; lo = end {
		for end++; end < hi && p.Keys[end] == p.Keys[lo]; {
			end++
		}
		if end-lo > 1 {
			slices.SortFunc(p.Rows[lo:end], compare)
		}
	}
}
