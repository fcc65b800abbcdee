package ops

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/link/gather"
)

func init() {
	// (rows, payload) → arrays
	register("gather.take", func(c *Call) (any, error) {
		rows, err := gather.FromColumn(c.Arg(0).Column(), gather.NoRow)
		if err != nil {
			return nil, err
		}
		payload := c.Arg(1).Payload()
		return gathered(c.Context(gatherWork(payload, rows.Len)), payload, rows)
	})
	// (rows) → the same as int64
	register("gather.numbers", func(c *Call) (any, error) {
		rows, err := gather.FromColumn(c.Arg(0).Column(), gather.NoRow)
		if err != nil {
			return nil, err
		}
		return gather.Numbers(c.Context(rows.Len), rows)
	})
}

// Payload returns a list of columns to gather, where None asks for the row numbers.
func (v *Value) Payload() []*arrow.Chunked {
	return Each(v, func(item *Value) *arrow.Chunked {
		if item.IsNull() {
			return nil
		}
		return item.Column()
	})
}

// gatherWork is the work of gathering so many rows of a payload.
func gatherWork(payload []*arrow.Chunked, rows int) int {
	work := rows * max(len(payload), 1)
	for _, values := range payload {
		if values != nil {
			work += columnWork(values) / max(values.Len(), 1) * rows / 2
		}
	}
	return work
}

// columnWork is the work of reading columns whole, long strings and dictionaries included.
func columnWork(columns ...*arrow.Chunked) (work int) {
	const bytesPerRow = 64
	for _, values := range columns {
		for _, chunk := range values.Chunks() {
			work += chunk.Len()
			if values.DataType().ID() == arrow.DICTIONARY {
				work += chunk.Data().Dictionary().Len()
			}
			for i := 2; i < len(chunk.Data().Buffers()); i++ {
				work += len(column.Buffer(chunk, i)) / bytesPerRow
			}
		}
	}
	return work
}

// gathered returns the result of an operation that gathers a payload.
func gathered(ctx context.Context, payload []*arrow.Chunked, rows gather.Rows) (any, error) {
	return arrayList(gather.Columns(ctx, payload, rows))
}

func arrayList(arrays []arrow.Array, err error) (any, error) {
	result := make([]any, len(arrays))
	for i, array := range arrays {
		result[i] = array
	}
	return result, err
}
