package algo

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// BFS returns the fewest edges on a path from source to each node that has one
// of at most maxHops. It takes time linear in the edges that it reaches.
func BFS(ctx context.Context, g *subgraph.Graph, source uint32, maxHops int, direction subgraph.Direction) (Reached[uint32], error) {
	return bfs(ctx, g, reachQuery{sources: []uint32{source}}, maxHops, direction)
}

// BFSFromNearest is BFS from the nearest of several sources, which it names.
func BFSFromNearest(ctx context.Context, g *subgraph.Graph, sources []uint32, maxHops int, direction subgraph.Direction) (Reached[uint32], error) {
	return bfs(ctx, g, nearestQuery(sources), maxHops, direction)
}

func bfs(ctx context.Context, g *subgraph.Graph, query reachQuery, maxHops int, direction subgraph.Direction) (none Reached[uint32], err error) {
	if maxHops < 0 {
		return none, fault.New(fault.InvalidValue, "the cutoff must be at least 0, not %d", maxHops)
	}
	maxHops = min(maxHops, noNode-1)
	scratch := mem.NewArena()
	defer scratch.Release()
	if err := query.prepare(ctx, scratch, g, Travel{direction, subgraph.Unweighted}); err != nil {
		return none, err
	}
	if reached, ok, err := reachNearby[uint32](ctx, scratch, query, math.Float64bits(float64(maxHops))); ok || err != nil {
		return reached, err
	}
	f, err := newFlood(ctx, scratch, g, direction)
	if err != nil {
		return none, err
	}
	if err := f.run(query.sources, maxHops, nil); err != nil {
		return none, err
	}
	return reachedOf(ctx, query, f.depths, uint32(maxHops), f.count)
}

// flood is a breadth-first search over an array of all nodes' depths. A narrow
// level is a plain queue. A wide one is marked in bitmaps on all cores: from
// the level before, or, where that is less work and the reverse lists are at
// hand, by the nodes not yet reached (Beamer, Asanović and Patterson, 2012).
type flood struct {
	ctx      context.Context
	arena    *mem.Arena
	out, in  subgraph.Adjacency // in may be missing
	depths   []uint32           // noNode where not reached
	order    []uint32           // the first count are the nodes reached, level by level
	count    int
	warmth   uint32 // keeps the loads that only warm the cache
	crew     *par.Crew
	marks    [][]uint64 // by worker; made for the first wide level
	gathered []uint64   // the marks already dealt with
}

func newFlood(ctx context.Context, arena *mem.Arena, g *subgraph.Graph, direction subgraph.Direction) (f *flood, err error) {
	n := g.NodeCount()
	f = &flood{ctx: ctx, arena: arena, depths: mem.Raw[uint32](arena, n), order: mem.Raw[uint32](arena, n+1)}
	fillWith(f.depths, noNode)
	if f.out, err = g.Adjacency(ctx, direction); err != nil {
		return nil, err
	}
	// Building the reverse lists would cost more than they save.
	if back := (Travel{Direction: direction}).reversed().Direction; g.Cost(back) == 0 {
		f.in, err = g.Adjacency(ctx, back)
	}
	return f, err
}

