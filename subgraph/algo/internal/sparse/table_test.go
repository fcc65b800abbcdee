package sparse

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/mem"
)

func TestTableMatchesAMap(t *testing.T) {
	arena, random := mem.NewArena(), rand.New(rand.NewPCG(1, 1))
	defer arena.Release()
	for _, nodes := range []uint32{1, 300, 50_000, 1<<31 - 1} {
		table, model := NewTable(arena, int(nodes)), map[uint32]uint64{}
		for step := range uint64(20_000) {
			node := random.Uint32N(nodes)
			want, known := model[node]
			if !known {
				want = Unset
			}
			require.Equal(t, known, table.Find(node) != nil)
			require.Equal(t, want, table.Value(node))
			table.Insert(node).Value, model[node] = step, step
		}
		for node, want := range model {
			require.Equal(t, want, table.Value(node))
		}
	}
}
