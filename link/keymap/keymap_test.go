package keymap

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

func testContext(t *testing.T) context.Context {
	arena := mem.NewArena()
	t.Cleanup(arena.Release)
	return par.WithWorkers(mem.With(t.Context(), arena), 3)
}

// model looks keys up in a Go map. Each side is a list of columns.
func model(parents, children [][]Key, duplicates Duplicates) (rows []uint32, nulls int) {
	tuple := func(columns [][]Key, row int) (key [3]Key, null bool) {
		for i, keys := range columns {
			key[i], null = keys[row], null || keys[row].Kind == KindNull
		}
		return key, null
	}
	index := map[[3]Key]uint32{}
	for row := range parents[0] {
		if key, null := tuple(parents, row); !null && (index[key] == 0 || duplicates == KeepLast) {
			index[key] = uint32(row + 1)
		}
	}
	rows = make([]uint32, len(children[0]))
	for row := range rows {
		key, null := tuple(children, row)
		rows[row], nulls = index[key]-1, nulls+one(null)
	}
	return rows, nulls
}

// check compares a map with the model, also after taking it apart.
func check(t *testing.T, r *rand.Rand, kinds []Kind, parents, children [][]Key, duplicates Duplicates) *KeyMap {
	ctx := testContext(t)
	var parentColumns, childColumns []*arrow.Chunked
	for i, kind := range kinds {
		parentColumns, childColumns = append(parentColumns, columnOf(r, kind, parents[i])), append(childColumns, columnOf(r, kind, children[i]))
	}
	built, err := Build(ctx, parentColumns, duplicates)
	require.NoError(t, err)
	restored, err := FromParts(ctx, built.Parts())
	require.NoError(t, err)
	want, wantNulls := model(parents, children, duplicates)
	for _, m := range []*KeyMap{built, restored} {
		rows, nulls, err := m.Lookup(ctx, childColumns)
		require.NoError(t, err)
		require.Equal(t, want, rows)
		require.Equal(t, wantNulls, nulls)
	}
	return built
}

func TestEveryFormAgreesWithAMap(t *testing.T) {
	for seed, p := range patterns {
		t.Run(p.name, func(t *testing.T) {
			r, kinds := rand.New(rand.NewPCG(uint64(seed), 0)), []Kind{p.key(0).Kind}
			for _, n := range []int{0, 1, 70, 1500, 17_000} {
				parents := [][]Key{sequence(n, p.key)}
				m := check(t, r, kinds, parents, [][]Key{draw(r, 1200, 2*n+9, p.key, 0.1)}, Refuse)
				if n > 1 {
					require.Equal(t, p.form, m.Form())
				}
				if n > 1500 {
					continue
				}
				for _, size := range []int{5, 3 * n} {
					sorted := draw(r, size, 2*n+9, p.key, 0)
					slices.SortFunc(sorted, func(a, b Key) int { return cmp.Compare(a.Number, b.Number) })
					check(t, r, kinds, parents, [][]Key{sorted}, Refuse)
					check(t, r, kinds, parents, [][]Key{append(sorted, Key{})}, Refuse)
				}
				for _, duplicates := range []Duplicates{KeepFirst, KeepLast} {
					check(t, r, kinds, [][]Key{draw(r, n, n/2+1, p.key, 0.2)}, [][]Key{draw(r, 900, n+1, p.key, 0.1)}, duplicates)
					check(t, r, kinds, [][]Key{draw(r, n, 5, p.key, 0)}, [][]Key{draw(r, 30, 9, p.key, 0)}, duplicates)
				}
			}
		})
	}
}

func TestCompositeKeysAgreeWithAMap(t *testing.T) {
	for seed := range 40 {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		var kinds []Kind
		var parents, children [][]Key
		for n := r.IntN(800); len(kinds) < 2+seed%2; {
			key := patterns[r.IntN(len(patterns))].key
			kinds = append(kinds, key(0).Kind)
			parents, children = append(parents, draw(r, n, 12, key, 0.05)), append(children, draw(r, 700, 13, key, 0.05))
		}
		require.Equal(t, Composite, check(t, r, kinds, parents, children, KeepFirst+Duplicates(r.IntN(2))).Form())
	}
}

func TestARepeatedKeyIsNamed(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, p := range patterns {
		keys := append(sequence(900, p.key), Key{}, Key{}, p.key(700), p.key(3), p.key(700))
		_, err := Build(t.Context(), list(columnOf(r, p.key(0).Kind, keys)), Refuse)
		require.ErrorIs(t, err, fault.DuplicateKey)
		require.Equal(t, map[string]any{"key": p.key(700).Value(), "rows": []int{700, 902, 904}}, err.(*fault.Error).Facts) //nolint:errorlint // not wrapped
	}
}

func typed[T arrow.NumericType](dtype arrow.DataType, values ...T) *arrow.Chunked {
	return column.Chunked(column.New(dtype, len(values), nil, mem.Bytes(values)))
}

func of[T arrow.NumericType](values ...T) *arrow.Chunked { return column.Chunked(column.Of(values)) }

