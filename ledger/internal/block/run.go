package block

import (
	"sort"

	"macrame/internal/mem"
)

// Run is records, normally in key order, each with a payload of bytes.
type Run struct {
	Records []Record
	// The payload of record i is Heap[Offsets[i]:Offsets[i+1]]. Offsets is
	// empty if no record has one.
	Offsets []uint64
	Heap    []byte
}

// Reserve returns an empty run with room, in arena, for so many records and
// bytes of payload. Past that it grows on the Go heap.
func Reserve(arena *mem.Arena, records, payloadBytes int) Run {
	run := Run{Records: mem.Raw[Record](arena, records)[:0]}
	if payloadBytes > 0 {
		run.Offsets = mem.Raw[uint64](arena, records+1)[:0]
		run.Heap = mem.Raw[byte](arena, payloadBytes)[:0]
	}
	return run
}

// Len returns the number of records.
func (r *Run) Len() int { return len(r.Records) }

// Payload returns the payload of record i.
func (r *Run) Payload(i int) []byte {
	if len(r.Offsets) == 0 {
		return nil
	}
	return r.Heap[r.Offsets[i]:r.Offsets[i+1]:r.Offsets[i+1]]
}

// PayloadBytes returns the size of all payloads.
func (r *Run) PayloadBytes() int {
	if len(r.Offsets) == 0 {
		return 0
	}
	return int(r.Offsets[r.Len()] - r.Offsets[0])
}

// Slice returns the records [lo, hi) without a copy, for reading only.
func (r *Run) Slice(lo, hi int) Run {
	if len(r.Offsets) == 0 {
		return Run{Records: r.Records[lo:hi]}
	}
	return Run{r.Records[lo:hi], r.Offsets[lo : hi+1], r.Heap}
}

// Search returns the position of the first record that is not below key.
func (r *Run) Search(key *Key) int {
	return sort.Search(r.Len(), func(i int) bool { return !r.Records[i].Less(key) })
}

// Reset empties a run and keeps its memory.
func (r *Run) Reset() { r.Records, r.Offsets, r.Heap = r.Records[:0], r.Offsets[:0], r.Heap[:0] }

// Add appends a record and a copy of its payload.
func (r *Run) Add(record Record, payload []byte) {
	if len(payload) > 0 || len(r.Offsets) > 0 {
		r.padOffsets()
		r.Heap = append(r.Heap, payload...)
		r.Offsets = append(r.Offsets, uint64(len(r.Heap)))
	}
	r.Records = append(r.Records, record)
}

// Extend appends all of other.
func (r *Run) Extend(other Run) {
	if other.PayloadBytes() > 0 {
		r.padOffsets()
		shift := uint64(len(r.Heap)) - other.Offsets[0]
		r.Heap = append(r.Heap, other.Heap[other.Offsets[0]:other.Offsets[other.Len()]]...)
		for _, end := range other.Offsets[1:] {
			r.Offsets = append(r.Offsets, end+shift)
		}
	}
	r.Records = append(r.Records, other.Records...)
	if len(r.Offsets) > 0 {
		r.padOffsets()
	}
}

// padOffsets gives an empty payload to each record that has no offset yet.
func (r *Run) padOffsets() {
	for len(r.Offsets) <= r.Len() {
		r.Offsets = append(r.Offsets, uint64(len(r.Heap)))
	}
}

// Merge appends two sorted runs in key order. Of equal keys it keeps newer's.
func (r *Run) Merge(older, newer Run) {
	i, j := 0, 0
	for i < older.Len() && j < newer.Len() {
		if end := older.skipBelow(i, &newer.Records[j].Key); end > i {
			r.Extend(older.Slice(i, end))
			i = end
		} else if end := newer.skipBelow(j, &older.Records[i].Key); end > j {
			r.Extend(newer.Slice(j, end))
			j = end
		} else {
			i++
		}
	}
	r.Extend(older.Slice(i, older.Len()))
	r.Extend(newer.Slice(j, newer.Len()))
}

func (r *Run) skipBelow(i int, key *Key) int {
	for i < r.Len() && r.Records[i].Less(key) {
		i++
	}
	return i
}

// Merged returns two sorted runs as one: in arena, unless one of them is empty.
func Merged(arena *mem.Arena, older, newer Run) Run {
	if older.Len() == 0 {
		return newer
	}
	if newer.Len() == 0 {
		return older
	}
	merged := Reserve(arena, older.Len()+newer.Len(), older.PayloadBytes()+newer.PayloadBytes())
	merged.Merge(older, newer)
	return merged
}

// Join returns runs end to end, in arena. Runs that were written in their order
// into shared, which arena holds, are moved together there if they all fit.
func Join(arena *mem.Arena, shared []Record, runs []Run) Run {
	records, payloadBytes, room := 0, 0, 0
	for _, run := range runs {
		records, payloadBytes, room = records+run.Len(), payloadBytes+run.PayloadBytes(), room+cap(run.Records)
	}
	joined := Run{Records: shared[:0]}
	if room > len(shared) { // one has outgrown its place
		joined.Records = mem.Raw[Record](arena, records)[:0]
		defer mem.Free(arena, shared)
	}
	if payloadBytes > 0 {
		joined.Offsets, joined.Heap = mem.Raw[uint64](arena, records+1)[:0], mem.Raw[byte](arena, payloadBytes)[:0]
	}
	for _, run := range runs {
		joined.Extend(run) // copying onto itself is free
	}
	return joined
}
