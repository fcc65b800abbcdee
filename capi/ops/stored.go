package ops

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// changing is a mutable object, whose parts are a copy of one consistent state
// in the context's arena.
type changing interface {
	CopyParts(ctx context.Context) (envelope.Parts, error)
}

var restorers = map[string]func(context.Context, envelope.Parts) (any, error){}

// registerStored says how to rebuild objects of a kind, which then save, load
// and pickle; if they are envelope.Flat, a forked child adopts them too.
// restore may keep the sections, which are read-only, and must validate them.
func registerStored[T any](kind string, restore func(context.Context, envelope.Parts) (T, error)) {
	restorers[kind] = func(ctx context.Context, parts envelope.Parts) (any, error) { return restore(ctx, parts) }
}

// Restore rebuilds an object from its parts.
func Restore(ctx context.Context, parts envelope.Parts) (any, error) {
	restore, ok := restorers[parts.Kind]
	if !ok {
		return nil, fault.New(fault.Format, "this release does not know a saved %q; upgrade macrame", parts.Kind)
	}
	return restore(ctx, parts)
}

func init() {
	// (object, attachment, path)
	register("stored.save", func(c *Call) (any, error) {
		ctx := c.Context(Unbounded)
		parts, err := partsOf(ctx, c)
		if err != nil {
			return nil, err
		}
		return nil, parts.Save(ctx, c.Arg(2).Path())
	})
	// (object, attachment) → bytes as a uint8 array
	register("stored.encode", func(c *Call) (any, error) {
		ctx := c.Context(Unbounded)
		parts, err := partsOf(ctx, c)
		if err != nil {
			return nil, err
		}
		data, err := parts.Encode(ctx)
		return column.Of(data), err
	})
	// (kind, path) → [object, attachment]
	register("stored.load", func(c *Call) (any, error) {
		ctx := c.Context(Unbounded)
		parts, err := envelope.Load(ctx, c.Arg(1).Path())
		if err != nil {
			return nil, err
		}
		return restoreAs(ctx, c.Arg(0).Text(), parts)
	})
	// (kind, bytes as a uint8 column) → [object, attachment]
	register("stored.decode", func(c *Call) (any, error) {
		ctx := c.Context(c.Arg(1).Column().Len())
		parts, err := envelope.Decode(ctx, mem.Clone(mem.Of(ctx), c.Arg(1).blob()))
		if err != nil {
			return nil, err
		}
		return restoreAs(ctx, c.Arg(0).Text(), parts)
	})
}

// blob returns the bytes of a uint8 column, borrowed.
func (v *Value) blob() []byte {
	data := v.Column()
	if data.DataType().ID() != arrow.UINT8 {
		panic(fault.New(fault.InvalidType, "expected a uint8 column, got %s", data.DataType()))
	}
	return column.Flatten[byte](nil, data)
}

func partsOf(ctx context.Context, c *Call) (parts envelope.Parts, err error) {
	switch object := ObjectOf[any](c.Arg(0)).(type) {
	case envelope.Flat:
		parts = object.Parts()
	case changing:
		parts, err = object.CopyParts(ctx)
	default:
		err = fault.New(fault.InvalidType, "a %T cannot be saved", object)
	}
	parts.Attachment = c.Arg(1).blob()
	return parts, err
}

func restoreAs(ctx context.Context, kind string, parts envelope.Parts) (any, error) {
	if parts.Kind != kind {
		return nil, parts.Expect(kind, 0, 0)
	}
	restored, err := Restore(ctx, parts)
	return []any{Object{restored}, column.Of(parts.Attachment)}, err
}
