package keymap

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/mem"
	"macrame/link/gather"
)

// The most values for each key that a range may have to get a bitmap, at a
// quarter of a byte a value, or a direct table, at four. A hash table takes 30 a key.
const (
	bitmapSpread = 64
	directSpread = 8
)

// finder sets out to the row of each key of a block, or NoRow. What it writes
// for the keyless places is arbitrary.
type finder interface{ find(b *block, out []uint32) }

// index maps the keys of one column to rows.
type index struct {
	dtype arrow.DataType
	scale scale
	// One of the two is set: an identity, a bitmap or a direct table; or the rest.
	dense  finder
	hashed *hashed
}

// buildIndex maps each key of a column without a dictionary to its first or last
// row, and reports whether any key repeats.
func buildIndex(ctx context.Context, values *arrow.Chunked, keepLast bool) (x index, repeats bool, err error) {
	x.dtype = values.DataType()
	if x.scale, err = scaleOf(x.dtype); err != nil {
		return x, false, err
	}
	if _, views := x.dtype.(arrow.BinaryViewDataType); views {
		x.dtype, _ = gather.StringType(x.dtype, 0)
	}
	r, e := newReader(values, x.scale), extent{}
	if !x.scale.isBytes() {
		if e, err = r.measure(ctx, nil); err != nil {
			return x, false, err
		}
	}
	switch ranked := e.strict && e.keys == r.Len(); {
	case e.keys == 0 && !x.scale.isBytes():
		x.dense = identity{}
	case ranked && e.within(e.keys):
		x.dense = identity{e.low ^ x.scale.flip(), uint64(e.keys)}
	case ranked && e.within(bitmapSpread*e.keys):
		ranks := newBitmap(mem.Of(ctx), e, x.scale)
		err = r.scanInOrder(ctx, ranks.mark)
		ranks.count()
		x.dense = ranks
	case e.within(directSpread*e.keys + 1024):
		x.dense, repeats, err = buildDirect(ctx, r, e, keepLast)
	case ranked:
		x.hashed, err = buildSorted(ctx, r)
	default:
		x.hashed, repeats, err = buildHashed(ctx, r, keepLast)
	}
	return x, repeats, err
}

func buildDirect(ctx context.Context, r *reader, e extent, keepLast bool) (x direct, repeats bool, err error) {
	x = direct{e.low ^ r.to.flip(), mem.Raw[uint32](mem.Of(ctx), e.size()+1)}
	rows, spare, distinct := x.rows, uint64(e.size()), 0
	for i := range rows {
		rows[i] = NoRow
	}
	err = r.scanInOrder(ctx, func(b *block) {
		if len(b.nulls) > 0 {
			words := b.own()
			for _, place := range b.nulls {
				words[place] = x.first + spare
			}
		}
		rows[spare] = 0 // takes the nulls, and never counts as new
		fresh := 0
		for i, word := range b.words {
			row, old := uint32(b.lo+i), rows[word-x.first]
			if !keepLast {
				row = min(row, old)
			}
			rows[word-x.first] = row
			fresh += one(old == NoRow)
		}
		distinct += fresh
	})
	rows[spare] = NoRow
	return x, distinct < e.keys, err
}

// finderFor returns the best way to find the keys of r, which may be nil.
func (x index) finderFor(ctx context.Context, r *reader) (finder, error) {
	if x.hashed == nil {
		return x.dense, nil
	}
	return x.hashed.finderFor(ctx, x.scale, r)
}

func (x index) form() Form {
	switch x.dense.(type) {
	case identity:
		return Identity
	case bitmap:
		return Bitmap
	case direct:
		return Direct
	}
	if x.hashed.sorted {
		return Sorted
	}
	return Hash
}
