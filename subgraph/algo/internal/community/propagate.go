package community

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/progress"
)

// Propagation steers Propagate.
type Propagation struct {
	Rounds      int // the most to run
	Synchronous bool
	// StopOnRepeat also ends synchronous rounds once two states alternate.
	StopOnRepeat bool
	Seed         uint64
}

// Propagate lets each node take the label that weighs most among its
// neighbours, round after round, starting from its own number.
func Propagate(ctx context.Context, g Graph, options Propagation) ([]uint32, error) {
	if g.Weights == nil {
		return propagate(ctx, g, counted, options)
	}
	return propagate(ctx, g, scaled, options)
}

// voter is the rule that gives each node its neighbours' heaviest label.
type voter[W weight] struct {
	sweeper[W]
	Propagation
	waking  bool
	changes int
}

func propagate[W weight](ctx context.Context, graph Graph, convert converter[W], options Propagation) ([]uint32, error) {
	out, scratch := mem.Of(ctx), mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	g, err := convert(ctx, graph)
	if err != nil {
		return nil, err
	}
	t, v := newTeam(ctx, g), &voter[W]{Propagation: options}
	labels, err := t.singletons(out, g.size())
	if err == nil {
		v.sweeper, err = newSweeper(t, scratch, g, labels, options.Seed)
	}
	if err != nil {
		return nil, err
	}
	round := func() error { return v.sweep(v) }
	if options.Synchronous {
		round = v.allAtOnce(scratch)
	}
	for done, meter := 0, progress.Start(ctx, 0); done < options.Rounds; done++ {
		v.changes = 0
		if err := round(); err != nil || v.changes == 0 {
			return labels, err
		}
		if v.waking {
			v.queueWoken()
		} else if v.changes < len(v.queue)/4 { // until then, waking would wake nearly all
			v.waking = true
		}
		meter.Add(1)
	}
	return labels, nil
}

// allAtOnce returns a round in which every node decides before any changes.
func (v *voter[W]) allAtOnce(scratch *mem.Arena) func() error {
	proposals := mem.Raw[proposal](scratch, v.g.size())
	// The labels before the last round and before this one.
	older, old := mem.Clone(scratch, v.labels), mem.Clone(scratch, v.labels)
	return func() error {
		err := v.For(len(v.queue), v.g.grain(), func(worker, lo, hi int) {
			v.decide(worker, v.queue[lo:hi], proposals[lo:hi])
		})
		if err != nil {
			return err
		}
		if v.StopOnRepeat {
			older, old = old, older
			copy(old, v.labels)
		}
		if v.commit(v.queue, proposals); v.StopOnRepeat && slices.Equal(v.labels, older) {
			v.changes = 0
		}
		return nil
	}
}

func (v *voter[W]) decide(worker int, nodes []uint32, proposals []proposal) {
	g, t := v.g, &v.tallies[worker]
	for i, node := range nodes {
		vertex, own := &g.vertices[node], v.labels[node]
		neighbors, weights := g.list(vertex)
		labels := t.gather(neighbors, v.labels)
		proposals[i].target = own
		atHome := weightOf(own, labels, weights) - vertex.inner
		if atHome > vertex.strength-vertex.inner-atHome {
			continue
		}
		t.begin(vertex.strength)
		t.add(labels, weights)
		t.sums[own] = W(t.base) + atHome
		// Ties go to the smallest label in synchronous rounds. In the others that would
		// let one label flood the graph, so they go by a hash, and a node's own label wins.
		scramble := uint32(1)
		if !v.Synchronous {
			scramble = uint32((v.seed+uint64(node)+1)*0x9E3779B97F4A7C15>>32) | 1
		}
		target, sum := t.heaviest(labels, scramble)
		if target == own || sum == atHome && !v.Synchronous {
			continue
		}
		if proposals[i].target = target; v.waking {
			v.wakeOthers(worker, neighbors, labels, v.unaffected(target))
		}
	}
}

// unaffected returns the label whose holders need not decide again when a
// neighbour takes target. A synchronous round has none, as they may be leaving it.
func (v *voter[W]) unaffected(target uint32) uint32 {
	if v.Synchronous {
		return none
	}
	return target
}

// heaviest returns the label with the highest sum, and among equals that
// whose product with the odd number scramble is least.
func (t *tally[W]) heaviest(labels []uint32, scramble uint32) (best uint32, sum W) {
	sums := t.sums
	for _, label := range labels {
		sum = max(sum, sums[label])
	}
	least := uint64(1<<64 - 1)
	for _, label := range labels {
		least = min(least, uint64(label*scramble)<<32|uint64(label)|-uint64(oneIf(sums[label] != sum)))
	}
	return uint32(least), sum - W(t.base)
}

func (v *voter[W]) commit(nodes []uint32, proposals []proposal) {
	for i, node := range nodes {
		if target := proposals[i].target; target != v.labels[node] {
			v.labels[node] = target
			v.changes++
			if v.waking {
				v.wake(0, node) // it decided without seeing the rest of its batch
			}
		}
	}
}
