package document

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/tinylib/msgp/msgp"

	"macrame/internal/fault"
)

// Kind says what a Value holds.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Int
	Uint // only above the largest Int
	Float
	Text
	Bytes
	Instant
	LocalTime
	Date
	List
	Map
	kinds
)

func (k Kind) String() string {
	return [...]string{
		"None", "a boolean", "an integer", "an integer", "a float", "a string", "bytes",
		"a datetime with a zone", "a datetime without a zone", "a date", "a list", "a dict",
	}[k]
}

// Value is one value of a document, or the header of a list or map.
type Value struct {
	Kind  Kind
	Bits  uint64 // a boolean, a number's bits, microseconds, days, or a count of items
	Bytes []byte // text or bytes, which alias the document
}

const (
	fixedMap, fixedString, float64Lead = 0x80, 0xa0, 0xcb

	fixedExtension8    = 0xd7
	localTimeExtension = 1
	dateExtension      = 2

	firstDay, lastDay = -719_162, 2_932_896 // 0001-01-01 and 9999-12-31
	secondsPerDay     = 86_400
	microsPerDay      = secondsPerDay * 1_000_000
)

// IntValue returns n as a Value.
func IntValue(n int64) Value { return Value{Kind: Int, Bits: uint64(n)} }

// FloatValue returns x as a Value.
func FloatValue(x float64) Value { return Value{Kind: Float, Bits: math.Float64bits(x)} }

// TextValue returns text as a Value.
func TextValue(text string) Value { return Value{Kind: Text, Bytes: []byte(text)} }

// Number returns an integer or a float as the nearest float.
func (v Value) Number() (float64, bool) {
	switch v.Kind {
	case Int:
		return float64(int64(v.Bits)), true
	case Uint:
		return float64(v.Bits), true
	default:
		return math.Float64frombits(v.Bits), v.Kind == Float
	}
}

// items returns how many values follow the header of a list or map.
func (v Value) items() int {
	if v.Kind == Map {
		return 2 * int(v.Bits)
	}
	return int(v.Bits)
}

// Read returns the first value of data and what follows it. The items of a
// list or map follow its header.
func Read(data []byte) (v Value, rest []byte, err error) {
	if len(data) >= 9 && data[0] == float64Lead {
		return Value{Kind: Float, Bits: binary.BigEndian.Uint64(data[1:])}, data[9:], nil
	}
	var count uint32
	switch msgp.NextType(data) {
	case msgp.NilType:
		rest = data[1:]
	case msgp.BoolType:
		var yes bool
		yes, rest, err = msgp.ReadBoolBytes(data)
		if v.Kind = Bool; yes {
			v.Bits = 1
		}
	case msgp.IntType:
		var n int64
		n, rest, err = msgp.ReadInt64Bytes(data)
		v = IntValue(n)
	case msgp.UintType:
		v.Bits, rest, err = msgp.ReadUint64Bytes(data)
		if v.Kind = Int; v.Bits > math.MaxInt64 {
			v.Kind = Uint
		}
	case msgp.Float32Type, msgp.Float64Type:
		var x float64
		x, rest, err = msgp.ReadFloat64Bytes(data)
		v = FloatValue(x)
	case msgp.StrType:
		v.Kind = Text
		v.Bytes, rest, err = msgp.ReadStringZC(data)
	case msgp.BinType:
		v.Kind = Bytes
		v.Bytes, rest, err = msgp.ReadBytesZC(data)
	case msgp.ArrayType:
		count, rest, err = msgp.ReadArrayHeaderBytes(data)
		v = Value{Kind: List, Bits: uint64(count)}
	case msgp.MapType:
		count, rest, err = msgp.ReadMapHeaderBytes(data)
		v = Value{Kind: Map, Bits: uint64(count)}
	default:
		return readTime(data)
	}
	if err != nil {
		return Value{}, nil, malformed()
	}
	return v, rest, nil
}

// readKey returns the first key of a valid map's fields, and what follows it.
func readKey(data []byte) (key, rest []byte) {
	if data[0]&0xe0 == fixedString {
		end := 1 + int(data[0]&0x1f)
		return data[1:end], data[end:]
	}
	key, rest, _ = msgp.ReadStringZC(data)
	return key, rest
}

func readTime(data []byte) (Value, []byte, error) {
	if len(data) >= 10 && data[0] == fixedExtension8 && (data[1] == localTimeExtension || data[1] == dateExtension) {
		v := Value{Kind: LocalTime, Bits: binary.BigEndian.Uint64(data[2:])}
		if data[1] == dateExtension {
			v.Kind = Date
		}
		return v, data[10:], v.checkYear()
	}
	// msgp also reads a time extension of its own, which no other codec knows.
	const extension8, timestamp = 0xc7, 0xff
	isTimestamp := len(data) > 2 && (data[0] == extension8 && data[2] == timestamp || data[0] > 0xd3 && data[1] == timestamp)
	if !isTimestamp || msgp.NextType(data) == msgp.InvalidType {
		return Value{}, nil, malformed()
	}
	t, rest, err := msgp.ReadTimeBytes(data)
	switch {
	case err != nil:
		return Value{}, nil, malformed()
	case t.Unix() < firstDay*secondsPerDay || t.Unix() >= (lastDay+1)*secondsPerDay:
		return Value{}, nil, badYear()
	case t.Nanosecond()%1000 != 0:
		return Value{}, nil, fault.New(fault.InvalidValue, "the time %s is finer than a microsecond; round it", t.UTC())
	}
	return Value{Kind: Instant, Bits: uint64(t.UnixMicro())}, rest, nil
}

func (v Value) checkYear() error {
	perDay := int64(microsPerDay)
	if v.Kind == Date {
		perDay = 1
	}
	if at := int64(v.Bits); at < firstDay*perDay || at >= (lastDay+1)*perDay {
		return badYear()
	}
	return nil
}

// appendTime encodes an Instant, a LocalTime or a Date.
func appendTime(data []byte, v Value) []byte {
	switch v.Kind {
	case Instant:
		return msgp.AppendTimeExt(data, time.UnixMicro(int64(v.Bits)))
	case LocalTime:
		data = append(data, fixedExtension8, localTimeExtension)
	default:
		data = append(data, fixedExtension8, dateExtension)
	}
	return binary.BigEndian.AppendUint64(data, v.Bits)
}

func malformed() error {
	return fault.New(fault.InvalidValue, "the document is not MessagePack, or uses an unknown extension")
}

func badYear() error {
	return fault.New(fault.InvalidValue, "a time in a document must lie in the years 1 to 9999")
}
