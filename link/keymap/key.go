package keymap

import (
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
)

// Kind is a family of keys that can equal each other.
type Kind uint8

// The kinds of key. Dates and timestamps are one kind: a date is its midnight,
// and a time without a zone is in UTC.
const (
	KindNull Kind = iota
	KindInteger
	KindText
	KindBinary
	KindTime
)

// Day is the tick of a date.
const Day = 24 * time.Hour

// Key is one key or node id. The zero value is null, which matches nothing.
type Key struct {
	Kind Kind
	// Unsigned marks an integer above math.MaxInt64, whose bits Number holds.
	Unsigned bool
	Number   int64         // an integer, or ticks since 1970
	Tick     time.Duration // the unit of a time
	Data     string        // text or binary
}

// Int returns an integer key.
func Int(value int64) Key { return Key{Kind: KindInteger, Number: value} }

// Uint returns an integer key.
func Uint(value uint64) Key {
	return Key{Kind: KindInteger, Number: int64(value), Unsigned: value > math.MaxInt64}
}

// Text returns a string key.
func Text(value string) Key { return Key{Kind: KindText, Data: value} }

// Binary returns a key of bytes.
func Binary(value []byte) Key { return Key{Kind: KindBinary, Data: string(value)} }

// Time returns a date or a timestamp. The tick is Day or an Arrow time unit.
func Time(ticks int64, tick time.Duration) Key { return Key{Kind: KindTime, Number: ticks, Tick: tick} }

// Value returns the key as nil, an int64, a uint64, a string or bytes, which
// suits the facts of an error. A time is ISO 8601 text.
func (k Key) Value() any {
	switch {
	case k.Kind == KindNull:
		return nil
	case k.Kind == KindText:
		return k.Data
	case k.Kind == KindBinary:
		return []byte(k.Data)
	case k.Kind == KindTime:
		return k.String()
	case k.Unsigned:
		return uint64(k.Number)
	}
	return k.Number
}

// String returns the key for a message: text is quoted, and cut if it is long.
func (k Key) String() string {
	const longest = 200
	switch {
	case k.Kind == KindNull:
		return "null"
	case k.Unsigned:
		return strconv.FormatUint(uint64(k.Number), 10)
	case k.Kind == KindInteger:
		return strconv.FormatInt(k.Number, 10)
	case k.Kind != KindTime && len(k.Data) > longest:
		return strconv.Quote(k.Data[:longest]) + "…"
	case k.Kind != KindTime:
		return strconv.Quote(k.Data)
	case k.Tick <= 0 || k.Tick > time.Second:
		return time.Unix(k.Number*int64(k.Tick/time.Second), 0).UTC().Format(time.DateOnly)
	}
	perSecond := int64(time.Second / k.Tick)
	return time.Unix(k.Number/perSecond, k.Number%perSecond*int64(k.Tick)).UTC().Format(time.RFC3339Nano)
}

// scale says what a 64-bit word means. Keys compare as words of one scale.
type scale struct {
	kind     Kind
	unsigned bool
	tick     time.Duration
}

const signBit = 1 << 63

func scaleOf(dtype arrow.DataType) (scale, error) {
	switch id := dtype.ID(); id {
	case arrow.NULL:
		return scale{}, nil
	case arrow.DICTIONARY:
		return scaleOf(valueType(dtype))
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		return scale{kind: KindText}, nil
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return scale{kind: KindBinary}, nil
	case arrow.DATE32:
		return scale{kind: KindTime, tick: Day}, nil
	case arrow.DATE64:
		return scale{kind: KindTime, tick: time.Millisecond}, nil
	case arrow.TIMESTAMP:
		return scale{kind: KindTime, tick: dtype.(*arrow.TimestampType).Unit.Multiplier()}, nil
	default:
		if arrow.IsInteger(id) || id == arrow.FLOAT32 || id == arrow.FLOAT64 {
			return scale{kind: KindInteger, unsigned: id == arrow.UINT64}, nil
		}
	}
	return scale{}, fault.New(fault.InvalidType, "a column of type %s cannot hold keys or ids; cast it to integers, strings, binary, dates or timestamps", dtype)
}

// valueType sees through dictionaries.
func valueType(dtype arrow.DataType) arrow.DataType {
	if coded, ok := dtype.(*arrow.DictionaryType); ok {
		return valueType(coded.ValueType)
	}
	return dtype
}

func (s scale) isBytes() bool { return s.kind == KindText || s.kind == KindBinary }

// flip is what to XOR words with for them to order as unsigned numbers.
func (s scale) flip() uint64 {
	if s.unsigned {
		return 0
	}
	return signBit
}

// convert returns a word of another scale of the same kind in this one, and
// whether this one has that value.
func (s scale) convert(word uint64, from scale) (uint64, bool) {
	value := int64(word)
	switch {
	case from.tick > s.tick:
		factor := int64(from.tick / s.tick)
		return uint64(value * factor), value*factor/factor == value
	case from.tick < s.tick:
		factor := int64(s.tick / from.tick)
		return uint64(value / factor), value%factor == 0
	}
	return word, s.unsigned == from.unsigned || value >= 0
}

// key returns the key that a word of a numeric scale stands for.
func (s scale) key(word uint64) Key {
	if s.unsigned {
		return Uint(word)
	}
	return Key{Kind: s.kind, Number: int64(word), Tick: s.tick}
}

// typeName spells a type as pyarrow does.
func typeName(dtype arrow.DataType) string {
	switch dtype = valueType(dtype); dtype.ID() {
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		return "string"
	}
	return dtype.String()
}

func neverEqual(a, b arrow.DataType) error {
	return fault.New(fault.InvalidType, "keys of type %s and keys of type %s are never equal; cast one side to the other's type", typeName(a), typeName(b)).
		With("types", []string{typeName(a), typeName(b)})
}
