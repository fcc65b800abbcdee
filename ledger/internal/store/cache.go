package store

import (
	"slices"
	"sort"
	"sync"

	"macrame/ledger/internal/block"
)

const (
	// cacheBytes bounds each space's cache, which starts over when it is full.
	cacheBytes = 32 << 20
	// tileOverhead is what a tile takes beside its row.
	tileOverhead = 640
)

// cache holds tiles of one generation of a space, in key order.
type cache struct {
	mu    sync.RWMutex
	tiles []*tile
	pairs []uint64 // of each tile's low, to search without following pointers
	bytes int
}

// after returns the position of the first tile that starts after key.
func (c *cache) after(key *block.Key) int {
	pair := key.Pair()
	return sort.Search(len(c.pairs), func(i int) bool {
		return c.pairs[i] > pair || c.pairs[i] == pair && key.Less(&c.tiles[i].low)
	})
}

func (c *cache) get(key *block.Key) *tile {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if at := c.after(key); at > 0 && key.Less(&c.tiles[at-1].high) {
		return c.tiles[at-1]
	}
	return nil
}

func (c *cache) put(t *tile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes > cacheBytes {
		c.tiles, c.pairs, c.bytes = nil, nil, 0
	}
	if at := c.after(&t.low); t.bytes < cacheBytes/8 && (at == 0 || c.tiles[at-1].low != t.low) {
		c.tiles, c.pairs = slices.Insert(c.tiles, at, t), slices.Insert(c.pairs, at, t.low.Pair())
		c.bytes += t.bytes + tileOverhead
	}
}
