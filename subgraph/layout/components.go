package layout

import (
	"cmp"
	"context"
	"math"
	"slices"

	"macrame/internal/mem"
	"macrame/subgraph"
)

// Sequential loops look at their context once in this many nodes.
const checkEvery = 1 << 10

// component is a range of partition.order.
type component struct{ lo, hi uint32 }

func (c component) size() int { return int(c.hi - c.lo) }

// partition renumbers nodes breadth first, which makes each component a range
// and keeps neighbours close in memory.
type partition struct {
	adjacency  subgraph.Adjacency
	order      []uint32    // the node at each place
	place      []uint32    // the inverse of order, plus one
	components []component // largest first
}

func split(ctx context.Context, adjacency subgraph.Adjacency, n int) (*partition, error) {
	arena := mem.Of(ctx)
	order, place := mem.Raw[uint32](arena, n)[:0], mem.Make[uint32](arena, n)
	var components []component
	for root := range uint32(n) {
		if place[root] != 0 {
			continue
		}
		lo := len(order)
		order = append(order, root)
		place[root] = uint32(len(order))
		for i := lo; i < len(order); i++ {
			if i%checkEvery == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			for _, v := range adjacency.Of(order[i]) {
				if place[v] == 0 {
					order = append(order, v)
					place[v] = uint32(len(order))
				}
			}
		}
		components = mem.Append(arena, components, component{uint32(lo), uint32(len(order))})
	}
	slices.SortFunc(components, func(a, b component) int {
		return cmp.Or(b.size()-a.size(), cmp.Compare(a.lo, b.lo))
	})
	return &partition{adjacency, order, place, components}, nil
}

// level returns a component as a graph of its own.
func (p *partition) level(ctx context.Context, c component) (*level, error) {
	nodes, ends := p.order[c.lo:c.hi], 0
	for _, u := range nodes {
		ends += len(p.adjacency.Of(u))
	}
	l := newLevel(mem.Of(ctx), len(nodes), ends)
	for i, u := range nodes {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for _, v := range p.adjacency.Of(u) {
			l.springs = append(l.springs, spring{p.place[v] - 1 - c.lo, 1})
		}
		l.offsets[i+1] = uint32(len(l.springs))
		l.mass[i] = float64(len(p.adjacency.Of(u)) + 1)
	}
	return l, nil
}

// orient centres the points, turns their longest axis level, and scales them
// to cover about one unit of area each.
func orient(at []point) {
	n := float64(len(at))
	var mean point
	for _, p := range at {
		mean.x += p.x / n
		mean.y += p.y / n
	}
	var xx, xy, yy float64
	for _, p := range at {
		dx, dy := p.x-mean.x, p.y-mean.y
		xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	scale := 0.45 * n / math.Sqrt(xx+yy+tiny)
	for i, p := range at {
		dx, dy := (p.x-mean.x)*scale, (p.y-mean.y)*scale
		at[i] = point{dx*cos + dy*sin, dy*cos - dx*sin}
	}
}

type box struct{ low, high point }

func (b *box) include(p point) {
	if p.x < b.low.x {
		b.low.x = p.x
	}
	if p.x > b.high.x {
		b.high.x = p.x
	}
	if p.y < b.low.y {
		b.low.y = p.y
	}
	if p.y > b.high.y {
		b.high.y = p.y
	}
}

func (b box) width() float64  { return b.high.x - b.low.x }
func (b box) height() float64 { return b.high.y - b.low.y }
func (b box) centre() point   { return point{(b.low.x + b.high.x) / 2, (b.low.y + b.high.y) / 2} }

func bounds(at []point) box {
	b := box{at[0], at[0]}
	for _, p := range at {
		b.include(p)
	}
	return b
}

// pack sets the components in rows, like words on a page, and fits the page
// into [-1, 1].
func pack(components []component, at []point) {
	if len(at) == 0 {
		return
	}
	const gap, aspect = 1.5, 1.3
	var area, pageWidth float64
	for _, c := range components {
		b := bounds(at[c.lo:c.hi])
		area += (b.width() + gap) * (b.height() + gap)
		pageWidth = max(pageWidth, b.width())
	}
	pageWidth = max(pageWidth, math.Sqrt(area*aspect))

	var corner point // the next component's top left
	var rowHeight float64
	for _, c := range components {
		members := at[c.lo:c.hi]
		b := bounds(members)
		if corner.x > 0 && corner.x+b.width() > pageWidth {
			corner, rowHeight = point{0, corner.y - rowHeight - gap}, 0
		}
		rowHeight = max(rowHeight, b.height())
		top := corner.y - (rowHeight-b.height())/2
		for i, p := range members {
			members[i] = point{p.x - b.low.x + corner.x, p.y - b.high.y + top}
		}
		corner.x += b.width() + gap
	}

	page := bounds(at)
	centre, radius := page.centre(), max(page.width(), page.height(), tiny)/2
	fit := func(offset float64) float64 { return max(-1, min(1, offset/radius)) }
	for i, p := range at {
		at[i] = point{fit(p.x - centre.x), fit(p.y - centre.y)}
	}
}
