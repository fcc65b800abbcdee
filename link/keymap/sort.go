package keymap

import (
	"context"
	"iter"
	"math/bits"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// entry is a key being sorted. For text, digit is seven of its bytes and then
// how many are left, up to eight.
type entry struct {
	digit  uint64
	number uint32
}

// run is the entries [lo, hi), whose texts agree in their first depth bytes.
type run struct{ lo, hi, depth int }

// sorter is a most-significant-digit radix sort of distinct keys. It keeps its
// runs on a list, since long shared prefixes would make a recursion deep.
type sorter struct {
	keys           *keyList
	entries, spare []entry
}

const (
	radixBits     = 11
	insertionSize = 24
	strideSize    = 1 << 18
)

// sortKeys returns the numbers of distinct keys in ascending order of key.
func sortKeys(ctx context.Context, keys *keyList, of scale) ([]entry, error) {
	n := keys.len()
	s := sorter{keys, mem.Raw[entry](mem.Of(ctx), n), mem.Raw[entry](mem.Of(ctx), n)}
	defer mem.Free(mem.Of(ctx), s.spare)
	err := par.For(ctx, n, taskRows, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if keys.offsets == nil {
				s.entries[i] = entry{keys.words[i] ^ of.flip(), uint32(i)}
			} else {
				s.entries[i] = entry{digitOf(keys.text(uint32(i))), uint32(i)}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	small := s.reduce(ctx, []run{{0, n, 0}}, max(taskRows, n/(4*par.Workers(ctx))))
	grain := max(len(small)/256, 1)
	return s.entries, par.For(ctx, len(small), grain, func(_, lo, hi int) { s.reduce(ctx, small[lo:hi:hi], 1) })
}

func digitOf(text []byte) uint64 {
	return bits.ReverseBytes64(head(text[:min(len(text), exactBytes)])) | uint64(min(len(text), exactBytes+1))
}

// reduce splits runs until none is longer than size, and returns those unsorted.
func (s sorter) reduce(ctx context.Context, runs []run, size int) (left []run) {
	counts := make([]uint32, 1<<radixBits+1)
	for len(runs) > 0 {
		r := runs[len(runs)-1]
		runs = runs[:len(runs)-1]
		switch n := r.hi - r.lo; {
		case n <= size:
			left = append(left, r)
		case n > blockRows && ctx.Err() != nil:
			return nil
		default:
			runs = s.split(ctx, r, runs, counts)
		}
	}
	return left
}

// strides cuts entries into parts, and stops after the first if ctx is cancelled.
func strides(ctx context.Context, entries []entry) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for len(entries) > strideSize {
			if !yield(entries[:strideSize]) || ctx.Err() != nil {
				return
			}
			entries = entries[strideSize:]
		}
		yield(entries)
	}
}

// split makes progress on a run, and appends what is left of it to runs.
func (s sorter) split(ctx context.Context, r run, runs []run, counts []uint32) []run {
	entries := s.entries[r.lo:r.hi]
	low, high := entries[0].digit, entries[0].digit
	for part := range strides(ctx, entries) {
		for _, e := range part {
			low, high = min(low, e.digit), max(high, e.digit)
		}
	}
	if low == high {
		r.depth += exactBytes
		for part := range strides(ctx, entries) {
			for i, e := range part {
				part[i].digit = digitOf(s.keys.text(e.number)[r.depth:])
			}
		}
		return append(runs, r)
	}
	if len(entries) <= insertionSize {
		return s.insert(r, runs)
	}
	shift := max(bits.Len64(high-low)-min(bits.Len(uint(len(entries))), radixBits), 0) & 63
	counts = counts[:(high-low)>>shift+2]
	clear(counts)
	spare := s.spare[r.lo:r.lo]
	for part := range strides(ctx, entries) {
		for _, e := range part {
			counts[(e.digit-low)>>shift+1]++
		}
		spare = append(spare, part...)
	}
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
	for part := range strides(ctx, spare) {
		for _, e := range part {
			at := &counts[(e.digit-low)>>shift]
			entries[*at] = e
			*at++
		}
	}
	if len(entries) > strideSize && ctx.Err() != nil {
		return nil
	}
	// Neighbouring small buckets are finished by one insertion sort.
	unsorted, start := r.lo, r.lo
	for _, count := range counts[:len(counts)-1] {
		end := r.lo + int(count)
		if end-start > insertionSize {
			runs = append(s.insert(run{unsorted, start, r.depth}, runs), run{start, end, r.depth})
			unsorted = end
		}
		start = end
	}
	return s.insert(run{unsorted, r.hi, r.depth}, runs)
}

// insert sorts a run by its digits, and appends the groups that tie to runs.
func (s sorter) insert(r run, runs []run) []run {
	entries := s.entries[r.lo:r.hi]
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].digit > e.digit; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
	for lo, hi := 0, 1; s.keys.offsets != nil && lo < len(entries); lo, hi = hi, hi+1 {
		for hi < len(entries) && entries[hi].digit == entries[lo].digit {
			hi++
		}
		if hi-lo > 1 {
			runs = append(runs, run{r.lo + lo, r.lo + hi, r.depth})
		}
	}
	return runs
}
