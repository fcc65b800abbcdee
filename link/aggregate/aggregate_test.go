package aggregate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link"
)

var background = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shapes are links whose stripes meet in different ways.
func shapes(children int) map[string]*link.Link {
	random := rand.New(rand.NewPCG(1, 2))
	links := map[string]*link.Link{}
	for name, shape := range map[string]struct {
		parents int
		parent  func(child int) uint32
	}{
		"clustered":  {children/3 + 9, func(i int) uint32 { return uint32(i/6*2 + 1) }},
		"one hub":    {3, func(int) uint32 { return 1 }},
		"descending": {children/5 + 1, func(i int) uint32 { return uint32((children - i) / 5) }},
		"scattered":  {children / 30, func(int) uint32 { return random.Uint32N(uint32(children/30+1)) - 1 }},
		"orphans":    {5, func(int) uint32 { return link.NoParent }},
	} {
		rows := make([]uint32, children)
		for i := range rows {
			rows[i] = shape.parent(i)
		}
		links[name] = must(link.Build(background, rows, shape.parents))
	}
	return links
}

const manyChildren = 4*minStripeParts*link.PartRows + 77

func inChunks(whole arrow.Array, size int) *arrow.Chunked {
	var chunks []arrow.Array
	for at := 0; at < whole.Len(); at += size {
		chunks = append(chunks, array.NewSlice(whole, int64(at), int64(min(at+size, whole.Len()))))
	}
	return column.Chunked(chunks...)
}

func TestAgreesWithALoop(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values, validity := make([]int64, manyChildren), make([]byte, manyChildren/8+1)
	for i := range values {
		values[i] = random.Int64N(2000) - 1000
		bitutil.SetBitTo(validity, i, random.IntN(4) > 0)
	}
	ctx, data := par.WithWorkers(background, 3), inChunks(column.WithNulls(values, validity), 50_001)
	for name, l := range shapes(manyChildren) {
		groups := make([][]uint32, l.Parents())
		for child, parent := range must(l.Rows(ctx)) {
			if parent != link.NoParent && bitutil.BitIsSet(validity, child) {
				groups[parent] = append(groups[parent], uint32(child))
			}
		}
		counts, sums, means := must(Count(ctx, l, data)), column.Values[int64](must(Sum(ctx, l, data))), must(Mean(ctx, l, data)).(*array.Float64)
		var picks [4][]uint32
		for i, pick := range []func(context.Context, *link.Link, *arrow.Chunked) ([]uint32, error){FirstRows, LastRows, MinRows, MaxRows} {
			picks[i] = must(pick(ctx, l, data))
		}
		for parent, children := range groups {
			sum, want := int64(0), [4]uint32{link.NoParent, link.NoParent, link.NoParent, link.NoParent}
			for i, child := range children {
				if i == 0 {
					want = [4]uint32{child, child, child, child}
				}
				sum, want[1] = sum+values[child], child
				if values[child] <= values[want[2]] {
					want[2] = child
				}
				if values[child] >= values[want[3]] {
					want[3] = child
				}
			}
			got, n := [4]uint32{picks[0][parent], picks[1][parent], picks[2][parent], picks[3][parent]}, len(children)
			if got != want || counts[parent] != int64(n) || sums[parent] != sum || means.IsValid(parent) != (n > 0) ||
				n > 0 && means.Value(parent) != float64(sum)/float64(n) {
				t.Fatalf("%s, parent %d: rows %v for %v, count %d for %d, sum %d for %d, mean %s",
					name, parent, got, want, counts[parent], n, sums[parent], sum, means.ValueStr(parent))
			}
		}
	}
}

func TestFloatSumsDependOnNeitherWorkersNorChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	values := make([]float64, manyChildren)
	for i := range values {
		values[i] = random.NormFloat64() * math.Pow10(random.IntN(12))
	}
	for name, l := range shapes(manyChildren) {
		alone := must(Sum(par.WithWorkers(background, 1), l, column.Chunked(column.Of(values))))
		together := must(Sum(par.WithWorkers(background, 5), l, inChunks(column.Of(values), 999)))
		require.True(t, slices.Equal(column.Values[uint64](alone), column.Values[uint64](together)), name)
	}
}

func TestOnlyTheFinalSumMustFit(t *testing.T) {
	hub, values := shapes(manyChildren)["one hub"], make([]int64, manyChildren)
	values[0], values[manyChildren/2] = math.MaxInt64, 5 // in different stripes
	_, err := Sum(background, hub, column.Chunked(column.Of(values)))
	require.ErrorIs(t, err, fault.Overflow)
	require.ErrorContains(t, err, "parent row 1")

	values[manyChildren-1] = -6
	sums := must(Sum(background, hub, column.Chunked(column.Of(values))))
	require.Equal(t, []int64{0, math.MaxInt64 - 1, 0}, column.Values[int64](sums))
}

func TestStripesKeepTotalsInProportion(t *testing.T) {
	for name, l := range shapes(manyChildren) {
		stripes, totals := planStripes(l)
		require.LessOrEqual(t, totals, l.Parents()+l.Children()/8, name)
		if l.Linked() > 0 {
			require.Len(t, stripes, 4, name)
		}
	}
}

func ExampleSum() {
	ctx := context.Background()
	l, _ := link.Build(ctx, []uint32{0, 0, link.NoParent, 2}, 3)
	sums, _ := Sum(ctx, l, column.Chunked(column.Of([]float64{1.5, 2, 4, 8})))
	fmt.Println(sums)
	// Output: [3.5 0 8]
}

func BenchmarkSum(b *testing.B) {
	const children = 6_000_000
	values, links := column.Chunked(column.Of(slices.Repeat([]float64{1}, children))), shapes(children)
	for _, name := range []string{"clustered", "scattered"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				arena := mem.NewArena()
				must(Sum(mem.With(background, arena), links[name], values))
				arena.Release()
			}
		})
	}
}
