package ops

import (
	"context"
	"errors"
	"math"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/gather"
	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// node returns a node number.
func (v *Value) node() uint32 {
	if number := v.Int(); number >= 0 && number <= subgraph.MaxNodes {
		return uint32(number)
	}
	panic(fault.New(fault.OutOfRange, "there is no node number %d", v.Int()))
}

// travel reads a direction and a weighting from arguments 1 and 2.
func (c *Call) travel() algo.Travel {
	return algo.Travel{Direction: c.Arg(1).Direction(), Weighting: c.Arg(2).Weighting()}
}

// searchWork is the work of some searches of a whole graph.
func searchWork(g *subgraph.Graph, searches int) int {
	return int(min(float64(g.Size())*float64(max(searches, 1)), 1<<62))
}

// shortSearch runs a search that often ends sooner than a job could start. It first
// tries inline, under a cancelled context: a short search ends before it looks at
// its context, and any other stops within about a millisecond.
func (c *Call) shortSearch(g *subgraph.Graph, search func(context.Context) (any, error)) (any, error) {
	work := g.Size() / 4
	if work > inlineWork && c.place == inline {
		hurried, cancel := context.WithCancel(c.Context(0))
		cancel()
		if result, err := search(hurried); !errors.Is(err, context.Canceled) {
			return result, err
		}
	}
	return search(c.Context(work))
}

func nodeIDsResult(g *subgraph.Graph, nodes []uint32) []any {
	ids := make([]any, len(nodes))
	for i, node := range nodes {
		ids[i] = keyResult(g.IDs().Key(node))
	}
	return ids
}

// pathResult returns [cost, ids, edge numbers as the bytes of uint32s], or None.
func pathResult(g *subgraph.Graph, path *algo.Path, err error) (any, error) {
	if path == nil || err != nil {
		return nil, err
	}
	return []any{path.Cost, nodeIDsResult(g, path.Nodes), mem.Bytes(path.Edges)}, nil
}

// reachedResult returns [distances, nodes or None for all, nearest sources or None].
func reachedResult[T uint32 | float64](reached algo.Reached[T], err error) (any, error) {
	return []any{column.Of(reached.Values), arrayOrNil(reached.Nodes), arrayOrNil(reached.Sources)}, err
}

func init() {
	// (graph, direction, weighting, a node number or a column of them, cutoff)
	register("paths.dijkstra", func(c *Call) (any, error) {
		g, from, cutoff := c.Arg(0).Graph(), c.Arg(3), c.Arg(4).Float()
		if from.Kind != KindColumn {
			return c.shortSearch(g, func(ctx context.Context) (any, error) {
				return reachedResult(algo.Dijkstra(ctx, g, from.node(), cutoff, c.travel()))
			})
		}
		ctx := c.Context(g.Size() + from.Column().Len())
		return reachedResult(algo.DijkstraFromNearest(ctx, g, valuesOf[uint32](from), cutoff, c.travel()))
	})
	// (graph, direction, a node number or a column of them, most hops)
	register("paths.bfs", func(c *Call) (any, error) {
		g, direction, from, hops := c.Arg(0).Graph(), c.Arg(1).Direction(), c.Arg(2), c.Arg(3).Int()
		if from.Kind != KindColumn {
			return c.shortSearch(g, func(ctx context.Context) (any, error) {
				return reachedResult(algo.BFS(ctx, g, from.node(), hops, direction))
			})
		}
		ctx := c.Context(g.Size() + from.Column().Len())
		return reachedResult(algo.BFSFromNearest(ctx, g, valuesOf[uint32](from), hops, direction))
	})
	// (graph, direction, weighting, source, target) → path
	register("paths.shortest_path", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return c.shortSearch(g, func(ctx context.Context) (any, error) {
			path, err := algo.ShortestPath(ctx, g, c.Arg(3).node(), c.Arg(4).node(), c.travel())
			return pathResult(g, path, err)
		})
	})
	// (graph, direction, weighting, source, target) → [search, the ids whose estimates it wants]
	register("paths.astar", func(c *Call) (any, error) {
		g, travel := c.Arg(0).Graph(), c.travel()
		ctx := c.Context(g.WeightsCost(travel.Direction, travel.Weighting))
		search, err := algo.NewAStarSearch(ctx, g, c.Arg(3).node(), c.Arg(4).node(), travel)
		if err != nil {
			return nil, err
		}
		return []any{Object{search}, nodeIDsResult(g, search.Wanted())}, nil
	})
	// (graph, search, estimates as the bytes of float64s) → the ids wanted next, or None at the end
	register("paths.astar_resume", func(c *Call) (any, error) {
		search := ObjectOf[*algo.AStarSearch](c.Arg(1))
		estimates := make([]float64, len(c.Arg(2).Bytes())/8)
		copy(mem.Bytes(estimates), c.Arg(2).Bytes())
		if err := search.Resume(estimates); err != nil || search.Done() {
			return nil, err
		}
		return nodeIDsResult(c.Arg(0).Graph(), search.Wanted()), nil
	})
	// (graph, search) → path
	register("paths.astar_path", func(c *Call) (any, error) {
		g, search := c.Arg(0).Graph(), ObjectOf[*algo.AStarSearch](c.Arg(1))
		path, err := search.Path(c.Context(search.Visited()), g)
		return pathResult(g, path, err)
	})
	// (graph, direction, weighting, sources, targets, paired) → distances, null where there is no path
	register("paths.distances", func(c *Call) (any, error) {
		g, find := c.Arg(0).Graph(), algo.Distances
		if c.Arg(5).Bool() {
			find = algo.PairedDistances
		}
		ctx := c.Context(max(searchWork(g, c.Arg(3).Column().Len()), c.Arg(3).Column().Len()*c.Arg(4).Column().Len()))
		costs, err := find(ctx, g, valuesOf[uint32](c.Arg(3)), valuesOf[uint32](c.Arg(4)), c.travel())
		if err != nil {
			return nil, err
		}
		validity := mem.Make[byte](mem.Of(ctx), (len(costs)+7)/8)
		for i, cost := range costs {
			if !math.IsInf(cost, 1) {
				validity[i/8] |= 1 << (i % 8)
			}
		}
		return column.WithNulls(costs, validity), nil
	})
	// (rows, columns) → the positions in such a table, column by column
	register("paths.transposition", func(c *Call) (any, error) {
		rows, columns := c.Arg(0).Int(), c.Arg(1).Int()
		positions, err := algo.Transposition(c.Context(rows*columns), rows, columns)
		return column.Of(positions), err
	})
	// (graph, sources, targets, paired) → [source ids, target ids], aligned with paths.distances
	register("paths.pairs", func(c *Call) (any, error) {
		g, sources, targets := c.Arg(0).Graph(), valuesOf[uint32](c.Arg(1)), valuesOf[uint32](c.Arg(2))
		ctx, scratch := c.Context(len(sources)*len(targets)), mem.NewArena()
		defer scratch.Release()
		sources, targets, err := algo.Pairs(mem.With(ctx, scratch), g, sources, targets, c.Arg(3).Bool())
		if err != nil {
			return nil, err
		}
		ids := column.Chunked(g.IDs().Array())
		sourceIDs, err := gather.Take(ctx, ids, sources)
		if err != nil {
			return nil, err
		}
		targetIDs, err := gather.Take(ctx, ids, targets)
		return []any{sourceIDs, targetIDs}, err
	})
	// (graph) → node numbers
	register("paths.topological_sort", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		order, err := algo.TopologicalSort(c.Context(g.Size()/4), g)
		return column.Of(order), err
	})
	// (graph) → path
	register("paths.find_cycle", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		cycle, err := algo.FindCycle(c.Context(g.Size()/4), g)
		return pathResult(g, cycle, err)
	})
	// (graph, weighting) → edge numbers
	register("paths.minimum_spanning_forest", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		edges, err := algo.MinimumSpanningForest(c.Context(g.Size()), g, c.Arg(1).Weighting())
		return column.Of(edges), err
	})
	// (graph) → labels
	register("paths.scc", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		components, err := algo.SCC(c.Context(g.Size()/4), g)
		return column.Of(components.Labels), err
	})
	register("paths.wcc", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		components, err := algo.WCC(c.Context(g.Size()/4), g)
		return column.Of(components.Labels), err
	})
}
