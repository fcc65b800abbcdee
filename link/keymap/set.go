package keymap

import (
	"bytes"
	"context"

	"macrame/internal/mem"
)

// keyList holds keys by number: words, or texts cut from data.
type keyList struct {
	words   []uint64
	offsets []int64 // nil for words
	data    []byte
}

func (l *keyList) len() int { return max(len(l.words), len(l.offsets)-1) }

func (l *keyList) text(number uint32) []byte { return l.data[l.offsets[number]:l.offsets[number+1]] }

// lengthsDiffer reports whether the keys are texts of more than one length.
func (l *keyList) lengthsDiffer() bool {
	for i := 2; i < len(l.offsets); i++ {
		if l.offsets[i]-l.offsets[i-1] != l.offsets[1] {
			return true
		}
	}
	return false
}

// set numbers distinct keys in the order in which they are added.
type set struct {
	keyList
	table table
	// ragged says that the texts may differ in length. Ids often do not, and
	// are then found without reading their offsets.
	ragged bool
	arena  *mem.Arena
}

// newSet returns an empty set with room for some keys of a scale.
func newSet(arena *mem.Arena, of scale, room int) *set {
	s := &set{table: newTable(arena, room), arena: arena}
	if of.isBytes() {
		s.offsets = append(mem.Raw[int64](arena, room+1)[:0], 0)
	} else {
		s.words = mem.Raw[uint64](arena, room)[:0]
	}
	return s
}

// find sets out to the number of each key of the block, or NoRow.
func (s *set) find(b *block, out []uint32) {
	if s.table.find(b, out); b.hashed && s.len() > 0 {
		s.verify(b, out[:len(b.words)])
	}
}

// verify compares the texts that were found by their fingerprints.
func (s *set) verify(b *block, out []uint32) {
	const group = 16 // texts prefetched while the group before is compared
	bounds, last := b.bounds[:2*len(out)], uint32(s.len()-1)
	if offsets := s.offsets; s.ragged {
		for i, number := range out {
			pair := offsets[min(number, last):][:2]
			bounds[2*i], bounds[2*i+1] = int(pair[0]), int(pair[1])-1
		}
	} else {
		for i, number := range out {
			start := int(min(number, last)) * int(offsets[1])
			bounds[2*i], bounds[2*i+1] = start, start+int(offsets[1])-1
		}
	}
	data, texts := s.data, b.texts[:len(out)]
	mem.Prefetch(data, bounds[:min(2*group, len(bounds))])
	for lo := 0; lo < len(out); lo += group {
		hi := min(lo+group, len(out))
		mem.Prefetch(data, bounds[2*hi:min(2*(hi+group), len(bounds))])
		for i := lo; i < hi; i++ {
			text, found := texts[i], data[bounds[2*i]:bounds[2*i+1]+1]
			var differ uint64
			switch n := len(text); {
			case n != len(found):
				differ = 1
			case n <= exactBytes:
			case n <= 16:
				differ = (wordAt(text, 0) ^ wordAt(found, 0)) | (wordAt(text, n-8) ^ wordAt(found, n-8))
			case n <= 32:
				differ = (wordAt(text, 0) ^ wordAt(found, 0)) | (wordAt(text, 8) ^ wordAt(found, 8)) |
					(wordAt(text, n-16) ^ wordAt(found, n-16)) | (wordAt(text, n-8) ^ wordAt(found, n-8))
			default:
				differ = uint64(one(!bytes.Equal(text, found)))
			}
			if one(differ != 0)&one(out[i] != NoRow) != 0 {
				out[i] = s.seek(b, i)
			}
		}
	}
}

// seek returns the number of text i of the block, whatever else has its fingerprint.
func (s *set) seek(b *block, i int) uint32 {
	t, word := s.table, b.words[i]
	for at := t.home(word); ; at = t.after(at) {
		for k, entry := range t[at].entries {
			if t[at].words[k] == word && entry != 0 && bytes.Equal(b.texts[i], s.text(entry-1)) {
				return entry - 1
			}
		}
		if t[at].used <= bucketSlots {
			return NoRow
		}
	}
}

// add is find, but gives the next number to each new key. There must be room
// for the whole block.
func (s *set) add(b *block, out []uint32) {
	out = out[:len(b.words)]
	s.find(b, out)
	b.setKeyless(out, 0)
	var n uint
	for i, number := range out {
		b.pending[n%blockRows] = uint16(i)
		n += uint(one(number == NoRow))
	}
	b.setKeyless(out, NoRow)
	for _, i := range b.pending[:n] {
		// The block itself may have brought the key already.
		word, home := b.words[i], int(b.homes[i])
		if out[i] = s.table.get(word, home); out[i] != NoRow && b.hashed {
			out[i] = s.seek(b, int(i))
		}
		if out[i] != NoRow {
			continue
		}
		out[i] = uint32(s.len())
		if s.table.put(word, out[i], home); s.offsets == nil {
			s.words = append(s.words, word)
		} else {
			s.addText(b.texts[i])
		}
	}
}

func (s *set) addText(text []byte) {
	if len(s.data)+len(text) > cap(s.data) {
		s.data = mem.Grow(s.arena, s.data, max(len(text), min(len(text), 32)*(cap(s.offsets)-len(s.offsets))))
	}
	s.data = append(s.data, text...)
	s.offsets = append(s.offsets, int64(len(s.data)))
	s.ragged = s.ragged || int64(len(text)) != s.offsets[1]
}

// reserve makes room for extra more keys.
func (s *set) reserve(ctx context.Context, extra int) error {
	if s.offsets == nil {
		s.words = mem.Grow(s.arena, s.words, extra)
	} else {
		s.offsets = mem.Grow(s.arena, s.offsets, extra)
	}
	if s.len()+extra <= bucketLoad*len(s.table) {
		return nil
	}
	// Buckets are in order of hash, so this fills the new table front to back.
	grown := newTable(s.arena, 2*(s.len()+extra))
	for i := range s.table {
		if i%taskRows == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		old := &s.table[i]
		for k, word := range old.words[:min(old.used, bucketSlots)] {
			grown.put(word, old.entries[k]-1, grown.home(word))
		}
	}
	mem.Free(s.arena, s.table)
	s.table = grown
	return nil
}
