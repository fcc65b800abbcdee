package keymap

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/envelope"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
)

// DomainSections is how many sections a Domain has.
const DomainSections = 3

// Sections returns the domain as flat buffers, without a copy: the Arrow format
// string of its type, its numbers or offsets, and the bytes of its strings.
func (d *Domain) Sections() [][]byte {
	format, _ := column.Format(d.ids.DataType())
	sections := [][]byte{[]byte(format), column.Buffer(d.ids, 1), nil}
	if d.scale.isBytes() {
		sections[2] = column.Buffer(d.ids, 2)
	}
	return sections
}

// DomainFromSections checks what Sections returned, and keeps it.
func DomainFromSections(ctx context.Context, sections [][]byte) (*Domain, error) {
	if len(sections) != DomainSections {
		return nil, envelope.Damaged("the ids have %d sections", len(sections))
	}
	ids, err := storedIDs(string(sections[0]), sections[1], sections[2])
	if err != nil {
		return nil, err
	}
	d := newDomain(ids)
	return d, par.Try(ctx, d.Len(), taskRows, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			if !d.inOrder(i) {
				return envelope.Damaged("id %d is out of order or not valid text", i)
			}
		}
		return nil
	})
}

func storedType(format string) (arrow.DataType, scale, error) {
	if dtype, err := column.ParseFormat(format); err == nil && utf8.ValidString(format) {
		if of, err := scaleOf(dtype); err == nil {
			return dtype, of, nil
		}
	}
	return nil, scale{}, envelope.Damaged("%q is not a type of key", format)
}

func storedIDs(format string, values, data []byte) (arrow.Array, error) {
	dtype, of, err := storedType(format)
	if err != nil {
		return nil, err
	}
	if fixed, ok := dtype.(arrow.FixedWidthDataType); ok && !of.isBytes() && !arrow.IsFloating(dtype.ID()) {
		if width := fixed.BitWidth() / 8; len(values)%width == 0 && len(values)/width <= MaxRows {
			return column.New(dtype, len(values)/width, nil, values), nil
		}
	}
	if plain, wide := gather.StringType(dtype, 0); plain.ID() == dtype.ID() {
		if wide && validOffsets[int64](values, data) {
			return column.New(dtype, len(values)/8-1, nil, values, data), nil
		}
		if !wide && validOffsets[int32](values, data) {
			return column.New(dtype, len(values)/4-1, nil, values, data), nil
		}
	}
	return nil, envelope.Damaged("the ids do not fit their type %s", dtype)
}

func validOffsets[T int32 | int64](section, data []byte) bool {
	offsets := mem.Cast[T](section)
	if len(offsets) == 0 || len(offsets)-1 > MaxRows || len(mem.Bytes(offsets)) != len(section) || offsets[0] != 0 {
		return false
	}
	for i := 1; i < len(offsets); i++ {
		if offsets[i] < offsets[i-1] {
			return false
		}
	}
	return int(offsets[len(offsets)-1]) == len(data)
}

func (d *Domain) inOrder(i int) bool {
	if !d.scale.isBytes() {
		return i == 0 || d.word(i-1)^d.scale.flip() < d.word(i)^d.scale.flip()
	}
	id := d.strings.At(i)
	return (d.scale.kind == KindBinary || utf8.Valid(id)) && (i == 0 || bytes.Compare(d.strings.At(i-1), id) < 0)
}
