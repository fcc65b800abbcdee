package algo

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/subgraph"
)

// FindCycle returns a cycle, as a path that ends where it starts, or nil if the
// graph has none. No edge is used twice, so in an undirected graph a loop and a
// pair of parallel edges are cycles but a single edge is not. The cycle is the
// first that a depth-first search meets, taking smaller nodes first, and its
// cost is by the graph's own weights. The time is linear.
func FindCycle(ctx context.Context, g *subgraph.Graph) (*Path, error) {
	out, err := g.Adjacency(ctx, subgraph.Out)
	if err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	steps, err := cycleSteps(ctx, scratch, out, g.Directed())
	if steps == nil {
		return nil, err
	}
	numbers, err := g.EdgeNumbers(ctx, subgraph.Out)
	if err != nil {
		return nil, err
	}
	weighed := arcs{weights: g.EdgeWeights(subgraph.Weighting{})}
	cycle := &Path{Nodes: mem.Raw[uint32](mem.Of(ctx), len(steps)+1), Edges: mem.Raw[uint32](mem.Of(ctx), len(steps))}
	for i, step := range steps {
		cycle.Nodes[i], cycle.Edges[i] = step.node, numbers[step.arc]
		cycle.Cost += weighed.weight(numbers[step.arc])
	}
	cycle.Nodes[len(steps)] = steps[0].node
	return cycle, nil
}

// cycleStep is a node on the path of the search, with the arc that it is trying.
type cycleStep struct{ node, arc uint32 }

func cycleSteps(ctx context.Context, scratch *mem.Arena, out subgraph.Adjacency, directed bool) ([]cycleStep, error) {
	const unseen, onPath, finished = 0, 1, 2
	states := mem.Make[uint8](scratch, len(out.Offsets)-1)
	var path []cycleStep
	pace := pacer{ctx: ctx}
	for root := range uint32(len(states)) {
		if states[root] != unseen {
			continue
		}
		states[root], path = onPath, append(path, cycleStep{root, out.Offsets[root]})
		for len(path) > 0 {
			top := &path[len(path)-1]
			first, end := top.arc, out.Offsets[top.node+1]
			for top.arc < end && states[out.Nodes[top.arc]] == finished {
				top.arc++
			}
			if err := pace.spend(1 + int(top.arc-first)); err != nil {
				return nil, err
			}
			if top.arc == end {
				states[top.node], path = finished, path[:len(path)-1]
				continue
			}
			switch far := out.Nodes[top.arc]; {
			case states[far] == unseen:
				states[far], path = onPath, append(mem.Grow(scratch, path, 1), cycleStep{far, out.Offsets[far]})
			case !directed && len(path) > 1 && far == path[len(path)-2].node && top.arc == firstArc(out, top.node, far):
				top.arc++ // the edge that the search came by
			default:
				return path[slices.IndexFunc(path, func(step cycleStep) bool { return step.node == far }):], nil
			}
		}
	}
	return nil, nil
}
