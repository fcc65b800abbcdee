package macrame_test

import (
	"context"
	"errors"
	"fmt"

	"macrame"
	"macrame/link"
)

func ExampleOffHeap() {
	ctx, free := macrame.OffHeap(context.Background())
	defer free()
	l, _ := link.Build(ctx, []uint32{0, 0, 2}, 3)
	fmt.Println(l.Children())
	// Output: 3
}

func ExampleSetThreads() {
	fmt.Println(errors.Is(macrame.SetThreads(-1), macrame.ErrInvalidValue), macrame.SetThreads(0))
	// Output: true <nil>
}
