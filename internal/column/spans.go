package column

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
)

// Locator finds the rows of a column in its chunks.
type Locator struct {
	Chunks []arrow.Array // none is empty
	starts []int         // the first row of each chunk, then the length
}

// Locate returns the locator of a column.
func Locate(column *arrow.Chunked) Locator {
	l := Locator{starts: []int{0}}
	for _, chunk := range column.Chunks() {
		if chunk.Len() > 0 {
			l.Chunks = append(l.Chunks, chunk)
			l.starts = append(l.starts, l.Len()+chunk.Len())
		}
	}
	return l
}

// Len returns the number of rows.
func (l Locator) Len() int { return l.starts[len(l.starts)-1] }

// Find returns the chunk that holds a row, and the row's place in it.
func (l Locator) Find(row int) (chunk, place int) {
	chunk, exact := slices.BinarySearch(l.starts, row)
	if !exact {
		chunk--
	}
	return chunk, row - l.starts[chunk]
}

// Span is the part [Lo, Hi) of one chunk, which stands At rows into a range.
type Span struct{ Chunk, Lo, Hi, At int }

// Spans cuts the rows [lo, hi) at the ends of chunks.
func (l Locator) Spans(lo, hi int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		chunk, place := l.Find(lo)
		for at := 0; at < hi-lo; chunk, place = chunk+1, 0 {
			n := min(l.starts[chunk+1]-l.starts[chunk]-place, hi-lo-at)
			if !yield(Span{chunk, place, place + n, at}) {
				return
			}
			at += n
		}
	}
}

// AppendNulls appends where the span's nulls stand in its range.
func (l Locator) AppendNulls(places []int32, span Span) []int32 {
	chunk := l.Chunks[span.Chunk]
	if chunk.NullN() == 0 {
		return places
	}
	const step = 56 // the bits that one load yields at any bit offset
	validity, first := Buffer(chunk, 0), chunk.Data().Offset()+span.Lo
	for done, n := 0, span.Hi-span.Lo; done < n; done += step {
		var word [8]byte // stays zero for the null type, which has no bitmap
		if validity != nil {
			copy(word[:], validity[(first+done)/8:])
		}
		nulls := ^binary.LittleEndian.Uint64(word[:]) >> ((first + done) % 8) & (1<<min(step, n-done) - 1)
		for ; nulls != 0; nulls &= nulls - 1 {
			places = append(places, int32(span.At+done+bits.TrailingZeros64(nulls)))
		}
	}
	return places
}
