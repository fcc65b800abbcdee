package walk

import (
	"math"

	"macrame/internal/fault"
	"macrame/internal/progress"
)

const (
	// maxSteps is enough plain steps for a tolerance of 1e-9 at any damping up to 0.999.
	maxSteps = 25_000
	// slowRatio is the ratio of successive changes above which extrapolation pays.
	slowRatio = 0.4
)

// Steps sets ranks to the outcome of count power steps.
func (w *Walk) Steps(ranks []float64, count int) error {
	err := w.start(ranks)
	for meter := progress.Start(w.ctx, count); count > 0 && err == nil; count-- {
		_, err = w.step(ranks, nil)
		meter.Add(1)
	}
	return err
}

// Repeat takes power steps from even ranks until the L1 change is below tolerance, at most limit.
func (w *Walk) Repeat(ranks []float64, limit int, tolerance float64) error {
	for node := range ranks {
		ranks[node] = 1
	}
	if err := w.offer(ranks, 1/float64(len(ranks))); err != nil {
		return err
	}
	for range limit {
		if change, err := w.step(ranks, nil); err != nil || change < tolerance {
			return err
		}
	}
	return fault.New(fault.Convergence, "PageRank did not reach the tolerance %g in %d iterations", tolerance, limit).With("iterations", limit)
}

// Converge sets ranks to the outcome of a power step whose L1 change is at most tolerance.
func (w *Walk) Converge(ranks []float64, tolerance float64) error {
	var past *history
	recorded, leaping := 0, true
	previous, meter := math.Inf(1), progress.Start(w.ctx, 0)
	if err := w.start(ranks); err != nil {
		return err
	}
	// Extrapolation promises nothing, so plain steps get their full allowance after it.
	for steps, allowance := 1, w.stepsFor(tolerance); ; steps++ {
		var changes []float32
		if leaping && past != nil {
			changes = past[recorded]
		}
		change, err := w.step(ranks, changes)
		if err != nil || change <= tolerance {
			return err
		}
		if steps == 2*allowance {
			const format = "PageRank still changes by %.3g after %d iterations, more than the tolerance %g; raise tol, lower the damping or pass iterations="
			return fault.New(fault.Convergence, format, change, steps, tolerance).With("iterations", steps).With("change", change)
		}
		if leaping = steps < allowance; changes != nil {
			if recorded = (recorded + 1) % depth; recorded == 0 {
				err = w.extrapolate(ranks, past)
			}
		} else if past == nil && change > slowRatio*previous {
			past = w.newHistory()
		}
		if err != nil {
			return err
		}
		previous = change
		meter.Add(1)
	}
}

// stepsFor returns how many plain steps reach tolerance from any state, unless
// rounding keeps them from it: each shrinks the change at least by the damping.
func (w *Walk) stepsFor(tolerance float64) int {
	if w.damping == 1 {
		return maxSteps
	}
	return int(min((math.Log(min(tolerance, 1))-math.Ln2)/math.Log(w.damping)+16, maxSteps))
}
