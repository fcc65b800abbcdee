package keymap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

var (
	int64s  = arrow.PrimitiveTypes.Int64
	texts   = arrow.BinaryTypes.String
	layouts = map[Kind][]arrow.DataType{
		KindInteger: {int64s, coded(int64s)},
		KindText:    {texts, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, coded(texts)},
	}
)

func coded(values arrow.DataType) arrow.DataType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: values}
}

// patterns give distinct keys for distinct i, ascending for the integers that have a form.
var patterns = []struct {
	name string
	key  func(i int) Key
	form Form
}{
	{"consecutive", func(i int) Key { return Int(int64(i) - 40) }, Identity},
	{"gaps", func(i int) Key { return Int(int64(5*i+i%3) - 99) }, Bitmap},
	{"at the bottom", func(i int) Key { return Int(math.MinInt64 + int64(2*i)) }, Bitmap},
	{"from the top", func(i int) Key { return Int(math.MaxInt64 - int64(i)) }, Direct},
	{"strides", func(i int) Key { return Int(int64(i-50) << 32) }, Sorted},
	{"scattered", func(i int) Key { return Int(int64(uint64(i) * 0x9e3779b97f4a7c15)) }, Hash},
	{"short", func(i int) Key { return Text(strings.TrimPrefix(fmt.Sprint(i), "0")) }, Hash},
	{"zero bytes", func(i int) Key { return Text(fmt.Sprint(i/20) + strings.Repeat("\x00", i%20)) }, Hash},
	{"prefixed", func(i int) Key { return Text(strings.Repeat("é", 4*(i%7)) + fmt.Sprint(i)) }, Hash},
}

func sequence(n int, key func(int) Key) []Key {
	keys := make([]Key, n)
	for i := range keys {
		keys[i] = key(i)
	}
	return keys
}

// draw returns n keys from the first few of a pattern, some of them null.
func draw(r *rand.Rand, n, among int, key func(int) Key, nulls float64) []Key {
	return sequence(n, func(int) Key {
		if r.Float64() < nulls {
			return Key{}
		}
		return key(r.IntN(among))
	})
}

// columnOf returns keys in any layout of their kind, as sliced chunks.
func columnOf(r *rand.Rand, kind Kind, keys []Key) *arrow.Chunked {
	dtype := layouts[kind][r.IntN(len(layouts[kind]))]
	var chunks []arrow.Array
	for longest := 1 + len(keys)<<1>>r.IntN(5); len(keys) > 0; {
		n, skip := min(r.IntN(longest+1), len(keys)), r.IntN(9)
		builder := array.NewBuilder(memory.DefaultAllocator, dtype)
		builder.AppendNulls(skip)
		for _, key := range keys[:n] {
			if key.Kind == KindNull {
				builder.AppendNull()
			} else if err := builder.AppendValueFromString(fmt.Sprint(key.Value())); err != nil {
				panic(err)
			}
		}
		chunks, keys = append(chunks, array.NewSlice(builder.NewArray(), int64(skip), int64(skip+n))), keys[n:]
	}
	return arrow.NewChunked(dtype, chunks)
}

func list(columns ...*arrow.Chunked) []*arrow.Chunked { return columns }
