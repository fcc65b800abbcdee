package store

import (
	"context"
	"encoding/binary"
	"math"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/sqlfile"
)

// state is the file's one mutable row. It changes only when blocks do.
type state struct {
	head   Head  // as of the batch numbered folded
	folded int64 // the last batch of the log that the blocks hold
	// A space's generation grows whenever its blocks change.
	generations [spaces]uint64
}

const stateSize = headSize + 8 + 8*int(spaces)

func (s *state) write(ctx context.Context, conn *sqlfile.Conn) error {
	data := binary.LittleEndian.AppendUint64(s.head.append(nil), uint64(s.folded))
	for _, generation := range s.generations {
		data = binary.LittleEndian.AppendUint64(data, generation)
	}
	return conn.Exec(ctx, "REPLACE INTO state VALUES(1, ?)", seal(data, 0, 0))
}

func readState(ctx context.Context, conn *sqlfile.Conn) (s state, err error) {
	rows, err := conn.Query(ctx, "SELECT data FROM state")
	if err != nil {
		return s, err
	}
	if len(rows) != 1 || !isSealed(rows[0].Bytes(0), stateSize, 0) {
		return s, conn.Damaged("its state does not match its checksum")
	}
	data := rows[0].Bytes(0)
	s.head, s.folded = readHead(data), int64(binary.LittleEndian.Uint64(data[headSize:]))
	for space := range s.generations {
		s.generations[space] = binary.LittleEndian.Uint64(data[headSize+8+8*space:])
	}
	return s, nil
}

// snapshot is what a handle remembers of one commit. It is immutable but for
// its caches.
type snapshot struct {
	state  state
	caches [spaces]*cache

	head     Head
	last     int64   // the log's last batch
	tail     overlay // the batches after state.folded
	tailSize int
}

// advance returns the snapshot of what conn sees, which is not older than s.
func (s *snapshot) advance(ctx context.Context, conn *sqlfile.Conn) (*snapshot, error) {
	stored, err := readState(ctx, conn)
	if err != nil {
		return nil, err
	}
	next := *s
	if stored != s.state || s.caches[0] == nil {
		next = snapshot{state: stored, caches: s.caches, head: stored.head, last: stored.folded}
		for space, known := range s.caches {
			if known == nil || stored.generations[space] != s.state.generations[space] {
				next.caches[space] = new(cache)
			}
		}
	}
	var parts []*Changes
	var decoder block.Decoder
	err = readLog(ctx, conn, next.last, math.MaxInt64, func(b *batch) error {
		changes := new(Changes)
		b.each(func(space Space, stored *block.Block) {
			changes[space].Extend(decoder.Decode(stored, 0, stored.Len()))
		})
		next.head, next.last, next.tailSize = b.head, b.number, next.tailSize+changes.size()
		parts = append(parts, changes)
		return nil
	})
	if err != nil || len(parts) == 0 {
		return &next, err
	}
	all := Combine(nil, parts)
	return &next, next.tail.add(ctx, nil, &all)
}
