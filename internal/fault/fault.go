// Package fault defines the kinds of error that macrame reports.
//
// A kind names the Python exception that the error becomes, and its facts
// become that exception's attributes.
package fault

import "fmt"

// Kind classifies an error. It is an error itself, so that
// errors.Is(err, fault.DuplicateKey) tests for it.
type Kind string

// The kinds. Each is a class in python/macrame/errors.py, less its "Error".
const (
	InvalidValue       Kind = "InvalidValue"
	InvalidType        Kind = "InvalidType"
	OutOfRange         Kind = "OutOfRange"
	Overflow           Kind = "NumericOverflow"
	Limit              Kind = "Limit"
	OutOfMemory        Kind = "OutOfMemory"
	Format             Kind = "Format"
	File               Kind = "File"
	Closed             Kind = "Closed"
	Cancelled          Kind = "Cancelled"
	Internal           Kind = "Internal"
	DuplicateKey       Kind = "DuplicateKey"
	NodeNotFound       Kind = "NodeNotFound"
	EdgeNotFound       Kind = "EdgeNotFound"
	NegativeEdgeWeight Kind = "NegativeEdgeWeight"
	Convergence        Kind = "Convergence"
	Cycle              Kind = "Cycle"
	SubgraphTooLarge   Kind = "SubgraphTooLarge"
	BulkInterrupted    Kind = "BulkInterrupted"
	Busy               Kind = "Busy"
	ReadOnly           Kind = "ReadOnly"
)

func (k Kind) Error() string { return string(k) }

// Error is a failure with a kind, a message for people and facts for programs.
type Error struct {
	Kind    Kind
	Message string
	// Facts hold numbers, strings, byte slices, lists of them or Arrow arrays.
	// They outlive the failed call, so they must not point into an arena.
	Facts map[string]any
}

// New returns an error of the given kind. The message names the cause and,
// where there is one, the remedy.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// With records a fact and returns e.
func (e *Error) With(name string, value any) *Error {
	if e.Facts == nil {
		e.Facts = map[string]any{}
	}
	e.Facts[name] = value
	return e
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

// FromPanic turns a recovered value into an error. An *Error, which is how a
// failed allocation unwinds, passes through; anything else is a bug.
func FromPanic(recovered any) *Error {
	if e, ok := recovered.(*Error); ok {
		return e
	}
	return New(Internal, "internal error in macrame, please report it: %v", recovered)
}
