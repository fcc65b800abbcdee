package gather

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// fewRows is how many times shorter than a chunked column a gather must be for
// finding each row's chunk to beat joining the chunks.
const fewRows = 16

// blanks are the bits of NumPy's missing values, which let pandas use a result as it is.
var blanks = map[arrow.Type]uint64{
	arrow.FLOAT16: 0x7e00, arrow.FLOAT32: 0x7fc0 << 16, arrow.FLOAT64: 0x7ff8 << 48,
	arrow.TIMESTAMP: 1 << 63, arrow.DURATION: 1 << 63,
}

// output is one column in the making.
type output struct {
	dtype            arrow.DataType
	validity, values []byte
	steps            []func(*block)
	sourceBytes      int // that the steps read from
	// finish is set where the result needs a second pass over the rows.
	finish func(ctx context.Context, rows []uint32) (arrow.Array, error)
}

// newOutput prepares n values. present is the validity of a column without nulls.
func newOutput(ctx context.Context, scratch *mem.Arena, values *arrow.Chunked, n int, present []byte) (output, error) {
	arena := mem.Of(ctx)
	if values == nil {
		numbers := mem.Raw[uint32](arena, n)
		step := func(b *block) { copy(numbers[b.lo:], b.rows) }
		return output{dtype: arrow.PrimitiveTypes.Uint32, validity: present, values: mem.Bytes(numbers), steps: []func(*block){step}}, nil
	}
	out := output{dtype: values.DataType(), validity: present}
	_, fixed := out.dtype.(arrow.FixedWidthDataType)
	switch id := out.dtype.ID(); {
	case id == arrow.NULL:
		return out, nil
	case !fixed && !isVariable(out.dtype):
		return out, fault.New(fault.InvalidType, "a column of type %s cannot be gathered here", out.dtype)
	case id == arrow.DICTIONARY:
		out.finish = func(ctx context.Context, rows []uint32) (arrow.Array, error) { return takeCoded(ctx, values, rows) }
		return out, nil
	case needsJoining(values) && n < values.Len()/fewRows:
		out.finish = func(ctx context.Context, rows []uint32) (arrow.Array, error) { return takeFew(ctx, values, rows) }
		return out, nil
	}
	source, err := flatten(mem.With(ctx, scratch), values)
	if err != nil {
		return out, err
	}
	if source.NullN() > 0 {
		out.validity = mem.Raw[byte](arena, len(present))
		out.addBits(out.validity, source, 0)
	}
	if fixed {
		out.addFixed(arena, source, n)
	} else {
		validity := out.validity
		out.finish = func(ctx context.Context, rows []uint32) (arrow.Array, error) {
			return takeStrings(ctx, source, rows, validity)
		}
	}
	return out, nil
}

func (o *output) addBits(out []byte, source arrow.Array, buffer int) {
	bitmap, offset := column.Buffer(source, buffer), source.Data().Offset()
	o.steps = append(o.steps, func(b *block) { copyBits(b, out, bitmap, offset) })
}

func (o *output) addFixed(arena *mem.Arena, source arrow.Array, n int) {
	width := o.dtype.(arrow.FixedWidthDataType).BitWidth()
	out := mem.Raw[byte](arena, (n*width+7)/8)
	o.values, o.sourceBytes = out, source.Len()*width/8
	switch width {
	case 1:
		o.addBits(out, source, 1)
	case 8:
		addValues(o, source, uint8(blanks[o.dtype.ID()]))
	case 16:
		addValues(o, source, uint16(blanks[o.dtype.ID()]))
	case 32:
		addValues(o, source, uint32(blanks[o.dtype.ID()]))
	case 64:
		words, values, blank, copier := mem.Cast[uint64](out), column.Values[uint64](source), blanks[o.dtype.ID()], copyValues[uint64]
		if len(out) >= 2*cacheBytes {
			copier = streamValues
		}
		o.steps = append(o.steps, func(b *block) { copier(b, words, values, blank) })
	case 128:
		addValues(o, source, [16]byte{})
	default:
		values := column.Buffer(source, 1)[source.Data().Offset()*width/8:]
		o.steps = append(o.steps, func(b *block) { copyWide(b, out, values, width/8) })
	}
}

func addValues[T any](o *output, source arrow.Array, blank T) {
	out, values := mem.Cast[T](o.values), column.Values[T](source)
	o.steps = append(o.steps, func(b *block) { copyValues(b, out, values, blank) })
}

func (o *output) fill(b *block) {
	for _, step := range o.steps {
		step(b)
	}
}

func (o *output) array(ctx context.Context, rows Rows) (arrow.Array, error) {
	switch {
	case o.finish != nil:
		return o.finish(ctx, rows.list)
	case o.dtype.ID() == arrow.NULL:
		return array.NewNull(rows.Len), nil
	}
	return newArray(o.dtype, rows.Len, o.validity, o.values), nil
}

// newArray is column.New, less a validity bitmap that marks no null.
func newArray(dtype arrow.DataType, n int, buffers ...[]byte) arrow.Array {
	made := column.New(dtype, n, buffers...)
	if made.NullN() > 0 {
		return made
	}
	buffers[0] = nil
	return column.New(dtype, n, buffers...)
}

func takeCoded(ctx context.Context, values *arrow.Chunked, rows []uint32) (arrow.Array, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	coded, err := column.CodedOf(values)
	if err != nil {
		return nil, err
	}
	codes, err := Codes(mem.With(ctx, scratch), coded)
	if err != nil {
		return nil, err
	}
	taken, err := Columns(ctx, []*arrow.Chunked{coded.Values}, Rows{Len: len(rows), Read: func(out []uint32, lo int) error {
		for i, row := range rows[lo:][:len(out)] {
			if out[i] = NoRow; row != NoRow {
				out[i] = codes[row]
			}
		}
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return taken[0], nil
}
