package property

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/property/document"
	"macrame/property/internal/record"
)

// Load reads a file that Save wrote into the context's arena. Nodes and edges
// keep their ids and numbers; a node's edges come in the order of their slots.
func Load(ctx context.Context, path string) (*Graph, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	parts, err := envelope.Load(mem.With(ctx, scratch), path)
	if err != nil {
		return nil, err
	}
	return FromParts(ctx, parts)
}

// FromParts validates the saved form and builds its graph, which keeps none of it.
func FromParts(ctx context.Context, parts envelope.Parts) (*Graph, error) {
	if err := parts.Expect(Kind, layoutVersion, sectionCount); err != nil {
		return nil, err
	}
	flags := parts.Sections[flagsSection]
	if len(flags) != 1 || flags[0] > outOnlyFlag|textIDsFlag {
		return nil, envelope.Damaged("its flags are unknown")
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	l := loader{Graph: New(ctx, Options{OutOnly: flags[0]&outOnlyFlag != 0}), ctx: mem.With(ctx, scratch), sections: parts.Sections}
	for _, step := range []func() error{
		func() error { return l.loadNodes(flags[0]&textIDsFlag != 0) },
		l.loadEdges,
		func() error { return l.loadStore(Nodes, nodeDocsSection, nodeIndexesSection, l.nodes.has) },
		func() error { return l.loadStore(Edges, edgeDocsSection, edgeIndexesSection, l.holdsEdge) },
	} {
		if err := step(); err != nil {
			if refusal, ok := errors.AsType[*fault.Error](err); ok {
				err = envelope.Damaged("%s", refusal.Message)
			}
			return nil, err
		}
		scratch.Release()
	}
	return l.Graph, nil
}

type loader struct {
	*Graph
	ctx      context.Context // whose arena lasts for one step
	sections [][]byte
}

func contradiction(format string, args ...any) error {
	return fault.New(fault.Internal, format, args...)
}

func (g *Graph) holdsEdge(slot uint32) bool {
	return int(slot) < g.edgeSlots.end && g.edges[slot].label != AnyLabel
}

// piece is whole records, the first of which has the given number.
type piece struct {
	data  []byte
	first int
}

// cut checks that a section is at most the given number of records.
func (l *loader) cut(section, most int) (pieces []piece, count int, err error) {
	for data := l.sections[section]; len(data) > 0 && l.ctx.Err() == nil; {
		at, first := 0, count
		for ; at < min(len(data), record.PieceBytes); count++ {
			size := record.Size(data[at:])
			if size == 0 || count == most {
				return nil, 0, contradiction("record %d of section %d is malformed", count, section)
			}
			at += size
		}
		pieces, data = append(pieces, piece{data[:at], first}), data[at:]
	}
	return pieces, count, l.ctx.Err()
}

func (l *loader) texts(section, most int) (texts []string, err error) {
	if _, _, err := l.cut(section, most); err != nil {
		return nil, err
	}
	for text := range record.All(l.sections[section]) {
		texts = append(texts, string(text))
	}
	return texts, nil
}

// loadSlots returns the free list of a section, and which numbers are on it.
func (l *loader) loadSlots(section, end int) (s slots, isFree []bool, err error) {
	s = slots{free: mem.Clone(l.arena, mem.Cast[uint32](l.sections[section])), end: end}
	isFree, err = s.freeSet(mem.Of(l.ctx))
	return s, isFree, err
}

func (l *loader) loadNodes(isText bool) (err error) {
	ids, d := l.sections[nodeIDsSection], &l.nodes
	numbers := mem.Cast[int64](ids)
	end := len(numbers)
	if isText {
		_, end, err = l.cut(nodeIDsSection, MaxNodes)
	}
	if err != nil || end > MaxNodes {
		return cmp.Or(err, contradiction("it has %d nodes", end))
	}
	numbering, isFree, err := l.loadSlots(freeNodesSection, end)
	if err != nil {
		return err
	}
	l.reserveNodes(end, isText, len(ids))
	d.slots = numbering
	for node := 0; node < end && (node%grain != 0 || l.ctx.Err() == nil); node++ {
		var id ID
		if isText {
			text, size := record.Cut(ids)
			id, ids = Text(unsafe.String(unsafe.SliceData(text), len(text))), ids[size:]
		} else {
			id = Int(numbers[node])
		}
		if isFree[node] {
			continue
		}
		if _, repeated := d.find(id); repeated || d.admit(id, 0) != nil {
			return contradiction("the id %.60s is repeated or invalid", id)
		}
		d.put(Node(node), id)
	}
	return l.ctx.Err()
}

func (l *loader) loadEdges() error {
	saved, targets := mem.Cast[edgeRecord](l.sections[edgesSection]), mem.Cast[Node](l.sections[targetsSection])
	if len(saved) != len(targets) || len(saved) > MaxEdges {
		return contradiction("it has %d sources and %d targets", len(saved), len(targets))
	}
	names, err := l.texts(labelsSection, MaxLabels+1)
	if err != nil || len(names) == 0 {
		return cmp.Or(err, contradiction("its labels are missing"))
	}
	l.labels.names, l.labels.edges = names, make([]int, len(names))
	numbering, isFree, err := l.loadSlots(freeEdgesSection, len(saved))
	if err != nil {
		return err
	}
	l.edges, l.edgeSlots = mem.Clone(l.arena, saved), numbering
	scratch, n := mem.Of(l.ctx), len(saved)
	batch := edgeBatch{nodes: countUp(scratch, l.nodes.slots.end), slotEnd: n, slots: mem.Raw[uint32](scratch, n)[:0], labels: mem.Raw[Label](scratch, n)[:0]}
	batch.ends = [2][]uint32{mem.Raw[uint32](scratch, n)[:0], mem.Raw[uint32](scratch, n)[:0]}
	for slot := 0; slot < n && (slot%grain != 0 || l.ctx.Err() == nil); slot++ {
		edge := saved[slot]
		known := int(edge.label) < len(names) && l.nodes.has(edge.source) && l.nodes.has(targets[slot])
		if !edge.fits(isFree[slot]) || edge.label != AnyLabel && !known {
			return contradiction("edge slot %d is invalid", slot)
		}
		if edge.label != AnyLabel {
			batch.slots, batch.labels = append(batch.slots, uint32(slot)), append(batch.labels, edge.label)
			batch.ends[Out], batch.ends[In] = append(batch.ends[Out], edge.source), append(batch.ends[In], targets[slot])
		}
	}
	if len(names) == 2 {
		batch.labels = []Label{1}
	}
	if err := l.connect(l.ctx, batch, nil); err != nil {
		return err
	}
	return l.labels.restore()
}

// fits reports whether a slot that is on the free list, or is not, can hold this.
func (e edgeRecord) fits(isFree bool) bool {
	if isFree {
		return e.label == AnyLabel && e.generation != lastGeneration
	}
	return (e.label == AnyLabel) == (e.generation == lastGeneration)
}

// restore derives the rest from the names and the counts of edges.
func (l *labels) restore() error {
	for number := 1; number < len(l.names); number++ {
		name := l.names[number]
		if l.edges[number] == 0 {
			l.names[number], l.free = "", append(l.free, Label(number))
			continue
		}
		if l.byName[name] != AnyLabel || checkName("a label", name) != nil {
			return contradiction("the label %.60q is repeated or invalid", name)
		}
		l.byName[name] = Label(number)
	}
	return nil
}

func (l *loader) loadStore(part Part, docsSection, indexesSection int, inUse func(slot uint32) bool) error {
	pieces, count, err := l.cut(docsSection, [...]int{l.nodes.slots.end, l.edgeSlots.end}[part])
	if err != nil {
		return err
	}
	err = par.Try(l.ctx, len(pieces), 1, func(_, i, _ int) error {
		slot := uint32(pieces[i].first)
		for doc := range record.All(pieces[i].data) {
			if err := checkDocument(doc, slot, inUse); err != nil {
				return err
			}
			slot++
		}
		return nil
	})
	if err == nil {
		err = l.store(part).putMany(l.ctx, countUp(mem.Of(l.ctx), count), count, func(ctx context.Context, emit func([]byte)) error {
			return par.Serial(ctx, len(pieces), 1, func(i, _ int) { emit(pieces[i].data) })
		})
	}
	if err != nil {
		return err
	}
	paths, err := l.texts(indexesSection, MaxIndexes)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = l.Index(l.ctx, part, paths[i])
	}
	return err
}

func checkDocument(doc document.Document, slot uint32, inUse func(slot uint32) bool) error {
	if len(doc) > 0 && !inUse(slot) {
		return contradiction("the empty slot %d has a document", slot)
	}
	return doc.Validate()
}

func countUp(arena *mem.Arena, n int) []uint32 {
	numbers := mem.Raw[uint32](arena, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}
