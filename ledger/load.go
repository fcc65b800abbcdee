package ledger

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// Walk says which neighbourhood to load.
type Walk struct {
	Start      keymap.Key
	MaxHops    int
	Direction  subgraph.Direction
	ByteBudget int // bounds the graph's EstimatedBytes
	// Fringe adds the edges that leave the last ring, with their ends.
	Fringe bool
	// Signed admits negative weights, which are otherwise fault.NegativeEdgeWeight.
	Signed bool
}

// LoadSubgraph returns the concepts within MaxHops of Start and the edges among
// them. The query's filters bind both the walk and the result, and the walk
// does not pass through hidden concepts. It reads each node's edges once, and
// fails with fault.SubgraphTooLarge the moment that the budget is passed.
func (db *Database) LoadSubgraph(ctx context.Context, walk Walk, q Query) (*subgraph.Graph, error) {
	return db.readGraph(ctx, q, func(scratch context.Context, r *reading) (*subgraph.Graph, error) {
		arena := mem.Of(scratch)
		l := &loader{
			Walk: walk, reading: r, nodes: newNodeSet(arena, r), edges: newEdgeSet(arena, 64),
			places: map[uint32]uint32{}, charged: map[uint32]bool{0: true},
			concepts: r.cursor(store.Nodes), outgoing: r.cursor(store.BySource), incoming: r.cursor(store.ByTarget),
		}
		if err := l.walk(scratch); err != nil {
			return nil, err
		}
		return l.edges.graph(scratch, mem.Of(ctx), r.view, &l.nodes.ids, l.nodes.attributes(scratch))
	})
}

type loader struct {
	Walk
	*reading
	nodes   *nodeSet
	edges   *edgeSet
	numbers []uint32          // of the nodes, by place
	places  map[uint32]uint32 // the inverse
	charged map[uint32]bool   // edge types
	bytes   int

	concepts, outgoing, incoming *cursor
	seen                         sighting
}

func (l *loader) walk(ctx context.Context) error {
	if err := l.start(ctx); err != nil {
		return err
	}
	for hop, passed := 0, 0; hop <= l.MaxHops && passed < len(l.numbers); hop++ {
		ring := slices.Clone(l.numbers[passed:])
		slices.Sort(ring) // neighbours in the file share blocks
		passed = len(l.numbers)
		for _, node := range ring {
			if err := l.expand(ctx, node, hop == l.MaxHops, uint32(passed)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) start(ctx context.Context) error {
	node, err := findNode(ctx, l.view, l.Start)
	if err == nil && node != keymap.NoRow {
		err = l.look(ctx, node)
	}
	switch {
	case err != nil:
		return err
	case l.seen.isVisible():
		return l.admit(ctx)
	}
	return fault.New(fault.NodeNotFound, "the concept %v is unknown, retired or not valid at the time asked for", l.Start).With("node", l.Start.Value())
}

// expand follows the edges of one node. The nodes before place reached are
// those within as many hops as it is.
func (l *loader) expand(ctx context.Context, node uint32, isLast bool, reached uint32) error {
	grows := !isLast || l.Fringe
	if l.Direction == subgraph.In {
		return l.follow(ctx, l.incoming, node, grows, 0)
	}
	if err := l.follow(ctx, l.outgoing, node, grows, 0); err != nil || l.Direction == subgraph.Out || !grows {
		return err
	}
	// An edge into the node is taken when its source is expanded, which only a
	// source in the fringe never is.
	if !isLast {
		reached = math.MaxUint32
	}
	return l.follow(ctx, l.incoming, node, true, reached)
}

// follow reads a node's edges in one direction. If the graph grows it adds
// their far ends. It takes the edges whose far ends have a place from keepFrom on.
func (l *loader) follow(ctx context.Context, edges *cursor, node uint32, grows bool, keepFrom uint32) error {
	near := l.places[node]
	low, high := keysOf(node, node)
	return edges.believed(ctx, low, high, func(edge *block.Record, properties []byte) (err error) {
		if !l.admits(edge) {
			return nil
		}
		far, ok := l.places[edge.B]
		if ok {
			ok = l.nodes.coexist(edge, near, far)
		} else if grows {
			far = uint32(len(l.numbers))
			ok, err = l.reach(ctx, edge, near)
		}
		switch {
		case !ok || err != nil || far < keepFrom:
			return err
		case edges == l.incoming:
			return l.take(ctx, far, near, edge, properties)
		}
		return l.take(ctx, near, far, edge, properties)
	})
}

// reach adds the far end of an edge, unless it is hidden. Hidden nodes are not
// remembered, so that what is discarded takes no memory.
func (l *loader) reach(ctx context.Context, edge *block.Record, near uint32) (bool, error) {
	if err := l.look(ctx, edge.B); err != nil || !l.seen.isVisible() {
		return false, err
	}
	if !l.coexist(edge, l.nodes.partial[near], l.seen.partly(l.reading)) {
		return false, nil
	}
	return true, l.admit(ctx)
}

func (l *loader) look(ctx context.Context, node uint32) error {
	l.seen.reset(node)
	low, high := keysOf(node, node)
	return l.concepts.believed(ctx, low, high, func(version *block.Record, payload []byte) error {
		l.seen.note(l.reading, version, payload)
		return nil
	})
}

// admit adds the concept that was looked at last.
func (l *loader) admit(ctx context.Context) error {
	cost, err := l.nodes.add(ctx, &l.seen)
	if err != nil {
		return err
	}
	l.places[l.seen.node] = uint32(len(l.numbers))
	l.numbers = append(l.numbers, l.seen.node)
	return l.charge(cost)
}

func (l *loader) take(ctx context.Context, source, target uint32, edge *block.Record, properties []byte) error {
	if weight := math.Float64frombits(edge.Value); weight < 0 && !l.Signed {
		from, to := l.nodes.ids.key(source), l.nodes.ids.key(target)
		return fault.New(fault.NegativeEdgeWeight, "the edge from %v to %v weighs %v; pass signed=True to load it, or min_weight=0 to leave it out", from, to, weight).
			With("source", from.Value()).With("target", to.Value()).With("weight", weight)
	}
	cost := l.edges.add(source, target, edge, properties)
	if !l.charged[edge.C] {
		l.charged[edge.C] = true
		edgeType, err := readLabel(ctx, l.view, typeNames, edge.C)
		if err != nil {
			return err
		}
		cost += subgraph.TextBytes(len(edgeType.name))
	}
	return l.charge(cost)
}

func (l *loader) charge(cost int) error {
	if l.bytes += cost; l.bytes <= l.ByteBudget {
		return nil
	}
	return fault.New(fault.SubgraphTooLarge, "the subgraph has reached %d bytes, past its budget of %d; take fewer hops, filter its edges or raise byte_budget", l.bytes, l.ByteBudget).
		With("n", l.bytes).With("budget", l.ByteBudget)
}
