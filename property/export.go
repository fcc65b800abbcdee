package property

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/property/document"
)

// What the functions of this file return is a copy in the context's arena.

// AllNodes returns the nodes, ascending by number.
func (g *Graph) AllNodes(ctx context.Context) ([]Node, error) {
	return collect(ctx, mem.Of(ctx), g.nodes.slots.end, func(node Node) (Node, bool) { return node, g.nodes.live[node] })
}

// FirstEdges returns up to n edges, in the order of their slots.
func (g *Graph) FirstEdges(n int) (edges []Edge) {
	for slot := 0; slot < g.edgeSlots.end && len(edges) < min(n, g.edgeCount); slot++ {
		if g.edges[slot].label != AnyLabel {
			edges = append(edges, g.edgeID(uint32(slot)))
		}
	}
	return edges
}

// IDs returns the ids of nodes, as int64 or large strings.
func (g *Graph) IDs(ctx context.Context, nodes []Node) (arrow.Array, error) {
	if !g.TextIDs() {
		numbers, err := gather.Slice(ctx, g.nodes.numbers, nodes)
		return column.Of(numbers), err
	}
	offsets := mem.Raw[int](mem.Of(ctx), len(nodes)+1)
	err := par.For(ctx, len(nodes), grain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			offsets[i+1] = len(g.TextID(nodes[i]))
		}
	})
	if err != nil {
		return nil, err
	}
	offsets[0] = 0
	for i := range nodes {
		offsets[i+1] += offsets[i]
	}
	text := mem.Raw[byte](mem.Of(ctx), offsets[len(nodes)])
	err = par.For(ctx, len(nodes), grain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(text[offsets[i]:], g.TextID(nodes[i]))
		}
	})
	return column.New(arrow.BinaryTypes.LargeString, len(nodes), nil, mem.Bytes(offsets), text), err
}

// EdgeList is edges column by column, in the order of their slots.
type EdgeList struct {
	IDs              []Edge
	Sources, Targets []Node
	Labels           []uint32 // positions in LabelNames
	LabelNames       []string // sorted
}

// ListEdges returns the edges that have one of the labels, or with nil all edges.
func (g *Graph) ListEdges(ctx context.Context, labels []string) (list EdgeList, err error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	ranks, wanted := make([]uint32, len(g.labels.names)), make([]bool, len(g.labels.names))
	sortedLabels := slices.Sorted(slices.Values(labels))
	for _, name := range g.Labels() {
		if _, listed := slices.BinarySearch(sortedLabels, name); listed || labels == nil {
			label := g.labels.byName[name]
			ranks[label], wanted[label] = uint32(len(list.LabelNames)), true
			list.LabelNames = append(list.LabelNames, name)
		}
	}
	slots, err := collect(ctx, scratch, g.edgeSlots.end, func(slot uint32) (uint32, bool) { return slot, wanted[g.edges[slot].label] })
	if err != nil {
		return list, err
	}
	targets, err := g.targets(mem.With(ctx, scratch))
	if err != nil {
		return list, err
	}
	arena, n := mem.Of(ctx), len(slots)
	list.IDs, list.Labels = mem.Raw[Edge](arena, n), mem.Raw[uint32](arena, n)
	list.Sources, list.Targets = mem.Raw[Node](arena, n), mem.Raw[Node](arena, n)
	return list, par.For(ctx, n, grain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			slot := slots[i]
			list.IDs[i], list.Labels[i] = g.edgeID(slot), ranks[g.edges[slot].label]
			list.Sources[i], list.Targets[i] = g.edges[slot].source, targets[slot]
		}
	})
}

// targets returns each slot's target, and zero for an empty slot.
func (g *Graph) targets(ctx context.Context) ([]Node, error) {
	targets, out := mem.Make[Node](mem.Of(ctx), g.edgeSlots.end), &g.planes[Out]
	return targets, par.For(ctx, g.nodes.slots.end, 1024, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			for r := &out.heads[node]; r != nil; r = out.following(r, AnyLabel) {
				far := out.pool.far(r)
				for i, slot := range out.pool.slots(r) {
					targets[slot] = far[i]
				}
			}
		}
	})
}

func (g *Graph) edgeIDs(ctx context.Context, slots []uint32) ([]Edge, error) {
	ids := mem.Raw[Edge](mem.Of(ctx), len(slots))
	return ids, par.For(ctx, len(slots), grain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			ids[i] = g.edgeID(slots[i])
		}
	})
}

// NodeFields returns the documents of nodes as columns: the named fields, or
// with nil all of them.
func (g *Graph) NodeFields(ctx context.Context, nodes []Node, names []string) ([]document.Column, error) {
	return shred(ctx, &g.nodeDocs.blobs, nodes, names)
}

// EdgeFields is NodeFields for edges, which must be in the graph.
func (g *Graph) EdgeFields(ctx context.Context, edges []Edge, names []string) ([]document.Column, error) {
	return shred(ctx, &g.edgeDocs.blobs, edges, names)
}

func shred[T Node | Edge](ctx context.Context, docs *blobs, rows []T, names []string) ([]document.Column, error) {
	at := func(row int) document.Document { return docs.get(uint32(rows[row])) }
	return document.Decode(ctx, document.Source{Rows: len(rows), Bytes: docs.live(), At: at}, names)
}
