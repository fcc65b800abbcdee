package algo_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// clustered returns a multigraph with groups of 100 nodes scattered over the ids.
// Skew above 1 gives it hubs.
func clustered(tb testing.TB, nodes, edges int, skew float64) *subgraph.Graph {
	random := rand.New(rand.NewPCG(1, 2))
	ids, sources, targets, weights := random.Perm(nodes), make([]int64, edges), make([]int64, edges), make([]float64, edges)
	pick := func() int { return int(float64(nodes) * math.Pow(random.Float64(), skew)) }
	for i := range sources {
		source, target := pick(), pick()
		if random.IntN(5) > 0 {
			target = min(source-source%100+random.IntN(100), nodes-1)
		}
		sources[i], targets[i], weights[i] = int64(ids[source]), int64(ids[target]), float64(random.IntN(30))/10
	}
	g, _, err := subgraph.FromColumns(context.Background(), subgraph.Columns{
		Sources: column.Chunked(column.Of(sources)), Targets: column.Chunked(column.Of(targets)), Weights: column.Chunked(column.Of(weights)),
	})
	require.NoError(tb, err)
	return g
}

type structureRun func(context.Context, *subgraph.Graph, subgraph.Weighting) (any, error)

var structureRuns = map[string]structureRun{
	"Louvain": func(ctx context.Context, g *subgraph.Graph, w subgraph.Weighting) (any, error) {
		return algo.Louvain(ctx, g, algo.CommunityOptions{Resolution: 1, Weighting: w})
	},
	"Leiden": func(ctx context.Context, g *subgraph.Graph, w subgraph.Weighting) (any, error) {
		return algo.Leiden(ctx, g, algo.CommunityOptions{Resolution: 1, Weighting: w})
	},
	"Propagation": func(ctx context.Context, g *subgraph.Graph, w subgraph.Weighting) (any, error) {
		return algo.LabelPropagation(ctx, g, algo.PropagationOptions{Iterations: algo.UntilStable, Weighting: w})
	},
	"CDLP": func(ctx context.Context, g *subgraph.Graph, w subgraph.Weighting) (any, error) {
		return algo.LabelPropagation(ctx, g, algo.PropagationOptions{Iterations: 6, Synchronous: true, Weighting: w})
	},
	"PageRank": func(ctx context.Context, g *subgraph.Graph, w subgraph.Weighting) (any, error) {
		options := algo.DefaultPageRank()
		options.Weighting = w
		return algo.PageRank(ctx, g, options)
	},
	"Cores": func(ctx context.Context, g *subgraph.Graph, _ subgraph.Weighting) (any, error) {
		return algo.CoreNumbers(ctx, g, false)
	},
	"Triangles": func(ctx context.Context, g *subgraph.Graph, _ subgraph.Weighting) (any, error) {
		return algo.Triangles(ctx, g)
	},
	"LCC": func(ctx context.Context, g *subgraph.Graph, _ subgraph.Weighting) (any, error) {
		return algo.Clustering(ctx, g, true)
	},
}

func TestStructureIsTheSameOnAnyWorkersAndMemory(t *testing.T) {
	g := clustered(t, 18_000, 45_000, 2)
	for name, run := range structureRuns {
		t.Run(name, func(t *testing.T) {
			arena := mem.NewArena()
			defer arena.Release()
			want, err := run(par.WithWorkers(t.Context(), 1), g, subgraph.Weighting{})
			require.NoError(t, err)
			got, err := run(mem.With(par.WithWorkers(t.Context(), 3), arena), g, subgraph.Weighting{})
			require.NoError(t, err)
			require.Equal(t, want, got)
		})
	}
}

// fuse is a context that is cancelled once it has been asked a number of times.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestStructureCanBeCancelledAtAnyPoint(t *testing.T) {
	g, inUse := clustered(t, 300, 900, 2), mem.InUse()
	for name, run := range structureRuns {
		want, err := run(t.Context(), g, subgraph.Weighting{})
		require.NoError(t, err)
		for checks := int64(0); ; checks += 1 + checks/16 {
			ctx := &fuse{Context: t.Context()}
			ctx.left.Store(checks)
			got, err := run(ctx, g, subgraph.Weighting{})
			if err == nil {
				require.Positive(t, checks, name)
				require.Equal(t, want, got, name)
				break
			}
			require.ErrorIs(t, err, context.Canceled, name)
		}
	}
	require.Equal(t, inUse, mem.InUse())
}

func TestCoresMatchRepeatedRemoval(t *testing.T) {
	g := clustered(t, 1500, 9000, 1.3)
	both, err := g.Adjacency(t.Context(), subgraph.Both)
	require.NoError(t, err)
	cores, err := algo.CoreNumbers(t.Context(), g, false)
	require.NoError(t, err)
	gone, want := make([]bool, len(cores)), make([]uint32, len(cores))
	for level := uint32(0); slices.Contains(gone, false); {
		before := slices.Clone(gone)
		for node := range gone {
			left := slices.DeleteFunc(slices.Clone(both.Of(uint32(node))), func(far uint32) bool { return gone[far] })
			if !gone[node] && len(left) <= int(level) {
				gone[node], want[node] = true, level
			}
		}
		if slices.Equal(before, gone) {
			level++
		}
	}
	require.Equal(t, want, cores)
}

func TestStructureRefusesMisfitArguments(t *testing.T) {
	g := clustered(t, 3, 30, 1)
	for _, labels := range [][]uint32{{0, 0}, {0, 1, 3}} {
		_, err := algo.Modularity(t.Context(), g, labels, 1, subgraph.Unweighted)
		require.ErrorIs(t, err, fault.InvalidValue)
	}
	options := algo.DefaultPageRank()
	options.Personalization = []float64{1}
	_, err := algo.PageRank(t.Context(), g, options)
	require.ErrorIs(t, err, fault.InvalidValue)
}

func BenchmarkStructure(b *testing.B) {
	for shape, skew := range map[string]float64{"even": 1, "hubs": 3} {
		g := clustered(b, 300_000, 3_000_000, skew)
		for name, run := range structureRuns {
			b.Run(name+"/"+shape, func(b *testing.B) {
				for b.Loop() {
					arena := mem.NewArena()
					_, err := run(mem.With(b.Context(), arena), g, subgraph.Unweighted)
					require.NoError(b, err)
					arena.Release()
				}
			})
		}
	}
}
