package subgraph

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/lazy"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
)

// Weighting says what each edge weighs. The zero value is the graph's own weights.
type Weighting struct{ *weights }

// weights are one for each edge, with what is derived from them.
type weights struct {
	perEdge []float64
	kept    bool // signs are known
	signs   weightSigns
	arena   *mem.Arena
	lists   *uint32 // the offsets of the graphs that aligned fits
	aligned [Both + 1]lazy.Value[[]float64]
}

// Unweighted makes every edge weigh 1.
var Unweighted = Weighting{&weights{kept: true}}

// WeightsOf gives each edge a finite weight, by edge number. Each use checks
// and aligns them anew; see Reweighted for weights that are used often.
func WeightsOf(perEdge []float64) Weighting { return Weighting{&weights{perEdge: perEdge}} }

// Weighting returns the graph's own weights, for any graph with the same edge
// numbers. The one that it was Reweighted from aligns them only once.
func (g *Graph) Weighting() Weighting { return Weighting{&g.weights} }

// Reweighted returns the graph with a copy of other weights, by edge number.
func (g *Graph) Reweighted(ctx context.Context, perEdge []float64) (*Graph, error) {
	edges := g.edges
	edges.Weights = mem.Clone(mem.Of(ctx), perEdge)
	view := assemble(ctx, g.ids, g.out, edges, g.nodeAttributes)
	return view, view.inspect(ctx)
}

func (g *Graph) under(weighting Weighting) *weights {
	if weighting.weights == nil {
		return &g.weights
	}
	return weighting.weights
}

// weightSigns is what one pass over weights found. The zero value is all ones.
type weightSigns struct {
	varied   bool // some weight is not 1
	negative bool // some weight has its sign bit set, as -0 has too
}

// EdgeWeights returns the weights by edge number, negative ones included, or
// nil if all are 1.
func (g *Graph) EdgeWeights(weighting Weighting) []float64 {
	if w := g.under(weighting); !w.kept || w.signs.varied {
		return w.perEdge
	}
	return nil
}

// Weights returns the weight of each entry of Adjacency.Nodes, or nil if all
// are 1. A negative weight is a fault.NegativeEdgeWeight error that names the
// first such edge. The graph's own weights are built on first use and kept.
func (g *Graph) Weights(ctx context.Context, direction Direction, weighting Weighting) ([]float64, error) {
	signs, err := g.signsUnder(ctx, weighting)
	if err != nil || !signs.varied {
		return nil, err
	}
	perEdge := g.EdgeWeights(weighting)
	if signs.negative {
		if err := g.refuse(ctx, perEdge, fault.NegativeEdgeWeight, "which cannot be a cost or a strength; pass weight=False, or filter the edges", func(w float64) bool { return w < 0 }); err != nil {
			return nil, err
		}
	}
	edges, err := g.EdgeNumbers(ctx, direction)
	if err != nil {
		return nil, err
	}
	align := func(ctx context.Context) ([]float64, error) { return gather.Slice(ctx, perEdge, edges) }
	if w := g.under(weighting); w.lists == &g.out.Offsets[0] {
		return w.aligned[g.effective(direction)].Get(ctx, w.arena, align)
	}
	return align(ctx)
}

// WeightsCost is Cost for Weights.
func (g *Graph) WeightsCost(direction Direction, weighting Weighting) int {
	if g.EdgeWeights(weighting) == nil {
		return g.Cost(direction)
	}
	w := g.under(weighting)
	if _, built := w.aligned[g.effective(direction)].Peek(); built && w.lists == &g.out.Offsets[0] {
		return 0
	}
	return g.Size()
}

// TotalWeight returns the sum of the weights, each edge counted once.
func (g *Graph) TotalWeight(ctx context.Context) (total float64, err error) {
	if !g.weights.signs.varied {
		return float64(g.EdgeCount()), nil
	}
	sums := make([]float64, par.Blocks(g.EdgeCount(), edgeGrain))
	err = par.For(ctx, g.EdgeCount(), edgeGrain, func(_, lo, hi int) { sums[lo/edgeGrain] = sum(g.edges.Weights[lo:hi]) })
	return sum(sums), err
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func (g *Graph) signsUnder(ctx context.Context, weighting Weighting) (weightSigns, error) {
	w := g.under(weighting)
	if w.perEdge != nil && len(w.perEdge) != g.EdgeCount() {
		return weightSigns{}, fault.New(fault.InvalidValue, "there are %d weights for %d edges", len(w.perEdge), g.EdgeCount())
	}
	if w.kept {
		return w.signs, nil
	}
	return g.signsOf(ctx, w.perEdge)
}

// weigh takes the graph's own weights from its edges.
func (g *Graph) weigh(ctx context.Context) (err error) {
	g.weights.perEdge = g.edges.Weights
	g.weights.signs, err = g.signsOf(ctx, g.edges.Weights)
	return err
}

// signsOf refuses weights that are not finite.
func (g *Graph) signsOf(ctx context.Context, weights []float64) (weightSigns, error) {
	const one, exponent, exponentUnit = 0x3FF << 52, 0x7FF << 52, 1 << 52
	type summary struct{ unlikeOne, carries uint64 }
	blocks := make([]summary, par.Blocks(len(weights), edgeGrain))
	err := par.For(ctx, len(weights), edgeGrain, func(_, lo, hi int) {
		var s summary
		for _, w := range weights[lo:hi] {
			bits := math.Float64bits(w)
			s.unlikeOne |= bits ^ one
			s.carries |= bits&exponent + exponentUnit // into the top bit for NaN and infinity
		}
		blocks[lo/edgeGrain] = s
	})
	var all summary
	for _, s := range blocks {
		all = summary{all.unlikeOne | s.unlikeOne, all.carries | s.carries}
	}
	if err == nil && all.carries>>63 != 0 {
		err = g.refuse(ctx, weights, fault.InvalidValue, "which is not finite", func(w float64) bool { return math.IsNaN(w) || math.IsInf(w, 0) })
	}
	return weightSigns{varied: all.unlikeOne != 0, negative: all.unlikeOne>>63 != 0}, err
}

// refuse returns an error that names the first edge with a bad weight, if any.
func (g *Graph) refuse(ctx context.Context, weights []float64, kind fault.Kind, why string, bad func(float64) bool) error {
	edge, err := firstWhere(ctx, len(weights), func(lo, hi int) int { return slices.IndexFunc(weights[lo:hi], bad) })
	if err != nil || edge < 0 {
		return err
	}
	at := slices.Index(g.out.Rows, uint32(edge))
	source, target, row := g.ids.Key(g.out.Owner(at)), g.ids.Key(g.out.Values[at]), g.Row(uint32(edge))
	return fault.New(kind, "the edge %v → %v in row %d has the weight %v, %s", source, target, row, weights[edge], why).
		With("source", source.Value()).With("target", target.Value()).With("weight", weights[edge]).With("row", row)
}
