package gather_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/link/gather"
)

func BenchmarkTakeStrings(b *testing.B) {
	names, rows := array.NewStringBuilder(memory.DefaultAllocator), make([]uint32, 6_000_000)
	for range 200_000 {
		names.Append(strings.Repeat("x", 22+rand.IntN(22)))
	}
	values := column.Chunked(names.NewArray())
	for i := range rows {
		rows[i] = rand.Uint32N(uint32(values.Len()))
	}
	for b.Loop() {
		arena := mem.NewArena()
		if _, err := gather.Take(mem.With(b.Context(), arena), values, rows); err != nil {
			b.Fatal(err)
		}
		arena.Release()
	}
}
