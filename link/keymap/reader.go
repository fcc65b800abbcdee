package keymap

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/par"
)

const (
	blockRows = 512 // a block's buffers stay in the first-level cache
	taskRows  = 32 * blockRows
)

// block is a run of keys as words of one scale, with room to work on them.
type block struct {
	lo int
	// words are numbers, or the fingerprints of texts. They may be borrowed.
	words []uint64
	texts [][]byte // nil for numbers
	// nulls and foreign list the places without a key, and those whose key the
	// scale does not have. Their words are arbitrary.
	nulls, foreign []int32
	hashed         bool // whether any fingerprint is inexact

	wordSpace [blockRows]uint64
	textSpace [blockRows][]byte
	nullSpace [blockRows]int32
	numbers   [blockRows]uint32
	pending   [blockRows]uint16
	homes     [blockRows]uint32
	bounds    [2 * blockRows]int // the first and last byte of each text found
}

var blocks = sync.Pool{New: func() any { return new(block) }}

func newBlock() *block { return blocks.Get().(*block) }

// release drops the pointers into borrowed memory, which may soon be unmapped.
func (b *block) release() {
	if b.texts != nil {
		clear(b.textSpace[:])
	}
	b.words, b.texts = nil, nil
	blocks.Put(b)
}

// setKeyless sets out to value wherever the block has no key of its scale.
func (b *block) setKeyless(out []uint32, value uint32) {
	for _, place := range b.nulls {
		out[place] = value
	}
	for _, place := range b.foreign {
		out[place] = value
	}
}

// keyed returns the words that are keys, in order. It overwrites b.words.
func (b *block) keyed() []uint64 {
	if len(b.nulls)+len(b.foreign) == 0 {
		return b.words
	}
	keep := b.numbers[:len(b.words)]
	for i := range keep {
		keep[i] = 1
	}
	b.setKeyless(keep, 0)
	n := 0
	for i, word := range b.words {
		b.wordSpace[n] = word
		n += int(keep[i])
	}
	return b.wordSpace[:n]
}

// fillNulls writes one of the block's keys under its nulls, so that a loop need
// not know them. It reports false if there is none.
func (b *block) fillNulls() bool {
	if len(b.nulls) == 0 || len(b.nulls) == len(b.words) {
		return len(b.nulls) == 0
	}
	words, flags := b.own(), b.numbers[:len(b.words)]
	clear(flags)
	b.setKeyless(flags, 1)
	key := words[max(slices.Index(flags, 0), 0)]
	for _, place := range b.nulls {
		words[place] = key
	}
	return true
}

// reader decodes a column without a dictionary, a block at a time.
type reader struct {
	column.Locator
	id       arrow.Type
	from, to scale
	strings  []column.ByteStrings
}

// newReader reads values, whose type scaleOf accepts, in a scale of their kind.
func newReader(values *arrow.Chunked, to scale) *reader {
	from, _ := scaleOf(values.DataType())
	r := &reader{Locator: column.Locate(values), id: values.DataType().ID(), from: from, to: to}
	if from.isBytes() {
		for _, chunk := range r.Chunks {
			r.strings = append(r.strings, column.ByteStringsOf(chunk))
		}
	}
	return r
}

// each visits the blocks of the rows [lo, hi) in order.
func (r *reader) each(lo, hi int, visit func(*block) error) error {
	b := newBlock()
	defer b.release()
	for ; lo < hi; lo += blockRows {
		if err := r.read(b, lo, min(lo+blockRows, hi)); err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
	return nil
}

// scan visits all blocks, on all cores.
func (r *reader) scan(ctx context.Context, visit func(worker int, b *block) error) error {
	return par.Try(ctx, r.Len(), taskRows, func(worker, lo, hi int) error {
		return r.each(lo, hi, func(b *block) error { return visit(worker, b) })
	})
}

// scanInOrder visits all blocks, one after another.
func (r *reader) scanInOrder(ctx context.Context, visit func(*block)) error {
	return r.scan(par.WithWorkers(ctx, 1), func(_ int, b *block) error {
		visit(b)
		return nil
	})
}

func (r *reader) read(b *block, lo, hi int) error {
	if b.texts != nil && r.strings == nil {
		clear(b.textSpace[:])
	}
	b.lo, b.words, b.texts, b.nulls, b.foreign, b.hashed = lo, b.wordSpace[:hi-lo], nil, b.nullSpace[:0], b.foreign[:0], false
	for span := range r.Spans(lo, hi) {
		b.nulls = r.AppendNulls(b.nulls, span)
		if r.strings != nil {
			b.texts = b.textSpace[:hi-lo]
			r.strings[span.Chunk].Fill(b.texts[span.At:][:span.Hi-span.Lo], span.Lo)
		} else {
			r.readNumbers(b, span)
		}
	}
	switch {
	case r.strings != nil:
		b.hashed = fingerprints(b.words, b.texts)
	case r.id == arrow.FLOAT32 || r.id == arrow.FLOAT64:
		if err := r.makeIntegers(b); err != nil {
			return err
		}
	}
	if r.from != r.to && r.from.kind != KindNull && !r.from.isBytes() {
		r.rescale(b)
	}
	return nil
}

// readNumbers widens integers to words, and floats to the bits of a float64.
func (r *reader) readNumbers(b *block, span column.Span) {
	chunk, out := r.Chunks[span.Chunk], b.wordSpace[span.At:][:span.Hi-span.Lo]
	switch r.id {
	case arrow.NULL:
	case arrow.INT8:
		widen(out, column.Values[int8](chunk)[span.Lo:])
	case arrow.UINT8:
		widen(out, column.Values[uint8](chunk)[span.Lo:])
	case arrow.INT16:
		widen(out, column.Values[int16](chunk)[span.Lo:])
	case arrow.UINT16:
		widen(out, column.Values[uint16](chunk)[span.Lo:])
	case arrow.INT32, arrow.DATE32:
		widen(out, column.Values[int32](chunk)[span.Lo:])
	case arrow.UINT32:
		widen(out, column.Values[uint32](chunk)[span.Lo:])
	case arrow.FLOAT32:
		for i, value := range column.Values[float32](chunk)[span.Lo:span.Hi] {
			out[i] = math.Float64bits(float64(value))
		}
	default:
		if words := column.Values[uint64](chunk)[span.Lo:span.Hi]; len(words) == len(b.words) {
			b.words = words
		} else {
			copy(out, words)
		}
	}
}

func widen[T int8 | uint8 | int16 | uint16 | int32 | uint32](out []uint64, values []T) {
	for i, value := range values[:len(out)] {
		out[i] = uint64(value)
	}
}

// own makes the block's words writable, and zero under its nulls.
func (b *block) own() []uint64 {
	b.words = b.wordSpace[:copy(b.wordSpace[:], b.words)]
	for _, place := range b.nulls {
		b.words[place] = 0
	}
	return b.words
}

func (r *reader) rescale(b *block) {
	words := b.own()
	for i, word := range words {
		var exists bool
		if words[i], exists = r.to.convert(word, r.from); !exists {
			b.foreign = append(b.foreign, int32(i))
		}
	}
}

// keyAt returns the key in one row of a column without a dictionary.
func keyAt(values *arrow.Chunked, row int) Key {
	from, _ := scaleOf(values.DataType())
	var key Key
	_ = newReader(values, from).each(row, row+1, func(b *block) error { // a row that is no key stays null
		switch {
		case len(b.nulls) > 0:
		case from.isBytes():
			key = Key{Kind: from.kind, Data: string(b.texts[0])}
		default:
			key = from.key(b.words[0])
		}
		return nil
	})
	return key
}
