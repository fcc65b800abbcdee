package ops

import (
	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/delimited"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

func init() {
	// Each row is [line, offset, is a remark, cells].
	register("delimited.head", func(c *Call) (any, error) {
		rows := delimited.Head(c.Arg(0).Bytes(), byte(c.Arg(1).Int()), c.Arg(2).Text(), c.Arg(3).Int())
		out := make([]any, len(rows))
		for i, row := range rows {
			cells := make([]string, len(row.Cells))
			for k, cell := range row.Cells {
				cells[k] = string(cell)
			}
			out[i] = []any{row.Line, row.Offset, row.Remark, cells}
		}
		return out, nil
	})
	register("delimited.tidy", func(c *Call) (any, error) {
		text := c.Arg(0).Column()
		shape := delimited.Shape{
			Separator:    byte(c.Arg(1).Int()),
			Width:        c.Arg(2).Int(),
			FirstLine:    c.Arg(3).Int(),
			Comment:      c.Arg(4).Text(),
			Remarks:      c.Arg(5).Bool(),
			EmptyStrings: c.Arg(6).Bool(),
		}
		if text.DataType().ID() != arrow.UINT8 || shape.Width < 1 {
			return nil, fault.New(fault.InvalidValue, "expected a column of bytes and a positive width")
		}
		ctx := c.Context(text.Len())
		tidy, lines, err := delimited.Tidy(ctx, column.Flatten[byte](mem.Of(ctx), text), shape)
		return []any{column.Of(tidy), column.Of(lines)}, err
	})
	register("delimited.untidy", func(c *Call) (any, error) {
		values := c.Arg(0).Column()
		return delimited.Untidy(c.Context(values.Len()), values, byte(c.Arg(1).Int()))
	})
	register("delimited.integers", func(c *Call) (any, error) {
		columns, rows := Each(c.Arg(0), (*Value).Column), 0
		for _, values := range columns {
			rows += values.Len()
		}
		return delimited.Integers(c.Context(rows), columns)
	})
}
