package lazy

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/mem"
	"macrame/internal/par"
)

func TestAFailedBuildLeavesNothingAndASuccessfulOneRunsOnce(t *testing.T) {
	before := mem.InUse()
	owner := mem.NewArena()
	var value Value[[]byte]
	builds := 0
	build := func(ctx context.Context) ([]byte, error) {
		data := mem.Make[byte](mem.Of(ctx), 1<<20)
		if builds++; builds == 1 {
			return nil, context.Canceled
		}
		return data, nil
	}

	_, err := value.Get(t.Context(), owner, build)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, before, mem.InUse())

	par.Each(4, func(int) { _, _ = value.Get(t.Context(), owner, build) })
	require.Equal(t, 2, builds)
	require.Equal(t, before+1<<20, mem.InUse())
	owner.Release()
	require.Equal(t, before, mem.InUse())
}
