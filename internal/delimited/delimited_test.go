package delimited

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/require"

	"macrame/internal/column"
	"macrame/internal/fault"
)

func ExampleTidy() {
	text := "a , \"b, c\"\r\n# a note\r,\n\n\"d\ne\",f,,\ng,h"
	tidy, lines, _ := Tidy(context.Background(), []byte(text), Shape{Separator: ',', Width: 2, FirstLine: 1, Remarks: true})
	fmt.Printf("%q %v\n", tidy, lines)
	// Output: "a,\"b, c\"\n\"d\ne\",f\ng,h\n" [1 5 7]
}

// Tidy text is regular CSV, has a line number for each row, and is tidy already.
func FuzzTidy(f *testing.F) {
	for _, text := range []string{"a,b\n", " 1 \t 2\r3 4", "\"a\"\"\" , b\n# c,d\n", "a,\"b", ",\n\"\",\"\""} {
		f.Add(text, true)
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, blanks bool) {
		shape := Shape{Separator: ',', Width: 2, FirstLine: 1}
		if blanks {
			shape.Separator = Blanks
		}
		head := Head([]byte(text), shape.Separator, "", len(text))
		tidy, lines, err := Tidy(t.Context(), []byte(text), shape)
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		require.GreaterOrEqual(t, len(head), len(lines))

		reader := csv.NewReader(bytes.NewReader(tidy))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = rune(shape.Separator), 2, true
		rows, err := reader.ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, len(lines))

		again, _, err := Tidy(t.Context(), tidy, shape)
		require.NoError(t, err)
		require.Equal(t, string(tidy), string(again))
	})
}

func columnOf(values ...string) *arrow.Chunked {
	b := array.NewStringBuilder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return column.Chunked(b.NewArray())
}

// A text is an integer exactly if strconv writes that integer as the text.
func FuzzIntegers(f *testing.F) {
	for text := range strings.SplitSeq("|0|-0|00|07|+7|-|1:|1/|1\xb1|12345678|123456789|-9223372036854775808|-9223372036854775809|18446744073709551615|18446744073709551616", "|") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		signed, _ := strconv.ParseInt(text, 10, 64)
		unsigned, _ := strconv.ParseUint(text, 10, 64)
		isInteger := strconv.FormatInt(signed, 10) == text || strconv.FormatUint(unsigned, 10) == text
		// The first is followed by enough bytes for the fast path, and the last is not.
		parsed, err := Integers(t.Context(), []*arrow.Chunked{columnOf(text, "12345678"), columnOf(text)})
		require.NoError(t, err)
		require.Equal(t, isInteger, parsed != nil)
		if isInteger {
			require.Equal(t, []string{text, text}, []string{parsed.ValueStr(0), parsed.ValueStr(2)})
		} else {
			parsed, _ = Integers(t.Context(), []*arrow.Chunked{columnOf(text, "12345678")})
			require.Nil(t, parsed)
		}
	})
}

func TestUntidy(t *testing.T) {
	for value, want := range map[string]bool{"a b": false, "#tag": false, "": false, " a": true, "a\t": true, "a\nb": true, "# a": true, "é": false, "a\xe9": true} {
		got, err := Untidy(t.Context(), columnOf("x", value), ',')
		require.NoError(t, err)
		require.Equal(t, want, got, "%q", value)
	}
}
