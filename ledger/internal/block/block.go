package block

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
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
	data    []byte // the block, and at least its Slack
	heap    []byte
}

// column holds no pointer, since the collector would visit nine for each cached block.
type column struct {
	start, width      int // in the block's data
	base, scale, mask uint64
}

// at returns value i of a column.
func (b *Block) at(column, i int) uint64 {
	c := &b.columns[column]
	return c.base + c.scale*(binary.LittleEndian.Uint64(b.data[c.start+i*c.width:])&c.mask)
}

// Parse makes b the block at the start of data, which it keeps, and returns
// what follows. It reports false unless a whole block and its Slack are there.
func (b *Block) Parse(data []byte) (rest []byte, ok bool) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > maxRecords || len(data) < size+Slack {
		return nil, false
	}
	*b, data = Block{n: int(n), data: data}, data[size:]
	if n == 0 {
		return data, true
	}
	for c := range b.columns {
		if data, ok = b.columns[c].parse(data, b.n); !ok {
			return nil, false
		}
		b.columns[c].start = len(b.data) - len(data) - b.n*b.columns[c].width
	}
	heapSize := uint64(0)
	for i := 0; i < b.n && (i == 0 || b.columns[columnEnd].width > 0); i++ {
		if b.at(columnEnd, i) < heapSize {
			return nil, false
		}
		heapSize = b.at(columnEnd, i)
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
	return data[n*c.width:], true
}

// Len returns the number of records.
func (b *Block) Len() int { return b.n }

// Key returns the key of record i.
func (b *Block) Key(i int) Key {
	return Key{
		A: uint32(b.at(columnA, i)), B: uint32(b.at(columnB, i)), C: uint32(b.at(columnC, i)),
		Branch: uint32(b.at(columnBranch, i)), From: int64(b.at(columnFrom, i)), Stamp: int64(b.at(columnStamp, i)),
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
	if a := uint32(b.at(columnA, i)); a != key.A {
		return a < key.A
	}
	if key.B == math.MaxUint32 && key.From == math.MaxInt64 && key.C == math.MaxUint32 {
		return true // the end of an A, which most scans look for, needs no other column
	}
	if second := uint32(b.at(columnB, i)); second != key.B {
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
	d.offsets = append(d.offsets[:0], 0)
	if lo > 0 {
		d.offsets[0] = b.at(columnEnd, lo-1)
	}
	for i := lo; i < hi; i++ {
		d.offsets = append(d.offsets, b.at(columnEnd, i))
	}
	return Run{d.records, d.offsets, b.heap}
}

// decodeRecords starts from copies of the first record, since about half the
// columns of a block are constant.
func (b *Block) decodeRecords(records []Record, lo int) {
	first := &records[0]
	*first = Record{Key: b.Key(lo), To: Open, Value: b.at(columnValue, lo)}
	if len(records) > 1 {
		for filled := 1; filled < len(records); filled *= 2 {
			copy(records[filled:], records[:filled])
		}
		spread(b, columnA, lo, &first.A, len(records))
		spread(b, columnB, lo, &first.B, len(records))
		spread(b, columnC, lo, &first.C, len(records))
		spread(b, columnBranch, lo, &first.Branch, len(records))
		spread(b, columnFrom, lo, &first.From, len(records))
		spread(b, columnStamp, lo, &first.Stamp, len(records))
		spread(b, columnValue, lo, &first.Value, len(records))
	}
	if spans := &b.columns[columnSpan]; spans.width > 0 || spans.base != openSpan {
		for i := range records {
			if span := b.at(columnSpan, lo+i); span == emptySpan {
				records[i].To = records[i].From
			} else if span != openSpan {
				records[i].To = records[i].From + int64(span)
			}
		}
	}
}

// spread sets one field of n records in a row to the values of a column from lo
// on, unless it is constant. It checks the bounds once.
func spread[T uint32 | int64 | uint64](b *Block, column, lo int, field *T, n int) {
	c := &b.columns[column]
	if c.width == 0 {
		return
	}
	data := unsafe.Pointer(&b.data[c.start+lo*c.width : c.start+(lo+n-1)*c.width+Slack][0])
	width, base, scale, mask := c.width, c.base, c.scale, c.mask
	for i := range n {
		word := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(data, i*width))[:])
		*(*T)(unsafe.Add(unsafe.Pointer(field), i*int(unsafe.Sizeof(Record{})))) = T(base + scale*(word&mask))
	}
}
