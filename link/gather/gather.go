// Package gather copies the values of columns in the order of a list of rows.
//
// Results are flat arrays that share no memory with their source: a dictionary
// gives its values, views give ordinary strings, and strings take 64-bit
// offsets when they outgrow 32-bit ones. Types with children are refused.
// The value stored for NoRow is zero, or NumPy's NaN or NaT where a type has one.
package gather

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
)

// NoRow stands for no row, and gathers a null.
const NoRow = math.MaxUint32

const (
	// BlockRows is how many rows are read from a Rows at a time.
	BlockRows = 2048
	taskRows  = 8 * BlockRows
	// cacheBytes is about what one core can count on keeping in the last-level cache.
	cacheBytes = 4 << 20
)

// Rows are row numbers that can be worked out a block at a time, so that they
// never need to be in memory at once.
type Rows struct {
	Len int
	// Read sets out to the rows from lo on. It is called once for each block,
	// from any goroutine, and lo is a multiple of BlockRows.
	Read func(out []uint32, lo int) error
	// Rereadable lets Read be called again, where that costs less than keeping the rows.
	Rereadable bool

	list []uint32
}

// List returns rows that are already at hand.
func List(rows []uint32) Rows { return Rows{Len: len(rows), list: rows} }

// scan visits each block of rows of a column of the given length, on all cores,
// and records in validity which of them are not NoRow.
func (rows Rows) scan(ctx context.Context, length int, validity []byte, visit func(*block)) error {
	ctx, workers := par.Fix(ctx)
	meter, blocks := progress.Start(ctx, rows.Len), make([]*block, workers)
	return par.Try(ctx, rows.Len, taskRows, func(worker, lo, hi int) error {
		if blocks[worker] == nil {
			blocks[worker] = newBlock(min(rows.Len, BlockRows))
		}
		defer meter.Add(hi - lo)
		for b := blocks[worker]; lo < hi && ctx.Err() == nil; lo += BlockRows {
			if err := b.load(rows, lo, min(lo+BlockRows, hi), length, validity); err != nil {
				return err
			}
			visit(b)
		}
		return nil
	})
}

// Take returns the values of a column at the given rows.
func Take(ctx context.Context, values *arrow.Chunked, rows []uint32) (arrow.Array, error) {
	taken, err := Columns(ctx, []*arrow.Chunked{values}, List(rows))
	if err != nil {
		return nil, err
	}
	return taken[0], nil
}

// Slice returns the values at the given rows, and the zero value for NoRow.
// T must hold no pointers.
func Slice[T any](ctx context.Context, values []T, rows []uint32) ([]T, error) {
	out := mem.Raw[T](mem.Of(ctx), len(rows))
	return out, par.Try(ctx, len(rows), taskRows, func(_, lo, hi int) error {
		var zero T
		out := out[lo:hi]
		for i, row := range rows[lo:hi] {
			switch {
			case int(row) < len(values):
				out[i] = values[row]
			case row == NoRow:
				out[i] = zero
			default:
				return pastTheEnd(row, len(values))
			}
		}
		return nil
	})
}

// Columns is Take for columns of one length, reading the rows only once. A nil
// column stands for the row numbers themselves, as uint32.
func Columns(ctx context.Context, columns []*arrow.Chunked, rows Rows) ([]arrow.Array, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	length, err := commonLength(columns)
	if err != nil {
		return nil, err
	}
	validity := mem.Raw[byte](mem.Of(ctx), (rows.Len+7)/8)
	outputs := make([]output, len(columns))
	keepRows := false
	for i, values := range columns {
		if outputs[i], err = newOutput(ctx, scratch, values, rows.Len, validity); err != nil {
			return nil, err
		}
		keepRows = keepRows || outputs[i].finish != nil
	}
	passes := inPasses(outputs, rows.Rereadable)
	if (keepRows || len(passes) > 1 && !rows.Rereadable) && rows.Read != nil {
		rows.list = mem.Raw[uint32](scratch, rows.Len)
	}

	for _, pass := range passes {
		err := rows.scan(ctx, length, validity, func(b *block) {
			for i := range pass {
				pass[i].fill(b)
			}
		})
		if err != nil {
			return nil, err
		}
		if rows.list != nil {
			rows.Read = nil
		}
	}
	taken := make([]arrow.Array, len(columns))
	for i, out := range outputs {
		if taken[i], err = out.array(ctx, rows); err != nil {
			return nil, err
		}
	}
	return taken, nil
}

// inPasses groups neighbouring outputs whose sources fit the cache together. A
// source that does not fit alone gains too little from a pass of its own to pay
// for keeping the rows.
func inPasses(outputs []output, rereadable bool) (passes [][]output) {
	start, bytes := 0, 0
	for i, out := range outputs {
		if out.sourceBytes > 2*cacheBytes && !rereadable {
			continue
		}
		if bytes > 0 && bytes+out.sourceBytes > cacheBytes {
			passes, start, bytes = append(passes, outputs[start:i]), i, 0
		}
		bytes += out.sourceBytes
	}
	return append(passes, outputs[start:])
}

// Codes returns each row's place in coded.Values, NoRow for null.
func Codes(ctx context.Context, coded *column.Coded) ([]uint32, error) {
	codes := mem.Raw[uint32](mem.Of(ctx), coded.Len())
	return codes, par.For(ctx, len(codes), taskRows, func(_, lo, hi int) { coded.Read(codes[lo:hi], lo) })
}

// Decode returns a dictionary column as its values, and any other as it is.
func Decode(ctx context.Context, values *arrow.Chunked) (*arrow.Chunked, error) {
	if values.DataType().ID() != arrow.DICTIONARY {
		return values, nil
	}
	coded, err := column.CodedOf(values)
	if err != nil {
		return nil, err
	}
	decoded, err := Columns(ctx, []*arrow.Chunked{coded.Values}, Rows{Len: coded.Len(), Read: func(out []uint32, lo int) error {
		coded.Read(out, lo)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return column.Chunked(decoded...), nil
}

func commonLength(columns []*arrow.Chunked) (int, error) {
	length := NoRow
	for _, values := range columns {
		switch {
		case values == nil:
		case values.Len() >= NoRow:
			return 0, fault.New(fault.Limit, "a column has %d rows, and the limit is %d", values.Len(), NoRow-1)
		case length != NoRow && values.Len() != length:
			return 0, fault.New(fault.InvalidValue, "the columns differ in length: %d and %d", length, values.Len())
		default:
			length = values.Len()
		}
	}
	return length, nil
}

func pastTheEnd(row uint32, length int) error {
	return fault.New(fault.OutOfRange, "row %d is past the end of a column of %d rows", row, length).With("row", row)
}
