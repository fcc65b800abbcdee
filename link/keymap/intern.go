package keymap

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/link/gather"
)

// internWorkers bounds the workers that collect ids, since each keeps its own
// copy of those it sees.
const internWorkers = 8

// Intern returns the distinct values of all the columns in ascending order, and
// for each column the rank of each row's value, NoRow for null. Text and binary
// order by their bytes. Values that a dictionary holds but no row uses are left out.
func Intern(ctx context.Context, columns ...*arrow.Chunked) (*Domain, [][]uint32, error) {
	ctx, _ = par.Fix(ctx)
	scratch := mem.NewArena()
	defer scratch.Release()
	ranks := make([][]uint32, len(columns))
	plain, plainRanks := slices.Clone(columns), make([][]uint32, len(columns))
	used := make([][]uint32, len(columns))
	for i, values := range columns {
		if _, err := scaleOf(values.DataType()); err != nil {
			return nil, nil, err
		}
		ranks[i] = mem.Raw[uint32](mem.Of(ctx), values.Len())
		if plainRanks[i] = ranks[i]; values.DataType().ID() == arrow.DICTIONARY {
			var err error
			if plain[i], used[i], err = usedValues(mem.With(ctx, scratch), values, ranks[i]); err != nil {
				return nil, nil, err
			}
			plainRanks[i] = mem.Raw[uint32](scratch, plain[i].Len())
		}
	}
	domain, err := internPlain(ctx, scratch, plain, plainRanks)
	if err != nil {
		return nil, nil, err
	}
	for i, table := range used {
		if len(table) == 0 {
			continue
		}
		renumber(table, plainRanks[i])
		if err := renumberAll(ctx, ranks[i], table); err != nil {
			return nil, nil, err
		}
	}
	return domain, ranks, nil
}

func renumberAll(ctx context.Context, numbers, table []uint32) error {
	return par.For(ctx, len(numbers), taskRows, func(_, lo, hi int) { renumber(numbers[lo:hi], table) })
}

// usedValues fills in the codes of a dictionary column. It returns the values
// that occur, and for each code its place among them.
func usedValues(ctx context.Context, values *arrow.Chunked, codes []uint32) (*arrow.Chunked, []uint32, error) {
	coded, err := column.CodedOf(values)
	if err != nil {
		return nil, nil, err
	}
	ctx, workers := par.Fix(par.WithWorkers(ctx, min(par.Workers(ctx), internWorkers)))
	n := coded.Values.Len()
	seen := mem.Make[byte](mem.Of(ctx), workers*(n+1))
	err = par.For(ctx, len(codes), taskRows, func(worker, lo, hi int) {
		coded.Read(codes[lo:hi], lo)
		own := seen[worker*(n+1):][:n+1]
		for _, code := range codes[lo:hi] {
			own[min(int(code), n)] = 1
		}
	})
	if err != nil {
		return nil, nil, err
	}
	places, kept := mem.Raw[uint32](mem.Of(ctx), n), mem.Raw[uint32](mem.Of(ctx), n)[:0]
	for code := range places {
		places[code] = NoRow
		for at := code; at < len(seen) && places[code] == NoRow; at += n + 1 {
			if seen[at] != 0 {
				places[code], kept = uint32(len(kept)), append(kept, uint32(code))
			}
		}
	}
	taken, err := gather.Take(ctx, coded.Values, kept)
	if err != nil {
		return nil, nil, err
	}
	return column.Chunked(taken), places, nil
}

// interning is one run of Intern over columns without dictionaries.
type interning struct {
	readers []*reader
	ranks   [][]uint32
	rows    int
	dtype   arrow.DataType
	scale   scale
	scratch *mem.Arena
}

func internPlain(ctx context.Context, scratch *mem.Arena, columns []*arrow.Chunked, ranks [][]uint32) (*Domain, error) {
	dtype, err := commonType(ctx, columns)
	if err != nil {
		return nil, err
	}
	in := &interning{ranks: ranks, dtype: dtype, scratch: scratch}
	in.scale, _ = scaleOf(dtype)
	for _, values := range columns {
		in.readers, in.rows = append(in.readers, newReader(values, in.scale)), in.rows+values.Len()
	}
	if !in.scale.isBytes() {
		if domain, err := in.byMarking(ctx); domain != nil || err != nil {
			return domain, err
		}
	}
	return in.byHashing(ctx)
}

