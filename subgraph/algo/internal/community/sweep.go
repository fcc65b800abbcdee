package community

import (
	"math/bits"
	"math/rand/v2"

	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	// window is how many queued nodes are shuffled together. Staying within
	// one keeps a sweep over a graph with locality in the cache.
	window = 1 << 16
	// A batch is this share of a window, so few neighbours decide at once.
	batchesPerWindow = 32
	chunksPerBatch   = 16
	// Below this many entries a sweep is not worth sharing out, and its nodes move one at a time.
	sharedSweepEntries = 1 << 16
)

// proposal is a node's wish to take the label target, where its edges weigh
// lead more than at its own. The target is its own label if it stays.
type proposal struct {
	target uint32
	lead   int64
}

// rule is how nodes choose labels.
type rule interface {
	// decide fills in each node's proposal, on any worker, changing nothing shared.
	decide(worker int, nodes []uint32, proposals []proposal)
	// commit carries out the proposals that still hold.
	commit(nodes []uint32, proposals []proposal)
}

// sweeper visits the nodes of a network in seeded random order, time and
// again, passing over those around which nothing has changed.
type sweeper[W weight] struct {
	*team[W]
	g         *network[W]
	labels    []uint32
	seed      uint64
	sweeps    uint64
	queue     []uint32
	woken     [][]uint64 // by worker, a bit for each node due in the next sweep
	proposals []proposal
}

// newSweeper returns a sweeper that has queued every node with an edge to another.
func newSweeper[W weight](t *team[W], scratch *mem.Arena, g *network[W], labels []uint32, seed uint64) (sweeper[W], error) {
	s := sweeper[W]{
		team: t, g: g, labels: labels, seed: seed,
		queue:     mem.Raw[uint32](scratch, g.size())[:0],
		woken:     make([][]uint64, t.Workers()),
		proposals: make([]proposal, 1+min(g.size(), window)/batchesPerWindow),
	}
	for worker := range s.woken {
		s.woken[worker] = mem.Make[uint64](scratch, (g.size()+63)/64)
	}
	err := par.Serial(t.ctx, g.size(), nodeGrain, func(lo, hi int) {
		queue := s.queue
		for i, v := range g.vertices[lo:hi] {
			if v.strength > v.inner {
				queue = append(queue, uint32(lo+i))
			}
		}
		s.queue = queue
	})
	return s, err
}

// queueWoken queues the nodes that were woken since it last did.
func (s *sweeper[W]) queueWoken() {
	queue := s.queue[:0]
	for i := range s.woken[0] {
		word := uint64(0)
		for _, woken := range s.woken {
			word |= woken[i]
			woken[i] = 0
		}
		for ; word != 0; word &= word - 1 {
			queue = append(queue, uint32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	s.queue = queue
}

func (s *sweeper[W]) wake(worker int, node uint32) { s.woken[worker][node>>6] |= 1 << (node & 63) }

// wakeOthers wakes the nodes whose labels differ from one.
func (s *sweeper[W]) wakeOthers(worker int, nodes, labels []uint32, label uint32) {
	woken := s.woken[worker]
	bit := func(node, other uint32) uint64 { return uint64(oneIf(other != label)) << (node & 63) }
	for ; len(nodes) >= 4 && len(labels) >= 4; nodes, labels = nodes[4:], labels[4:] {
		a, b, c, d := nodes[0], nodes[1], nodes[2], nodes[3]
		woken[a>>6] |= bit(a, labels[0])
		woken[b>>6] |= bit(b, labels[1])
		woken[c>>6] |= bit(c, labels[2])
		woken[d>>6] |= bit(d, labels[3])
	}
	for i, node := range nodes {
		woken[node>>6] |= bit(node, labels[i])
	}
}

// sweep lets each queued node move once.
func (s *sweeper[W]) sweep(r rule) error {
	s.sweeps++
	err := s.For(len(s.queue), window, func(_, lo, hi int) {
		shuffle(s.queue[lo:hi], rand.NewPCG(s.seed, s.sweeps<<32|uint64(lo)))
	})
	if err != nil {
		return err
	}
	if len(s.queue)*s.g.entries <= sharedSweepEntries*s.g.size() {
		return s.oneByOne(r)
	}
	var batch []uint32
	decide := func(worker, lo, hi int) {
		s.g.prefetch(batch[lo:hi])
		r.decide(worker, batch[lo:hi], s.proposals[lo:hi])
	}
	size := max(min(len(s.queue), window)/batchesPerWindow, 1)
	for lo := 0; lo < len(s.queue); lo += size {
		batch = s.queue[lo:min(lo+size, len(s.queue))]
		if err := s.For(len(batch), 1+size/chunksPerBatch, decide); err != nil {
			return err
		}
		r.commit(batch, s.proposals)
	}
	return nil
}

func (s *sweeper[W]) oneByOne(r rule) error {
	for i := range s.queue {
		if i%16 == 0 && s.ctx.Err() != nil {
			break
		}
		r.decide(0, s.queue[i:i+1], s.proposals)
		r.commit(s.queue[i:i+1], s.proposals)
	}
	return s.ctx.Err()
}

func shuffle(nodes []uint32, random *rand.PCG) {
	for i := range nodes {
		j, _ := bits.Mul64(random.Uint64(), uint64(i+1))
		nodes[i], nodes[j] = nodes[j], nodes[i]
	}
}
