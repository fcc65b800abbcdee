package algo

import (
	"context"
	"math/bits"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// brandes is one worker's state for Betweenness. For each source it lists the
// steps of all shortest paths, so that counting the paths and sharing them out
// are flat loops.
type brandes struct {
	arcs
	ctx   context.Context
	arena *mem.Arena

	order []uint32      // the nodes reached, the source first
	steps []brandesStep // those from a node come after all those into it
	nodes []brandesNode

	// depths counts the edges on the way to a node, and is noNode if there is none.
	// With weights it counts only those that add nothing to the distance.
	depths []uint32
	costs  *brandesCosts // nil without weights

	scales []int32 // for counts too large for a float; see shareScaled
}

type brandesStep struct{ from, to uint32 }

type brandesNode struct{ paths, share float64 }

func newBrandes(ctx context.Context, arena *mem.Arena, a arcs) *brandes {
	n := a.nodeCount()
	b := &brandes{
		arcs: a, ctx: ctx, arena: arena,
		order: mem.Raw[uint32](arena, n+1), steps: mem.Raw[brandesStep](arena, len(a.Nodes)+1),
		nodes: mem.Make[brandesNode](arena, n), depths: mem.Raw[uint32](arena, n),
	}
	_ = fillAll(ctx, b.depths, noNode) // add notices a cancellation
	if a.weights != nil {
		b.costs = newBrandesCosts(arena, a)
	}
	return b
}

// add adds to each node's sum the paths from source that pass through it, with
// 64 binary places.
func (b *brandes) add(source uint32, tally Tally) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	list := b.listByHops
	if b.weights != nil {
		list = b.listByCost
	}
	order, steps, err := list(source)
	if err != nil {
		return err
	}
	if err := b.share(order, steps); err != nil {
		return err
	}
	b.nodes[source].share = 0
	return par.Serial(b.ctx, len(order), stride, func(lo, hi int) {
		for _, node := range order[lo:hi] {
			share := b.nodes[node].share
			whole := int64(share)
			tally[node].add(uint64(int64((share-float64(whole))*0x1p63))<<1, uint64(whole))
			b.nodes[node], b.depths[node] = brandesNode{}, noNode
		}
	})
}

func (b *brandes) listByHops(source uint32) (order []uint32, steps []brandesStep, err error) {
	b.order[0], b.depths[source] = source, 0
	reached, listed, pace := 1, 0, pacer{ctx: b.ctx}
	// Once every node is reached, no step leaves the last level.
	for head := 0; head < reached && (reached < len(b.depths) || b.depths[b.order[head]] < b.depths[b.order[reached-1]]); head++ {
		node := b.order[head]
		depths, depth, list := b.depths, b.depths[node]+1, b.Of(node)
		for first, previous := 0, node; first < len(list); first += 64 {
			part := list[first:min(first+64, len(list))]
			for set := atLeast(depths, part, depth); set != 0; set &= set - 1 {
				far := part[bits.TrailingZeros64(set)]
				if far == previous {
					continue
				}
				b.steps[listed], b.order[reached], previous = brandesStep{node, far}, far, far
				listed++
				reached += oneIf(depths[far] == noNode)
				depths[far] = depth
			}
		}
		if err := pace.spend(1 + len(list)); err != nil {
			return nil, nil, err
		}
	}
	return b.order[:reached], b.steps[:listed], nil
}

// brandesMost is the largest count of paths that a float is left to hold.
const brandesMost = 0x1p400

// share sets each node's share of the paths to the nodes beyond it.
func (b *brandes) share(order []uint32, steps []brandesStep) error {
	nodes, tooMany := b.nodes, 0
	nodes[order[0]].paths = 1
	err := par.Serial(b.ctx, len(steps), stride, func(lo, hi int) {
		if tooMany > 0 {
			return
		}
		over := 0
		for _, step := range steps[lo:hi] {
			paths := nodes[step.to].paths + nodes[step.from].paths
			nodes[step.to].paths = paths
			over |= oneIf(paths > brandesMost)
		}
		tooMany = over
	})
	if err != nil {
		return err
	}
	if tooMany > 0 {
		return b.shareScaled(order, steps)
	}
	return par.Serial(b.ctx, len(steps), stride, func(lo, hi int) {
		for i := len(steps) - 1 - lo; i >= len(steps)-hi; i-- {
			from, to := &nodes[steps[i].from], &nodes[steps[i].to]
			from.share += float64(from.paths / to.paths * (1 + to.share))
		}
	})
}

// shareScaled is share with each count times brandesMost to the power of its
// scale. A grid of 600 by 600 already has more shortest paths than a float holds.
func (b *brandes) shareScaled(order []uint32, steps []brandesStep) error {
	if b.scales == nil {
		b.scales = mem.Raw[int32](b.arena, len(b.nodes))
	}
	nodes, scales := b.nodes, b.scales
	for _, node := range order {
		nodes[node].paths, scales[node] = 0, 0
	}
	nodes[order[0]].paths = 1
	pathsAt := func(node uint32, scale int32) float64 {
		factors := [...]float64{1, 1 / brandesMost, 1 / brandesMost / brandesMost, 0}
		return float64(nodes[node].paths * factors[min(scale-scales[node], 3)])
	}
	err := par.Serial(b.ctx, len(steps), stride, func(lo, hi int) {
		for _, step := range steps[lo:hi] {
			scale := max(scales[step.from], scales[step.to])
			paths := pathsAt(step.from, scale) + pathsAt(step.to, scale)
			if paths > brandesMost {
				paths, scale = paths/brandesMost, scale+1
			}
			nodes[step.to].paths, scales[step.to] = paths, scale
		}
	})
	if err != nil {
		return err
	}
	return par.Serial(b.ctx, len(steps), stride, func(lo, hi int) {
		for i := len(steps) - 1 - lo; i >= len(steps)-hi; i-- {
			from, to := steps[i].from, steps[i].to
			nodes[from].share += float64(pathsAt(from, scales[to]) / nodes[to].paths * (1 + nodes[to].share))
		}
	})
}
