package algo

import (
	"context"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/queue"
)

// TopologicalSort orders the nodes of a directed graph so that every edge leads
// forward, always taking the smallest node that may come next (Kahn, 1962). A
// graph with a cycle is a fault.Cycle error, and FindCycle then names one. The
// time is linear.
func TopologicalSort(ctx context.Context, g *subgraph.Graph) ([]uint32, error) {
	if !g.Directed() {
		return nil, fault.New(fault.InvalidValue, "an undirected graph has no topological order; build it with directed edges")
	}
	out, err := g.Adjacency(ctx, subgraph.Out)
	if err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	n := g.NodeCount()
	blockers, ready := mem.Make[uint32](scratch, n), queue.NewNodes(scratch, n)
	err = par.Serial(ctx, len(out.Nodes), stride, func(lo, hi int) {
		for _, node := range out.Nodes[lo:hi] {
			blockers[node]++
		}
	})
	if err != nil {
		return nil, err
	}
	for node, count := range blockers {
		if count == 0 {
			ready.Push(uint32(node))
		}
	}
	order, pace := mem.Raw[uint32](mem.Of(ctx), n)[:0], pacer{ctx: ctx}
	for node, ok := ready.Pop(); ok; node, ok = ready.Pop() {
		order = append(order, node)
		list := out.Of(node)
		for _, far := range list {
			if blockers[far]--; blockers[far] == 0 {
				ready.Push(far)
			}
		}
		if err := pace.spend(1 + len(list)); err != nil {
			return nil, err
		}
	}
	if len(order) < n {
		return nil, fault.New(fault.Cycle, "the graph has a cycle, so it has no topological order")
	}
	return order, nil
}
