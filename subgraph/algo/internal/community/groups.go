package community

import (
	"slices"

	"macrame/internal/mem"
	"macrame/link/group"
)

// groups lists the nodes of a network by label: group i is
// members[offsets[i]:offsets[i+1]], which is never empty.
type groups struct{ offsets, members []uint32 }

// groupBy lists nodes by their compact labels.
func (t *team[W]) groupBy(scratch *mem.Arena, labels []uint32, count int) (p groups, err error) {
	p.offsets, p.members, err = group.ByKey(mem.With(t.ctx, scratch), labels, count)
	return p, err
}

// eachBlock shares out whole groups, calling body on those numbered [first, end).
func (t *team[W]) eachBlock(g *network[W], p groups, body func(worker int, first, end uint32)) error {
	return t.For(g.size(), g.grain(), func(worker, lo, hi int) {
		first, _ := slices.BinarySearch(p.offsets, uint32(lo))
		end, _ := slices.BinarySearch(p.offsets, uint32(hi))
		if first < end {
			body(worker, uint32(first), uint32(end))
		}
	})
}

// lookAhead is how many nodes' lists are prefetched at a time.
const lookAhead = 32

// pace is called before nodes[i] is visited. Now and then it prefetches the
// coming lists and checks the context; it reports whether to go on.
func (t *team[W]) pace(g *network[W], nodes []uint32, i int) bool {
	return i%lookAhead != 0 || t.lookAt(g, nodes[i:])
}

func (t *team[W]) lookAt(g *network[W], nodes []uint32) bool {
	g.prefetch(nodes[:min(lookAhead, len(nodes))])
	return t.ctx.Err() == nil
}

// runLength is how many entries of a list fit the bits of a mask.
const runLength = 64

// holding returns a bit for each of the first runLength nodes that has the label.
func holding(label uint32, nodes, labels []uint32) (mask uint64) {
	for i := min(len(nodes), runLength) - 1; i >= 0; i-- {
		mask = mask<<1 + uint64(oneIf(labels[nodes[i]] == label))
	}
	return mask
}
