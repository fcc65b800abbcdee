package algo

import (
	"cmp"
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/sparse"
)

// ShortestPath returns the cheapest path from source to target, or nil if there
// is none. Its cost has the same bits as Dijkstra's. Of equally cheap paths it
// takes the one with the fewest edges, and then with the smallest nodes, read
// from the source on.
//
// It searches from both ends, and its cost follows what it visits.
func ShortestPath(ctx context.Context, g *subgraph.Graph, source, target uint32, travel Travel) (*Path, error) {
	if err := checkNodes(g, source, target); err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	r, err := newRouter(ctx, scratch, g, travel)
	if err != nil {
		return nil, err
	}
	return r.route(ctx, &pacer{ctx: ctx}, source, target)
}

// oneWayArcs is how many arcs a search scans before it is worth building the
// reverse lists to search from the target too.
const oneWayArcs = 512

// router finds paths between pairs of nodes.
type router struct {
	g        *subgraph.Graph
	travel   Travel
	arena    *mem.Arena
	forward  arcs
	backward arcs // missing until prepareBackward
}

func newRouter(ctx context.Context, arena *mem.Arena, g *subgraph.Graph, travel Travel) (r *router, err error) {
	r = &router{g: g, travel: travel, arena: arena}
	r.forward, err = arcsOf(ctx, arena, g, travel)
	return r, err
}

func (r *router) prepareBackward(ctx context.Context) (err error) {
	if r.backward.Offsets == nil {
		r.backward, err = arcsOf(ctx, r.arena, r.g, r.travel.reversed())
	}
	return err
}

// route counts its work on pace. It may be called from several goroutines once
// prepareBackward has been.
func (r *router) route(ctx context.Context, pace *pacer, source, target uint32) (*Path, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	search := r.cheapest
	if r.forward.weights == nil || source == target {
		search = r.fewestHops
	}
	nodes, err := search(ctx, pace, scratch, pathEnds{source, target, r.g.NodeCount()})
	if err != nil {
		return nil, err
	}
	return pathThrough(ctx, r.g, r.travel.Direction, r.forward, nodes)
}

// meeting is Dijkstra's algorithm from both ends. Sums of floats depend on their
// order, so the backward search only bounds what remains of a path: the forward
// one goes all the way, but past the middle only along the best paths.
type meeting struct {
	ahead, behind *front
	bound         float64 // the cost of a known path, with room for rounding
	pace          *pacer
}

// roundingRoom exceeds the relative error of two sums of 2³² weights.
const roundingRoom = 1 + 0x1p-19

// cheapest returns the nodes of the path, or nil.
func (r *router) cheapest(ctx context.Context, pace *pacer, scratch *mem.Arena, ends pathEnds) ([]uint32, error) {
	ahead, behind := newFront(scratch, r.forward, ends.source), newFront(scratch, r.forward, ends.target)
	m := meeting{ahead, behind, math.Inf(1), pace}
	allowance := 2048 + (ends.nodeCount+len(r.forward.Nodes))/16
	for ahead.advance() && ahead.heap.Top().Key <= ahead.labels.Value(ends.target) {
		side, other := ahead, behind
		if !behind.advance() {
			if math.IsInf(m.bound, 1) && behind.labels.Find(ends.source) == nil {
				return nil, nil
			}
		} else if ahead.nextScanned() > oneWayArcs && ahead.radius()+behind.radius() <= m.bound {
			if err := r.prepareBackward(ctx); err != nil {
				return nil, err
			}
			if behind.arcs = r.backward; behind.nextScanned() < ahead.nextScanned() {
				side, other = behind, ahead
			}
		}
		if side.nextScanned()+other.scanned > allowance {
			pace.work += r.g.Size()
			return r.cheapestBySweep(ctx, scratch, ends)
		}
		if err := m.settle(side, other); err != nil {
			return nil, err
		}
	}
	if ahead.labels.Find(ends.target) == nil {
		return nil, nil
	}
	return ends.trace(ctx, scratch, ahead.before)
}

// settle scans the next node of one side, leaving out whatever the other side
// shows to lie on no best path.
func (m *meeting) settle(side, other *front) error {
	scanned := side.nextScanned()
	next, radius := side.heap.Pop(), other.radius()
	if math.Float64frombits(next.Key)+min(radius, math.Float64frombits(min(other.labels.Value(next.Node), infinite))) > m.bound {
		return m.pace.spend(1)
	}
	side.scanned = scanned
	for arc, end := side.Offsets[next.Node], side.Offsets[next.Node+1]; arc < end; arc++ {
		far, distance, rest := side.Nodes[arc], math.Float64frombits(next.Key)+side.weights[arc], radius
		if distance > m.bound {
			continue
		}
		if known := other.labels.Value(far); known != sparse.Unset {
			m.bound = min(m.bound, (distance+math.Float64frombits(known))*roundingRoom)
			rest = min(rest, math.Float64frombits(known))
		}
		if distance+rest <= m.bound {
			side.offer(next.Node, far, math.Float64bits(distance))
		}
		if err := m.pace.spend(1); err != nil {
			return err
		}
	}
	return nil
}

// radius is a lower bound on the distance of every node not yet settled.
func (f *front) radius() float64 {
	if f.heap.Len() == 0 {
		return math.Inf(1)
	}
	return math.Float64frombits(f.heap.Top().Key)
}

// nextScanned is the work done once the next node is scanned, in arcs. The heap
// makes a node cost as much as several.
func (f *front) nextScanned() int { return f.scanned + 8 + f.degree(f.heap.Top().Node) }

// cheapestBySweep is for a search that covers much of the graph, where a sweep
// is several times faster for each arc.
func (r *router) cheapestBySweep(ctx context.Context, scratch *mem.Arena, ends pathEnds) ([]uint32, error) {
	if err := cmp.Or(ctx.Err(), r.prepareBackward(ctx)); err != nil {
		return nil, err
	}
	s, back := newSweep(scratch, r.forward, infinite), &r.backward
	if err := s.run(ctx, []uint32{ends.source}, []uint32{ends.target}); err != nil || s.distances[ends.target] == s.unreached {
		return nil, err
	}
	return ends.trace(ctx, scratch, func(nodes []uint32, node uint32) []uint32 {
		for arc := back.Offsets[node]; arc < back.Offsets[node+1]; arc++ {
			if from := back.Nodes[arc]; s.distances[from] != s.unreached && back.beyond(s.distances[from], arc) == s.distances[node] {
				nodes = append(nodes, from)
			}
		}
		return nodes
	})
}
