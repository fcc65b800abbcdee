package subgraph

import (
	"math/rand/v2"
	"testing"

	"macrame/internal/mem"
)

func TestAHubIsMergedAcrossBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	edges := randomEdges(random, 40, edgeGrain+5000)
	for i := range edges {
		// Node 30 is one end of every edge, and both ends of some.
		if edges[i].target = 30; random.IntN(3) == 0 {
			edges[i].source, edges[i].target = edges[i].target, edges[i].source
		}
	}
	requireModel(t, graphOf(t, t.Context(), edges, false), edges)
}

func BenchmarkMergeLists(b *testing.B) {
	g := graphOf(b, b.Context(), randomEdges(rand.New(rand.NewPCG(1, 2)), 300_000, 3_000_000), false)
	in, arena := must(g.byTarget(b.Context())), mem.NewArena()
	for b.Loop() {
		must(mergeLists(mem.With(b.Context(), arena), g.out, in))
		arena.Release()
	}
}
