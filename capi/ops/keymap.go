package ops

import (
	"context"

	"macrame/internal/column"
	"macrame/link/gather"
	"macrame/link/keymap"
)

func init() {
	registerStored(keymap.StoredKind, keymap.FromParts)
	// (key columns, duplicates)
	register("keymap.build", func(c *Call) (any, error) {
		columns := Each(c.Arg(0), (*Value).Column)
		return object(keymap.Build(c.Context(columnWork(columns...)), columns, c.Arg(1).Duplicates()))
	})
	// (floats) → the int64 keys that they count as
	register("keymap.integers", func(c *Call) (any, error) {
		return keymap.Integers(c.Context(c.Arg(0).Column().Len()), c.Arg(0).Column())
	})
	// (map) → {rows, form, types, nbytes}
	register("keymap.describe", func(c *Call) (any, error) {
		m := ObjectOf[*keymap.KeyMap](c.Arg(0))
		return map[string]any{"rows": m.Rows(), "form": string(m.Form()), "types": m.Types(), "nbytes": m.Bytes()}, nil
	})
	// (map, key columns) → int64 rows, null for none
	register("keymap.lookup", func(c *Call) (any, error) {
		return probing(c, 0, func(ctx context.Context, rows gather.Rows) (any, error) { return gather.Numbers(ctx, rows) })
	})
	// (map, key columns, payload) → the payload's arrays, aligned with the keys
	register("keymap.take", func(c *Call) (any, error) {
		payload := c.Arg(2).Payload()
		work := gatherWork(payload, columnWork(Each(c.Arg(1), (*Value).Column)...))
		return probing(c, work, func(ctx context.Context, rows gather.Rows) (any, error) { return gathered(ctx, payload, rows) })
	})
	// (map, key columns, matched, with rows) → [the places whose key has a row, or has none; their rows or None]
	register("keymap.match", func(c *Call) (any, error) {
		return probing(c, 0, func(ctx context.Context, rows gather.Rows) (any, error) {
			if c.Arg(3).Bool() {
				places, found, err := gather.Present(ctx, rows)
				return []any{column.Of(places), column.Of(found)}, err
			}
			places, err := gather.Places(ctx, rows, c.Arg(2).Bool())
			return []any{column.Of(places), nil}, err
		})
	})
}

// probing calls use with the rows that the map in argument 0 has for the key
// columns in argument 1. work is that of use.
func probing(c *Call, work int, use func(context.Context, gather.Rows) (any, error)) (any, error) {
	m, columns := ObjectOf[*keymap.KeyMap](c.Arg(0)), Each(c.Arg(1), (*Value).Column)
	ctx := c.Context(work + columnWork(columns...) + m.Unbuilt())
	probe, err := m.Probe(ctx, columns)
	if err != nil {
		return nil, err
	}
	defer probe.Close()
	return use(ctx, probe.Rows())
}
