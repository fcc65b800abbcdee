package algo

import (
	"context"
	"math/bits"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// flood is a breadth-first search over an array of all nodes' depths. A narrow
// level is a plain queue. A wide one is marked in bitmaps on all cores: from
// the level before, or, where that is less work and the reverse lists are at
// hand, by the nodes not yet reached (Beamer, Asanović and Patterson, 2012).
type flood struct {
	ctx     context.Context
	arena   *mem.Arena
	out, in subgraph.Adjacency // in may be missing
	depths  []uint32           // noNode where not reached
	order   []uint32           // the first count are the nodes reached, level by level, but see leapt
	count   int

	leapt  bool     // order lacks the levels that leaps passed over
	noLeap bool     // a leap has not paid on this graph
	logs   []uint32 // room for each part of a leap

	crew     *par.Crew
	marks    [][]uint64 // by worker; made for the first wide level
	gathered []uint64   // the marks already dealt with
}

func newFlood(ctx context.Context, arena *mem.Arena, g *subgraph.Graph, direction subgraph.Direction) (f *flood, err error) {
	n := g.NodeCount()
	f = &flood{ctx: ctx, arena: arena, crew: par.NewCrew(ctx), depths: mem.Raw[uint32](arena, n), order: mem.Raw[uint32](arena, n+1)}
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
	if err := f.reset(); err != nil {
		return err
	}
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
		if depth > leapLevels && maxHops-depth >= leapLevels && f.worthLeaping(level) {
			last, err := f.leap(level, uint32(depth))
			if err != nil {
				return err
			}
			if last >= 0 {
				head, depth = f.count-last, depth+leapLevels-1
				continue
			}
		}
		head = f.count
		edges := f.edgesOf(level)
		unscanned -= edges
		err := pace.spend(len(level) + edges)
		if edges <= narrow {
			f.count += len(f.narrow(level, uint32(depth), f.order[f.count:f.count]))
		} else if err == nil {
			err = f.wide(level, edges, unscanned, uint32(depth))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *flood) reset() (err error) {
	if f.count == 0 || f.leapt || f.count > len(f.depths)/16 {
		err = fillAll(f.ctx, f.depths, noNode)
	} else {
		for _, node := range f.order[:f.count] {
			f.depths[node] = noNode
		}
	}
	for _, marks := range f.marks {
		mem.Free(f.arena, marks)
	}
	mem.Free(f.arena, f.gathered)
	f.marks, f.gathered, f.leapt = nil, nil, false
	return err
}

// edgesOf counts a level's edges, and starts to fetch lists.
func (f *flood) edgesOf(level []uint32) (edges int) {
	var lines [64]int
	for offsets := f.out.Offsets; len(level) > 0; level = level[min(len(lines), len(level)):] {
		part := level[:min(len(lines), len(level))]
		for i, node := range part {
			first := offsets[node]
			edges += int(offsets[node+1] - first)
			lines[i] = 4*int(first) + 48 // a little ahead, where a later level's list often lies
		}
		mem.Prefetch(mem.Bytes(f.out.Nodes), lines[:len(part)])
	}
	return edges
}

// narrow gives a depth to the level's neighbours that have none, and
// appends them to next, which has room. Short lists are joined first, since a
// loop over each would end at an unpredictable branch.
func (f *flood) narrow(level []uint32, depth uint32, next []uint32) []uint32 {
	const short = 4
	var joined [64]uint32
	offsets, nodes, count := f.out.Offsets, f.out.Nodes, 0
	for _, node := range level {
		first, end := int(offsets[node]), int(offsets[node+1])
		if end-first > short || first+short > len(nodes) {
			for ; first < end; first += len(joined) {
				next = claim(f.depths, nodes[first:min(first+len(joined), end)], depth, next)
			}
			continue
		}
		list := [short]uint32(nodes[first:])
		*(*[short]uint32)(joined[count:]) = list
		if count += end - first; count > len(joined)-short {
			next, count = claim(f.depths, joined[:count], depth, next), 0
		}
	}
	return claim(f.depths, joined[:count], depth, next)
}

// claim is narrow for up to 64 neighbours.
func claim(depths, nodes []uint32, depth uint32, next []uint32) []uint32 {
	for set := atLeast(depths, nodes, noNode); set != 0; set &= set - 1 {
		if node := nodes[bits.TrailingZeros64(set)]; depths[node] == noNode {
			depths[node], next = depth, append(next, node)
		}
	}
	return next
}

// atLeast sets a bit for each of up to 64 nodes that has the depth or a greater one.
// Comparing first and storing afterwards lets the loads overlap.
func atLeast(depths, nodes []uint32, depth uint32) (set uint64) {
	for _, node := range nodes {
		set = 2*set + (uint64(depth)-1-uint64(depths[node]))>>63
	}
	return bits.Reverse64(set) >> (64 - len(nodes))
}

func (f *flood) wide(level []uint32, edges, unscanned int, depth uint32) (err error) {
	n := len(f.depths)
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
		list := out.Of(node)
		for ; len(list) >= 4; list = list[4:] { // loads ahead of the stores, which they would wait for
			a, b, c, d := list[0], list[1], list[2], list[3]
			marks[a>>6] |= 1 << (a & 63)
			marks[b>>6] |= 1 << (b & 63)
			marks[c>>6] |= 1 << (c & 63)
			marks[d>>6] |= 1 << (d & 63)
		}
		for _, far := range list {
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
			if depths[node] == noNode {
				depths[node], fresh[found] = depth, node
				found++
			}
		}
		f.gathered[word] = marked
	}
	copy(f.order[int(count.Add(int64(found)))-found:], fresh[:found])
}
