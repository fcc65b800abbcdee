package subgraph

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/column"
	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/gather"
)

// Attribute is a named column with one value for each node or each edge. Its
// values are null, boolean, fixed-width, text or binary, and not a slice of a
// longer array.
type Attribute struct {
	Name   string
	Values arrow.Array
}

// attributeSections are the name, the Arrow format string and three buffers.
const attributeSections = 5

func checkAttributes(attributes []Attribute, n int) error {
	for _, a := range attributes {
		if _, flat := column.Format(a.Values.DataType()); !flat || a.Values.Data().Offset() != 0 {
			return fault.New(fault.InvalidType, "the attribute %q must be a whole array of a flat type, not of %s", a.Name, a.Values.DataType())
		}
		if a.Values.Len() != n {
			return fault.New(fault.InvalidValue, "the attribute %q has %d values, not %d", a.Name, a.Values.Len(), n)
		}
	}
	return nil
}

func holdAttributes(arena *mem.Arena, attributes []Attribute) {
	for _, a := range attributes {
		for i := range a.Values.Data().Buffers() {
			mem.Hold(arena, column.Buffer(a.Values, i))
		}
	}
}

func takeAttributes(ctx context.Context, attributes []Attribute, rows []uint32) ([]Attribute, error) {
	taken := slices.Clone(attributes)
	for i, a := range attributes {
		values, err := gather.Take(ctx, column.Chunked(a.Values), rows)
		if err != nil {
			return nil, err
		}
		taken[i].Values = values
	}
	return taken, nil
}

func (a Attribute) appendSections(sections [][]byte) [][]byte {
	format, _ := column.Format(a.Values.DataType())
	var buffers [3][]byte
	for i := range a.Values.Data().Buffers() {
		buffers[i] = column.Buffer(a.Values, i)
	}
	return append(append(sections, []byte(a.Name), []byte(format)), buffers[:]...)
}

func attributesFromSections(sections [][]byte, n int) ([]Attribute, error) {
	var attributes []Attribute
	for parts := range slices.Chunk(sections, attributeSections) {
		name, buffers := string(parts[0]), parts[2:]
		dtype, err := column.ParseFormat(string(parts[1]))
		if err != nil || !buffersFit(dtype, n, buffers) {
			return nil, envelope.Damaged("the attribute %q does not hold %d values", name, n)
		}
		var values arrow.Array = array.NewNull(n)
		if dtype.ID() != arrow.NULL {
			values = column.New(dtype, n, buffers[:len(dtype.Layout().Buffers)]...)
		}
		attributes = append(attributes, Attribute{name, values})
	}
	return attributes, nil
}

func buffersFit(dtype arrow.DataType, n int, buffers [][]byte) bool {
	if validity := buffers[0]; len(validity) > 0 && len(validity) < (n+7)/8 {
		return false
	}
	switch dtype.ID() {
	case arrow.NULL:
		return true
	case arrow.STRING, arrow.BINARY:
		return offsetsFit(mem.Cast[int32](buffers[1]), n, len(buffers[2]))
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return offsetsFit(mem.Cast[int64](buffers[1]), n, len(buffers[2]))
	default:
		fixed, ok := dtype.(arrow.FixedWidthDataType)
		return ok && fixed.BitWidth() > 0 && 8*len(buffers[1])/fixed.BitWidth() >= n
	}
}

func offsetsFit[T int32 | int64](offsets []T, n, size int) bool {
	if len(offsets) <= n {
		return n == 0
	}
	return offsets[0] >= 0 && int(offsets[n]) <= size && slices.IsSorted(offsets[:n+1])
}
