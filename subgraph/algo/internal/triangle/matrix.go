package triangle

import (
	"context"
	"math/bits"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// A graph of at most matrixNodes nodes is counted faster on a matrix of bits
// than it is sorted, unless most of the matrix would be empty words.
const (
	matrixNodes        = 1 << 11
	matrixWordsPerEdge = 8
	matrixBlockWords   = 1 << 16
)

func fitsMatrix(edges subgraph.Adjacency) bool {
	n := len(edges.Offsets) - 1
	return n <= matrixNodes && n*n/64 <= matrixWordsPerEdge*len(edges.Nodes)
}

// matrix has a row of bits for each node.
type matrix struct {
	words []uint64
	width int
}

func newMatrix(arena *mem.Arena, n int) matrix {
	width := (n + 63) / 64
	return matrix{mem.Make[uint64](arena, n*width), width}
}

func (m matrix) row(node int) []uint64 { return m.words[node*m.width:][:m.width] }

func (m matrix) set(row, column int) { m.words[row*m.width+column>>6] |= 1 << (column & 63) }

// countOnMatrix is Count in O(edges × nodes / 64). It works in ctx's arena.
func countOnMatrix(ctx context.Context, edges subgraph.Adjacency, directed bool, report Report) error {
	n := len(edges.Offsets) - 1
	// Each link is in arcs once: under its source, or without direction under its higher end.
	linked, arcs := newMatrix(mem.Of(ctx), n), newMatrix(mem.Of(ctx), n)
	err := par.Serial(ctx, n, 64, func(lo, hi int) {
		for source := lo; source < hi; source++ {
			for _, far := range edges.Of(uint32(source)) {
				if target := int(far); target != source {
					linked.set(source, target)
					linked.set(target, source)
					if directed {
						arcs.set(source, target)
					} else {
						arcs.set(max(source, target), min(source, target))
					}
				}
			}
		}
	})
	if err != nil {
		return err
	}
	grain := 1 + matrixBlockWords*n/(1+len(edges.Nodes)*linked.width)
	return par.For(ctx, n, grain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			near, neighbors, links := linked.row(node), 0, 0
			for i, word := range near {
				reach := near[:i+1]
				if directed {
					reach = near
				}
				for neighbors += bits.OnesCount64(word); word != 0; word &= word - 1 {
					links += shared(reach, arcs.row(i<<6+bits.TrailingZeros64(word)))
				}
			}
			report(node, uint64(neighbors), uint64(links))
		}
	})
}

// shared returns how many bits of a are also set in b.
func shared(a, b []uint64) (count int) {
	b = b[:len(a)]
	for i, word := range a {
		count += bits.OnesCount64(word & b[i])
	}
	return count
}
