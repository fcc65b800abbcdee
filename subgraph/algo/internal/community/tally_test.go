package community

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTallyStartsOverBeforeItsSumsOverflow(t *testing.T) {
	t.Run("counts", func(t *testing.T) { checkOverflow[uint32](t, math.MaxUint32/3) })
	t.Run("scaled", func(t *testing.T) { checkOverflow[int64](t, 1<<61) })
}

func checkOverflow[W weight](t *testing.T, limit W) {
	counter := tally[W]{sums: make([]W, 3)}
	for round := range uint32(10) {
		heavy, light, unused := round%3, (round+1)%3, (round+2)%3
		counter.begin(limit)
		counter.add([]uint32{light, heavy, light, light, light}, []W{1, limit - 4, 1, 1, 1})
		require.Equal(t, W(0), counter.take(unused))
		require.Equal(t, W(4), counter.take(light))
		require.Equal(t, limit-4, counter.sums[heavy]-W(counter.base))
	}
}
