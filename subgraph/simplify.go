package subgraph

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
)

// Merge says what parallel edges weigh once they are one.
type Merge int

// NoMerge leaves the merged edges without weights, so only a graph without
// weights accepts it.
const (
	NoMerge Merge = iota
	Sum
	Min
	Max
	Mean
	Count
)

// picks reports whether the merged edge is one of the parallel ones.
func (how Merge) picks() bool { return how == Min || how == Max }

// Simplify returns the graph without loops, and with one edge for each set of
// parallel ones. Min and Max keep the lightest or heaviest edge as it is, the
// first among equals. The others make a new edge with the ends and the row of
// the first; types, intervals and edge attributes describe single edges, so
// those results have none.
func (g *Graph) Simplify(ctx context.Context, how Merge) (View, error) {
	if how < NoMerge || how > Count || how == NoMerge && g.Weighted() {
		return View{}, fault.New(fault.InvalidValue, `say how to merge the weights of parallel edges: "sum", "min", "max", "mean" or "count"`)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	blocks, err := g.findParallels(ctx, scratch, how)
	if err != nil {
		return View{}, err
	}
	kept := newSet(scratch, g.EdgeCount())
	for _, block := range blocks {
		if err := kept.add(ctx, block.dropped); err != nil {
			return View{}, err
		}
	}
	kept.invert(g.EdgeCount())
	if how.picks() {
		return g.keepEdges(ctx, kept)
	}
	bare := Graph{ids: g.ids, nodeAttributes: g.nodeAttributes, out: g.out, edges: Edges{Rows: g.edges.Rows, Undirected: g.edges.Undirected}}
	view, err := bare.keepEdges(ctx, kept)
	if err != nil || how == NoMerge {
		return view, err
	}
	if how == Count || !g.Weighted() {
		view.edges.Weights, err = filled(ctx, view.EdgeCount(), 1.0)
	} else {
		view.edges.Weights, err = gather.Slice(ctx, g.edges.Weights, view.FromEdges)
	}
	if err != nil {
		return View{}, err
	}
	err = par.For(ctx, len(blocks), 8, func(_, lo, hi int) {
		for _, block := range blocks[lo:hi] {
			for _, m := range block.merged {
				view.edges.Weights[kept.rank(m.edge)] = m.weight
			}
		}
	})
	if err != nil {
		return View{}, err
	}
	return view, view.weigh(ctx)
}

// parallels are the edges of some nodes that Simplify changes.
type parallels struct {
	dropped []uint32
	merged  []mergedEdge
}

type mergedEdge struct {
	edge, count uint32
	weight      float64
}

func (g *Graph) findParallels(ctx context.Context, arena *mem.Arena, how Merge) ([]parallels, error) {
	lists, err := g.runs(ctx, Out)
	if err != nil {
		return nil, err
	}
	// Each block fills the start of its own stretch of these.
	dropped, grouped := mem.Raw[uint32](arena, len(lists.Rows)), mem.Raw[uint32](arena, len(lists.Rows))
	merged := mem.Raw[mergedEdge](arena, len(lists.Rows)/2)
	blocks := make([]parallels, par.Blocks(g.NodeCount(), nodeGrain))
	return blocks, par.For(ctx, g.NodeCount(), nodeGrain, func(_, lo, hi int) {
		first := lists.Offsets[lo]
		found, grouped := parallels{dropped[first:first], merged[first/2 : first/2]}, grouped[first:first]
		for node := uint32(lo); node < uint32(hi); node++ {
			far, edges := lists.Values[lists.Offsets[node]:lists.Offsets[node+1]], edgesOf(lists, node)
			for start, end := nextRun(far, 0, node); start < end; start, end = nextRun(far, end, node) {
				switch {
				case far[start] == node:
					found.dropped = append(found.dropped, edges[start:end]...)
				case !g.Directed() && far[start] < node: // the other end merges them
				case how.picks():
					found.dropped = how.appendLosers(found.dropped, edges[start:end], g.edges.Weights)
				default:
					grouped = append(grouped, edges[start])
					for _, edge := range edges[start+1 : end] {
						found.dropped, grouped = append(found.dropped, edge), append(grouped, edge)
					}
					found.merged = append(found.merged, mergedEdge{edge: edges[start], count: uint32(end - start)})
				}
			}
		}
		how.weigh(found.merged, grouped, g.edges.Weights)
		blocks[lo/nodeGrain] = found
	})
}

// nextRun returns the next run of loops or of parallel edges in a node's list,
// or an empty one.
func nextRun(far []uint32, from int, self uint32) (start, end int) {
	for start = from; start < len(far); start++ {
		if far[start] == self || start+1 < len(far) && far[start+1] == far[start] {
			break
		}
	}
	for end = start; end < len(far) && far[end] == far[start]; end++ {
	}
	return start, end
}

// appendLosers appends all of some parallel edges but the one that Min or Max picks.
func (how Merge) appendLosers(losers, edges []uint32, weights []float64) []uint32 {
	best := edges[0]
	for _, edge := range edges[1:] {
		if weights != nil && (how == Min && weights[edge] < weights[best] || how == Max && weights[edge] > weights[best]) {
			best, edge = edge, best
		}
		losers = append(losers, edge)
	}
	return losers
}

// weigh fills in the weights of merged edges, whose members stand in grouped,
// set after set. Fetching them in a loop of its own overlaps the cache misses.
func (how Merge) weigh(merged []mergedEdge, grouped []uint32, perEdge []float64) {
	scratch := mem.NewArena()
	defer scratch.Release()
	weights := mem.Raw[float64](scratch, len(grouped))
	for i, edge := range grouped {
		if weights[i] = 1; perEdge != nil && how != Count {
			weights[i] = perEdge[edge]
		}
	}
	for i, m := range merged {
		if how == Mean {
			merged[i].weight = mean(weights[:m.count])
		} else {
			merged[i].weight = sum(weights[:m.count])
		}
		weights = weights[m.count:]
	}
}

func mean(weights []float64) (mean float64) {
	count := float64(len(weights))
	if total := sum(weights); !math.IsInf(total, 0) {
		return total / count
	}
	for _, weight := range weights { // the sum overflows, but the mean cannot
		mean += weight / count
	}
	return mean
}
