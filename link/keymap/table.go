package keymap

import "macrame/internal/mem"

const (
	bucketBytes = 64
	bucketSlots = 5
	// bucketLoad is the most keys that a table has for each bucket. About one key
	// in twenty then lives past its home.
	bucketLoad = 3

	// The multipliers of the hash, which table_amd64.s has too.
	spread = 0x9e3779b97f4a7c15
	settle = 0xd6e8feb86659fd93
)

// bucket is one cache line. Slots fill from the first, and a free one is zero.
type bucket struct {
	words   [bucketSlots]uint64
	entries [bucketSlots]uint32 // a key's number plus one
	// used counts the slots, and is one more if a key went on to the next bucket.
	used uint32
}

// table is a hash table in which nearly every lookup reads one cache line and
// takes no branch that depends on it.
type table []bucket

func newTable(arena *mem.Arena, keys int) table { return mem.Make[bucket](arena, bucketsFor(keys)) }

// bucketsFor leaves small tables emptier, which is free while they fit the cache.
func bucketsFor(keys int) int {
	const roomy = 1 << 11
	return max(keys/bucketLoad, min(keys, roomy)) + 1
}

func (t table) home(word uint64) int {
	return int(fold(word^secrets[0], spread) * settle >> 32 * uint64(len(t)) >> 32)
}

func (t table) after(at int) int {
	if at++; at == len(t) {
		return 0
	}
	return at
}

// match returns the entry of the first slot with this word, or zero. Loading the
// entries ahead of the tests lets the compiler use conditional moves.
func (b *bucket) match(word uint64) (entry uint32) {
	e0, e1, e2, e3, e4 := b.entries[0], b.entries[1], b.entries[2], b.entries[3], b.entries[4]
	if b.words[4] == word {
		entry = e4
	}
	if b.words[3] == word {
		entry = e3
	}
	if b.words[2] == word {
		entry = e2
	}
	if b.words[1] == word {
		entry = e1
	}
	if b.words[0] == word {
		entry = e0
	}
	return entry
}

// get returns the number stored under a word in the buckets from at on, or NoRow.
func (t table) get(word uint64, at int) uint32 {
	for ; ; at = t.after(at) {
		if entry := t[at].match(word); entry != 0 || t[at].used <= bucketSlots {
			return entry - 1
		}
	}
}

// put stores a word in the first bucket with room from at on.
func (t table) put(word uint64, number uint32, at int) {
	for ; t[at].used >= bucketSlots; at = t.after(at) {
		t[at].used = bucketSlots + 1
	}
	t[at].add(word, number)
}

// add stores a word in a bucket that has room.
func (b *bucket) add(word uint64, number uint32) {
	b.words[b.used], b.entries[b.used] = word, number+1
	b.used++
}

// find sets out to the number under each word of the block, or NoRow, and b.homes
// to their buckets. Where several keys have one word, it gives the first.
func (t table) find(b *block, out []uint32) {
	n := len(b.words)
	for _, i := range b.pending[:probeHomes(t, secrets[0], b.words, b.homes[:n], out[:n], b.pending[:n])] {
		out[i] = t.get(b.words[i], t.after(int(b.homes[i])))
	}
}

// probeHomesPortably looks for each word in its home bucket alone. It lists in
// pending those that may be further on, and returns their count.
func probeHomesPortably(t table, words []uint64, homes, out []uint32, pending []uint16) (n int) {
	// A first, short loop lets the cache misses overlap.
	for i, word := range words {
		at := t.home(word)
		homes[i], out[i] = uint32(at), t[at].used
	}
	for i, word := range words {
		entry := t[homes[i]].match(word)
		pending[n] = uint16(i)
		n += one(entry == 0) & one(out[i] > bucketSlots)
		out[i] = entry - 1
	}
	return n
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
