package property

import (
	"strconv"
	"strings"

	"macrame/subgraph"
)

// ID names a node. The ids of one graph are all integers or all strings.
type ID struct {
	text   string
	number int64
	isText bool
}

// Int returns an integer id.
func Int(number int64) ID { return ID{number: number} }

// Text returns a string id, which must be UTF-8.
func Text(text string) ID { return ID{text: text, isText: true} }

// Value returns the id as an int64 or a string of its own.
func (id ID) Value() any {
	if id.isText {
		return strings.Clone(id.text)
	}
	return id.number
}

func (id ID) String() string {
	if id.isText {
		return strconv.Quote(id.text)
	}
	return strconv.FormatInt(id.number, 10)
}

// Node is a node's number, by which a walk goes on without looking up ids. It
// is valid until that node is removed.
type Node = uint32

// Edge names an edge: its slot in the low 32 bits, and above them how many
// edges had that slot before. So the id of a removed edge never names another.
type Edge = int64

// Label is a label's number, valid while an edge has that label.
type Label uint16

// AnyLabel stands for every label.
const AnyLabel Label = 0

// Direction says which of a node's edges are meant.
type Direction = subgraph.Direction

// The directions. Both is Out, then In, so it lists a self-loop twice.
const (
	Out  = subgraph.Out
	In   = subgraph.In
	Both = subgraph.Both
)

// Limits on one graph.
const (
	MaxNodes   = 1 << 30
	MaxEdges   = 1 << 30
	MaxLabels  = 1<<16 - 1 // in use at one time
	MaxIndexes = 256       // of the nodes, and of the edges
	MaxName    = 64 << 10  // bytes of a string id, a label or a path
)
