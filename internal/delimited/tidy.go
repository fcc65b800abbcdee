package delimited

import (
	"bytes"
	"context"
	"strings"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

// Shape says how a table is written.
type Shape struct {
	Separator byte
	Width     int    // cells in a row
	FirstLine int    // the number of the text's first line
	Comment   string // lines that start with it are dropped
	// Remarks drops the rows that start like a comment. One that could as well
	// be a row of the table is refused.
	Remarks bool
	// EmptyStrings makes "" a value, where otherwise it is an empty cell.
	EmptyStrings bool
}

// Tidy returns text with the same separator, exactly Width cells on each line,
// and no padding, comments or empty rows, and with it the line that each row
// came from. An error names the first line that is not a row of the table.
func Tidy(ctx context.Context, text []byte, shape Shape) (tidy []byte, lines []int64, err error) {
	arena := mem.Of(ctx)
	tidy = mem.Raw[byte](arena, len(text)+1)[:0]
	s := scanner{text: text, separator: shape.Separator, comment: []byte(shape.Comment), line: shape.FirstLine}
	var row Row
	for count := 0; s.at < len(text); count++ {
		if count%(1<<12) == 0 && ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		s.next(&row)
		filled := row.filled(shape.EmptyStrings)
		fits := filled <= shape.Width && shape.Width <= len(row.Cells)
		remark := row.Remark && shape.Remarks
		switch {
		case filled == 0, remark && (!fits || shape.Separator == Blanks):
			continue
		case remark:
			return nil, nil, refuse(text, &row, `could be a comment or an edge; pass comment="%c" or comment=False`, row.Cells[0][0])
		case row.BadQuote:
			return nil, nil, refuse(text, &row, "opens a quote that does not close at the end of a field")
		case !fits:
			return nil, nil, refuse(text, &row, "has %d fields where the table has %d", len(row.Cells), shape.Width)
		}
		for _, cell := range row.Cells[:shape.Width] {
			tidy = append(append(tidy, cell...), shape.Separator)
		}
		tidy[len(tidy)-1] = '\n'
		lines = mem.Append(arena, lines, int64(row.Line))
	}
	return tidy, lines, nil
}

func refuse(text []byte, row *Row, format string, args ...any) error {
	start := text[row.Offset:min(row.Offset+60, len(text))]
	if end := bytes.IndexAny(start, "\r\n"); end >= 0 {
		start = start[:end]
	}
	args = append([]any{row.Line, strings.ToValidUTF8(string(start), "?")}, args...)
	return fault.New(fault.Format, "line %d (%q) "+format, args...).With("line", row.Line)
}
