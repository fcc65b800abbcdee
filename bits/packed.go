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
	// Two values fit a word, and one step for both takes half the shifts.
	for ; len(values) >= 2; values = values[2:] {
		pair := uint64(values[0])&mask | uint64(values[1])&mask<<(width&63)
		pending |= pair << (held & 63)
		if held+2*width >= 64 {
			binary.LittleEndian.PutUint64(out, pending)
			out, pending = out[8:], pair>>1>>(^held&63)
		}
		held = (held + 2*width) % 64
	}
	var odd uint64
	if len(values) > 0 {
		odd = uint64(values[0]) & mask
	}
	var rest [16]byte
	binary.LittleEndian.PutUint64(rest[:], pending|odd<<held)
	binary.LittleEndian.PutUint64(rest[8:], odd>>(64-held))
	copy(out, rest[:])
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
	out = out[:len(indexes)]
	if accelerated {
		getEachBMI2(p.data, p.size, p.width, indexes, out)
		return
	}
	for i, index := range indexes {
		out[i] = p.Get(int(index))
	}
}

// Unpack sets out[i] to Get(first+i). The run must lie within the array.
func (p Packed) Unpack(first int, out []uint32) {
	if head := -first & 7; accelerated && p.width <= maxLaneWidth && len(out) >= head+8 {
		end := head + (len(out)-head)&^7
		p.unpackPlainly(first, out[:head])
		data := p.Bytes()[(first+head)*p.width/8:]
		unpackAVX2(data[:(end-head)*p.width/8+packedSlack], p.width, &laneLayouts[p.width], out[head:end])
		first, out = first+end, out[end:]
	}
	p.unpackPlainly(first, out)
}

func (p Packed) unpackPlainly(first int, out []uint32) {
	data, width, mask := p.data, uint(p.width), uint64(1)<<p.width-1
	position := uint(first) * width
	for i := range out {
		out[i] = valueAt(data, position, mask)
		position += width
	}
}

// maxLaneWidth is the widest value that four bytes hold at any bit offset.
const maxLaneWidth = 25

// laneLayout says how to move eight values into eight 32-bit lanes, given 16
// bytes from the first value on and 16 from the fifth on.
type laneLayout struct{ bytes, shifts [8]uint32 }

var laneLayouts = func() (layouts [maxLaneWidth + 1]laneLayout) {
	for width := range layouts {
		for lane := range 8 {
			firstByte := lane*width/8 - lane/4*(width/2)
			layouts[width].bytes[lane] = uint32(firstByte)*0x01010101 + 0x03020100
			layouts[width].shifts[lane] = uint32(lane * width % 8)
		}
	}
	return layouts
}()
