package algo

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// SCC returns the strongly connected components: the groups within which every
// node has a path to every other. Those of an undirected graph are its WCC.
//
// Most graphs have one giant component. A search forward from a well-connected
// pivot and a few sweeps for the way back find nearly all of it, with no need
// for reverse lists. Tarjan's algorithm, in Pearce's form (2016), does the rest.
// The time is linear.
func SCC(ctx context.Context, g *subgraph.Graph) (Partition, error) {
	if !g.Directed() || g.EdgeCount() == 0 {
		return WCC(ctx, g)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	forward, err := newFlood(ctx, scratch, g, subgraph.Out)
	if err != nil {
		return Partition{}, err
	}
	n, pivot := g.NodeCount(), sccPivot(arcs{Adjacency: forward.out})
	if err := forward.run([]uint32{pivot}, noNode-1, nil); err != nil {
		return Partition{}, err
	}
	t := tarjan{out: forward.out, ranks: mem.Make[uint32](mem.Of(ctx), n), arena: scratch, pace: pacer{ctx: ctx}, finished: sccGiant - 1}
	t.ranks[pivot] = sccWithPivot
	doubtful, err := t.sweepBack(ctx, sccReachedNodes(forward, pivot))
	if err != nil {
		return Partition{}, err
	}
	// What the pivot reaches goes first, since only there does an edge into the
	// pivot's component prove membership.
	for _, node := range doubtful {
		if err := t.search(node); err != nil {
			return Partition{}, err
		}
	}
	for node, rank := range t.ranks {
		t.ranks[node] = rank | sccGiant*uint32(oneIf(rank == sccWithPivot))
	}
	for node := range uint32(n) {
		if t.ranks[node] != 0 {
			continue
		}
		if err := t.search(node); err != nil {
			return Partition{}, err
		}
	}
	for node, rank := range t.ranks {
		t.ranks[node] = ^rank
	}
	return partitionOf(ctx, t.ranks)
}

// A node's rank is 0 until it is visited. While its component is open, it is the
// least rank that the node is known to reach, and the pivot's is below all others.
// Then it names the component, counting down from above all open ranks.
const (
	sccWithPivot = 1
	sccGiant     = noNode
)

// sccPivot samples the targets of edges for the one with the most edges of its own.
func sccPivot(a arcs) uint32 {
	pivot := a.Nodes[len(a.Nodes)/2]
	for arc := 0; arc < len(a.Nodes); arc += len(a.Nodes)/64 + 1 {
		if a.degree(a.Nodes[arc]) > a.degree(pivot) {
			pivot = a.Nodes[arc]
		}
	}
	return pivot
}

// sccReachedNodes lists in ascending order what a flood reached from the pivot.
func sccReachedNodes(f *flood, pivot uint32) []uint32 {
	f.depths[pivot] = noNode
	nodes, count := f.order, 0
	for node, depth := range f.depths {
		nodes[count] = uint32(node)
		count += oneIf(depth != noNode)
	}
	return nodes[:count]
}

type tarjan struct {
	out      subgraph.Adjacency
	ranks    []uint32
	finished uint32 // the rank of the next component
	frames   []tarjanFrame
	waiting  []uint32 // visited nodes whose component is still open
	arena    *mem.Arena
	pace     pacer
}

// tarjanFrame is a node on the path of the search.
type tarjanFrame struct{ node, arc, rank uint32 }

// sweepBack adds to the pivot's component the nodes that have an edge into it,
// up and down the list for as long as that pays, and returns the others.
func (t *tarjan) sweepBack(ctx context.Context, nodes []uint32) ([]uint32, error) {
	for round := 0; ; round++ {
		left := 0
		err := par.Serial(ctx, len(nodes), 1024, func(lo, hi int) { left += t.sweep(nodes[lo:hi], nodes[left:]) })
		if err != nil || round > 0 && len(nodes)-left <= left/8 {
			return nodes[:left], err
		}
		nodes = nodes[:left]
		slices.Reverse(nodes)
	}
}

func (t *tarjan) sweep(nodes, left []uint32) (count int) {
	ranks := t.ranks
nextNode:
	for _, node := range nodes {
		for _, far := range t.out.Of(node) {
			if ranks[far] == sccWithPivot {
				ranks[node] = sccWithPivot
				continue nextNode
			}
		}
		left[count] = node
		count++
	}
	return count
}

// search finishes the components that root reaches, unless it has been visited.
func (t *tarjan) search(root uint32) error {
	offsets, nodes, ranks := t.out.Offsets, t.out.Nodes, t.ranks
	if ranks[root] != 0 {
		return nil
	}
	next := uint32(sccWithPivot + 2)
	at := tarjanFrame{root, offsets[root], next - 1}
	ranks[root] = at.rank
	for {
		low, first, end := ranks[at.node], at.arc, offsets[at.node+1]
		for ; at.arc < end && ranks[nodes[at.arc]] != 0; at.arc++ {
			low = min(low, ranks[nodes[at.arc]])
		}
		ranks[at.node] = low
		if err := t.pace.spend(1 + int(at.arc-first)); err != nil {
			return err
		}
		if at.arc < end { // the arc is read again on the way back
			t.frames = append(mem.Grow(t.arena, t.frames, 1), at)
			child := nodes[at.arc]
			at, ranks[child] = tarjanFrame{child, offsets[child], next}, next
			next++
			continue
		}
		if low < at.rank {
			t.waiting = append(mem.Grow(t.arena, t.waiting, 1), at.node)
		} else {
			ranks[at.node], next = t.finished, at.rank
			t.close(at.rank, t.finished)
			t.finished--
		}
		if len(t.frames) == 0 {
			t.close(sccWithPivot, sccWithPivot)
			return nil
		}
		at, t.frames = t.frames[len(t.frames)-1], t.frames[:len(t.frames)-1]
	}
}

// close gives a new rank to the waiting nodes that reach nothing below floor.
func (t *tarjan) close(floor, rank uint32) {
	end := len(t.waiting)
	for ; end > 0 && t.ranks[t.waiting[end-1]] >= floor; end-- {
		t.ranks[t.waiting[end-1]] = rank
	}
	t.waiting = t.waiting[:end]
}
