package triangle

import (
	"context"
	"slices"

	"macrame/internal/par"
	"macrame/subgraph"
)

// Where nodes have few neighbours, as in a road map, it is faster for each to
// look through its neighbours' lists than to rank them all.
const (
	sparseEdgesPerNode = 4
	shortList          = 12 // the most that a neighbour's list may hold on average
	longestList        = 1 << 7
)

func allShort(lists subgraph.Adjacency) bool {
	squares := 0
	for node, end := range lists.Offsets[1:] {
		degree := int(end - lists.Offsets[node])
		if degree > longestList {
			return false
		}
		squares += degree * degree
	}
	return squares <= shortList*len(lists.Nodes)
}

// countOnLists is Count on the simple graph, in the sum of the squared degrees.
func countOnLists(ctx context.Context, lists subgraph.Adjacency, report Report) error {
	return par.For(ctx, len(lists.Offsets)-1, nodeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			near := lists.Of(uint32(node))
			report(node, uint64(len(near)), linksAmong(lists, near))
		}
	})
}

// linksAmong counts the links from each of some ascending nodes to the earlier
// ones. A word with a bit for each of those rules out nearly every other node.
func linksAmong(lists subgraph.Adjacency, near []uint32) (links uint64) {
	earlier := uint64(0)
	for i := 1; i < len(near); i++ {
		earlier |= 1 << bitOf(near[i-1])
		for _, far := range lists.Of(near[i]) {
			if earlier&(1<<bitOf(far)) != 0 && slices.Contains(near[:i], far) {
				links++
			}
		}
	}
	return links
}

func bitOf(node uint32) uint32 { return node * 0x9e3779b1 >> 26 }
