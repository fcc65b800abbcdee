package store

import (
	"context"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"macrame/internal/fault"
	"macrame/internal/par"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/sqlfile"
)

func openStore(t *testing.T, rollbackJournal bool) *Store {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "db"), sqlfile.Options{Timeout: time.Minute, RollbackJournal: rollbackJournal})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

// model is each key's payload.
type model map[block.Key]string

func (m model) run() (run block.Run) {
	for _, key := range slices.SortedFunc(maps.Keys(m), compareKeys) {
		run.Add(block.Record{Key: key, To: block.Open}, []byte(m[key]))
	}
	return run
}

func compareKeys(a, b block.Key) int {
	if a.Less(&b) {
		return -1
	}
	return 1
}

func randomEdges(random *rand.Rand, n int, stamp int64) model {
	edges := model{}
	for range n {
		edges[block.Key{A: random.Uint32N(50), B: random.Uint32N(5000), Stamp: stamp}] = "payload"[:random.IntN(2)*7]
	}
	return edges
}

func commit(ctx context.Context, s *Store, edges model, first ...string) error {
	w, err := s.Write(ctx, time.Minute)
	if err != nil {
		return err
	}
	defer w.End()
	for _, statement := range first {
		if err := w.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return w.Commit(ctx, w.Head, &Changes{BySource: edges.run()})
}

func requireHolds(t *testing.T, s *Store, edges model) {
	require.NoError(t, s.Read(t.Context(), func(v *View) error {
		var found block.Run
		scanner := v.Scanner(BySource)
		for a := range uint32(50) {
			require.NoError(t, scanner.Scan(t.Context(), block.Start(a, 0, 0), block.Start(a+1, 0, 0), func(run block.Run) error {
				found.Extend(run)
				return nil
			}))
		}
		expected := edges.run()
		require.True(t, slices.Equal(expected.Records, found.Records) && slices.Equal(expected.Offsets, found.Offsets))
		problems, err := v.Check(t.Context())
		require.Empty(t, problems)
		return err
	}))
}

func TestCommitsOfAnySizeReadBackInBothJournalModes(t *testing.T) {
	for workers, rollbackJournal := range map[int]bool{1: true, 3: false} {
		s, ctx := openStore(t, rollbackJournal), par.WithWorkers(t.Context(), workers)
		random, all := rand.New(rand.NewPCG(1, 2)), model{}
		for stamp, n := range []int{1, 300, 2*jobSize + 500, 1, 1, 2, shortestTail - 50, 100, 7} {
			edges := randomEdges(random, n, int64(stamp))
			require.NoError(t, commit(ctx, s, edges))
			maps.Copy(all, edges)
		}
		requireHolds(t, s, all)

		w, err := s.Write(ctx, 0)
		require.NoError(t, err)
		require.NoError(t, w.Rebuild(ctx))
		w.End()
		requireHolds(t, s, all)
	}
}

func TestAFullFileLosesNothing(t *testing.T) {
	s, random := openStore(t, false), rand.New(rand.NewPCG(3, 4))
	kept := randomEdges(random, 100, 1)
	require.NoError(t, commit(t.Context(), s, kept))
	require.ErrorIs(t, commit(t.Context(), s, randomEdges(random, 2*jobSize, 2), "PRAGMA max_page_count=60"), fault.File)
	requireHolds(t, s, kept)
}

func TestCheckFindsSoundBlocksThatDifferFromTheLog(t *testing.T) {
	s := openStore(t, false)
	require.NoError(t, commit(t.Context(), s, randomEdges(rand.New(rand.NewPCG(5, 6)), 2*shortestTail, 1)))
	w, err := s.Write(t.Context(), 0)
	require.NoError(t, err)
	defer w.End()
	require.NoError(t, w.insert(t.Context(), ByTarget, sequence{run: model{{Stamp: 9}: ""}.run()}, new(state)))
	problems, err := w.Check(t.Context())
	require.NoError(t, err)
	require.Len(t, problems, 1)
	require.Contains(t, problems[0], "edges by target")
}

// The fuzzers seal what they are given, or the checksum would hide the parsers.

func FuzzBatch(f *testing.F) {
	run := randomEdges(rand.New(rand.NewPCG(7, 8)), 5, 1).run()
	f.Add(new(block.Encoder).Append(append(new(Head).append(nil), byte(Nodes)), run))
	f.Fuzz(func(t *testing.T, body []byte) {
		data := seal(slices.Clone(body), 0, 1)
		_, ok := parseBatch(2, data)
		require.False(t, ok)
		if b, ok := parseBatch(1, data); ok {
			b.each(func(space Space, stored *block.Block) {
				require.Less(t, space, loggedSpaces)
				require.Len(t, new(block.Decoder).Decode(stored, 0, stored.Len()).Records, stored.Len())
			})
		}
	})
}

func FuzzTile(f *testing.F) {
	row := appendTile(nil, new(block.Encoder), Names, &block.First, &block.Last, randomEdges(rand.New(rand.NewPCG(7, 8)), 5, 1).run())
	f.Add(row[:rowKeySize], row[rowKeySize:len(row)-checksumSize])
	f.Fuzz(func(t *testing.T, key, body []byte) {
		if parsed, ok := parseTile(Names, key, seal(slices.Clone(body), 0, xxh3.Hash(key))); ok {
			require.Equal(t, key, appendRowKey(nil, Names, &parsed.low))
			require.Len(t, new(block.Decoder).Decode(&parsed.Block, 0, parsed.Len()).Records, parsed.Len())
		}
	})
}
