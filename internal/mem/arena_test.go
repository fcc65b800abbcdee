package mem

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
)

func TestReusedMemoryComesBackZeroed(t *testing.T) {
	arena := NewArena()
	first := Raw[uint64](arena, 1<<16)
	for i := range first {
		first[i] = 7
	}
	where := address(first)
	arena.Release()

	second := Make[uint64](arena, 1<<16)
	defer arena.Release()
	require.Equal(t, where, address(second))
	require.Equal(t, make([]uint64, 1<<16), second)
}

func TestABlockLivesUntilItsLastHolderLetsGo(t *testing.T) {
	before := InUse()
	maker, holder := NewArena(), NewArena()
	values := Make[byte](maker, 1<<20)
	Hold(holder, values[1000:2000])
	Hold(holder, values)
	maker.Release()
	require.Equal(t, before+1<<20, InUse())
	holder.Release()
	require.Equal(t, before, InUse())
}

func TestAppendKeepsValuesAndFreesTheOldPlace(t *testing.T) {
	before := InUse()
	arena := NewArena()
	defer arena.Release()
	var values []int
	for i := range 1 << 18 {
		values = Append(arena, values, i)
	}
	for i, v := range values {
		if i != v {
			t.Fatalf("value %d is %d", i, v)
		}
	}
	require.Equal(t, before+8<<18, InUse())
}

func TestAnImpossibleAllocationIsATypedPanic(t *testing.T) {
	for _, n := range []int{-1, 1 << 55, 1 << 62} {
		func() {
			defer func() { require.ErrorIs(t, fault.FromPanic(recover()), fault.OutOfMemory) }()
			Make[uint64](NewArena(), n)
		}()
	}
}

func (p *pool) putFresh(t *testing.T) {
	data, err := mapAnonymous(1 << 20)
	require.NoError(t, err)
	p.put(data)
}

func (p *pool) held() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bytes
}

func TestThePoolDecays(t *testing.T) {
	var p pool
	p.putFresh(t)
	require.Positive(t, p.held())
	require.Eventually(t, func() bool { return p.held() == 0 }, 20*time.Second, 50*time.Millisecond)
}

func TestThePoolKeepsNothingWhileMemoryIsShort(t *testing.T) {
	var p pool
	p.putFresh(t)
	p.surrender()
	p.putFresh(t)
	require.Zero(t, p.held())
}
