package link

import (
	"context"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"macrame/bits"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// monotoneBody holds, for each parent in turn, a one for each of its children and
// then a zero. So a child's parent is the number of zeros before its one, and a
// parent's children end at the number of ones before its zero.
type monotoneBody struct{ runs *bits.Vector }

func isMonotone(ctx context.Context, rows []uint32, parents int) (bool, error) {
	// NoParent is above every row, so in sorted rows it could only come last.
	if parents == 0 || len(rows) > 0 && int(rows[len(rows)-1]) >= parents {
		return false, nil
	}
	var descends atomic.Bool
	err := par.For(ctx, len(rows), grain, func(_, lo, hi int) {
		if !descends.Load() && !ascends(rows[max(lo-1, 0):hi]) {
			descends.Store(true)
		}
	})
	return !descends.Load(), err
}

func ascends(rows []uint32) bool {
	for ; len(rows) > 4; rows = rows[4:] {
		if rows[0] > rows[1] || rows[1] > rows[2] || rows[2] > rows[3] || rows[3] > rows[4] {
			return false
		}
	}
	for i := 1; i < len(rows); i++ {
		if rows[i-1] > rows[i] {
			return false
		}
	}
	return true
}

func buildMonotone(ctx context.Context, rows []uint32, parents int) (*Link, error) {
	size := len(rows) + parents
	words := mem.Make[uint64](mem.Of(ctx), bits.WordsFor(size))
	if err := par.For(ctx, len(rows), grain, func(_, lo, hi int) { writeOnes(words, rows[lo:hi], lo) }); err != nil {
		return nil, err
	}
	runs, err := bits.NewVector(ctx, words, size)
	if err != nil {
		return nil, err
	}
	return newLink(ctx, len(rows), parents, len(rows), monotoneBody{runs}), nil
}

// writeOnes sets the bits of the children from first on. Its first and last
// word may be shared with the neighbouring blocks.
func writeOnes(words []uint64, rows []uint32, first int) {
	at, word := uint(first+int(rows[0]))/64, uint64(0)
	for i, parent := range rows {
		position := uint(first+i) + uint(parent)
		if position/64 != at {
			atomic.OrUint64(&words[at], word)
			at, word = position/64, 0
		}
		word |= 1 << (position % 64)
	}
	atomic.OrUint64(&words[at], word)
}

func (monotoneBody) form() Form                    { return Monotone }
func (m monotoneBody) parent(child int) uint32     { return m.runs.Others(bits.One, child) }
func (m monotoneBody) run(first int, out []uint32) { m.runs.OthersRun(bits.One, first, out) }
func (m monotoneBody) each(children, out []uint32) { m.runs.OthersEach(bits.One, children, out) }
func (m monotoneBody) buffer() []byte              { return mem.Bytes(m.runs.Words()) }
func (m monotoneBody) footprint() int              { return m.runs.Footprint() }

func (m monotoneBody) bounds(lo, hi int) Bounds {
	return Bounds{m.parent(lo * PartRows), m.parent(min(hi*PartRows, m.runs.Ones()) - 1)}
}

// childrenOf returns the children [first, end) of a parent.
func (m monotoneBody) childrenOf(parent int) (first, end int) {
	start := m.runs.Select(bits.Zero, parent-1) + 1
	return start - parent, m.runs.SelectFrom(bits.Zero, parent, start) - parent
}

// addChildren adds the runs of ascending parents to a set. Finding several starts in one
// call lets the processor overlap the searches.
func (m monotoneBody) addChildren(set RowSet, parents []uint32) {
	var firsts [64]uint32
	for some := range slices.Chunk(parents, len(firsts)) {
		for i, parent := range some {
			firsts[i] = parent - 1
		}
		m.runs.OthersEach(bits.Zero, firsts[:len(some)], firsts[:])
		if some[0] == 0 {
			firsts[0] = 0
		}
		for i, row := range some {
			first, parent := int(firsts[i]), int(row)
			set.addRange(first, m.runs.SelectFrom(bits.Zero, parent, first+parent)-parent)
		}
	}
}

// The payload counts the ones before every block, and before every superblock.
const (
	payloadBlockBits      = 512
	payloadSuperblockBits = 4096
)

func monotonePayloadSize(size int) int {
	return 8*par.Blocks(size, 64) + 4*par.Blocks(size, payloadSuperblockBits) + 2*par.Blocks(size, payloadBlockBits)
}

func (m monotoneBody) appendPayload(payload []byte) []byte {
	return m.appendRankCounts(append(payload, m.buffer()[:8*par.Blocks(m.runs.Len(), 64)]...))
}

func (m monotoneBody) appendRankCounts(payload []byte) []byte {
	for at := 0; at < m.runs.Len(); at += payloadSuperblockBits {
		payload = binary.LittleEndian.AppendUint32(payload, uint32(m.runs.Rank(at)))
	}
	for at := 0; at < m.runs.Len(); at += payloadBlockBits {
		payload = binary.LittleEndian.AppendUint16(payload, uint16(m.runs.Rank(at)-m.runs.Rank(at-at%payloadSuperblockBits)))
	}
	return payload
}

// restoreMonotone checks words, and keeps them.
func restoreMonotone(ctx context.Context, words []uint64, children, parents int) (*Link, error) {
	runs, err := bits.NewVector(ctx, words, children+parents)
	switch {
	case err != nil:
		return nil, asMalformed(err)
	case runs.Ones() != children:
		return nil, malformed("it has %d children, but bits for %d", children, runs.Ones())
	case parents == 0 || runs.Select(bits.Zero, parents-1) != runs.Len()-1:
		return nil, malformed("its bits do not end with the last parent")
	}
	return newLink(ctx, children, parents, children, monotoneBody{runs}), nil
}
