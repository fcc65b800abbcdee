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
// Most graphs have one giant component. One pass finds what a well-connected
// pivot reaches, and a few sweeps find nearly all of that which has a way back,
// with no need for reverse lists. Tarjan's algorithm, in Pearce's form (2016),
// does the rest. The time is linear.
func SCC(ctx context.Context, g *subgraph.Graph) (Partition, error) {
	if !g.Directed() || g.EdgeCount() == 0 {
		return WCC(ctx, g)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	t := tarjan{
		out: g.BySource(), ranks: mem.Make[uint32](mem.Of(ctx), g.NodeCount()),
		finished: sccGiant - 1, arena: scratch, pace: pacer{ctx: ctx},
	}
	doubtful, complete, err := t.reach(sccPivot(arcs{Adjacency: t.out}))
	if complete {
		doubtful, err = t.sweepBack(ctx, doubtful)
	}
	if err != nil {
		return Partition{}, err
	}
	for _, node := range doubtful {
		if err := t.search(node, true); err != nil {
			return Partition{}, err
		}
	}
	for node, rank := range t.ranks {
		if rank != 0 {
			continue
		}
		if err := t.search(uint32(node), false); err != nil {
			return Partition{}, err
		}
	}
	return t.partition(ctx)
}

// partition turns the ranks of finished components into labels.
func (t *tarjan) partition(ctx context.Context) (Partition, error) {
	renamed, count := mem.Make[uint32](t.arena, int(sccGiant-t.finished)), uint32(0)
	err := par.Serial(ctx, len(t.ranks), 8*stride, func(lo, hi int) { count = renumber(t.ranks[lo:hi], sccGiant, renamed, count) })
	return Partition{Labels: t.ranks, Count: int(count)}, err
}

// A node's rank is 0 until it is visited. While its component is open, it is the
// least rank that the node is known to reach. Then it names the component,
// counting down from the pivot's, which is above all open ranks.
const (
	sccLowest = 1
	sccGiant  = noNode
)

// sccPivot samples the targets of edges for the one with the most edges of its own.
// Among equals it takes an early one, which leaves most nodes ahead of reach's cursor.
func sccPivot(a arcs) uint32 {
	pivot := a.Nodes[0]
	for arc := 0; arc < len(a.Nodes); arc += len(a.Nodes)/64 + 1 {
		if a.degree(a.Nodes[arc]) > a.degree(pivot) {
			pivot = a.Nodes[arc]
		}
	}
	return pivot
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

// reach marks what the pivot reaches, and returns the nodes that it did not see
// to have a way back. Nodes ahead of the cursor wait for it, so that the lists are
// read in the order in which they lie in memory. Where few nodes show a way back
// it gives up, and everything else that the pivot reaches lies beyond those returned.
func (t *tarjan) reach(pivot uint32) (doubtful []uint32, complete bool, err error) {
	ranks, out := t.ranks, t.out
	behind := mem.Raw[uint32](t.arena, len(ranks))[:0]
	scanned := 0
	credit := 4096 // arcs scanned, against the nodes that must be scanned again
	ranks[pivot] = sccGiant
	for cursor := pivot; int(cursor) < len(ranks) && credit > 0; cursor++ {
		if ranks[cursor] == 0 {
			continue
		}
		for node := cursor; credit > 0; node, behind = behind[len(behind)-1], behind[:len(behind)-1] {
			rank, list := ranks[node], out.Of(node)
			for _, far := range list {
				known := ranks[far]
				if rank |= known; known == 0 {
					if ranks[far] = sccLowest; far < cursor {
						behind = append(behind, far)
					}
				}
			}
			ranks[node] = rank
			credit += len(list) - 6*oneIf(rank != sccGiant)
			if scanned += 1 + len(list); scanned >= stride {
				if err := t.pace.spend(scanned); err != nil {
					return nil, false, err
				}
				scanned = 0
			}
			if len(behind) == 0 {
				break
			}
		}
	}
	doubtful = behind[:0]
	for node, rank := range ranks {
		if rank == sccLowest {
			ranks[node], doubtful = 0, append(doubtful, uint32(node))
		}
	}
	return doubtful, credit > 0, nil
}

// sweepBack adds to the pivot's component the nodes that have an edge into it,
// up and down the list for as long as that pays, and returns the others.
func (t *tarjan) sweepBack(ctx context.Context, nodes []uint32) ([]uint32, error) {
	for {
		slices.Reverse(nodes)
		left := 0
		err := par.Serial(ctx, len(nodes), 1024, func(lo, hi int) { left += t.sweep(nodes[lo:hi], nodes[left:]) })
		if err != nil || len(nodes)-left <= left/4 {
			return nodes[:left], err
		}
		nodes = nodes[:left]
	}
}

func (t *tarjan) sweep(nodes, left []uint32) (count int) {
	ranks := t.ranks
nextNode:
	for _, node := range nodes {
		for _, far := range t.out.Of(node) {
			if ranks[far] == sccGiant {
				ranks[node] = sccGiant
				continue nextNode
			}
		}
		left[count] = node
		count++
	}
	return count
}

// search finishes the components that root reaches, unless it has been visited.
// If the pivot reaches root, an edge into the pivot's component closes a cycle.
func (t *tarjan) search(root uint32, fromPivot bool) error {
	offsets, nodes, ranks := t.out.Offsets, t.out.Nodes, t.ranks
	if ranks[root] != 0 {
		return nil
	}
	next := uint32(sccLowest + 2)
	at := tarjanFrame{root, offsets[root], next - 1}
	ranks[root] = at.rank
	for {
		low, first, end := ranks[at.node], at.arc, offsets[at.node+1]
		for ; at.arc < end && ranks[nodes[at.arc]] != 0; at.arc++ {
			rank := ranks[nodes[at.arc]]
			if low = min(low, rank); fromPivot && rank == sccGiant {
				low = sccLowest
			}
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
			t.close(sccLowest, sccGiant)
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
