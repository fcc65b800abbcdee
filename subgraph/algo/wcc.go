package algo

import (
	"context"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// WCC returns the weakly connected components: the groups that edges join,
// whatever their direction.
//
// It is a lock-free union-find on all cores. As in Afforest (Sutton, Ben-Nun and
// Barak, 2018), one edge of each node is joined first, after which nearly every
// other edge costs a single comparison.
func WCC(ctx context.Context, g *subgraph.Graph) (Partition, error) {
	out, n := g.BySource(), g.NodeCount()
	parents := disjointSets(mem.Raw[uint32](mem.Of(ctx), n))
	if err := par.Serial(ctx, n, stride, func(lo, hi int) { parents.seed(out, lo, hi) }); err != nil {
		return Partition{}, err
	}
	grain := max(n*stride/(n+len(out.Nodes)+1), 1)
	if err := par.NewCrew(ctx).For(n, grain, func(_, lo, hi int) { parents.joinLists(out, lo, hi) }); err != nil {
		return Partition{}, err
	}
	count, err := parents.label(ctx)
	return Partition{Labels: parents, Count: count}, err
}

// disjointSets gives each member a parent no greater than itself, so the root
// of a set is its smallest member. root and join are safe for concurrent use.
type disjointSets []uint32

// seed puts each node in the set of its smallest neighbour, if that is smaller.
func (d disjointSets) seed(out subgraph.Adjacency, lo, hi int) {
	for node := uint32(lo); node < uint32(hi); node++ {
		d[node] = node
		if list := out.Of(node); len(list) > 0 {
			d[node] = d[min(node, list[0])]
		}
	}
}

func (d disjointSets) joinLists(out subgraph.Adjacency, lo, hi int) {
	for node := uint32(lo); node < uint32(hi); node++ {
		root := d.root(node)
		for _, far := range out.Of(node) {
			if atomic.LoadUint32(&d[far]) != root {
				root = d.join(root, far)
			}
		}
	}
}

// root halves the path that it follows.
func (d disjointSets) root(member uint32) uint32 {
	for {
		parent := atomic.LoadUint32(&d[member])
		above := atomic.LoadUint32(&d[parent])
		if above == parent {
			return parent
		}
		atomic.StoreUint32(&d[member], above)
		member = above
	}
}

// join merges the sets of a and b and returns their root.
func (d disjointSets) join(a, b uint32) uint32 {
	for {
		a, b = d.root(a), d.root(b)
		low, high := min(a, b), max(a, b)
		if low == high || atomic.CompareAndSwapUint32(&d[high], high, low) {
			return low
		}
	}
}

// label overwrites each parent with the number of its set, counting the sets in
// order of their roots, and returns how many there are.
func (d disjointSets) label(ctx context.Context) (count int, err error) {
	err = par.Serial(ctx, len(d), stride, func(lo, hi int) {
		sets := count
		for member := lo; member < hi; member++ {
			parent := d[member]
			d[member] = uint32(sets) // which is what a root then reads
			d[member] = d[parent]
			sets += oneIf(int(parent) == member)
		}
		count = sets
	})
	return count, err
}
