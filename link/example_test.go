package link_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/link"
	"macrame/link/keymap"
)

func Example() {
	ctx := context.Background()
	l, _ := link.Build(ctx, []uint32{0, 0, 0, 2, 2}, 3)
	parent, _ := l.Forward(3)
	siblings, _ := l.Backward(ctx, int(parent))
	fmt.Println(l.Form(), parent, slices.Collect(siblings.All))
	// Output: monotone 2 [3 4]
}

func ExampleFromKeys() {
	ctx := context.Background()
	of := func(values ...int64) *arrow.Chunked { return column.Chunked(column.Of(values)) }
	customers, _ := keymap.Build(ctx, []*arrow.Chunked{of(30, 10, 20)}, keymap.Refuse)
	orders, _ := link.FromKeys(ctx, []*arrow.Chunked{of(10, 99, 30)}, customers)
	ages, _ := orders.Take(ctx, of(41, 27, 63))
	fmt.Println(orders.Form(), ages[0])
	// Output: packed [27 (null) 41]
}
