package keymap

import (
	"context"
	"errors"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// maxFillers bounds the workers of filledTable, each of which hashes every word.
const maxFillers = 16

// errIrregular ends a build that counted on a distinct word in every row.
var errIrregular = errors.New("a key is null or its word repeats")

// filledTable returns the table in which each word has its place as its number.
// If two are equal it fails with errIrregular, unless they may be. Each worker has
// a range of the buckets to itself, and the few words that overflow one wait.
func filledTable(ctx context.Context, words []uint64, mayRepeat bool) (table, error) {
	t := table(mem.Raw[bucket](mem.Of(ctx), bucketsFor(len(words))))
	workers := min(par.Workers(ctx), maxFillers, len(words)/(2*taskRows)+1)
	share, waiting := par.Blocks(len(t), workers), make([][]uint32, workers)
	err := par.Try(ctx, len(t), share, func(_, lo, hi int) (err error) {
		waiting[lo/share], err = t.fillRange(ctx, words, lo, hi, mayRepeat)
		return err
	})
	for _, number := range slices.Concat(waiting...) {
		if err != nil {
			break
		}
		word := words[number]
		if !mayRepeat && t.get(word, t.home(word)) != NoRow {
			err = errIrregular
		}
		t.put(word, number, t.home(word))
	}
	if err != nil {
		mem.Free(mem.Of(ctx), t)
		return nil, err
	}
	return t, nil
}

// fillRange stores the words whose home is in the buckets [lo, hi), and returns
// the places of those that found no room before hi.
func (t table) fillRange(ctx context.Context, words []uint64, lo, hi int, mayRepeat bool) (waiting []uint32, err error) {
	const group = 16 // buckets prefetched while the group before is filled
	if err := par.Serial(ctx, hi-lo, taskRows, func(from, to int) { clear(t[lo+from : lo+to]) }); err != nil {
		return nil, err
	}
	var numbers [blockRows]uint32
	var offsets [blockRows]int
	for first := 0; first < len(words); first += blockRows {
		if first%taskRows == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		n := 0
		for i, word := range words[first:min(first+blockRows, len(words))] {
			home := t.home(word)
			numbers[n%blockRows], offsets[n%blockRows] = uint32(first+i), home*bucketBytes
			n += one(uint(home-lo) < uint(hi-lo))
		}
		mem.Prefetch(mem.Bytes(t), offsets[:min(group, n)])
		for i, number := range numbers[:n] {
			if i%group == 0 {
				mem.Prefetch(mem.Bytes(t), offsets[min(i+group, n):min(i+2*group, n)])
			}
			word, at := words[number], offsets[i]/bucketBytes
			for ; at < hi; at++ {
				b := &t[at]
				if b.match(word) != 0 && !mayRepeat {
					return nil, errIrregular
				}
				if b.used < bucketSlots {
					b.add(word, number)
					break
				}
				b.used = bucketSlots + 1
			}
			if at == hi {
				waiting = append(waiting, number)
			}
		}
	}
	return waiting, nil
}

// distinctSet returns, using all cores, the set whose numbers are the rows of r.
// It fails with errIrregular unless every row has a word of its own.
func distinctSet(ctx context.Context, r *reader) (s *set, err error) {
	arena := mem.Of(ctx)
	s = &set{arena: arena}
	words := mem.Raw[uint64](arena, r.Len())
	if r.to.isBytes() {
		defer mem.Free(arena, words)
		s.offsets = mem.Raw[int64](arena, r.Len()+1)
	} else {
		s.words = words
	}
	err = r.scan(ctx, func(_ int, b *block) error {
		if len(b.nulls) > 0 {
			return errIrregular
		}
		copy(words[b.lo:], b.words)
		for i, text := range b.texts {
			s.offsets[b.lo+i+1] = int64(len(text))
		}
		return nil
	})
	if err == nil {
		s.table, err = filledTable(ctx, words, false)
	}
	if err != nil {
		mem.Free(arena, s.words)
		mem.Free(arena, s.offsets)
		return nil, err
	}
	if s.offsets == nil {
		return s, nil
	}
	return s, s.copyTexts(ctx, r)
}

// copyTexts keeps the texts of r, whose lengths stand in place of their ends.
func (s *set) copyTexts(ctx context.Context, r *reader) error {
	s.offsets[0] = 0
	for i := range s.len() {
		s.offsets[i+1] += s.offsets[i]
	}
	s.ragged = s.lengthsDiffer()
	s.data = mem.Raw[byte](s.arena, int(s.offsets[r.Len()]))
	return r.scan(ctx, func(_ int, b *block) error {
		for i, text := range b.texts {
			copy(s.data[s.offsets[b.lo+i]:], text)
		}
		return nil
	})
}

// indexed returns the set of keys that are known to be distinct.
func (l *keyList) indexed(ctx context.Context, of scale) (s *set, err error) {
	s = &set{keyList: *l, ragged: l.lengthsDiffer()}
	words := l.words
	if l.offsets != nil {
		words, err = l.reader(of).allWords(ctx)
		defer mem.Free(mem.Of(ctx), words)
	}
	if err == nil {
		s.table, err = filledTable(ctx, words, true)
	}
	return s, err
}