// byHashing lets each worker number the keys it meets in a set of its own. The
// sets are then merged and sorted, and the numbers replaced by ranks.
func (in *interning) byHashing(ctx context.Context) (*Domain, error) {
	sets := make([]*set, max(min(par.Workers(ctx), internWorkers, in.rows/(4*taskRows)), 1))
	for i := range sets {
		sets[i] = newSet(in.scratch, in.scale, min(in.rows, taskRows))
	}
	meter := progress.Start(ctx, in.rows)
	owners := make([][]uint8, len(in.readers)) // the worker of each task
	for i, r := range in.readers {
		owners[i] = make([]uint8, par.Blocks(r.Len(), taskRows))
		err := par.Try(par.WithWorkers(ctx, len(sets)), r.Len(), taskRows, func(worker, lo, hi int) error {
			owners[i][lo/taskRows] = uint8(worker)
			meter.Add(hi - lo)
			return r.each(lo, hi, func(b *block) error { return in.collect(ctx, sets[worker], b, in.ranks[i][b.lo:]) })
		})
		if err != nil {
			return nil, err
		}
	}
	numbers, err := in.merge(ctx, sets)
	if err != nil {
		return nil, err
	}
	domain, ranks, err := in.sort(ctx, &sets[0].keyList)
	if err != nil {
		return nil, err
	}
	for _, own := range numbers {
		if err := renumberAll(ctx, own, ranks); err != nil {
			return nil, err
		}
	}
	numbers[0] = ranks
	for i, out := range in.ranks {
		if err := par.For(ctx, len(out), taskRows, func(_, lo, hi int) { renumber(out[lo:hi], numbers[owners[i][lo/taskRows]]) }); err != nil {
			return nil, err
		}
	}
	return domain, nil
}

func (in *interning) collect(ctx context.Context, s *set, b *block, out []uint32) error {
	if len(b.foreign) > 0 {
		row := b.lo + int(b.foreign[0])
		return fault.New(fault.Overflow, "the id in row %d does not fit %s, which the other ids need; cast the columns to one type", row, in.dtype).With("row", row)
	}
	if s.len() > MaxRows-blockRows {
		return fault.New(fault.Limit, "there are more than %d distinct ids", s.len())
	}
	if err := s.reserve(ctx, len(b.words)); err != nil {
		return err
	}
	s.add(b, out)
	return nil
}

// merge adds the keys of all sets to the first, and returns their numbers there.
func (in *interning) merge(ctx context.Context, sets []*set) ([][]uint32, error) {
	numbers := make([][]uint32, len(sets))
	for i := 1; i < len(sets); i++ {
		mem.Free(in.scratch, sets[i].table)
		numbers[i] = mem.Raw[uint32](in.scratch, sets[i].len())
		err := sets[i].reader(in.scale).scan(par.WithWorkers(ctx, 1), func(_ int, b *block) error {
			return in.collect(ctx, sets[0], b, numbers[i][b.lo:])
		})
		if err != nil {
			return nil, err
		}
	}
	mem.Free(in.scratch, sets[0].table)
	return numbers, nil
}

// sort returns the domain of distinct keys, and the rank of each.
func (in *interning) sort(ctx context.Context, keys *keyList) (*Domain, []uint32, error) {
	entries, err := sortKeys(mem.With(ctx, in.scratch), keys, in.scale)
	if err != nil {
		return nil, nil, err
	}
	order, ranks := mem.Raw[uint32](in.scratch, len(entries)), mem.Raw[uint32](in.scratch, len(entries))
	err = par.For(ctx, len(entries), taskRows, func(_, lo, hi int) {
		for rank := lo; rank < hi; rank++ {
			order[rank], ranks[entries[rank].number] = entries[rank].number, uint32(rank)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	if in.scale.isBytes() {
		ids, err := gather.Take(ctx, keys.column(), order)
		if err != nil {
			return nil, nil, err
		}
		return textDomain(mem.Of(ctx), in.dtype, ids), ranks, nil
	}
	words, err := gather.Slice(mem.With(ctx, in.scratch), keys.words, order)
	return numberDomain(mem.Of(ctx), in.dtype, words), ranks, err
}

// commonType returns the columns' type if they agree, and else one that holds
// the values of all: 64-bit integers, the finest time unit, or plain strings.
func commonType(ctx context.Context, columns []*arrow.Chunked) (arrow.DataType, error) {
	var common arrow.DataType
	var ours scale
	for _, values := range columns {
		dtype := values.DataType()
		theirs, _ := scaleOf(dtype)
		switch {
		case theirs.kind == KindNull:
		case common != nil && theirs.kind != ours.kind:
			return nil, neverEqual(common, dtype)
		case common == nil && !arrow.IsFloating(dtype.ID()), theirs.tick < ours.tick:
			common, ours = dtype, theirs
		case theirs.kind == KindInteger && (common == nil || common.ID() != dtype.ID()):
			common, ours = arrow.PrimitiveTypes.Int64, theirs
		}
	}
	if common == nil {
		return arrow.PrimitiveTypes.Int64, nil
	}
	for _, values := range columns {
		if common.ID() == arrow.INT64 && values.DataType().ID() == arrow.UINT64 {
			e, err := newReader(values, scale{kind: KindInteger}).measure(ctx, func(part extent) bool { return part.foreign })
			if err != nil || e.foreign {
				return arrow.PrimitiveTypes.Uint64, err
			}
		}
	}
	return common, nil
}
