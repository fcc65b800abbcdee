package subgraph

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/link/keymap"
)

// EdgeBytes is the cost of an edge: its far end and its number in two
// adjacencies (16), weight (8), type (4), row (4) and interval (16).
const EdgeBytes = 48

// TimeBytes is the cost of one cell of a timestamp attribute.
const TimeBytes = 8

// NodeBytes returns the cost of a node: two offsets, the slot of its id, and
// the id's text, of which an integer has none.
func NodeBytes(idLength int) int { return 16 + idLength }

// TextBytes returns the cost of a distinct edge type, or of one cell of a text
// or binary attribute. A null cell has length 0.
func TextBytes(length int) int { return 8 + length }

// EstimatedBytes returns the sum of NodeBytes, EdgeBytes, TextBytes and the
// width of each cell of a fixed-width attribute. It depends only on what the
// graph holds, so a loader can add it up row by row.
func (g *Graph) EstimatedBytes() int {
	total := g.NodeCount()*NodeBytes(0) + textLength(g.ids.Array(), 0, g.NodeCount()) + g.EdgeCount()*EdgeBytes
	if g.edges.Types != nil {
		names, charged := g.edges.Types.Array(), make([]bool, g.edges.Types.Len())
		for _, code := range g.edges.TypeCodes {
			if code != keymap.NoRow && !charged[code] {
				charged[code] = true
				total += TextBytes(textLength(names, int(code), int(code)+1))
			}
		}
	}
	return total + attributeBytes(g.nodeAttributes) + attributeBytes(g.edges.Attributes)
}

func attributeBytes(attributes []Attribute) (total int) {
	for _, a := range attributes {
		n := a.Values.Len()
		switch dtype := a.Values.DataType().(type) {
		case arrow.BinaryDataType:
			total += n*TextBytes(0) + textLength(a.Values, 0, n)
		case arrow.FixedWidthDataType:
			total += n * ((dtype.BitWidth() + 7) / 8)
		}
	}
	return total
}

// textLength returns the bytes of text in cells [lo, hi); other types have none.
func textLength(values arrow.Array, lo, hi int) int {
	if lo == hi {
		return 0
	}
	switch v := values.(type) {
	case *array.String:
		return int(v.ValueOffsets()[hi] - v.ValueOffsets()[lo])
	case *array.Binary:
		return int(v.ValueOffsets()[hi] - v.ValueOffsets()[lo])
	case *array.LargeString:
		return int(v.ValueOffsets()[hi] - v.ValueOffsets()[lo])
	case *array.LargeBinary:
		return int(v.ValueOffsets()[hi] - v.ValueOffsets()[lo])
	}
	return 0
}
