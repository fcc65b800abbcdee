package keymap

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
)

func ascending(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Data, b.Data))
}

func keysOf(d *Domain) []Key { return sequence(d.Len(), func(i int) Key { return d.Key(uint32(i)) }) }

func checkIntern(t *testing.T, r *rand.Rand, kind Kind, sources, targets []Key) {
	ctx, rankOf := testContext(t), map[Key]uint32{}
	for _, key := range slices.Concat(sources, targets) {
		rankOf[key] = NoRow
	}
	delete(rankOf, Key{})
	want := slices.SortedFunc(maps.Keys(rankOf), ascending)
	for rank, key := range want {
		rankOf[key] = uint32(rank)
	}
	rankOf[Key{}] = NoRow

	columns := list(columnOf(r, kind, sources), columnOf(r, kind, targets))
	d, ranks, err := Intern(ctx, columns...)
	require.NoError(t, err)
	d, err = DomainFromSections(ctx, d.Sections())
	require.NoError(t, err)
	require.True(t, slices.Equal(want, keysOf(d)))
	for i, keys := range [][]Key{sources, targets} {
		require.True(t, slices.EqualFunc(keys, ranks[i], func(key Key, rank uint32) bool { return rankOf[key] == rank }))
	}
	numbers, err := d.Lookup(ctx, columns[1])
	require.NoError(t, err)
	require.True(t, slices.Equal(ranks[1], numbers))
	for _, key := range targets[:min(len(targets), 50)] {
		number, _ := d.Find(key)
		require.Equal(t, rankOf[key], number)
	}
}

func TestInternAgreesWithSorting(t *testing.T) {
	for seed, p := range patterns {
		t.Run(p.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 4))
			for _, n := range []int{0, 1, 30, 700, 3000} {
				checkIntern(t, r, p.key(0).Kind, draw(r, n, n, p.key, 0.1), draw(r, r.IntN(40), n+1, p.key, 0.1))
			}
		})
	}
}

func TestInternOnSeveralWorkers(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, p := range []int{1, 5, 8} {
		key := patterns[p].key
		checkIntern(t, r, key(0).Kind, draw(r, 8*taskRows, 25_000, key, 0.01), draw(r, 100, 25_000, key, 0))
	}
}

func TestInternSurvivesAWrongGuessOfTheRange(t *testing.T) {
	for _, outlier := range []int64{5, -9000, 900_000, byteMarks + 5, 1 << 40} {
		ids := make([]int64, 40*taskRows)
		for i := range ids {
			ids[i] = int64(i % 100)
		}
		ids[3*blockRows] = outlier
		d, ranks, err := Intern(testContext(t), of(ids...))
		require.NoError(t, err)
		require.Equal(t, 100+one(outlier != 5), d.Len())
		require.True(t, slices.EqualFunc(ids, ranks[0], func(id int64, rank uint32) bool { return d.Key(rank).Number == id }))
	}
}

func TestSortingManyKeysCanBeCancelled(t *testing.T) {
	r, keys := rand.New(rand.NewPCG(8, 8)), &keyList{words: make([]uint64, 2*strideSize+5)}
	for i := range keys.words {
		keys.words[i] = r.Uint64()
	}
	entries, err := sortKeys(t.Context(), keys, scale{unsigned: true})
	require.NoError(t, err)
	require.True(t, slices.IsSortedFunc(entries, func(a, b entry) int { return cmp.Compare(keys.words[a.number], keys.words[b.number]) }))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	slices.Reverse(entries)
	s := sorter{keys, entries, make([]entry, len(entries))}
	require.Empty(t, s.split(ctx, run{0, len(entries), 0}, nil, make([]uint32, 1<<radixBits+1)))
}

func TestInternSortsLongSharedPrefixes(t *testing.T) {
	r, prefix := rand.New(rand.NewPCG(6, 6)), strings.Repeat("x", 20_000)
	checkIntern(t, r, KindText, sequence(60, func(i int) Key { return Text(prefix[i%9:] + fmt.Sprint(i%7)) }), nil)
}

func TestInternFindsACommonType(t *testing.T) {
	seconds := &arrow.TimestampType{Unit: arrow.Second}
	for _, c := range []struct {
		columns []*arrow.Chunked
		dtype   string
		want    []Key
	}{
		{list(of[int8](3, -4), of[int8](3)), "int8", []Key{Int(-4), Int(3)}},
		{list(of[uint16](65535), of[uint16](1)), "uint16", []Key{Int(1), Int(65535)}},
		{list(of[int8](-4), of[uint64](3), of(7.0)), "int64", []Key{Int(-4), Int(3), Int(7)}},
		{list(of[uint64](math.MaxUint64), of[int8](4)), "uint64", []Key{Int(4), Uint(math.MaxUint64)}},
		{
			list(typed[int32](arrow.FixedWidthTypes.Date32, 1), typed[int64](seconds, 5)),
			"timestamp[s]", []Key{Time(5, time.Second), Time(86400, time.Second)},
		},
	} {
		d, _, err := Intern(t.Context(), c.columns...)
		require.NoError(t, err)
		require.Equal(t, c.dtype, d.Array().DataType().String())
		require.Equal(t, c.want, keysOf(d))
	}
	_, _, err := Intern(t.Context(), of[uint64](math.MaxUint64), of[int8](-1))
	require.ErrorIs(t, err, fault.Overflow)
	_, _, err = Intern(t.Context(), of[int64](1), typed[int64](seconds, 1))
	require.ErrorIs(t, err, fault.InvalidType)
}

func TestSubsetAndFind(t *testing.T) {
	d, _, err := Intern(t.Context(), of[int64](90, -1, 50, 7))
	require.NoError(t, err)
	d, err = d.Subset(t.Context(), []uint32{0, 2})
	require.NoError(t, err)
	require.Equal(t, []Key{Int(-1), Int(50)}, keysOf(d))
	for _, absent := range []Key{{}, Int(7), Uint(math.MaxUint64), Text("50"), Time(50, Day)} {
		_, found := d.Find(absent)
		require.False(t, found, absent)
	}
}

func FuzzDomainFromSections(f *testing.F) {
	f.Add("u", []byte{0, 0, 0, 0, 1, 0, 0, 0, 3, 0, 0, 0}, []byte("abc"))
	f.Add("s", []byte{255, 255, 3, 0}, []byte{})
	f.Add("vu", []byte{0, 0, 0, 0}, []byte{})
	f.Add("n", []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, format string, values, data []byte) {
		d, err := DomainFromSections(context.Background(), [][]byte{[]byte(format), slices.Clone(values), data})
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		for i, key := range keysOf(d) {
			number, _ := d.Find(key)
			require.Equal(t, uint32(i), number)
		}
	})
}
