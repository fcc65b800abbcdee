package column

import (
	"math"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/fault"
)

// NoCode is the code of a null index.
const NoCode = math.MaxUint32

// Coded reads a dictionary column as row numbers of one column of values,
// though each chunk may have a dictionary of its own.
type Coded struct {
	Locator
	// Values are the dictionaries, end to end. One that neighbouring chunks
	// share stands there once.
	Values *arrow.Chunked

	index  arrow.Type
	bounds [][2]uint32 // where each chunk's dictionary starts in Values, and its length
}

// CodedOf borrows a dictionary column.
func CodedOf(column *arrow.Chunked) (*Coded, error) {
	dtype := column.DataType().(*arrow.DictionaryType)
	c := &Coded{Locator: Locate(column), index: dtype.IndexType.ID()}
	var dictionaries []arrow.Array
	var last arrow.ArrayData
	total := 0
	for _, chunk := range c.Chunks {
		values := chunk.Data().Dictionary()
		if last == nil || !sameMemory(last, values) {
			dictionaries, last, total = append(dictionaries, array.MakeFromData(values)), values, total+values.Len()
		}
		c.bounds = append(c.bounds, [2]uint32{uint32(total - values.Len()), uint32(values.Len())})
	}
	if total >= NoCode {
		return nil, fault.New(fault.Limit, "the dictionaries of a column hold %d values, and the limit is %d", total, NoCode-1)
	}
	c.Values = arrow.NewChunked(dtype.ValueType, dictionaries)
	return c, nil
}

func sameMemory(a, b arrow.ArrayData) bool {
	if a.Len() != b.Len() || a.Offset() != b.Offset() || len(a.Buffers()) != len(b.Buffers()) || a.DataType().ID() == arrow.DICTIONARY {
		return false
	}
	for i, x := range a.Buffers() {
		y := b.Buffers()[i]
		if (x == nil) != (y == nil) || x != nil && unsafe.SliceData(x.Bytes()) != unsafe.SliceData(y.Bytes()) {
			return false
		}
	}
	return true
}

// Read sets out to the codes of the rows from lo on. An index outside its
// dictionary, which only a null may hold, gives NoCode like any null.
func (c *Coded) Read(out []uint32, lo int) {
	const step = 1024
	var nulls [step]int32
	for ; len(out) > 0; out, lo = out[min(step, len(out)):], lo+step {
		for span := range c.Spans(lo, lo+min(step, len(out))) {
			chunk, into, bounds := c.Chunks[span.Chunk], out[span.At:], c.bounds[span.Chunk]
			switch c.index {
			case arrow.INT8, arrow.UINT8:
				rebase(into, Values[uint8](chunk)[span.Lo:span.Hi], bounds)
			case arrow.INT16, arrow.UINT16:
				rebase(into, Values[uint16](chunk)[span.Lo:span.Hi], bounds)
			case arrow.INT32, arrow.UINT32:
				rebase(into, Values[uint32](chunk)[span.Lo:span.Hi], bounds)
			default:
				rebase(into, Values[uint64](chunk)[span.Lo:span.Hi], bounds)
			}
			for _, place := range c.AppendNulls(nulls[:0], span) {
				out[place] = NoCode
			}
		}
	}
}

func rebase[T uint8 | uint16 | uint32 | uint64](out []uint32, indices []T, bounds [2]uint32) {
	out = out[:len(indices)]
	start, size := bounds[0], uint64(bounds[1])
	for i, index := range indices {
		code := start + uint32(index)
		if uint64(index) >= size {
			code = NoCode
		}
		out[i] = code
	}
}
