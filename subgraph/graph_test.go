package subgraph

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/keymap"
)

// plainEdge is an edge of the model, which is a list of them. Its ends are ids.
type plainEdge struct {
	source, target int64
	weight         float64
	from, to       int64
	row            uint32
}

func randomEdges(random *rand.Rand, nodes, count int) []plainEdge {
	edges := make([]plainEdge, count)
	id := func() int64 { return 3 * int64(random.IntN(nodes)>>random.IntN(3)) }
	for row := range edges {
		from := random.Int64N(100)
		edges[row] = plainEdge{id(), id(), float64(random.IntN(9)), from, from + 1 + random.Int64N(20), uint32(row)}
	}
	return edges
}

func graphOf(tb testing.TB, ctx context.Context, edges []plainEdge, undirected bool) *Graph {
	var sources, targets, from, to []int64
	var weights []float64
	for _, e := range edges {
		sources, targets, weights = append(sources, e.source), append(targets, e.target), append(weights, e.weight)
		from, to = append(from, e.from), append(to, e.to)
	}
	g, _, err := FromColumns(ctx, Columns{
		Sources: column.Chunked(column.Of(sources)), Targets: column.Chunked(column.Of(targets)), Weights: column.Chunked(column.Of(weights)),
		ValidFrom: column.Chunked(TimeColumn(ctx, from)), ValidTo: column.Chunked(TimeColumn(ctx, to)), Undirected: undirected,
	})
	require.NoError(tb, err)
	return g
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// requireModel compares the edges of g, and all its lists, with the model.
func requireModel(t *testing.T, g *Graph, want []plainEdge) {
	t.Helper()
	ctx := t.Context()
	require.Equal(t, len(want), g.EdgeCount())
	require.True(t, must(g.IsClosed(ctx)))
	type entry struct{ near, far, edge uint32 }
	var entries [Both + 1][]entry
	for i, e := range want {
		edge := uint32(i)
		source, target := g.Ends(edge)
		got := plainEdge{g.ids.Key(source).Number, g.ids.Key(target).Number, g.edges.Weights[i], e.from, e.to, g.Row(edge)}
		if g.edges.ValidFrom != nil {
			got.from, got.to = g.edges.ValidFrom[i], g.edges.ValidTo[i]
		}
		if got != e {
			t.Fatalf("edge %d is %v, not %v", i, got, e)
		}
		entries[Out], entries[In] = append(entries[Out], entry{source, target, edge}), append(entries[In], entry{target, source, edge})
	}
	entries[Both] = slices.Concat(entries[Out], entries[In])
	for _, sorted := range entries {
		slices.SortFunc(sorted, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a.near, b.near), cmp.Compare(a.far, b.far), cmp.Compare(a.edge, b.edge))
		})
	}
	flatten := func(lists Adjacency, edges []uint32) (got []entry) {
		for node := range uint32(g.NodeCount()) {
			for at := lists.Offsets[node]; at < lists.Offsets[node+1]; at++ {
				got = append(got, entry{node, lists.Nodes[at], edges[at]})
			}
		}
		return got
	}
	for _, direction := range []Direction{In, Both, Out} {
		degrees := must(g.Degrees(ctx, direction))
		lists, edges := must(g.Adjacency(ctx, direction)), must(g.EdgeNumbers(ctx, direction))
		require.True(t, slices.Equal(entries[g.effective(direction)], flatten(lists, edges)), "direction %d", direction)
		for node, degree := range degrees {
			if len(lists.Of(uint32(node))) != int(degree) {
				t.Fatalf("node %d has degree %d", node, degree)
			}
		}
		weights := must(g.Weights(ctx, direction, Weighting{}))
		require.True(t, weights == nil && !g.weights.signs.varied || slices.EqualFunc(weights, edges, func(w float64, edge uint32) bool { return w == want[edge].weight }))
	}
	var others []entry
	for _, e := range entries[Both] {
		if e.near != e.far {
			others = append(others, entry{e.near, e.far, 0})
		}
	}
	require.True(t, slices.Equal(slices.Compact(others), flatten(must(g.Simple(ctx)), make([]uint32, len(others)))), "simple")
}

