package keymap

import (
	"encoding/binary"
	"math/bits"

	"macrame/internal/mem"
)

// slot holds a word and its key's number plus one, so that zero means free.
// The word is bytes to keep a slot at 12 of them.
type slot struct {
	word  [8]byte
	entry uint32
}

func (s *slot) key() uint64 { return binary.LittleEndian.Uint64(s.word[:]) }

// table is a hash table with linear probing, at most half full.
type table []slot

// newTable leaves small tables emptier, which is free while they fit the cache.
func newTable(arena *mem.Arena, keys int) table {
	const roomy = 1 << 14
	return mem.Make[slot](arena, max(2*keys, min(8*keys, roomy), 8))
}

func home(word, secret uint64, size int) int {
	at, _ := bits.Mul64(fold(word^secret, 0x9e3779b97f4a7c15)*0xd6e8feb86659fd93, uint64(size))
	return int(at)
}

func (t table) after(at int) int {
	if at++; at == len(t) {
		return 0
	}
	return at
}

// put stores a word that need not be compared with those already there.
func (t table) put(word uint64, number uint32) {
	at := home(word, secrets[0], len(t))
	for t[at].entry != 0 {
		at = t.after(at)
	}
	t.set(at, word, number)
}

func (t table) set(at int, word uint64, number uint32) {
	binary.LittleEndian.PutUint64(t[at].word[:], word)
	t[at].entry = number + 1
}

// find sets out to the number under each word of the block, or NoRow.
//
// No branch depends on a slot, so the processor overlaps the cache misses of a
// whole block. Words that met another word try their next slots in later rounds.
func (t table) find(b *block, out []uint32) {
	words, secret := b.words, secrets[0]
	out = out[:len(words)]
	next := b.next[:len(words)]
	for i, word := range words {
		next[i] = home(word, secret, len(t))
	}
	again := b.ends[:len(words)]
	for i, at := range next {
		s := &t[at]
		out[i], again[i] = s.entry-1, s.holdsOther(words[i])
	}
	n := 0
	for i, other := range again {
		b.pending[n%blockRows] = uint16(i)
		n += other
	}
	for n > 0 {
		pending := b.pending[:n]
		for k, i := range pending {
			at := t.after(next[i])
			s := &t[at]
			next[i], out[i], again[k] = at, s.entry-1, s.holdsOther(words[i])
		}
		n = 0
		for k, i := range pending {
			pending[n] = i
			n += again[k]
		}
	}
}

// holdsOther returns 1 if the slot is taken by another word, and else 0.
func (s *slot) holdsOther(word uint64) int { return one(s.key() != word) & one(s.entry != 0) }

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
