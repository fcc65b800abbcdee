package community

import (
	"context"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// Modularity scores labels that are each below the node count. A graph
// without weight scores 0.
func Modularity(ctx context.Context, g Graph, labels []uint32, resolution float64) (float64, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	if g.Weights == nil {
		net, err := counted(ctx, g)
		if err != nil {
			return 0, err
		}
		return net.modularity(ctx, labels, resolution)
	}
	net, err := scaled(ctx, g)
	if err != nil {
		return 0, err
	}
	return net.modularity(ctx, labels, resolution)
}

func (g *network[W]) modularity(ctx context.Context, labels []uint32, resolution float64) (float64, error) {
	if g.total == 0 {
		return 0, nil
	}
	grain := 8 * g.grain()
	var inside atomic.Int64
	err := par.For(ctx, g.size(), grain, func(_, lo, hi int) {
		sum := W(0)
		for node := lo; node < hi; node++ {
			sum += g.within(&g.vertices[node], labels, labels[node])
		}
		inside.Add(int64(sum))
	})
	if err != nil {
		return 0, err
	}
	totals, err := g.totals(ctx, labels)
	total, expected := float64(g.total), 0.0
	for _, sum := range totals {
		expected += float64(sum) * float64(sum)
	}
	return float64(inside.Load())/total - resolution*(expected/(total*total)), err
}

// within returns the weight of the entries of a list whose nodes have the label.
func (g *network[W]) within(v *vertex[W], labels []uint32, label uint32) (sum W) {
	neighbors, weights := g.list(v)
	if weights == nil {
		for _, node := range neighbors {
			sum += W(oneIf(labels[node] == label))
		}
		return sum
	}
	for i, node := range neighbors {
		sum += weights[i] & -W(oneIf(labels[node] == label))
	}
	return sum
}
