package main

// #include "glue.h"
import "C"

import (
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/capi/ops"
	"macrame/internal/fault"
)

// overflowBytes is the least that a reply allocates once its own space is full.
const overflowBytes = 32 << 10

// encoder writes a Go result into a reply. What it has written so far is
// always a valid value, so macrame_finish can clean up after a panic.
type encoder struct {
	reply *C.macrame_reply
	call  *ops.Call
	spare []byte // the unused end of the latest overflow block
}

func (e *encoder) value(out *C.macrame_value, result any) {
	switch v := result.(type) {
	case nil:
		set(out, C.MACRAME_NULL, 0, 0)
	case bool:
		set(out, C.MACRAME_BOOL, 0, 0)
		if v {
			set(out, C.MACRAME_BOOL, 0, 1)
		}
	case int:
		setInt(out, v)
	case int64:
		setInt(out, v)
	case uint32:
		setInt(out, v)
	case uint64:
		set(out, C.MACRAME_UINT, 0, v)
	case float64:
		set(out, C.MACRAME_FLOAT, 0, math.Float64bits(v))
	case string:
		e.text(out, v)
	case []byte:
		e.bytes(out, C.MACRAME_BYTES, v)
	case []any:
		encodeList(e, out, v, e.value)
	case []int:
		encodeList(e, out, v, setInt)
	case []int64:
		encodeList(e, out, v, setInt)
	case []string:
		encodeList(e, out, v, e.text)
	case *int64:
		setInt(out, *v)
	case *[]int64:
		items := e.items(out, C.MACRAME_LIST, len(*v))
		for i, n := range *v {
			setInt(&items[i], n)
		}
	case *[]byte:
		e.bytes(out, C.MACRAME_BYTES, *v)
	case *ops.Texts:
		e.texts(out, v)
	case map[string]any:
		items := e.items(out, C.MACRAME_MAP, 2*len(v))
		for i, name := range slices.Sorted(maps.Keys(v)) {
			e.text(&items[2*i], name)
			e.value(&items[2*i+1], v[name])
		}
	case arrow.Array:
		e.array(out, v)
	case ops.Object:
		setPointer(out, C.MACRAME_HANDLE, 0, unsafe.Pointer(newHandle(v.Value, e.call.Keep())))
	default:
		panic(fault.New(fault.Internal, "a result of type %T cannot cross the C ABI", result))
	}
}

func encodeList[T any](e *encoder, out *C.macrame_value, values []T, encode func(*C.macrame_value, T)) {
	items := e.items(out, C.MACRAME_LIST, len(values))
	for i, v := range values {
		encode(&items[i], v)
	}
}

func (e *encoder) items(out *C.macrame_value, kind, n int) []C.macrame_value {
	items := reserve[C.macrame_value](e, n)
	setPointer(out, kind, n, unsafe.Pointer(unsafe.SliceData(items)))
	return items
}

func (e *encoder) text(out *C.macrame_value, text string) {
	e.bytes(out, C.MACRAME_TEXT, unsafe.Slice(unsafe.StringData(text), len(text)))
}

func (e *encoder) texts(out *C.macrame_value, texts *ops.Texts) {
	items, start := e.items(out, C.MACRAME_LIST, len(texts.Ends)), 0
	copied := reserve[byte](e, len(texts.Data))
	copy(copied, texts.Data)
	for i, end := range texts.Ends {
		setPointer(&items[i], C.MACRAME_TEXT, end-start, unsafe.Pointer(unsafe.SliceData(copied[start:])))
		start = end
	}
}

func (e *encoder) bytes(out *C.macrame_value, kind int, data []byte) {
	copied := reserve[byte](e, len(data))
	copy(copied, data)
	setPointer(out, kind, len(data), unsafe.Pointer(unsafe.SliceData(copied)))
}

func (e *encoder) array(out *C.macrame_value, values arrow.Array) {
	column := &reserve[C.macrame_column](e, 1)[0]
	column.schema = &reserve[C.struct_ArrowSchema](e, 1)[0]
	column.chunks = &reserve[C.struct_ArrowArray](e, 1)[0]
	setPointer(out, C.MACRAME_COLUMN, 1, unsafe.Pointer(column))
	exportArray(values, column.schema, column.chunks)
}

// reserve returns n zeroed values in memory that macrame_finish frees.
func reserve[T any](e *encoder, n int) []T {
	var element T
	size := max((n*int(unsafe.Sizeof(element))+7)&^7, 8)
	own := unsafe.Slice((*byte)(unsafe.Pointer(&e.reply.space)), unsafe.Sizeof(e.reply.space))[e.reply.used:]
	if size <= len(own) {
		e.reply.used += C.int64_t(size)
		clear(own[:size])
		return unsafe.Slice((*T)(unsafe.Pointer(&own[0])), n)
	}
	if size > len(e.spare) {
		capacity := max(size, overflowBytes)
		block := C.calloc(1, C.size_t(capacity+8))
		if block == nil {
			panic(errNoMemory())
		}
		*(*C.uintptr_t)(block) = e.reply.overflow
		e.reply.overflow = C.uintptr_t(uintptr(block))
		e.spare = unsafe.Slice((*byte)(unsafe.Add(block, 8)), capacity)
	}
	values := unsafe.Slice((*T)(unsafe.Pointer(&e.spare[0])), n)
	e.spare = e.spare[size:]
	return values
}

func errNoMemory() *fault.Error {
	return fault.New(fault.OutOfMemory, "out of memory while returning a result")
}

func set(out *C.macrame_value, kind, size int, bits uint64) {
	out.kind, out.size = C.int64_t(kind), C.int64_t(size)
	*payload[uint64](out) = bits
}

func setInt[T int | int64 | uint32](out *C.macrame_value, v T) {
	set(out, C.MACRAME_INT, 0, uint64(v))
}

func setPointer(out *C.macrame_value, kind, size int, pointer unsafe.Pointer) {
	set(out, kind, size, uint64(uintptr(pointer)))
}
