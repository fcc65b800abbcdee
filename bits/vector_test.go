package bits

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
)

// onEachPath runs a test with the assembly, where there is any, and without.
func onEachPath(t *testing.T, test func(*testing.T)) {
	if accelerated {
		t.Run("assembly", test)
		accelerated = false
		defer func() { accelerated = true }()
	}
	t.Run("portable", test)
}

// vectorOf returns a vector of size bits with ones at the given positions.
func vectorOf(t testing.TB, size int, ones []int) *Vector {
	words := make([]uint64, WordsFor(size))
	for _, at := range ones {
		words[at/64] |= 1 << (at % 64)
	}
	v, err := NewVector(context.Background(), words, size)
	require.NoError(t, err)
	return v
}

// stretches returns the positions of the zeros and the ones of a vector whose
// density changes now and then.
func stretches(random *rand.Rand, size int) (positions [2][]int) {
	densities := []float64{0, 0.001, 0.2, 0.5, 0.8, 0.999, 1}
	density := densities[random.IntN(len(densities))]
	for at := range size {
		if random.IntN(3000) == 0 {
			density = densities[random.IntN(len(densities))]
		}
		bit := Zero
		if random.Float64() < density {
			bit = One
		}
		positions[bit] = append(positions[bit], at)
	}
	return positions
}

func TestAgreesWithAListOfPositions(t *testing.T) { onEachPath(t, testAgreesWithAListOfPositions) }

func testAgreesWithAListOfPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 63, 64, 65, 511, 512, 513, 2047, 2048, 2049, 4096, 30_000, 70_001} {
		positions := stretches(random, size)
		v := vectorOf(t, size, positions[One])
		require.Equal(t, len(positions[One]), v.Ones())
		require.Equal(t, v.Ones(), v.Rank(size))
		listed := ListOnes(v.Words(), 7, make([]uint32, 64*len(v.Words())))
		require.True(t, slices.EqualFunc(positions[One], listed, func(at int, got uint32) bool { return int(got) == at+7 }))
		for _, bit := range []Bit{Zero, One} {
			checkBit(t, random, v, bit, positions[bit])
		}
	}
}

func checkBit(t *testing.T, random *rand.Rand, v *Vector, bit Bit, positions []int) {
	t.Helper()
	others, from := make([]uint32, len(positions)), 0
	for rank, at := range positions {
		others[rank] = uint32(at - rank)
		ones := [2]int{at - rank, rank}[bit]
		if v.Select(bit, rank) != at || v.SelectFrom(bit, rank, from) != at || v.Rank(at) != ones {
			t.Fatalf("bit %d of rank %d is at %d: select gives %d and rank %d", bit, rank, at, v.Select(bit, rank), v.Rank(at))
		}
		from = at + 1
	}
	require.Equal(t, -1, v.Select(bit, len(positions)))
	require.Equal(t, -1, v.Select(bit, -1))

	for range 10 {
		first := random.IntN(len(others) + 1)
		run := make([]uint32, random.IntN(len(others)-first+1))
		v.OthersRun(bit, first, run)
		require.Equal(t, others[first:first+len(run)], run)
	}
	for _, step := range []int{2, 40, 1000, len(others) + 2} {
		ranks, want := make([]uint32, 700), make([]uint32, 700)
		rank := 0
		for i := range ranks {
			rank = (rank + random.IntN(step)) % (len(others) + 2)
			if ranks[i], want[i] = uint32(rank), None; rank < len(others) {
				want[i] = others[rank]
			}
		}
		ranks[9], ranks[300], want[9], want[300] = ranks[300], ranks[9], want[300], want[9]
		v.OthersEach(bit, ranks, ranks)
		require.Equal(t, want, ranks)
	}
}

// Each shape is hard for a select that searches between samples.
func TestSkewCostsNeitherTimeNorSpace(t *testing.T) { onEachPath(t, testSkewCostsNeitherTimeNorSpace) }

func testSkewCostsNeitherTimeNorSpace(t *testing.T) {
	const size = 1 << 24
	shapes := map[string]func(rank int) int{
		"evenly sparse":         func(rank int) int { return rank * 5003 },
		"one a leaf":            func(rank int) int { return rank * (leafGroups + 1) * groupBits },
		"a gap in every sample": func(rank int) int { return rank + (rank+2000)/4096*(leafGroups+1)*groupBits },
		"both ends":             func(rank int) int { return rank + rank/5000*(size-10_000) },
		"growing gaps":          func(rank int) int { return rank * rank * rank },
	}
	for name, position := range shapes {
		var ones []int
		for rank := 0; position(rank) < size; rank++ {
			ones = append(ones, position(rank))
		}
		sparse := vectorOf(t, size, ones)
		inverse := make([]uint64, len(sparse.words))
		for i, word := range sparse.words {
			inverse[i] = ^word
		}
		dense, err := NewVector(context.Background(), inverse, size)
		require.NoError(t, err)
		for bit, v := range map[Bit]*Vector{One: sparse, Zero: dense} {
			require.Less(t, float64(8*v.Footprint())/size, 1.046, name)
			for rank := 0; rank < len(ones); rank += 1 + len(ones)/20_000 {
				if at := ones[rank]; v.Select(bit, rank) != at || at/groupBits-v.samples[bit].groupNear(rank) >= leafGroups {
					t.Fatalf("%s: rank %d is at %d; select gives %d from group %d", name, rank, at, v.Select(bit, rank), v.samples[bit].groupNear(rank))
				}
			}
		}
	}
}

func TestTestEach(t *testing.T) { onEachPath(t, testTestEach) }

func testTestEach(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	ones := stretches(random, 20_000)[One]
	v, isSet := vectorOf(t, 20_000, ones), map[uint32]bool{}
	for _, at := range ones {
		isSet[uint32(at)] = true
	}
	positions := []uint32{None, 20_000, 1 << 31}
	for range 1000 {
		positions = append(positions, random.Uint32N(21_000))
	}
	found := make([]uint64, 16)
	v.TestEach(positions, found)
	for i, position := range positions {
		require.Equal(t, isSet[position], found[i/64]>>(i%64)&1 == 1, "position %d", position)
	}
	require.Zero(t, found[15]>>(len(positions)%64))
}

func TestVectorRefusals(t *testing.T) {
	_, err := NewVector(context.Background(), make([]uint64, 1), 64)
	require.ErrorIs(t, err, fault.InvalidValue)
	for _, stray := range []int{70, 511} {
		words := make([]uint64, 8)
		words[stray/64] = 1 << (stray % 64)
		_, err = NewVector(context.Background(), words, 70)
		require.ErrorContains(t, err, "past the end")
	}
}

func ExampleVector() {
	words := make([]uint64, WordsFor(8))
	words[0] = 0b0110_0111
	v, _ := NewVector(context.Background(), words, 8)
	fmt.Println(v.Rank(6), v.Select(One, 3), v.Select(Zero, 0))
	// Output: 4 5 3
}

func BenchmarkSelect(b *testing.B) {
	const size = 1 << 26
	for _, gap := range []int{2, 100, 100_000} {
		random := rand.New(rand.NewPCG(5, 6))
		var ones []int
		for at := 0; at < size; at += 1 + random.IntN(2*gap) {
			ones = append(ones, at)
		}
		v := vectorOf(b, size, ones)
		b.Run(fmt.Sprint("gap=", gap), func(b *testing.B) {
			for b.Loop() {
				v.Select(One, random.IntN(v.Ones()))
			}
		})
	}
}
