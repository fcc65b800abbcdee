package group

import (
	"context"
	"math/bits"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	// A bucket aims at 2^bucketBits rows and as many keys, which fit a core's own cache.
	bucketBits = 14
	// More than 2^fanBits buckets cost more in dealing than they save in sorting.
	fanBits = 12
	// Blocks of rows lie between these sizes; the upper one bounds the wait for cancellation.
	minGrain, maxGrain = 1 << 15, 1 << 21
)

// sorter holds each row as one 64-bit record:
//
//	| key, of which only the low shift bits need fit | value | row |
//	                                            keyAt ^ valueAt ^
//
// The bucket of a record supplies the rest of its key.
type sorter struct {
	groups                int
	shift, keyAt, valueAt uint
	strict                bool // noKey is an error, not a row to skip

	scratch mem.Arena
	records []uint64
	starts  []uint32 // of each bucket in records, and the end of the last
}

func bitsFor(count int) int { return bits.Len(uint(max(count, 1) - 1)) }

func newSorter(rows, groups, values int) *sorter {
	rowBits, keyBits := bitsFor(rows), bitsFor(groups)
	keyAt := rowBits + bitsFor(values)
	fan := min(max(max(rowBits, keyBits)-bucketBits, 0), fanBits)
	shift := max(min(keyBits-fan, 64-keyAt), 0)
	return &sorter{groups: groups, shift: uint(shift), keyAt: uint(keyAt), valueAt: uint(rowBits)}
}

// deal fills the buckets. scatter writes the records of rows [lo, hi), each at
// the cursor of its bucket, which it then advances.
func (s *sorter) deal(ctx context.Context, keys []uint32, scatter func(cursors []uint32, lo, hi int) error) error {
	if s.groups < 0 || s.groups > noKey || len(keys) > noKey || s.keyAt > 63 {
		return fault.New(fault.Limit, "cannot group %d rows by %d keys", len(keys), s.groups)
	}
	buckets := par.Blocks(s.groups, 1<<s.shift)
	grain := max(min(len(keys)/(4*par.Workers(ctx))+1, maxGrain), minGrain, buckets)
	// A cache line apart, so that workers do not share one.
	width := buckets + 16
	cursors := mem.Make[uint32](&s.scratch, par.Blocks(len(keys), grain)*width)
	err := par.Try(ctx, len(keys), grain, func(_, lo, hi int) error {
		return s.count(keys[lo:hi], cursors[lo/grain*width:][:buckets])
	})
	if err != nil {
		return err
	}
	s.starts = mem.Raw[uint32](&s.scratch, buckets+1)
	total := uint32(0)
	for bucket := range buckets {
		s.starts[bucket] = total
		for at := bucket; at < len(cursors); at += width {
			cursors[at], total = total, total+cursors[at]
		}
	}
	s.starts[buckets] = total
	s.records = mem.Raw[uint64](&s.scratch, int(total))
	return par.Try(ctx, len(keys), grain, func(_, lo, hi int) error {
		return scatter(cursors[lo/grain*width:][:buckets], lo, hi)
	})
}

func (s *sorter) count(keys, counts []uint32) error {
	groups, shift := uint32(s.groups), s.shift&63
	for _, key := range keys {
		if key < groups {
			counts[uint64(key)>>shift]++
		} else if key != noKey || s.strict {
			return s.outOfRange(key)
		}
	}
	return nil
}

func (s *sorter) outOfRange(key uint32) error {
	return fault.New(fault.OutOfRange, "the number %d is not below %d", key, s.groups)
}
