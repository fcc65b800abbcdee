package gather

import (
	"context"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// Present returns, in ascending order, the places where rows holds a row, and
// those rows.
func Present(ctx context.Context, rows Rows) (places, found []uint32, err error) {
	found = mem.Raw[uint32](mem.Of(ctx), rows.Len)
	places, err = filter(ctx, rows, 1, found)
	return places, found[:len(places)], err
}

// Places returns, in ascending order, where rows holds a row, or where it holds
// NoRow if present is false.
func Places(ctx context.Context, rows Rows, present bool) ([]uint32, error) {
	if present {
		return filter(ctx, rows, 1, nil)
	}
	return filter(ctx, rows, 0, nil)
}

// filter keeps the places whose isMissing differs from unwanted, and their rows
// in found unless that is nil. Each task packs its own range; the gaps close last.
func filter(ctx context.Context, rows Rows, unwanted uint64, found []uint32) ([]uint32, error) {
	if rows.Len > NoRow {
		return nil, fault.New(fault.Limit, "the table has %d rows, and the limit is %d", rows.Len, NoRow)
	}
	places, counts := mem.Raw[uint32](mem.Of(ctx), rows.Len), make([]int, par.Blocks(rows.Len, taskRows))
	err := par.Try(ctx, rows.Len, taskRows, func(_, start, end int) error {
		buffer, at := make([]uint32, min(end-start, BlockRows)), start
		for lo := start; lo < end; lo += BlockRows {
			block := buffer[:min(BlockRows, end-lo)]
			if rows.Read == nil {
				copy(block, rows.list[lo:])
			} else if err := rows.Read(block, lo); err != nil {
				return err
			}
			kept := pack(block, places[at:], uint32(lo), unwanted)
			if found != nil {
				copy(found[at:], block[:kept])
			}
			at += kept
		}
		counts[start/taskRows] = at - start
		return nil
	})
	if err != nil {
		return nil, err
	}
	lists, total := [][]uint32{places, found}, 0
	for _, count := range counts {
		total += count
	}
	if total == rows.Len {
		return places, nil
	}
	return places[:total], par.For(par.WithWorkers(ctx, min(len(counts), par.Workers(ctx))), len(lists), 1, func(_, i, _ int) {
		for task, at := 0, 0; task < len(counts) && lists[i] != nil && ctx.Err() == nil; task++ {
			at += copy(lists[i][at:], lists[i][task*taskRows:][:counts[task]])
		}
	})
}

// pack moves the wanted rows of a block to its front, and notes where they were.
func pack(block, places []uint32, first uint32, unwanted uint64) (kept int) {
	places = places[:len(block)]
	for i, row := range block {
		block[kept], places[kept] = row, first+uint32(i)
		kept += int(isMissing(row) ^ unwanted)
	}
	return kept
}

// isMissing returns 1 for NoRow and else 0, without a branch.
func isMissing(row uint32) uint64 { return (uint64(row) + 1) >> 32 }
