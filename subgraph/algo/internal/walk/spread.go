package walk

import (
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

const (
	// Outside these, a rank over a node's summed weight could leave the range of floats.
	leastWeight, greatestWeight = 1e-150, 1e150

	spreadGrain = 1 << 12
	entryGrain  = 1 << 18
)

// findSpread sets spread, rescaling the weights if their size calls for it.
func (w *Walk) findSpread(g *subgraph.Graph, weighting subgraph.Weighting) error {
	out, err := g.Adjacency(w.ctx, subgraph.Out)
	if err != nil {
		return err
	}
	weights, err := g.Weights(w.ctx, subgraph.Out, weighting)
	if err != nil {
		return err
	}
	w.spread = mem.Raw[float64](mem.Of(w.ctx), g.NodeCount())
	var extreme atomic.Bool
	err = par.For(w.ctx, len(w.spread), spreadGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			start, end := out.Offsets[node], out.Offsets[node+1]
			total := float64(end - start)
			if weights != nil {
				total = sumOver(weights[start:end], 1)
			}
			if w.spread[node] = inverse(total); total > greatestWeight || total < leastWeight && total > 0 {
				extreme.Store(true)
			}
		}
	})
	if err != nil || !extreme.Load() {
		return err
	}
	return w.rescale(out, weights)
}

// rescale divides each weight by the greatest of its source, which changes no odds.
func (w *Walk) rescale(out subgraph.Adjacency, outWeights []float64) error {
	greatest := mem.Make[float64](mem.Of(w.ctx), len(w.spread))
	err := par.For(w.ctx, len(greatest), spreadGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			weights := outWeights[out.Offsets[node]:out.Offsets[node+1]]
			for _, weight := range weights {
				greatest[node] = max(greatest[node], weight)
			}
			if greatest[node] == 0 {
				greatest[node] = 1
			}
			w.spread[node] = inverse(sumOver(weights, greatest[node]))
		}
	})
	if err != nil {
		return err
	}
	original, scaled := w.weights, mem.Raw[float64](mem.Of(w.ctx), len(w.weights))
	w.weights = scaled
	return par.For(w.ctx, len(scaled), entryGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			scaled[i] = original[i] / greatest[w.in.Nodes[i]]
		}
	})
}

// sumOver returns the sum of the weights, each divided by unit.
func sumOver(weights []float64, unit float64) (total float64) {
	for at := 0; at < len(weights); at += sumRun {
		sum := 0.0
		for _, weight := range weights[at:min(at+sumRun, len(weights))] {
			if unit != 1 {
				weight /= unit
			}
			sum += weight
		}
		total += sum
	}
	return total
}

func inverse(total float64) float64 {
	if total == 0 {
		return 0
	}
	return 1 / total
}
