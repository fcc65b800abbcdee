package ops

import (
	"macrame/internal/column"
	"macrame/subgraph"
	"macrame/subgraph/layout"
)

func init() {
	register("subgraph.layout", func(c *Call) (any, error) {
		g, seed := ObjectOf[*subgraph.Graph](c.Arg(0)), c.Arg(1).Int()
		x, y, err := layout.Force(c.Context(Unbounded), g, uint64(seed))
		return []any{column.Of(x), column.Of(y)}, err
	})
}