// run finds the depths from distinct sources, forgetting those of an earlier
// run. Given targets, it stops once it has reached them all.
func (f *flood) run(sources []uint32, maxHops int, targets []uint32) error {
	f.reset()
	f.count = copy(f.order, sources)
	for _, source := range sources {
		f.depths[source] = 0
	}
	narrow := min(len(f.depths)/16+1024, 1<<20)
	unscanned, pace := len(f.out.Nodes), pacer{ctx: f.ctx}
	for depth, head := 1, 0; depth <= maxHops && head < f.count && f.count < len(f.depths); depth++ {
		for len(targets) > 0 && f.depths[targets[0]] != noNode {
			if targets = targets[1:]; len(targets) == 0 {
				return nil
			}
		}
		level := f.order[head:f.count]
		head = f.count
		edges := f.edgesOf(level)
		unscanned -= edges
		err := pace.spend(len(level) + edges)
		if edges <= narrow {
			f.count = floodNarrow(f.out, level, f.depths, f.order, f.count, uint32(depth))
		} else if err == nil {
			err = f.wide(level, edges, unscanned, uint32(depth))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *flood) reset() {
	if f.count > len(f.depths)/16 {
		fillWith(f.depths, noNode)
	} else {
		for _, node := range f.order[:f.count] {
			f.depths[node] = noNode
		}
	}
	for _, marks := range f.marks {
		mem.Free(f.arena, marks)
	}
	mem.Free(f.arena, f.gathered)
	f.marks, f.gathered = nil, nil
}

// edgesOf counts a level's edges. Its loads do not wait for each other, so they
// also fetch the lists faster than the scan would.
func (f *flood) edgesOf(level []uint32) (edges int) {
	offsets, nodes, warmth := f.out.Offsets, f.out.Nodes, uint32(0)
	for _, node := range level {
		first := offsets[node]
		edges += int(offsets[node+1] - first)
		if int(first) < len(nodes) {
			warmth += nodes[first]
		}
	}
	f.warmth = warmth
	return edges
}

// floodNarrow appends the next level to order, and returns the new count.
func floodNarrow(out subgraph.Adjacency, level, depths, order []uint32, count int, depth uint32) int {
	for _, node := range level {
		for _, far := range out.Of(node) {
			known := depths[far]
			depths[far], order[count] = min(known, depth), far
			count += oneIf(known > depth)
		}
	}
	return count
}

func (f *flood) wide(level []uint32, edges, unscanned int, depth uint32) (err error) {
	n := len(f.depths)
	if f.crew == nil {
		f.crew = par.NewCrew(f.ctx)
	}
	if f.marks == nil {
		f.gathered = mem.Make[uint64](f.arena, (n+63)/64)
		for range f.crew.Workers() {
			f.marks = append(f.marks, mem.Make[uint64](f.arena, len(f.gathered)))
		}
	}
	if f.in.Offsets != nil && edges > n+unscanned/4 {
		err = f.crew.For(n, 1<<13, func(worker, lo, hi int) { floodPull(f.in, f.depths, lo, hi, f.marks[worker]) })
	} else {
		grain := max(len(level)*stride/edges, 1)
		err = f.crew.For(len(level), grain, func(worker, lo, hi int) { floodPush(f.out, level[lo:hi], f.marks[worker]) })
	}
	if err != nil {
		return err
	}
	var count atomic.Int64
	count.Store(int64(f.count))
	err = f.crew.For(len(f.gathered), floodWords, func(_, lo, hi int) { f.gather(lo, hi, depth, &count) })
	f.count = int(count.Load())
	return err
}

func floodPush(out subgraph.Adjacency, level []uint32, marks []uint64) {
	for _, node := range level {
		for _, far := range out.Of(node) {
			marks[far>>6] |= 1 << (far & 63)
		}
	}
}

func floodPull(in subgraph.Adjacency, depths []uint32, lo, hi int, marks []uint64) {
	for node := lo; node < hi; node++ {
		if depths[node] != noNode {
			continue
		}
		for _, near := range in.Of(uint32(node)) {
			if depths[near] != noNode {
				marks[node>>6] |= 1 << (node & 63)
				break
			}
		}
	}
}

// floodWords is how many words of marks are gathered in one go.
const floodWords = 64

// gather adds to the order the nodes that are newly marked in some words.
func (f *flood) gather(lo, hi int, depth uint32, count *atomic.Int64) {
	var fresh [64 * floodWords]uint32
	depths, found := f.depths, 0
	for word := lo; word < hi; word++ {
		marked := uint64(0)
		for _, marks := range f.marks {
			marked |= marks[word]
		}
		for set := marked &^ f.gathered[word]; set != 0; set &= set - 1 {
			node := uint32(word<<6 + bits.TrailingZeros64(set))
			known := depths[node]
			depths[node], fresh[found] = min(known, depth), node
			found += oneIf(known > depth)
		}
		f.gathered[word] = marked
	}
	copy(f.order[int(count.Add(int64(found)))-found:], fresh[:found])
}
