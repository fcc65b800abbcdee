package document

import (
	"encoding/binary"
	"fmt"
	"sort"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/tinylib/msgp/msgp"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// writer collects one document.
type writer struct {
	data  []byte
	err   error  // the first
	field string // where that arose
}

// cell writes one row's value, or nothing if it reports false for a null. Cells
// keep no state, so workers share them.
type cell func(w *writer, row int) bool

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// failed reports whether the document has gone wrong, if only by its size.
func (w *writer) failed() bool {
	if len(w.data) > MaxBytes {
		w.fail(tooLarge(len(w.data)))
	}
	return w.err != nil
}

func newCell(scratch *mem.Arena, c Column, rows, depth int) (cell, error) {
	if c.Values.Len() != rows {
		return nil, fault.New(fault.InvalidValue, "it has %d rows, not %d", c.Values.Len(), rows)
	}
	switch id := c.Values.DataType().ID(); {
	case c.Shape == Leaf:
		return chunkedCell(c.Values, leafCell)
	case c.Shape == Lists && id == arrow.INT64 && len(c.Children) == 1:
		return listCell(scratch, c, depth+1)
	case c.Shape == Maps && id == arrow.BOOL:
		fields, err := mapCell(scratch, c.Children, rows, depth+1)
		if err != nil {
			return nil, err
		}
		return whereTrue(c.Values, fields)
	case c.Shape == Choice && id == arrow.INT8:
		return choiceCell(scratch, c, depth)
	}
	return nil, fault.New(fault.InvalidType, "its values of type %s do not fit its shape", c.Values.DataType())
}

// chunkedCell joins the cells of a column's chunks.
func chunkedCell(values *arrow.Chunked, of func(arrow.Array) (cell, error)) (cell, error) {
	cells := make([]cell, len(values.Chunks()))
	starts := make([]int, len(cells)+1)
	for i, chunk := range values.Chunks() {
		var err error
		if cells[i], err = of(chunk); err != nil {
			return nil, err
		}
		starts[i+1] = starts[i] + chunk.Len()
	}
	if len(cells) == 1 {
		return cells[0], nil
	}
	return func(w *writer, row int) bool {
		i := sort.SearchInts(starts, row+1) - 1
		return cells[i](w, row-starts[i])
	}, nil
}

func mapCell(scratch *mem.Arena, fields []Column, rows, depth int) (cell, error) {
	if depth > MaxDepth {
		return nil, tooDeep()
	}
	keys, cells := make([][]byte, len(fields)), make([]cell, len(fields))
	seen := map[string]bool{}
	for i, field := range fields {
		if seen[field.Name] {
			return nil, fault.New(fault.InvalidValue, "two columns are named %q; rename one", field.Name)
		}
		if !utf8.ValidString(field.Name) {
			return nil, notUnicode([]byte(field.Name))
		}
		var err error
		if cells[i], err = newCell(scratch, field, rows, depth); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		keys[i], seen[field.Name] = msgp.AppendString(nil, field.Name), true
	}
	// The header is wide enough for every field, and counts those that were there.
	header := msgp.AppendMapHeader(nil, uint32(len(fields)))
	return func(w *writer, row int) bool {
		start, written := len(w.data), 0
		w.data = append(w.data, header...)
		for i, write := range cells {
			before := len(w.data)
			w.data = append(w.data, keys[i]...)
			if !write(w, row) {
				w.data = w.data[:before]
				continue
			}
			if written++; w.failed() {
				w.field = fields[i].Name
				break
			}
		}
		setCount(w.data[start:start+len(header)], written)
		return true
	}, nil
}

func setCount(mapHeader []byte, count int) {
	switch len(mapHeader) {
	case 1:
		mapHeader[0] = mapHeader[0]&0xf0 | byte(count)
	case 3:
		binary.BigEndian.PutUint16(mapHeader[1:], uint16(count))
	default:
		binary.BigEndian.PutUint32(mapHeader[1:], uint32(count))
	}
}

// whereTrue is write on the rows that a boolean column marks.
func whereTrue(marks *arrow.Chunked, write cell) (cell, error) {
	marked, err := chunkedCell(marks, func(chunk arrow.Array) (cell, error) {
		values := chunk.(valued[bool])
		return func(_ *writer, row int) bool { return chunk.IsValid(row) && values.Value(row) }, nil
	})
	return func(w *writer, row int) bool { return marked(w, row) && write(w, row) }, err
}

func listCell(scratch *mem.Arena, c Column, depth int) (cell, error) {
	if depth > MaxDepth {
		return nil, tooDeep()
	}
	// A null list ends where it starts, and is marked by the complement.
	ends := mem.Raw[int](scratch, c.Values.Len()+1)[:1]
	ends[0] = 0
	total, items := 0, c.Children[0].Values.Len()
	for _, chunk := range c.Values.Chunks() {
		for i, length := range column.Values[int](chunk) {
			if chunk.IsNull(i) {
				ends = append(ends, ^total)
				continue
			}
			if length < 0 || length > items-total {
				return nil, fault.New(fault.InvalidValue, "the lengths of its lists pass its %d items", items)
			}
			total += length
			ends = append(ends, total)
		}
	}
	item, err := newCell(scratch, c.Children[0], total, depth)
	return func(w *writer, row int) bool {
		first, end := max(ends[row], ^ends[row]), ends[row+1]
		if end < 0 {
			return false
		}
		w.data = msgp.AppendArrayHeader(w.data, uint32(end-first))
		for i := first; i < end && !w.failed(); i++ {
			if !item(w, i) {
				w.data = msgp.AppendNil(w.data)
			}
		}
		return true
	}, err
}

func choiceCell(scratch *mem.Arena, c Column, depth int) (cell, error) {
	options := make([]cell, len(c.Children))
	for i, child := range c.Children {
		var err error
		if options[i], err = newCell(scratch, child, c.Values.Len(), depth); err != nil {
			return nil, err
		}
	}
	chosen := column.Flatten[uint8](scratch, c.Values)
	return func(w *writer, row int) bool {
		return int(chosen[row]) < len(options) && options[chosen[row]](w, row)
	}, nil
}
