package ops

import (
	"context"
	"unsafe"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/internal/par"
)

func init() {
	// (count, 0 for all cores)
	register("runtime.set_threads", func(c *Call) (any, error) {
		return nil, par.SetThreads(c.Arg(0).Int())
	})
	register("runtime.threads", func(*Call) (any, error) {
		return par.Workers(context.Background()), nil
	})
	// () → bytes held off the Go heap
	register("runtime.memory", func(*Call) (any, error) {
		return mem.InUse(), nil
	})
	// (column) → where Go sees the values of each chunk, which shows that nothing was copied
	register("runtime.addresses", func(c *Call) (any, error) {
		var addresses []int
		for _, chunk := range c.Arg(0).Column().Chunks() {
			addresses = append(addresses, addressOf(column.Buffer(chunk, 1)))
		}
		return addresses, nil
	})
	// (n) → [n zero bytes, where Go made them], which shows the same for results
	register("runtime.zeros", func(c *Call) (any, error) {
		n := c.Arg(0).Int()
		zeros := mem.Make[byte](mem.Of(c.Context(n)), n)
		return []any{column.Of(zeros), addressOf(zeros)}, nil
	})
}

func addressOf(data []byte) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }
