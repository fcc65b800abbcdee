package link

import (
	"context"
	"encoding/binary"
	"math"
	mathbits "math/bits"
	"sync/atomic"

	"macrame/bits"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// packedBody holds the parent row of each child, and the bounds of each part.
type packedBody struct {
	rows  bits.Packed
	parts []Bounds
}

// widthFor returns the bits that hold every parent row and one value more.
func widthFor(parents int) int { return max(mathbits.Len(uint(parents)), 1) }

func buildPacked(ctx context.Context, rows []uint32, parents int) (*Link, error) {
	packed := bits.NewPacked(ctx, len(rows), widthFor(parents))
	return measureParts(ctx, packed, parents, func(first int, buffer []uint32) []uint32 {
		part := rows[first : first+len(buffer)]
		packed.Pack(first, part)
		return part
	})
}

// restorePacked checks rows, and keeps them.
func restorePacked(ctx context.Context, rows bits.Packed, parents int) (*Link, error) {
	l, err := measureParts(ctx, rows, parents, func(first int, buffer []uint32) []uint32 {
		rows.Unpack(first, buffer)
		return buffer
	})
	return l, asMalformed(err)
}

// measureParts makes a link of rows. partAt returns the part that starts at child
// first, in a buffer of its length or elsewhere.
func measureParts(ctx context.Context, rows bits.Packed, parents int, partAt func(first int, buffer []uint32) []uint32) (*Link, error) {
	parts := mem.Raw[Bounds](mem.Of(ctx), par.Blocks(rows.Len(), PartRows))
	var orphans atomic.Int64
	err := par.Try(ctx, rows.Len(), grain, func(_, lo, hi int) error {
		buffer := make([]uint32, min(PartRows, hi-lo))
		for first := lo; first < hi; first += PartRows {
			part := partAt(first, buffer[:min(PartRows, hi-first)])
			bounds, unlinked := measure(part)
			if !bounds.Empty() && int(bounds.Max) >= parents {
				return checkParents(part, first, parents)
			}
			parts[first/PartRows] = bounds
			orphans.Add(int64(unlinked))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newLink(ctx, rows.Len(), parents, rows.Len()-int(orphans.Load()), packedBody{rows, parts}), nil
}

func measure(rows []uint32) (bounds Bounds, orphans int) {
	least, beyond := NoParent, uint32(0)
	for _, row := range rows {
		next := uint64(row) + 1
		least, beyond, orphans = min(least, row), max(beyond, uint32(next)), orphans+int(next>>32)
	}
	return Bounds{least, beyond - 1}, orphans
}

func (packedBody) form() Form                    { return Packed }
func (p packedBody) parent(child int) uint32     { return p.rows.Get(child) }
func (p packedBody) run(first int, out []uint32) { p.rows.Unpack(first, out) }
func (p packedBody) each(children, out []uint32) { p.rows.GetEach(children, out) }
func (p packedBody) buffer() []byte              { return p.rows.Buffer() }
func (p packedBody) footprint() int              { return len(p.rows.Buffer()) + 8*len(p.parts) }

func (p packedBody) bounds(lo, hi int) Bounds {
	all := p.parts[lo]
	for _, part := range p.parts[lo+1 : hi] {
		all = all.Union(part)
	}
	return all
}

const payloadBoundsSize = 16

func packedPayloadSize(children, parents int) int {
	return payloadBoundsSize*par.Blocks(children, PartRows) + bits.PackedBytes(children, widthFor(parents))
}

func (p packedBody) appendPayload(payload []byte) []byte {
	return append(p.appendBounds(payload), p.rows.Bytes()...)
}

func (p packedBody) appendBounds(payload []byte) []byte {
	for _, part := range p.parts {
		least, greatest := uint64(part.Min), uint64(part.Max)
		if part.Empty() {
			least, greatest = math.MaxUint64, math.MaxUint64
		}
		payload = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(payload, least), greatest)
	}
	return payload
}
