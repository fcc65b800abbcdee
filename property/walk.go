package property

import (
	"context"
	"math/bits"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// Walk reads the edges of one label, or of any, in one direction. It is valid
// until the graph changes. Within a label, edges come in the order they were
// added until one of them is removed.
type Walk struct {
	graph  *Graph
	planes []plane
	label  Label
}

// Walk returns a walk over the edges of every label.
func (g *Graph) Walk(direction Direction) (Walk, error) {
	switch {
	case direction < Out || direction > Both:
		return Walk{}, fault.New(fault.InvalidValue, "there is no direction number %d", direction)
	case direction != Out && !g.Incoming():
		return Walk{}, noIncoming("walking against the edges")
	case direction == Both:
		return Walk{graph: g, planes: g.planes}, nil
	}
	return Walk{graph: g, planes: g.planes[direction : direction+1]}, nil
}

// Only narrows the walk to the edges of one label, which may be none.
func (w Walk) Only(label string) Walk {
	if w.label = w.graph.labels.byName[label]; w.label == AnyLabel {
		w.planes = nil
	}
	return w
}

// Degree returns how many edges a node has.
func (w *Walk) Degree(node Node) (degree int) {
	for i := range w.planes {
		degree += w.planes[i].degree(node, w.label)
	}
	return degree
}

func (p *plane) degree(node Node, label Label) (degree int) {
	for r := p.first(node, label); r != nil; r = p.following(r, label) {
		degree += int(r.size)
	}
	return degree
}

// Neighbors returns the far end of each edge of a node. If they lie in one run,
// that is the run itself, borrowed; otherwise they are gathered in *spare.
func (w *Walk) Neighbors(node Node, spare *[]Node) []Node {
	if len(w.planes) == 1 {
		p := &w.planes[0]
		if head := &p.heads[node]; head.label == w.label && w.label != AnyLabel || w.label == AnyLabel && head.next == 0 {
			return slices.Clip(p.pool.far(head))
		}
	}
	*spare = (*spare)[:0]
	for i := range w.planes {
		p := &w.planes[i]
		for r := p.first(node, w.label); r != nil; r = p.following(r, w.label) {
			if len(w.planes) == 1 && w.label != AnyLabel {
				return slices.Clip(p.pool.far(r))
			}
			*spare = append(*spare, p.pool.far(r)...)
		}
	}
	return *spare
}

// AppendEdges appends the edges of a node, in the order of Neighbors.
func (w *Walk) AppendEdges(edges []Edge, node Node) []Edge {
	for i := range w.planes {
		p := &w.planes[i]
		for r := p.first(node, w.label); r != nil; r = p.following(r, w.label) {
			for _, slot := range p.pool.slots(r) {
				edges = append(edges, w.graph.edgeID(slot))
			}
		}
	}
	return edges
}

// AppendBetween appends the edges from source to target in ascending order,
// whatever the walk's direction. It reads the edges of the end that has fewer.
func (w *Walk) AppendBetween(edges []Edge, source, target Node) []Edge {
	if len(w.planes) == 0 {
		return edges
	}
	p, near, far, start := &w.graph.planes[Out], source, target, len(edges)
	if w.graph.Incoming() && w.graph.planes[In].degree(target, w.label) < p.degree(source, w.label) {
		p, near, far = &w.graph.planes[In], target, source
	}
	for r := p.first(near, w.label); r != nil; r = p.following(r, w.label) {
		for i, node := range p.pool.far(r) {
			if node == far {
				edges = append(edges, w.graph.edgeID(p.pool.slots(r)[i]))
			}
		}
	}
	slices.Sort(edges[start:])
	return edges
}

// Expand appends the far end of each edge of each node of a frontier. It loads
// the runs of several nodes at once, so it beats a loop over Neighbors.
func (w *Walk) Expand(reached, frontier []Node) []Node {
	for nodes := range slices.Chunk(frontier, expandBatch) {
		for i := range w.planes {
			p := &w.planes[i]
			var starts [expandBatch]int
			for k, node := range nodes {
				starts[k] = 8 * int(p.heads[node].start)
			}
			mem.Prefetch(mem.Bytes(p.pool.words), starts[:len(nodes)])
			for _, node := range nodes {
				for r := p.first(node, w.label); r != nil; r = p.following(r, w.label) {
					reached = append(reached, p.pool.far(r)...)
				}
			}
		}
	}
	return reached
}

const expandBatch = 16

// Hop returns the distinct nodes one edge away from a frontier, ascending by
// number, in the context's arena. It costs what it visits, not the whole graph.
func (w *Walk) Hop(ctx context.Context, frontier []Node) ([]Node, error) {
	// Sorting a few nodes is cheaper than clearing and reading a bit for each.
	words, visits := w.graph.nodes.slots.end/64+1, 0
	few := min(words/16, grain)
	for i := 0; i < len(frontier) && visits <= few; i++ {
		visits += 1 + w.Degree(frontier[i])
	}
	if visits <= few {
		reached := w.Expand(make([]Node, 0, visits), frontier)
		slices.Sort(reached)
		return slices.Compact(reached), ctx.Err()
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	seen, reached := mem.Make[uint64](scratch, words), []Node(nil)
	err := par.Serial(ctx, len(frontier), 4*expandBatch, func(lo, hi int) {
		reached = w.Expand(reached[:0], frontier[lo:hi])
		for _, node := range reached {
			seen[node/64] |= 1 << (node % 64)
		}
	})
	return members(mem.Of(ctx), seen), err
}

// members returns the positions of the ones in a bitmap.
func members(arena *mem.Arena, bitmap []uint64) []uint32 {
	count := 0
	for _, word := range bitmap {
		count += bits.OnesCount64(word)
	}
	positions := mem.Raw[uint32](arena, count)[:0]
	for i, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			positions = append(positions, uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return positions
}
