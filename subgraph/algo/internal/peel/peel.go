// Package peel removes a graph's nodes of low degree, wave after wave.
//
// A small wave lowers its neighbours' degrees. After a large one it is cheaper
// for the nodes that are left to count their neighbours again, which reads the
// lists in order and on all cores.
package peel

import (
	"context"
	"math"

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
	loweringCost = 3
)

// Peeler holds what is left of a graph.
type Peeler struct {
	// Peeled lists the removed nodes in order of removal, and Left the others, ascending.
	Peeled, Left []uint32
	// Least is the least degree that Peel left.
	Least uint32

	ctx     context.Context
	sides   []subgraph.Adjacency // together, each node's edges
	degrees []uint32             // exact for Left; at most the last level for the others
	present []uint8              // by node: 0 once a count has found it removed
	counted int                  // how many of Peeled are marked in present
	work    int                  // in the lists of Left
}

// New returns a peeler of the n nodes whose edges the sides list between them. It works in ctx's arena.
func New(ctx context.Context, n int, sides []subgraph.Adjacency) (*Peeler, error) {
	arena := mem.Of(ctx)
	p := &Peeler{
		Peeled: mem.Raw[uint32](arena, n)[:0], Left: mem.Raw[uint32](arena, n),
		ctx: ctx, sides: sides, degrees: mem.Make[uint32](arena, n), present: mem.Raw[uint8](arena, n),
	}
	for _, side := range sides {
		p.work += nodeWork*n + len(side.Nodes)
	}
	return p, par.For(ctx, n, scanGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			p.Left[node], p.present[node] = uint32(node), 1
		}
		for _, side := range sides {
			for node := lo; node < hi; node++ {
				p.degrees[node] += side.Offsets[node+1] - side.Offsets[node]
			}
		}
	})
}

// Peel removes nodes until all that are left have a degree above level, which must not fall from call to call.
func (p *Peeler) Peel(level uint32) error {
	next := len(p.Peeled)
	err := p.sift(level, true)
	for err == nil && next < len(p.Peeled) && len(p.Peeled) < len(p.degrees) {
		wave := p.Peeled[next:]
		next = len(p.Peeled)
		work := p.workOf(wave)
		if p.work -= work; work*loweringCost*min(par.Workers(p.ctx), 8) > p.work {
			err = p.recount(level)
		} else {
			err = p.lower(wave, level)
		}
	}
	if err != nil {
		return err
	}
	return p.sift(level, false)
}

// sift drops from Left the nodes at or below level. With peel it adds them to Peeled.
func (p *Peeler) sift(level uint32, peel bool) error {
	kept := 0
	p.Least = math.MaxUint32
	err := par.Serial(p.ctx, len(p.Left), scanGrain, func(lo, hi int) {
		left, degrees, least, at := p.Left, p.degrees, p.Least, kept
		for _, node := range left[lo:hi] {
			if degree := degrees[node]; degree > level {
				left[at], least = node, min(least, degree)
				at++
			} else if peel {
				p.Peeled = append(p.Peeled, node)
			}
		}
		p.Least, kept = least, at
	})
	p.Left = p.Left[:kept]
	return err
}

func (p *Peeler) workOf(nodes []uint32) (work int) {
	for _, side := range p.sides {
		for _, node := range nodes {
			work += nodeWork + int(side.Offsets[node+1]-side.Offsets[node])
		}
	}
	return work
}

// recount finds the degrees of the nodes that are left anew, and peels those at or below level.
func (p *Peeler) recount(level uint32) error {
	if err := p.sift(level, false); err != nil {
		return err
	}
	for _, node := range p.Peeled[p.counted:] {
		p.present[node] = 0
	}
	p.counted = len(p.Peeled)
	err := par.For(p.ctx, len(p.Left), countGrain, func(_, lo, hi int) {
		present := p.present
		for _, node := range p.Left[lo:hi] {
			degree := uint32(0)
			for _, side := range p.sides {
				for _, neighbor := range side.Of(node) {
					degree += uint32(present[neighbor])
				}
			}
			p.degrees[node] = degree
		}
	})
	if err != nil {
		return err
	}
	return p.sift(level, true)
}

// lower removes the edges of a wave, and peels the nodes that fall to level.
func (p *Peeler) lower(wave []uint32, level uint32) error {
	return par.Serial(p.ctx, len(wave), run, func(lo, hi int) {
		for _, side := range p.sides {
			touch(side, wave[lo:hi])
			for _, node := range wave[lo:hi] {
				p.Peeled = lowerEach(p.degrees, side.Of(node), level, p.Peeled)
			}
		}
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
