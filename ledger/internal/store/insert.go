package store

import (
	"context"
	"sort"

	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/turns"
)

// jobsAtOnce bounds how many old tiles are held while their successors are made.
const jobsAtOnce = 64

// rewrite is a range of keys that gets new tiles: the part of an old one that
// lies in [low, high), and the incoming records [lo, hi).
type rewrite struct {
	old       *tile
	low, high block.Key
	lo, hi    int
}

// insertion merges sorted records into one space.
type insertion struct {
	*source
	space    Space
	incoming sequence
	planned  rewrite // the latest
}

// insert merges incoming into the tiles of a space, and notes that in next.
func (w *Writer) insert(ctx context.Context, space Space, incoming sequence, next *state) error {
	if incoming.run.Len() == 0 {
		return nil
	}
	next.generations[space]++
	ctx, workers := par.Fix(ctx)
	workspaces := make([]workspace, workers)
	meter := progress.Start(ctx, incoming.run.Len())
	for in := (insertion{source: w.source, space: space, incoming: incoming}); !in.isPlanned(); {
		jobs, err := in.plan(ctx)
		if err != nil {
			return err
		}
		err = turns.For(ctx, len(jobs), func(worker, job int, inTurn turns.Turn) error {
			rows := in.encode(&workspaces[worker], jobs[job])
			defer meter.Add(jobs[job][len(jobs[job])-1].hi - jobs[job][0].lo)
			return inTurn(func() error {
				for _, row := range rows {
					if err := putTile(ctx, w.conn, row); err != nil {
						return err
					}
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *insertion) isPlanned() bool { return in.planned.hi == in.incoming.run.Len() }

// plan returns the next jobs, each of about jobSize records.
func (in *insertion) plan(ctx context.Context) (jobs [][]rewrite, err error) {
	for len(jobs) < jobsAtOnce && !in.isPlanned() {
		var job []rewrite
		for work := 0; work < jobSize && !in.isPlanned(); {
			if in.planned, err = in.next(ctx); err != nil {
				return nil, err
			}
			job = append(job, in.planned)
			work += in.planned.hi - in.planned.lo + in.planned.old.Len() + in.planned.old.bytes/bytesPerRecord
		}
		jobs = append(jobs, job)
	}
	return jobs, ctx.Err()
}

// next returns the rewrite after the one planned last. A tile that receives
// more than jobSize records is rewritten in several parts.
func (in *insertion) next(ctx context.Context) (r rewrite, err error) {
	r = rewrite{old: in.planned.old, low: in.planned.high, lo: in.planned.hi}
	if first := in.incoming.key(r.lo); r.old == nil || !r.old.covers(&first) {
		// Not through the cache, which must never see uncommitted tiles.
		if r.old, err = in.holding(ctx, in.space, &first); err != nil {
			return r, err
		}
		r.low = r.old.low
	}
	inTile := sort.Search(min(in.incoming.run.Len()-r.lo, jobSize+1), func(i int) bool {
		key := in.incoming.key(r.lo + i)
		return !key.Less(&r.old.high)
	})
	if r.hi, r.high = r.lo+inTile, r.old.high; inTile > jobSize {
		r.hi--
		r.high = in.incoming.key(r.hi)
	}
	return r, nil
}

// encode returns the rows of a job's new tiles, valid until w is used again.
func (in *insertion) encode(w *workspace, job []rewrite) (rows [][]byte) {
	w.out = w.out[:0]
	for _, r := range job {
		run := in.incoming.slice(r.lo, r.hi, &w.incoming)
		if old := r.old.decode(&w.Decoder, &r.low, &r.high); old.Len() > 0 {
			w.merged.Reset()
			w.merged.Merge(old, run)
			run = w.merged
		}
		for low := r.low; run.Len() > 0; {
			n, high, start := block.Fit(run), r.high, len(w.out)
			if n < run.Len() {
				high = run.Records[n].Key
			}
			w.out = appendTile(w.out, &w.Encoder, in.space, &low, &high, run.Slice(0, n))
			rows, low, run = append(rows, w.out[start:]), high, run.Slice(n, run.Len())
		}
	}
	return rows
}
