package layout

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/par"
	"macrame/subgraph"
)

func graphOf(nodes int, edges [][2]int) *subgraph.Graph {
	var b subgraph.Builder[int64]
	for id := range nodes {
		b.InsertNode(int64(id), subgraph.NodeData{})
	}
	for _, e := range edges {
		b.AddEdge(int64(e[0]), int64(e[1]), subgraph.EdgeData{Weight: 1})
	}
	g, err := b.Build(context.Background())
	if err != nil {
		panic(err)
	}
	return g
}

func grid(side int) *subgraph.Graph {
	var edges [][2]int
	for u := range side * side {
		if u%side > 0 {
			edges = append(edges, [2]int{u - 1, u})
		}
		if u >= side {
			edges = append(edges, [2]int{u - side, u})
		}
	}
	return graphOf(side*side, edges)
}

func ExampleForce() {
	x, y, _ := Force(context.Background(), graphOf(4, [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}), 0)
	length := func(a, b int) float64 { return math.Hypot(x[a]-x[b], y[a]-y[b]) }
	fmt.Printf("a square: sides 1 and %.1f, diagonal %.1f\n", length(1, 2)/length(0, 1), length(0, 2)/length(0, 1))
	// Output: a square: sides 1 and 1.0, diagonal 1.4
}

func TestAGridUnfolds(t *testing.T) {
	const side = 16
	x, y, err := Force(t.Context(), grid(side), 0)
	require.NoError(t, err)
	turns := map[bool]int{}
	for u := range side * (side - 1) {
		if right, below := u+1, u+side; right%side > 0 {
			turns[(x[right]-x[u])*(y[below]-y[u]) > (y[right]-y[u])*(x[below]-x[u])]++
		}
	}
	require.Len(t, turns, 1, "some squares lie face down")
}

func TestThreadsChangeNothingAndSeedsDo(t *testing.T) {
	random, edges := rand.New(rand.NewPCG(1, 2)), make([][2]int, 700)
	for i := range edges {
		edges[i] = [2]int{random.IntN(800), random.IntN(800)}
	}
	g := graphOf(800, edges)
	run := func(workers int, seed uint64) [2][]float64 {
		x, y, err := Force(par.WithWorkers(t.Context(), workers), g, seed)
		require.NoError(t, err)
		return [2][]float64{x, y}
	}
	alone := run(1, 0)
	require.Equal(t, alone, run(5, 0))
	require.NotEqual(t, alone, run(2, 1))

	places := map[point]bool{}
	for u, x := range alone[0] {
		require.LessOrEqual(t, max(math.Abs(x), math.Abs(alone[1][u])), 1.0)
		places[point{x, alone[1][u]}] = true
	}
	require.Len(t, places, 800)
}

func TestTreeIsCloseToTheExactSum(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	at, mass := make([]point, 1000), make([]float64, 1000)
	for i := range at {
		at[i], mass[i] = point{random.NormFloat64(), random.NormFloat64()}, 1+random.Float64()
	}
	for i := range 3 * leafSize { // which no split can part
		at[i] = at[0]
	}
	quadtree := newTree(nil, mass)
	require.NoError(t, quadtree.build(t.Context(), at))
	var missed, total float64
	for _, p := range at {
		var exact point
		for i, q := range at {
			if dx, dy := p.x-q.x, p.y-q.y; p != q {
				exact.x += dx * mass[i] / (dx*dx + dy*dy)
				exact.y += dy * mass[i] / (dx*dx + dy*dy)
			}
		}
		push := quadtree.push(p)
		missed += math.Hypot(push.x-exact.x, push.y-exact.y)
		total += math.Hypot(exact.x, exact.y)
	}
	require.Less(t, missed/total, 0.02)
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	g := grid(10)
	_, err := g.Simple(ctx)
	require.NoError(t, err)
	cancel()
	_, _, err = Force(ctx, g, 0)
	require.ErrorIs(t, err, context.Canceled)
}

func BenchmarkGrid(b *testing.B) {
	g := grid(200)
	for b.Loop() {
		_, _, err := Force(b.Context(), g, 0)
		require.NoError(b, err)
	}
}
