package ops

import (
	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
	"macrame/property/document"
)

// A tree of document.Columns crosses as a flat list, parents before their
// children, with four items for each: name, shape, values, number of children.
const itemsPerField = 4

// fields returns the columns of a flat list, and the work of encoding them.
func (v *Value) fields() (fields []document.Column, work int) {
	for items := v.List(); len(items) > 0; {
		var field document.Column
		field, items = cutField(items, &work, 0)
		fields = append(fields, field)
	}
	return fields, work
}

func cutField(items []Value, work *int, depth int) (document.Column, []Value) {
	// Each level of a document can add a Choice.
	if len(items) < itemsPerField || depth > 2*document.MaxDepth {
		panic(fault.New(fault.Limit, "a column is cut short, or nests more than %d deep", document.MaxDepth))
	}
	field := document.Column{Name: items[0].Text(), Shape: document.Shape(items[1].Int()), Values: items[2].Column()}
	*work += columnWork(field.Values)
	rest := items[itemsPerField:]
	for range items[3].Int() {
		var child document.Column
		child, rest = cutField(rest, work, depth+1)
		field.Children = append(field.Children, child)
	}
	return field, rest
}

// fieldsResult appends the flat list of what document.Decode returns.
func fieldsResult(flat []any, fields []document.Column) []any {
	for _, field := range fields {
		flat = fieldsResult(append(flat, field.Name, int(field.Shape), field.Values.Chunk(0), len(field.Children)), field.Children)
	}
	return flat
}

func init() {
	// (fields, rows) → a large binary array of documents
	register("document.encode", func(c *Call) (any, error) {
		fields, work := c.Arg(0).fields()
		rows := c.Arg(1).Int()
		return document.EncodeArray(c.Context(work+rows), fields, rows)
	})
	// (a binary array of documents, names?) → fields
	register("document.decode", func(c *Call) (any, error) {
		documents := c.Arg(0).Column()
		if id := documents.DataType().ID(); id != arrow.BINARY && id != arrow.LARGE_BINARY || len(documents.Chunks()) != 1 {
			return nil, fault.New(fault.InvalidType, "documents must be one binary array with rows, not %d of %s", len(documents.Chunks()), documents.DataType())
		}
		fields, err := document.DecodeArray(c.Context(4*columnWork(documents)), documents.Chunk(0), c.Arg(1).textsOrNil())
		if err != nil {
			return nil, err
		}
		return fieldsResult(nil, fields), nil
	})
}
