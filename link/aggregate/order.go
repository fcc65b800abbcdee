package aggregate

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link"
)

// order compares the values of a type through 64-bit keys.
type order struct {
	// keys never orders two values the wrong way round.
	keys func(*batch) []uint64
	// less decides between values with one key. It is nil if those are equal.
	less func(a, b cell) bool
}

const signBit = 1 << 63

func orderOf(dtype arrow.DataType) (order, error) {
	switch id := dtype.ID(); id {
	case arrow.UINT64:
		return order{keys: valuesOf[uint64]}, nil
	case arrow.FLOAT32, arrow.FLOAT64:
		return order{keys: floatKeys}, nil
	case arrow.DECIMAL128, arrow.DECIMAL256:
		return order{signedKeys, func(a, b cell) bool { return a.decimal().less(b.decimal()) }}, nil
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW, arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return order{prefixKeys, func(a, b cell) bool { return a.text() < b.text() }}, nil
	case arrow.BOOL, arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION:
		return order{keys: signedKeys}, nil
	default:
		if arrow.IsInteger(id) {
			return order{keys: signedKeys}, nil
		}
		return order{}, fault.New(fault.InvalidType, "a column of %s has no order, so no min or max", dtype)
	}
}

func signedKeys(b *batch) []uint64 {
	values, _ := b.narrow()
	for i, value := range values {
		b.scratch[i] = uint64(value) ^ signBit
	}
	return b.scratch
}

func floatKeys(b *batch) []uint64 {
	for i, value := range b.floats() {
		bits := math.Float64bits(value)
		b.scratch[i] = bits ^ (uint64(int64(bits)>>63) | signBit)
	}
	return b.scratch
}

func prefixKeys(b *batch) []uint64 {
	for i, parent := range b.parents {
		// A null's view may point anywhere, so skipped children are not read.
		if parent != link.NoParent {
			var prefix [8]byte
			copy(prefix[:], cell{b.chunk, b.at + i}.text())
			b.scratch[i] = binary.BigEndian.Uint64(prefix[:])
		}
	}
	return b.scratch
}

func (c cell) decimal() wide {
	each := decimalWords(c.chunk.DataType())
	return wideOf(mem.Cast[uint64](column.Buffer(c.chunk, 1))[each*(c.chunk.Data().Offset()+c.at):][:each]...)
}

// text returns the bytes of a string or binary value without a copy.
func (c cell) text() string {
	switch chunk := c.chunk.(type) {
	case *array.String:
		return chunk.Value(c.at)
	case *array.LargeString:
		return chunk.Value(c.at)
	case *array.StringView:
		return chunk.Value(c.at)
	default:
		value := chunk.(interface{ Value(int) []byte }).Value(c.at)
		return unsafe.String(unsafe.SliceData(value), len(value))
	}
}
