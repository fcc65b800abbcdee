package subgraph

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/link/keymap"
)

func ExampleBuilder() {
	var b Builder[string]
	b.InsertNode("ann", NodeData{Title: "Ann"})
	b.InsertNode("bob", NodeData{Title: "Bob"})
	b.AddEdge("ann", "bob", EdgeData{Type: "KNOWS", Weight: 0.5})
	b.AddEdge("ann", "nobody", EdgeData{Type: "KNOWS", Weight: 1})

	ctx := context.Background()
	g, _ := b.Build(ctx)
	bob, _ := g.NodeNumber(keymap.Text("bob"))
	in, _ := g.Adjacency(ctx, In)
	fmt.Println(g.EdgeCount(), g.IDs().Key(in.Of(bob)[0]))
	// Output: 1 "ann"
}

func described() (b *Builder[string], bytes int) {
	b, empty := new(Builder[string]), ""
	b.InsertNode("bb", NodeData{Title: "Bee", Content: &empty, ValidFrom: time.Unix(5, 0)})
	b.InsertNode("a", NodeData{Title: "Ay"})
	bytes = NodeBytes(2) + NodeBytes(1) + TextBytes(3) + TextBytes(2) + 4*TextBytes(0) + 4*TimeBytes
	for _, kind := range []string{"OWNS", "KNOWS", "OWNS"} {
		bytes += b.AddEdge("bb", "a", EdgeData{Type: kind, Weight: 2, ValidTo: time.Unix(9, 0)})
	}
	return b, bytes
}

func TestTheEstimateIsTheSumOfItsCharges(t *testing.T) {
	b, bytes := described()
	g := must(b.Build(t.Context()))
	require.Equal(t, bytes, g.EstimatedBytes())
	require.Equal(t, bytes-EdgeBytes-TextBytes(len("KNOWS")), must(g.KeepEdges(t.Context(), []uint32{0, 2})).EstimatedBytes())
}

func TestBuildDropsDanglingEdges(t *testing.T) {
	var b Builder[int64]
	b.AddEdge(7, 8, EdgeData{Weight: 1})
	b.AddEdge(7, 7, EdgeData{Weight: 0.5})
	_, replaced := b.InsertNode(7, NodeData{Title: "old"})
	require.False(t, replaced)
	previous, _ := b.InsertNode(7, NodeData{Title: "new"})
	require.Equal(t, "old", previous.Title)
	require.False(t, b.IsClosed())

	g := must(b.Build(t.Context()))
	require.Equal(t, []int{1, 1, 1}, []int{g.NodeCount(), g.EdgeCount(), int(g.Row(0))})
	require.Equal(t, 2, must(g.Degree(t.Context(), 0, Both)))
	require.Equal(t, 1.0, must(g.WeightedDegree(t.Context(), 0, Both)))
	require.Zero(t, must(new(Builder[string]).Build(t.Context())).Size())
}

func TestAttributesSurviveViewsAndFiles(t *testing.T) {
	b, _ := described()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "g")
	require.NoError(t, must(b.Build(ctx)).Save(ctx, path))
	g := must(Load(ctx, path))
	require.Equal(t, `[(null) ""]`, g.NodeAttributes()[1].Values.String(), "content that is not loaded differs from none")
	require.Equal(t, `["Bee"]`, must(g.Induced(ctx, []uint32{1})).NodeAttributes()[0].Values.String())
	require.Equal(t, `["OWNS" "KNOWS" "OWNS"]`, must(g.EdgeTable(ctx))[2].Values.String())
	require.Equal(t, []int64{Always, 9e6}, []int64{g.Edges().ValidFrom[0], g.Edges().ValidTo[0]})
}

// FuzzFromParts replaces one section of a graph. What is accepted must work.
func FuzzFromParts(f *testing.F) {
	b, _ := described()
	whole := must(b.Build(f.Context())).Parts()
	for at, section := range whole.Sections {
		f.Add(uint(at), section[:len(section)/2])
		for i := range section {
			for _, bit := range []byte{1, 128} {
				flipped := slices.Clone(section)
				flipped[i] ^= bit
				f.Add(uint(at), flipped)
			}
		}
	}
	f.Fuzz(func(t *testing.T, at uint, section []byte) {
		ctx, sections := t.Context(), slices.Clone(whole.Sections)
		sections[at%uint(len(sections))] = append(make([]byte, 0, len(section)+16), section...) // aligned
		g, err := FromParts(ctx, envelope.Parts{Kind: Kind, Version: version, Sections: sections})
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		require.True(t, must(g.IsClosed(ctx)))
		require.LessOrEqual(t, len(must(g.Simple(ctx)).Nodes), 2*g.EdgeCount())
		require.Equal(t, g.EstimatedBytes(), must(g.Without(ctx, nil)).EstimatedBytes())
		require.Equal(t, g.EdgeCount(), must(g.EdgeTable(ctx))[0].Values.Len())
	})
}
