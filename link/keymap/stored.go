package keymap

import (
	"context"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/envelope"
	"macrame/internal/mem"
)

// StoredKind names a saved KeyMap in its envelope.
const StoredKind = "KeyMap"

// Section 0 is the number of rows. Then come indexSections for each key column,
// and for each pair that a composite key has:
//
//	0  the Arrow format string of the column's type
//	1  three u64: the form's place in storedForms, the first key, the number of keys
//	2  bitmap: cells; sorted, hash: 64-bit keys, or 64-bit offsets into section 3
//	3  the bytes of text keys
//	4  direct: the row of each value; hash: the row of each key, unless those are 0, 1, …
const (
	storedVersion = 1
	indexSections = 5
)

var storedForms = []Form{Identity, Bitmap, Direct, Sorted, Hash}

// Parts returns the map as flat buffers, without a copy.
func (m *KeyMap) Parts() envelope.Parts {
	sections := [][]byte{mem.Bytes([]uint64{uint64(m.rows)})}
	for _, x := range slices.Concat(m.columns, m.pairs) {
		sections = append(sections, x.sections()...)
	}
	return envelope.Parts{Kind: StoredKind, Version: storedVersion, Sections: sections}
}

// Bytes returns the memory that the map holds, with any hash table built so far.
func (m *KeyMap) Bytes() (size int) {
	for _, x := range slices.Concat(m.columns, m.pairs) {
		for _, section := range x.sections()[2:] {
			size += len(section)
		}
		if x.hashed == nil {
			continue
		}
		if s, built := x.hashed.set.Peek(); built {
			size += len(mem.Bytes(s.table))
		}
	}
	return size
}

// Save writes the map to a file, replacing any old one atomically.
func (m *KeyMap) Save(ctx context.Context, path string) error { return m.Parts().Save(ctx, path) }

// Load opens a file that Save wrote.
func Load(ctx context.Context, path string) (*KeyMap, error) {
	parts, err := envelope.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return FromParts(ctx, parts)
}

func (x index) sections() [][]byte {
	format, _ := column.Format(x.dtype)
	header := []uint64{uint64(slices.Index(storedForms, x.form())), 0, 0}
	sections := [][]byte{[]byte(format), mem.Bytes(header), nil, nil, nil}
	switch dense := x.dense.(type) {
	case identity:
		header[1], header[2] = dense.first, dense.n
	case bitmap:
		header[1], sections[2] = dense.first, mem.Bytes(dense.cells)
	case direct:
		header[1], sections[4] = dense.first, mem.Bytes(dense.rows)
	default:
		sections[2], sections[3], sections[4] = mem.Bytes(x.hashed.words), x.hashed.data, mem.Bytes(x.hashed.rows)
		if x.scale.isBytes() {
			sections[2] = mem.Bytes(x.hashed.offsets)
		}
	}
	return sections
}

// FromParts checks what Parts returned, and keeps it.
func FromParts(ctx context.Context, parts envelope.Parts) (*KeyMap, error) {
	columns := max((len(parts.Sections)/indexSections+1)/2, 1)
	if err := parts.Expect(StoredKind, storedVersion, 1+(2*columns-1)*indexSections); err != nil {
		return nil, err
	}
	rows := mem.Cast[uint64](parts.Sections[0])
	if len(rows) != 1 || rows[0] > MaxRows {
		return nil, envelope.Damaged("a KeyMap has no valid count of rows")
	}
	var indexes []index
	for sections := range slices.Chunk(parts.Sections[1:], indexSections) {
		x, err := restoreIndex(ctx, sections, int(rows[0]))
		if err != nil {
			return nil, err
		}
		if len(indexes) >= columns && x.dtype.ID() != arrow.UINT64 {
			return nil, envelope.Damaged("a composite key has pairs of type %s", x.dtype)
		}
		indexes = append(indexes, x)
	}
	return &KeyMap{int(rows[0]), indexes[:columns], indexes[columns:]}, nil
}

func restoreIndex(ctx context.Context, sections [][]byte, rows int) (x index, err error) {
	if x.dtype, x.scale, err = storedType(string(sections[0])); err != nil {
		return x, err
	}
	header := mem.Cast[uint64](sections[1])
	if len(header) != 3 || header[0] >= uint64(len(storedForms)) {
		return x, envelope.Damaged("a KeyMap has an unknown form")
	}
	form, first, table := storedForms[header[0]], header[1], mem.Cast[uint32](sections[4])
	valid := form == Hash || !x.scale.isBytes()
	switch form {
	case Identity:
		x.dense, valid = identity{first, header[2]}, valid && header[2] <= uint64(rows)
	case Bitmap:
		ranks := bitmap{first, mem.Cast[cell](sections[2])}
		x.dense, valid = ranks, valid && ranks.valid(rows)
	case Direct:
		x.dense, valid = direct{first, table}, valid && len(table) > 0 && table[len(table)-1] == NoRow
	default:
		x.hashed = &hashed{rows: table, sorted: form == Sorted, arena: mem.Of(ctx)}
		if x.scale.isBytes() {
			x.hashed.offsets, x.hashed.data = mem.Cast[int64](sections[2]), sections[3]
			valid = valid && validOffsets[int64](sections[2], sections[3])
		} else {
			x.hashed.words = mem.Cast[uint64](sections[2])
		}
		valid = valid && x.hashed.len() <= rows && (table == nil || form == Hash && len(table) == x.hashed.len())
	}
	if !valid || slices.ContainsFunc(table, func(row uint32) bool { return int(row+1) > rows }) {
		return x, envelope.Damaged("a KeyMap in the %s form contradicts its %d rows", form, rows)
	}
	return x, ctx.Err()
}

func (x bitmap) valid(rows int) bool {
	keys := 0
	for _, c := range x.cells {
		if int(c.before) != keys {
			return false
		}
		keys += bits.OnesCount32(c.present)
	}
	return len(x.cells) > 0 && x.cells[len(x.cells)-1].present == 0 && keys <= rows
}
