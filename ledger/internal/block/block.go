package block

import (
	"encoding/binary"
	"math"
	"slices"
)

// The columns of a block, in their stored order.
const (
	columnA = iota
	columnB
	columnC
	columnBranch
	columnFrom
	columnStamp
	columnSpan // To - From, or one of the two marks below
	columnValue
	columnEnd // where the record's payload ends in the heap
	columns
)

const (
	openSpan  = 0
	emptySpan = math.MaxUint64

	// Slack is how many bytes must follow a block, so that any of its values
	// can be read as a whole word. Its container's checksum provides them.
	Slack = 8
	// maxRecords bounds what a block may claim; writers stay at Capacity.
	maxRecords = 1 << 12
)

// Block is a run as it is stored, searched and read in place:
//
//	uvarint  n, the number of records; nothing follows if it is 0
//	nine columns, each
//	  byte     width, 0 to 8
//	  varint   base
//	  uvarint  scale, unless width is 0
//	  n numbers of width bytes, little-endian; a value is base + scale × number
//	the payloads, end to end
type Block struct {
	n       int
	columns [columns]column
	heap    []byte
}

type column struct {
	data              []byte // runs on past the column's end
	width             int
	base, scale, mask uint64
}

func (c *column) at(i int) uint64 {
	return c.base + c.scale*(binary.LittleEndian.Uint64(c.data[i*c.width:])&c.mask)
}

// Parse makes b the block at the start of data, which it keeps, and returns
// what follows. It reports false unless a whole block and its Slack are there.
func (b *Block) Parse(data []byte) (rest []byte, ok bool) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > maxRecords || len(data) < size+Slack {
		return nil, false
	}
	*b, data = Block{n: int(n)}, data[size:]
	if n == 0 {
		return data, true
	}
	for c := range b.columns {
		if data, ok = b.columns[c].parse(data, b.n); !ok {
			return nil, false
		}
	}
	ends, heapSize := &b.columns[columnEnd], uint64(0)
	for i := 0; i < b.n && (i == 0 || ends.width > 0); i++ {
		if ends.at(i) < heapSize {
			return nil, false
		}
		heapSize = ends.at(i)
	}
	if heapSize > uint64(len(data)-Slack) {
		return nil, false
	}
	b.heap = data[:heapSize]
	return data[heapSize:], true
}

// parse is given, and leaves, at least Slack bytes.
func (c *column) parse(data []byte, n int) (rest []byte, ok bool) {
	base, size := binary.Varint(data[1:])
	if data[0] > 8 || size <= 0 {
		return nil, false
	}
	c.width, c.base, data = int(data[0]), uint64(base), data[1+size:]
	if c.width > 0 {
		if c.scale, size = binary.Uvarint(data); size <= 0 {
			return nil, false
		}
		c.mask, data = math.MaxUint64>>(64-8*c.width), data[size:]
	}
	if len(data) < n*c.width+Slack {
		return nil, false
	}
	c.data = data
	return data[n*c.width:], true
}

// Len returns the number of records.
func (b *Block) Len() int { return b.n }

// Key returns the key of record i.
func (b *Block) Key(i int) Key {
	c := &b.columns
	return Key{
		A: uint32(c[columnA].at(i)), B: uint32(c[columnB].at(i)), C: uint32(c[columnC].at(i)),
		Branch: uint32(c[columnBranch].at(i)), From: int64(c[columnFrom].at(i)), Stamp: int64(c[columnStamp].at(i)),
	}
}

// Search returns the position of the first record that is not below key. It
// gallops out from a guess, so a good one touches few cache lines.
func (b *Block) Search(guess int, key *Key) int {
	lo, hi := 0, b.n
	if guess = max(guess, 0); guess < hi && b.isBelow(guess, key) {
		lo = guess + 1
		for step := 1; lo+step <= hi; step *= 2 {
			if !b.isBelow(lo+step-1, key) {
				hi = lo + step - 1
				break
			}
			lo += step
		}
	} else {
		hi = min(guess, hi)
		for step := 1; hi-step >= 0; step *= 2 {
			if b.isBelow(hi-step, key) {
				lo = hi - step + 1
				break
			}
			hi -= step
		}
	}
	for lo < hi {
		if middle := (lo + hi) / 2; b.isBelow(middle, key) {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

func (b *Block) isBelow(i int, key *Key) bool {
	if a := uint32(b.columns[columnA].at(i)); a != key.A {
		return a < key.A
	}
	if key.B == math.MaxUint32 && key.From == math.MaxInt64 && key.C == math.MaxUint32 {
		return true // the end of an A, which most scans look for, needs no other column
	}
	if second := uint32(b.columns[columnB].at(i)); second != key.B {
		return second < key.B
	}
	found := b.Key(i)
	return found.Less(key)
}

// Decoder reads blocks. Its zero value is ready.
type Decoder struct {
	records []Record
	offsets []uint64
}

// Decode returns the records [lo, hi) of b, for reading until the next call.
// Their payloads are the block's own bytes, and last.
func (d *Decoder) Decode(b *Block, lo, hi int) Run {
	if lo >= hi {
		return Run{}
	}
	d.records = slices.Grow(d.records[:0], hi-lo)[:hi-lo]
	b.decodeRecords(d.records, lo)
	if len(b.heap) == 0 {
		return Run{Records: d.records}
	}
	ends := &b.columns[columnEnd]
	d.offsets = append(d.offsets[:0], 0)
	if lo > 0 {
		d.offsets[0] = ends.at(lo - 1)
	}
	for i := lo; i < hi; i++ {
		d.offsets = append(d.offsets, ends.at(i))
	}
	return Run{d.records, d.offsets, b.heap}
}

// decodeRecords starts from copies of the first record, since about half the
// columns of a block are constant.
func (b *Block) decodeRecords(records []Record, lo int) {
	first := Record{Key: b.Key(lo), To: Open, Value: b.columns[columnValue].at(lo)}
	for i := range records {
		records[i] = first
	}
	if c := b.columns[columnA]; c.width > 0 {
		for i := range records {
			records[i].A = uint32(c.at(lo + i))
		}
	}
	if c := b.columns[columnB]; c.width > 0 {
		for i := range records {
			records[i].B = uint32(c.at(lo + i))
		}
	}
	if c := b.columns[columnC]; c.width > 0 {
		for i := range records {
			records[i].C = uint32(c.at(lo + i))
		}
	}
	if c := b.columns[columnBranch]; c.width > 0 {
		for i := range records {
			records[i].Branch = uint32(c.at(lo + i))
		}
	}
	if c := b.columns[columnFrom]; c.width > 0 {
		for i := range records {
			records[i].From = int64(c.at(lo + i))
		}
	}
	if c := b.columns[columnStamp]; c.width > 0 {
		for i := range records {
			records[i].Stamp = int64(c.at(lo + i))
		}
	}
	if c := b.columns[columnValue]; c.width > 0 {
		for i := range records {
			records[i].Value = c.at(lo + i)
		}
	}
	if c := b.columns[columnSpan]; c.width > 0 || c.base != openSpan {
		for i := range records {
			if span := c.at(lo + i); span == emptySpan {
				records[i].To = records[i].From
			} else if span != openSpan {
				records[i].To = records[i].From + int64(span)
			}
		}
	}
}
