package keymap

import (
	"bytes"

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

// set numbers distinct keys in the order in which they are added.
type set struct {
	keyList
	table table
	arena *mem.Arena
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
	s.table.find(b, out)
	if !b.hashed || s.len() == 0 {
		return
	}
	// Fetching all the bounds first lets those cache misses overlap.
	out = out[:len(b.words)]
	starts, ends, offsets, last := b.next[:len(out)], b.ends[:len(out)], s.offsets, uint32(s.len()-1)
	for i, number := range out {
		number = min(number, last)
		starts[i], ends[i] = int(offsets[number]), int(offsets[number+1])
	}
	for i, text := range b.texts[:len(out)] {
		if out[i] != NoRow && !bytes.Equal(text, s.data[starts[i]:ends[i]]) {
			out[i] = s.table[s.seek(b, i)].entry - 1
		}
	}
}

// seek returns the slot that holds key i of the block, or the free one where it belongs.
func (s *set) seek(b *block, i int) int {
	t, word := s.table, b.words[i]
	for at := home(word, secrets[0], len(t)); ; at = t.after(at) {
		if t[at].entry == 0 || t[at].key() == word && (!b.hashed || bytes.Equal(b.texts[i], s.text(t[at].entry-1))) {
			return at
		}
	}
}

// add is find, but gives the next number to each new key.
func (s *set) add(b *block, out []uint32) {
	out = out[:len(b.words)]
	s.find(b, out)
	b.setKeyless(out, 0)
	n := 0
	for i, number := range out {
		b.pending[n%blockRows] = uint16(i)
		n += one(number == NoRow)
	}
	b.setKeyless(out, NoRow)
	s.reserve(n)
	for _, i := range b.pending[:n] {
		at := s.seek(b, int(i))
		if s.table[at].entry == 0 {
			s.table.set(at, b.words[i], uint32(s.len()))
			if s.offsets == nil {
				s.words = append(s.words, b.words[i])
			} else {
				s.data = mem.Append(s.arena, s.data, b.texts[i]...)
				s.offsets = append(s.offsets, int64(len(s.data)))
			}
		}
		out[i] = s.table[at].entry - 1
	}
}

func (s *set) reserve(extra int) {
	if s.offsets == nil {
		s.words = mem.Grow(s.arena, s.words, extra)
	} else {
		s.offsets = mem.Grow(s.arena, s.offsets, extra)
	}
	if 2*(s.len()+extra) <= len(s.table) {
		return
	}
	// Slots are in order of hash, so this fills the new table front to back.
	grown := newTable(s.arena, 2*(s.len()+extra))
	for i := range s.table {
		if old := &s.table[i]; old.entry != 0 {
			grown.put(old.key(), old.entry-1)
		}
	}
	mem.Free(s.arena, s.table)
	s.table = grown
}
