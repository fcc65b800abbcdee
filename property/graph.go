// Package property is a mutable multigraph with a document behind every node
// and edge.
//
// A Graph is like a map: any number of goroutines may read it, or one may
// change it. Shared adds the lock. What a read returns as a slice is borrowed
// until the next change begins, so clone a document before storing it again.
//
// A change first reserves all the memory that it needs and only then writes,
// so one that fails, for whatever reason, has changed nothing.
package property

import (
	"context"
	"errors"
	"maps"
	"slices"
	"unsafe"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/property/document"
)

// grain is how many nodes or edges a long loop takes between looks at its context.
const grain = 1 << 15

// Graph is a property graph.
type Graph struct {
	arena *mem.Arena

	nodes    directory
	nodeDocs store

	edges     []edgeRecord // by slot
	edgeSlots slots
	edgeCount int
	edgeDocs  store
	labels    labels

	planes []plane // Out, and In unless that is left out
}

// Options configure a new graph.
type Options struct {
	// OutOnly keeps no incoming adjacency. Whatever needs it then fails: walking
	// against the edges, and removing a node.
	OutOnly bool
}

// New returns an empty graph, whose large arrays live in the context's arena.
func New(ctx context.Context, options Options) *Graph {
	arena := mem.Of(ctx)
	g := &Graph{
		arena:    arena,
		nodes:    directory{arena: arena, texts: blobs{arena: arena}},
		nodeDocs: store{blobs: blobs{arena: arena}},
		edgeDocs: store{blobs: blobs{arena: arena}},
		labels:   newLabels(),
		planes:   []plane{{arena: arena}, {arena: arena}},
	}
	if options.OutOnly {
		g.planes = g.planes[:1]
	}
	return g
}

// NodeCount returns the number of nodes.
func (g *Graph) NodeCount() int { return g.nodes.count() }

// EdgeCount returns the number of edges.
func (g *Graph) EdgeCount() int { return g.edgeCount }

// Size returns what a pass over the whole graph costs, in rows.
func (g *Graph) Size() int {
	return g.nodes.slots.end + g.edgeSlots.end + (len(g.nodeDocs.heap)+len(g.edgeDocs.heap)+len(g.nodes.texts.heap))/16
}

// Incoming reports whether the graph keeps its incoming adjacency.
func (g *Graph) Incoming() bool { return len(g.planes) == 2 }

// TextIDs reports whether the ids are strings.
func (g *Graph) TextIDs() bool { return g.nodes.isText && g.NodeCount() > 0 }

// Bytes returns the memory that the graph has in use, gaps included.
func (g *Graph) Bytes() int {
	bytes := g.nodes.bytes() + g.nodeDocs.bytes() + g.edgeDocs.bytes() +
		len(g.edges)*int(unsafe.Sizeof(edgeRecord{})) + 4*len(g.edgeSlots.free)
	for i := range g.planes {
		bytes += g.planes[i].bytes()
	}
	return bytes
}

// Labels returns the labels that some edge has, sorted.
func (g *Graph) Labels() []string { return slices.Sorted(maps.Keys(g.labels.byName)) }

// LabelCount returns how many edges have a label.
func (g *Graph) LabelCount(label string) int { return g.labels.edges[g.labels.byName[label]] }

// Find returns the node with an id, if there is one.
func (g *Graph) Find(id ID) (Node, bool) { return g.nodes.find(id) }

// CheckKind returns an error if id is a string among integers, or the reverse.
func (g *Graph) CheckKind(id ID) error { return g.nodes.checkKind(id) }

// IntID returns the id of a node in a graph of integer ids.
func (g *Graph) IntID(node Node) int64 {
	if g.nodes.misplaced == 0 {
		return int64(node)
	}
	return g.nodes.numbers[node]
}

// TextID returns the id of a node in a graph of string ids, borrowed.
func (g *Graph) TextID(node Node) []byte { return g.nodes.texts.get(node) }

// AppendTextIDs appends the string ids of nodes to data, and where each ends there to ends.
func (g *Graph) AppendTextIDs(data []byte, ends []int, nodes []Node) ([]byte, []int) {
	return g.nodes.texts.appendEach(data, ends, nodes)
}

// ID returns the id of a node.
func (g *Graph) ID(node Node) ID {
	if g.nodes.isText {
		return Text(string(g.TextID(node)))
	}
	return Int(g.IntID(node))
}

// NodeDocument returns the document of a node, borrowed.
func (g *Graph) NodeDocument(node Node) document.Document { return g.nodeDocs.get(node) }

// PutNode gives a node a document in place of the one it had, and reports
// whether the node is new.
func (g *Graph) PutNode(id ID, doc document.Document) (created bool, err error) {
	if err := doc.Validate(); err != nil {
		return false, err
	}
	node, found := g.nodes.find(id)
	if !found {
		if err := g.nodes.admit(id, 0); err != nil {
			return false, err
		}
		g.reserveNodes(1, id.isText, len(id.text))
		node = g.nodes.slots.peek(0)
	}
	g.nodeDocs.reserve(node, doc)
	if !found {
		g.nodes.add(id)
	}
	g.nodeDocs.put(node, doc)
	g.tidy()
	return !found, nil
}

func (g *Graph) reserveNodes(n int, isText bool, textBytes int) {
	g.nodes.reserve(n, isText, textBytes)
	for i := range g.planes {
		extend(g.arena, &g.planes[i].heads, g.nodes.slots.endAfter(n))
	}
}

// RemoveNode removes a node with its edges, and reports whether it was there.
func (g *Graph) RemoveNode(id ID) (removed bool, err error) {
	if !g.Incoming() {
		return false, noIncoming("removing a node")
	}
	node, found := g.nodes.find(id)
	if !found {
		return false, g.nodes.checkKind(id)
	}
	g.edgeSlots.reserveFrees(g.arena, g.planes[Out].degree(node, AnyLabel)+g.planes[In].degree(node, AnyLabel))
	g.nodes.slots.reserveFrees(g.arena, 1)
	for i := range g.planes {
		p := &g.planes[i]
		for head := &p.heads[node]; head.size > 0 || head.next != 0; {
			r := head
			if r.size == 0 {
				r = p.following(head, AnyLabel)
			}
			g.unlink(p.pool.slots(r)[r.size-1])
		}
	}
	g.nodeDocs.put(node, nil)
	g.nodes.erase(node)
	g.nodes.slots.give(node)
	g.tidy()
	return true, nil
}

func noIncoming(work string) error {
	return fault.New(fault.InvalidValue, "%s needs the incoming edges, which a graph made with incoming=False does not keep", work)
}

// tidy packs whatever a change has left too loose.
func (g *Graph) tidy() {
	for i := range g.planes {
		if g.planes[i].wasteful() {
			ifMemoryAllows(g.planes[i].compact)
		}
	}
	for _, b := range [...]*blobs{&g.nodeDocs.blobs, &g.edgeDocs.blobs, &g.nodes.texts} {
		if b.wasteful() {
			ifMemoryAllows(b.compact)
		}
	}
}

// ifMemoryAllows runs optional work that allocates before it writes. The change
// before it has succeeded, so running out of memory is no failure.
func ifMemoryAllows(work func()) {
	defer func() {
		if r := recover(); r != nil && !errors.Is(fault.FromPanic(r), fault.OutOfMemory) {
			panic(r)
		}
	}()
	work()
}
