package triangle

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/subgraph"
)

const (
	// pairGrain is how many pairs make a block; each may scan O(√edges) entries.
	pairGrain = 1 << 10
	// A worker keeps a cell for each node: a count above two bits that are
	// nonzero while the node is a higher neighbour of the middle node.
	markBits = 2
	markMask = 1<<markBits - 1
)

// Report receives a node's number of distinct neighbours and the number of links among them.
type Report func(node int, neighbors, links uint64)

// Count reports on each node, from any goroutine. With directed, a pair linked
// both ways counts as two links.
func Count(ctx context.Context, g *subgraph.Graph, directed bool, report Report) error {
	edges, scratch := g.BySource(), mem.NewArena()
	defer scratch.Release()
	if fitsMatrix(edges) {
		return countOnMatrix(mem.With(ctx, scratch), edges, directed, report)
	}
	if !directed && g.EdgeCount() <= sparseEdgesPerNode*g.NodeCount() {
		lists, err := g.Simple(ctx)
		if err != nil {
			return err
		}
		if allShort(lists) {
			return countOnLists(ctx, lists, report)
		}
	}
	o, err := orient(mem.With(ctx, scratch), edges, directed)
	if err != nil {
		return err
	}
	n, pairs := len(o.ranks), len(o.below.Values)
	// A sparse graph gets fewer workers than would make their cells dwarf it.
	cells := make([][]uint64, min(par.Workers(ctx), 4+2*pairs/(n+1), 1+pairs/(4*pairGrain)))
	for worker := range cells {
		cells[worker] = mem.Make[uint64](scratch, n)
	}
	meter := progress.Start(ctx, pairs)
	err = par.For(par.WithWorkers(ctx, len(cells)), pairs, pairGrain, func(worker, lo, hi int) {
		meter.Add(hi - lo)
		o.touch(lo, hi)
		for middle := o.below.Owner(lo); lo < hi; middle++ {
			end := min(int(o.below.Offsets[middle+1]), hi)
			if lo < end {
				o.closePairs(cells[worker], middle, lo, end)
			}
			lo = end
		}
	})
	if err != nil {
		return err
	}
	return par.For(ctx, n, entryGrain/4, func(_, lo, hi int) {
		for i, rank := range o.ranks[lo:hi] {
			links := uint64(0)
			for _, counted := range cells {
				links += counted[rank] >> markBits
			}
			degree := o.above.Offsets[rank+1] - o.above.Offsets[rank] + o.below.Offsets[rank+1] - o.below.Offsets[rank]
			report(lo+i, uint64(degree), links)
		}
	})
}

// touch reads what pairs [lo, hi) of below will need, while the cache misses
// can still overlap. It is not inlined, or the reads would be dropped.
//
//go:noinline
func (o *oriented) touch(lo, hi int) (sum uint32) {
	positions, values := o.below.Rows[lo:hi], o.above.Values
	for i, lowest := range o.below.Values[lo:hi] {
		sum += values[positions[i]] + values[o.above.Offsets[lowest+1]-1]
	}
	return sum
}

// closePairs credits the triangles whose two lower nodes are pairs [lo, hi) of
// below, which all belong to middle.
func (o *oriented) closePairs(cells []uint64, middle uint32, lo, hi int) {
	offsets, values := o.above.Offsets, o.above.Values
	start, end := offsets[middle], offsets[middle+1]
	if start == end {
		return
	}
	for at := start; at < end; at++ {
		mark := uint64(1)
		if o.arcs != nil {
			mark = uint64(o.arcs[at])
		}
		cells[values[at]] |= mark
	}
	atMiddle, positions := uint64(0), o.below.Rows[lo:hi]
	for i, lowest := range o.below.Values[lo:hi] {
		// The lowest node's neighbours beyond the middle one are the candidates for the third.
		at, last := positions[i], offsets[lowest+1]
		var atLowest, opposite uint64
		if o.arcs == nil {
			atLowest = creditMarked(cells, values[at+1:last])
			opposite = atLowest
		} else {
			atLowest, opposite = creditArcs(cells, values[at+1:last], o.arcs[at+1:last], uint64(o.arcs[at]))
		}
		if atLowest != 0 {
			cells[lowest] += atLowest << markBits
			atMiddle += opposite
		}
	}
	cells[middle] += atMiddle << markBits
	for _, node := range values[start:end] {
		cells[node] &^= markMask
	}
}

// creditMarked counts one for each marked node and returns how many there are.
func creditMarked(cells []uint64, nodes []uint32) (marked uint64) {
	credit := func(cell *uint64) {
		mark := *cell & markMask
		*cell += mark << markBits
		marked += mark
	}
	for ; len(nodes) >= 4; nodes = nodes[4:] {
		a, b, c, d := &cells[nodes[0]], &cells[nodes[1]], &cells[nodes[2]], &cells[nodes[3]] // ahead of the stores, which would delay them
		credit(a)
		credit(b)
		credit(c)
		credit(d)
	}
	for _, node := range nodes {
		credit(&cells[node])
	}
	return marked
}

// creditArcs counts base for each marked node, and sums their marks and their arcs.
func creditArcs(cells []uint64, nodes []uint32, arcs []uint8, base uint64) (marks, markedArcs uint64) {
	arcs = arcs[:len(nodes)]
	for i, node := range nodes {
		mark := cells[node] & markMask
		marked := (mark + 1) >> 1
		cells[node] += marked * base << markBits
		marks, markedArcs = marks+mark, markedArcs+marked*uint64(arcs[i])
	}
	return marks, markedArcs
}
