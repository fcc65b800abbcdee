package link

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

var background = context.Background()

// model is a link as a plain list.
type model struct {
	rows    []uint32
	parents int
	form    Form
}

func (m model) build(t testing.TB, ctx context.Context) *Link {
	l, err := Build(ctx, m.rows, m.parents)
	require.NoError(t, err)
	return l
}

func generate(n int, parent func(child int) uint32) []uint32 {
	rows := make([]uint32, n)
	for child := range rows {
		rows[child] = parent(child)
	}
	return rows
}

func models() map[string]model {
	random := rand.New(rand.NewPCG(1, 2))
	const n = grain + 2*PartRows + 5
	clustered := generate(n, func(int) uint32 { return random.Uint32N(n / 4) })
	slices.Sort(clustered)
	oneOrphan, lateDescent := slices.Clone(clustered), slices.Clone(clustered)
	oneOrphan[n-1], lateDescent[grain] = NoParent, 0
	return map[string]model{
		"no children":         {nil, 10, Monotone},
		"nothing":             {nil, 0, Packed},
		"no parents":          {[]uint32{NoParent, NoParent}, 0, Packed},
		"width boundary":      {[]uint32{2, 0, NoParent}, 3, Packed},
		"one hub":             {generate(5000, func(int) uint32 { return 7 }), 9, Monotone},
		"long gaps":           {generate(3000, func(i int) uint32 { return uint32(i/1000*300_000 + i/7) }), 700_000, Monotone},
		"clustered":           {clustered, n / 4, Monotone},
		"one orphan":          {oneOrphan, n / 4, Packed},
		"descent at a border": {lateDescent, n / 4, Packed},
		"few children":        {[]uint32{3_000_001, 5, 3_000_000, NoParent, 5}, 5_000_000, Packed},
		"scattered": {generate(n, func(i int) uint32 {
			if i/PartRows == 3 || i%13 == 0 {
				return NoParent
			}
			return random.Uint32N(512)
		}), 512, Packed},
	}
}

func TestAgreesWithAList(t *testing.T) {
	for name, m := range models() {
		t.Run(name, func(t *testing.T) {
			arena := mem.NewArena()
			defer arena.Release()
			ctx := par.WithWorkers(mem.With(background, arena), 3)
			built := m.build(t, ctx)
			require.Equal(t, m.build(t, par.WithWorkers(background, 1)).Payload(background), built.Payload(ctx))
			read, err := FromPayload(ctx, built.Payload(ctx))
			require.NoError(t, err)
			path := t.TempDir() + "/saved"
			require.NoError(t, built.Save(ctx, path))
			loaded, err := Load(ctx, path)
			require.NoError(t, err)
			for _, l := range []*Link{built, read, loaded} {
				require.Equal(t, m.form, l.Form())
				m.checkForward(t, ctx, l)
				m.checkParts(t, l)
			}
			m.checkSemiJoins(t, ctx, loaded)
			m.checkBackward(t, ctx, loaded)
			m.checkSemiJoins(t, ctx, loaded) // now through the adjacency
		})
	}
}

func (m model) forward(child uint32) uint32 {
	if int(child) >= len(m.rows) {
		return NoParent
	}
	return m.rows[child]
}

func (m model) checkForward(t *testing.T, ctx context.Context, l *Link) {
	n, random := len(m.rows), rand.New(rand.NewPCG(3, 4))
	for _, first := range []int{0, min(1, n), min(65, n), n / 2, n} {
		out := make([]uint32, n-first)
		require.NoError(t, l.ForwardRun(ctx, first, out))
		require.True(t, slices.Equal(m.rows[first:], out), "from %d", first)
		require.ErrorIs(t, l.ForwardRun(ctx, first+1, out), fault.OutOfRange)
	}
	for _, children := range [][]uint32{
		generate(n/3+2, func(i int) uint32 { return uint32(3 * i) }),
		generate(500, func(int) uint32 { return random.Uint32N(uint32(n + 2)) }),
		{5, 5, 4, NoParent, 0},
	} {
		out := make([]uint32, len(children))
		require.NoError(t, l.ForwardEach(ctx, children, out))
		for i, child := range children {
			parent, ok := l.Forward(int(child))
			if want := m.forward(child); out[i] != want || parent != want || ok != (want != NoParent) {
				t.Fatalf("child %d has parent %d, not %d or %d", child, want, out[i], parent)
			}
		}
	}
}

