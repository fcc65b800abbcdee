package subgraph

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/group"
	"macrame/link/keymap"
)

// Always and Forever are the open start and the open end of an interval.
const (
	Always  int64 = math.MinInt64
	Forever int64 = math.MaxInt64
)

// Edges describes edges column by column. A nil column is absent.
type Edges struct {
	Sources, Targets []uint32  // node numbers
	Weights          []float64 // finite; without them every edge weighs 1
	Types            *keymap.Domain
	TypeCodes        []uint32 // ranks in Types, or keymap.NoRow for none
	// ValidFrom and ValidTo bound [from, to) in microseconds since 1970.
	ValidFrom, ValidTo []int64
	Rows               []uint32 // positions in the first input; without them 0, 1, 2…
	Attributes         []Attribute
	Undirected         bool
}

// FromCodes returns the graph of the given edges over ids, in O(nodes + edges)
// time. It only reads Sources and Targets; the other columns it keeps without
// a copy, so they must never change.
func FromCodes(ctx context.Context, ids *keymap.Domain, edges Edges, nodeAttributes ...Attribute) (*Graph, error) {
	if err := checkSize(ids.Len(), len(edges.Sources)); err != nil {
		return nil, err
	}
	out, err := group.Pairs(ctx, edges.Sources, edges.Targets, ids.Len())
	if err != nil {
		return nil, err
	}
	g := assemble(ctx, ids, out, edges, nodeAttributes)
	if err := g.inspect(ctx); err != nil {
		return nil, err
	}
	return g, nil
}

func checkSize(nodes, edges int) error {
	if nodes > MaxNodes || edges > MaxEdges {
		return fault.New(fault.Limit, "a graph holds at most %d nodes and %d edges, not %d and %d", MaxNodes, MaxEdges, nodes, edges)
	}
	return nil
}

// assemble returns a graph whose arena owns all that it is given.
func assemble(ctx context.Context, ids *keymap.Domain, out group.Runs, edges Edges, nodeAttributes []Attribute) *Graph {
	arena := mem.Of(ctx)
	edges.Sources, edges.Targets = nil, nil
	if edges.Types != nil {
		edges.Types = edges.Types.Share(ctx)
	}
	out.Hold(arena)
	mem.Hold(arena, edges.Weights)
	mem.Hold(arena, edges.TypeCodes)
	mem.Hold(arena, edges.ValidFrom)
	mem.Hold(arena, edges.ValidTo)
	mem.Hold(arena, edges.Rows)
	holdAttributes(arena, edges.Attributes)
	holdAttributes(arena, nodeAttributes)
	return &Graph{
		arena: arena, ids: ids.Share(ctx), out: out, edges: edges, nodeAttributes: nodeAttributes,
		weights: weights{perEdge: edges.Weights, kept: true, arena: arena, lists: &out.Offsets[0]},
	}
}

// inspect checks the columns against the topology and notes the weights' signs.
func (g *Graph) inspect(ctx context.Context) error {
	e, n := g.edges, g.EdgeCount()
	typed, timed := e.Types != nil, e.ValidFrom != nil || e.ValidTo != nil
	if e.Weights != nil && len(e.Weights) != n || e.Rows != nil && len(e.Rows) != n ||
		typed && len(e.TypeCodes) != n || timed && (len(e.ValidFrom) != n || len(e.ValidTo) != n) {
		return fault.New(fault.InvalidValue, "each column of the edges must have %d values", n)
	}
	if err := checkAttributes(e.Attributes, n); err != nil {
		return err
	}
	if err := checkAttributes(g.nodeAttributes, g.NodeCount()); err != nil {
		return err
	}
	if typed {
		types := uint32(e.Types.Len())
		edge, err := firstWhere(ctx, n, func(lo, hi int) int {
			return slices.IndexFunc(e.TypeCodes[lo:hi], func(code uint32) bool { return code >= types && code != keymap.NoRow })
		})
		if err != nil {
			return err
		}
		if edge >= 0 {
			return fault.New(fault.OutOfRange, "edge %d has type number %d of %d", edge, e.TypeCodes[edge], types)
		}
	}
	return g.weigh(ctx)
}

// Columns describes a graph by Arrow columns, of which all but Sources and
// Targets may be nil. Ids are of any kind that package keymap takes.
type Columns struct {
	Sources, Targets   *arrow.Chunked
	Weights            *arrow.Chunked // float64
	Types              *arrow.Chunked
	ValidFrom, ValidTo *arrow.Chunked // timestamps in microseconds; null is an open end
	Rows               *arrow.Chunked // uint32
	Nodes              *arrow.Chunked // distinct ids that are nodes even without edges
	Undirected         bool
}

// FromColumns returns the graph that the columns describe, and borrows nothing
// from them. If there are Nodes, nodeRows gives each node's row among them, or
// keymap.NoRow.
func FromColumns(ctx context.Context, columns Columns) (g *Graph, nodeRows []uint32, err error) {
	if err := checkSize(0, columns.Sources.Len()); err != nil {
		return nil, nil, err
	}
	idColumns := []*arrow.Chunked{columns.Sources, columns.Targets}
	if columns.Nodes != nil {
		idColumns = append(idColumns, columns.Nodes)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	ids, codes, err := keymap.Intern(mem.With(ctx, scratch), idColumns...)
	if err != nil {
		return nil, nil, err
	}
	for i, role := range []string{"source", "target", "node"}[:len(codes)] {
		if !mayHoldNulls(idColumns[i]) {
			continue
		}
		if row := slices.Index(codes[i], keymap.NoRow); row >= 0 {
			return nil, nil, fault.New(fault.InvalidValue, "the %s id in row %d is null", role, row).With("row", row)
		}
	}
	if columns.Nodes != nil {
		if nodeRows, err = rowsOfNodes(ctx, ids, codes[2]); err != nil {
			return nil, nil, err
		}
	}
	edges, err := columns.copyEdges(ctx)
	if err != nil {
		return nil, nil, err
	}
	edges.Sources, edges.Targets = codes[0], codes[1]
	g, err = FromCodes(ctx, ids, edges)
	return g, nodeRows, err
}

// mayHoldNulls counts NaN, and null values of a dictionary, as ids do.
func mayHoldNulls(ids *arrow.Chunked) bool {
	return ids.NullN() > 0 || arrow.IsFloating(ids.DataType().ID()) || ids.DataType().ID() == arrow.DICTIONARY
}

func rowsOfNodes(ctx context.Context, ids *keymap.Domain, nodes []uint32) ([]uint32, error) {
	rows := mem.Raw[uint32](mem.Of(ctx), ids.Len())
	for node := range rows {
		rows[node] = keymap.NoRow
	}
	for row, node := range nodes {
		if first := rows[node]; first != keymap.NoRow {
			id := ids.Key(node)
			return nil, fault.New(fault.DuplicateKey, "the node %v is listed twice, in rows %d and %d", id, first, row).
				With("key", id.Value()).With("rows", []int{int(first), row})
		}
		rows[node] = uint32(row)
		if row%edgeGrain == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return rows, nil
}
