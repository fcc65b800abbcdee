package document

import (
	"math"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/tinylib/msgp/msgp"

	"macrame/internal/column"
	"macrame/internal/fault"
)

// valued is an Arrow array of Ts.
type valued[T any] interface{ Value(row int) T }

// leafCell returns the cell of an array without children.
func leafCell(chunk arrow.Array) (cell, error) {
	write, err := valueCell(chunk)
	if err != nil || chunk.NullN() == 0 {
		return write, err
	}
	return func(w *writer, row int) bool { return chunk.IsValid(row) && write(w, row) }, nil
}

// valueCell is leafCell for the rows that are not null.
func valueCell(chunk arrow.Array) (cell, error) {
	switch values := chunk.(type) {
	case *array.Null:
		return func(*writer, int) bool { return false }, nil
	case *array.Dictionary:
		entry, err := leafCell(values.Dictionary())
		return func(w *writer, row int) bool { return entry(w, values.GetValueIndex(row)) }, err
	case *array.Timestamp:
		return timestampCell(values), nil
	case *array.Date32:
		return timeCell(Date, func(row int) int64 { return int64(values.Value(row)) }), nil
	case *array.Date64:
		return timeCell(Date, func(row int) int64 { return floorDivide(int64(values.Value(row)), secondsPerDay*1000) }), nil
	case *array.Float16:
		return func(w *writer, row int) bool {
			w.data = msgp.AppendFloat32(w.data, halfToFloat(values.Value(row).Uint16()))
			return true
		}, nil
	case valued[string]:
		return textCell(values), nil
	case valued[[]byte]:
		return plainCell(values, msgp.AppendBytes), nil
	case valued[bool]:
		return plainCell(values, msgp.AppendBool), nil
	case valued[float32]:
		return plainCell(values, msgp.AppendFloat32), nil
	case valued[float64]:
		return plainCell(values, msgp.AppendFloat64), nil
	case valued[int8]:
		return plainCell(values, msgp.AppendInt8), nil
	case valued[int16]:
		return plainCell(values, msgp.AppendInt16), nil
	case valued[int32]:
		return plainCell(values, msgp.AppendInt32), nil
	case valued[int64]:
		return plainCell(values, msgp.AppendInt64), nil
	case valued[uint8]:
		return plainCell(values, msgp.AppendUint8), nil
	case valued[uint16]:
		return plainCell(values, msgp.AppendUint16), nil
	case valued[uint32]:
		return plainCell(values, msgp.AppendUint32), nil
	case valued[uint64]:
		return plainCell(values, msgp.AppendUint64), nil
	}
	return nil, fault.New(fault.InvalidType, "a document cannot hold values of type %s; cast them to numbers or strings", chunk.DataType())
}

func plainCell[T any](values valued[T], encode func([]byte, T) []byte) cell {
	return func(w *writer, row int) bool {
		w.data = encode(w.data, values.Value(row))
		return true
	}
}

func textCell(values valued[string]) cell {
	return func(w *writer, row int) bool {
		text := values.Value(row)
		if !utf8.ValidString(text) {
			w.fail(notUnicode([]byte(text)))
		}
		w.data = msgp.AppendString(w.data, text)
		return true
	}
}

func timestampCell(values *array.Timestamp) cell {
	dtype, ticks := values.DataType().(*arrow.TimestampType), column.Values[int64](values)
	kind := Instant
	if dtype.TimeZone == "" {
		kind = LocalTime
	}
	if dtype.Unit == arrow.Nanosecond {
		return timeCell(kind, func(row int) int64 { return floorDivide(ticks[row], 1000) })
	}
	micros := dtype.Unit.Multiplier().Microseconds()
	most := math.MaxInt64 / micros // far past the year 9999, so clamping hides no error
	return timeCell(kind, func(row int) int64 { return min(max(ticks[row], -most), most) * micros })
}

func timeCell(kind Kind, at func(row int) int64) cell {
	return func(w *writer, row int) bool {
		v := Value{Kind: kind, Bits: uint64(at(row))}
		if err := v.checkYear(); err != nil {
			w.fail(err)
		}
		w.data = appendTime(w.data, v)
		return true
	}
}

func floorDivide(n, by int64) int64 {
	if n%by < 0 {
		return n/by - 1
	}
	return n / by
}

// halfToFloat widens an IEEE half. Arrow's own conversion misreads subnormals.
func halfToFloat(half uint16) float32 {
	sign, magnitude := uint32(half>>15)<<31, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | magnitude | 0x7f800000)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112
}
