// Package peel removes a graph's nodes of low degree, wave after wave.
//
// A small wave lowers its neighbours' degrees. After a large one it is cheaper
// for the nodes that are left to count their neighbours again, which reads the
// lists in order and on all cores.
package peel

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

const (
	scanGrain  = 1 << 18
	countGrain = 1 << 10
	// run is how many nodes of a wave have their lists fetched together.
	run = 32
	// Work counts 1 for an entry of a list and nodeWork for the list.
	nodeWork = 16
	// loweringCost is how much more the same work costs in lowering than in counting, on one core.
	loweringCost = 4
)

// Peeler holds what is left of a graph.
type Peeler struct {
	// Peeled lists the removed nodes in order of removal.
	Peeled []uint32

	ctx     context.Context
	workers int
	sides   []subgraph.Adjacency // together, each node's edges
	degrees []uint32             // at most the last level for a removed node
	present []uint8              // by node: 1, or 0 if it is in Peeled[:marked]
	marked  int
	left    []uint32 // ascending: the nodes that are left, and those removed since the last sift
	least   uint32   // the least degree that the last sift kept
	work    int      // in the lists whose edges are not yet removed
}

// New returns a peeler of the n nodes whose edges the sides list between them. It works in ctx's arena.
func New(ctx context.Context, n int, sides []subgraph.Adjacency) (*Peeler, error) {
	arena := mem.Of(ctx)
	p := &Peeler{
		Peeled: mem.Raw[uint32](arena, n)[:0], left: mem.Raw[uint32](arena, n), workers: min(par.Workers(ctx), 8),
		ctx: ctx, sides: sides, degrees: mem.Make[uint32](arena, n), present: mem.Raw[uint8](arena, n),
	}
	for _, side := range sides {
		p.work += nodeWork*n + len(side.Nodes)
	}
	return p, par.For(ctx, n, scanGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			p.left[node], p.present[node] = uint32(node), 1
		}
		for _, side := range sides {
			for node := lo; node < hi; node++ {
				p.degrees[node] += side.Offsets[node+1] - side.Offsets[node]
			}
		}
	})
}

// Peel removes nodes until all that are left have a degree above level, which
// must rise from call to call. It returns the next level that may remove any.
func (p *Peeler) Peel(level uint32) (uint32, error) {
	next := len(p.Peeled)
	err := p.sift(level)
	if next == len(p.Peeled) {
		return p.least, err
	}
	// Once every node is removed, their edges no longer matter.
	for err == nil && next < len(p.Peeled) && len(p.Peeled) < len(p.degrees) {
		wave := p.Peeled[next:]
		next = len(p.Peeled)
		if len(wave)*(nodeWork+int(level))*loweringCost*p.workers > p.work {
			err = p.recount(level)
		} else {
			err = p.lower(wave, level)
		}
	}
	return level + 1, err
}

// Left returns the nodes that are left, ascending.
func (p *Peeler) Left() []uint32 {
	p.mark()
	p.left = slices.DeleteFunc(p.left, func(node uint32) bool { return p.present[node] == 0 })
	return p.left
}

func (p *Peeler) mark() {
	for _, node := range p.Peeled[p.marked:] {
		p.present[node] = 0
	}
	p.marked = len(p.Peeled)
}

// sift peels the nodes at or below level, and drops all removed ones from left.
func (p *Peeler) sift(level uint32) error {
	p.mark()
	kept := 0
	p.least = math.MaxUint32
	err := par.Serial(p.ctx, len(p.left), scanGrain, func(lo, hi int) {
		left, degrees, present, peeled, least, at := p.left, p.degrees, p.present, p.Peeled, p.least, kept
		for _, node := range left[lo:hi] {
			if degree := degrees[node]; degree > level {
				left[at], least = node, min(least, degree)
				at++
			} else if present[node] != 0 {
				peeled = append(peeled, node)
			}
		}
		p.Peeled, p.least, kept = peeled, least, at
	})
	p.left = p.left[:kept]
	return err
}

// recount finds the degrees of the nodes that are left anew, and peels those at or below level.
func (p *Peeler) recount(level uint32) error {
	p.mark()
	var total atomic.Int64
	err := par.For(p.ctx, len(p.left), countGrain, func(_, lo, hi int) {
		work := 0
		for _, node := range p.left[lo:hi] {
			if p.present[node] == 0 {
				continue
			}
			degree := uint32(0)
			for _, side := range p.sides {
				list := side.Of(node)
				degree, work = degree+countPresent(p.present, list), work+nodeWork+len(list)
			}
			p.degrees[node] = degree
		}
		total.Add(int64(work))
	})
	if err != nil {
		return err
	}
	p.work = int(total.Load())
	return p.sift(level)
}

func countPresent(present []uint8, nodes []uint32) (count uint32) {
	for _, node := range nodes {
		count += uint32(present[node])
	}
	return count
}

// lower removes the edges of a wave, and peels the nodes that fall to level.
func (p *Peeler) lower(wave []uint32, level uint32) error {
	return par.Serial(p.ctx, len(wave), run, func(lo, hi int) {
		peeled, work := p.Peeled, 0
		for _, side := range p.sides {
			touch(side, wave[lo:hi])
			for _, node := range wave[lo:hi] {
				list := side.Of(node)
				peeled, work = lowerEach(p.degrees, list, level, peeled), work+nodeWork+len(list)
			}
		}
		p.Peeled, p.work = peeled, p.work-work
	})
}

// touch reads scattered lists ahead of their use, while the cache misses
// can still overlap. It is not inlined, or the reads would be dropped.
//
//go:noinline
func touch(lists subgraph.Adjacency, nodes []uint32) (sum uint32) {
	for _, node := range nodes {
		if list := lists.Of(node); len(list) > 0 {
			sum += list[0] + list[len(list)/2] + list[len(list)-1]
		}
	}
	return sum
}

// lowerEach takes one from each node's degree and queues those that reach
// level. A node that was queued earlier only sinks further, so it needs no test.
func lowerEach(degrees, nodes []uint32, level uint32, queue []uint32) []uint32 {
	lower := func(node uint32) {
		if degrees[node]--; degrees[node] == level {
			queue = append(queue, node)
		}
	}
	for ; len(nodes) >= 4; nodes = nodes[4:] {
		a, b, c, d := nodes[0], nodes[1], nodes[2], nodes[3] // ahead of the stores, which would delay them
		lower(a)
		lower(b)
		lower(c)
		lower(d)
	}
	for _, node := range nodes {
		lower(node)
	}
	return queue
}