func TestKeysCompareByValue(t *testing.T) {
	seconds, nanoseconds := &arrow.TimestampType{Unit: arrow.Second}, &arrow.TimestampType{Unit: arrow.Nanosecond}
	for _, c := range []struct {
		parent, child *arrow.Chunked
		want          []uint32
	}{
		{of[int64](-1, 1<<60), of[uint64](math.MaxUint64, 1<<60+1, 1<<60), []uint32{NoRow, NoRow, 1}},
		{of[uint64](math.MaxUint64, 5), of[int8](-1, 5), []uint32{NoRow, 1}},
		{of[uint8](255), of[int16](-1, 255), []uint32{NoRow, 0}},
		{of(math.NaN(), -3, 0), of[float32](-3, float32(math.NaN()), float32(math.Copysign(0, -1))), []uint32{1, NoRow, 2}},
		{typed[int64](seconds, -1, 1), typed[int64](nanoseconds, 1e9, 1e9+1, -1e9), []uint32{1, NoRow, 0}},
		{typed[int64](nanoseconds, 0), typed[int64](seconds, 1<<55, 0), []uint32{NoRow, 0}},
		{typed[int32](arrow.FixedWidthTypes.Date32, 2), typed[int64](seconds, 2*86400, 2*86400+1), []uint32{0, NoRow}},
	} {
		m, err := Build(t.Context(), list(c.parent), Refuse)
		require.NoError(t, err)
		rows, _, err := m.Lookup(t.Context(), list(c.child))
		require.NoError(t, err)
		require.Equal(t, c.want, rows, "%s in %s", c.child.DataType(), c.parent.DataType())
	}
	for _, inexact := range []*arrow.Chunked{of(1, 2.5), of(1, math.Inf(1)), of[float64](1, 1<<53), of[float32](1, 1<<24)} {
		_, err := Build(t.Context(), list(inexact), Refuse)
		require.ErrorContains(t, err, "row 1")
	}
}

func TestTextsWithOneFingerprintStayApart(t *testing.T) {
	s, out := newSet(nil, scale{kind: KindText}, 9), make([]uint32, 3)
	colliding := func(a, b, c string) *block {
		return &block{words: []uint64{inexact, inexact, inexact}, texts: [][]byte{[]byte(a), []byte(b), []byte(c)}, hashed: true}
	}
	s.add(colliding("the first", "the second", "the first"), out)
	require.Equal(t, []uint32{0, 1, 0}, out)
	s.find(colliding("the second", "the third", "the first"), out)
	require.Equal(t, []uint32{1, NoRow, 0}, out)
}

func TestRegularKeysSpreadOverTheTable(t *testing.T) {
	const n = 1 << 13
	for shift := range 51 {
		table, steps := newTable(nil, n), 0
		for i := range uint64(n) {
			table.put(i<<shift, 0, table.home(i<<shift))
		}
		for at, b := range table {
			for _, word := range b.words[:min(b.used, bucketSlots)] {
				steps += (at - table.home(word) + len(table)) % len(table)
			}
		}
		require.Less(t, steps, n/4, "stride 2^%d", shift) // random keys take about n/14
	}
}

func TestProbingAgreesWithThePortablePath(t *testing.T) {
	r, table := rand.New(rand.NewPCG(7, 7)), make(table, 100)
	for word := range uint64(400) {
		table.put(word, uint32(word), table.home(word))
	}
	for _, n := range []int{0, 1, 31, 32, 33, blockRows} {
		var ours, portable block
		words := make([]uint64, n)
		for i := 1; i < n; i++ {
			words[i] = r.Uint64N(800)
		}
		count := probeHomes(table, secrets[0], words, ours.homes[:], ours.numbers[:], ours.pending[:])
		want := probeHomesPortably(table, words, portable.homes[:], portable.numbers[:], portable.pending[:])
		require.Equal(t, portable.pending[:want], ours.pending[:count])
		require.Equal(t, portable.numbers, ours.numbers)
		require.Equal(t, portable.homes, ours.homes)
	}
}

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys")
	m, err := Build(t.Context(), list(of[int32](9, 4, 1<<30)), Refuse)
	require.NoError(t, err)
	require.NoError(t, m.Save(t.Context(), path))
	m, err = Load(t.Context(), path)
	require.NoError(t, err)
	rows, _, err := m.Lookup(t.Context(), list(of[int64](1<<30, 5, 9)))
	require.NoError(t, err)
	require.Equal(t, []uint32{2, NoRow, 0}, rows)
}

// FuzzFromParts replaces one section of a valid map. What is accepted must give
// only rows that exist.
func FuzzFromParts(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 3))
	var keys [][]*arrow.Chunked
	for _, p := range patterns {
		values := columnOf(r, p.key(0).Kind, sequence(40, p.key))
		keys = append(keys, list(values), list(values, values))
	}
	partsOf := func(which uint8) envelope.Parts {
		m, _ := Build(context.Background(), keys[int(which)%len(keys)], Refuse)
		return m.Parts()
	}
	for which := range uint8(len(keys)) {
		for i, section := range partsOf(which).Sections[:1+indexSections] {
			f.Add(which, uint8(i), section[:len(section)/2])
			f.Add(which+2, uint8(i), section)
		}
	}
	f.Fuzz(func(t *testing.T, which, section uint8, data []byte) {
		parts := partsOf(which)
		parts.Sections[int(section)%len(parts.Sections)] = slices.Clone(data)
		m, err := FromParts(t.Context(), parts)
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		if rows, _, err := m.Lookup(t.Context(), keys[int(which)%len(keys)]); err == nil {
			require.False(t, slices.ContainsFunc(rows, func(row uint32) bool { return int(row+1) > m.Rows() }))
		}
	})
}
