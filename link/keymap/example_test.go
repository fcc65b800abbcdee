package keymap_test

import (
	"context"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"macrame/link/keymap"
)

func names(values ...string) *arrow.Chunked {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return arrow.NewChunked(arrow.BinaryTypes.String, []arrow.Array{builder.NewArray()})
}

func ExampleBuild() {
	ctx := context.Background()
	planes, _ := keymap.Build(ctx, []*arrow.Chunked{names("N10", "N22", "N35")}, keymap.Refuse)
	rows, _, _ := planes.Lookup(ctx, []*arrow.Chunked{names("N35", "N10", "N99")})
	fmt.Println(rows[:2], rows[2] == keymap.NoRow)
	// Output: [2 0] true
}

func ExampleIntern() {
	ids, ranks, _ := keymap.Intern(context.Background(), names("JFK", "LAX"), names("LAX", "BOS"))
	fmt.Println(ids.Array(), ranks)
	// Output: ["BOS" "JFK" "LAX"] [[1 2] [2 0]]
}
