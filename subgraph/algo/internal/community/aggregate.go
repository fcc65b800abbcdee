package community

import (
	"math/bits"
	"sync/atomic"

	"macrame/internal/mem"
)

// aggregate returns the network whose nodes are the count groups that labels name.
func (t *team[W]) aggregate(g *network[W], labels []uint32, count int) (*network[W], error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	p, err := t.groupBy(scratch, labels, count)
	if err != nil {
		return nil, err
	}
	// Only the part that gets filled is ever paged in.
	room := min(g.entries, count*min(count, g.entries))
	coarse := &network[W]{
		vertices: mem.Raw[vertex[W]](t.arena, count), total: g.total,
		nodes: mem.Raw[uint32](t.arena, room), weights: mem.Raw[W](t.arena, room),
	}
	drafts := make([]draft[W], t.Workers())
	var filled atomic.Int64
	err = t.eachBlock(g, p, func(worker int, first, end uint32) {
		tally, d := &t.tallies[worker], drafts[worker]
		members, i := p.members[p.offsets[first]:p.offsets[end]], 0
		for label := first; label < end; label++ {
			v := vertex[W]{start: uint32(len(d.nodes))}
			last := i + int(p.offsets[label+1]-p.offsets[label])
			for _, node := range members[i:last] {
				v.strength += g.vertices[node].strength
			}
			tally.begin(v.strength)
			for ; i < last; i++ {
				if !t.pace(g, members, i) {
					return
				}
				neighbors, weights := g.list(&g.vertices[members[i]])
				d.nodes = tally.addNoting(mem.Grow(scratch, d.nodes, min(len(neighbors), count)), tally.gather(neighbors, labels), weights, label)
			}
			v.end, v.inner = uint32(len(d.nodes)), v.strength
			d.weights = mem.Grow(scratch, d.weights, int(v.end-v.start))
			for _, other := range d.nodes[v.start:] {
				sum := tally.sums[other] - W(tally.base)
				d.weights, v.inner = append(d.weights, sum), v.inner-sum
			}
			coarse.vertices[label] = v
		}
		// Where a block's lists land depends on timing, but nothing depends on where they land.
		at := uint32(filled.Add(int64(len(d.nodes)))) - uint32(len(d.nodes))
		copy(coarse.nodes[at:], d.nodes)
		copy(coarse.weights[at:], d.weights)
		for label := first; label < end; label++ {
			coarse.vertices[label].start += at
			coarse.vertices[label].end += at
		}
		drafts[worker] = draft[W]{d.nodes[:0], d.weights[:0]}
	})
	coarse.entries = int(filled.Load())
	return coarse, err
}

// draft is a worker's growing list of entries.
type draft[W weight] struct {
	nodes   []uint32
	weights []W
}

// addNoting is add, which also appends to seen each label that is new since begin, but for own.
func (t *tally[W]) addNoting(seen, labels []uint32, weights []W, own uint32) []uint32 {
	for at := 0; at < len(labels); at += runLength {
		run := labels[at:min(at+runLength, len(labels))]
		runWeights := t.ones[:len(run)]
		if weights != nil {
			runWeights = weights[at:]
		}
		for mask := addRun(t.sums, W(t.base), run, runWeights); mask != 0; mask &= mask - 1 {
			if label := run[bits.TrailingZeros64(mask)]; label != own {
				seen = append(seen, label)
			}
		}
	}
	return seen
}

// addRun adds up to runLength entries and returns a bit for each that is the first under its label.
func addRun[W weight](sums []W, base W, labels []uint32, weights []W) uint64 {
	mask, unused := uint64(0), runLength-len(labels)
	note := func(sum *W, weight W) {
		old := *sum
		mask = mask<<1 + uint64(oneIf(old <= base))
		*sum = max(old, base) + weight
	}
	for ; len(labels) >= 4 && len(weights) >= 4; labels, weights = labels[4:], weights[4:] {
		a, b, c, d := &sums[labels[0]], &sums[labels[1]], &sums[labels[2]], &sums[labels[3]]
		note(a, weights[0])
		note(b, weights[1])
		note(c, weights[2])
		note(d, weights[3])
	}
	for i, label := range labels {
		note(&sums[label], weights[i])
	}
	return bits.Reverse64(mask << unused)
}