func where(edges []plainEdge, keep func(plainEdge) bool) []plainEdge {
	return slices.DeleteFunc(slices.Clone(edges), func(e plainEdge) bool { return !keep(e) })
}

func summed(edges []plainEdge, undirected bool) (merged []plainEdge) {
	places := map[[2]int64]int{}
	for _, e := range where(edges, func(e plainEdge) bool { return e.source != e.target }) {
		pair := [2]int64{e.source, e.target}
		if undirected {
			slices.Sort(pair[:])
		}
		if at, seen := places[pair]; seen {
			merged[at].weight += e.weight
		} else {
			places[pair], merged = len(merged), append(merged, e)
		}
	}
	return merged
}

func TestListsAndViewsAgreeWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round, size := range [][2]int{{1, 0}, {1, 3}, {2, 9}, {5, 40}, {40, 30}, {300, 2000}, {900, 2000}, {9000, 67_000}} {
		arena := mem.NewArena()
		ctx, undirected := par.WithWorkers(mem.With(t.Context(), arena), 1+round%3), round%2 == 0
		edges := randomEdges(random, size[0], size[1])
		g := graphOf(t, ctx, edges, undirected)

		var odd []uint32
		for edge := 1; edge < len(edges); edge += 2 {
			odd = append(odd, uint32(edge))
		}
		requireModel(t, must(g.KeepEdges(ctx, odd)), where(edges, func(e plainEdge) bool { return e.row%2 == 1 }))
		requireModel(t, must(g.Window(ctx, 30, 40)).Graph, where(edges, func(e plainEdge) bool { return e.from < 40 && e.to > 30 }))
		requireModel(t, must(g.Simplify(ctx, Sum)).Graph, summed(edges, undirected))
		for _, share := range []int{2, 60, 300} {
			var nodes []uint32
			chosen := map[int64]bool{}
			for range g.NodeCount() / share {
				node := random.Uint32N(uint32(g.NodeCount()))
				nodes, chosen[g.ids.Key(node).Number] = append(nodes, node), true
			}
			induced := must(g.Induced(ctx, nodes))
			require.Equal(t, len(chosen), induced.NodeCount())
			requireModel(t, induced.Graph, where(edges, func(e plainEdge) bool { return chosen[e.source] && chosen[e.target] }))
			if share == 2 {
				requireModel(t, must(g.Without(ctx, nodes)).Graph, where(edges, func(e plainEdge) bool { return !chosen[e.source] && !chosen[e.target] }))
			}
		}
		requireModel(t, g, edges)
		if len(edges) < edgeGrain {
			requireModel(t, must(FromParts(ctx, g.Parts())), edges)
			requireModel(t, g.Undirected(ctx), edges)
			for i, e := range edges {
				edges[i].source, edges[i].target = e.target, e.source
			}
			requireModel(t, must(g.Reverse(ctx)), edges)
		}
		arena.Release()
	}
}

func TestAViewOutlivesItsGraph(t *testing.T) {
	edges, before := randomEdges(rand.New(rand.NewPCG(5, 6)), 30_000, 20_000), mem.InUse()
	parent, child := mem.NewArena(), mem.NewArena()
	g := graphOf(t, mem.With(t.Context(), parent), edges, false)
	view := must(g.Reverse(mem.With(t.Context(), child)))
	parent.Release()
	graphOf(t, mem.With(t.Context(), parent), randomEdges(rand.New(rand.NewPCG(7, 8)), 30_000, 20_000), false) // reuses what was freed
	parent.Release()
	requireModel(t, must(view.Reverse(mem.With(t.Context(), child))), edges)
	child.Release()
	require.Equal(t, before, mem.InUse())
}

