package algo

import (
	"math"
	"math/bits"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// brandesCosts is what listing the steps of the cheapest paths takes. A sweep
// finds the distances, which tell the steps, and these are then put in order.
type brandesCosts struct {
	*sweep
	ends    []uint32      // the far ends of all steps
	spans   []brandesSpan // by node: its part of ends
	waiting []uint32      // by node: the steps into it that are not yet listed
}

func newBrandesCosts(arena *mem.Arena, a arcs) *brandesCosts {
	n := a.nodeCount()
	return &brandesCosts{
		sweep: newSweep(arena, a, infinite), ends: mem.Raw[uint32](arena, len(a.Nodes)),
		spans: mem.Raw[brandesSpan](arena, n), waiting: mem.Make[uint32](arena, n),
	}
}

type brandesSpan struct{ first, end uint32 }

// onward returns the far ends of the steps from a node.
func (c *brandesCosts) onward(node uint32) []uint32 {
	return c.ends[c.spans[node].first:c.spans[node].end]
}

func (b *brandes) listByCost(source uint32) (order []uint32, steps []brandesStep, err error) {
	c, pace := b.costs, pacer{ctx: b.ctx}
	if err := c.run(b.ctx, []uint32{source}, nil); err != nil {
		return nil, nil, err
	}
	if c.overflowed() {
		return nil, nil, errDistanceOverflow()
	}
	flat, err := c.findSteps(&pace)
	if flat && err == nil {
		err = c.dropDetours(&pace, source, b.depths)
	}
	if err != nil {
		return nil, nil, err
	}
	order, steps = append(b.order[:0], source), b.steps[:0]
	for head := 0; head < len(order); head++ {
		onward := c.onward(order[head])
		for _, far := range onward {
			steps = append(steps, brandesStep{order[head], far})
			if c.waiting[far]--; c.waiting[far] == 0 {
				order = append(order, far)
			}
		}
		if err := pace.spend(1 + len(onward)); err != nil {
			return nil, nil, err
		}
	}
	return order, steps, nil
}

// findSteps finds the arcs that offer just the distance of their far end, and
// reports whether any is flat, which is to say that it adds nothing.
func (c *brandesCosts) findSteps(pace *pacer) (flat bool, err error) {
	ends, distances := c.ends[:0], c.distances
	for _, node := range c.reached {
		start, from, previous := len(ends), distances[node], node
		for first, end := c.Offsets[node], c.Offsets[node+1]; first < end; first += 64 {
			part := c.Nodes[first:min(first+64, end)]
			for set := noFarther(distances, part, c.weights[first:], math.Float64frombits(from)); set != 0; set &= set - 1 {
				if far := part[bits.TrailingZeros64(set)]; far != previous {
					ends, previous, flat = append(ends, far), far, flat || distances[far] == from
					c.waiting[far]++
				}
			}
		}
		c.spans[node] = brandesSpan{uint32(start), uint32(len(ends))}
		if err := pace.spend(1 + c.degree(node)); err != nil {
			return false, err
		}
	}
	return flat, nil
}

// noFarther sets a bit for each of up to 64 arcs that offers at most the distance known.
func noFarther(distances []uint64, nodes []uint32, weights []float64, from float64) (set uint64) {
	weights = weights[:len(nodes)]
	for i, node := range nodes {
		set = 2*set + (distances[node]-math.Float64bits(from+weights[i]))>>63
	}
	return bits.Reverse64(^set) >> (64 - len(nodes))
}

// dropDetours keeps only the steps of the paths with the fewest flat steps, which
// it counts in depths. Flat steps can go round in circles; those kept cannot.
func (c *brandesCosts) dropDetours(pace *pacer, source uint32, depths []uint32) error {
	beyond := func(node, far uint32) uint32 {
		return depths[node] + uint32(oneIf(c.distances[far] == c.distances[node]))
	}
	depths[source] = 0
	var next []uint32
	for level, depth := []uint32{source}, uint32(0); len(level) > 0; level, next, depth = next, level[:0], depth+1 {
		for head := 0; head < len(level); head++ {
			node := level[head]
			if depths[node] != depth {
				continue
			}
			for _, far := range c.onward(node) {
				if offered := beyond(node, far); offered < depths[far] {
					if depths[far] = offered; offered == depth {
						level = append(level, far)
					} else {
						next = append(next, far)
					}
				}
			}
			if err := pace.spend(1 + len(c.onward(node))); err != nil {
				return err
			}
		}
	}
	return par.Serial(pace.ctx, len(c.reached), 1024, func(lo, hi int) {
		for _, node := range c.reached[lo:hi] {
			kept := slices.DeleteFunc(c.onward(node), func(far uint32) bool {
				detour := depths[far] != beyond(node, far)
				c.waiting[far] -= uint32(oneIf(detour))
				return detour
			})
			c.spans[node].end = c.spans[node].first + uint32(len(kept))
		}
	})
}
