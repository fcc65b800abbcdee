package algo_test

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/link/keymap"
	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// shape is a list of edges, which the plain models read as it stands.
type shape struct {
	nodes int
	subgraph.Edges
}

func (s *shape) add(source, target int) {
	s.Sources, s.Targets = append(s.Sources, uint32(source)), append(s.Targets, uint32(target))
}

// gridShape has streets both ways, of which a share is left out.
func gridShape(side int, gaps float64) shape {
	s, random := shape{nodes: side * side}, rand.New(rand.NewPCG(1, 1))
	for node := range s.nodes {
		for _, far := range []int{node - side, node - 1, node + 1, node + side} {
			if far >= 0 && far < s.nodes && (far/side == node/side || far%side == node%side) && random.Float64() >= gaps {
				s.add(node, far)
			}
		}
	}
	return s
}

// skewedShape has hubs, loops and parallel edges.
func skewedShape(nodes, edges int) shape {
	s, random := shape{nodes: nodes}, rand.New(rand.NewPCG(2, 2))
	rank := random.Perm(nodes)
	pick := func() int { return rank[int(float64(nodes)*math.Pow(random.Float64(), 3))] }
	for range edges {
		s.add(pick(), pick())
	}
	return s
}

// shapeWeights are the ways to draw a weight.
var shapeWeights = map[string]func(*rand.Rand) float64{
	"unit":      func(*rand.Rand) float64 { return 1 },
	"uniform":   func(r *rand.Rand) float64 { return r.Float64() },
	"ties":      func(r *rand.Rand) float64 { return float64(r.IntN(3)) },
	"tenths":    func(r *rand.Rand) float64 { return float64(1+r.IntN(3)) / 10 },
	"any scale": func(r *rand.Rand) float64 { return math.Ldexp(r.Float64(), r.IntN(2000)-1070) },
	// Most weights are so large that the others all fall into one bucket.
	"two scales": func(r *rand.Rand) float64 { return r.Float64() * []float64{1, 1, 1e12, 1e12, 1e12}[r.IntN(5)] },
}

func (s shape) weighted(kind string) shape {
	random := rand.New(rand.NewPCG(3, 3))
	s.Weights = make([]float64, len(s.Sources))
	for i := range s.Weights {
		s.Weights[i] = shapeWeights[kind](random)
	}
	return s
}

func (s shape) build(t testing.TB) *subgraph.Graph {
	ctx := context.Background()
	ids, _, err := keymap.Intern(ctx, column.Chunked(column.Of(algo.AllNodes(ctx, s.nodes))))
	require.NoError(t, err)
	g, err := subgraph.FromCodes(ctx, ids, s.Edges)
	require.NoError(t, err)
	return g
}

type modelArc struct {
	to   uint32
	cost float64
}

type modelLists [][]modelArc

func (s shape) lists() modelLists {
	lists := make(modelLists, s.nodes)
	for i, source := range s.Sources {
		lists[source] = append(lists[source], modelArc{s.Targets[i], s.Weights[i]})
	}
	for _, list := range lists {
		slices.SortFunc(list, func(a, b modelArc) int { return cmp.Compare(a.to, b.to) })
	}
	return lists
}

type modelHeap []modelArc

func (h modelHeap) Len() int           { return len(h) }
func (h modelHeap) Less(i, j int) bool { return h[i].cost < h[j].cost }
func (h modelHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *modelHeap) Push(x any)        { *h = append(*h, x.(modelArc)) }
func (h *modelHeap) Pop() (last any) {
	last, *h = (*h)[len(*h)-1], (*h)[:len(*h)-1]
	return last
}

// costs is the textbook Dijkstra.
func (lists modelLists) costs(source uint32) []float64 {
	costs := slices.Repeat([]float64{math.Inf(1)}, len(lists))
	costs[source] = 0
	for open := (&modelHeap{{source, 0}}); open.Len() > 0; {
		next := heap.Pop(open).(modelArc)
		for _, arc := range lists[next.to] {
			if cost := next.cost + arc.cost; cost < costs[arc.to] {
				costs[arc.to] = cost
				heap.Push(open, modelArc{arc.to, cost})
			}
		}
	}
	return costs
}

// firstPaths returns a function for the cheapest path with the fewest edges and
// then the smallest nodes, which is the one that a search in that order finds.
func (lists modelLists) firstPaths(source uint32, costs []float64) func(target uint32) []uint32 {
	before := map[uint32]uint32{source: source}
	for queue := []uint32{source}; len(queue) > 0; queue = queue[1:] {
		for _, arc := range lists[queue[0]] {
			if _, seen := before[arc.to]; !seen && costs[queue[0]]+arc.cost == costs[arc.to] {
				before[arc.to], queue = queue[0], append(queue, arc.to)
			}
		}
	}
	return func(target uint32) []uint32 {
		path := []uint32{target}
		for ; target != source; path = append(path, target) {
			target = before[target]
		}
		slices.Reverse(path)
		return path
	}
}

// spreadOut gives every node a value, +Inf if it was not reached.
func spreadOut[T uint32 | float64](nodes int, reached algo.Reached[T]) []float64 {
	values := slices.Repeat([]float64{math.Inf(1)}, nodes)
	for i, value := range reached.Values {
		if reached.Nodes != nil {
			i = int(reached.Nodes[i])
		}
		values[i] = float64(value)
	}
	return values
}
