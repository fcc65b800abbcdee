package property

import (
	"math"
	"unsafe"

	"macrame/internal/mem"
)

// plane is the adjacency in one direction: a contiguous run for each node and
// label. A node's first run stands at its number; any others are found by hash
// and chained behind it. Every edge knows its position in its run, so removing
// one is a swap with the last, however long the run.
type plane struct {
	arena *mem.Arena
	pool  pool

	heads     []run      // by node
	extras    []extraRun // number 0 stands for none
	freeExtra uint32     // linked by next
	lookup    table      // of extras, by node and label

	// The halves of each slot's position. Few graphs have a run that needs the high ones.
	low, high []uint16

	changes int // since the last compact
}

type extraRun struct {
	run
	node     Node
	previous uint32 // 0 for the head
}

func runHash(node Node, label Label) uint32 { return hashNumber(uint64(node)<<16 | uint64(label)) }

// find returns a node's run under a label, or nil. Any reserve moves the runs.
func (p *plane) find(node Node, label Label) *run {
	head := &p.heads[node]
	if head.label == label {
		return head
	}
	return p.findExtra(node, label)
}

func (p *plane) findExtra(node Node, label Label) *run {
	if number := p.extraNumber(node, label); number != 0 {
		return &p.extras[number].run
	}
	return nil
}

func (p *plane) extraNumber(node Node, label Label) uint32 {
	if p.heads[node].next == 0 {
		return 0
	}
	hash := runHash(node, label)
	for number, at, ok := p.lookup.candidate(hash, p.lookup.home(hash)); ok; number, at, ok = p.lookup.candidate(hash, at) {
		if extra := &p.extras[number]; extra.node == node && extra.label == label {
			return number
		}
	}
	return 0
}

// first and following walk the runs of a node that a label selects. Under
// AnyLabel the first may be empty.
func (p *plane) first(node Node, label Label) *run {
	if head := &p.heads[node]; label == AnyLabel || head.label == label {
		return head
	}
	return p.findExtra(node, label)
}

func (p *plane) following(r *run, label Label) *run {
	if label != AnyLabel || r.next == 0 {
		return nil
	}
	return &p.extras[r.next].run
}

// reserveRuns makes room for n calls of open that find the head taken.
func (p *plane) reserveRuns(n int) {
	extend(p.arena, &p.extras, 1)
	reserve(p.arena, &p.extras, n)
	p.lookup.reserve(p.arena, n)
}

// open returns a node's run under a label, starting an empty one if need be.
func (p *plane) open(node Node, label Label) *run {
	if r := p.find(node, label); r != nil {
		return r
	}
	head := &p.heads[node]
	if head.label == AnyLabel {
		head.label = label
		return head
	}
	number := p.freeExtra
	if number != 0 {
		p.freeExtra = p.extras[number].next
	} else {
		number, p.extras = uint32(len(p.extras)), append(p.extras, extraRun{})
	}
	p.extras[number] = extraRun{label: label, next: head.next, node: node}
	p.extras[head.next].previous, head.next = number, number
	p.lookup.insert(runHash(node, label), number)
	return &p.extras[number].run
}

// closeIfEmpty gives up a node's run that has no edges.
func (p *plane) closeIfEmpty(node Node, r *run) {
	if r.size > 0 {
		return
	}
	p.pool.release(r)
	if r == &p.heads[node] {
		*r = run{next: r.next}
		return
	}
	number := p.extraNumber(node, r.label)
	previous := p.extras[number].previous
	if previous == 0 {
		p.heads[node].next = r.next
	} else {
		p.extras[previous].next = r.next
	}
	p.extras[r.next].previous = previous
	p.lookup.remove(runHash(node, r.label), number)
	*r, p.freeExtra = run{next: p.freeExtra}, number
}

// reservePositions makes room for slots below end, in runs up to the given size.
func (p *plane) reservePositions(end int, size uint32) {
	extend(p.arena, &p.low, end)
	if p.high != nil || size > math.MaxUint16 {
		extend(p.arena, &p.high, len(p.low))
	}
}

func (p *plane) position(slot uint32) uint32 {
	if p.high == nil {
		return uint32(p.low[slot])
	}
	return uint32(p.low[slot]) | uint32(p.high[slot])<<16
}

func (p *plane) setPosition(slot, position uint32) {
	if p.low[slot] = uint16(position); p.high != nil {
		p.high[slot] = uint16(position >> 16)
	}
}

// reserveLink makes room for the same call of link.
func (p *plane) reserveLink(node Node, label Label, slot uint32) {
	r := p.find(node, label)
	if r == nil {
		if r = (&run{}); p.heads[node].label != AnyLabel {
			p.reserveRuns(1)
		}
	}
	p.reservePositions(int(slot)+1, r.size+1)
	p.pool.reserve(p.arena, shortfall(r, 1))
	p.pool.prefetchLink(r)
}

func (p *plane) link(node Node, label Label, slot uint32, far Node) {
	r := p.open(node, label)
	at := r.size
	p.pool.widen(r, 1)
	p.pool.resize(r, at+1)
	p.pool.far(r)[at], p.pool.slots(r)[at] = far, slot
	p.setPosition(slot, at)
	p.changes++
}

// unlink removes an edge and returns its far end. It allocates nothing.
func (p *plane) unlink(node Node, label Label, slot uint32) Node {
	r, at := p.find(node, label), p.position(slot)
	far, slots, last := p.pool.far(r), p.pool.slots(r), r.size-1
	end := far[at]
	far[at], slots[at] = far[last], slots[last]
	p.setPosition(slots[at], at)
	p.pool.resize(r, last)
	p.closeIfEmpty(node, r)
	p.changes++
	return end
}

// wasteful reports whether compact would free an eighth of the pool. It also
// waits for enough changes to pay for it, or a hub that gains and loses one
// edge at the end of its block would be copied each time.
func (p *plane) wasteful() bool {
	work := p.pool.needed + len(p.heads) + len(p.extras)
	return len(p.pool.words)/2-p.pool.needed > work/8+1024 && p.changes > work/64
}

// compact packs the runs in node order, without free blocks.
func (p *plane) compact() {
	needed := p.pool.needed
	packed := pool{words: mem.Raw[uint32](p.arena, 2*(needed+needed/4))[:0], needed: needed}
	for node := range p.heads {
		for r := &p.heads[node]; r != nil; r = p.following(r, AnyLabel) {
			p.pool.moveTo(&packed, r)
		}
	}
	discard(p.arena, p.pool.words)
	p.pool, p.changes = packed, 0
}

func (p *plane) bytes() int {
	return 4*len(p.pool.words) + len(p.heads)*int(unsafe.Sizeof(run{})) + len(p.extras)*int(unsafe.Sizeof(extraRun{})) +
		8*len(p.lookup.cells) + 2*(len(p.low)+len(p.high))
}
