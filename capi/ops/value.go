package ops

import (
	"math"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
)

// Kind says what a Value holds.
type Kind uint8

// The kinds of argument.
const (
	KindNull Kind = iota
	KindBool
	KindInt
	KindUint
	KindFloat
	KindText
	KindBytes
	KindList
	KindColumn
	KindObject
)

func (k Kind) String() string {
	return [...]string{
		"None", "a boolean", "an integer", "an integer", "a float", "a string", "bytes", "a list", "a column", "a macrame object",
	}[k]
}

// Value is one argument. Asking it for the wrong kind ends the call with a
// fault.InvalidType error, so operations need no checks of their own.
type Value struct {
	Kind Kind
	Bits uint64 // a number or a boolean
	Data []byte // text or bytes, borrowed until the call ends
	Ref  any    // a list, a column or an object
}

func (v *Value) expect(kind Kind) {
	if v.Kind != kind {
		panic(fault.New(fault.InvalidType, "expected %s, got %s", kind, v.Kind))
	}
}

// IsNull reports whether the argument is None.
func (v *Value) IsNull() bool { return v.Kind == KindNull }

// Bool returns a boolean.
func (v *Value) Bool() bool {
	v.expect(KindBool)
	return v.Bits != 0
}

// Int returns an integer that fits 64 signed bits.
func (v *Value) Int() int {
	if v.Kind != KindUint {
		v.expect(KindInt)
	} else if v.Bits > math.MaxInt64 {
		panic(fault.New(fault.Overflow, "%d does not fit a signed 64-bit integer", v.Bits))
	}
	return int(v.Bits)
}

// Float returns a float, or an integer as one.
func (v *Value) Float() float64 {
	switch v.Kind {
	case KindInt:
		return float64(int64(v.Bits))
	case KindUint:
		return float64(v.Bits)
	default:
		v.expect(KindFloat)
		return math.Float64frombits(v.Bits)
	}
}

// Text returns a copy of a string.
func (v *Value) Text() string {
	v.expect(KindText)
	return string(v.Data)
}

// borrowedText is Text without the copy.
func (v *Value) borrowedText() string {
	v.expect(KindText)
	return unsafe.String(unsafe.SliceData(v.Data), len(v.Data))
}

// Bytes returns bytes, borrowed.
func (v *Value) Bytes() []byte {
	v.expect(KindBytes)
	return v.Data
}

// Path returns a file name, which crosses as bytes since it need not be UTF-8.
func (v *Value) Path() string { return string(v.Bytes()) }

// List returns the items of a list.
func (v *Value) List() []Value {
	v.expect(KindList)
	return v.Ref.([]Value)
}

// Column returns a column, borrowed. None of its chunks is empty, so an empty
// column has none.
func (v *Value) Column() *arrow.Chunked {
	v.expect(KindColumn)
	return v.Ref.(*arrow.Chunked)
}

// Each converts every item of a list, as in Each(c.Arg(0), (*Value).Column).
func Each[T any](list *Value, convert func(*Value) T) []T {
	items := list.List()
	out := make([]T, len(items))
	for i := range items {
		out[i] = convert(&items[i])
	}
	return out
}

// textsOrNil returns a list of strings, and keeps None apart from an empty one.
func (v *Value) textsOrNil() []string {
	if v.IsNull() {
		return nil
	}
	return Each(v, (*Value).Text)
}

// ObjectOf returns the object behind a handle.
func ObjectOf[T any](v *Value) T {
	v.expect(KindObject)
	object, ok := v.Ref.(T)
	if !ok {
		panic(fault.New(fault.InvalidType, "expected a %T, got a %T", object, v.Ref))
	}
	return object
}
