package aggregate

import (
	"math"
	"math/bits"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/decimal256"

	"macrame/internal/fault"
)

// wide is a two's complement integer, low word first, that holds the sum of 2³²
// of the widest decimals.
type wide [5]uint64

// wideOf extends the sign of a shorter integer.
func wideOf(words ...uint64) (w wide) {
	sign := uint64(int64(words[len(words)-1]) >> 63)
	for i := range w {
		if w[i] = sign; i < len(words) {
			w[i] = words[i]
		}
	}
	return w
}

func (w *wide) add(other wide) {
	var carry uint64
	for i := range w {
		w[i], carry = bits.Add64(w[i], other[i], carry)
	}
}

func (w wide) negated() wide {
	for i := range w {
		w[i] = ^w[i]
	}
	w.add(wide{1})
	return w
}

func (w wide) negative() bool { return int64(w[len(w)-1]) < 0 }

func (w wide) less(other wide) bool {
	w.add(other.negated())
	return w.negative()
}

func (w wide) float() (f float64) {
	sign := 1.0
	if w.negative() {
		w, sign = w.negated(), -1
	}
	for i := len(w) - 1; i >= 0; i-- {
		f = f*(1<<64) + float64(w[i])
	}
	return sign * f
}

func addWide(sums []wide, b *batch) error {
	var value func(i int) wide
	if id := b.chunk.DataType().ID(); arrow.IsDecimal(id) {
		words, each := b.decimals()
		value = func(i int) wide { return wideOf(words[each*i:][:each]...) }
	} else if integers := b.integers(); id == arrow.UINT64 {
		value = func(i int) wide { return wide{uint64(integers[i])} }
	} else {
		value = func(i int) wide { return wideOf(uint64(integers[i])) }
	}
	for i, parent := range b.parents {
		if slot := int(parent - b.base); slot < len(sums) {
			sums[slot].add(value(i))
		}
	}
	return nil
}

func mergeWide(into, from []wide) error {
	for i, sum := range from {
		into[i].add(sum)
	}
	return nil
}

// exactType is the type of an exact sum, with its range.
type exactType struct {
	dtype           arrow.DataType
	words           int
	least, greatest wide
}

func exactTypeOf(values arrow.DataType) (exactType, error) {
	signed := exactType{arrow.PrimitiveTypes.Int64, 1, wideOf(1 << 63), wide{math.MaxInt64}}
	switch t := values.(type) {
	case *arrow.Decimal128Type:
		most := decimal128.GetMaxValue(38)
		greatest := wide{most.LowBits(), uint64(most.HighBits())}
		return exactType{&arrow.Decimal128Type{Precision: 38, Scale: t.Scale}, 2, greatest.negated(), greatest}, nil
	case *arrow.Decimal256Type:
		most := decimal256.GetMaxValue(76).Array()
		greatest := wideOf(most[:]...)
		return exactType{&arrow.Decimal256Type{Precision: 76, Scale: t.Scale}, 4, greatest.negated(), greatest}, nil
	case *arrow.DurationType:
		signed.dtype = t
		return signed, nil
	}
	switch id := values.ID(); {
	case arrow.IsUnsignedInteger(id):
		return exactType{arrow.PrimitiveTypes.Uint64, 1, wide{}, wide{math.MaxUint64}}, nil
	case arrow.IsSignedInteger(id) || id == arrow.BOOL:
		return signed, nil
	}
	return exactType{}, fault.New(fault.InvalidType, "a column of %s has no sum or mean; they need numbers, booleans or durations", values)
}
