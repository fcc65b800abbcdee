package property

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame"
	"macrame/internal/column"
)

// mix is SplitMix64, which a peer in another language can repeat exactly.
func mix(z uint64) uint64 {
	z = (z + 1) * 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// scatteredID returns draw number i from so many ids, spread over 63 bits.
func scatteredID(i, nodes int) int64 { return int64(mix(mix(uint64(i))%uint64(nodes)) >> 1) }

// BenchmarkHops goes from an id to the sum of the ids one or two edges away, in
// a graph of ten edges a node that was built link by link. Dense ids are 0 to n-1.
func BenchmarkHops(b *testing.B) {
	for _, shape := range []struct {
		edges int
		dense bool
	}{{1_000_000, false}, {1_000_000, true}, {10_000_000, false}, {10_000_000, true}} {
		b.Run(fmt.Sprintf("edges=%d,dense=%t", shape.edges, shape.dense), func(b *testing.B) {
			g, edges := New(offHeap(b), Options{}), shape.edges
			id := func(i int) int64 { return scatteredID(i, edges/10) }
			if shape.dense {
				id = func(i int) int64 { return int64(mix(uint64(i)) % uint64(edges/10)) }
				require.NoError(b, g.AddNodes(b.Context(), column.Chunked(column.Of(countUp(nil, edges/10))), nil))
			}
			for e := range edges {
				mustLink(b, g, id(2*e), id(2*e+1), "L", nil)
			}
			starts := make([]int64, 1<<17)
			for i := range starts {
				starts[i] = id(1<<40 + i)
			}
			out, _ := g.Walk(Out)
			walk := out.Only("L")
			b.Run("one", func(b *testing.B) { timeHops(b, starts, func() int64 { return sumOneHop(g, &walk, starts) }) })
			b.Run("two", func(b *testing.B) { timeHops(b, starts, func() int64 { return sumTwoHops(g, &walk, starts) }) })
		})
	}
}

func timeHops(b *testing.B, starts []int64, sum func() int64) {
	var total int64
	for b.Loop() {
		total = sum()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(starts)), "ns/start")
	b.ReportMetric(float64(uint64(total)%1_000_000), "checksum")
}

func sumOneHop(g *Graph, walk *Walk, starts []int64) (sum int64) {
	var spare []Node
	for _, id := range starts {
		if start, found := g.Find(Int(id)); found {
			for _, node := range walk.Neighbors(start, &spare) {
				sum += g.IntID(node)
			}
		}
	}
	return sum
}

func sumTwoHops(g *Graph, walk *Walk, starts []int64) (sum int64) {
	var spare, reached []Node
	for _, id := range starts {
		if start, found := g.Find(Int(id)); found {
			reached = walk.Expand(reached[:0], walk.Neighbors(start, &spare))
			for _, node := range reached {
				sum += g.IntID(node)
			}
		}
	}
	return sum
}

// BenchmarkChurn replaces a random edge of a million, spread out or all at one hub.
func BenchmarkChurn(b *testing.B) {
	const n = 1_000_000
	for name, sources := range map[string]int{"spread": n / 10, "hub": 1} {
		b.Run(name, func(b *testing.B) {
			g, edges, doc := New(offHeap(b), Options{}), make([]Edge, n), weighing(0.1)
			for e := range edges {
				edges[e] = mustLink(b, g, scatteredID(2*e, sources), scatteredID(2*e+1, n/10), "L", doc)
			}
			for i := n; b.Loop(); i++ {
				e := &edges[mix(uint64(i))%n]
				mustUnlink(b, g, *e)
				*e = mustLink(b, g, scatteredID(2*i, sources), scatteredID(2*i+1, n/10), "L", doc)
			}
			b.ReportMetric(float64(g.Bytes())/n, "B/edge")
		})
	}
}

func BenchmarkAddEdges(b *testing.B) {
	for _, n := range []int{1000, 1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			table := randomEdges(1, n, true)
			for b.Loop() {
				ctx, free := macrame.OffHeap(b.Context())
				_, err := New(ctx, Options{}).AddEdges(ctx, table)
				require.NoError(b, err)
				free()
			}
		})
	}
}
