package block

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// Capacity is the most records that are written to one block.
	Capacity = 256
	// payloadCapacity is the payload past which a block takes no more records.
	payloadCapacity = 16 << 10
)

// Fit returns how many records of run the next block should take, so that the
// run is cut into blocks of even size.
func Fit(run Run) int {
	blocks := max((run.Len()+Capacity-1)/Capacity, 1)
	n := (run.Len() + blocks - 1) / blocks
	for n > 1 && len(run.Offsets) > 0 && run.Offsets[n]-run.Offsets[0] > payloadCapacity {
		n = (n + 1) / 2
	}
	return n
}

// Encoder writes blocks. Its zero value is ready.
type Encoder struct{ values []uint64 }

// Append appends run as one block.
func (e *Encoder) Append(out []byte, run Run) []byte {
	n := run.Len()
	out = binary.AppendUvarint(out, uint64(n))
	if n == 0 {
		return out
	}
	e.values = slices.Grow(e.values[:0], columns*n)[:columns*n]
	column := func(c int) []uint64 { return e.values[c*n:][:n] }
	a, b, c, branch := column(columnA), column(columnB), column(columnC), column(columnBranch)
	from, stamp, span, value := column(columnFrom), column(columnStamp), column(columnSpan), column(columnValue)
	for i := range run.Records {
		r := &run.Records[i]
		a[i], b[i], c[i], branch[i] = uint64(r.A), uint64(r.B), uint64(r.C), uint64(r.Branch)
		from[i], stamp[i], span[i], value[i] = uint64(r.From), uint64(r.Stamp), spanOf(r), r.Value
	}
	var heap []byte
	if ends := column(columnEnd); len(run.Offsets) == 0 {
		clear(ends)
	} else {
		heap = run.Heap[run.Offsets[0]:run.Offsets[n]]
		for i := range ends {
			ends[i] = run.Offsets[i+1] - run.Offsets[0]
		}
	}
	for c := range columns {
		out = appendColumn(out, column(c))
	}
	return append(out, heap...)
}

func spanOf(r *Record) uint64 {
	switch r.To {
	case Open:
		return openSpan
	case r.From:
		return emptySpan
	}
	return uint64(r.To - r.From)
}

func appendColumn(out []byte, values []uint64) []byte {
	if isConstant(values) {
		return binary.AppendVarint(append(out, 0), int64(values[0]))
	}
	low, high := int64(values[0]), int64(values[0])
	for _, v := range values {
		low, high = min(low, int64(v)), max(high, int64(v))
	}
	base := uint64(low)
	scale := commonDivisor(values, base)
	width := (bits.Len64(uint64(high-low)/scale) + 7) / 8
	out = binary.AppendUvarint(binary.AppendVarint(append(out, byte(width)), low), scale)

	// Each value is written as eight bytes, and the next overwrites the excess.
	at, end := len(out), len(out)+width*len(values)
	out = slices.Grow(out, end+Slack-at)[:end+Slack]
	shift, inverse := exactDivision(scale)
	for _, v := range values {
		binary.LittleEndian.PutUint64(out[at:], (v-base)>>(shift&63)*inverse)
		at += width
	}
	return out[:end]
}

func isConstant(values []uint64) bool {
	first := values[0]
	for _, v := range values {
		if v != first {
			return false
		}
	}
	return true
}

// commonDivisor returns the greatest common divisor of the distances from
// base. It is what makes whole days, and whole numbers held in floats, small.
func commonDivisor(values []uint64, base uint64) (divisor uint64) {
	for _, v := range values {
		for rest := v - base; rest != 0; {
			if divisor == 0 {
				divisor = rest
			}
			if rest %= divisor; rest != 0 {
				divisor, rest = rest, divisor
			}
		}
		if divisor == 1 {
			break
		}
	}
	return divisor
}

// exactDivision returns what turns dividing a multiple of divisor into a shift
// and a multiplication. Each of Newton's steps doubles the inverse's good bits.
func exactDivision(divisor uint64) (shift int, inverse uint64) {
	shift = bits.TrailingZeros64(divisor)
	odd := divisor >> shift
	inverse = odd
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return shift, inverse
}
