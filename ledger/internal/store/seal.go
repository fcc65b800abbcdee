package store

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

const checksumSize = 8

// seal appends a checksum of out[start:]. The seed stands for the row's key,
// so that a sound row in the wrong place is refused too.
func seal(out []byte, start int, seed uint64) []byte {
	return binary.LittleEndian.AppendUint64(out, xxh3.HashSeed(out[start:], seed))
}

// isSealed reports whether data is at least least bytes and their checksum.
func isSealed(data []byte, least int, seed uint64) bool {
	body := len(data) - checksumSize
	return body >= least && xxh3.HashSeed(data[:body], seed) == binary.LittleEndian.Uint64(data[body:])
}

const headSize = 32

func (h *Head) append(out []byte) []byte {
	out = binary.LittleEndian.AppendUint64(out, uint64(h.Stamp))
	out = binary.LittleEndian.AppendUint64(out, h.Edges)
	for _, count := range [...]uint32{h.Nodes, h.Types, h.Branches, h.IDKind} {
		out = binary.LittleEndian.AppendUint32(out, count)
	}
	return out
}

func readHead(data []byte) Head {
	le := binary.LittleEndian
	return Head{int64(le.Uint64(data)), le.Uint64(data[8:]), le.Uint32(data[16:]), le.Uint32(data[20:]), le.Uint32(data[24:]), le.Uint32(data[28:])}
}
