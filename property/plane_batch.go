package property

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/group"
)

// edgeBatch is many new edges.
type edgeBatch struct {
	nodes   []Node      // that the batch touches
	ends    [2][]uint32 // sources and targets, as positions in nodes
	slots   []uint32
	slotEnd int
	labels  []Label // one for each edge, or one for all
}

// growth is what a batch adds to one run: a stretch of its sorted rows.
type growth struct {
	node         Node
	first, count uint32
	label        Label
}

// staging adds a batch, sorted by label, to a plane. stage can fail, but writes only
// past the ends of runs, where no reader looks; finish cannot.
type staging struct {
	plane   *plane
	growths []growth // whose runs are open
}

func (s *staging) stage(ctx context.Context, batch *edgeBatch, direction Direction) error {
	sorted := mem.NewArena()
	defer sorted.Release()
	offsets, rows, err := group.ByKey(mem.With(ctx, sorted), batch.ends[direction], len(batch.nodes))
	if err != nil {
		return err
	}
	if err := s.openRuns(ctx, batch, offsets, rows); err != nil {
		return err
	}
	p := s.plane
	err = par.Serial(ctx, len(s.growths), grain, func(lo, hi int) {
		for _, g := range s.growths[lo:hi] {
			p.pool.widen(p.find(g.node, g.label), g.count)
		}
	})
	if err != nil {
		return err
	}
	// Gathering apart from the short loops below keeps many cache misses in flight.
	far, slots, err := batch.entries(mem.With(ctx, sorted), direction, rows)
	if err != nil {
		return err
	}
	return par.For(ctx, len(s.growths), 1024, func(_, lo, hi int) {
		for _, g := range s.growths[lo:hi] {
			r, end := p.find(g.node, g.label), g.first+g.count
			copy(p.pool.far(r)[r.size:r.size+g.count], far[g.first:end])
			copy(p.pool.slots(r)[r.size:r.size+g.count], slots[g.first:end])
			for i, slot := range slots[g.first:end] {
				p.setPosition(slot, r.size+uint32(i))
			}
		}
	})
}

// openRuns lists the growths, opens their runs and reserves what they lack.
func (s *staging) openRuns(ctx context.Context, batch *edgeBatch, offsets, rows []uint32) error {
	p, scratch, lacking, longest := s.plane, mem.Of(ctx), 0, uint32(0)
	reserve(scratch, &s.growths, len(batch.nodes))
	err := par.Serial(ctx, len(batch.nodes), 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for first, end := offsets[i], offsets[i+1]; first < end; {
				g := growth{node: batch.nodes[i], first: first}
				g.label, g.count = batch.firstLabel(rows[first:end])
				if p.heads[g.node].label != AnyLabel && p.find(g.node, g.label) == nil {
					p.reserveRuns(1)
				}
				reserve(scratch, &s.growths, 1)
				r := p.open(g.node, g.label)
				s.growths = append(s.growths, g)
				lacking, longest = lacking+shortfall(r, g.count), max(longest, r.size+g.count)
				first += g.count
			}
		}
	})
	if err == nil {
		p.pool.reserve(p.arena, lacking)
		p.reservePositions(batch.slotEnd, longest)
	}
	return err
}

// entries returns the far ends and the slots of some rows.
func (b *edgeBatch) entries(ctx context.Context, direction Direction, rows []uint32) (far []Node, slots []uint32, err error) {
	ends, err := gather.Slice(ctx, b.ends[1-direction], rows)
	if err == nil {
		far, err = gather.Slice(ctx, b.nodes, ends)
	}
	if mem.Free(mem.Of(ctx), ends); err == nil {
		slots, err = gather.Slice(ctx, b.slots, rows)
	}
	return far, slots, err
}

// firstLabel returns the label of the first row, and how many rows have it.
func (b *edgeBatch) firstLabel(rows []uint32) (Label, uint32) {
	if len(b.labels) == 1 {
		return b.labels[0], uint32(len(rows))
	}
	label, count := b.labels[rows[0]], 1
	for count < len(rows) && b.labels[rows[count]] == label {
		count++
	}
	return label, uint32(count)
}

// finish makes the staged edges part of the plane, or forgets them.
func (s *staging) finish(keep bool) {
	p := s.plane
	for _, g := range s.growths {
		r := p.find(g.node, g.label)
		if p.changes += int(g.count); keep {
			p.pool.resize(r, r.size+g.count)
		} else {
			p.closeIfEmpty(g.node, r)
		}
	}
}
