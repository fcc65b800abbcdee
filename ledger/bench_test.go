package ledger

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/ledger/internal/sqlfile"
	"macrame/link/keymap"
	"macrame/subgraph"
)

const benchNodes, benchEdges = 100_000, 1_000_000

func randomEdges() Edges {
	random := rand.New(rand.NewPCG(1, 2))
	sources, targets, starts := make([]int64, benchEdges), make([]int64, benchEdges), make([]int64, benchEdges)
	weights := make([]float64, benchEdges)
	for i := range weights {
		sources[i], targets[i] = random.Int64N(benchNodes), random.Int64N(benchNodes)
		starts[i], weights[i] = random.Int64N(365*86_400)*1e6, random.Float64()
	}
	return Edges{
		Sources: column.Chunked(column.Of(sources)), Targets: column.Chunked(column.Of(targets)), Weights: column.Chunked(column.Of(weights)),
		ValidFrom: column.Chunked(column.New(arrow.FixedWidthTypes.Timestamp_us, benchEdges, nil, mem.Bytes(starts))),
	}
}

func loaded(b *testing.B, path string, edges Edges) *Database {
	db := openAt(b, path, sqlfile.Options{})
	_, err := db.Apply(b.Context(), edges)
	require.NoError(b, err)
	return db
}

func BenchmarkBulkLoad(b *testing.B) {
	path, edges := filepath.Join(b.TempDir(), "db"), randomEdges()
	for b.Loop() {
		loaded(b, path, edges).Close()
		require.NoError(b, os.Remove(path))
	}
}

func BenchmarkAssertEdge(b *testing.B) {
	db := loaded(b, filepath.Join(b.TempDir(), "db"), randomEdges())
	for b.Loop() {
		_, err := db.Apply(context.Background(), edge(rand.IntN(benchNodes), rand.IntN(benchNodes), Now, 2))
		require.NoError(b, err)
	}
}

func benchmarkRead(b *testing.B, read func(context.Context, *Database) (*subgraph.Graph, error)) {
	db, arena := loaded(b, filepath.Join(b.TempDir(), "db"), randomEdges()), mem.NewArena()
	for b.Loop() {
		_, err := read(mem.With(b.Context(), arena), db)
		require.NoError(b, err)
		arena.Release()
	}
}

func BenchmarkThreeHops(b *testing.B) {
	benchmarkRead(b, func(ctx context.Context, db *Database) (*subgraph.Graph, error) {
		return db.LoadSubgraph(ctx, Walk{Start: keymap.Int(rand.Int64N(benchNodes)), MaxHops: 3, ByteBudget: 1 << 30}, Query{})
	})
}

func BenchmarkColdSnapshot(b *testing.B) {
	benchmarkRead(b, func(ctx context.Context, db *Database) (*subgraph.Graph, error) {
		return openAt(b, db.Path(), sqlfile.Options{}).Snapshot(ctx, Query{})
	})
}
