package keymap

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/link/gather"
)

// benchKeys returns n distinct keys of a style, and rows drawn evenly from them.
func benchKeys(style string, n, rows int) (distinct, drawn *arrow.Chunked) {
	numbers, names := make([]int64, n), array.NewStringBuilder(memory.DefaultAllocator)
	for i := range numbers {
		switch style {
		case "dense":
			numbers[i] = int64(i)
		case "gaps":
			numbers[i] = int64(3 * i)
		case "sparse":
			numbers[i] = rand.Int64()
		case "short":
			names.Append(fmt.Sprint("n", i))
		case "medium":
			names.Append(fmt.Sprint("user_", i))
		default:
			names.Append(fmt.Sprintf("customer#%014d", 7919*i))
		}
	}
	if distinct = of(numbers...); names.Len() > 0 {
		distinct = column.Chunked(names.NewArray())
	}
	picks := make([]uint32, rows)
	for i := range picks {
		picks[i] = rand.Uint32N(uint32(n))
	}
	taken, _ := gather.Take(context.Background(), distinct, picks)
	return distinct, column.Chunked(taken)
}

func eachStyle(b *testing.B, rows int, run func(ctx context.Context, distinct, drawn *arrow.Chunked) error) {
	for _, n := range []int{200_000, 1_000_000} {
		for _, style := range []string{"dense", "gaps", "sparse", "short", "medium", "long"} {
			b.Run(fmt.Sprint(style, "/", n), func(b *testing.B) {
				distinct, drawn := benchKeys(style, n, rows)
				for b.Loop() {
					arena := mem.NewArena()
					if err := run(mem.With(b.Context(), arena), distinct, drawn); err != nil {
						b.Fatal(err)
					}
					arena.Release()
				}
			})
		}
	}
}

func BenchmarkIntern(b *testing.B) {
	eachStyle(b, 8_000_000, func(ctx context.Context, _, drawn *arrow.Chunked) error {
		_, _, err := Intern(ctx, drawn)
		return err
	})
}

func BenchmarkBuildAndLookup(b *testing.B) {
	eachStyle(b, 6_000_000, func(ctx context.Context, distinct, drawn *arrow.Chunked) error {
		m, err := Build(ctx, list(distinct), Refuse)
		if err == nil {
			_, _, err = m.Lookup(ctx, list(drawn))
		}
		return err
	})
}

func BenchmarkJoinWithHalfTheKeysNull(b *testing.B) {
	distinct, drawn := benchKeys("sparse", 200_000, 6_000_000)
	validity := make([]byte, drawn.Len()/8)
	for i := range validity {
		validity[i] = byte(rand.Uint32())
	}
	children := list(column.Chunked(column.WithNulls(column.Values[int64](drawn.Chunk(0)), validity)))
	m, _ := Build(b.Context(), list(distinct), Refuse)
	for b.Loop() {
		arena := mem.NewArena()
		probe, _ := m.Probe(b.Context(), children)
		if _, err := gather.Columns(mem.With(b.Context(), arena), list(distinct, distinct), probe.Rows()); err != nil {
			b.Fatal(err)
		}
		arena.Release()
	}
}
