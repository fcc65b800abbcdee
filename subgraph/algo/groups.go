package algo

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

const groupsGrain = 1 << 18

// Sizes returns the number of nodes in each group.
func (p Partition) Sizes(ctx context.Context) ([]uint32, error) {
	sizes := mem.Make[uint32](mem.Of(ctx), p.Count)
	return sizes, par.Serial(ctx, len(p.Labels), groupsGrain, func(lo, hi int) {
		for _, label := range p.Labels[lo:hi] {
			sizes[label]++
		}
	})
}

// Groups lists the nodes by group: group i is nodes[offsets[i]:offsets[i+1]],
// ascending.
func (p Partition) Groups(ctx context.Context) (offsets, nodes []uint32, err error) {
	return group.ByKey(ctx, p.Labels, p.Count)
}

// Largest returns the ascending nodes of the first of the largest groups.
func (p Partition) Largest(ctx context.Context) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	sizes, err := p.Sizes(mem.With(ctx, scratch))
	if err != nil || p.Count == 0 {
		return nil, err
	}
	size := slices.Max(sizes)
	largest := uint32(slices.Index(sizes, size))
	nodes := mem.Raw[uint32](mem.Of(ctx), int(size))[:0]
	err = par.Serial(ctx, len(p.Labels), groupsGrain, func(lo, hi int) {
		for i, label := range p.Labels[lo:hi] {
			if label == largest {
				nodes = append(nodes, uint32(lo+i))
			}
		}
	})
	return nodes, err
}
