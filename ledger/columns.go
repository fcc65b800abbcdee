package ledger

import (
	"context"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/gather"
	"macrame/link/keymap"
)

// maxText bounds an id, a name, a title or a content.
const maxText = 256 << 20

func checkLength(name string, values *arrow.Chunked, rows int) error {
	if values.Len() != rows {
		return fault.New(fault.InvalidValue, "%s has %d rows, not %d", name, values.Len(), rows)
	}
	if rows > keymap.MaxRows {
		return fault.New(fault.Limit, "one write takes at most %d rows, not %d", keymap.MaxRows, rows)
	}
	return nil
}

// checkColumn accepts nil, and rows values of one of the types.
func checkColumn(name string, values *arrow.Chunked, rows int, types ...arrow.Type) error {
	if values == nil {
		return nil
	}
	if err := checkLength(name, values, rows); err != nil {
		return err
	}
	dtype := values.DataType()
	if coded, ok := dtype.(*arrow.DictionaryType); ok && types[0] == arrow.STRING {
		dtype = coded.ValueType
	}
	if stamps, ok := dtype.(*arrow.TimestampType); ok && stamps.Unit != arrow.Microsecond {
		return fault.New(fault.InvalidType, "%s must be in microseconds, not %s", name, stamps.Unit)
	}
	for _, allowed := range types {
		if dtype.ID() == allowed {
			return nil
		}
	}
	return fault.New(fault.InvalidType, "%s must hold %s values, not %s; cast it", name, strings.ToLower(types[0].String()), dtype).With("column", name)
}

var (
	textTypes   = []arrow.Type{arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW, arrow.NULL}
	binaryTypes = []arrow.Type{arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW}
)

// filled returns a column of 8-byte values with another in place of its nulls.
// It may borrow the column.
func filled[T int64 | float64](arena *mem.Arena, values *arrow.Chunked, null T) []T {
	if values == nil {
		return nil
	}
	if values.NullN() == 0 {
		return column.Flatten[T](arena, values)
	}
	out := mem.Raw[T](arena, values.Len())[:0]
	for _, chunk := range values.Chunks() {
		start := len(out)
		out = append(out, column.Values[T](chunk)...)
		for i := range chunk.Len() {
			if chunk.IsNull(i) {
				out[start+i] = null
			}
		}
	}
	return out
}

// cells reads a text or binary column. Its zero value is an absent column.
type cells struct {
	array arrow.Array
	texts column.ByteStrings
}

// takeCells returns the given rows of a column, which may be nil.
func takeCells(ctx context.Context, values *arrow.Chunked, rows []uint32) (c cells, err error) {
	if values == nil {
		return c, nil
	}
	if c.array, err = gather.Take(ctx, values, rows); err == nil && c.array.DataType().ID() != arrow.NULL {
		c.texts = column.ByteStringsOf(c.array)
	}
	return c, err
}

// at returns nil for null only.
func (c *cells) at(i int) []byte {
	if c.array == nil || c.array.DataType().ID() == arrow.NULL || c.array.IsNull(i) {
		return nil
	}
	if text := c.texts.At(i); text != nil {
		return text
	}
	return []byte{}
}
