package community

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	// Sweeps go on while they add this much modularity for each pass over the
	// whole graph that they cost. So cheap ones, on a coarse level or over a
	// few nodes, go on longer.
	tolerance = 1e-3
	maxSweeps = 64
)

// mover is the rule that moves each node to the community where modularity
// gains most. Gains are in units of weight: modularity is 2/total times them.
type mover[W weight] struct {
	sweeper[W]
	penalty float64  // the resolution over the network's total
	totals  []W      // the summed strength of each community
	vacant  []uint32 // labels that nobody has
	waking  bool
	gained  float64
}

// move improves labels in place. With alone, they must be singletons.
func (s *search[W]) move(g *network[W], labels []uint32, alone bool) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	totals, err := g.totals(mem.With(s.ctx, scratch), labels)
	if err != nil {
		return err
	}
	m := &mover[W]{penalty: s.penalty, totals: totals}
	if m.vacant, err = vacancies(s.ctx, scratch, totals); err != nil {
		return err
	}
	if m.sweeper, err = newSweeper(s.team, scratch, g, labels, s.random.Uint64()); err != nil {
		return err
	}
	m.spent()
	for sweep := 0; sweep < maxSweeps && len(m.queue) > 0; sweep++ {
		// Nearly every singleton moves, so to wake their neighbours would be to wake all.
		m.waking, m.gained = sweep > 0 || !alone, 0
		if err := m.sweep(m); err != nil {
			return err
		}
		s.meter.Add(1)
		gained := 2 * m.gained / float64(g.total)
		s.gained += gained
		passesPerNode := float64(m.spent()) / float64(len(m.queue)) / float64(s.entries)
		if m.waking {
			m.queueWoken()
		}
		if gained <= tolerance*passesPerNode*float64(len(m.queue)) {
			break
		}
	}
	return nil
}

// vacancies returns the labels without strength, with room for all.
func vacancies[W weight](ctx context.Context, arena *mem.Arena, totals []W) ([]uint32, error) {
	vacant := mem.Raw[uint32](arena, len(totals))[:0]
	err := par.Serial(ctx, len(totals), nodeGrain, func(lo, hi int) {
		for i, total := range totals[lo:hi] {
			if total == 0 {
				vacant = append(vacant, uint32(lo+i))
			}
		}
	})
	return vacant, err
}

func (m *mover[W]) decide(worker int, nodes []uint32, proposals []proposal) {
	g, t, totals := m.g, &m.tallies[worker], m.totals
	for i, node := range nodes {
		v, own := &g.vertices[node], m.labels[node]
		neighbors, weights := g.list(v)
		labels := t.gather(neighbors, m.labels)
		proposals[i].target = own
		price, atHome := m.penalty*float64(v.strength), weightOf(own, labels, weights)
		if g.listsLoops {
			atHome -= v.inner
		}
		stay := float64(atHome) - price*float64(totals[own]-v.strength)
		if float64(v.strength-v.inner-atHome) <= stay {
			continue // not even all its other edges together would draw it away
		}
		t.begin(v.strength)
		t.add(labels, weights)
		t.take(own)
		// A node that is worse off than alone may leave for a community of its own.
		target := t.best(labels, totals, price, max(stay, 0))
		if target == none && stay >= 0 {
			continue
		}
		proposals[i] = proposal{target, -int64(atHome)}
		if target != none {
			proposals[i].lead += int64(t.take(target))
		}
		if m.waking {
			m.wakeOthers(worker, neighbors, labels, target)
		}
	}
}

// best returns the first of the labels whose sum, less price times its total,
// is highest and above floor, or none.
func (t *tally[W]) best(labels []uint32, totals []W, price, floor float64) uint32 {
	best, sums, base := uint32(none), t.sums[:len(totals)], W(t.base)
	for _, label := range labels {
		if score := float64(sums[label]-base) - price*float64(totals[label]); score > floor {
			best, floor = label, score
		}
	}
	return best
}

// commit weighs each proposal again by the present totals, so that a batch
// does not crowd into one community and two singletons do not swap places.
func (m *mover[W]) commit(nodes []uint32, proposals []proposal) {
	labels, totals := m.labels, m.totals
	for i, node := range nodes {
		own, target := labels[node], proposals[i].target
		if target == own {
			continue
		}
		strength, joined := m.g.vertices[node].strength, W(0)
		if target != none {
			joined = totals[target]
		}
		left := totals[own] - strength
		gain := float64(proposals[i].lead) - m.penalty*float64(strength)*float64(int64(joined)-int64(left))
		if gain <= 0 || target != none && joined == 0 || target == none && left == 0 {
			m.wake(0, node)
			continue
		}
		if target == none {
			target, m.vacant = m.vacant[len(m.vacant)-1], m.vacant[:len(m.vacant)-1]
		}
		if left == 0 {
			m.vacant = append(m.vacant, own)
		}
		labels[node], totals[own], totals[target] = target, left, joined+strength
		m.gained += gain
	}
}
