package aggregate

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link"
)

// batchRows keeps a batch's parents and values in the first-level cache.
const batchRows = 1024

// batch is consecutive children within one chunk.
type batch struct {
	// parents has link.NoParent for each child to skip. Less base, that is past
	// the end of any totals, so one comparison skips it and checks the index.
	parents []uint32
	base    uint32
	first   int      // child row
	cell             // its value
	scratch []uint64 // as long as parents
}

// source reads a link and a column of its children side by side.
type source struct {
	link   *link.Link
	values column.Locator // without chunks where only the children count
}

func newSource(l *link.Link, values *arrow.Chunked) (source, error) {
	if values == nil {
		return source{link: l}, nil
	}
	if values.Len() != l.Children() {
		return source{}, fault.New(fault.InvalidValue, "the column has %d rows, but the link has %d children", values.Len(), l.Children())
	}
	if id := values.DataType().ID(); id == arrow.DICTIONARY || id == arrow.FLOAT16 || id == arrow.RUN_END_ENCODED || arrow.IsUnion(id) {
		return source{}, fault.New(fault.InvalidType, "cast the column of %s to a plain type to aggregate it", values.DataType())
	}
	return source{l, column.Locate(values)}, nil
}

// cell is one value of a column.
type cell struct {
	chunk arrow.Array
	at    int
}

func (s source) cell(row int) cell {
	chunk, at := s.values.Find(row)
	return cell{s.values.Chunks[chunk], at}
}

func (s source) batches(ctx context.Context, of stripe, visit func(*batch) error) error {
	size := min(batchRows, of.end-of.first)
	b := &batch{parents: make([]uint32, size), scratch: make([]uint64, size), base: uint32(of.base)}
	for b.first = of.first; b.first < of.end; b.first += size {
		size = min(batchRows, of.end-b.first)
		if len(s.values.Chunks) > 0 {
			b.cell = s.cell(b.first)
			size = min(size, b.chunk.Len()-b.at)
		}
		b.parents, b.scratch = b.parents[:size], b.scratch[:size]
		if err := s.link.ForwardRun(ctx, b.first, b.parents); err != nil {
			return err
		}
		if b.chunk != nil {
			b.skipNulls()
		}
		if err := visit(b); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) skipNulls() {
	switch nulls := b.chunk.NullN(); {
	case nulls == b.chunk.Len():
		for i := range b.parents {
			b.parents[i] = link.NoParent
		}
	case nulls > 0:
		validity, offset := b.chunk.NullBitmapBytes(), uint(b.chunk.Data().Offset()+b.at)
		for i := range b.parents {
			at := offset + uint(i)
			b.parents[i] |= uint32(validity[at/8]>>(at%8)&1) - 1
		}
	}
}

func (b *batch) skipNaN() {
	switch b.chunk.DataType().ID() {
	case arrow.FLOAT32:
		skipNaN(b.parents, valuesOf[float32](b))
	case arrow.FLOAT64:
		skipNaN(b.parents, valuesOf[float64](b))
	}
}

func skipNaN[T float32 | float64](parents []uint32, values []T) {
	for i, value := range values {
		if value != value {
			parents[i] = link.NoParent
		}
	}
}

func valuesOf[T any](b *batch) []T { return column.Values[T](b.chunk)[b.at:][:len(b.parents)] }

// floats returns the values of a floating-point column.
func (b *batch) floats() []float64 {
	if b.chunk.DataType().ID() == arrow.FLOAT32 {
		return widen[float32, float64](b)
	}
	return valuesOf[float64](b)
}

// integers returns the values of a column of integers, times or booleans. Those
// of a uint64 column keep their bits.
func (b *batch) integers() []int64 {
	switch b.chunk.DataType().ID() {
	case arrow.BOOL:
		out, values, offset := mem.Cast[int64](b.scratch), column.Buffer(b.chunk, 1), b.chunk.Data().Offset()+b.at
		for i := range out {
			var bit int64
			if bitutil.BitIsSet(values, offset+i) {
				bit = 1
			}
			out[i] = bit
		}
		return out
	case arrow.INT8:
		return widen[int8, int64](b)
	case arrow.INT16:
		return widen[int16, int64](b)
	case arrow.INT32, arrow.DATE32, arrow.TIME32:
		return widen[int32, int64](b)
	case arrow.UINT8:
		return widen[uint8, int64](b)
	case arrow.UINT16:
		return widen[uint16, int64](b)
	case arrow.UINT32:
		return widen[uint32, int64](b)
	default:
		return valuesOf[int64](b)
	}
}

func widen[From arrow.IntType | arrow.UintType | float32, To int64 | float64](b *batch) []To {
	out := mem.Cast[To](b.scratch)
	for i, value := range valuesOf[From](b) {
		out[i] = To(value)
	}
	return out
}

// decimals returns the words of a decimal column's values, low first, and how
// many each has.
func (b *batch) decimals() (words []uint64, each int) {
	each = decimalWords(b.chunk.DataType())
	return mem.Cast[uint64](column.Buffer(b.chunk, 1))[each*(b.chunk.Data().Offset()+b.at):][:each*len(b.parents)], each
}

func decimalWords(dtype arrow.DataType) int { return dtype.(arrow.FixedWidthDataType).Bytes() / 8 }

// narrow returns the values of any exact type as int64, and whether all fit.
func (b *batch) narrow() (values []int64, exact bool) {
	id := b.chunk.DataType().ID()
	if arrow.IsDecimal(id) {
		return b.narrowDecimals()
	}
	values = b.integers()
	return values, id != arrow.UINT64 || slices.Min(values) >= 0
}

// narrowDecimals clamps the unscaled values to int64.
func (b *batch) narrowDecimals() (values []int64, exact bool) {
	words, each := b.decimals()
	values, exact = mem.Cast[int64](b.scratch), true
	for i := range values {
		low, top := int64(words[each*i]), int64(words[each*i+each-1])
		sign := uint64(low >> 63)
		if uint64(top) != sign || each == 4 && (words[4*i+1] != sign || words[4*i+2] != sign) {
			low, exact = top>>63^(1<<63-1), false
		}
		values[i] = low
	}
	return values, exact
}
