package property

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/property/document"
)

func offHeap(t testing.TB) context.Context {
	arena := mem.NewArena()
	t.Cleanup(arena.Release)
	return mem.With(t.Context(), arena)
}

func texts(values []string) *arrow.Chunked {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return column.Chunked(builder.NewArray())
}

func idColumn(ids []ID) *arrow.Chunked {
	var numbers []int64
	var names []string
	for _, id := range ids {
		numbers, names = append(numbers, id.number), append(names, id.text)
	}
	if len(ids) > 0 && ids[0].isText {
		return texts(names)
	}
	return column.Chunked(column.Of(numbers))
}

// tagged returns the document {"tag": tag}, or for "" the empty one.
func tagged(tag string) document.Document {
	if tag == "" {
		return nil
	}
	return msgp.AppendString(msgp.AppendString(msgp.AppendMapHeader(nil, 1), "tag"), tag)
}

type modelEdge struct {
	source, target ID
	label, tag     string
}

// machine applies random changes to a graph and to plain maps.
type machine struct {
	*testing.T
	ctx     context.Context
	random  *rand.Rand
	textIDs bool
	stride  int64
	graph   *Graph
	nodes   map[ID]string
	edges   map[Edge]modelEdge
	issued  []Edge
}

var modelLabels = []string{"a", "b", "", "d"}

func (m *machine) id() ID {
	n := m.random.Int64N(1 + m.random.Int64N(40))
	if m.textIDs {
		return Text(fmt.Sprintf("%.*d", n%20, n)) // 0 gives the empty string
	}
	return Int(n * m.stride)
}

// tag returns strings that tie on their first eight or sixteen bytes.
func (m *machine) tag() string {
	return "a shared beginning"[:m.random.IntN(19)] + "\x00ab"[m.random.IntN(3):][:1]
}

func (m *machine) newEdge() modelEdge {
	return modelEdge{m.id(), m.id(), modelLabels[m.random.IntN(1+m.random.IntN(4))], m.tag()}
}

func (m *machine) record(e Edge, edge modelEdge) {
	require.NotContains(m, m.edges, e)
	m.edges[e], m.issued = edge, append(m.issued, e)
	m.nodes[edge.source], m.nodes[edge.target] = m.nodes[edge.source]+"", m.nodes[edge.target]+""
}

func (m *machine) link() {
	edge := m.newEdge()
	if m.random.IntN(3) == 0 {
		edge.tag = ""
	}
	e, err := m.graph.Link(edge.source, edge.target, edge.label, tagged(edge.tag))
	require.NoError(m, err)
	m.record(e, edge)
}

// changeEdge unlinks or rewrites a recent edge, which may be gone already.
func (m *machine) changeEdge() {
	if len(m.issued) == 0 {
		return
	}
	e := m.issued[len(m.issued)-1-m.random.IntN(min(len(m.issued), 400))]
	edge, exists := m.edges[e]
	var err error
	if m.random.IntN(4) > 0 {
		err = m.graph.Unlink(e)
		delete(m.edges, e)
	} else if edge.tag = m.tag(); exists {
		err, m.edges[e] = m.graph.PutEdge(e, tagged(edge.tag)), edge
	} else {
		err = m.graph.PutEdge(e, nil)
	}
	if exists {
		require.NoError(m, err)
	} else {
		require.ErrorIs(m, err, fault.EdgeNotFound)
	}
}

func (m *machine) putNode() {
	id, tag := m.id(), m.tag()
	_, existed := m.nodes[id]
	created, err := m.graph.PutNode(id, tagged(tag))
	require.NoError(m, err)
	require.Equal(m, !existed, created)
	m.nodes[id] = tag
}

func (m *machine) removeNode() {
	id := m.id()
	removed, err := m.graph.RemoveNode(id)
	if !m.graph.Incoming() {
		require.ErrorIs(m, err, fault.InvalidValue)
		return
	}
	_, existed := m.nodes[id]
	require.NoError(m, err)
	require.Equal(m, existed, removed)
	delete(m.nodes, id)
	maps.DeleteFunc(m.edges, func(_ Edge, edge modelEdge) bool { return edge.source == id || edge.target == id })
}

func (m *machine) addEdges() {
	edges := make([]modelEdge, 1+m.random.IntN(1+m.random.IntN(200)))
	var sources, targets []ID
	var labels, tags []string
	for i := range edges {
		edges[i] = m.newEdge()
		sources, targets = append(sources, edges[i].source), append(targets, edges[i].target)
		labels, tags = append(labels, edges[i].label), append(tags, edges[i].tag)
	}
	ids, err := m.graph.AddEdges(m.ctx, EdgeColumns{
		Sources: idColumn(sources), Targets: idColumn(targets), Labels: texts(labels),
		Fields: []document.Column{{Name: "tag", Values: texts(tags)}},
	})
	require.NoError(m, err)
	for i, e := range ids {
		m.record(e, edges[i])
	}
}

func (m *machine) addNodes() {
	var ids []ID
	var tags []string
	for range 1 + m.random.IntN(10) {
		if id := m.id(); !slices.Contains(ids, id) {
			m.nodes[id] = m.tag()
			ids, tags = append(ids, id), append(tags, m.nodes[id])
		}
	}
	require.NoError(m, m.graph.AddNodes(m.ctx, idColumn(ids), []document.Column{{Name: "tag", Values: texts(tags)}}))
}

