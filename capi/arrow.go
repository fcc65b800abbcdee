package main

// #include "glue.h"
import "C"

import (
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// Arrow's own cdata package is not used: it takes ownership of what it imports,
// and its release callbacks enter Go, which hangs a forked child.

// importColumn returns a column that borrows the chunks' buffers.
func importColumn(schema *C.struct_ArrowSchema, chunks []C.struct_ArrowArray) *arrow.Chunked {
	dtype := importType(schema)
	arrays := make([]arrow.Array, 0, len(chunks))
	for i := range chunks {
		if chunks[i].length > 0 {
			arrays = append(arrays, array.MakeFromData(importData(dtype, &chunks[i])))
		}
	}
	return arrow.NewChunked(dtype, arrays)
}

func importType(schema *C.struct_ArrowSchema) arrow.DataType {
	dtype, err := column.ParseFormat(C.GoString(schema.format))
	if err != nil {
		panic(err)
	}
	if schema.dictionary == nil {
		return dtype
	}
	return &arrow.DictionaryType{IndexType: dtype, ValueType: importType(schema.dictionary)}
}

func importData(dtype arrow.DataType, chunk *C.struct_ArrowArray) *array.Data {
	length, offset := int(chunk.length), int(chunk.offset)
	if dtype.ID() == arrow.NULL {
		return array.NewData(dtype, length, column.Wrap([][]byte{nil}), nil, length, 0)
	}
	buffers := importBuffers(dtype, unsafe.Slice(chunk.buffers, chunk.n_buffers), offset+length)
	nulls := int(chunk.null_count)
	if nulls == 0 || buffers[0] == nil {
		nulls, buffers[0] = 0, nil
	} else if nulls < 0 {
		nulls = length - bitutil.CountSetBits(buffers[0], offset, length)
	}
	if dictionary, ok := dtype.(*arrow.DictionaryType); ok {
		values := importData(dictionary.ValueType, chunk.dictionary)
		return array.NewDataWithDictionary(dtype, length, column.Wrap(buffers), nulls, offset, values)
	}
	return array.NewData(dtype, length, column.Wrap(buffers), nil, nulls, offset)
}

// importBuffers works out the sizes that the C interface leaves implicit, for
// an array whose last value is number end-1.
func importBuffers(dtype arrow.DataType, pointers []unsafe.Pointer, end int) [][]byte {
	buffer := func(i, size int) []byte {
		if pointers[i] == nil {
			return nil
		}
		return unsafe.Slice((*byte)(pointers[i]), size)
	}
	buffers := [][]byte{buffer(0, (end+7)/8)}
	switch dtype.ID() {
	case arrow.STRING, arrow.BINARY:
		offsets := buffer(1, 4*(end+1))
		return append(buffers, offsets, buffer(2, lastOffset[int32](offsets, end)))
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		offsets := buffer(1, 8*(end+1))
		return append(buffers, offsets, buffer(2, lastOffset[int64](offsets, end)))
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		buffers = append(buffers, buffer(1, arrow.ViewHeaderSizeBytes*end))
		last := len(pointers) - 1
		for i, size := range mem.Cast[int64](buffer(last, 8*(last-2))) {
			buffers = append(buffers, buffer(2+i, int(size)))
		}
		return buffers
	default:
		return append(buffers, buffer(1, (end*dtype.(arrow.FixedWidthDataType).BitWidth()+7)/8))
	}
}

func lastOffset[T int32 | int64](offsets []byte, end int) int {
	if end == 0 {
		return 0
	}
	return int(mem.Cast[T](offsets)[end])
}

// nothing stands in for the empty buffers of an export, which may not be null.
var nothing = make([]byte, 64)

// exportArray hands the array's buffers to C, which holds them until it calls
// the release callback. They must not be borrowed from an argument.
func exportArray(values arrow.Array, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray) {
	format, ok := column.Format(values.DataType())
	if !ok {
		panic(fault.New(fault.Internal, "an array of type %s cannot cross the C ABI", values.DataType()))
	}
	count := len(values.Data().Buffers())
	if values.DataType().ID() == arrow.NULL {
		count = 0
	}
	arena := mem.NewArena()
	owner := &claim{release: arena.Release}
	t, words := issue(owner, count)
	for i := range words {
		data := column.Buffer(values, i)
		if i > 0 && len(data) == 0 {
			data = nothing
		}
		mem.Hold(arena, data)
		words[i] = owner.pin(data)
	}
	C.glue_fill_array(out, t, C.int64_t(values.Len()), C.int64_t(values.NullN()), C.int64_t(values.Data().Offset()))
	C.glue_fill_schema(schema, C.CString(format))
}
