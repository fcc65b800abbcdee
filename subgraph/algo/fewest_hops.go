package algo

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/subgraph/algo/internal/sparse"
)

// hopSearch is a breadth-first search from both ends, which ends when they touch.
type hopSearch struct {
	// A node found from the source has as Value its place in the order of finding,
	// which is the order of the paths to them, and as Tag the node before it. One
	// found from the target has hopBehind plus its level, and the node after it.
	found sparse.Table
	next  uint64 // the Value of the next node found from the source
	depth uint64 // and of the next level found from the target
	arena *mem.Arena
	pace  *pacer

	// The arc at which the best path passes from one side to the other.
	from, to uint32
}

const hopBehind = 1 << 62

// fewestHops returns the nodes of the path, or nil.
func (r *router) fewestHops(ctx context.Context, pace *pacer, scratch *mem.Arena, ends pathEnds) (nodes []uint32, err error) {
	if ends.source == ends.target {
		return []uint32{ends.source}, nil
	}
	s := hopSearch{found: sparse.NewTable(scratch, ends.nodeCount), next: 1, depth: hopBehind + 1, arena: scratch, pace: pace, from: noNode}
	s.found.Insert(ends.source).Value = 0
	s.found.Insert(ends.target).Value = hopBehind
	ahead, behind := []uint32{ends.source}, []uint32{ends.target}
	aheadArcs, behindArcs, scanned := r.forward.degree(ends.source), -1, 0
	var spare []uint32
	for s.from == noNode {
		if len(ahead) == 0 || len(behind) == 0 {
			return nil, nil
		}
		if behindArcs < 0 && scanned+aheadArcs > oneWayArcs {
			if err := r.prepareBackward(ctx); err != nil {
				return nil, err
			}
			behindArcs = r.backward.degree(ends.target)
		}
		if behindArcs < 0 || aheadArcs <= behindArcs {
			scanned += aheadArcs
			spare, aheadArcs, err = s.stepAhead(&r.forward, ahead, spare[:0])
			ahead, spare = spare, ahead
		} else {
			spare, behindArcs, err = s.stepBehind(&r.backward, behind, spare[:0])
			behind, spare = spare, behind
		}
		if err != nil {
			return nil, err
		}
	}
	if nodes, err = followTags(s.pace, scratch, &s.found, nil, s.from, ends.source); err != nil {
		return nil, err
	}
	slices.Reverse(nodes)
	return followTags(s.pace, scratch, &s.found, nodes, s.to, ends.target)
}

// stepAhead returns the next level from the source with the count of its arcs.
// It meets the arcs in the order of their paths, so the first that touches is best.
func (s *hopSearch) stepAhead(a *arcs, level, next []uint32) (_ []uint32, arcCount int, err error) {
	for _, node := range level {
		for _, far := range a.Of(node) {
			if record := s.found.Insert(far); record.Value == sparse.Unset {
				record.Value, record.Tag = s.next, node
				s.next++
				next = append(mem.Grow(s.arena, next, 1), far)
			} else if record.Value >= hopBehind {
				s.from, s.to = node, far
				return nil, 0, nil
			}
			if err := s.pace.spend(1); err != nil {
				return nil, 0, err
			}
		}
	}
	return next, a.countArcs(next), nil
}

// stepBehind is stepAhead from the target. It has to compare all arcs that touch.
func (s *hopSearch) stepBehind(a *arcs, level, next []uint32) (_ []uint32, arcCount int, err error) {
	best := uint64(hopBehind)
	for _, node := range level {
		for _, far := range a.Of(node) {
			switch value := s.found.Value(far); {
			case value < best || value == best && value < hopBehind && node < s.to:
				best, s.from, s.to = value, far, node
			case best < hopBehind:
			case value == sparse.Unset:
				record := s.found.Insert(far)
				record.Value, record.Tag = s.depth, node
				next = append(mem.Grow(s.arena, next, 1), far)
			case value == s.depth:
				record := s.found.Find(far)
				record.Tag = min(record.Tag, node)
			}
			if err := s.pace.spend(1); err != nil {
				return nil, 0, err
			}
		}
	}
	s.depth++
	return next, a.countArcs(next), nil
}

func (a *arcs) countArcs(nodes []uint32) (count int) {
	for _, node := range nodes {
		count += a.degree(node)
	}
	return count
}
