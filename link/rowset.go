package link

import (
	"context"
	"sync"
	"sync/atomic"

	"macrame/bits"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
)

// RowSet is a set of rows of a table, as a bit for each row.
type RowSet struct {
	words []uint64
	size  int
}

func emptyRowSet(ctx context.Context, size int) RowSet {
	return RowSet{mem.Make[uint64](mem.Of(ctx), bits.WordsFor(size)), size}
}

// NewRowSet returns the set of rows, in any order and with any repeats, of a
// table with size rows. NoParent is left out.
func NewRowSet(ctx context.Context, rows []uint32, size int) (RowSet, error) {
	if err := checkSize(size, 0); err != nil {
		return RowSet{}, err
	}
	set := emptyRowSet(ctx, size)
	return set, par.Try(ctx, len(rows), grain, func(_, lo, hi int) error {
		for i, row := range rows[lo:hi] {
			if int(row) >= size && row != NoParent {
				return gather.NotARow(row, lo+i, size)
			}
		}
		set.addAll(rows[lo:hi])
		return nil
	})
}

// Size returns the number of rows of the table.
func (s RowSet) Size() int { return s.size }

// Count returns the number of rows in the set.
func (s RowSet) Count() int { return bits.Count(s.words) }

// Rows returns the rows in ascending order, as Arrow-friendly integers.
func (s RowSet) Rows(ctx context.Context) ([]int64, error) {
	const blockWords = 4 * grain / 64
	starts := make([]int, par.Blocks(len(s.words), blockWords)+1)
	for block := range len(starts) - 1 {
		starts[block+1] = starts[block] + bits.Count(s.words[block*blockWords:min((block+1)*blockWords, len(s.words))])
	}
	rows := mem.Raw[int64](mem.Of(ctx), starts[len(starts)-1])
	return rows, par.For(ctx, len(s.words), blockWords, func(_, lo, hi int) {
		out := rows[starts[lo/blockWords]:]
		s.list(lo, hi, func(batch []uint32) {
			widened := out[:len(batch)]
			for i, row := range batch {
				widened[i] = int64(row)
			}
			out = out[len(batch):]
		})
	})
}

// batches calls visit with the rows of the set, a few at a time and on all
// cores. visit may overwrite them.
func (s RowSet) batches(ctx context.Context, visit func(rows []uint32)) error {
	return par.For(ctx, len(s.words), grain/64, func(_, lo, hi int) { s.list(lo, hi, visit) })
}

// batchRows is the most rows in a batch.
const batchRows = 4096

var batchBuffers = sync.Pool{New: func() any { return new([batchRows]uint32) }}

// list calls visit with the rows in the words [lo, hi), in order.
func (s RowSet) list(lo, hi int, visit func(rows []uint32)) {
	buffer := batchBuffers.Get().(*[batchRows]uint32)
	defer batchBuffers.Put(buffer)
	for at := lo; at < hi; at += batchRows / 64 {
		visit(bits.ListOnes(s.words[at:min(at+batchRows/64, hi)], uint32(64*at), buffer[:]))
	}
}

// addWord may run on several goroutines at once.
func (s RowSet) addWord(at uint32, word uint64) {
	if word != 0 && word&^atomic.LoadUint64(&s.words[at]) != 0 {
		atomic.OrUint64(&s.words[at], word)
	}
}

// addAll adds every row but NoParent. It gathers neighbours in a word first,
// so rows in order cost one atomic write a word.
func (s RowSet) addAll(rows []uint32) {
	at, word := uint32(0), uint64(0)
	for _, row := range rows {
		if row == NoParent {
			continue
		}
		if row/64 != at {
			s.addWord(at, word)
			at, word = row/64, 0
		}
		word |= 1 << (row % 64)
	}
	s.addWord(at, word)
}

// addAlone adds rows whose words no other goroutine touches.
func (s RowSet) addAlone(rows []uint32) {
	for _, row := range rows {
		s.words[row/64] |= 1 << (row % 64)
	}
}

// addRange may run on several goroutines at once, if their ranges are disjoint.
func (s RowSet) addRange(first, end int) {
	if first == end {
		return
	}
	head, tail := first>>6, (end-1)>>6
	fromFirst, toEnd := ^uint64(0)<<(first&63), ^uint64(0)>>(-end&63)
	if head == tail {
		atomic.OrUint64(&s.words[head], fromFirst&toEnd)
		return
	}
	atomic.OrUint64(&s.words[head], fromFirst)
	for at := head + 1; at < tail; at++ {
		s.words[at] = ^uint64(0)
	}
	atomic.OrUint64(&s.words[tail], toEnd)
}
