package block

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func drawRecord(t *rapid.T) Record {
	scale := rapid.SampledFrom([]int64{1, 86_400e6, 1 << 50}).Draw(t, "scale")
	number := rapid.Uint32Range(0, rapid.SampledFrom([]uint32{0, 2, math.MaxUint32}).Draw(t, "largest"))
	r := Record{Value: rapid.Uint64().Draw(t, "value"), Key: Key{
		A: number.Draw(t, "a"), B: number.Draw(t, "b"), C: number.Draw(t, "c"), Branch: number.Draw(t, "branch"),
		From:  rapid.OneOf(rapid.Int64Range(-8, 8), rapid.Just(math.MinInt64/scale)).Draw(t, "from") * scale,
		Stamp: rapid.Int64().Draw(t, "stamp"),
	}}
	r.To = rapid.SampledFrom([]int64{Open, r.From, r.From + scale, Open - 1}).Draw(t, "to")
	return r
}

func drawRun(t *rapid.T) (run Run) {
	byBytes := func(a, b Record) int { return bytes.Compare(a.Append(nil), b.Append(nil)) }
	records := slices.SortedFunc(slices.Values(rapid.SliceOfN(rapid.Custom(drawRecord), 0, 40).Draw(t, "records")), byBytes)
	payloads := rapid.SliceOfN(rapid.Byte(), 0, rapid.IntRange(0, 2).Draw(t, "longest"))
	for _, r := range slices.CompactFunc(records, func(a, b Record) bool { return a.Key == b.Key }) {
		run.Add(r, payloads.Draw(t, "payload"))
	}
	return run
}

type row struct {
	Record
	payload string
}

func rowsOf(run Run) (rows []row) {
	for i, r := range run.Records {
		rows = append(rows, row{r, string(run.Payload(i))})
	}
	return rows
}

func stored(run Run) []byte { return append(new(Encoder).Append(nil, run), make([]byte, Slack)...) }

func TestBlocksReadBackAndAreSearched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run, probe := drawRun(t), drawRecord(t).Key
		var b Block
		rest, ok := b.Parse(stored(run))
		require.True(t, ok)
		require.Len(t, rest, Slack)
		lo := rapid.IntRange(0, run.Len()).Draw(t, "lo")
		require.Equal(t, rowsOf(run.Slice(lo, run.Len())), rowsOf(new(Decoder).Decode(&b, lo, b.Len())))

		below := 0
		for i, r := range run.Records {
			require.Equal(t, r.Key, ReadKey([KeySize]byte(r.Append(nil))))
			require.Equal(t, i, b.Search(lo, &r.Key))
			if bytes.Compare(r.Append(nil), probe.Append(nil)) < 0 {
				below++
			}
		}
		require.Equal(t, below, b.Search(lo, &probe))
	})
}

func TestMergeKeepsTheNewerOfEqualKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		older, newer := drawRun(t), drawRun(t)
		expected := slices.Concat(rowsOf(newer), rowsOf(older))
		slices.SortStableFunc(expected, func(a, b row) int { return bytes.Compare(a.Append(nil), b.Append(nil)) })
		expected = slices.CompactFunc(expected, func(a, b row) bool { return a.Key == b.Key })
		require.Equal(t, expected, rowsOf(Merged(nil, older, newer)))
	})
}

func FuzzParse(f *testing.F) {
	for seed := range 4 {
		f.Add(stored(rapid.Custom(drawRun).Example(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var b, again Block
		if _, ok := b.Parse(data); !ok {
			return
		}
		require.LessOrEqual(t, b.Search(0, &Last), b.Len())
		run := new(Decoder).Decode(&b, 0, b.Len())
		_, ok := again.Parse(stored(run))
		require.True(t, ok)
		require.Equal(t, rowsOf(run), rowsOf(new(Decoder).Decode(&again, 0, again.Len())))
	})
}