func (m model) checkParts(t *testing.T, l *Link) {
	part, linked := 0, 0
	for rows := range slices.Chunk(m.rows, PartRows) {
		want := Bounds{NoParent, NoParent}
		if rows = slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return row == NoParent }); len(rows) > 0 {
			want = Bounds{slices.Min(rows), slices.Max(rows)}
		}
		bounds, err := l.PartBounds(part)
		require.NoError(t, err)
		require.Equal(t, want, bounds)
		part, linked = part+1, linked+len(rows)
	}
	_, err := l.PartBounds(part)
	require.ErrorIs(t, err, fault.OutOfRange)
	require.Equal(t, Counts{uint64(len(m.rows)), uint64(m.parents), uint64(linked), m.form}, l.Counts())
}

func (m model) checkBackward(t *testing.T, ctx context.Context, l *Link) {
	want := map[uint32][]uint32{}
	for child, parent := range m.rows {
		want[parent] = append(want[parent], uint32(child))
	}
	for parent := range want {
		for _, parent := range []uint32{parent, parent + 1} {
			siblings, err := l.Backward(ctx, int(parent))
			if int(parent) >= m.parents {
				require.ErrorIs(t, err, fault.OutOfRange)
			} else if got := slices.Collect(siblings.All); err != nil || !slices.Equal(want[parent], got) {
				t.Fatalf("parent %d has children %v, not %v (%v)", parent, want[parent], got, err)
			}
		}
	}
}

func (m model) checkSemiJoins(t *testing.T, ctx context.Context, l *Link) {
	random := rand.New(rand.NewPCG(5, 6))
	expect := func(want []int64, set RowSet, err error) {
		t.Helper()
		require.NoError(t, err)
		rows, err := set.Rows(ctx)
		require.NoError(t, err)
		slices.Sort(want)
		require.True(t, slices.Equal(slices.Compact(want), rows))
	}
	childrenWhere := func(wanted func(parent uint32) bool) (children []int64) {
		for child, parent := range m.rows {
			if wanted(parent) {
				children = append(children, int64(child))
			}
		}
		return children
	}
	orphans, err := l.Orphans(ctx)
	expect(childrenWhere(func(parent uint32) bool { return parent == NoParent }), orphans, err)

	for _, count := range []int{0, 1, 20, len(m.rows) / 4} {
		children := generate(min(count, len(m.rows)), func(int) uint32 { return random.Uint32N(uint32(len(m.rows))) })
		parents := generate(len(children), func(i int) uint32 { return m.rows[children[i]] })
		var distinct []int64
		isPicked := make([]bool, m.parents)
		for _, parent := range parents {
			if parent != NoParent {
				distinct, isPicked[parent] = append(distinct, int64(parent)), true
			}
		}
		picked, err := NewRowSet(ctx, children, len(m.rows))
		require.NoError(t, err)
		found, err := l.ParentsOf(ctx, picked)
		expect(distinct, found, err)
		found, err = l.ChildrenOf(ctx, found)
		expect(childrenWhere(func(parent uint32) bool { return parent != NoParent && isPicked[parent] }), found, err)
	}
}

func TestThen(t *testing.T) {
	first := models()["scattered"]
	for _, second := range []model{
		{rows: generate(512, func(i int) uint32 { return uint32(i / 5) }), parents: 200},
		{rows: generate(512, func(i int) uint32 { return uint32(i%7) - 1 }), parents: 6},
	} {
		composed, err := first.build(t, background).Then(background, second.build(t, background))
		require.NoError(t, err)
		want := generate(len(first.rows), func(i int) uint32 { return second.forward(first.rows[i]) })
		model{rows: want, parents: second.parents}.checkForward(t, background, composed)
		_, err = composed.Then(background, composed)
		require.ErrorContains(t, err, "do not meet")
	}
}

func TestBuildRefusals(t *testing.T) {
	for _, rows := range [][]uint32{{0, 9}, {0, 9, 1}, {NoParent, 9}} {
		_, err := Build(background, rows, 5)
		require.ErrorIs(t, err, fault.OutOfRange)
		require.ErrorContains(t, err, "child row 1 points at parent 9")
	}
	for _, parents := range []int{-1, MaxRows + 1} {
		_, err := Build(background, nil, parents)
		require.ErrorIs(t, err, fault.Limit)
	}
	cancelled, cancel := context.WithCancel(background)
	cancel()
	_, err := Build(cancelled, []uint32{0}, 1)
	require.ErrorIs(t, err, context.Canceled)
}

func TestMonotoneLinksTakeAboutABitARow(t *testing.T) {
	for _, name := range []string{"clustered", "long gaps"} {
		l := models()[name].build(t, background)
		rows := float64(l.Children() + l.Parents())
		require.LessOrEqual(t, float64(8*l.BodySize()), 1.05*rows)
		require.LessOrEqual(t, float64(8*l.Footprint()), 1.045*rows+8*256)
	}
}
