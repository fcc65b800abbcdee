package mem

import (
	"math/bits"
	"slices"
	"sync"
	"time"
)

const (
	hugePage = 2 << 20

	// Touching fresh pages costs several times more than refilling used ones,
	// so freed mappings wait a moment for the next call.
	poolBytes    = 1 << 30
	poolMappings = 256
	poolPatience = 1500 * time.Millisecond
)

// sizeClass rounds size up by at most a quarter, so that mappings get reused,
// and to whole huge pages once it spans one.
func sizeClass(size int) int {
	step := 1 << (bits.Len(uint(size)) - 3)
	if size >= hugePage {
		step = max(step/4, hugePage)
	}
	return (size + step - 1) &^ (step - 1)
}

type idleMapping struct {
	data  []byte
	since time.Time
}

// pool holds freed mappings, oldest first.
type pool struct {
	mu       sync.Mutex
	mappings []idleMapping
	bytes    int
	decaying bool
	refused  time.Time // when the system last refused memory
}

var idle pool

// take returns the smallest mapping that fits size without much waste, or nil.
func (p *pool) take(size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	best, bestSize := -1, size+size/2
	for i, m := range p.mappings {
		if len(m.data) >= size && len(m.data) <= bestSize {
			best, bestSize = i, len(m.data)
		}
	}
	if best < 0 {
		return nil
	}
	data := p.mappings[best].data
	p.mappings = slices.Delete(p.mappings, best, best+1)
	p.bytes -= len(data)
	return data
}

func (p *pool) put(data []byte) {
	if len(data) > poolBytes/2 {
		unmap(data)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.refused) < poolPatience {
		unmap(data)
		return
	}
	p.mappings = append(p.mappings, idleMapping{data, time.Now()})
	p.bytes += len(data)
	for p.bytes > poolBytes || len(p.mappings) > poolMappings {
		p.dropOldest()
	}
	if !p.decaying {
		p.decaying = true
		time.AfterFunc(poolPatience, p.decay)
	}
}

func (p *pool) decay() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.mappings) > 0 && time.Since(p.mappings[0].since) >= poolPatience {
		p.dropOldest()
	}
	if p.decaying = len(p.mappings) > 0; p.decaying {
		time.AfterFunc(poolPatience/4, p.decay)
	}
}

// surrender returns every mapping to a system that is short of memory, as put
// then does with those that the failing call frees.
func (p *pool) surrender() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refused = time.Now()
	for len(p.mappings) > 0 {
		p.dropOldest()
	}
}

func (p *pool) dropOldest() {
	unmap(p.mappings[0].data)
	p.bytes -= len(p.mappings[0].data)
	p.mappings = slices.Delete(p.mappings, 0, 1)
}
