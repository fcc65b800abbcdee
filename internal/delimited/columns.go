package delimited

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// errFound ends a parallel search early.
var errFound = errors.New("found")

// texts is one chunk of a column of strings.
type texts struct {
	*array.String
	offsets []int32
	data    []byte
}

func chunksOf(columns []*arrow.Chunked) ([]texts, error) {
	var chunks []texts
	for _, c := range columns {
		if c.DataType().ID() != arrow.STRING {
			return nil, fault.New(fault.InvalidType, "expected a column of strings, got %s", c.DataType())
		}
		for _, chunk := range c.Chunks() {
			strings := chunk.(*array.String)
			chunks = append(chunks, texts{strings, strings.ValueOffsets(), column.Buffer(chunk, 2)})
		}
	}
	return chunks, nil
}

// search reports whether found holds for any of n chunks.
func search(ctx context.Context, n int, found func(chunk int) bool) (bool, error) {
	err := par.Try(ctx, n, 1, func(_, chunk, _ int) error {
		if found(chunk) {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// Untidy reports whether Tidy might have changed a column of strings that was
// read without it, as a value is padded, spans lines or starts like a comment,
// or whether a value is not UTF-8.
func Untidy(ctx context.Context, values *arrow.Chunked, separator byte) (bool, error) {
	chunks, err := chunksOf([]*arrow.Chunked{values})
	if err != nil {
		return false, err
	}
	suspects := "\n\r"
	if separator == Blanks {
		suspects += "\t"
	}
	return search(ctx, len(chunks), func(k int) bool {
		c := chunks[k]
		for _, suspect := range []byte(suspects) {
			if bytes.IndexByte(c.ValueBytes(), suspect) >= 0 {
				return true
			}
		}
		data, start := c.data, c.offsets[0]
		for _, end := range c.offsets[1:] {
			// As signed bytes, those that are not ASCII come before the blanks.
			if end > start && (int8(data[start]) <= '%' || int8(data[end-1]) <= ' ') {
				if v := data[start:end]; isPadded(v) || isRemark(v) || !utf8.RuneStart(v[0]) {
					return true
				}
			}
			start = end
		}
		return !utf8.Valid(c.ValueBytes())
	})
}

func isPadded(v []byte) bool {
	return v[0] <= ' ' || v[len(v)-1] <= ' ' || bytes.HasPrefix(v, noBreakSpace) || bytes.HasSuffix(v, noBreakSpace)
}

// Integers returns columns of strings as int64, or all as uint64 if that takes
// it, one after the other in one array. It returns nil unless every value would
// be written back as it stands, which 007, +7, -0 and 0x7 would not. Under a
// null stands 0.
func Integers(ctx context.Context, columns []*arrow.Chunked) (arrow.Array, error) {
	chunks, err := chunksOf(columns)
	if err != nil {
		return nil, err
	}
	starts := make([]int, len(chunks)+1)
	for k, c := range chunks {
		starts[k+1] = starts[k] + c.Len()
	}
	out := mem.Raw[uint64](mem.Of(ctx), starts[len(chunks)])
	var seen atomic.Uint32
	failed, err := search(ctx, len(chunks), func(k int) bool {
		found := chunks[k].parse(out[starts[k]:starts[k+1]])
		seen.Or(found)
		return found&other != 0
	})
	switch {
	case failed || err != nil || seen.Load() == negative|unsigned:
		return nil, err
	case seen.Load() == unsigned:
		return column.Of(out), nil
	default:
		return column.Of(mem.Cast[int64](mem.Bytes(out))), nil
	}
}

// What parsing can meet beside the integers from 0 to 2⁶³-1.
const (
	negative = 1 << iota
	unsigned
	other
)

func (c texts) parse(out []uint64) (seen uint32) {
	for i := range out {
		start, end := int(c.offsets[i]), int(c.offsets[i+1])
		if n := end - start; uint(n-1) < 8 && start+8 <= len(c.data) {
			if value, ok := shortInteger(c.data[start:start+8], n); ok {
				out[i] = value
				continue
			}
		}
		if c.IsNull(i) {
			out[i] = 0
			continue
		}
		value, kind := integer(c.data[start:end])
		if out[i], seen = value, seen|kind; kind == other {
			break
		}
	}
	return seen
}

// shortInteger reads the first n of eight bytes as digits, all at once.
func shortInteger(eight []byte, n int) (value uint64, ok bool) {
	const each = 0x0101010101010101
	digits := binary.LittleEndian.Uint64(eight) ^ '0'*each
	leadingZero := byte(digits) == 0 && n > 1
	digits <<= (64 - 8*n) & 63
	ok = (digits|(digits+6*each))&(0xf0*each) == 0 && !leadingZero
	digits = (digits*10 + digits>>8) & 0x00ff00ff00ff00ff
	digits = (digits*100 + digits>>16) & 0x0000ffff0000ffff
	return (digits*10000 + digits>>32) & 0xffffffff, ok
}

func integer(text []byte) (value uint64, kind uint32) {
	digits, minus := bytes.CutPrefix(text, []byte("-"))
	if len(digits) == 0 || digits[0] == '0' && len(text) > 1 {
		return 0, other
	}
	for _, c := range digits {
		digit := uint64(c - '0')
		if digit > 9 || value >= math.MaxUint64/10 && value > (math.MaxUint64-digit)/10 {
			return 0, other
		}
		value = value*10 + digit
	}
	switch {
	case minus && value > 1<<63:
		return 0, other
	case minus:
		return -value, negative
	case value > math.MaxInt64:
		return value, unsigned
	default:
		return value, 0
	}
}
