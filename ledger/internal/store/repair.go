package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/progress"
	"macrame/ledger/internal/block"
)

// rebuildSize bounds how much of the log Rebuild holds at once.
const rebuildSize = 4 << 20

// digest stands for a multiset of records, in constant memory.
type digest struct{ count, sum uint64 }

func (d *digest) add(run block.Run, exchanged bool) {
	var record [1]block.Record
	for i := range run.Records {
		if record[0] = run.Records[i]; exchanged {
			record[0].A, record[0].B = record[0].B, record[0].A
		}
		d.sum += xxh3.HashSeed(run.Payload(i), xxh3.Hash(mem.Bytes(record[:])))
	}
	d.count += uint64(run.Len())
}

// replay visits the whole log.
func (v *View) replay(ctx context.Context, visit func(*batch) error) error {
	meter, seen := progress.Start(ctx, int(v.snapshot.last)), int64(0)
	err := readLog(ctx, v.conn, 0, v.snapshot.last, func(b *batch) error {
		seen = b.number
		meter.Add(1)
		return visit(b)
	})
	if err == nil && seen != v.snapshot.last {
		return v.Damaged(fmt.Sprintf("its log ends after batch %d of %d", seen, v.snapshot.last))
	}
	return err
}

// Check reads the whole file and describes whatever is wrong with it.
func (v *View) Check(ctx context.Context) (problems []string, err error) {
	var failure error
	isSound := func(err error) bool {
		if errors.Is(err, fault.Format) {
			problems = append(problems, err.Error())
		} else if failure == nil {
			failure = err
		}
		return err == nil
	}
	isSound(v.checkPages(ctx))
	var logged [spaces]digest
	var decoder block.Decoder
	hasLog := isSound(v.replay(ctx, func(b *batch) error {
		b.each(func(space Space, stored *block.Block) {
			logged[space].add(decoder.Decode(stored, 0, stored.Len()), false)
		})
		return nil
	}))
	logged[ByTarget] = logged[BySource]
	for space := range spaces {
		found, err := v.digest(ctx, space)
		if isSound(err) && hasLog && space != Annotations && found != logged[space] {
			isSound(v.Damaged(fmt.Sprintf("its blocks of %s (%d records) differ from its log (%d); rebuild() remakes them", space, found.count, logged[space].count)))
		}
	}
	return problems, failure
}

func (v *View) checkPages(ctx context.Context) error {
	rows, err := v.conn.QueryLong(ctx, "PRAGMA integrity_check(1)")
	if err == nil && rows[0].Text(0) != "ok" {
		return v.Damaged(rows[0].Text(0))
	}
	return err
}

// digest reads a space from the file, past the cache.
func (v *View) digest(ctx context.Context, space Space) (found digest, err error) {
	uncached := *v.snapshot
	uncached.caches[space] = new(cache)
	scanner := (&View{source: &source{conn: v.conn, snapshot: &uncached}, overlay: v.overlay}).Scanner(space)
	previous := block.First
	err = scanner.Scan(ctx, block.First, block.Last, func(run block.Run) error {
		for i := range run.Records {
			if run.Records[i].Less(&previous) {
				return v.Damaged(fmt.Sprintf("its blocks of %s are out of order", space))
			}
			previous = run.Records[i].Key
		}
		found.add(run, space == ByTarget)
		return nil
	})
	return found, err
}

// Rebuild remakes every derived block from the log, and commits.
func (w *Writer) Rebuild(ctx context.Context) error {
	if _, err := w.conn.QueryLong(ctx, "DELETE FROM blocks"); err != nil {
		return err
	}
	if err := writeEmptyBlocks(ctx, w.conn, Annotations); err != nil {
		return err
	}
	next := state{head: w.Head, folded: w.snapshot.last, generations: w.snapshot.state.generations}
	for space := range Annotations {
		next.generations[space]++
	}
	var read backlog
	defer read.arena.Release()
	flush := func() error {
		defer read.arena.Release()
		return w.insertAll(progress.With(mem.With(ctx, &read.arena), nil), read.take(), &next)
	}
	err := w.replay(ctx, func(b *batch) error {
		if b.each(read.add); read.size < rebuildSize {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err == nil {
		err = next.write(ctx, w.conn)
	}
	if err != nil {
		return err
	}
	return w.conn.Commit(ctx)
}

// backlog sorts the blocks of the log.
type backlog struct {
	arena   mem.Arena
	decoder block.Decoder
	sorted  overlay
	growing Changes // the latest blocks, for as long as they come in order
	size    int
}

func (b *backlog) add(space Space, stored *block.Block) {
	run, growing := b.decoder.Decode(stored, 0, stored.Len()), &b.growing[space]
	if n := growing.Len(); n > 0 && run.Len() > 0 && !growing.Records[n-1].Less(&run.Records[0].Key) {
		b.sorted[space], *growing = push(&b.arena, b.sorted[space], *growing), block.Run{}
	}
	growing.Records = mem.Grow(&b.arena, growing.Records, run.Len())
	growing.Extend(run)
	b.size += size(run)
}

// take returns all records, which live in the arena, and forgets them.
func (b *backlog) take() *Changes {
	var all Changes
	for space, run := range b.growing {
		all[space] = flatten(&b.arena, append(b.sorted[space], run))
	}
	b.sorted, b.growing, b.size = overlay{}, Changes{}, 0
	return &all
}
