package store

import (
	"context"
	"errors"
	"math"
	"time"

	"macrame/internal/mem"
	"macrame/ledger/internal/block"
)

// View is the records of one commit. It lasts as long as its transaction, and
// goroutines may share it.
type View struct {
	Head Head
	*source
	overlay overlay
}

// With returns the view as it would be after a commit. It keeps changes, and
// may allocate in arena.
func (v *View) With(ctx context.Context, arena *mem.Arena, head Head, changes *Changes) (*View, error) {
	next := &View{Head: head, source: v.source, overlay: v.overlay}
	return next, next.overlay.add(ctx, arena, changes)
}

// Now is the wall clock, unless that is behind what the file has recorded.
func (v *View) Now() int64 { return max(time.Now().UnixMicro(), v.Head.Stamp) }

// Damaged returns the error for records that contradict each other.
func (v *View) Damaged(how string) error { return v.conn.Damaged(how) }

// ErrStop ends a scan early, and is not reported.
var ErrStop = errors.New("stop scanning")

const (
	// A scan reads ahead by as many tiles as it has already passed, up to
	// readAheadBytes. Only its first few are cached.
	readAheadBytes = 512 << 10
	cachedAhead    = 8
)

// Scanner reads one space, for one goroutine. Nearby scans are cheapest.
type Scanner struct {
	// Sweeps says that every scan is read to its end, and once: it then reads
	// far ahead from the start, and caches next to nothing.
	Sweeps bool

	view    *View
	space   Space
	tile    *tile   // the one read last
	ahead   []*tile // those after it
	decoder block.Decoder
	merged  [2]block.Run
}

// Scanner returns a scanner of a space.
func (v *View) Scanner(space Space) Scanner { return Scanner{view: v, space: space} }

// Scan visits the records in [low, high) in key order, a few hundred at a time.
// A run and its payloads are valid only during the visit.
func (s *Scanner) Scan(ctx context.Context, low, high block.Key, visit func(block.Run) error) error {
	for passed := 0; low.Less(&high); passed++ {
		if err := s.seek(ctx, &low, &high, passed); err != nil {
			return err
		}
		end := s.pieceEnd(&low, high)
		if run := s.piece(&low, &end); run.Len() > 0 {
			if err := visit(run); errors.Is(err, ErrStop) {
				return nil
			} else if err != nil {
				return err
			}
		}
		low = end
	}
	return nil
}

// BlockStart returns the first key that could be in the same block as key.
func (s *Scanner) BlockStart(ctx context.Context, key block.Key) (block.Key, error) {
	if err := s.seek(ctx, &key, nil, 0); err != nil {
		return key, err
	}
	return s.tile.low, nil
}

// seek makes s.tile cover key, for a scan that has passed so many pieces.
func (s *Scanner) seek(ctx context.Context, key, high *block.Key, passed int) (err error) {
	if err := ctx.Err(); err != nil || s.tile != nil && s.tile.covers(key) {
		return err
	}
	if len(s.ahead) > 0 && s.ahead[0].covers(key) {
		s.tile, s.ahead = s.ahead[0], s.ahead[1:]
		return nil
	}
	cache := s.view.snapshot.caches[s.space]
	if t := cache.get(key); t != nil {
		s.tile = t
		return nil
	}
	if passed == 0 {
		if s.tile, err = s.view.holding(ctx, s.space, key); err == nil {
			cache.put(s.tile)
		}
		return err
	}
	if s.Sweeps {
		passed = math.MaxInt
	}
	tiles, err := s.view.following(ctx, s.space, key, high, min(passed, 1+readAheadBytes/(s.tile.bytes+tileOverhead)))
	if err != nil {
		return err
	}
	if s.tile, s.ahead = tiles[0], tiles[1:]; passed <= cachedAhead {
		for _, t := range tiles {
			cache.put(t)
		}
	}
	return nil
}

// pieceEnd returns where the piece that starts at low ends: with the tile, or
// sooner if the overlay has much to add.
func (s *Scanner) pieceEnd(low *block.Key, end block.Key) block.Key {
	if s.tile.high.Less(&end) {
		end = s.tile.high
	}
	for _, run := range s.view.overlay[s.space] {
		if run.Len() <= jobSize {
			break
		}
		if at := run.Search(low) + jobSize; at < run.Len() && run.Records[at].Less(&end) {
			end = run.Records[at].Key
		}
	}
	return end
}

func (s *Scanner) piece(low, end *block.Key) block.Run {
	piece := s.tile.decode(&s.decoder, low, end)
	spare, other := &s.merged[0], &s.merged[1]
	for _, run := range s.view.overlay[s.space] {
		at := run.Search(low)
		if at == run.Len() || !run.Records[at].Less(end) {
			continue
		}
		spare.Reset()
		spare.Merge(piece, run.Slice(at, run.Search(end)))
		piece, spare, other = *spare, other, spare
	}
	return piece
}
