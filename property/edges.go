package property

import (
	"math"

	"macrame/internal/fault"
	"macrame/property/document"
)

// edgeRecord is what a slot knows of its edge. The target is in the source's run.
type edgeRecord struct {
	source     Node
	label      Label // AnyLabel while the slot is empty
	generation uint16
}

// A slot that reaches lastGeneration is never used again, so that no id repeats.
const lastGeneration = math.MaxUint16

func (g *Graph) edgeID(slot uint32) Edge { return Edge(g.edges[slot].generation)<<32 | Edge(slot) }

// HasEdge reports whether an id names an edge of the graph.
func (g *Graph) HasEdge(e Edge) bool {
	slot := uint32(e)
	return int(slot) < g.edgeSlots.end && g.edges[slot].label != AnyLabel && g.edgeID(slot) == e
}

func (g *Graph) slotOf(e Edge) (uint32, error) {
	if !g.HasEdge(e) {
		return 0, fault.New(fault.EdgeNotFound, "the graph has no edge %d; it was removed or never made", e).With("edge", e)
	}
	return uint32(e), nil
}

func (g *Graph) target(slot uint32) Node {
	out, edge := &g.planes[Out], g.edges[slot]
	return out.pool.far(out.find(edge.source, edge.label))[out.position(slot)]
}

// Ends returns an edge's source, target and label.
func (g *Graph) Ends(e Edge) (source, target Node, label string, err error) {
	slot, err := g.slotOf(e)
	if err != nil {
		return 0, 0, "", err
	}
	return g.edges[slot].source, g.target(slot), g.labels.names[g.edges[slot].label], nil
}

// EdgeDocument returns the document of an edge, borrowed.
func (g *Graph) EdgeDocument(e Edge) (document.Document, error) {
	slot, err := g.slotOf(e)
	if err != nil {
		return nil, err
	}
	return g.edgeDocs.get(slot), nil
}

// PutEdge gives an edge a document in place of the one it had.
func (g *Graph) PutEdge(e Edge, doc document.Document) error {
	slot, err := g.slotOf(e)
	if err != nil {
		return err
	}
	if err := doc.Validate(); err != nil {
		return err
	}
	g.edgeDocs.reserve(slot, doc)
	g.edgeDocs.put(slot, doc)
	g.tidy()
	return nil
}

// Link adds an edge, and any end that is missing. Linking a pair again makes
// another edge.
func (g *Graph) Link(source, target ID, labelName string, doc document.Document) (Edge, error) {
	ends, found := g.nodes.findEnds([2]ID{source, target}, g.planes)
	err := doc.Validate()
	if err == nil {
		err = g.admitEdges(1)
	}
	label, labelExists := g.labels.byName[labelName]
	if err == nil && !labelExists {
		label, err = g.labels.next(labelName)
	}
	if err != nil {
		return 0, err
	}
	missing := make([]ID, 0, 2)
	if !found[Out] {
		ends[Out], missing = g.nodes.slots.peek(0), append(missing, source)
	}
	if !found[In] {
		if ends[In] = ends[Out]; target != source {
			ends[In], missing = g.nodes.slots.peek(len(missing)), append(missing, target)
		}
	}
	if err := g.reserveEnds(missing); err != nil {
		return 0, err
	}
	slot := g.edgeSlots.peek(0)
	extend(g.arena, &g.edges, int(slot)+1)
	for i := range g.planes {
		g.planes[i].reserveLink(ends[i], label, slot)
	}
	g.edgeDocs.reserve(slot, doc)

	for _, id := range missing {
		g.nodes.add(id)
	}
	if !labelExists {
		g.labels.add(labelName, label)
	}
	g.edgeSlots.skip(1)
	g.edges[slot].source, g.edges[slot].label = ends[Out], label
	g.edgeDocs.put(slot, doc)
	g.labels.edges[label]++
	g.edgeCount++
	for i := range g.planes {
		g.planes[i].link(ends[i], label, slot, ends[1-i])
	}
	g.tidy()
	return g.edgeID(slot), nil
}

func (g *Graph) admitEdges(n int) error {
	if g.edgeSlots.endAfter(n) > MaxEdges {
		return fault.New(fault.Limit, "a property graph holds at most %d edges", MaxEdges)
	}
	return nil
}

// reserveEnds admits the new ends of an edge and makes room for them.
func (g *Graph) reserveEnds(missing []ID) error {
	textBytes := 0
	for pending, id := range missing {
		if err := g.nodes.admit(id, pending); err != nil {
			return err
		}
		if id.isText != missing[0].isText {
			return mixedIDs(id)
		}
		textBytes += len(id.text)
	}
	if len(missing) > 0 {
		g.reserveNodes(len(missing), missing[0].isText, textBytes)
	}
	return nil
}

// Unlink removes an edge, in constant time whatever the degree of its ends.
func (g *Graph) Unlink(e Edge) error {
	prefetch(g.edgeDocs.places, int(uint32(e)))
	for i := range g.planes {
		prefetch(g.planes[i].low, int(uint32(e)))
	}
	slot, err := g.slotOf(e)
	if err != nil {
		return err
	}
	g.edgeSlots.reserveFrees(g.arena, 1)
	g.unlink(slot)
	g.tidy()
	return nil
}

// unlink frees the slot last, when nothing is left for its next edge to inherit.
func (g *Graph) unlink(slot uint32) {
	edge := g.edges[slot]
	if int(slot) < len(g.edgeDocs.places) {
		prefetch(g.edgeDocs.heap, g.edgeDocs.places[slot].offset())
	}
	target := g.planes[Out].unlink(edge.source, edge.label, slot)
	if g.Incoming() {
		g.planes[In].unlink(target, edge.label, slot)
	}
	g.edgeDocs.put(slot, nil)
	g.labels.edges[edge.label]--
	g.labels.dropIfUnused(edge.label)
	g.edgeCount--
	g.edges[slot] = edgeRecord{generation: edge.generation + 1}
	if edge.generation+1 != lastGeneration {
		g.edgeSlots.give(slot)
	}
}
