package algo_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// These graphs are large enough for every way of searching to be taken.
func TestSearchesMatchTheModel(t *testing.T) {
	for name, base := range map[string]shape{"grid": gridShape(130, 0.1), "skewed": skewedShape(12_000, 70_000)} {
		for kind := range shapeWeights {
			t.Run(name+" "+kind, func(t *testing.T) {
				t.Parallel()
				checkSearches(t, base.weighted(kind))
			})
		}
	}
}

func checkSearches(t *testing.T, s shape) {
	arena := mem.NewArena()
	defer arena.Release()
	ctx, g, lists, source := mem.With(t.Context(), arena), s.build(t), s.lists(), s.Sources[len(s.Sources)/2]
	costs := lists.costs(source)
	byCost := algo.AllNodes(ctx, s.nodes)
	slices.SortFunc(byCost, func(a, b uint32) int { return cmp.Compare(costs[a], costs[b]) })
	var targets []uint32
	var want []float64
	for rank := 1; rank < s.nodes; rank += rank/2 + 1 {
		targets, want = append(targets, byCost[rank]), append(want, costs[byCost[rank]])
	}

	targets, want = append(targets, byCost[s.nodes-1]), append(want, costs[byCost[s.nodes-1]])

	for _, cutoff := range []float64{0, want[4], want[15], math.Inf(1)} {
		within := slices.Clone(costs)
		for node, cost := range costs {
			if cost > cutoff {
				within[node] = math.Inf(1)
			}
		}
		reached, err := algo.Dijkstra(ctx, g, source, cutoff, algo.Travel{})
		require.NoError(t, err)
		require.True(t, slices.Equal(within, spreadOut(s.nodes, reached)), "cutoff %v", cutoff)
	}

	table, err := algo.Distances(ctx, g, []uint32{source, source, source}, targets[:17], algo.Travel{})
	require.NoError(t, err)
	require.Equal(t, slices.Repeat(want[:17], 3), table)

	firstPath := lists.firstPaths(source, costs)
	for i, target := range targets {
		path, err := algo.ShortestPath(ctx, g, source, target, algo.Travel{})
		require.NoError(t, err)
		if math.IsInf(want[i], 1) {
			require.Nil(t, path)
			continue
		}
		require.Equal(t, want[i], path.Cost)
		require.Equal(t, firstPath(target), path.Nodes)
		for step, edge := range path.Edges {
			require.Equal(t, path.Nodes[step:step+2], []uint32{s.Sources[edge], s.Targets[edge]})
		}
	}

	target, random := targets[18], rand.New(rand.NewPCG(4, 4))
	back, err := algo.Dijkstra(ctx, g, target, math.Inf(1), algo.Travel{Direction: subgraph.In})
	require.NoError(t, err)
	left := spreadOut(s.nodes, back)
	path, err := algo.AStar(ctx, g, source, target, algo.Travel{}, func(node uint32) float64 { return left[node] * (0.99 - 0.9*random.Float64()) })
	require.NoError(t, err)
	require.InDelta(t, want[18], path.Cost, want[18]*1e-12)
}

func TestNearestSourcesMatchTheModel(t *testing.T) {
	s := gridShape(200, 0.2).weighted("ties")
	g, lists, sources := s.build(t), s.lists(), []uint32{20_104, 20_100, 20_502}
	each := [][]float64{lists.costs(20_100), lists.costs(20_104), lists.costs(20_502)}
	for _, cutoff := range []float64{1, 30, math.Inf(1)} {
		reached, err := algo.DijkstraFromNearest(t.Context(), g, sources, cutoff, algo.Travel{})
		require.NoError(t, err)
		var want algo.Reached[float64]
		for node := range uint32(s.nodes) {
			offers := []float64{each[0][node], each[1][node], each[2][node]}
			if best := slices.Min(offers); best <= cutoff && !math.IsInf(best, 1) {
				want.Nodes, want.Values = append(want.Nodes, node), append(want.Values, best)
				want.Sources = append(want.Sources, []uint32{20_100, 20_104, 20_502}[slices.Index(offers, best)])
			}
		}
		require.Equal(t, want, reached)
	}
}

func TestDeepAndWideLevelsMatchTheModel(t *testing.T) {
	swelling := gridShape(360, 0)
	for i := range 30_000 {
		swelling.add(30*360+180, 4*i)
	}
	shortcuts, random := gridShape(360, 0.05), rand.New(rand.NewPCG(5, 5))
	for range 6000 {
		node := random.IntN(shortcuts.nodes - 4000)
		shortcuts.add(node, node+360*random.IntN(10))
	}
	for name, s := range map[string]shape{"grid": gridShape(360, 0.1), "swelling": swelling, "shortcuts": shortcuts, "skewed": skewedShape(30_000, 200_000)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s = s.weighted("unit")
			g, source := s.build(t), s.Sources[len(s.Sources)/2+700]
			if name == "swelling" {
				source = 190*360 + 180
			}
			want := s.lists().costs(source)
			for _, workers := range []int{1, 3} {
				reached, err := algo.BFS(par.WithWorkers(t.Context(), workers), g, source, math.MaxInt, subgraph.Out)
				require.NoError(t, err)
				require.True(t, slices.Equal(want, spreadOut(s.nodes, reached)), "%d workers", workers)
				_, err = g.Adjacency(t.Context(), subgraph.In) // from now on, levels can be pulled
				require.NoError(t, err)
			}
			table, err := algo.Distances(par.WithWorkers(t.Context(), 1), g, []uint32{0, source}, algo.AllNodes(t.Context(), s.nodes), algo.Travel{})
			require.NoError(t, err)
			require.True(t, slices.Equal(want, table[s.nodes:]))
		})
	}
}

