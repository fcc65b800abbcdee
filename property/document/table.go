package document

import (
	"context"
	"encoding/binary"
	"fmt"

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

const blockRows = 1 << 13

// Encoder turns the rows of a table into documents. A null field is left out,
// and a null item of a list is nil.
type Encoder struct {
	write cell
	rows  int
}

// NewEncoder returns an encoder that borrows the fields and works in scratch.
func NewEncoder(scratch *mem.Arena, fields []Column, rows int) (Encoder, error) {
	write, err := mapCell(scratch, fields, rows, 1)
	return Encoder{write, rows}, err
}

// Stream lends emit the documents in order and in pieces, each document behind
// its length as a uvarint. It encodes a few pieces at a time into the same
// buffers, since fresh memory would cost more than the encoding.
func (e Encoder) Stream(ctx context.Context, emit func(piece []byte)) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	pieces := make([][]byte, min(4*par.Workers(ctx), par.Blocks(e.rows, blockRows)))
	meter := progress.Start(ctx, e.rows)
	for first := 0; first < e.rows; first += len(pieces) * blockRows {
		rows := min(len(pieces)*blockRows, e.rows-first)
		err := par.Try(ctx, rows, blockRows, func(_, lo, hi int) (err error) {
			pieces[lo/blockRows], err = e.encode(ctx, scratch, pieces[lo/blockRows][:0], first+lo, first+hi)
			return err
		})
		if err != nil {
			return err
		}
		for _, piece := range pieces[:par.Blocks(rows, blockRows)] {
			emit(piece)
		}
		meter.Add(rows)
	}
	return nil
}

func (e Encoder) encode(ctx context.Context, scratch *mem.Arena, piece []byte, first, end int) ([]byte, error) {
	w, unchecked := &writer{}, 0
	for row := first; row < end; row++ {
		w.data = w.data[:0]
		if e.write(w, row); w.err != nil {
			return nil, fmt.Errorf("column %q, row %d: %w", w.field, row, w.err)
		}
		if needed := len(w.data) + binary.MaxVarintLen32; cap(piece)-len(piece) < needed {
			piece = mem.Grow(scratch, piece, max(needed, min(needed*(end-row), record.PieceBytes)))
		}
		piece = record.Append(piece, Document(w.data).Trimmed())
		if unchecked += len(w.data); unchecked > record.PieceBytes {
			if unchecked = 0; ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
	}
	return piece, nil
}

// EncodeArray returns the rows of a table as a large binary array of documents,
// in the context's arena.
func EncodeArray(ctx context.Context, fields []Column, rows int) (arrow.Array, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	encoder, err := NewEncoder(scratch, fields, rows)
	if err != nil {
		return nil, err
	}
	offsets, data := append(mem.Raw[int](mem.Of(ctx), rows+1)[:0], 0), []byte(nil)
	err = encoder.Stream(ctx, func(piece []byte) {
		data = mem.Grow(mem.Of(ctx), data, len(piece))
		for d := range record.All(piece) {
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
	err := par.Try(ctx, source.Rows, blockRows, func(_, lo, hi int) (err error) {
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