// replace goes on with a copy of the graph, or changes how it is indexed.
func (m *machine) replace() {
	var err error
	switch part := Part(m.random.IntN(2)); m.random.IntN(5) {
	case 0:
		m.graph, err = m.graph.Clone(m.ctx)
	case 1:
		parts, saveErr := m.graph.CopyParts(m.ctx)
		require.NoError(m, saveErr)
		m.graph, err = FromParts(m.ctx, parts)
	case 2:
		m.graph.DropIndex(part, "tag")
	default:
		err = m.graph.Index(m.ctx, part, "tag")
	}
	require.NoError(m, err)
}

func (m *machine) compare() {
	g := m.graph
	require.NoError(m, g.Check(m.ctx))
	nodes, err := g.AllNodes(m.ctx)
	require.NoError(m, err)
	require.Len(m, nodes, len(m.nodes))
	for _, node := range nodes {
		tag, exists := m.nodes[g.ID(node)]
		require.True(m, exists && string(tagged(tag)) == string(g.NodeDocument(node)))
	}
	require.Equal(m, len(m.edges), g.EdgeCount())
	for e, edge := range m.edges {
		source, target, label, err := g.Ends(e)
		doc, _ := g.EdgeDocument(e)
		if err != nil || (modelEdge{g.ID(source), g.ID(target), label, edge.tag}) != edge || string(doc) != string(tagged(edge.tag)) {
			m.Fatalf("edge %d is not %v", e, edge)
		}
	}
	for _, node := range nodes[:min(len(nodes), 4)] {
		m.compareWalk(node)
	}
	m.compareSearch()
}

func (m *machine) compareWalk(node Node) {
	g, id, direction := m.graph, m.graph.ID(node), Direction(m.random.IntN(3))
	walk, err := g.Walk(direction)
	if !g.Incoming() && direction != Out {
		require.ErrorIs(m, err, fault.InvalidValue)
		return
	}
	label, anyLabel := modelLabels[m.random.IntN(4)], m.random.IntN(2) == 0
	if !anyLabel {
		walk = walk.Only(label)
	}
	other, _ := g.Find(m.id())
	var expected, between []Edge
	for e, edge := range m.edges {
		if !anyLabel && edge.label != label {
			continue
		}
		if direction != In && edge.source == id {
			expected = append(expected, e)
		}
		if direction != Out && edge.target == id {
			expected = append(expected, e)
		}
		if edge.source == id && g.nodes.has(other) && edge.target == g.ID(other) {
			between = append(between, e)
		}
	}
	edges, far := walk.AppendEdges(nil, node), walk.Neighbors(node, new([]Node))
	require.Equal(m, slices.Sorted(slices.Values(expected)), slices.Sorted(slices.Values(edges)))
	require.Equal(m, slices.Sorted(slices.Values(between)), walk.AppendBetween(nil, node, other))
	require.True(m, len(far) == len(edges) && walk.Degree(node) == len(edges))
	for i, e := range edges {
		edge := m.edges[e]
		require.True(m, edge.source == id && edge.target == g.ID(far[i]) || edge.target == id && edge.source == g.ID(far[i]))
	}
	reached, err := walk.Hop(m.ctx, []Node{node})
	require.NoError(m, err)
	require.True(m, slices.Equal(slices.Compact(slices.Sorted(slices.Values(far))), reached))
}

func (m *machine) compareSearch() {
	low, high := m.tag(), m.tag()
	query, err := Between("tag", &Bound{Value: document.TextValue(low)}, &Bound{Value: document.TextValue(high), Excluded: true})
	require.NoError(m, err)
	var expected []Edge
	for e, edge := range m.edges {
		if edge.tag != "" && low <= edge.tag && edge.tag < high {
			expected = append(expected, e)
		}
	}
	edges, err := m.graph.FindEdges(m.ctx, query)
	require.NoError(m, err)
	require.Equal(m, slices.Sorted(slices.Values(expected)), slices.Sorted(slices.Values(edges)))

	query, _ = Equal("tag", document.TextValue(low))
	nodes, err := m.graph.FindNodes(m.ctx, query)
	require.NoError(m, err)
	for id, tag := range m.nodes {
		node, _ := m.graph.Find(id)
		require.Equal(m, tag == low, slices.Contains(nodes, node))
	}
}

func TestAgreesWithAPlainModel(t *testing.T) {
	for seed := range uint64(8) {
		m := &machine{T: t, ctx: offHeap(t), random: rand.New(rand.NewPCG(seed, 0)), textIDs: seed%2 == 1}
		m.stride = []int64{-1 << 40, 1}[seed/2%2]
		m.graph, m.nodes, m.edges = New(m.ctx, Options{OutOnly: seed >= 6}), map[ID]string{}, map[Edge]modelEdge{}
		if !m.textIDs && m.stride == 1 { // begin with ids that are their own numbers
			for n := range int64(40) {
				_, _ = m.graph.PutNode(Int(n), nil)
				m.nodes[Int(n)] = ""
			}
		}
		steps := slices.Concat(
			slices.Repeat([]func(){m.link}, 20), slices.Repeat([]func(){m.changeEdge}, 30), slices.Repeat([]func(){m.putNode}, 4),
			slices.Repeat([]func(){m.removeNode}, int(1+seed%3)), []func(){m.addEdges, m.addNodes, m.replace, m.compare},
		)
		for range 1200 {
			steps[m.random.IntN(len(steps))]()
		}
		m.compare()
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(m.issued))), len(m.issued), "an edge id was used twice")
	}
}
