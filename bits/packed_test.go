package bits

import (
	"context"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
)

func TestPackedAgreesWithABigInteger(t *testing.T) { onEachPath(t, testPackedAgreesWithABigInteger) }

func testPackedAgreesWithABigInteger(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := 1; width <= 32; width++ {
		for _, size := range []int{0, 1, 7, 8, 9, 64, 301} {
			values, whole := make([]uint32, size), new(big.Int)
			for i := range values {
				stored := random.Uint64N(1 << width)
				if random.IntN(5) == 0 {
					stored = 1<<width - 1
				}
				if values[i] = uint32(stored); stored == 1<<width-1 {
					values[i] = None
				}
				whole.Or(whole, new(big.Int).Lsh(new(big.Int).SetUint64(stored), uint(i*width)))
			}
			p, cut := NewPacked(context.Background(), size, width), size/2&^7
			p.Pack(cut, values[cut:])
			p.Pack(0, values[:cut])
			want := whole.FillBytes(make([]byte, PackedBytes(size, width)))
			slices.Reverse(want)
			require.Equal(t, want, p.Bytes(), "width %d", width)

			p, err := PackedOver(p.Buffer(), size, width)
			require.NoError(t, err)
			for first := range min(size, 10) {
				run := make([]uint32, size-first)
				p.Unpack(first, run)
				require.Equal(t, values[first:], run, "width %d", width)
			}
			indexes, each := []uint32{None, uint32(size)}, []uint32{None, None}
			for _, i := range random.Perm(size) {
				require.Equal(t, values[i], p.Get(i))
				indexes, each = append(indexes, uint32(i)), append(each, values[i])
			}
			p.GetEach(indexes, indexes)
			require.Equal(t, each, indexes)
			require.Equal(t, None, p.Get(size))
		}
	}
}

func TestPackedOverRefusesAnotherShape(t *testing.T) {
	buffer := NewPacked(context.Background(), 16, 5).Buffer()
	for _, shape := range [][2]int{{17, 5}, {16, 4}, {16, 0}, {2, 40}, {-1, 5}, {1 << 62, 8}} {
		_, err := PackedOver(buffer, shape[0], shape[1])
		require.ErrorIs(t, err, fault.InvalidValue)
	}
}
