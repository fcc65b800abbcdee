package ledger

import (
	"cmp"
	"context"
	"slices"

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
		var err error
		if withEdges {
			err = readBoth(scratch, nodes, edges)
		} else {
			_, err = nodes.addAll(scratch)
		}
		if err != nil {
			return nil, err
		}
		return edges.graph(scratch, mem.Of(ctx), r.view, &nodes.ids, nodes.attributes(scratch))
	})
}

// readBoth reads the edges while it reads the concepts, on the guess that none
// of those is hidden. If one is, it stops and reads the edges again.
func readBoth(ctx context.Context, nodes *nodeSet, edges *edgeSet) error {
	guessing, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var places []uint32
	var failures [2]error
	allShown := false
	err := par.For(ctx, 2, 1, func(_, task, _ int) {
		if task == 1 {
			failures[1] = edges.addAll(guessing, nodes.reading, nil)
			return
		}
		places, failures[0] = nodes.addAll(ctx)
		if allShown = failures[0] == nil && nodes.ids.count == len(places) && len(nodes.partial) == 0; !allShown {
			giveUp()
		}
	})
	if err = cmp.Or(err, failures[0]); err != nil || allShown {
		return cmp.Or(err, failures[1])
	}
	edges.reset()
	return edges.addAll(ctx, nodes.reading, &shown{nodes, places})
}

// shown are the visible concepts, with the place of each node.
type shown struct {
	*nodeSet
	places []uint32
}

func (s *shown) holds(edge *block.Record) bool {
	source, target := s.places[edge.A], s.places[edge.B]
	return max(source, target) != keymap.NoRow && s.coexist(edge, source, target)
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
	err := s.sweep(store.Nodes).believed(ctx, block.First, block.Start(count, 0, 0), func(version *block.Record, payload []byte) error {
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

func (r *reading) sweep(space store.Space) *cursor {
	c := r.cursor(space)
	c.Sweeps = true
	return c
}

// addAll adds the edges among some nodes, or if those are nil among all. Each
// worker reads the edges of a range of sources, takes its turn to claim room
// for them, and copies them there.
func (s *edgeSet) addAll(ctx context.Context, r *reading, among *shown) error {
	most, nodes := int(r.view.Head.Edges), int(r.view.Head.Nodes)
	if most == 0 {
		return nil
	}
	s.grow(most) // pages that are never touched cost nothing
	grain := max(nodes/par.Blocks(most, scanGrain), 1)
	ctx, workers := par.Fix(ctx)
	parts := make([]*edgePart, workers)
	meter := progress.Start(ctx, nodes)
	err := turns.For(ctx, par.Blocks(nodes, grain), func(worker, job int, inTurn turns.Turn) error {
		if parts[worker] == nil {
			parts[worker] = &edgePart{newEdgeSet(s.properties.arena, min(most, scanGrain)), r, among, r.sweep(store.BySource)}
		}
		part, end := parts[worker], min((job+1)*grain, nodes)
		if err := part.read(ctx, uint32(job*grain), uint32(end-1)); err != nil {
			return err
		}
		var room edgeSet
		err := inTurn(func() error {
			if s.len()+part.len() > most {
				return r.view.Damaged("it holds more edges than it has counted")
			}
			room = s.claim(part.edgeSet)
			return nil
		})
		room.copyFrom(part.edgeSet)
		meter.Add(end - job*grain)
		return err
	})
	if err == nil && s.len() < most/2 {
		s.shrink()
	}
	s.inFileOrder = true
	return err
}

type edgePart struct {
	*edgeSet
	*reading
	among *shown
	edges *cursor
}

// read replaces the part's edges with those of the sources from first to last.
func (p *edgePart) read(ctx context.Context, first, last uint32) error {
	p.reset()
	low, high := keysOf(first, last)
	return p.edges.believedRows(ctx, low, high, p.addVisible)
}

func (p *edgePart) addVisible(run block.Run, rows []int32) error {
	rows, lastTarget := p.admitted(run.Records, rows)
	if lastTarget >= p.view.Head.Nodes {
		return p.view.Damaged("an edge has an unknown end")
	}
	if p.among == nil {
		p.addRows(run, rows)
		return nil
	}
	at, places := p.len(), p.among.places
	p.addRows(run, slices.DeleteFunc(rows, func(i int32) bool { return !p.among.holds(&run.Records[i]) }))
	for ; at < p.len(); at++ {
		p.sources[at], p.targets[at] = places[p.sources[at]], places[p.targets[at]]
	}
	return nil
}

// admitted keeps the rows that pass the filters, and returns their highest target.
func (r *reading) admitted(edges []block.Record, rows []int32) (_ []int32, lastTarget uint32) {
	kept := 0
	for _, i := range rows {
		if edge := &edges[i]; r.admits(edge) {
			rows[kept], lastTarget = i, max(lastTarget, edge.B)
			kept++
		}
	}
	return rows[:kept], lastTarget
}
