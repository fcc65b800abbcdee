package ledger

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/link/gather"
	"macrame/subgraph"
)

// PropertiesAttribute names the binary attribute that holds the properties of
// a graph's nodes, or edges. It is there only if one of them has any.
const PropertiesAttribute = "\x00properties"

// textColumn builds a text or binary array. Nulls at its end cost nothing.
type textColumn struct {
	arena    *mem.Arena
	offsets  []int64
	validity []byte
	data     []byte
}

// set gives a row its value, unless that is nil. Rows must ascend.
func (t *textColumn) set(row int, value []byte) {
	if value == nil {
		return
	}
	t.pad(row)
	t.data = mem.Append(t.arena, t.data, value...)
	t.offsets = append(t.offsets, int64(len(t.data)))
	bitutil.SetBit(t.validity, row)
}

// pad ends the rows before row, and leaves room for it.
func (t *textColumn) pad(row int) {
	t.offsets = mem.Grow(t.arena, t.offsets, row+2-len(t.offsets))
	for len(t.offsets) <= row {
		t.offsets = append(t.offsets, int64(len(t.data)))
	}
	for len(t.validity) <= row/8 {
		t.validity = append(t.validity, 0)
	}
}

// at returns the value of a row up to the last one set, empty for null.
func (t *textColumn) at(row int) []byte { return t.data[t.offsets[row]:t.offsets[row+1]] }

func (t *textColumn) reset() {
	t.offsets, t.validity, t.data = t.offsets[:0], t.validity[:0], t.data[:0]
}

func (t *textColumn) isEmpty() bool { return len(t.offsets) == 0 }

// array returns n rows as dtype, which is arrow's String or Binary, or as its
// large form.
func (t *textColumn) array(dtype arrow.DataType, n int) arrow.Array {
	if t.isEmpty() {
		return column.New(dtype, n, mem.Make[byte](t.arena, n/8+1), mem.Make[byte](t.arena, 4*(n+1)), nil)
	}
	t.pad(n)
	if len(t.data) > math.MaxInt32 {
		dtype, _ = gather.StringType(dtype, len(t.data))
		return column.New(dtype, n, t.validity, mem.Bytes(t.offsets), t.data)
	}
	narrow := mem.Raw[int32](t.arena, n+1)
	for i, offset := range t.offsets {
		narrow[i] = int32(offset)
	}
	return column.New(dtype, n, t.validity, mem.Bytes(narrow), t.data)
}

// setOptional is set for a column that a graph has only once a row needs it.
// It returns the cost of the row, and for the first value of the rows before.
func (t *textColumn) setOptional(row int, value []byte) (cost int) {
	if len(value) > 0 {
		if t.isEmpty() {
			cost = row * subgraph.TextBytes(0)
		}
		t.set(row, value)
	}
	if t.isEmpty() {
		return 0
	}
	return cost + subgraph.TextBytes(len(value))
}

func (t *textColumn) appendOptional(attributes []subgraph.Attribute, n int) []subgraph.Attribute {
	if t.isEmpty() {
		return attributes
	}
	return append(attributes, subgraph.Attribute{Name: PropertiesAttribute, Values: t.array(arrow.BinaryTypes.Binary, n)})
}
