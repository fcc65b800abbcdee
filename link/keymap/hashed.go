package keymap

import (
	"context"
	"errors"
	"sort"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/lazy"
	"macrame/internal/mem"
)

// hashed holds keys of any spread. Its table is built when a lookup first needs
// it, and never stored.
type hashed struct {
	keyList
	rows   []uint32 // of each key; nil if they are 0, 1, …
	sorted bool     // whether the keys are numbers in ascending order
	set    lazy.Value[*set]
	arena  *mem.Arena
}

// buildHashed also reports whether a key repeats.
func buildHashed(ctx context.Context, r *reader, keepLast bool) (x *hashed, repeats bool, err error) {
	s, err := distinctSet(ctx, r)
	if errors.Is(err, errIrregular) {
		return buildInOrder(ctx, r, keepLast)
	}
	if err != nil {
		return nil, false, err
	}
	x = &hashed{keyList: s.keyList, arena: mem.Of(ctx)}
	x.set.Set(s)
	return x, false, nil
}

// buildInOrder is buildHashed on one core, for keys with nulls or repeats.
func buildInOrder(ctx context.Context, r *reader, keepLast bool) (x *hashed, repeats bool, err error) {
	arena := mem.Of(ctx)
	s := newSet(arena, r.to, r.Len())
	x = &hashed{arena: arena}
	err = r.scanInOrder(ctx, func(b *block) {
		known, numbers := s.len(), b.numbers[:len(b.words)]
		if s.add(b, numbers); x.rows == nil {
			if s.len() == b.lo+len(numbers) {
				return
			}
			x.rows = mem.Raw[uint32](arena, r.Len())
			for row := range known {
				x.rows[row] = uint32(row)
			}
		}
		for i, number := range numbers {
			isNew := int(number) == known
			known += one(isNew)
			repeats = repeats || !isNew && number != NoRow
			if isNew || keepLast && number != NoRow {
				x.rows[number] = uint32(b.lo + i)
			}
		}
	})
	if x.keyList = s.keyList; x.rows != nil {
		x.rows = x.rows[:s.len()]
	}
	if s.len() < r.Len()/4 { // a table of the right size is worth building anew
		mem.Free(arena, s.table)
	} else {
		x.set.Set(s)
	}
	return x, repeats, err
}

// buildSorted keeps ascending numbers without nulls, which need no table to be distinct.
func buildSorted(ctx context.Context, r *reader) (*hashed, error) {
	words, err := r.allWords(ctx)
	return &hashed{words: words, sorted: true, arena: mem.Of(ctx)}, err
}

// allWords returns the word of every row, in ctx's arena.
func (r *reader) allWords(ctx context.Context) ([]uint64, error) {
	words := mem.Raw[uint64](mem.Of(ctx), r.Len())
	return words, r.scan(ctx, func(_ int, b *block) error {
		copy(words[b.lo:], b.words)
		return nil
	})
}

// finderFor merges if the keys of r are sorted too, and else probes the table.
// r is nil for keys that are not known yet.
func (x *hashed) finderFor(ctx context.Context, of scale, r *reader) (finder, error) {
	if x.sorted && r != nil {
		if e, err := r.measure(ctx, func(part extent) bool { return !part.sorted }); err != nil || e.sorted {
			return merger{x.words, of.flip()}, err
		}
	}
	s, err := x.set.Get(ctx, x.arena, func(ctx context.Context) (*set, error) { return x.indexed(ctx, of) })
	if x.rows == nil {
		return s, err
	}
	return renumbered{s, x.rows}, err
}

// column returns the keys as 64-bit numbers or large binary.
func (l *keyList) column() *arrow.Chunked {
	if l.offsets == nil {
		return column.Chunked(column.Of(l.words))
	}
	return column.Chunked(column.New(arrow.BinaryTypes.LargeBinary, l.len(), nil, mem.Bytes(l.offsets), l.data))
}

func (l *keyList) reader(of scale) *reader {
	r := newReader(l.column(), of)
	r.from = of
	return r
}

// renumbered turns the numbers of a set into rows.
type renumbered struct {
	*set
	rows []uint32
}

func (x renumbered) find(b *block, out []uint32) {
	x.set.find(b, out)
	renumber(out[:len(b.words)], x.rows)
}

// renumber replaces each number but NoRow by its entry in table.
func renumber(numbers, table []uint32) {
	for i, number := range numbers {
		if int(number) < len(table) {
			numbers[i] = table[number]
		}
	}
}

// merger finds sorted keys among sorted keys.
type merger struct {
	keys []uint64
	flip uint64
}

// search returns the first place whose key is not below word.
func (x merger) search(word uint64) int {
	return sort.Search(len(x.keys), func(i int) bool { return x.keys[i]^x.flip >= word^x.flip })
}

func (x merger) find(b *block, out []uint32) {
	const sparse = 8 // keys for each word, past which stepping over them loses to searching
	words, keys, flip := b.words, x.keys, x.flip
	out = out[:len(words)]
	at, end := x.search(words[0]), x.search(words[len(words)-1])
	if len(b.nulls)+len(b.foreign) > 0 || end-at > sparse*len(words) {
		for i, word := range words {
			if at := x.search(word); at < len(keys) && keys[at] == word {
				out[i] = uint32(at)
			} else {
				out[i] = NoRow
			}
		}
		return
	}
	i := 0
	for i < len(words) && at < len(keys) {
		word, key := words[i]^flip, keys[at]^flip
		out[i] = uint32(at) | uint32(one(word == key)-1)
		behind := one(key < word)
		i, at = i+1-behind, at+behind
	}
	for ; i < len(words); i++ {
		out[i] = NoRow
	}
}
