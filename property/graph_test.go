package property

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/property/document"
	"macrame/subgraph"
)

func weighing(weight float64) document.Document {
	return msgp.AppendFloat64(msgp.AppendString(msgp.AppendMapHeader(nil, 1), "weight"), weight)
}

// randomEdges returns edges among a tenth as many nodes, with or without weights.
func randomEdges(seed uint64, n int, weighted bool) EdgeColumns {
	random := rand.New(rand.NewPCG(seed, 0))
	sources, targets, weights := make([]int64, n), make([]int64, n), make([]float64, n)
	for i := range n {
		sources[i], targets[i], weights[i] = random.Int64N(int64(n/10)), random.Int64N(int64(n/10)), random.Float64()
	}
	table := EdgeColumns{Sources: column.Chunked(column.Of(sources)), Targets: column.Chunked(column.Of(targets)), Label: "L"}
	if weighted {
		table.Fields = []document.Column{{Name: "weight", Values: column.Chunked(column.Of(weights))}}
	}
	return table
}

func mustLink(t testing.TB, g *Graph, source, target int64, label string, doc document.Document) Edge {
	e, err := g.Link(Int(source), Int(target), label, doc)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func mustUnlink(t testing.TB, g *Graph, e Edge) {
	if err := g.Unlink(e); err != nil {
		t.Fatal(err)
	}
}

func TestEachClassIsTheSmallestThatFits(t *testing.T) {
	for class := uint8(1); capacities[class-1] < MaxEdges; class++ {
		require.Equal(t, class, classOf(capacities[class]))
		require.Equal(t, class, classOf(capacities[class-1]+1))
	}
}

func TestBytesAnEdge(t *testing.T) {
	const n = 40_000
	for limit, doc := range map[int]document.Document{40: nil, 64: weighing(0.1)} {
		ctx, random := offHeap(t), rand.New(rand.NewPCG(1, 0))
		linked, loaded := New(ctx, Options{}), New(ctx, Options{})
		for range n {
			mustLink(t, linked, random.Int64N(n/10), random.Int64N(n/10), "L", doc)
		}
		_, err := loaded.AddEdges(ctx, randomEdges(1, n, doc != nil))
		require.NoError(t, err)
		assert.LessOrEqual(t, linked.Bytes(), limit*n)
		assert.LessOrEqual(t, loaded.Bytes(), limit*n)
	}
}

func TestMemoryStaysFlatUnderChurn(t *testing.T) {
	const n = 10_000
	ctx, random := offHeap(t), rand.New(rand.NewPCG(2, 0))
	g := New(ctx, Options{})
	edges, err := g.AddEdges(ctx, randomEdges(2, n, true))
	require.NoError(t, err)
	start, peak := g.Bytes(), 0
	for range 8 * n {
		i := random.IntN(n)
		mustUnlink(t, g, edges[i])
		edges[i] = mustLink(t, g, random.Int64N(n/10), random.Int64N(n/10), "L", weighing(random.Float64()))
		peak = max(peak, g.Bytes())
	}
	assert.Less(t, peak, start*13/10)
	require.NoError(t, g.Check(ctx))
}

func TestAHubLongerThanSixteenBitsOfPositions(t *testing.T) {
	const n = 70_000
	ctx := offHeap(t)
	g := New(ctx, Options{})
	edges := make([]Edge, n)
	for i := range edges {
		edges[i] = mustLink(t, g, 0, int64(i%5), "L", nil)
	}
	for i := 0; i < n; i += 67 {
		mustUnlink(t, g, edges[n-1-i])
	}
	require.NoError(t, g.Check(ctx))
	parts, err := g.CopyParts(ctx)
	require.NoError(t, err)
	g, err = FromParts(ctx, parts)
	require.NoError(t, err)
	require.NoError(t, g.Check(ctx))
	removed, err := g.RemoveNode(Int(0))
	require.True(t, removed && err == nil)
	assert.Equal(t, []int{4, 0}, []int{g.NodeCount(), g.EdgeCount()})
}

func TestAWornOutSlotIsRetired(t *testing.T) {
	g := New(t.Context(), Options{})
	previous := Edge(-1)
	for range lastGeneration {
		e := mustLink(t, g, 1, 2, "L", nil)
		if e <= previous || uint32(e) != 0 {
			t.Fatalf("edge %d follows %d", e, previous)
		}
		mustUnlink(t, g, e)
		previous = e
	}
	assert.Equal(t, Edge(1), mustLink(t, g, 1, 2, "L", nil))
	assert.False(t, g.HasEdge(0) || g.HasEdge(previous) || g.HasEdge(-1))
	require.NoError(t, g.Check(t.Context()))
}

func TestLabelsUpToTheLimit(t *testing.T) {
	g := New(offHeap(t), Options{})
	for i := range MaxLabels {
		mustLink(t, g, 1, 2, fmt.Sprint(i), nil)
	}
	_, err := g.Link(Int(3), Int(4), "one more", nil)
	require.ErrorIs(t, err, fault.Limit)
	assert.Equal(t, 2, g.NodeCount())
	mustUnlink(t, g, 500)
	mustLink(t, g, 1, 2, "one more", nil)
	require.NoError(t, g.Check(t.Context()))
}

func TestALargeIndexFollowsEveryChange(t *testing.T) {
	const n = 3 * radixEntries
	ctx, random := offHeap(t), rand.New(rand.NewPCG(3, 0))
	for _, prefix := range []string{"", "a long shared beginning "} {
		g, tags := New(ctx, Options{}), make([]string, n)
		for i := range tags {
			tags[i] = fmt.Sprint(prefix, random.IntN(n))
			mustLink(t, g, 1, 2, "L", tagged(tags[i]))
		}
		require.NoError(t, g.Index(ctx, Edges, "tag"))
		for _, i := range random.Perm(n)[:n*7/8] { // which empties some leaves and splits others
			if tags[i] = ""; i%4 == 0 {
				tags[i] = fmt.Sprint(prefix, 5000+i%300)
			}
			require.NoError(t, g.PutEdge(Edge(i), tagged(tags[i])))
		}
		require.NoError(t, g.Check(ctx))
		var expected []Edge
		for i, tag := range tags {
			if tag > prefix+"51" {
				expected = append(expected, Edge(i))
			}
		}
		query, _ := Between("tag", &Bound{Value: document.TextValue(prefix + "51"), Excluded: true}, nil)
		found, err := g.FindEdges(ctx, query)
		require.NoError(t, err)
		assert.Equal(t, expected, found)
	}
}

func TestASnapshotOnTheGoHeapOutlivesItsMaking(t *testing.T) {
	const n = 20_000
	g, table := New(t.Context(), Options{}), randomEdges(7, n, true)
	edges, err := g.AddEdges(t.Context(), table)
	require.NoError(t, err)
	snapshot, err := g.Snapshot(t.Context(), SnapshotOptions{Weight: new("weight")})
	require.NoError(t, err)
	reuse := mem.Of(offHeap(t))
	for range 8 {
		mem.Make[int64](reuse, n)
	}
	assert.True(t, slices.Equal(edges, snapshot.Edges))
	assert.True(t, slices.Equal(column.Values[float64](table.Fields[0].Values.Chunk(0)), snapshot.Graph.EdgeWeights(subgraph.Weighting{})))
}

// impatient is a context that ends after it has been asked so many times.
type impatient struct {
	context.Context
	patience atomic.Int64
}

func (c *impatient) Err() error {
	if c.patience.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestACancelledBatchChangesNothing(t *testing.T) {
	ctx := par.WithWorkers(offHeap(t), 1)
	g := New(ctx, Options{})
	edges, err := g.AddEdges(ctx, randomEdges(4, 200, true))
	require.NoError(t, err)
	for _, e := range edges[:30] {
		mustUnlink(t, g, e)
	}
	_, err = g.RemoveNode(Int(3))
	require.NoError(t, err)
	require.NoError(t, g.Index(ctx, Edges, "weight"))
	require.NoError(t, g.Index(ctx, Nodes, "weight"))
	table := randomEdges(5, 600, true)
	table.Labels = texts(slices.Repeat([]string{"L", "M", "N"}, 200))
	newIDs := column.Chunked(column.Of(countUp(nil, 600)))

	for _, change := range []func(context.Context) error{
		func(ctx context.Context) error { _, err := g.AddEdges(ctx, table); return err },
		func(ctx context.Context) error { return g.AddNodes(ctx, newIDs, table.Fields) },
	} {
		before, _ := g.CopyParts(ctx)
		labels, attempts := g.Labels(), 0
		for ; ; attempts++ {
			limited := &impatient{Context: ctx}
			limited.patience.Store(int64(attempts))
			if err := change(limited); err == nil {
				break
			}
			after, _ := g.CopyParts(ctx)
			after.Sections[labelsSection] = before.Sections[labelsSection] // which may gain unused numbers
			require.Equal(t, before, after)
			require.Equal(t, labels, g.Labels())
			require.NoError(t, g.Check(ctx))
		}
		assert.Greater(t, attempts, 10)
		require.NoError(t, g.Check(ctx))
	}
}

func TestCheckNoticesDamage(t *testing.T) {
	for name, damage := range map[string]func(*Graph){
		"far end":  func(g *Graph) { g.planes[In].pool.words[0]++ },
		"position": func(g *Graph) { g.planes[Out].low[7]++ },
		"source":   func(g *Graph) { g.edges[7].source ^= 1 },
		"id":       func(g *Graph) { g.nodes.numbers[2] = -1 },
		"free":     func(g *Graph) { g.edgeSlots.free = []uint32{7} },
		"document": func(g *Graph) { g.edgeDocs.get(7)[0] = 0xc1 },
		"index":    func(g *Graph) { g.edgeDocs.set(7, weighing(9)) },
	} {
		g := New(t.Context(), Options{})
		_, err := g.AddEdges(t.Context(), randomEdges(6, 100, true))
		require.NoError(t, err)
		require.NoError(t, g.Index(t.Context(), Edges, "weight"))
		damage(g)
		assert.ErrorContains(t, g.Check(t.Context()), "inconsistent", name)
	}
}

func TestReadersNeverSeeHalfAChange(t *testing.T) {
	ctx := offHeap(t)
	shared := Share(New(ctx, Options{}))
	var readers sync.WaitGroup
	writing, stop := context.WithCancel(ctx)
	for range 3 {
		readers.Go(func() {
			for writing.Err() == nil {
				g, err := shared.Acquire(writing, Read)
				if err != nil {
					return
				}
				out, _ := g.Walk(Out)
				in, _ := g.Walk(In)
				if hub, found := g.Find(Int(0)); found {
					assert.Equal(t, out.Degree(hub), len(in.Neighbors(hub, new([]Node))))
				}
				_, err = g.Snapshot(ctx, SnapshotOptions{Weight: new("weight")})
				assert.NoError(t, err)
				shared.Release(Read)
			}
		})
	}
	for i := range int64(300) {
		g, err := shared.Acquire(ctx, Write)
		require.NoError(t, err)
		mustLink(t, g, 0, i+1, "L", weighing(1))
		mustLink(t, g, i+1, 0, "L", weighing(2))
		_, err = g.RemoveNode(Int(i/2 + 1))
		require.NoError(t, err)
		shared.Release(Write)
	}
	stop()
	readers.Wait()
}

func TestWaitingForTheLockCanBeCancelled(t *testing.T) {
	shared := Share(New(t.Context(), Options{}))
	require.NotNil(t, shared.TryAcquire(Write))
	require.Nil(t, shared.TryAcquire(Read))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := shared.Acquire(ctx, Write)
	require.ErrorIs(t, err, context.Canceled)
	shared.Release(Write)
	_, err = shared.Acquire(t.Context(), Write)
	require.NoError(t, err)
}
