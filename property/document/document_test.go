package document

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"

	"macrame/internal/column"
	"macrame/internal/fault"
)

func pack(t testing.TB, fields map[string]any) Document {
	data, err := msgp.AppendMapStrIntf(nil, fields)
	require.NoError(t, err)
	return data
}

// holding returns the document {"k": value} for an encoded value.
func holding(value ...byte) Document { return append(Document("\x81\xa1k"), value...) }

func ExampleDocument_At() {
	data, _ := msgp.AppendMapStrIntf(nil, map[string]any{"address": map[string]any{"city": "Lyon"}})
	city, found := Document(data).At([]byte("address.city"))
	fmt.Println(string(city.Bytes), found)
	// Output: Lyon true
}

func TestValidateRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		doc  Document
		kind fault.Kind
	}{
		"a list":          {Document("\x90"), fault.InvalidType},
		"an integer key":  {Document("\x81\x01\x01"), fault.InvalidType},
		"a cut":           {holding(0xcb, 1), fault.InvalidValue},
		"a huge count":    {holding(0xdd, 0xff, 0xff, 0xff, 0xff), fault.InvalidValue},
		"a trailing byte": {holding(1, 1), fault.InvalidValue},
		"bad UTF-8":       {holding(0xa1, 0xff), fault.InvalidValue},
		"msgp's own time": {holding(msgp.AppendTime(nil, time.Unix(5, 0))...), fault.InvalidValue},
		"a nanosecond":    {holding(msgp.AppendTimeExt(nil, time.Unix(5, 1))...), fault.InvalidValue},
		"the year 10000":  {holding(appendTime(nil, Value{Kind: Date, Bits: lastDay + 1})...), fault.InvalidValue},
		"too deep":        {holding(append(bytes.Repeat([]byte{0x91}, MaxDepth), 1)...), fault.Limit},
		"too large":       {holding(msgp.AppendBytes(nil, make([]byte, MaxBytes))...), fault.Limit},
	} {
		assert.ErrorIs(t, c.doc.Validate(), c.kind, name)
	}
	assert.NoError(t, holding(append(bytes.Repeat([]byte{0x91}, MaxDepth-1), 1)...).Validate())
}

func TestAWholeKeyGoesBeforeANestedOne(t *testing.T) {
	doc := pack(t, map[string]any{"a": map[string]any{"b": 1, "c.d": 2}, "a.b": 3, "n": 4})
	for path, expected := range map[string]int64{"a.b": 3, "a.c.d": 2, "n": 4} {
		value, _ := doc.At([]byte(path))
		assert.Equal(t, IntValue(expected), value, path)
	}
	for _, path := range []string{"", "a.", "a.c", "n.x", "b"} {
		_, found := doc.At([]byte(path))
		assert.False(t, found, path)
	}
}

func TestNumbersOrderExactly(t *testing.T) {
	type number struct {
		value Value
		exact *big.Float
	}
	var numbers []number
	for _, near := range []int64{0, 1 << 53, -1 << 53, 1 << 62, math.MaxInt64 - 1025, math.MinInt64 + 1025} {
		for _, step := range []int64{-1025, -1024, -1, 0, 1, 513, 1025} {
			n := near + step
			numbers = append(numbers, number{IntValue(n), new(big.Float).SetInt64(n)}, number{FloatValue(float64(n)), big.NewFloat(float64(n))})
			numbers = append(numbers, number{Value{Kind: Uint, Bits: uint64(n) | 1<<63}, new(big.Float).SetUint64(uint64(n) | 1<<63)})
		}
	}
	for _, x := range []float64{math.Copysign(0, -1), 0.5, -0.5, 1 << 64, math.Inf(1), math.Inf(-1), -math.SmallestNonzeroFloat64} {
		numbers = append(numbers, number{FloatValue(x), big.NewFloat(x)})
	}
	for _, a := range numbers {
		for _, b := range numbers {
			keyA, _ := a.value.Key()
			keyB, _ := b.value.Key()
			if keyA.Compare(&keyB) != a.exact.Cmp(b.exact) {
				t.Fatalf("%v and %v compare as %d", a.exact, b.exact, keyA.Compare(&keyB))
			}
		}
	}
}

func TestDocumentsThatShareNoKeysMakeNoTable(t *testing.T) {
	for keys, rows := range map[int]int{maxLanes + 1: 1, 5000: 100_000} {
		fields := map[string]any{}
		for key := range keys {
			fields[fmt.Sprint(key)] = true
		}
		documents := map[int]Document{0: pack(t, fields)}
		source := Source{Rows: rows, Bytes: len(documents[0]), At: func(row int) Document { return documents[row] }}
		_, err := Decode(t.Context(), source, nil)
		assert.ErrorIs(t, err, fault.Limit)
		_, err = Decode(t.Context(), source, []string{"7"})
		assert.NoError(t, err)
	}
}

// FuzzDocument checks that whatever validates can be searched, and goes through
// columns into a document that gives the same columns again.
func FuzzDocument(f *testing.F) {
	f.Add([]byte(pack(f, map[string]any{"k": []any{1, 2.5, "x", nil, true, []byte{0}, map[string]any{"k": uint64(1 << 63)}}})))
	f.Add([]byte(pack(f, map[string]any{"k": map[string]any{"k": -1, "e": map[string]any{}}, "l": []any{}})))
	f.Add([]byte(pack(f, map[string]any{"k": 0.1, "l": "text", "m": 5})))
	for _, kind := range []Kind{Instant, LocalTime, Date} {
		f.Add([]byte(holding(appendTime(nil, Value{Kind: kind, Bits: 12345})...)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if Document(data).Validate() != nil {
			return
		}
		if len(data) > 0 { // the shortcut for simple documents accepts nothing more
			top, items, _ := Read(data)
			rest, err := validateItems(top, items, 1)
			require.True(t, err == nil && len(rest) == 0)
		}
		value, _ := Document(data).At([]byte("k.k"))
		_, _ = value.Key()
		through := func(d Document) Document {
			columns, err := Decode(t.Context(), Source{Rows: 1, Bytes: len(d), At: func(int) Document { return d }}, nil)
			require.NoError(t, err)
			encoded, err := EncodeArray(t.Context(), columns, 1)
			require.NoError(t, err)
			values := column.ByteStringsOf(encoded)
			require.NoError(t, Document(values.At(0)).Validate())
			return values.At(0)
		}
		twice := through(through(data)) // by now the nulls are gone, and with them the order they gave
		require.Equal(t, len(twice), len(through(twice)))
	})
}
