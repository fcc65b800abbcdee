package subgraph

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"macrame/internal/column"
	"macrame/link/keymap"
)

// NodeData describes a node. It becomes the attributes title, content,
// embedding_model, valid_from and valid_to.
type NodeData struct {
	Title string
	// Content is nil when it was not loaded, which differs from an empty text.
	Content, EmbeddingModel *string
	ValidFrom, ValidTo      time.Time // the zero time is an open end
}

// EdgeData describes an edge.
type EdgeData struct {
	Type               string
	Weight             float64
	ValidFrom, ValidTo time.Time // the zero time is an open end
}

// Builder collects nodes and edges in any order. Its zero value is an empty,
// directed graph. It is not safe for concurrent use.
type Builder[ID int64 | string] struct {
	Undirected bool

	nodes map[ID]NodeData
	edges []builtEdge[ID]
	types map[string]struct{}
}

type builtEdge[ID int64 | string] struct {
	source, target ID
	EdgeData
}

// InsertNode adds a node or replaces it, and returns what it replaced.
func (b *Builder[ID]) InsertNode(id ID, data NodeData) (previous NodeData, replaced bool) {
	if b.nodes == nil {
		b.nodes = map[ID]NodeData{}
	}
	previous, replaced = b.nodes[id]
	b.nodes[id] = data
	return previous, replaced
}

// AddEdge adds an edge, and returns in O(1) time what that adds to the graph's
// EstimatedBytes. It does not insert the ends.
func (b *Builder[ID]) AddEdge(source, target ID, data EdgeData) (bytes int) {
	b.edges = append(b.edges, builtEdge[ID]{source, target, data})
	if _, known := b.types[data.Type]; known {
		return EdgeBytes
	}
	if b.types == nil {
		b.types = map[string]struct{}{}
	}
	b.types[data.Type] = struct{}{}
	return EdgeBytes + TextBytes(len(data.Type))
}

// IsClosed reports whether both ends of every edge have been inserted.
func (b *Builder[ID]) IsClosed() bool {
	return !slices.ContainsFunc(b.edges, b.dangles)
}

func (b *Builder[ID]) dangles(edge builtEdge[ID]) bool {
	_, hasSource := b.nodes[edge.source]
	_, hasTarget := b.nodes[edge.target]
	return !hasSource || !hasTarget
}

// Build returns the graph so far. It leaves out each edge with an end that was
// never inserted, so the graph is closed; Row still counts the calls of AddEdge.
func (b *Builder[ID]) Build(ctx context.Context) (*Graph, error) {
	if err := checkSize(len(b.nodes), len(b.edges)); err != nil {
		return nil, err
	}
	edges := Edges{Undirected: b.Undirected, Weights: []float64{}, ValidFrom: []int64{}, ValidTo: []int64{}}
	var sources, targets []ID
	var types []string
	for row, edge := range b.edges {
		if b.dangles(edge) {
			continue
		}
		sources, targets, types = append(sources, edge.source), append(targets, edge.target), append(types, edge.Type)
		edges.Weights = append(edges.Weights, edge.Weight)
		edges.ValidFrom = append(edges.ValidFrom, micros(edge.ValidFrom, Always))
		edges.ValidTo = append(edges.ValidTo, micros(edge.ValidTo, Forever))
		edges.Rows = append(edges.Rows, uint32(row))
	}
	nodes := slices.Sorted(maps.Keys(b.nodes))
	ids, ends, err := keymap.Intern(ctx, idColumn(sources), idColumn(targets), idColumn(nodes))
	if err != nil {
		return nil, err
	}
	typeNames, typeCodes, err := keymap.Intern(ctx, idColumn(types))
	if err != nil {
		return nil, err
	}
	edges.Sources, edges.Targets, edges.Types, edges.TypeCodes = ends[0], ends[1], typeNames, typeCodes[0]
	return FromCodes(ctx, ids, edges, b.nodeAttributes(ctx, nodes)...)
}

func (b *Builder[ID]) nodeAttributes(ctx context.Context, nodes []ID) []Attribute {
	texts := func(field func(NodeData) *string) arrow.Array {
		values := array.NewLargeStringBuilder(memory.NewGoAllocator())
		for _, id := range nodes {
			if text := field(b.nodes[id]); text != nil {
				values.Append(*text)
			} else {
				values.AppendNull()
			}
		}
		return values.NewArray()
	}
	from, to := make([]int64, len(nodes)), make([]int64, len(nodes))
	for i, id := range nodes {
		from[i], to[i] = micros(b.nodes[id].ValidFrom, Always), micros(b.nodes[id].ValidTo, Forever)
	}
	return []Attribute{
		{"title", texts(func(n NodeData) *string { return &n.Title })},
		{"content", texts(func(n NodeData) *string { return n.Content })},
		{"embedding_model", texts(func(n NodeData) *string { return n.EmbeddingModel })},
		{"valid_from", TimeColumn(ctx, from)},
		{"valid_to", TimeColumn(ctx, to)},
	}
}

func micros(t time.Time, open int64) int64 {
	if t.IsZero() {
		return open
	}
	return t.UnixMicro()
}

func idColumn[ID int64 | string](ids []ID) *arrow.Chunked {
	if integers, ok := any(ids).([]int64); ok {
		return column.Chunked(column.Of(integers))
	}
	texts := array.NewLargeStringBuilder(memory.NewGoAllocator())
	texts.AppendValues(any(ids).([]string), nil)
	return column.Chunked(texts.NewArray())
}
