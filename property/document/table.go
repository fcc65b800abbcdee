package document

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/property/internal/record"
)

// Shape says how a Column holds its values.
type Shape uint8

// The shapes, each with what Column.Values then holds.
const (
	Leaf   Shape = iota // the values themselves
	Lists               // int64 lengths; the one child has all the items, end to end
	Maps                // booleans, true where there is a map; a child for each key
	Choice              // int8 numbers of the child that has the row's value
)

// Column is one field of many documents. Nested values are a tree of flat
// columns, since only those cross the C ABI.
type Column struct {
	Name     string
	Shape    Shape
	Values   *arrow.Chunked
	Children []Column
}

const blockRows = 1 << 15

// Encode returns a document for each row of a table, in the context's arena. A
// null field is left out, and a null item of a list is nil. The documents come
// in pieces of about a megabyte, each document behind its length as a uvarint.
func Encode(ctx context.Context, fields []Column, rows int) (pieces [][]byte, err error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	write, err := mapCell(scratch, fields, rows, 1)
	if err != nil {
		return nil, err
	}
	ctx, workers := par.Fix(ctx)
	blocks, drafts := make([][][]byte, par.Blocks(rows, blockRows)), make([][]byte, workers)
	err = par.Try(ctx, rows, blockRows, func(worker, lo, hi int) error {
		var w writer
		piece := drafts[worker][:0]
		for row := lo; row < hi; row++ {
			w.data = w.data[:0]
			if write(&w, row); w.err != nil {
				return fmt.Errorf("column %q, row %d: %w", w.field, row, w.err)
			}
			if piece = record.Append(piece, Document(w.data).Trimmed()); len(piece) >= record.PieceBytes || row == hi-1 {
				blocks[lo/blockRows] = append(blocks[lo/blockRows], mem.Clone(mem.Of(ctx), piece))
				if piece = piece[:0]; ctx.Err() != nil {
					break
				}
			}
		}
		drafts[worker] = piece
		return nil
	})
	return slices.Concat(blocks...), err
}

// EncodeArray is Encode with the documents as a large binary array.
func EncodeArray(ctx context.Context, fields []Column, rows int) (arrow.Array, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	pieces, err := Encode(mem.With(ctx, scratch), fields, rows)
	if err != nil {
		return nil, err
	}
	bytes := 0
	for _, piece := range pieces {
		bytes += len(piece)
	}
	offsets, data := append(mem.Raw[int](mem.Of(ctx), rows+1)[:0], 0), mem.Raw[byte](mem.Of(ctx), bytes)[:0]
	err = par.Serial(ctx, len(pieces), 1, func(i, _ int) {
		for d := range record.All(pieces[i]) {
			data = append(data, d...)
			offsets = append(offsets, len(data))
		}
	})
	if err != nil {
		return nil, err
	}
	return column.New(arrow.BinaryTypes.LargeBinary, rows, nil, mem.Bytes(offsets), data), nil
}

// Source is the documents of a table's rows.
type Source struct {
	Rows  int
	Bytes int                    // about how many the documents have together
	At    func(row int) Document // asked once for each row, in order
}

// Decode returns documents as columns in the context's arena: the named fields,
// or with nil all of them in the order of their first appearance. Integers
// among floats become floats if that keeps every one exact. A field that still
// holds several kinds is a Choice, so no value changes.
func Decode(ctx context.Context, source Source, names []string) ([]Column, error) {
	s := newShredder(mem.Of(ctx), source, names)
	meter, reported, unreportedBytes := progress.Start(ctx, source.Rows), 0, 0
	for row := 0; row < source.Rows && source.Bytes > 0 && (names == nil || len(names) > 0); row++ {
		d := source.At(row)
		if s.addDocument(row, d); s.overBudget() {
			return nil, tooSparse()
		}
		if unreportedBytes += 1 + len(d); unreportedBytes > record.PieceBytes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			meter.Add(row - reported)
			reported, unreportedBytes = row, 0
		}
	}
	if s.top.cellsOfFields(s.rows) > s.budget {
		return nil, tooSparse()
	}
	return s.columns(ctx, &s.top, s.rows), ctx.Err()
}

// DecodeArray is Decode for a binary array of documents that it first
// validates. A null is an empty document.
func DecodeArray(ctx context.Context, documents arrow.Array, names []string) ([]Column, error) {
	values := column.ByteStringsOf(documents)
	source := Source{Rows: documents.Len(), At: func(row int) Document {
		if documents.IsNull(row) {
			return nil
		}
		return values.At(row)
	}}
	err := par.Try(ctx, source.Rows, blockRows/8, func(_, lo, hi int) (err error) {
		for row := lo; row < hi && err == nil; row++ {
			err = source.At(row).Validate()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for row := range source.Rows {
		source.Bytes += len(source.At(row))
	}
	return Decode(ctx, source, names)
}
