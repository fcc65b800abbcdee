// Package algo holds the algorithms on a [macrame/subgraph.Graph], one a file.
//
// Nodes are named by their numbers, which follow the order of their ids, and
// edges by theirs. Every algorithm gives the same bits for any number of
// threads, settles ties in favour of the smallest number, recurses to no depth
// that depends on the graph, and stops soon after its context is cancelled.
package algo
