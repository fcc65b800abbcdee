package ledger

import (
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/ledger/internal/turns"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// scanGrain is about how many records a worker reads at a time.
const scanGrain = 1 << 15

// Snapshot returns every visible concept and the edges among them that pass the
// query's filters, negative weights included.
func (db *Database) Snapshot(ctx context.Context, q Query) (*subgraph.Graph, error) {
	return db.snapshot(ctx, q, true)
}

// Concepts is Snapshot without the edges.
func (db *Database) Concepts(ctx context.Context, q Query) (*subgraph.Graph, error) {
	return db.snapshot(ctx, q, false)
}

func (db *Database) snapshot(ctx context.Context, q Query, withEdges bool) (*subgraph.Graph, error) {
	return db.readGraph(ctx, q, func(scratch context.Context, r *reading) (*subgraph.Graph, error) {
		nodes, edges := newNodeSet(mem.Of(scratch), r), newEdgeSet(mem.Of(scratch), 0)
		places, err := nodes.addAll(scratch)
		if err == nil && withEdges {
			err = edges.addAll(scratch, nodes, places)
		}
		if err != nil {
			return nil, err
		}
		return edges.graph(scratch, mem.Of(ctx), r.view, &nodes.ids, nodes.attributes(scratch))
	})
}

// addAll adds every visible concept, and returns each node's place, or keymap.NoRow.
func (s *nodeSet) addAll(ctx context.Context) ([]uint32, error) {
	count := s.view.Head.Nodes
	places := mem.Raw[uint32](s.arena, int(count))
	for node := range places {
		places[node] = keymap.NoRow
	}
	s.from, s.to = mem.Grow(s.arena, s.from, len(places)), mem.Grow(s.arena, s.to, len(places))
	var seen sighting
	finish := func() (err error) {
		if seen.isVisible() {
			places[seen.node] = uint32(s.ids.count)
			_, err = s.add(ctx, &seen)
		}
		return err
	}
	err := s.cursor(store.Nodes).believed(ctx, block.First, block.Start(count, 0, 0), func(version *block.Record, payload []byte) error {
		if version.A != seen.node {
			if err := finish(); err != nil {
				return err
			}
			seen.reset(version.A)
		}
		seen.note(s.reading, version, payload)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return places, finish()
}

// addAll adds the edges among the nodes. Each worker reads those of a range of
// sources, takes its turn to claim room for them, and copies them there.
func (s *edgeSet) addAll(ctx context.Context, nodes *nodeSet, places []uint32) error {
	most := int(nodes.view.Head.Edges)
	if most == 0 || len(places) == 0 {
		return nil
	}
	s.grow(most) // pages that are never touched cost nothing
	grain := max(len(places)/par.Blocks(most, scanGrain), 1)
	ctx, workers := par.Fix(ctx)
	parts := make([]*edgePart, workers)
	meter := progress.Start(ctx, len(places))
	err := turns.For(ctx, par.Blocks(len(places), grain), func(worker, job int, inTurn turns.Turn) error {
		if parts[worker] == nil {
			parts[worker] = &edgePart{edgeSet: newEdgeSet(nodes.arena, scanGrain), cursor: nodes.cursor(store.BySource)}
		}
		part, end := parts[worker], min((job+1)*grain, len(places))
		if err := part.read(ctx, nodes, places, uint32(job*grain), uint32(end-1)); err != nil {
			return err
		}
		var room edgeSet
		err := inTurn(func() error {
			if s.len()+part.len() > most {
				return nodes.view.Damaged("it holds more edges than it has counted")
			}
			room = s.claim(part.edgeSet)
			return nil
		})
		room.copyFrom(part.edgeSet)
		meter.Add(end - job*grain)
		return err
	})
	if s.len() < most/2 {
		s.shrink()
	}
	return err
}

type edgePart struct {
	*edgeSet
	cursor *cursor
}

// read replaces the part's edges with those of the sources from first to last.
func (p *edgePart) read(ctx context.Context, nodes *nodeSet, places []uint32, first, last uint32) error {
	*p.edgeSet = p.slice(0, 0)
	p.properties.reset()
	low, high := keysOf(first, last)
	isAllShown := nodes.ids.count == len(places) // then a node's place is its number
	return p.cursor.believedRows(ctx, low, high, func(run block.Run, rows []int32) error {
		kept := rows[:0]
		for _, i := range rows {
			edge := &run.Records[i]
			if max(edge.A, edge.B) >= uint32(len(places)) {
				return nodes.view.Damaged("an edge has an unknown end")
			}
			source, target := edge.A, edge.B
			if !isAllShown {
				source, target = places[source], places[target]
			}
			if max(source, target) != keymap.NoRow && nodes.admits(edge) && nodes.coexist(edge, source, target) {
				kept = append(kept, i)
			}
		}
		at := p.len()
		p.addRows(run, kept)
		for ; at < p.len() && !isAllShown; at++ {
			p.sources[at], p.targets[at] = places[p.sources[at]], places[p.targets[at]]
		}
		return nil
	})
}

// addRows is add for many edges, whose ends stay the file's numbers.
func (s *edgeSet) addRows(run block.Run, rows []int32) {
	at, n := s.len(), len(rows)
	s.grow(n)
	*s = s.slice(0, at+n)
	sources, targets, types := s.sources[at:][:n], s.targets[at:][:n], s.types[at:][:n]
	weights, from, to := s.weights[at:][:n], s.from[at:][:n], s.to[at:][:n]
	for i, row := range rows {
		r := &run.Records[row]
		sources[i], targets[i], types[i], weights[i], from[i], to[i] = r.A, r.B, r.C, math.Float64frombits(r.Value), r.From, r.To
	}
	for i := 0; i < n && len(run.Offsets) > 0; i++ {
		s.properties.setOptional(at+i, run.Payload(int(rows[i])))
	}
}

// slice returns the edges [lo, hi), which may reach into the room past the end.
func (s *edgeSet) slice(lo, hi int) edgeSet {
	return edgeSet{
		sources: s.sources[lo:hi], targets: s.targets[lo:hi], types: s.types[lo:hi],
		weights: s.weights[lo:hi], from: s.from[lo:hi], to: s.to[lo:hi], properties: s.properties,
	}
}

// claim appends the properties of part, and returns room for its other columns.
func (s *edgeSet) claim(part *edgeSet) edgeSet {
	at := s.len()
	for row := 0; row < len(part.properties.offsets)-1; row++ {
		s.properties.setOptional(at+row, part.properties.at(row))
	}
	*s = s.slice(0, at+part.len())
	return s.slice(at, s.len())
}

func (s *edgeSet) copyFrom(part *edgeSet) {
	copy(s.sources, part.sources)
	copy(s.targets, part.targets)
	copy(s.types, part.types)
	copy(s.weights, part.weights)
	copy(s.from, part.from)
	copy(s.to, part.to)
}

// shrink moves the edges out of room that is far too large.
func (s *edgeSet) shrink() {
	small := newEdgeSet(s.properties.arena, s.len()).slice(0, s.len())
	small.copyFrom(s)
	small.properties = s.properties
	*s = small
}
