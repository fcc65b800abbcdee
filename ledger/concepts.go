package ledger

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/progress"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
	"macrame/ledger/internal/store"
)

// Concepts asserts a table of concepts, under the rules of Edges. A nil column
// keeps each field's value, and a null cell clears it. The columns are borrowed.
type Concepts struct {
	IDs                            *arrow.Chunked
	Title, Content, EmbeddingModel *arrow.Chunked // text
	// Timestamps in microseconds. Null is Always, and UntilNextChange. Without
	// either column a new concept is always valid, and a known one has each of
	// its versions revised over the interval that it has.
	ValidFrom, ValidTo *arrow.Chunked
	Properties         *arrow.Chunked // binary
	// PropertyNames are the properties that are cleared where a row lacks them.
	PropertyNames []string
	Conflict      Conflict
}

func (c Concepts) apply(ctx context.Context, w *writing) error {
	if c.IDs == nil {
		return fault.New(fault.InvalidValue, "concepts need ids")
	}
	n := c.IDs.Len()
	if err := cmp.Or(
		checkColumn("title", c.Title, n, textTypes...),
		checkColumn("content", c.Content, n, textTypes...),
		checkColumn("embedding_model", c.EmbeddingModel, n, textTypes...),
		checkColumn("valid_from", c.ValidFrom, n, arrow.TIMESTAMP),
		checkColumn("valid_to", c.ValidTo, n, arrow.TIMESTAMP),
		checkColumn("properties", c.Properties, n, binaryTypes...),
	); err != nil || n == 0 {
		return err
	}
	b := &conceptBatch{Concepts: c, w: w, cursor: w.cursor(store.Nodes), contents: newContents(w.view), out: w.recorder(store.Nodes)}
	if err := b.sort(ctx); err != nil {
		return err
	}
	b.out.run = block.Reserve(w.arena, n, 0)
	meter := progress.Start(ctx, n)
	for lo := 0; lo < n; {
		hi := b.sorted.Boundary(lo + 1)
		if err := b.resolve(ctx, lo, hi); err != nil {
			return err
		}
		meter.Add(hi - lo)
		lo = hi
	}
	w.take(b.out)
	w.addContents(b.contents.records())
	return nil
}

type conceptBatch struct {
	Concepts
	w *writing

	list     idList
	places   []uint32 // in list, by row
	from, to []int64  // by row
	sorted   order.Pairs
	// In sorted order.
	title, content, model, properties cells

	cursor   *cursor
	contents *contents
	out      *recorder
	editor   propertyEditor
	before   []version
	timeline timeline
	payloads []byte // of the versions at hand
}

// sort checks the rows and orders them by node, then start.
func (b *conceptBatch) sort(ctx context.Context) error {
	arena := mem.Of(ctx)
	b.from, b.to = filled(arena, b.ValidFrom, Always), filled(arena, b.ValidTo, UntilNextChange)
	list, places, err := internIDs(ctx, []string{"id"}, b.IDs)
	if err != nil {
		return err
	}
	b.list, b.places = list, places[0]
	numbers, err := b.w.numberNodes(ctx, list)
	if err != nil {
		return err
	}
	nodes := mem.Raw[uint32](arena, len(b.places))
	for row, place := range b.places {
		from, to := b.interval(uint32(row))
		if err := checkInterval(from, to, row); err != nil {
			return err
		}
		nodes[row] = numbers[place]
	}
	b.sorted, err = order.ByPair(ctx, nodes, nodes, func(i, j uint32) int {
		first, _ := b.interval(i)
		second, _ := b.interval(j)
		return cmp.Compare(first, second)
	})
	for into, values := range map[*cells]*arrow.Chunked{&b.title: b.Title, &b.content: b.Content, &b.model: b.EmbeddingModel, &b.properties: b.Properties} {
		if err == nil {
			*into, err = takeCells(ctx, values, b.sorted.Rows)
		}
	}
	return err
}

func (b *conceptBatch) interval(row uint32) (from, to int64) {
	from, to = Always, UntilNextChange
	if b.from != nil {
		from = b.from[row]
	}
	if b.to != nil {
		to = endOrForever(b.to[row])
	}
	return from, to
}

