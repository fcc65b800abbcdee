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
	renamed, count := mem.Make[uint32](scratch, len(labels)), uint32(0)
	err := par.Serial(ctx, len(labels), 8*stride, func(lo, hi int) { count = renumber(labels[lo:hi], 0, renamed, count) })
	return Partition{Labels: labels, Count: int(count)}, err
}

// renumber numbers labels in order of appearance, after count earlier ones, and
// returns the new count. renamed holds each number plus one, at the label xor flip.
func renumber(labels []uint32, flip uint32, renamed []uint32, count uint32) uint32 {
	for i, label := range labels {
		number := &renamed[label^flip]
		if *number == 0 {
			count++
			*number = count
		}
		labels[i] = *number - 1
	}
	return count
}
