package algo

import (
	"slices"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// In a deep graph such as a road map the levels of a flood are thin and long:
// too little work to share, yet going round one evicts from the cache what the
// next needs. So a flood leaps: each part of a level runs many levels ahead on
// its own, in parallel, and lowers the depths that another part set too high.
const (
	leapLevels = 32
	leapNodes  = 128                        // in a part
	leapRoom   = 4 * leapLevels * leapNodes // the most depths that a part may set
)

// leapPart is what one part did.
type leapPart struct {
	log, last []uint32 // the nodes that it gave a depth, and those of its last level
	lowered   int      // how many of them had one already
	swelled   bool     // it ran out of room
}

func (f *flood) worthLeaping(level []uint32) bool {
	return !f.noLeap && len(level) >= 4*leapNodes && len(level) <= 512*leapNodes
}

// leap finds leapLevels levels, from depth on. It returns the size of the last,
// which then ends the order, or -1 if it had to take everything back.
func (f *flood) leap(level []uint32, depth uint32) (last int, err error) {
	parts := make([]leapPart, par.Blocks(len(level), leapNodes))
	f.logs = mem.Grow(f.arena, f.logs, len(parts)*leapRoom)
	err = f.crew.For(len(level), leapNodes, func(_, lo, hi int) {
		at := lo / leapNodes * leapRoom
		parts[lo/leapNodes] = f.runAhead(level[lo:hi], depth, f.logs[at:at:at+leapRoom])
	})
	if f.leapt = true; err != nil {
		return 0, err
	}
	if slices.ContainsFunc(parts, func(part leapPart) bool { return part.swelled }) {
		for _, part := range parts {
			for _, node := range part.log {
				f.depths[node] = noNode
			}
		}
		f.noLeap = true
		return -1, nil
	}
	frontier, set, lowered := f.order[f.count:f.count], 0, 0
	for _, part := range parts {
		for _, node := range part.last {
			if f.depths[node] == depth+leapLevels-1 {
				frontier = append(frontier, node)
			}
		}
		set, lowered = set+len(part.log), lowered+part.lowered
	}
	f.count += set - lowered
	f.noLeap = lowered > set/3
	return copy(f.order[f.count-len(frontier):], frontier), nil
}

func (f *flood) runAhead(level []uint32, depth uint32, log []uint32) leapPart {
	depths, out, lowered := f.depths, f.out, 0
	for end := depth + leapLevels; depth < end; depth++ {
		first := len(log)
		if f.edgesOf(level) > cap(log)-first {
			return leapPart{log: log, swelled: true}
		}
		for _, node := range level {
			for _, far := range out.Of(node) {
				for known := atomic.LoadUint32(&depths[far]); known > depth; known = atomic.LoadUint32(&depths[far]) {
					if atomic.CompareAndSwapUint32(&depths[far], known, depth) {
						log = append(log, far)
						lowered += oneIf(known != noNode)
						break
					}
				}
			}
		}
		level = log[first:]
	}
	return leapPart{log: log, last: level, lowered: lowered}
}
