package community

import (
	"math/bits"

	"macrame/internal/mem"
)

// split returns labels under which each connected piece of a community stands
// alone, named by one of its nodes. That never lowers modularity.
func (t *team[W]) split(out *mem.Arena, g *network[W], labels []uint32) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	count, err := t.compact(labels)
	if err != nil {
		return nil, err
	}
	p, err := t.groupBy(scratch, labels, count)
	if err != nil {
		return nil, err
	}
	pieces, queues := mem.Raw[uint32](out, g.size()), mem.Raw[uint32](scratch, g.size())
	err = t.For(len(pieces), nodeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			pieces[node] = none
		}
	})
	if err != nil {
		return nil, err
	}
	return pieces, t.eachBlock(g, p, func(_ int, first, end uint32) {
		for label := first; label < end; label++ {
			lo, hi := p.offsets[label], p.offsets[label+1]
			queue, next := queues[lo:lo:hi], 0
			for _, root := range p.members[lo:hi] {
				if pieces[root] != none {
					continue
				}
				pieces[root], queue = root, append(queue, root)
				// A dense community is all reached long before its edges are all read.
				for ; next < len(queue) && len(queue) < cap(queue); next++ {
					if !t.pace(g, queue, next) {
						return
					}
					neighbors, _ := g.list(&g.vertices[queue[next]])
					for at := 0; at < len(neighbors); at += runLength {
						for mask := holding(label, neighbors[at:], labels); mask != 0; mask &= mask - 1 {
							if node := neighbors[at+bits.TrailingZeros64(mask)]; pieces[node] == none {
								pieces[node], queue = root, append(queue, node)
							}
						}
					}
				}
			}
		}
	})
}
