// Package record strings byte slices together, each behind its length as a uvarint.
package record

import (
	"encoding/binary"
	"iter"
)

// PieceBytes is about how much of a long sequence of records is handled at a time.
const PieceBytes = 1 << 20

// Append appends one record.
func Append(data, content []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(content))), content...)
}

// Cut returns the content of the first record of data, and the record's size.
func Cut(data []byte) (content []byte, size int) {
	length, header := int(data[0]), 1
	if length >= 0x80 {
		long, n := binary.Uvarint(data)
		length, header = int(long), n
	}
	size = header + length
	return data[header:size:size], size
}

// Size is the size of the first record of untrusted data, or 0 if it is not
// one that Append would write.
func Size(data []byte) int {
	length, header := binary.Uvarint(data)
	if header <= 0 || length > uint64(len(data)-header) || header > 1 && data[header-1] == 0 {
		return 0
	}
	return header + int(length)
}

// All yields the content of each record of data.
func All(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(data) > 0 {
			content, size := Cut(data)
			if data = data[size:]; !yield(content) {
				return
			}
		}
	}
}
