package column

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/mem"
)

const (
	viewBytes   = arrow.ViewHeaderSizeBytes
	inlineBytes = 12
)

// ByteStrings reads a text or binary array of any layout. The capacity of each
// value runs on to the end of its buffer, so short ones can be loaded by words.
type ByteStrings struct {
	// Narrow or Wide holds the offsets into Data, in the layouts that have any.
	Narrow []int32
	Wide   []int64
	Data   []byte

	width   int // of fixed-size binary, whose values are in Data
	views   []byte
	buffers [][]byte
}

// ByteStringsOf borrows the values of chunk.
func ByteStringsOf(chunk arrow.Array) (s ByteStrings) {
	if chunk.Len() == 0 {
		return s
	}
	lo, hi := chunk.Data().Offset(), chunk.Data().Offset()+chunk.Len()
	switch dtype := chunk.DataType(); dtype.ID() {
	case arrow.STRING, arrow.BINARY:
		s.Narrow, s.Data = mem.Cast[int32](Buffer(chunk, 1))[lo:hi+1], Buffer(chunk, 2)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		s.Wide, s.Data = mem.Cast[int64](Buffer(chunk, 1))[lo:hi+1], Buffer(chunk, 2)
	case arrow.FIXED_SIZE_BINARY:
		s.width = dtype.(*arrow.FixedSizeBinaryType).ByteWidth
		s.Data = Buffer(chunk, 1)[lo*s.width:]
	default:
		s.views = Buffer(chunk, 1)[lo*viewBytes:]
		for i := 2; i < len(chunk.Data().Buffers()); i++ {
			s.buffers = append(s.buffers, Buffer(chunk, i))
		}
	}
	return s
}

// At returns value i. What stands under a null is arbitrary.
func (s *ByteStrings) At(i int) []byte {
	var value [1][]byte
	s.Fill(value[:], i)
	return value[0]
}

// Fill sets out to the values from lo on.
func (s *ByteStrings) Fill(out [][]byte, lo int) {
	switch {
	case s.Narrow != nil:
		cut(out, s.Narrow[lo:], s.Data)
	case s.Wide != nil:
		cut(out, s.Wide[lo:], s.Data)
	case s.views != nil:
		s.follow(out, s.views[lo*viewBytes:])
	default:
		for i := range out {
			out[i] = s.Data[(lo+i)*s.width:][:s.width]
		}
	}
}

func cut[T int32 | int64](out [][]byte, offsets []T, data []byte) {
	start := offsets[0]
	for i, end := range offsets[1 : len(out)+1] {
		out[i], start = data[start:end], end
	}
}

// follow leaves a value empty if its view leads nowhere, as one under a null may.
func (s *ByteStrings) follow(out [][]byte, views []byte) {
	for i := range out {
		view := views[i*viewBytes:][:viewBytes]
		size := int(binary.LittleEndian.Uint32(view))
		if size <= inlineBytes {
			out[i] = view[4 : 4+size]
			continue
		}
		buffer, start := int(binary.LittleEndian.Uint32(view[8:])), int(binary.LittleEndian.Uint32(view[12:]))
		if buffer < len(s.buffers) && start+size <= len(s.buffers[buffer]) {
			out[i] = s.buffers[buffer][start : start+size]
		} else {
			out[i] = nil
		}
	}
}
