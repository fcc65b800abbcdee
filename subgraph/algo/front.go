package algo

import (
	"macrame/internal/mem"
	"macrame/subgraph/algo/internal/queue"
	"macrame/subgraph/algo/internal/sparse"
)

// trail holds the best distance found to each node visited, with every node
// that offered it. Its cost follows what is visited, not the size of the graph.
type trail struct {
	arena  *mem.Arena
	labels sparse.Table // Value: the distance; Tag: the node's last offer
	offers []trailOffer // offer 0 ends a list
}

type trailOffer struct{ from, earlier uint32 }

func newTrail(arena *mem.Arena, nodes int) trail {
	return trail{arena, sparse.NewTable(arena, nodes), make([]trailOffer, 1, 32)}
}

// record notes a way to node and reports whether it is shorter than all before.
func (t *trail) record(from, node uint32, distance uint64) (improved bool) {
	label := t.labels.Insert(node)
	if distance > label.Value {
		return false
	}
	if improved = distance < label.Value; improved {
		label.Value, label.Tag = distance, 0
	}
	t.offers = append(mem.Grow(t.arena, t.offers, 1), trailOffer{from, label.Tag})
	label.Tag = uint32(len(t.offers) - 1)
	return improved
}

// before appends the nodes that come just before node on its best paths.
func (t *trail) before(nodes []uint32, node uint32) []uint32 {
	for offer := t.labels.Find(node).Tag; offer != 0; offer = t.offers[offer].earlier {
		nodes = append(nodes, t.offers[offer].from)
	}
	return nodes
}

// front is the state of Dijkstra's algorithm on a trail.
type front struct {
	arcs
	trail
	heap    queue.Heap
	scanned int // see nextScanned
}

func newFront(arena *mem.Arena, a arcs, sources ...uint32) *front {
	f := &front{arcs: a, trail: newTrail(arena, a.nodeCount()), heap: queue.Heap{Arena: arena}}
	for _, source := range sources {
		f.offer(source, source, 0)
	}
	return f
}

func (f *front) offer(from, node uint32, distance uint64) {
	if f.record(from, node, distance) {
		f.heap.Push(queue.Entry{Key: distance, Node: node})
	}
}

// advance brings the next node to settle to the top of the heap, if there is one.
func (f *front) advance() bool {
	for ; f.heap.Len() > 0; f.heap.Pop() {
		if top := f.heap.Top(); f.labels.Value(top.Node) == top.Key {
			return true
		}
	}
	return false
}
