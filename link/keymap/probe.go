package keymap

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/gather"
)

// Probe is a Lookup that is carried out a range of rows at a time, for a caller
// that uses the rows while they are in the cache. It borrows the columns.
type Probe struct {
	length   int
	columns  []columnProbe
	pairs    []finder
	nullKeys atomic.Int64
	scratch  mem.Arena
}

// columnProbe sets out to the rows for one column's keys from lo on, at most a
// block of them, and leaves the places of its nulls in b.nulls.
type columnProbe func(b *block, out []uint32, lo int) error

// Probe prepares to look up the keys in columns. Close the probe after use.
func (m *KeyMap) Probe(ctx context.Context, columns []*arrow.Chunked) (_ *Probe, err error) {
	if len(columns) != len(m.columns) {
		return nil, fault.New(fault.InvalidValue, "the key has %d columns on one side and %d on the other", len(columns), len(m.columns))
	}
	p := &Probe{columns: make([]columnProbe, len(columns)), pairs: make([]finder, len(m.pairs))}
	if p.length, err = commonLength(columns); err != nil {
		return nil, err
	}
	ready := false
	defer func() {
		if !ready {
			p.Close()
		}
	}()
	for i, x := range m.columns {
		if p.columns[i], err = x.probe(mem.With(ctx, &p.scratch), columns[i]); err != nil {
			return nil, err
		}
	}
	for i, x := range m.pairs {
		if p.pairs[i], err = x.finderFor(ctx, nil); err != nil {
			return nil, err
		}
	}
	ready = true
	return p, nil
}

// Len returns the number of keys to look up.
func (p *Probe) Len() int { return p.length }

// Rows returns the probe as something to gather by.
func (p *Probe) Rows() gather.Rows { return gather.Rows{Len: p.length, Read: p.Read} }

// NullKeys returns how many of the keys read so far were null.
func (p *Probe) NullKeys() int { return int(p.nullKeys.Load()) }

// Close frees the probe's memory.
func (p *Probe) Close() { p.scratch.Release() }

// Read sets out to the rows of the keys from lo on. Any goroutine may call it.
func (p *Probe) Read(out []uint32, lo int) error {
	b := newBlock()
	defer b.release()
	nulls := 0
	for at := 0; at < len(out); at += blockRows {
		n, err := p.readBlock(b, out[at:min(at+blockRows, len(out))], lo+at)
		if err != nil {
			return err
		}
		nulls += n
	}
	if nulls > 0 {
		p.nullKeys.Add(int64(nulls))
	}
	return nil
}

func (p *Probe) readBlock(b *block, out []uint32, lo int) (nulls int, err error) {
	if err := p.columns[0](b, out, lo); err != nil || len(p.pairs) == 0 {
		return len(b.nulls), err
	}
	var isNull [blockRows]bool
	countNulls := func() {
		for _, place := range b.nulls {
			nulls += one(!isNull[place])
			isNull[place] = true
		}
	}
	countNulls()
	for k, pairs := range p.pairs {
		own := b.numbers[:len(out)]
		if err := p.columns[k+1](b, own, lo); err != nil {
			return 0, err
		}
		countNulls()
		b.words, b.hashed = b.wordSpace[:len(out)], false
		for i := range out {
			b.words[i] = pair(out[i], own[i])
		}
		pairs.find(b, out)
	}
	return nulls, nil
}

func (x index) probe(ctx context.Context, values *arrow.Chunked) (columnProbe, error) {
	from, err := scaleOf(values.DataType())
	switch {
	case err != nil:
		return nil, err
	case from.kind == KindNull || x.scale.kind == KindNull:
		x = index{dtype: values.DataType(), scale: from, dense: identity{}}
	case from.kind != x.scale.kind:
		return nil, neverEqual(values.DataType(), x.dtype)
	}
	if values.DataType().ID() == arrow.DICTIONARY {
		return x.probeCoded(ctx, values)
	}
	r := newReader(values, x.scale)
	found, err := x.finderFor(ctx, r)
	return func(b *block, out []uint32, lo int) error {
		if err := r.read(b, lo, lo+len(out)); err != nil {
			return err
		}
		found.find(b, out)
		b.setKeyless(out, NoRow)
		return nil
	}, err
}

// probeCoded looks up each value of a dictionary once, unless the rows are fewer
// or a value might be a null or no key, which only decoding tells row by row.
func (x index) probeCoded(ctx context.Context, values *arrow.Chunked) (columnProbe, error) {
	coded, err := column.CodedOf(values)
	if err != nil {
		return nil, err
	}
	if coded.Values.Len() > coded.Len() || coded.Values.NullN() > 0 || arrow.IsFloating(valueType(values.DataType()).ID()) {
		if values, err = gather.Decode(ctx, values); err != nil {
			return nil, err
		}
		return x.probe(ctx, values)
	}
	rows, _, err := (&KeyMap{columns: []index{x}}).Lookup(ctx, []*arrow.Chunked{coded.Values})
	return func(b *block, out []uint32, lo int) error {
		coded.Read(out, lo)
		b.nulls = b.nullSpace[:0]
		for span := range coded.Spans(lo, lo+len(out)) {
			b.nulls = coded.AppendNulls(b.nulls, span)
		}
		renumber(out, rows)
		return nil
	}, err
}
