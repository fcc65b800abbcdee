package layout

import (
	"context"

	"macrame/internal/mem"
)

const (
	leafSize = 12
	maxDepth = 40 // bounds the recursion, however points crowd
)

type body struct {
	at   point
	mass float64
	node uint32
}

// cell is a square of a quadtree, shrunk to the bodies in it.
type cell struct {
	centre point // of mass
	mass   float64
	reach  float64 // its diagonal, squared: from farther away it acts as one body
	next   uint32  // the first cell that is not inside this one
	lo, hi uint32  // a leaf's bodies
}

// tree is a Barnes-Hut quadtree with its cells in preorder, so that a walk
// needs no stack. Bodies stay sorted by cell from one build to the next.
type tree struct {
	arena  *mem.Arena
	bodies []body
	cells  []cell
}

func newTree(arena *mem.Arena, mass []float64) tree {
	bodies := mem.Raw[body](arena, len(mass))
	for u, m := range mass {
		bodies[u] = body{mass: m, node: uint32(u)}
	}
	return tree{arena: arena, bodies: bodies}
}

func (t *tree) build(ctx context.Context, at []point) error {
	for i := range t.bodies {
		t.bodies[i].at = at[t.bodies[i].node]
	}
	t.cells = t.cells[:0]
	t.add(ctx, 0, len(t.bodies), 0)
	return ctx.Err()
}

// add appends the cell of bodies [lo, hi) and the cells inside it.
func (t *tree) add(ctx context.Context, lo, hi, depth int) {
	if lo == hi || hi-lo > checkEvery && ctx.Err() != nil {
		return
	}
	var c cell
	extent := box{t.bodies[lo].at, t.bodies[lo].at}
	for _, b := range t.bodies[lo:hi] {
		extent.include(b.at)
		c.centre.x += b.at.x * b.mass
		c.centre.y += b.at.y * b.mass
		c.mass += b.mass
	}
	c.centre = point{c.centre.x / c.mass, c.centre.y / c.mass}
	c.reach = extent.width()*extent.width() + extent.height()*extent.height()

	self := len(t.cells)
	t.cells = mem.Append(t.arena, t.cells, c)
	if hi-lo <= leafSize || depth == maxDepth {
		c.lo, c.hi = uint32(lo), uint32(hi)
	} else {
		middle := extent.centre()
		right := t.divide(lo, hi, point{1, 0}, middle.x)
		cuts := [...]int{lo, t.divide(lo, right, point{0, 1}, middle.y), right, t.divide(right, hi, point{0, 1}, middle.y), hi}
		for quarter := range 4 {
			t.add(ctx, cuts[quarter], cuts[quarter+1], depth+1)
		}
	}
	c.next = uint32(len(t.cells))
	t.cells[self] = c
}

// divide moves the bodies that lie before limit along axis to the front, and
// returns where the others start.
func (t *tree) divide(lo, hi int, axis point, limit float64) int {
	for i := lo; i < hi; i++ {
		if at := t.bodies[i].at; at.x*axis.x+at.y*axis.y < limit {
			t.bodies[lo], t.bodies[i] = t.bodies[i], t.bodies[lo]
			lo++
		}
	}
	return lo
}

// push returns the sum of mass/distance from every body, away from each. A body
// at the very point adds nothing.
func (t *tree) push(at point) (sum point) {
	for i := 0; i < len(t.cells); {
		c := &t.cells[i]
		dx, dy := at.x-c.centre.x, at.y-c.centre.y
		if square := dx*dx + dy*dy; square > c.reach+tiny {
			strength := c.mass / square
			sum.x += dx * strength
			sum.y += dy * strength
			i = int(c.next)
			continue
		}
		for _, b := range t.bodies[c.lo:c.hi] {
			dx, dy := at.x-b.at.x, at.y-b.at.y
			strength := b.mass / (dx*dx + dy*dy + tiny)
			sum.x += dx * strength
			sum.y += dy * strength
		}
		i++
	}
	return sum
}

// balancingPull returns the pull to the centre, for each unit of distance, that
// would keep the pushes from spreading the bodies any further.
func (t *tree) balancingPull() float64 {
	root := t.cells[0]
	pairs, inertia := root.mass*root.mass, tiny
	for _, b := range t.bodies {
		dx, dy := b.at.x-root.centre.x, b.at.y-root.centre.y
		inertia += (dx*dx + dy*dy) * b.mass
		pairs -= b.mass * b.mass
	}
	return pairs / (2 * inertia)
}
