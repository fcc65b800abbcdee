package store

import (
	"context"
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/sqlfile"
)

// tile is the block that holds all of a space's records in [low, high). Its row
// is keyed by the space and low, and holds high, the block, and a checksum
// seeded with the row's key. So a tile that is lost or misplaced is noticed.
type tile struct {
	block.Block
	low, high block.Key
	bytes     int
}

const rowKeySize = 1 + block.KeySize

func (t *tile) covers(key *block.Key) bool { return !key.Less(&t.low) && key.Less(&t.high) }

// bounds returns the positions of the records in [low, high).
func (t *tile) bounds(low, high *block.Key) (lo, hi int) {
	if t.low.Less(low) { // guess that the keys are spread evenly
		share := float64(low.Pair()-t.low.Pair()) / (float64(t.high.Pair()-t.low.Pair()) + 1)
		lo = t.Search(int(share*float64(t.Len())), low)
	}
	if hi = t.Len(); high.Less(&t.high) {
		hi = t.Search(lo, high)
	}
	return lo, hi
}

// decode returns the records in [low, high).
func (t *tile) decode(decoder *block.Decoder, low, high *block.Key) block.Run {
	lo, hi := t.bounds(low, high)
	return decoder.Decode(&t.Block, lo, hi)
}

func appendRowKey(out []byte, space Space, key *block.Key) []byte {
	return key.Append(append(out, byte(space)))
}

// appendTile appends a row's key, then its data.
func appendTile(out []byte, encoder *block.Encoder, space Space, low, high *block.Key, run block.Run) []byte {
	out = appendRowKey(out, space, low)
	start := len(out)
	return seal(encoder.Append(high.Append(out), run), start, xxh3.Hash(out[start-rowKeySize:]))
}

func parseTile(space Space, key, data []byte) (*tile, bool) {
	if len(key) != rowKeySize || key[0] != byte(space) || !isSealed(data, block.KeySize, xxh3.Hash(key)) {
		return nil, false
	}
	t := &tile{low: block.ReadKey([block.KeySize]byte(key[1:])), high: block.ReadKey([block.KeySize]byte(data)), bytes: len(data)}
	rest, ok := t.Parse(data[block.KeySize:])
	return t, ok && len(rest) == checksumSize
}

// tileQueries are the statements for one table of tiles.
type tileQueries struct{ holding, following, put string }

func queriesOf(table string) *tileQueries {
	return &tileQueries{
		holding:   "SELECT low, data FROM " + table + " WHERE low <= ? ORDER BY low DESC LIMIT 1",
		following: "SELECT low, data FROM " + table + " WHERE low >= ? AND low < ? ORDER BY low LIMIT ? + 0",
		put:       "INSERT INTO " + table + " VALUES(?, ?) ON CONFLICT(low) DO UPDATE SET data = excluded.data",
	}
}

var derivedQueries, annotationQueries = queriesOf("blocks"), queriesOf("annotations")

func (s Space) queries() *tileQueries {
	if s == Annotations {
		return annotationQueries
	}
	return derivedQueries
}

func putTile(ctx context.Context, conn *sqlfile.Conn, row []byte) error {
	return conn.Exec(ctx, Space(row[0]).queries().put, row[:rowKeySize], row[rowKeySize:])
}

// writeEmptyBlocks gives each space below end its first tile.
func writeEmptyBlocks(ctx context.Context, conn *sqlfile.Conn, end Space) error {
	for space := range end {
		if err := putTile(ctx, conn, appendTile(nil, new(block.Encoder), space, &block.First, &block.Last, block.Run{})); err != nil {
			return err
		}
	}
	return nil
}

// source reads the tiles of one snapshot, for any number of goroutines.
type source struct {
	mu       sync.Mutex
	conn     *sqlfile.Conn
	snapshot *snapshot
}

// holding reads the tile that covers key.
func (s *source) holding(ctx context.Context, space Space, key *block.Key) (*tile, error) {
	s.mu.Lock()
	rows, err := s.conn.Query(ctx, space.queries().holding, appendRowKey(nil, space, key))
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	tiles, err := s.parse(space, key, rows)
	if err != nil {
		return nil, err
	}
	return tiles[0], nil
}

// following reads at most limit tiles in a row, of which the first starts at
// low and none at or after high.
func (s *source) following(ctx context.Context, space Space, low, high *block.Key, limit int) ([]*tile, error) {
	s.mu.Lock()
	rows, err := s.conn.Query(ctx, space.queries().following, appendRowKey(nil, space, low), appendRowKey(nil, space, high), int64(limit))
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return s.parse(space, low, rows)
}

// parse returns at least one tile, and makes sure that they cover key onwards.
func (s *source) parse(space Space, key *block.Key, rows []sqlfile.Row) ([]*tile, error) {
	tiles := make([]*tile, 0, len(rows))
	for _, row := range rows {
		t, ok := parseTile(space, row.Bytes(0), row.Bytes(1))
		if !ok || !t.covers(key) {
			break
		}
		tiles, key = append(tiles, t), &t.high
	}
	if len(tiles) < max(len(rows), 1) {
		remedy := "; rebuild() remakes it from the log"
		if space == Annotations {
			remedy = ""
		}
		return nil, s.conn.Damaged(fmt.Sprintf("a block of %s is missing or does not match its checksum%s", space, remedy))
	}
	return tiles, nil
}
