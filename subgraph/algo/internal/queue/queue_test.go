package queue

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHeapSorts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var heap Heap
	var want, got []Entry
	for range 3000 {
		e := Entry{random.Uint64N(9), random.Uint32(), random.Uint32N(3)}
		want = append(want, e)
		heap.Push(e)
	}
	slices.SortFunc(want, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Tie, b.Tie), cmp.Compare(a.Node, b.Node))
	})
	for heap.Len() > 0 {
		got = append(got, heap.Pop())
	}
	require.Equal(t, want, got)
}

func TestBucketsLoseNothingAndKeepTheirOrder(t *testing.T) {
	buckets, random := NewBuckets(nil), rand.New(rand.NewPCG(2, 2))
	for _, width := range []float64{0, 5e-324, 1e-7, 1e-4, 0.01, 1e308} {
		buckets.Reset(width)
		const count = 80_000 // more than a window takes in at once
		keys := []uint64{math.Float64bits(math.Inf(1)), math.Float64bits(math.MaxFloat64)}
		for len(keys) < count {
			keys = append(keys, math.Float64bits(100+float64(random.IntN(1000))/1000))
		}
		for node, key := range keys {
			buckets.Push([]Entry{{Key: key, Node: uint32(node)}})
		}
		var got []uint64
		passed, slack := uint64(0), width
		for batch := buckets.Next(); len(batch) > 0; batch = buckets.Next() {
			for _, e := range batch {
				if e.Key < passed || len(got) > 0 && math.Float64frombits(e.Key)+slack < math.Float64frombits(got[len(got)-1]) {
					t.Fatalf("at width %v, %v comes too late", width, math.Float64frombits(e.Key))
				}
				got = append(got, e.Key)
			}
			if probe := keys[random.IntN(count)]; buckets.Passed(probe) {
				passed = max(passed, probe)
			}
			if len(got) > count*9/10 && slack > 0 {
				buckets.MakeExact()
				slack = 0
				slices.Sort(got)
				slices.Reverse(got)
			}
		}
		slices.Sort(got)
		slices.Sort(keys)
		require.True(t, slices.Equal(keys, got), "width %v", width)
	}
}

func TestNodesGivesTheSmallest(t *testing.T) {
	for _, n := range []int{0, 1, 64, 65, 4097, 300_000} {
		nodes := NewNodes(nil, n)
		var want, got []uint32
		for node := n - 1; node >= 0; node -= 1 + node%97 {
			nodes.Push(uint32(node))
			want = append(want, uint32(node))
		}
		for node, ok := nodes.Pop(); ok; node, ok = nodes.Pop() {
			got = append(got, node)
		}
		slices.Reverse(want)
		require.Equal(t, want, got)
	}
}
