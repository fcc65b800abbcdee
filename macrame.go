package macrame

import (
	"context"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// SetThreads sets how many threads later calls use; 0 means all usable cores.
// Answers do not depend on it.
func SetThreads(n int) error { return par.SetThreads(n) }

// OffHeap returns a context under which large results and objects are kept off
// the Go heap, and the function that frees them all. Nothing made under the
// context may be used after that. Without it, the garbage collector owns them.
func OffHeap(ctx context.Context) (context.Context, func()) {
	arena := mem.NewArena()
	return mem.With(ctx, arena), arena.Release
}

// Error is the type of the library's errors; errors.As reaches its facts.
type Error = fault.Error

// Kinds of error, for errors.Is.
const (
	ErrInvalidValue       = fault.InvalidValue
	ErrInvalidType        = fault.InvalidType
	ErrOutOfRange         = fault.OutOfRange
	ErrOverflow           = fault.Overflow
	ErrLimit              = fault.Limit
	ErrFormat             = fault.Format
	ErrFile               = fault.File
	ErrClosed             = fault.Closed
	ErrDuplicateKey       = fault.DuplicateKey
	ErrNodeNotFound       = fault.NodeNotFound
	ErrEdgeNotFound       = fault.EdgeNotFound
	ErrNegativeEdgeWeight = fault.NegativeEdgeWeight
	ErrConvergence        = fault.Convergence
	ErrCycle              = fault.Cycle
	ErrSubgraphTooLarge   = fault.SubgraphTooLarge
	ErrBulkInterrupted    = fault.BulkInterrupted
	ErrBusy               = fault.Busy
	ErrReadOnly           = fault.ReadOnly
)
