// Package keymap resolves keys to row numbers.
//
// A KeyMap finds the row of a key in a table, and Intern numbers the distinct
// ids of columns in ascending order. Keys are integers, text, binary, dates,
// timestamps or dictionaries of them, and compare by value whatever their width,
// sign, unit or encoding. Floats count as integers if all are whole and exact,
// NaN being null. Null matches nothing.
package keymap

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
)

// NoRow is the row of a key that is null or absent.
const NoRow = math.MaxUint32

// MaxRows is the most rows that a KeyMap, or ids that a Domain, can have.
const MaxRows = NoRow - 1

// Duplicates says what Build does with a key that repeats.
type Duplicates int

// The choices: fail with fault.DuplicateKey, or keep one of the key's rows.
const (
	Refuse Duplicates = iota
	KeepFirst
	KeepLast
)

// Form names the structure that Build chose by measuring the keys.
type Form string

// The forms.
const (
	Identity  Form = "identity"  // consecutive numbers: a subtraction
	Bitmap    Form = "bitmap"    // ascending numbers with gaps: a bitmap with ranks
	Direct    Form = "direct"    // close numbers in any order: a table of rows
	Sorted    Form = "sorted"    // ascending, sparse numbers: a merge if lookups are sorted too, else Hash
	Hash      Form = "hash"      // anything else
	Composite Form = "composite" // several columns, each in one of the forms above
)

// KeyMap maps the keys of a table to its rows. It is immutable, safe for
// concurrent use, and shares no memory with the columns it was built from.
type KeyMap struct {
	rows int
	// A composite key is resolved a column at a time. columns[i] gives the first
	// row with that column's value, and pairs[i-1] resolves that row together
	// with the row found for the columns before.
	columns, pairs []index
}

// Build returns the map of a key of one or more columns. A row with a null in
// any of them has no key.
func Build(ctx context.Context, columns []*arrow.Chunked, duplicates Duplicates) (*KeyMap, error) {
	rows, err := commonLength(columns)
	if err != nil {
		return nil, err
	}
	if rows > MaxRows {
		return nil, fault.New(fault.Limit, "the table has %d rows, and the limit is %d", rows, MaxRows)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	temporary := mem.With(ctx, scratch)
	m, plain := &KeyMap{rows: rows}, make([]*arrow.Chunked, len(columns))
	repeats := false
	for i, values := range columns {
		if _, err := scaleOf(values.DataType()); err != nil {
			return nil, err
		}
		if plain[i], err = gather.Decode(temporary, values); err != nil {
			return nil, err
		}
		keepLast := duplicates == KeepLast && i == len(columns)-1
		var x index
		if x, repeats, err = buildIndex(ctx, plain[i], keepLast && i == 0); err != nil {
			return nil, err
		}
		if m.columns = append(m.columns, x); i == 0 {
			continue
		}
		if x, repeats, err = m.buildPairs(ctx, plain[:i+1], keepLast); err != nil {
			return nil, err
		}
		m.pairs = append(m.pairs, x)
	}
	if repeats && duplicates == Refuse {
		return nil, m.duplicateError(temporary, plain)
	}
	return m, nil
}

// buildPairs indexes the last of the columns together with those before it.
func (m *KeyMap) buildPairs(ctx context.Context, columns []*arrow.Chunked, keepLast bool) (index, bool, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	temporary, last := mem.With(ctx, scratch), len(columns)-1
	before, _, err := (&KeyMap{m.rows, m.columns[:last], m.pairs}).Lookup(temporary, columns[:last])
	if err != nil {
		return index{}, false, err
	}
	own, _, err := (&KeyMap{m.rows, m.columns[last:], nil}).Lookup(temporary, columns[last:])
	if err != nil {
		return index{}, false, err
	}
	words, validity := mem.Raw[uint64](scratch, m.rows), mem.Make[byte](scratch, (m.rows+7)/8)
	err = par.For(ctx, m.rows, taskRows, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			words[i] = pair(before[i], own[i])
			validity[i/8] |= byte(one(before[i] != NoRow)&one(own[i] != NoRow)) << (i % 8)
		}
	})
	if err != nil {
		return index{}, false, err
	}
	return buildIndex(ctx, column.Chunked(column.WithNulls(words, validity)), keepLast)
}

// pair is never a key of an index if either half is NoRow.
func pair(before, own uint32) uint64 { return uint64(before)<<32 | uint64(own) }

// duplicateError names the earliest row whose key stands in a row before it.
func (m *KeyMap) duplicateError(ctx context.Context, columns []*arrow.Chunked) error {
	firsts, _, err := m.Lookup(ctx, columns)
	if err != nil {
		return err
	}
	second := 0
	for firsts[second] == NoRow || int(firsts[second]) == second {
		second++
	}
	const listed = 100
	var rows []int
	for row := 0; row < len(firsts) && len(rows) < listed; row++ {
		if firsts[row] == firsts[second] {
			rows = append(rows, row)
		}
	}
	names, values := make([]string, len(columns)), make([]any, len(columns))
	for i := range columns {
		key := keyAt(columns[i], second)
		names[i], values[i] = key.String(), key.Value()
	}
	name, value := names[0], values[0]
	if len(columns) > 1 {
		name, value = "("+strings.Join(names, ", ")+")", values
	}
	return fault.New(fault.DuplicateKey, `the parent key %s repeats, in rows %d and %d; drop the repeats, or pass duplicates="first" or "last"`, name, rows[0], second).
		With("key", value).With("rows", rows)
}

func commonLength(columns []*arrow.Chunked) (int, error) {
	if len(columns) == 0 {
		return 0, fault.New(fault.InvalidValue, "a key needs at least one column")
	}
	for _, values := range columns {
		if values.Len() != columns[0].Len() {
			return 0, fault.New(fault.InvalidValue, "the key columns differ in length: %d and %d", columns[0].Len(), values.Len())
		}
	}
	return columns[0].Len(), nil
}

// Rows returns the number of rows of the table, those without a key included.
func (m *KeyMap) Rows() int { return m.rows }

// Types names the type of each key column.
func (m *KeyMap) Types() []string {
	types := make([]string, len(m.columns))
	for i, x := range m.columns {
		types[i] = typeName(x.dtype)
	}
	return types
}

// Unbuilt returns how many keys the next lookup may first have to hash.
func (m *KeyMap) Unbuilt() (keys int) {
	for _, x := range slices.Concat(m.columns, m.pairs) {
		if x.hashed == nil {
			continue
		}
		if _, built := x.hashed.set.Peek(); !built {
			keys += x.hashed.len()
		}
	}
	return keys
}

// Form returns the structure behind the map.
func (m *KeyMap) Form() Form {
	if len(m.columns) > 1 {
		return Composite
	}
	return m.columns[0].form()
}

// Lookup returns the row of each key, NoRow if it has none, and how many of the
// keys are null.
func (m *KeyMap) Lookup(ctx context.Context, columns []*arrow.Chunked) (rows []uint32, nullKeys int, err error) {
	probe, err := m.Probe(ctx, columns)
	if err != nil {
		return nil, 0, err
	}
	defer probe.Close()
	rows = mem.Raw[uint32](mem.Of(ctx), probe.Len())
	err = par.Try(ctx, len(rows), taskRows, func(_, lo, hi int) error { return probe.Read(rows[lo:hi], lo) })
	return rows, probe.NullKeys(), err
}