// On Martelli's graph plain A* scans 2ⁿ nodes.
func TestAStarOutlastsAnInconsistentHeuristic(t *testing.T) {
	const n = 45
	s := shape{nodes: n + 1}
	power := func(i int) float64 { return math.Ldexp(1, i) }
	for i := 2; i <= n; i++ {
		for j := 1; j < i; j++ {
			s.add(i, j)
			s.Weights = append(s.Weights, power(i-2)+float64(i)-power(j-1)-float64(j))
		}
	}
	s.add(1, 0)
	s.Weights = append(s.Weights, power(n-1)+n-2)
	path, err := algo.AStar(t.Context(), s.build(t), n, 0, algo.Travel{}, func(node uint32) float64 {
		if node < 2 {
			return 0
		}
		return power(int(node)-1) + 2*float64(node) - 3
	})
	require.NoError(t, err)
	require.Equal(t, s.lists().costs(n)[0], path.Cost)
}

func TestShortQueriesAllocateNothingForEachNode(t *testing.T) {
	s := gridShape(400, 0).weighted("uniform")
	ctx, g := t.Context(), s.build(t)
	queries := func() {
		for _, travel := range []algo.Travel{{}, {Weighting: subgraph.Unweighted}} {
			_, err := algo.ShortestPath(ctx, g, 80_200, 81_003, travel)
			require.NoError(t, err)
			_, err = algo.DijkstraFromNearest(ctx, g, []uint32{80_200, 5}, 2, travel)
			require.NoError(t, err)
		}
	}
	queries()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	queries()
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(s.nodes))
}

// pathCalls runs each algorithm of paths on a node.
func pathCalls(g *subgraph.Graph, node uint32) map[string]func(context.Context) (any, error) {
	type ctx = context.Context
	own, last := subgraph.Weighting{}, uint32(g.NodeCount()-1)
	return map[string]func(ctx) (any, error){
		"Dijkstra":     func(c ctx) (any, error) { return algo.Dijkstra(c, g, node, math.Inf(1), algo.Travel{}) },
		"BFS":          func(c ctx) (any, error) { return algo.BFS(c, g, node, math.MaxInt, subgraph.Out) },
		"ShortestPath": func(c ctx) (any, error) { return algo.ShortestPath(c, g, node, last, algo.Travel{}) },
		"AStar": func(c ctx) (any, error) {
			return algo.AStar(c, g, node, last, algo.Travel{}, func(uint32) float64 { return 0 })
		},
		"Distances": func(c ctx) (any, error) {
			return algo.Distances(c, g, []uint32{node}, []uint32{1, last}, algo.Travel{})
		},
		"Betweenness": func(c ctx) (any, error) { return algo.Betweenness(c, g, []uint32{node}, own, true) },
		"Closeness":   func(c ctx) (any, error) { return algo.ClosenessTally(c, g, []uint32{node}, subgraph.Unweighted) },
		"SCC":         func(c ctx) (any, error) { return algo.SCC(c, g) },
		"WCC":         func(c ctx) (any, error) { return algo.WCC(c, g) },
		"Forest":      func(c ctx) (any, error) { return algo.MinimumSpanningForest(c, g, own) },
	}
}

func TestPathCallsStopWhenCancelledAndKeepNothing(t *testing.T) {
	g := gridShape(150, 0).weighted("uniform").build(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, run := range pathCalls(g, 0) {
		before := mem.InUse()
		arena := mem.NewArena()
		_, err := run(mem.With(t.Context(), arena))
		require.NoError(t, err, name)
		_, err = run(mem.With(cancelled, arena))
		require.ErrorIs(t, err, context.Canceled, name)
		arena.Release()
		require.Equal(t, before, mem.InUse(), name)
	}
}

func TestPathCallsRefuseAMissingNode(t *testing.T) {
	calls := pathCalls(gridShape(3, 0).build(t), 9)
	for _, name := range []string{"Dijkstra", "BFS", "ShortestPath", "AStar", "Distances", "Betweenness", "Closeness"} {
		_, err := calls[name](t.Context())
		require.ErrorIs(t, err, fault.OutOfRange, name)
	}
}

func BenchmarkPaths(b *testing.B) {
	for shapeName, s := range map[string]shape{"grid": gridShape(1000, 0), "skewed": skewedShape(200_000, 4_000_000)} {
		for name, run := range pathCalls(s.weighted("uniform").build(b), s.Sources[len(s.Sources)/2]) {
			b.Run(name+"/"+shapeName, func(b *testing.B) {
				for b.Loop() {
					arena := mem.NewArena()
					_, err := run(mem.With(b.Context(), arena))
					require.NoError(b, err)
					arena.Release()
				}
			})
		}
	}
}

func ExampleShortestPath() {
	var roads subgraph.Builder[string]
	for _, town := range []string{"a", "b", "c"} {
		roads.InsertNode(town, subgraph.NodeData{})
	}
	roads.AddEdge("a", "c", subgraph.EdgeData{Weight: 10})
	roads.AddEdge("a", "b", subgraph.EdgeData{Weight: 1})
	roads.AddEdge("b", "c", subgraph.EdgeData{Weight: 1})
	ctx := context.Background()
	g, _ := roads.Build(ctx)

	path, _ := algo.ShortestPath(ctx, g, 0, 2, algo.Travel{})
	fmt.Println(path.Cost, g.IDs().Key(path.Nodes[1]).Value(), path.Edges)
	// Output: 2 b [1 2]
}
