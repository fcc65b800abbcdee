package gather

import "math/bits"

// block is a run of rows, checked once and then used for every column.
type block struct {
	lo int
	// rows holds row 0 in place of NoRow, so that copying needs no branch.
	rows []uint32
	// missing lists the places that held NoRow, and present has a zero bit there.
	missing []uint16
	present []byte

	buffer []uint32
}

func newBlock(size int) *block {
	return &block{buffer: make([]uint32, size), missing: make([]uint16, 0, size)}
}

// load reads the rows [lo, hi) of a column of the given length, and records in
// validity which of them exist.
func (b *block) load(rows Rows, lo, hi, length int, validity []byte) error {
	b.lo, b.rows, b.missing, b.present = lo, b.buffer[:hi-lo], b.missing[:0], validity[lo/8:(hi+7)/8]
	if rows.list != nil {
		b.rows = rows.list[lo:hi]
	}
	if rows.Read != nil {
		if err := rows.Read(b.rows, lo); err != nil {
			return err
		}
	}
	if allBelow(b.rows, uint32(length)) {
		b.present[0] = 0xff
		for done := 1; done < len(b.present); done *= 2 {
			copy(b.present[done:], b.present[:done])
		}
		return nil
	}
	return b.setAsideMissing(length)
}

func allBelow(rows []uint32, limit uint32) bool {
	for ; len(rows) >= 4; rows = rows[4:] {
		if rows[0] >= limit || rows[1] >= limit || rows[2] >= limit || rows[3] >= limit {
			return false
		}
	}
	for _, row := range rows {
		if row >= limit {
			return false
		}
	}
	return true
}

func (b *block) setAsideMissing(length int) error {
	given := b.rows
	b.rows = b.buffer[:len(given)]
	for at := 0; at < len(given); at += 64 {
		group := given[at:min(at+64, len(given))]
		safe := b.rows[at:][:len(group)]
		var absent uint64
		for i, row := range group {
			if int(row+1) > length { // NoRow wraps to zero
				return pastTheEnd(row, length)
			}
			absent = absent>>1 | isMissing(row)<<63
			safe[i] = row + uint32(isMissing(row))
		}
		absent >>= 64 - len(group)
		for i := range (len(group) + 7) / 8 {
			b.present[at/8+i] = ^byte(absent >> (8 * i))
		}
		for ; absent != 0; absent &= absent - 1 {
			b.missing = append(b.missing, uint16(at+bits.TrailingZeros64(absent)))
		}
	}
	return nil
}

// allMissing also covers an empty source, which has no row 0 to stand in.
func (b *block) allMissing() bool { return len(b.missing) == len(b.rows) }

// copyValues writes the block's values to their place in out, and blank for NoRow.
func copyValues[T any](b *block, out, values []T, blank T) {
	rows := b.rows
	out = out[b.lo:][:len(rows)]
	if !b.allMissing() {
		for i, row := range rows {
			out[i] = values[row]
		}
	}
	for _, place := range b.missing {
		out[place] = blank
	}
}

// streamValues is copyValues for a result that is too large to stay in the cache.
func streamValues(b *block, out, values []uint64, blank uint64) {
	if len(b.missing) > 0 || streamWords(out[b.lo:][:len(b.rows)], values, b.rows) < len(b.rows) {
		copyValues(b, out, values, blank)
	}
}

// copyBits is copyValues for a bitmap whose first row is at offset.
func copyBits(b *block, out, bitmap []byte, offset int) {
	out = out[b.lo/8:][:len(b.present)]
	if b.allMissing() {
		clear(out)
		return
	}
	for i := range out {
		var packed byte
		for k, row := range b.rows[8*i : min(8*i+8, len(b.rows))] {
			at := uint(offset) + uint(row)
			packed |= bitmap[at/8] >> (at % 8) & 1 << (k & 7)
		}
		out[i] = packed & b.present[i]
	}
}

// copyWide is copyValues for values of any width in bytes.
func copyWide(b *block, out, values []byte, width int) {
	out = out[b.lo*width:][:len(b.rows)*width]
	if !b.allMissing() {
		for i, row := range b.rows {
			copy(out[i*width:][:width], values[int(row)*width:])
		}
	}
	for _, place := range b.missing {
		clear(out[int(place)*width:][:width])
	}
}
