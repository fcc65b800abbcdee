package keymap

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// Integers returns a column of floats as the int64 keys that they count as.
func Integers(ctx context.Context, floats *arrow.Chunked) (arrow.Array, error) {
	if id := floats.DataType().ID(); id != arrow.FLOAT32 && id != arrow.FLOAT64 {
		return nil, fault.New(fault.InvalidType, "expected floats, got %s", floats.DataType())
	}
	words, validity := mem.Raw[uint64](mem.Of(ctx), floats.Len()), mem.Raw[byte](mem.Of(ctx), (floats.Len()+7)/8)
	err := newReader(floats, scale{kind: KindInteger}).scan(ctx, func(_ int, b *block) error {
		valid := validity[b.lo/8:][:(copy(words[b.lo:], b.words)+7)/8]
		for i := range valid {
			valid[i] = 0xff
		}
		for _, place := range b.nulls {
			valid[place>>3] &^= 1 << (place & 7)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return column.WithNulls(mem.Cast[int64](words), validity), nil
}

// makeIntegers turns a block of the bits of float64 values into integers.
func (r *reader) makeIntegers(b *block) error {
	digits := 53
	if r.id == arrow.FLOAT32 {
		digits = 24
	}
	const infinity = 0x7ff << 52
	words, limit := b.own(), math.Ldexp(1, digits)
	var nans uint
	for i, word := range words {
		// NaN may be any share of the rows, so it takes no branch.
		isNaN := uint(one(word&^signBit > infinity))
		b.pending[nans%blockRows] = uint16(i)
		nans += isNaN
		value := math.Float64frombits(word & (uint64(isNaN) - 1))
		if words[i] = uint64(int64(value)); float64(int64(value)) != value || math.Abs(value) >= limit {
			return fault.New(fault.InvalidValue, "row %d holds the float %v, but a float is a key or id only if it is a whole number below 2^%d; "+
				"read the column as integers or strings", b.lo+i, value, digits).With("row", b.lo+i).With("value", value)
		}
	}
	for _, place := range b.pending[:nans] {
		b.nulls = append(b.nulls, int32(place))
	}
	return nil
}
