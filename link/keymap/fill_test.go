package keymap

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/par"
)

func TestWorkersFillOneTable(t *testing.T) {
	const n, crowd = 5 * taskRows, 3 * bucketSlots
	ctx, sized := testContext(t), make(table, bucketsFor(n))
	// The first words crowd the last bucket of a worker, and then that of the table.
	var words []uint64
	for _, home := range []int{par.Blocks(len(sized), par.Workers(ctx)) - 1, len(sized) - 1} {
		for end := len(words) + crowd; len(words) < end; {
			if word := rand.Uint64(); sized.home(word) == home {
				words = append(words, word)
			}
		}
	}
	for word := uint64(0); len(words) < n; word++ {
		words = append(words, word)
	}
	filled, err := filledTable(ctx, words, false)
	require.NoError(t, err)
	for number, word := range words {
		if found := filled.get(word, filled.home(word)); int(found) != number {
			t.Fatalf("word %d has the number %d", number, found)
		}
	}
	for _, repeated := range []int{0, crowd - 1, 2*crowd - 1, n / 2} {
		words[n-1] = words[repeated]
		_, err = filledTable(ctx, words, false)
		require.ErrorIs(t, err, errIrregular)
		filled, err = filledTable(ctx, words, true)
		require.NoError(t, err)
		require.EqualValues(t, repeated, filled.get(words[repeated], filled.home(words[repeated])))
	}
}

func TestManyTextsAgreeWithAMap(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 2)), func(i int) Key { return Text(fmt.Sprint("key ", i)) }
	check(t, r, []Kind{KindText}, [][]Key{sequence(5*taskRows, text)}, [][]Key{draw(r, 2000, 6*taskRows, text, 0.1)}, Refuse)
}
