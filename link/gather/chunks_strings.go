package gather

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
)

func (s splice) strings(ctx context.Context, validity []byte) (arrow.Array, error) {
	chunks := make([]column.ByteStrings, len(s.Chunks))
	for i, chunk := range s.Chunks {
		chunks[i] = column.ByteStringsOf(chunk)
	}
	if _, views := s.dtype.(arrow.BinaryViewDataType); !views {
		return s.stringsBySpan(ctx, chunks, validity)
	}
	read := func(values [][]byte, lo int) [][]byte {
		for span := range s.spans(lo, lo+len(values)) {
			chunks[span.Chunk].Fill(values[span.At:][:span.Hi-span.Lo], span.Lo)
		}
		return values
	}
	measure := func(lo, hi int) (size int) {
		var values [BlockRows][]byte
		for _, value := range read(values[:hi-lo], lo) {
			size += len(value)
		}
		return size
	}
	return layOut(ctx, s.dtype, s.n, validity, measure, stringWriter[int32](read), stringWriter[int64](read))
}

// stringsBySpan copies the bytes of each span at once, which offsets allow.
func (s splice) stringsBySpan(ctx context.Context, chunks []column.ByteStrings, validity []byte) (arrow.Array, error) {
	measure := func(lo, hi int) (size int) {
		for span := range s.spans(lo, hi) {
			if chunk := &chunks[span.Chunk]; chunk.Wide != nil {
				size += int(chunk.Wide[span.Hi] - chunk.Wide[span.Lo])
			} else {
				size += int(chunk.Narrow[span.Hi] - chunk.Narrow[span.Lo])
			}
		}
		return size
	}
	return layOut(ctx, s.dtype, s.n, validity, measure, spanWriter[int32](s, chunks), spanWriter[int64](s, chunks))
}

func spanWriter[T offset](s splice, chunks []column.ByteStrings) func(int, []T, []byte, int) {
	return func(lo int, ends []T, data []byte, at int) {
		next := 0
		skipTo := func(place int) {
			for ; next < place; next++ {
				ends[next] = T(at)
			}
		}
		for span := range s.spans(lo, lo+len(ends)) {
			skipTo(span.At)
			if chunk := &chunks[span.Chunk]; chunk.Wide != nil {
				at = copyRun(ends[next:], data, at, chunk.Wide[span.Lo:span.Hi+1], chunk.Data)
			} else {
				at = copyRun(ends[next:], data, at, chunk.Narrow[span.Lo:span.Hi+1], chunk.Data)
			}
			next += span.Hi - span.Lo
		}
		skipTo(len(ends))
	}
}

// copyRun copies neighbouring strings to a place in data, and returns where they end.
func copyRun[Out, In offset](ends []Out, data []byte, at int, offsets []In, source []byte) int {
	shift := at - int(offsets[0])
	for i, end := range offsets[1:] {
		ends[i] = Out(int(end) + shift)
	}
	return at + copy(data[at:], source[offsets[0]:offsets[len(offsets)-1]])
}

func stringWriter[T offset](read func([][]byte, int) [][]byte) func(int, []T, []byte, int) {
	return func(lo int, ends []T, data []byte, at int) {
		for i, value := range read(make([][]byte, len(ends)), lo) {
			at += copy(data[at:], value)
			ends[i] = T(at)
		}
	}
}
