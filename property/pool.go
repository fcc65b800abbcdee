package property

import (
	"math/bits"

	"macrame/internal/mem"
)

// run is the edges of one node under one label in one direction.
type run struct {
	start uint32 // of its block, in entries
	size  uint32
	label Label // AnyLabel if the run is not in use
	class uint8
	next  uint32 // the node's next extra run, or 0
}

// pool holds the blocks of all runs of a plane. A block of capacity c is c far
// ends, then c edge slots, so a walk reads no slots and a link touches one place.
// An outgrown block waits on the free list of its class, linked by its first word.
type pool struct {
	words  []uint32
	free   [classes]uint32 // one more than a start, or 0
	needed int             // entries, if every run had the smallest block that fits
}

const classes = 128

// classOf returns the smallest class that holds n entries. Capacities go 0, 1,
// 2, 4 … 16, then in four steps for each doubling, wasting a fifteenth on average.
func classOf(n uint32) uint8 {
	if n <= 16 {
		return uint8(min(n, (n+3)/2))
	}
	shift := bits.Len32(n-1) - 3
	return uint8(4*shift + int((n-1)>>shift) - 2)
}

var capacities = func() (capacities [classes]uint32) {
	for class := range capacities {
		if capacities[class] = uint32(max(class, 2*class-2)); class > 9 {
			capacities[class] = uint32((class-2)%4+5) << ((class - 2) / 4)
		}
	}
	return capacities
}()

func (r *run) capacity() uint32 { return capacities[r.class%classes] }

// fit returns the smallest capacity that holds n entries.
func fit(n uint32) int { return int(capacities[classOf(n)%classes]) }

// far returns the run's far ends. Their capacity reaches to the end of the pool.
func (p *pool) far(r *run) []Node { return p.words[2*int(r.start):][:r.size] }

func (p *pool) slots(r *run) []uint32 { return p.words[2*int(r.start)+int(r.capacity()):][:r.size] }

// shortfall returns how many entries to reserve before r can grow by n.
func shortfall(r *run, n uint32) int {
	if r.size+n <= r.capacity() {
		return 0
	}
	return fit(r.size + n)
}

func (p *pool) reserve(arena *mem.Arena, entries int) { reserve(arena, &p.words, 2*entries) }

// widen moves r, if need be, to a block with room for n more entries.
func (p *pool) widen(r *run, n uint32) {
	if r.size+n <= r.capacity() {
		return
	}
	old := *r
	r.class = classOf(r.size + n)
	if first := p.free[r.class]; first != 0 {
		r.start, p.free[r.class] = first-1, p.words[2*int(first-1)]
	} else {
		r.start = uint32(len(p.words) / 2)
		p.words = p.words[:len(p.words)+2*int(r.capacity())]
	}
	copy(p.far(r), p.far(&old))
	copy(p.slots(r), p.slots(&old))
	p.release(&old)
}

// prefetchLink starts loading what one more entry of r will touch.
func (p *pool) prefetchLink(r *run) {
	end := 2*int(r.start) + int(r.size)
	prefetch(p.words, end+int(r.capacity())-1)
	if r.size < r.capacity() {
		prefetch(p.words, end)
	} else {
		prefetch(p.words, 2*int(r.start))
		prefetch(p.words, 2*int(p.free[(r.class+1)%classes]-1))
	}
}

func (p *pool) release(r *run) {
	if r.class != 0 {
		p.words[2*int(r.start)], p.free[r.class] = p.free[r.class], r.start+1
	}
}

func (p *pool) resize(r *run, size uint32) {
	p.needed += fit(size) - fit(r.size)
	r.size = size
}

// moveTo appends r's entries to another pool, in the smallest block that fits.
func (p *pool) moveTo(other *pool, r *run) {
	old := *r
	r.start, r.class = uint32(len(other.words)/2), classOf(r.size)
	other.words = other.words[:len(other.words)+2*int(r.capacity())]
	copy(other.far(r), p.far(&old))
	copy(other.slots(r), p.slots(&old))
}
