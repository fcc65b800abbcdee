package ops

import (
	"context"
	"errors"
	"os"
	"syscall"

	"macrame/internal/fault"
)

// AsFault gives any error a kind.
func AsFault(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return &fault.Error{Kind: known.Kind, Message: err.Error(), Facts: known.Facts}
	}
	if errors.Is(err, context.Canceled) {
		return fault.New(fault.Cancelled, "the call was cancelled")
	}
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return fault.FromPanic(err)
	}
	failure := fault.New(fault.File, "%v", err).With("errno", int(errno))
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		failure = failure.With("path", failed.Path)
	}
	return failure
}
