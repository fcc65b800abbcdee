package gather_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
)

func ExampleTake() {
	seats := column.Chunked(column.Of([]int64{55, 182, 20}))
	taken, _ := gather.Take(context.Background(), seats, []uint32{2, gather.NoRow, 0, 0})
	fmt.Println(taken)
	// Output: [20 (null) 55 55]
}

type sample struct {
	dtype arrow.DataType
	value func(*rand.Rand) string
}

func text(r *rand.Rand) string   { return strings.Repeat("ab", r.IntN(30)) + fmt.Sprint(r.IntN(9)) }
func number(r *rand.Rand) string { return fmt.Sprint(r.IntN(200) - 100) }

var samples = []sample{
	{arrow.PrimitiveTypes.Int8, number},
	{arrow.PrimitiveTypes.Int16, number},
	{arrow.PrimitiveTypes.Float32, number},
	{arrow.PrimitiveTypes.Int64, number},
	{&arrow.Decimal128Type{Precision: 9}, number},
	{&arrow.Decimal256Type{Precision: 9}, number},
	{arrow.FixedWidthTypes.Boolean, func(r *rand.Rand) string { return fmt.Sprint(r.IntN(2) == 0) }},
	{arrow.BinaryTypes.String, text},
	{arrow.BinaryTypes.LargeString, text},
	{arrow.BinaryTypes.StringView, text},
	{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: arrow.BinaryTypes.String}, text},
}

// build returns a column of sliced chunks, and its values as text.
func (s sample) build(t *testing.T, r *rand.Rand, chunks, size int, nulls float64) (*arrow.Chunked, []string) {
	var arrays []arrow.Array
	var values []string
	for range chunks {
		builder, skip := array.NewBuilder(memory.DefaultAllocator, s.dtype), r.IntN(11)
		for range skip + size {
			if r.Float64() < nulls {
				builder.AppendNull()
			} else {
				require.NoError(t, builder.AppendValueFromString(s.value(r)))
			}
		}
		chunk := array.NewSlice(builder.NewArray(), int64(skip), int64(skip+size))
		arrays, values = append(arrays, chunk), append(values, texts(chunk)...)
	}
	return arrow.NewChunked(s.dtype, arrays), values
}

func texts(values arrow.Array) []string {
	out := make([]string, values.Len())
	for i := range out {
		out[i] = values.ValueStr(i)
	}
	return out
}

func TestTakeAgreesWithIndexing(t *testing.T) {
	shapes := []struct {
		chunks, size, rows int
		nulls, missing     float64
	}{
		{1, 100, 0, 0, 0}, {0, 0, 9, 0, 1}, {1, 0, 9, 0, 1}, {1, 100, 17001, 0, 0}, {1, 100, 4100, 0.3, 0.3},
		{7, 33, 500, 0, 0.001}, {7, 33, 500, 0.3, 0.5}, {5, 200, 11, 0.3, 0.3}, {2, 1100, 2100, 0.1, 0},
	}
	for i, s := range samples {
		for _, shape := range shapes {
			r, arena := rand.New(rand.NewPCG(uint64(i), 1)), mem.NewArena()
			values, all := s.build(t, r, shape.chunks, shape.size, shape.nulls)
			rows, want := make([]uint32, shape.rows), make([]string, shape.rows)
			for k := range rows {
				if rows[k], want[k] = gather.NoRow, array.NullValueStr; r.Float64() >= shape.missing {
					rows[k] = uint32(r.IntN(len(all)))
					want[k] = all[rows[k]]
				}
			}
			taken, err := gather.Take(par.WithWorkers(mem.With(t.Context(), arena), 3), values, rows)
			require.NoError(t, err)
			require.Equal(t, want, texts(taken), "%s %+v", s.dtype, shape)
			arena.Release()
		}
	}
}

func TestWideTablesTakeSeveralPasses(t *testing.T) {
	columns := make([]*arrow.Chunked, 3)
	for k := range columns {
		values := make([]int64, 400_000)
		values[7] = int64(k + 1)
		columns[k] = column.Chunked(column.Of(values))
	}
	reads := 0
	taken, err := gather.Columns(t.Context(), columns, gather.Rows{Len: 2, Read: func(out []uint32, _ int) error {
		out[0], out[1], reads = gather.NoRow, 7, reads+1
		return nil
	}})
	require.NoError(t, err)
	require.Equal(t, "[[(null) 1] [(null) 2] [(null) 3]]", fmt.Sprint(taken))
	require.Equal(t, 1, reads)
}

func TestRowsPastTheEndAreRefused(t *testing.T) {
	for _, s := range samples {
		values, _ := s.build(t, rand.New(rand.NewPCG(1, 1)), 2, 40, 0)
		_, err := gather.Take(t.Context(), values, []uint32{gather.NoRow, 80})
		require.ErrorIs(t, err, fault.OutOfRange)
	}
	_, err := gather.Slice(t.Context(), []int{1}, []uint32{1})
	require.ErrorIs(t, err, fault.OutOfRange)
}

func TestRowNumbersInAndOut(t *testing.T) {
	given := column.WithNulls([]int16{4, -7, 0}, []byte{0b101})
	rows, err := gather.FromColumn(column.Chunked(given, given), gather.NoRow)
	require.NoError(t, err)
	numbers, err := gather.Numbers(t.Context(), rows)
	require.NoError(t, err)
	require.Equal(t, "[4 (null) 0 4 (null) 0]", numbers.String())

	rows, _ = gather.FromColumn(column.Chunked(column.Of([]int64{-1})), gather.NoRow)
	_, err = gather.Numbers(t.Context(), rows)
	require.ErrorIs(t, err, fault.OutOfRange)
}

func TestPlaces(t *testing.T) {
	r, rows, want := rand.New(rand.NewPCG(2, 2)), make([]uint32, 50_000), map[bool][]uint32{}
	for i := range rows {
		rows[i] = uint32(r.IntN(3) - 1)
		want[rows[i] != gather.NoRow] = append(want[rows[i] != gather.NoRow], uint32(i))
	}
	for present, places := range want {
		got, err := gather.Places(t.Context(), gather.List(rows), present)
		require.NoError(t, err)
		require.Equal(t, places, got)
	}
	places, found, err := gather.Present(t.Context(), gather.List(rows))
	require.NoError(t, err)
	require.Equal(t, want[true], places)
	require.Equal(t, slices.DeleteFunc(rows, func(row uint32) bool { return row == gather.NoRow }), found)
}

func TestLargeResultsAgreeWithThePortableLoop(t *testing.T) {
	r, values, rows := rand.New(rand.NewPCG(3, 3)), make([]int64, 1000), make([]uint32, 1<<20+3)
	for i := range values {
		values[i] = r.Int64()
	}
	for i := range rows {
		rows[i] = r.Uint32N(1000)
	}
	rows[5000] = gather.NoRow
	taken, err := gather.Take(t.Context(), column.Chunked(column.Of(values)), rows)
	require.NoError(t, err)
	want, err := gather.Slice(t.Context(), values, rows)
	require.NoError(t, err)
	require.True(t, slices.Equal(want, column.Values[int64](taken)))
}
