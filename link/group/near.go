package group

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// nearby is how far a value may lie from its key for the runs in between to stay in the cache.
const nearby = 1 << 12

// valuesAreNear reports whether most values lie close to their keys, as in a
// grid or a road network.
func (r Runs) valuesAreNear() bool {
	if len(r.Values) < minGrain {
		return false
	}
	far := 0
	for i := range sampled {
		at := i * (len(r.Values) / sampled)
		if r.Values[at]-r.Owner(at)+nearby > 2*nearby {
			far++
		}
	}
	return far <= sampled/8
}

// transposeNear is Transpose without buckets. Each worker writes one part of
// the pairs straight to their runs, with a cursor of its own for every run.
func (r Runs) transposeNear(ctx context.Context) (Runs, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	n, groups := len(r.Values), len(r.Offsets)-1
	grain := par.Blocks(n, max(min(par.Workers(ctx), n/groups), 1))
	cursors := mem.Raw[uint32](scratch, par.Blocks(n, grain)*groups)
	inParts := func(prepare func(cursors []uint32), visit func(cursors []uint32, lo, hi int)) error {
		return par.For(ctx, n, grain, func(_, start, end int) {
			own := cursors[start/grain*groups:][:groups]
			prepare(own)
			_ = par.Serial(ctx, end-start, maxGrain, func(lo, hi int) { visit(own, start+lo, start+hi) }) // For reports it
		})
	}
	err := inParts(func(counts []uint32) { clear(counts) }, func(counts []uint32, lo, hi int) {
		countKeys(r.Values[lo:hi], counts)
	})
	if err != nil {
		return Runs{}, err
	}
	arena := mem.Of(ctx)
	turned := Runs{mem.Raw[uint32](arena, groups+1), mem.Raw[uint32](arena, n), mem.Raw[uint32](arena, n)}
	turned.Offsets[0] = 0
	if err := par.Serial(ctx, groups, maxGrain, func(lo, hi int) { startParts(cursors, turned.Offsets, lo, hi) }); err != nil {
		return Runs{}, err
	}
	return turned, inParts(func([]uint32) {}, func(cursors []uint32, lo, hi int) { r.turn(turned.Values, turned.Rows, cursors, lo, hi) })
}

//go:noinline
func countKeys(keys, counts []uint32) {
	for ; len(keys) >= 4; keys = keys[4:] {
		a, b, c, d := &counts[keys[0]], &counts[keys[1]], &counts[keys[2]], &counts[keys[3]]
		*a++
		*b++
		*c++
		*d++
	}
	for _, key := range keys {
		counts[key]++
	}
}

// startParts turns each part's counts of the keys [lo, hi) into cursors, and
// goes on with the offsets.
//
//go:noinline
func startParts(cursors, offsets []uint32, lo, hi int) {
	total, groups := offsets[lo], len(offsets)-1
	for key := lo; key < hi; key++ {
		for at := key; at < len(cursors); at += groups {
			cursors[at], total = total, total+cursors[at]
		}
		offsets[key+1] = total
	}
}

// turn moves the pairs [lo, hi). Like moveByDigit, it claims four places before
// it writes to any.
//
//go:noinline
func (r Runs) turn(values, rows, cursors []uint32, lo, hi int) {
	rows = rows[:len(values)]
	for owner := r.Owner(lo); lo < hi; owner++ {
		end := min(int(r.Offsets[owner+1]), hi)
		for ; lo+4 <= end; lo += 4 {
			keys, from := (*[4]uint32)(r.Values[lo:]), *(*[4]uint32)(r.Rows[lo:])
			a, b, c, d := &cursors[keys[0]], &cursors[keys[1]], &cursors[keys[2]], &cursors[keys[3]]
			p, q, s, t := claim(a), claim(b), claim(c), claim(d)
			values[p], values[q], values[s], values[t] = owner, owner, owner, owner
			rows[p], rows[q], rows[s], rows[t] = from[0], from[1], from[2], from[3]
		}
		for ; lo < end; lo++ {
			at := claim(&cursors[r.Values[lo]])
			values[at], rows[at] = owner, r.Rows[lo]
		}
	}
}

func claim(cursor *uint32) uint32 {
	*cursor++
	return *cursor - 1
}
