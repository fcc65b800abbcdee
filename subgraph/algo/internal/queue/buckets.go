package queue

import (
	"math"
	"math/bits"

	"macrame/internal/mem"
)

const (
	// BatchSize is the most entries that Buckets.Next returns at once.
	BatchSize = 64

	bucketCount = 512
)

// Buckets gives out entries in rough order, at a constant cost each. A window
// of keys is cut into buckets of one width, which are emptied in turn, each in
// rounds: what joins a bucket during a round waits for the next. Keys past the
// window wait in a heap. At width 0 the order of keys is therefore exact.
//
// No key pushed may be less than all keys of the batch last given out.
type Buckets struct {
	arena *mem.Arena
	far   Heap

	width, perWidth float64
	base            float64 // the least key of the window
	limit           uint64  // and its greatest
	current         int     // the bucket being emptied
	round           int     // the list of what remains of its round

	// A list is a chain of chunks, and is named by the position after its last
	// entry; 0 is the empty list.
	lists    [bucketCount]int
	occupied [bucketCount / 64]uint64
	entries  []Entry // chunks of BatchSize
	rest     []int   // by chunk: the list without that chunk
	free     int     // the list of unused chunks
}

// NewBuckets returns a queue that needs a Reset before use.
func NewBuckets(arena *mem.Arena) *Buckets { return &Buckets{arena: arena, far: Heap{Arena: arena}} }

// Reset empties the queue and sets the width of its buckets.
func (b *Buckets) Reset(width float64) {
	for b.advance() {
	}
	b.far.Clear()
	b.entries, b.rest, b.round, b.free = b.entries[:0], b.rest[:0], 0, 0
	b.setWidth(width)
	b.openWindow(0)
}

// MakeExact sets the width to 0, keeping the entries.
func (b *Buckets) MakeExact() {
	for b.round != 0 || b.advance() {
		for _, e := range b.takeChunk() {
			b.far.Push(e)
		}
	}
	b.setWidth(0)
	b.openWindow(0)
}

// Push adds up to BatchSize entries.
func (b *Buckets) Push(entries []Entry) {
	var buckets [BatchSize]uint16 // found first, so that the stores need not wait for them
	for i, e := range entries {
		buckets[i] = uint16(b.bucketOf(e.Key))
	}
	for i, e := range entries {
		if e.Key > b.limit {
			b.far.Push(e)
			continue
		}
		bucket := int(buckets[i] % bucketCount)
		end := b.lists[bucket]
		if end&(BatchSize-1) == 0 {
			end = b.addChunk(bucket)
		}
		b.entries[end] = e
		b.lists[bucket] = end + 1
	}
}

// Next removes and returns some entries of the first bucket, or none when the
// queue is empty. They are valid until the next Push.
func (b *Buckets) Next() []Entry {
	for b.round == 0 && !b.advance() {
		if b.far.Len() == 0 {
			return nil
		}
		b.openWindow(b.far.Top().Key)
		// Even a window that opens on millions of entries must not keep the caller
		// from its checks for long, so it ends where the moving stops.
		for moved := 0; b.far.Len() > 0 && b.far.Top().Key <= b.limit; moved++ {
			if moved == 1<<16 {
				b.limit = b.far.Top().Key
				break
			}
			b.Push([]Entry{b.far.Pop()})
		}
	}
	return b.takeChunk()
}

// Passed reports whether no entry with a smaller key remains or can come, not
// even in the batch last given out.
func (b *Buckets) Passed(key uint64) bool {
	return key <= math.Float64bits(b.base) || key <= b.limit && b.bucketOf(key) < b.current
}

func (b *Buckets) setWidth(width float64) {
	b.width, b.perWidth = width, 1/width
	if math.IsInf(b.perWidth, 0) {
		b.width, b.perWidth = 0, 0
	}
}

func (b *Buckets) openWindow(key uint64) {
	b.base, b.current = min(math.Float64frombits(key), math.MaxFloat64), 0
	b.limit = max(key, math.Float64bits(min(b.base+(bucketCount-1)*b.width, math.MaxFloat64)))
}

func (b *Buckets) bucketOf(key uint64) int {
	// Rounding may overshoot the window, and an infinite key makes a NaN.
	if place := (math.Float64frombits(key) - b.base) * b.perWidth; place < bucketCount {
		return int(place)
	}
	return bucketCount - 1
}

// advance starts a round on the first bucket that holds anything.
func (b *Buckets) advance() bool {
	for word := b.current >> 6; word < len(b.occupied); word++ {
		if set := b.occupied[word]; set != 0 {
			b.current = word<<6 + bits.TrailingZeros64(set)
			b.occupied[word] = set & (set - 1)
			b.round, b.lists[b.current] = b.lists[b.current], 0
			return true
		}
	}
	return false
}

// addChunk extends a bucket's list and returns the chunk's first position.
func (b *Buckets) addChunk(bucket int) int {
	chunk := len(b.rest)
	if b.free != 0 {
		chunk = (b.free - 1) / BatchSize
		b.free = b.rest[chunk]
	} else {
		b.rest = mem.Append(b.arena, b.rest, 0)
		b.entries = mem.Grow(b.arena, b.entries, BatchSize)[:len(b.rest)*BatchSize]
	}
	b.rest[chunk] = b.lists[bucket]
	b.occupied[bucket>>6] |= 1 << (bucket & 63)
	return chunk * BatchSize
}

func (b *Buckets) takeChunk() []Entry {
	end := b.round
	chunk := (end - 1) / BatchSize
	b.round, b.rest[chunk], b.free = b.rest[chunk], b.free, end
	return b.entries[chunk*BatchSize : end]
}
