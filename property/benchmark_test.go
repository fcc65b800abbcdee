package property

import (
	"fmt"
	"testing"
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
// a graph of ten edges a node that was built link by link.
func BenchmarkHops(b *testing.B) {
	for _, edges := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(edges), func(b *testing.B) {
			g := New(offHeap(b), Options{})
			for e := range edges {
				mustLink(b, g, scatteredID(2*e, edges/10), scatteredID(2*e+1, edges/10), "L", nil)
			}
			starts := make([]int64, 1<<18)
			for i := range starts {
				starts[i] = scatteredID(1<<40+i, edges/10)
			}
			out, _ := g.Walk(Out)
			walk := out.Only("L")
			b.Run("one", func(b *testing.B) { timeHops(b, starts, func() int64 { return sumOneHop(g, &walk, starts) }) })
			b.Run("two", func(b *testing.B) { timeHops(b, starts, func() int64 { return sumTwoHops(g, &walk, starts) }) })
			b.Logf("%.1f bytes an edge", float64(g.Bytes())/float64(edges))
		})
	}
}

func timeHops(b *testing.B, starts []int64, sum func() int64) {
	var total int64
	for b.Loop() {
		total = sum()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(starts)), "ns/start")
	b.Log("sum", uint64(total))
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
	var spare, farSpare []Node
	for _, id := range starts {
		if start, found := g.Find(Int(id)); found {
			for _, near := range walk.Neighbors(start, &spare) {
				for _, node := range walk.Neighbors(near, &farSpare) {
					sum += g.IntID(node)
				}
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
	table := randomEdges(1, 1_000_000, true)
	for b.Loop() {
		g := New(offHeap(b), Options{})
		if _, err := g.AddEdges(b.Context(), table); err != nil {
			b.Fatal(err)
		}
		g.arena.Release()
	}
}
