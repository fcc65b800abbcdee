package property

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/keymap"
	"macrame/property/document"
	"macrame/subgraph"
)

// SnapshotOptions choose what a snapshot holds.
type SnapshotOptions struct {
	Labels []string // of the edges to keep; nil keeps all
	Weight *string  // the path of a number that every kept edge has; nil for no weights
}

// Snapshot is an immutable copy of a graph, on which the algorithms run.
type Snapshot struct {
	// Graph has every node. Labels are its edge types, and its edge attribute
	// "edge" holds the ids of the edges.
	Graph *subgraph.Graph
	Nodes []Node // in the order of Graph's nodes
	Edges []Edge // in the order of Graph's edges
}

// Snapshot copies the graph into the context's arena.
func (g *Graph) Snapshot(ctx context.Context, options SnapshotOptions) (Snapshot, error) {
	// The result holds on to what it keeps of this, which only an arena can.
	scratch := draftFor(mem.Of(ctx))
	defer scratch.Release()
	temporary := mem.With(ctx, scratch)
	list, err := g.ListEdges(temporary, options.Labels)
	if err != nil {
		return Snapshot{}, err
	}
	edges := subgraph.Edges{
		Sources: list.Sources, Targets: list.Targets, TypeCodes: list.Labels,
		Attributes: []subgraph.Attribute{{Name: "edge", Values: column.Of(list.IDs)}},
	}
	if options.Weight != nil {
		if edges.Weights, err = g.weights(temporary, list, *options.Weight); err != nil {
			return Snapshot{}, err
		}
	}
	names := array.NewStringBuilder(memory.DefaultAllocator)
	names.AppendValues(list.LabelNames, nil)
	if edges.Types, _, err = keymap.Intern(temporary, column.Chunked(names.NewArray())); err != nil {
		return Snapshot{}, err
	}
	ids, ordered, rankOf, err := g.rankNodes(temporary)
	if err != nil {
		return Snapshot{}, err
	}
	for _, ends := range []*[]uint32{&edges.Sources, &edges.Targets} {
		nodes := *ends
		if *ends, err = gather.Slice(temporary, rankOf, nodes); err != nil {
			return Snapshot{}, err
		}
		mem.Free(scratch, nodes)
	}
	mem.Hold(mem.Of(ctx), ordered)
	frozen, err := subgraph.FromCodes(ctx, ids, edges)
	return Snapshot{Graph: frozen, Nodes: ordered, Edges: list.IDs}, err
}

// rankNodes returns the ids, the nodes in their order, and each node's rank.
func (g *Graph) rankNodes(ctx context.Context) (ids *keymap.Domain, ordered []Node, rankOf []uint32, err error) {
	nodes, err := g.AllNodes(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	unordered, err := g.IDs(ctx, nodes)
	if err != nil {
		return nil, nil, nil, err
	}
	ids, ranks, err := keymap.Intern(ctx, column.Chunked(unordered))
	if err != nil {
		return nil, nil, nil, err
	}
	ordered, rankOf = mem.Raw[Node](mem.Of(ctx), len(nodes)), mem.Raw[uint32](mem.Of(ctx), g.nodes.slots.end)
	return ids, ordered, rankOf, par.For(ctx, len(nodes), grain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			ordered[ranks[0][i]], rankOf[nodes[i]] = nodes[i], ranks[0][i]
		}
	})
}

func (g *Graph) weights(ctx context.Context, list EdgeList, path string) ([]float64, error) {
	weights, at := mem.Raw[float64](mem.Of(ctx), len(list.IDs)), []byte(path)
	return weights, par.Try(ctx, len(weights), grain/8, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			value, _ := document.Document(g.edgeDocs.get(uint32(list.IDs[i]))).At(at)
			weight, isNumber := value.Number()
			if !isNumber || math.IsNaN(weight) || math.IsInf(weight, 0) {
				return badWeight(value, path, list.IDs[i], g.ID(list.Sources[i]), g.ID(list.Targets[i]))
			}
			weights[i] = weight
		}
		return nil
	})
}

func badWeight(value document.Value, path string, e Edge, source, target ID) error {
	kind, found := fault.InvalidValue, "nothing"
	switch value.Kind {
	case document.Null:
	case document.Float:
		found = "a float that is not finite"
	default:
		kind, found = fault.InvalidType, value.Kind.String()
	}
	return fault.New(kind, "edge %d, from %.60s to %.60s, has %s at %q; give it a weight, or leave its label out", e, source, target, found, path).
		With("edge", e).With("source", source.Value()).With("target", target.Value())
}
