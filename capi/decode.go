package main

// #include "glue.h"
import "C"

import (
	"unsafe"

	"macrame/capi/ops"
	"macrame/internal/fault"
)

// maxDepth bounds how deep lists nest in an argument.
const maxDepth = 16

// decodeValues appends the Go form of values, which borrows their memory.
func decodeValues(out []ops.Value, values []C.macrame_value, depth int) []ops.Value {
	if depth > maxDepth {
		panic(fault.New(fault.Limit, "an argument nests lists more than %d deep", maxDepth))
	}
	for i := range values {
		out = append(out, ops.Value{})
		decodeValue(&out[len(out)-1], &values[i], depth)
	}
	return out
}

// decodeValue fills out in place, which single calls notice.
func decodeValue(out *ops.Value, value *C.macrame_value, depth int) {
	switch value.kind {
	case C.MACRAME_NULL:
	case C.MACRAME_BOOL:
		out.Kind, out.Bits = ops.KindBool, *payload[uint64](value)
	case C.MACRAME_INT:
		out.Kind, out.Bits = ops.KindInt, *payload[uint64](value)
	case C.MACRAME_UINT:
		out.Kind, out.Bits = ops.KindUint, *payload[uint64](value)
	case C.MACRAME_FLOAT:
		out.Kind, out.Bits = ops.KindFloat, *payload[uint64](value)
	case C.MACRAME_TEXT:
		out.Kind, out.Data = ops.KindText, unsafe.Slice(*payload[*byte](value), value.size)
	case C.MACRAME_BYTES:
		out.Kind, out.Data = ops.KindBytes, unsafe.Slice(*payload[*byte](value), value.size)
	case C.MACRAME_LIST:
		items := unsafe.Slice(*payload[*C.macrame_value](value), value.size)
		out.Kind, out.Ref = ops.KindList, decodeValues(make([]ops.Value, 0, len(items)), items, depth+1)
	case C.MACRAME_COLUMN:
		column := *payload[*C.macrame_column](value)
		out.Kind, out.Ref = ops.KindColumn, importColumn(column.schema, unsafe.Slice(column.chunks, value.size))
	case C.MACRAME_HANDLE:
		out.Kind, out.Ref = ops.KindObject, objectOf(*payload[*C.ticket](value))
	default:
		panic(fault.New(fault.InvalidType, "an argument has the unknown kind %d", value.kind))
	}
}

// payload views a value's union as one of its members.
func payload[T any](value *C.macrame_value) *T { return (*T)(unsafe.Pointer(&value.as)) }
