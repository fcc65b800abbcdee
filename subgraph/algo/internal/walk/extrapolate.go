package walk

import (
	"math"

	"macrame/internal/mem"
)

const (
	// depth is how many steps one extrapolation draws on.
	depth = 8
	// ridge keeps the equations solvable when the steps are nearly parallel.
	ridge = 1e-12
)

// history holds how the ranks changed in each of the last steps. Single
// precision is enough, since an extrapolation gains only a few digits.
type history [depth][]float32

type gram [depth][depth]float64

func (w *Walk) newHistory() *history {
	var h history
	for i := range h {
		h[i] = mem.Raw[float32](mem.Of(w.ctx), len(w.spread))
	}
	return &h
}

// extrapolate moves ranks to the blend of their last states that the next step
// would change least. That is reduced rank extrapolation (Eddy, 1979), which
// for a linear step equals restarted GMRES.
func (w *Walk) extrapolate(ranks []float64, h *history) error {
	products, err := w.products(h)
	if err != nil {
		return err
	}
	undone, ok := products.undoing()
	if !ok {
		return nil
	}
	total, err := w.eachBlock(func(lo, hi int) (sums blockSums) {
		block := ranks[lo:hi]
		for step := 1; step < depth; step++ {
			share, changes := undone[step], h[step][lo:][:len(block)]
			for i := range block {
				block[i] -= share * float64(changes[i])
			}
		}
		for i, rank := range block {
			if rank < 0 {
				rank, block[i] = 0, 0
			}
			sums.size += rank
		}
		return sums
	})
	if err != nil {
		return err
	}
	return w.offer(ranks, 1/total.size)
}

// products returns the lower triangle of the steps' dot products.
func (w *Walk) products(h *history) (total gram, err error) {
	blocks := make([]gram, len(w.sums))
	err = w.crew.For(len(blocks), 1, func(_, block, _ int) {
		lo, hi := w.bounds[block], w.bounds[block+1]
		for i := range depth {
			for j := range i + 1 {
				blocks[block][i][j] = dot(h[i][lo:hi], h[j][lo:hi])
			}
		}
	})
	for block := range blocks {
		for i := range depth {
			for j := range i + 1 {
				total[i][j] += blocks[block][i][j]
			}
		}
	}
	return total, err
}

func dot(a, b []float32) float64 {
	var s0, s1, s2, s3 float64
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += float64(a[0]) * float64(b[0])
		s1 += float64(a[1]) * float64(b[1])
		s2 += float64(a[2]) * float64(b[2])
		s3 += float64(a[3]) * float64(b[3])
	}
	for i, value := range a {
		s0 += float64(value) * float64(b[i])
	}
	return s0 + s1 + s2 + s3
}

// undoing finds the blend of the steps that is shortest while its shares sum
// to 1, and returns how much of each step must be undone to reach it.
func (g *gram) undoing() (undone [depth]float64, ok bool) {
	// Solve g·shares = 1 by Cholesky's method, in place.
	var shares [depth]float64
	for i := range depth {
		g[i][i] *= 1 + ridge
		for j := range i + 1 {
			for k := range j {
				g[i][j] -= g[i][k] * g[j][k]
			}
			if j < i {
				g[i][j] /= g[j][j]
			}
		}
		g[i][i], shares[i] = math.Sqrt(g[i][i]), 1
		for k := range i {
			shares[i] -= g[i][k] * shares[k]
		}
		shares[i] /= g[i][i]
	}
	total := 0.0
	for i := depth - 1; i >= 0; i-- {
		for k := i + 1; k < depth; k++ {
			shares[i] -= g[k][i] * shares[k]
		}
		shares[i] /= g[i][i]
		total += shares[i]
	}
	for i := 1; i < depth; i++ {
		undone[i] = undone[i-1] + shares[i-1]/total
	}
	return undone, total > 0 && math.Abs(undone[depth-1]) < math.MaxFloat32
}
