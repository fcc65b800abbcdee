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
		out = append(out, decodeValue(&values[i], depth))
	}
	return out
}

func decodeValue(value *C.macrame_value, depth int) ops.Value {
	switch value.kind {
	case C.MACRAME_NULL:
		return ops.Value{}
	case C.MACRAME_BOOL:
		return ops.Value{Kind: ops.KindBool, Bits: *payload[uint64](value)}
	case C.MACRAME_INT:
		return ops.Value{Kind: ops.KindInt, Bits: *payload[uint64](value)}
	case C.MACRAME_UINT:
		return ops.Value{Kind: ops.KindUint, Bits: *payload[uint64](value)}
	case C.MACRAME_FLOAT:
		return ops.Value{Kind: ops.KindFloat, Bits: *payload[uint64](value)}
	case C.MACRAME_TEXT:
		return ops.Value{Kind: ops.KindText, Data: unsafe.Slice(*payload[*byte](value), value.size)}
	case C.MACRAME_BYTES:
		return ops.Value{Kind: ops.KindBytes, Data: unsafe.Slice(*payload[*byte](value), value.size)}
	case C.MACRAME_LIST:
		items := unsafe.Slice(*payload[*C.macrame_value](value), value.size)
		return ops.Value{Kind: ops.KindList, Ref: decodeValues(make([]ops.Value, 0, len(items)), items, depth+1)}
	case C.MACRAME_COLUMN:
		column := *payload[*C.macrame_column](value)
		return ops.Value{Kind: ops.KindColumn, Ref: importColumn(column.schema, unsafe.Slice(column.chunks, value.size))}
	case C.MACRAME_HANDLE:
		return ops.Value{Kind: ops.KindObject, Ref: objectOf(*payload[*C.ticket](value))}
	}
	panic(fault.New(fault.InvalidType, "an argument has the unknown kind %d", value.kind))
}

// payload views a value's union as one of its members.
func payload[T any](value *C.macrame_value) *T { return (*T)(unsafe.Pointer(&value.as)) }