func TestTopologyTakesEightBytesAnEdge(t *testing.T) {
	const edges, nodes = 1 << 18, 1 << 10
	random, ends := rand.New(rand.NewPCG(1, 1)), make([]uint32, edges+1)
	for i := range ends {
		ends[i] = random.Uint32N(nodes)
	}
	arena, before := mem.NewArena(), mem.InUse()
	defer arena.Release()
	ctx := mem.With(t.Context(), arena)
	g, _, err := FromColumns(ctx, Columns{Sources: column.Chunked(column.Of(ends[1:])), Targets: column.Chunked(column.Of(ends[:edges]))})
	require.NoError(t, err)
	must(g.Adjacency(ctx, In))
	const topology, edgeNumbers = 8, 8
	require.LessOrEqual(t, mem.InUse()-before, edges*(topology+edgeNumbers)*3/2) // a reused block may be half too large
}

func TestWeights(t *testing.T) {
	ctx := t.Context()
	g := graphOf(t, ctx, []plainEdge{{1, 2, 2, 0, 1, 0}, {3, 2, -4, 0, 1, 1}, {1, 3, -5, 0, 1, 2}}, false)
	_, err := g.Weights(ctx, Out, Weighting{})
	require.ErrorIs(t, err, fault.NegativeEdgeWeight)
	require.ErrorContains(t, err, "3 → 2 in row 1")
	require.Equal(t, []float64{2, -4, -5}, g.EdgeWeights(Weighting{}))
	require.Equal(t, -7.0, must(g.TotalWeight(ctx)))

	require.Nil(t, must(g.Weights(ctx, Out, Unweighted)))
	require.Nil(t, must(g.Weights(ctx, Out, WeightsOf([]float64{1, 1, 1}))))
	require.Equal(t, []float64{7, 9, 0}, must(g.Weights(ctx, Out, WeightsOf([]float64{7, math.Copysign(0, -1), 9}))))
	other := must(g.Reweighted(ctx, []float64{7, 8, 9})).Weighting()
	require.Equal(t, []float64{7, 8, 9}, must(g.Weights(ctx, In, other)))
	require.Zero(t, g.WeightsCost(In, other))
	require.Equal(t, []float64{7, 9, 8}, must(must(g.Reverse(ctx)).Weights(ctx, In, other)))
	for _, bad := range [][]float64{{1}, {1, math.NaN(), 1}, {1, 1, math.Inf(1)}} {
		_, err = g.Weights(ctx, Out, WeightsOf(bad))
		require.ErrorIs(t, err, fault.InvalidValue)
	}
}

func TestRefusals(t *testing.T) {
	ctx := t.Context()
	g := graphOf(t, ctx, []plainEdge{{1, 2, 1, 0, 1, 0}, {2, 1, 1, 0, 1, 1}}, false)
	_, err := g.KeepEdges(ctx, []uint32{1, 2})
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = g.Induced(ctx, []uint32{2})
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = g.EdgeTableOf(ctx, []uint32{2})
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = g.NodeNumber(keymap.Int(3))
	require.ErrorIs(t, err, fault.NodeNotFound)
	_, err = FromCodes(ctx, g.IDs(), Edges{Sources: []uint32{0}, Targets: []uint32{2}})
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = FromCodes(ctx, g.IDs(), Edges{Sources: []uint32{0}, Targets: []uint32{1}, Weights: []float64{}})
	require.ErrorIs(t, err, fault.InvalidValue)
	require.ErrorIs(t, checkSize(1, MaxEdges+1), fault.Limit)

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err = g.Adjacency(cancelled, Both)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, []uint32{1, 1}, must(g.Adjacency(ctx, Both)).Of(0))
}

func BenchmarkSmallGraph(b *testing.B) {
	g := graphOf(b, b.Context(), randomEdges(rand.New(rand.NewPCG(1, 2)), 200, 1000), false)
	edges := g.Edges()
	edges.Sources, edges.Targets, _ = g.EdgeList(b.Context())
	for b.Loop() {
		must(FromCodes(b.Context(), g.IDs(), edges))
	}
}
