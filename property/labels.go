package property

import (
	"strings"

	"macrame/internal/fault"
)

// labels numbers the labels from 1. A label exists while an edge has it.
type labels struct {
	byName map[string]Label
	names  []string // by label
	edges  []int    // by label
	free   []Label
}

func newLabels() labels {
	return labels{byName: map[string]Label{}, names: []string{""}, edges: []int{0}}
}

// next returns the number that add will give to a new label.
func (l *labels) next(name string) (Label, error) {
	if len(l.byName) == MaxLabels {
		return 0, fault.New(fault.Limit, "a property graph has at most %d labels; keep such values in the documents", MaxLabels)
	}
	if n := len(l.free); n > 0 {
		return l.free[n-1], checkName("a label", name)
	}
	return Label(len(l.names)), checkName("a label", name)
}

// add takes a new label under the number from next, as yet without edges.
func (l *labels) add(name string, label Label) {
	if int(label) == len(l.names) {
		l.names, l.edges = append(l.names, ""), append(l.edges, 0)
	} else {
		l.free = l.free[:len(l.free)-1]
	}
	l.names[label] = strings.Clone(name)
	l.byName[l.names[label]] = label
}

func (l *labels) dropIfUnused(label Label) {
	if l.edges[label] == 0 {
		delete(l.byName, l.names[label])
		l.names[label], l.free = "", append(l.free, label)
	}
}
