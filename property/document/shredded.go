package document

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/mem"
)

// cellsOfFields counts the cells that the fields have once they are padded to the rows.
func (l *lane) cellsOfFields(rows int) (cells int) {
	for _, f := range l.fields {
		cells += f.cells(rows)
	}
	return cells
}

func (f *field) cells(rows int) (cells int) {
	for _, l := range f.lanes[Null+1:] {
		if l != nil {
			cells += rows + l.cellsOfFields(rows) + l.items.cells(l.itemCount)
		}
	}
	return cells
}

func (s *shredder) columns(ctx context.Context, l *lane, rows int) (columns []Column) {
	for i := 0; i < len(l.fields) && ctx.Err() == nil; i++ {
		columns = append(columns, s.column(ctx, l.fields[i], rows))
		columns[i].Name = l.names[i]
	}
	return columns
}

func (s *shredder) column(ctx context.Context, f *field, rows int) Column {
	f.lanes[Null] = nil
	for kind, l := range f.lanes {
		if l != nil {
			s.extend(l, Kind(kind), rows)
		}
	}
	f.foldIntegers(Uint, func(n int64) (uint64, bool) { return uint64(n), n >= 0 })
	f.foldIntegers(Float, func(n int64) (uint64, bool) { return math.Float64bits(float64(n)), -1<<53 <= n && n <= 1<<53 })
	var options []Column
	var lanes []*lane
	for kind, l := range f.lanes {
		if l != nil {
			options, lanes = append(options, s.laneColumn(ctx, l, Kind(kind))), append(lanes, l)
		}
	}
	switch len(options) {
	case 0:
		return Column{Values: column.Chunked(array.NewNull(rows))}
	case 1:
		return options[0]
	}
	chosen := mem.Make[int8](s.arena, rows)
	for i, l := range lanes {
		for row := range chosen {
			if bitutil.BitIsSet(l.valid, row) {
				chosen[row] = int8(i)
			}
		}
	}
	return Column{Shape: Choice, Values: column.Chunked(column.Of(chosen)), Children: options}
}

// foldIntegers moves the integers into the lane of another kind, if there is
// one and convert accepts them all.
func (f *field) foldIntegers(into Kind, convert func(int64) (uint64, bool)) {
	integers, other := f.lanes[Int], f.lanes[into]
	if integers == nil || other == nil {
		return
	}
	for _, n := range integers.numbers {
		if _, exact := convert(int64(n)); !exact {
			return
		}
	}
	for row, n := range integers.numbers[1:] {
		if bitutil.BitIsSet(integers.valid, row) {
			other.numbers[row+1], _ = convert(int64(n))
			bitutil.SetBit(other.valid, row)
		}
	}
	f.lanes[Int] = nil
}

var laneTypes = [kinds]arrow.DataType{
	Bool: arrow.FixedWidthTypes.Boolean, Int: arrow.PrimitiveTypes.Int64, Uint: arrow.PrimitiveTypes.Uint64,
	Float: arrow.PrimitiveTypes.Float64, Text: arrow.BinaryTypes.LargeString, Bytes: arrow.BinaryTypes.LargeBinary,
	Instant:   &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	LocalTime: &arrow.TimestampType{Unit: arrow.Microsecond},
	Date:      arrow.FixedWidthTypes.Date32, List: arrow.PrimitiveTypes.Int64, Map: arrow.FixedWidthTypes.Boolean,
}

func (s *shredder) laneColumn(ctx context.Context, l *lane, kind Kind) (c Column) {
	buffers := [][]byte{l.valid, nil}
	switch kind {
	case Map:
		c = Column{Shape: Maps, Children: s.columns(ctx, l, l.rows)}
		buffers = [][]byte{nil, l.valid}
	case List:
		c = Column{Shape: Lists, Children: []Column{s.column(ctx, &l.items, l.itemCount)}}
		buffers[1] = mem.Bytes(l.numbers[1:])
	case Text, Bytes:
		buffers = [][]byte{l.valid, mem.Bytes(l.numbers), l.text}
	case Bool:
		buffers[1] = mem.Make[byte](s.arena, len(l.valid))
		for row, bit := range l.numbers[1:] {
			buffers[1][row/8] |= byte(bit) << (row % 8)
		}
	case Date:
		days := mem.Raw[int32](s.arena, l.rows)
		for row, day := range l.numbers[1:] {
			days[row] = int32(day)
		}
		buffers[1] = mem.Bytes(days)
	default:
		buffers[1] = mem.Bytes(l.numbers[1:])
	}
	c.Values = column.Chunked(column.New(laneTypes[kind], l.rows, buffers...))
	return c
}
