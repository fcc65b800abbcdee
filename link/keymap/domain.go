package keymap

import (
	"context"
	"sort"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/link/gather"
)

// Domain is distinct ids in ascending order, each numbered by its rank. It is
// immutable and safe for concurrent use.
type Domain struct {
	ids     arrow.Array
	scale   scale
	strings column.ByteStrings
	numbers []byte
	width   int // of a number, in bytes
	signed  bool
}

func newDomain(ids arrow.Array) *Domain {
	d := &Domain{ids: ids}
	if d.scale, _ = scaleOf(ids.DataType()); d.scale.isBytes() {
		d.strings = column.ByteStringsOf(ids)
		return d
	}
	d.numbers, d.width = column.Buffer(ids, 1), ids.DataType().(arrow.FixedWidthDataType).BitWidth()/8
	d.signed = !arrow.IsUnsignedInteger(ids.DataType().ID())
	return d
}

// numberDomain stores ascending words at the width of dtype.
func numberDomain(arena *mem.Arena, dtype arrow.DataType, words []uint64) *Domain {
	var values []byte
	switch dtype.(arrow.FixedWidthDataType).BitWidth() {
	case 8:
		values = narrow[uint8](arena, words)
	case 16:
		values = narrow[uint16](arena, words)
	case 32:
		values = narrow[uint32](arena, words)
	default:
		values = mem.Bytes(mem.Clone(arena, words))
	}
	return newDomain(column.New(dtype, len(words), nil, values))
}

// textDomain gives an ascending large binary array the type that suits dtype.
func textDomain(arena *mem.Arena, dtype arrow.DataType, ids arrow.Array) *Domain {
	offsets, data := column.Buffer(ids, 1), column.Buffer(ids, 2)
	dtype, wide := gather.StringType(dtype, len(data))
	if !wide {
		defer mem.Free(arena, offsets)
		offsets = narrow[uint32](arena, mem.Cast[uint64](offsets))
	}
	return newDomain(column.New(dtype, ids.Len(), nil, offsets, data))
}

func narrow[T uint8 | uint16 | uint32](arena *mem.Arena, words []uint64) []byte {
	values := mem.Raw[T](arena, len(words))
	for i, word := range words {
		values[i] = T(word)
	}
	return mem.Bytes(values)
}

// Len returns the number of ids.
func (d *Domain) Len() int { return d.ids.Len() }

// Kind returns the kind of the ids.
func (d *Domain) Kind() Kind { return d.scale.kind }

// Array returns the ids: a flat array without nulls, in the domain's own memory.
func (d *Domain) Array() arrow.Array { return d.ids }

// Share makes the context's arena a further owner of the domain, and returns it.
func (d *Domain) Share(ctx context.Context) *Domain {
	for _, section := range d.Sections() {
		mem.Hold(mem.Of(ctx), section)
	}
	return d
}

// Key returns id number i, which must be below Len.
func (d *Domain) Key(i uint32) Key {
	if d.scale.isBytes() {
		return Key{Kind: d.scale.kind, Data: string(d.strings.At(int(i)))}
	}
	return d.scale.key(d.word(int(i)))
}

func (d *Domain) word(i int) (word uint64) {
	if d.width == 8 {
		return mem.Cast[uint64](d.numbers)[i]
	}
	for k, c := range d.numbers[i*d.width:][:d.width] {
		word |= uint64(c) << (8 * k)
	}
	if spare := 64 - 8*d.width; d.signed {
		return uint64(int64(word) << spare >> spare)
	}
	return word
}

// Find returns the number of an id, in logarithmic time. An id of another kind
// is absent.
func (d *Domain) Find(key Key) (uint32, bool) {
	number := uint32(NoRow)
	switch {
	case key.Kind != d.scale.kind || (key.Kind == KindTime) != (key.Tick > 0):
	case d.scale.isBytes():
		number = findText(d, key.Data)
	default:
		if word, exists := d.scale.convert(uint64(key.Number), scale{key.Kind, key.Unsigned, key.Tick}); exists {
			number = d.findWord(word)
		}
	}
	return number, number != NoRow
}

func findText[T string | []byte](d *Domain, text T) uint32 {
	at := sort.Search(d.Len(), func(i int) bool { return string(d.strings.At(i)) >= string(text) })
	if at == d.Len() || string(d.strings.At(at)) != string(text) {
		return NoRow
	}
	return uint32(at)
}

func (d *Domain) findWord(word uint64) uint32 {
	n, flip := d.Len(), d.scale.flip()
	if n == 0 {
		return NoRow
	}
	if guess := word - d.word(0); guess < uint64(n) && d.word(int(guess)) == word {
		return uint32(guess)
	}
	at := sort.Search(n, func(i int) bool { return d.word(i)^flip >= word^flip })
	if at == n || d.word(at) != word {
		return NoRow
	}
	return uint32(at)
}

// searcher finds keys in a domain one by one.
type searcher struct{ *Domain }

func (d searcher) find(b *block, out []uint32) {
	for i, word := range b.words {
		if b.texts != nil {
			out[i] = findText(d.Domain, b.texts[i])
		} else {
			out[i] = d.findWord(word)
		}
	}
}

// Lookup returns the number of each id, NoRow if it is null or absent. Ids of
// another kind are an error, unless the domain is empty.
func (d *Domain) Lookup(ctx context.Context, ids *arrow.Chunked) (numbers []uint32, err error) {
	const searchCost = 16 // of finding one id, in ids put in an index
	scratch := mem.NewArena()
	defer scratch.Release()
	x := index{dtype: d.ids.DataType(), scale: d.scale, dense: searcher{d}}
	if d.Len() == 0 {
		x.scale = scale{}
	} else if ids.Len() > d.Len()/searchCost {
		if x, _, err = buildIndex(mem.With(ctx, scratch), column.Chunked(d.ids), false); err != nil {
			return nil, err
		}
	}
	numbers, _, err = (&KeyMap{columns: []index{x}}).Lookup(ctx, []*arrow.Chunked{ids})
	return numbers, err
}

// Subset returns the domain of the ids with the given numbers, which ascend.
func (d *Domain) Subset(ctx context.Context, ascending []uint32) (*Domain, error) {
	ids, err := gather.Take(ctx, column.Chunked(d.ids), ascending)
	if err != nil {
		return nil, err
	}
	return newDomain(ids), nil
}
