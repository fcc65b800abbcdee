package property

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"macrame/internal/envelope"
	"macrame/internal/fault"
)

// worn returns a small graph with free slots, two labels and an index.
func worn(t testing.TB, id func(n int64) ID) *Graph {
	g := New(t.Context(), Options{})
	for i := range int64(8) {
		_, err := g.Link(id(i%5), id(i%3), modelLabels[i%3], weighing(float64(i)))
		require.NoError(t, err)
	}
	_, err := g.RemoveNode(id(1))
	require.NoError(t, err)
	_, err = g.PutNode(id(2), tagged("two"))
	require.NoError(t, err)
	require.NoError(t, g.Index(t.Context(), Edges, "weight"))
	return g
}

func spelled(n int64) ID { return Text("abcde"[:n]) }

func TestALoadedGraphGoesOnWithTheSameIDs(t *testing.T) {
	g, path := worn(t, Int), filepath.Join(t.TempDir(), "graph")
	require.NoError(t, g.Save(t.Context(), path))
	loaded, err := Load(offHeap(t), path)
	require.NoError(t, err)
	assert.Equal(t, []string{"weight"}, loaded.Indexes(Edges))
	for i := range int64(6) {
		assert.Equal(t, mustLink(t, g, i, 9, "new", nil), mustLink(t, loaded, i, 9, "new", nil))
	}
	require.NoError(t, loaded.Check(t.Context()))
}

// FuzzFromParts replaces one section of a sound graph. What loads must be sound too.
func FuzzFromParts(f *testing.F) {
	var sound [2]envelope.Parts
	for kind, id := range []func(int64) ID{Int, spelled} {
		sound[kind], _ = worn(f, id).CopyParts(f.Context())
		for section, data := range sound[kind].Sections {
			f.Add(uint8(kind), uint8(section), data)
			f.Add(uint8(kind), uint8(section), data[:len(data)/2])
			for i := range data {
				changed := append([]byte(nil), data...)
				changed[i] ^= 0x81
				f.Add(uint8(kind), uint8(section), changed)
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind, section uint8, data []byte) {
		parts := sound[kind%2]
		parts.Sections = append([][]byte(nil), parts.Sections...)
		parts.Sections[section%sectionCount] = append(make([]byte, 0, len(data)+16), data...) // aligned, as in a file
		g, err := FromParts(t.Context(), parts)
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		require.NoError(t, g.Check(t.Context()))
		id := Int(77)
		if g.TextIDs() {
			id = Text("new")
		}
		_, err = g.Link(id, id, "new", weighing(1))
		require.NoError(t, err)
		_, err = g.Snapshot(t.Context(), SnapshotOptions{})
		require.NoError(t, err)
		require.NoError(t, g.Check(t.Context()))
	})
}
