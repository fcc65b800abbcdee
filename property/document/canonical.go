package document

import (
	"bytes"
	"math"
	"slices"

	"github.com/tinylib/msgp/msgp"
)

// Compare orders documents so that two are equal if they hold equal values:
// numbers compare by exact value, NaN equals itself, and the order of keys does
// not count. Bytes that are no document compare as they are.
func Compare(a, b Document) int {
	if bytes.Equal(a, b) {
		return 0
	}
	return bytes.Compare(a.canonical(), b.canonical())
}

func (d Document) canonical() []byte {
	if len(d.Trimmed()) == 0 || d.Validate() != nil {
		return d.Trimmed()
	}
	out, _ := appendCanonical(make([]byte, 0, len(d)), d)
	return out
}

// appendCanonical appends the first value of valid data, in the one encoding
// that it shares with its equals, and also returns what follows it.
func appendCanonical(out, data []byte) (_, rest []byte) {
	v, rest, _ := Read(data)
	switch v.Kind {
	case Int:
		return msgp.AppendInt64(out, int64(v.Bits)), rest
	case Float:
		return appendCanonicalFloat(out, math.Float64frombits(v.Bits)), rest
	case List:
		out = msgp.AppendArrayHeader(out, uint32(v.Bits))
		for range v.Bits {
			out, rest = appendCanonical(out, rest)
		}
		return out, rest
	case Map:
		fields := make([][]byte, v.Bits)
		for i := range fields {
			key, value := readKey(rest)
			fields[i], rest = appendCanonical(msgp.AppendStringFromBytes(nil, key), value)
		}
		slices.SortFunc(fields, bytes.Compare)
		return append(msgp.AppendMapHeader(out, uint32(v.Bits)), bytes.Join(fields, nil)...), rest
	default:
		return append(out, data[:len(data)-len(rest)]...), rest
	}
}

func appendCanonicalFloat(out []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return msgp.AppendFloat64(out, math.NaN())
	case x != math.Trunc(x) || x < math.MinInt64 || x >= 1<<64:
		return msgp.AppendFloat64(out, x)
	case x < 1<<63:
		return msgp.AppendInt64(out, int64(x))
	}
	return msgp.AppendUint64(out, uint64(x))
}
