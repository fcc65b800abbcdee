package store

import (
	"context"
	"fmt"

	"macrame/internal/par"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/sqlfile"
	"macrame/ledger/internal/turns"
)

const (
	// jobSize is about how much one batch of the log holds, and how much a
	// worker encodes at a time.
	jobSize = 8192
	// bytesPerRecord is how many bytes of payload count as one record.
	bytesPerRecord = 256
)

// size measures a run in records, counting its payloads in.
func size(run block.Run) int { return run.Len() + run.PayloadBytes()/bytesPerRecord }

func (c *Changes) size() (total int) {
	for _, run := range c {
		total += size(run)
	}
	return total
}

// IsEmpty reports whether there is nothing to commit.
func (c *Changes) IsEmpty() bool { return c.size() == 0 }

// batch is one row of the log: the commit's head, any number of blocks, each
// after a byte that names its space, and a checksum seeded with the row's number.
type batch struct {
	number int64
	head   Head
	blocks []byte // with the checksum, as their slack
}

func parseBatch(number int64, data []byte) (b batch, ok bool) {
	if !isSealed(data, headSize, uint64(number)) {
		return b, false
	}
	b = batch{number, readHead(data), data[headSize:]}
	return b, b.each(func(Space, *block.Block) {})
}

// each visits the batch's blocks and reports whether all were well formed.
func (b *batch) each(visit func(Space, *block.Block)) (ok bool) {
	var stored block.Block
	for rest := b.blocks; len(rest) > checksumSize; {
		space := Space(rest[0])
		if rest, ok = stored.Parse(rest[1:]); !ok || space >= loggedSpaces {
			return false
		}
		visit(space, &stored)
	}
	return true
}

// readLog visits the batches after one number, up to and including another.
func readLog(ctx context.Context, conn *sqlfile.Conn, after, last int64, visit func(*batch) error) error {
	const batchesAtOnce = 64
	for {
		rows, err := conn.Query(ctx, "SELECT number, data FROM log WHERE number > ? AND number <= ? ORDER BY number LIMIT 64", after, last)
		if err != nil {
			return err
		}
		for _, row := range rows {
			after++
			b, ok := parseBatch(after, row.Bytes(1))
			if !ok || row.Int(0) != after {
				return conn.Damaged(fmt.Sprintf("batch %d of its log is missing or does not match its checksum", after))
			}
			if err := visit(&b); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil || len(rows) < batchesAtOnce {
			return err
		}
	}
}

// workspace is what one worker encodes with.
type workspace struct {
	block.Encoder
	block.Decoder
	incoming, merged block.Run
	out              []byte
}

// appendLog writes a commit as the batches after last, and returns the new last.
func appendLog(ctx context.Context, conn *sqlfile.Conn, last int64, head Head, changes *Changes) (int64, error) {
	batches := cutIntoBatches(changes)
	ctx, workers := par.Fix(ctx)
	workspaces := make([]workspace, min(workers, len(batches)))
	err := turns.For(ctx, len(batches), func(worker, job int, inTurn turns.Turn) error {
		w, number := &workspaces[worker], last+1+int64(job)
		w.out = head.append(w.out[:0])
		for space, run := range batches[job] {
			for run.Len() > 0 {
				n := block.Fit(run)
				w.out = w.Append(append(w.out, byte(space)), run.Slice(0, n))
				run = run.Slice(n, run.Len())
			}
		}
		w.out = seal(w.out, 0, uint64(number))
		return inTurn(func() error { return conn.Exec(ctx, "INSERT INTO log VALUES(?, ?)", number, w.out) })
	})
	return last + int64(len(batches)), err
}

func cutIntoBatches(changes *Changes) []Changes {
	if changes.size() <= jobSize {
		return []Changes{*changes}
	}
	var batches []Changes
	for space, run := range changes {
		for run.Len() > 0 {
			n := min(run.Len(), jobSize)
			for n > 1 && size(run.Slice(0, n)) > 2*jobSize {
				n /= 2
			}
			var part Changes
			part[space], run = run.Slice(0, n), run.Slice(n, run.Len())
			batches = append(batches, part)
		}
	}
	return batches
}
