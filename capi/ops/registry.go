// Package ops lists the operations of the C ABI, one file a subject.
//
// An operation reads its arguments, calls the library and returns the result:
//
//	register("link.forward_each", func(c *Call) (any, error) {
//		l, rows := ObjectOf[*link.Link](c.Arg(0)), c.Arg(1).Column()
//		return l.ForwardEach(c.Context(rows.Len()), rows)
//	})
//
// A result is nil, a bool, int, int64, uint32, uint64, float64, string, []byte,
// []int, []int64, []string, an arrow.Array, an Object, or a []any or
// map[string]any of these; or a pointer to a field of Reused. Arguments are
// borrowed, so neither a result nor an object may keep pointing into one.
package ops

import "slices"

type operation struct {
	name string
	run  func(*Call) (any, error)
}

var operations []operation

// register adds an operation. Call it from init only.
func register(name string, run func(*Call) (any, error)) {
	if Find(name) >= 0 {
		panic("ops: " + name + " is registered twice")
	}
	operations = append(operations, operation{name, run})
}

// Find returns the number of the named operation, or -1.
func Find(name string) int {
	return slices.IndexFunc(operations, func(op operation) bool { return op.name == name })
}

// Object marks a result that crosses as a handle. The handle keeps everything
// that the call allocated in its context's arena, and on release closes Value
// if that is an io.Closer.
type Object struct{ Value any }

// object wraps what a constructor returns.
func object[T any](value T, err error) (any, error) { return Object{value}, err }
