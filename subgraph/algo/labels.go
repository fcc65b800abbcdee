package algo

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// Partition puts every node in one of Count groups. Labels count from 0 in
// order of each group's smallest node, so equal partitions have equal labels.
type Partition struct {
	Labels []uint32
	Count  int
}

// partitionOf renumbers labels in place and returns them as a Partition. Each
// must be less than len(labels).
func partitionOf(ctx context.Context, labels []uint32) (Partition, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	renamed := mem.Make[uint32](scratch, len(labels)) // the new label plus one
	count := uint32(0)
	err := par.For(par.WithWorkers(ctx, 1), len(labels), 1<<18, func(_, lo, hi int) {
		block, seen := labels[lo:hi], count
		for i, label := range block {
			if renamed[label] == 0 {
				seen++
				renamed[label] = seen
			}
			block[i] = renamed[label] - 1
		}
		count = seen
	})
	return Partition{Labels: labels, Count: int(count)}, err
}
