package bits

import (
	"context"
	"encoding/binary"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

// None stands for a missing value.
const None uint32 = math.MaxUint32

// packedSlack follows the values, so that the last can be read with a wide load.
const packedSlack = 32

// Packed is an array of integers of 1 to 32 bits. Value i takes the bits
// [i*width, (i+1)*width), least significant first. The largest value of the
// width is how None is stored, and reads back as None.
type Packed struct {
	data        []byte
	size, width int
}

// PackedBytes returns the bytes that size values take, without slack.
func PackedBytes(size, width int) int { return (size*width + 7) / 8 }

// NewPacked returns an array whose values are arbitrary until Pack sets them.
func NewPacked(ctx context.Context, size, width int) Packed {
	data := mem.Raw[byte](mem.Of(ctx), PackedBytes(size, width)+packedSlack)
	clear(data[len(data)-packedSlack:])
	return Packed{data, size, width}
}

// PackedOver returns the array whose Buffer is data, which it keeps.
func PackedOver(data []byte, size, width int) (Packed, error) {
	if width < 1 || width > 32 || size < 0 || size > 8*len(data) || len(data) != PackedBytes(size, width)+packedSlack {
		return Packed{}, fault.New(fault.InvalidValue, "%d bytes are not those of %d values of %d bits", len(data), size, width)
	}
	return Packed{data, size, width}, nil
}

// Len returns the number of values.
func (p Packed) Len() int { return p.size }

// Bytes returns the packed values.
func (p Packed) Bytes() []byte { return p.data[:len(p.data)-packedSlack] }

// Buffer returns the packed values and the slack behind them.
func (p Packed) Buffer() []byte { return p.data }

// Pack stores the low bits of values from index first on. first must be a
// multiple of 8, and so must the number of values unless they reach the end.
// Ranges that do not overlap can be packed at the same time.
func (p Packed) Pack(first int, values []uint32) {
	out := p.data[first*p.width/8 : PackedBytes(first+len(values), p.width)]
	width, mask := uint(p.width), uint64(1)<<p.width-1
	var pending uint64
	var held uint
	at := 0
	for _, value := range values {
		pending |= uint64(value) & mask << (held & 63)
		held += width
		if at+8 <= len(out) {
			binary.LittleEndian.PutUint64(out[at:], pending)
		} else {
			var last [8]byte
			binary.LittleEndian.PutUint64(last[:], pending)
			copy(out[at:], last[:])
		}
		at, pending, held = at+int(held/8), pending>>(held&56), held%8
	}
}

// Get returns value i, or None if i is past the end.
func (p Packed) Get(i int) uint32 {
	if uint(i) >= uint(p.size) {
		return None
	}
	return valueAt(p.data, uint(i*p.width), 1<<(p.width&63)-1)
}

func valueAt(data []byte, position uint, mask uint64) uint32 {
	at := position / 8
	value := binary.LittleEndian.Uint64(data[at:at+8]) >> (position % 8) & mask
	return uint32(value | (mask-value-1)>>32)
}

// GetEach sets out[i] to Get(indexes[i]). out may be indexes itself.
func (p Packed) GetEach(indexes, out []uint32) {
	data, size, width, mask := p.data, uint(p.size), uint(p.width), uint64(1)<<p.width-1
	out = out[:len(indexes)]
	for i, index := range indexes {
		value := None
		if uint(index) < size {
			value = valueAt(data, uint(index)*width, mask)
		}
		out[i] = value
	}
}

// Unpack sets out[i] to Get(first+i). The run must lie within the array.
func (p Packed) Unpack(first int, out []uint32) {
	data, width, mask := p.data, uint(p.width), uint64(1)<<p.width-1
	position := uint(first) * width
	for i := range out {
		out[i] = valueAt(data, position, mask)
		position += width
	}
}
