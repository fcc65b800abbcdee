package property

import (
	"encoding/binary"
	"slices"

	"macrame/internal/mem"
	"macrame/property/internal/record"
)

// blobs keeps a byte string for each slot, at first an empty one. They lie in
// one heap as records. A replaced record stays there as garbage until compact.
type blobs struct {
	arena   *mem.Arena
	places  []place // by slot, and no longer than the records need
	heap    []byte
	garbage int
}

// place is one more than a record's offset, or zero for none. Five bytes reach
// a terabyte, and eight would be a twentieth of a small edge.
type place [5]byte

func placeAt(offset int) place {
	n := offset + 1
	return place{byte(n), byte(n >> 8), byte(n >> 16), byte(n >> 24), byte(n >> 32)}
}

func (p *place) offset() int { return (int(binary.LittleEndian.Uint32(p[:4])) | int(p[4])<<32) - 1 }

// record returns a slot's bytes, borrowed until the next change, and their size as a record.
func (b *blobs) record(slot uint32) (blob []byte, size int) {
	if int(slot) >= len(b.places) || b.places[slot] == (place{}) {
		return nil, 0
	}
	return record.Cut(b.heap[b.places[slot].offset():])
}

func (b *blobs) get(slot uint32) []byte {
	blob, _ := b.record(slot)
	return blob
}

// appendEach appends the bytes of the slots to data, and where each ends to ends.
// Reading all the sizes first keeps many cache misses in flight.
func (b *blobs) appendEach(data []byte, ends []int, slots []uint32) ([]byte, []int) {
	size := len(data)
	ends = slices.Grow(ends, len(slots))
	for _, slot := range slots {
		size += len(b.get(slot))
		ends = append(ends, size)
	}
	data = slices.Grow(data, size-len(data))
	for _, slot := range slots {
		data = append(data, b.get(slot)...)
	}
	return data, ends
}

// reserve makes room for records of the given bytes in slots below end.
func (b *blobs) reserve(end, bytes int) {
	if bytes > 0 {
		extend(b.arena, &b.places, end)
		reserve(b.arena, &b.heap, bytes+2*binary.MaxVarintLen32)
	}
}

// set allocates nothing after reserve.
func (b *blobs) set(slot uint32, blob []byte) {
	old, size := b.record(slot)
	switch {
	case len(old) == len(blob):
		copy(old, blob)
		return
	case len(blob) == 0:
		b.places[slot] = place{}
	default:
		b.places[slot] = placeAt(len(b.heap))
		b.heap = record.Append(b.heap, blob)
	}
	b.garbage += size
}

// checkpoint returns a function that undoes any calls of adopt on the slots.
func (b *blobs) checkpoint(scratch *mem.Arena, slots []uint32) (undo func()) {
	type held struct {
		slot  uint32
		place place
	}
	var old []held
	for _, slot := range slots {
		if b.places[slot] != (place{}) {
			old = mem.Append(scratch, old, held{slot, b.places[slot]})
		}
	}
	size, garbage := len(b.heap), b.garbage
	return func() {
		for _, slot := range slots {
			b.places[slot] = place{}
		}
		for _, h := range old {
			b.places[h.slot] = h.place
		}
		b.heap, b.garbage = b.heap[:size], garbage
	}
}

// adopt gives the slots the records of data, one each, and returns the slots left.
func (b *blobs) adopt(data []byte, slots []uint32) []uint32 {
	at := len(b.heap)
	for b.heap = append(b.heap, data...); at < len(b.heap); slots = slots[1:] {
		_, replaced := b.record(slots[0])
		blob, size := record.Cut(b.heap[at:])
		b.places[slots[0]] = placeAt(at)
		if len(blob) == 0 {
			b.places[slots[0]] = place{}
			replaced += size
		}
		b.garbage += replaced
		at += size
	}
	return slots
}

// live returns the bytes of the records in use.
func (b *blobs) live() int { return len(b.heap) - b.garbage }

func (b *blobs) bytes() int { return len(b.heap) + len(b.places)*len(place{}) }

// wasteful reports whether enough garbage has gathered to pay for compact.
func (b *blobs) wasteful() bool { return b.garbage > (b.live()+len(b.places))/4+16<<10 }

func (b *blobs) compact() {
	heap := mem.Raw[byte](b.arena, b.live()+b.live()/2)[:0]
	for slot := range b.places {
		if _, size := b.record(uint32(slot)); size > 0 {
			from := b.places[slot].offset()
			b.places[slot] = placeAt(len(heap))
			heap = append(heap, b.heap[from:from+size]...)
		}
	}
	discard(b.arena, b.heap)
	b.heap, b.garbage = heap, 0
}
