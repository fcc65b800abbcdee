package link

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// mix is SplitMix64, so that a program in another language can make the same rows.
func mix(i int) uint64 {
	z := uint64(i+1) * 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// eachForm runs a benchmark on about 6 million children in either form.
func eachForm(b *testing.B, run func(*testing.B, model, *Link)) {
	var clustered []uint32
	for parent := range 1_500_000 {
		for range 1 + mix(parent)%7 {
			clustered = append(clustered, uint32(parent))
		}
	}
	scattered := generate(len(clustered), func(i int) uint32 { return uint32(mix(i) % 200_000) })
	for _, m := range []model{{clustered, 1_500_000, Monotone}, {scattered, 200_000, Packed}} {
		b.Run(m.form.String(), func(b *testing.B) { run(b, m, m.build(b, background)) })
	}
}

func oneIn(every, size int) []uint32 {
	all := generate(size, func(i int) uint32 { return uint32(i) })
	return slices.DeleteFunc(all, func(row uint32) bool { return mix(int(row))%uint64(every) != 0 })
}

func perRow(b *testing.B, name string, rows int, run func() error) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if err := run(); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
	})
}

// BenchmarkForward uses one worker.
func BenchmarkForward(b *testing.B) {
	ctx := par.WithWorkers(background, 1)
	eachForm(b, func(b *testing.B, _ model, l *Link) {
		n := l.Children()
		out := make([]uint32, n)
		perRow(b, "run/all", n, func() error { return l.ForwardRun(ctx, 0, out) })
		perRow(b, "run/2048", n, func() (err error) {
			for first := 0; first+2048 <= n && err == nil; first += 2048 {
				err = l.ForwardRun(ctx, first, out[:2048])
			}
			return err
		})
		each := func(name string, children []uint32) {
			perRow(b, "each/"+name, len(children), func() error { return l.ForwardEach(ctx, children, out[:len(children)]) })
		}
		each("half", oneIn(2, n))
		each("5%", oneIn(20, n))
		each("0.1%", oneIn(1000, n))
		each("random", generate(1_000_000, func(i int) uint32 { return uint32(mix(i) % uint64(n)) }))
	})
}

func BenchmarkBuild(b *testing.B) {
	eachForm(b, func(b *testing.B, m model, _ *Link) {
		perRow(b, "rows", len(m.rows), func() error {
			arena := mem.NewArena()
			defer arena.Release()
			_, err := Build(mem.With(background, arena), m.rows, m.parents)
			return err
		})
	})
}

func BenchmarkChildrenOf(b *testing.B) {
	eachForm(b, func(b *testing.B, m model, l *Link) {
		parents, err := NewRowSet(background, oneIn(100, m.parents), m.parents)
		require.NoError(b, err)
		perRow(b, "1%", len(m.rows), func() error {
			arena := mem.NewArena()
			defer arena.Release()
			ctx := mem.With(background, arena)
			children, err := l.ChildrenOf(ctx, parents)
			if err == nil {
				_, err = children.Rows(ctx)
			}
			return err
		})
	})
}