// patch is one row.
type patch struct {
	concept
	content  uint64
	from, to int64
}

func (p *patch) equal(other *patch) bool {
	return p.content == other.content && p.to == other.to && bytes.Equal(p.append(nil), other.append(nil))
}

func (b *conceptBatch) patch(ctx context.Context, i int) (p patch, err error) {
	row := b.sorted.Rows[i]
	p.concept = concept{id: present(b.list.ids[b.places[row]]), title: b.title.at(i), model: b.model.at(i)}
	p.from, p.to = b.interval(row)
	content := b.content.at(i)
	if size := max(len(content), len(p.title), len(p.model)); size > maxText {
		return p, fault.New(fault.Limit, "row %d has a text of %d bytes, and at most %d are stored", row, size, maxText).With("row", int(row))
	}
	if p.properties, err = b.editor.appendChecked(nil, b.properties.at(i)); err != nil {
		return p, fmt.Errorf("the properties in row %d: %w", row, err)
	}
	if p.content, err = b.contents.address(ctx, content); err != nil {
		return p, err
	}
	return p, ctx.Err()
}

// revise returns the values of a row, with old's in the fields that it omits.
func (b *conceptBatch) revise(p *patch, old *values) values {
	revised, content := p.concept, p.content
	if old != nil {
		var kept concept
		kept.parse(old.payload) // load has checked it
		if b.Title == nil {
			revised.title = kept.title
		}
		if b.EmbeddingModel == nil {
			revised.model = kept.model
		}
		if b.Content == nil {
			content = old.value
		}
		revised.properties = b.editor.appendPatched(nil, kept.properties, p.properties, b.PropertyNames)
	}
	start := len(b.payloads)
	b.payloads = revised.append(b.payloads)
	return values{content, b.payloads[start:]}
}

// load sets b.before, and returns the versions among it that state anything.
func (b *conceptBatch) load(ctx context.Context, subject *block.Key, id []byte) ([]version, error) {
	if b.before = b.before[:0]; b.w.isNew(subject.A) {
		return nil, nil
	}
	_, retired, err := b.cursor.status(ctx, subject.A)
	if err != nil {
		return nil, err
	}
	if retired {
		return nil, errRetired(keyOf(b.list.kind, id))
	}
	if b.before, err = b.cursor.load(ctx, subject, Always, Forever, b.before); err != nil {
		return nil, err
	}
	for _, v := range b.before {
		if err := new(concept).read(b.w.view, v.payload); err != nil || v.value == placeholder {
			return nil, err
		}
	}
	return b.before, nil
}

// resolve applies the sorted rows [lo, hi), which are all about one concept.
func (b *conceptBatch) resolve(ctx context.Context, lo, hi int) error {
	subject := block.Key{A: uint32(b.sorted.Keys[lo]), B: description}
	id := b.list.ids[b.places[b.sorted.Rows[lo]]]
	stated, err := b.load(ctx, &subject, id)
	if err != nil {
		return err
	}
	b.timeline.reset(stated)
	b.payloads = b.payloads[:0]
	var p patch
	unchanged := 0
	for i := lo; i < hi; i++ {
		previous := p
		if p, err = b.patch(ctx, i); err != nil {
			return err
		}
		switch repeats := i > lo && previous.from == p.from; {
		case repeats && !previous.equal(&p):
			return contradiction(fmt.Sprint("the concept ", keyOf(b.list.kind, id)), p.from, b.sorted.Rows[i-1], b.sorted.Rows[i])
		case repeats || !b.assert(&p, stated):
			unchanged++
		}
	}
	if !b.out.record(&subject, b.before, b.timeline.versions()) {
		unchanged = hi - lo
	}
	b.out.Unchanged += unchanged
	return nil
}

func (b *conceptBatch) assert(p *patch, stated []version) (changed bool) {
	c := claim{from: p.from, to: p.to, conflict: b.Conflict, revise: func(old *values) values { return b.revise(p, old) }}
	if b.from != nil || b.to != nil || len(stated) == 0 {
		return b.timeline.assert(&c)
	}
	for _, v := range stated {
		c.from, c.to = v.from, v.to
		changed = b.timeline.assert(&c) || changed
	}
	return changed
}
