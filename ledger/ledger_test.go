package ledger

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
	"macrame/ledger/internal/sqlfile"
	"macrame/link/keymap"
	"macrame/subgraph"
)

func openAt(t testing.TB, path string, options sqlfile.Options) *Database {
	options.Timeout = time.Minute
	db, err := open(context.Background(), path, options)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func edge(source, target int, from int64, weight float64) Edge {
	return Edge{Source: keymap.Int(int64(source)), Target: keymap.Int(int64(target)), Weight: weight, From: from, To: UntilNextChange}
}

func inTransaction(ctx context.Context, db *Database, writes ...Write) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Close()
	for _, write := range writes {
		if _, err := db.Within(tx).Apply(ctx, write); err != nil {
			return err
		}
	}
	_, err = tx.Commit(ctx)
	return err
}

func TestReadersSeeWholeCommitsInBothJournalModes(t *testing.T) {
	for _, rollbackJournal := range []bool{false, true} {
		path, options, ctx := filepath.Join(t.TempDir(), "db"), sqlfile.Options{RollbackJournal: rollbackJournal}, t.Context()
		handles := []*Database{openAt(t, path, options), openAt(t, path, options)}
		var running sync.WaitGroup
		for worker := range 4 {
			running.Go(func() {
				db := handles[worker%2]
				for round := range 10 {
					var writes []Write
					for target := range 30 {
						writes = append(writes, edge(worker*100+round, target, 0, 1))
					}
					assert.NoError(t, inTransaction(ctx, db, writes...))
					if g, err := db.Snapshot(ctx, Query{}); assert.NoError(t, err) {
						assert.Zero(t, g.EdgeCount()%30)
					}
				}
			})
		}
		running.Wait()
		g, err := handles[0].Snapshot(ctx, Query{})
		require.NoError(t, err)
		require.Equal(t, 4*10*30, g.EdgeCount())
	}
}

// stalled is a write that stops, once it has its stamp, until it is told to go on.
type stalled struct {
	Edge
	stamp  chan int64
	resume chan struct{}
}

func (s stalled) apply(ctx context.Context, w *writing) error {
	s.stamp <- w.stamp
	<-s.resume
	return s.Edge.apply(ctx, w)
}

func TestAReadAsOfAnInstantWaitsOnlyForACommitUpToIt(t *testing.T) {
	for _, rollbackJournal := range []bool{false, true} {
		path, options, ctx := filepath.Join(t.TempDir(), "db"), sqlfile.Options{RollbackJournal: rollbackJournal}, t.Context()
		writer, patient := openAt(t, path, options), openAt(t, path, options)
		options.ReadOnly = true
		hasty, err := open(ctx, path, options)
		require.NoError(t, err)
		defer hasty.Close()
		before := time.Now().UnixMicro() - 1

		write := stalled{edge(1, 2, 0, 1), make(chan int64), make(chan struct{})}
		var writing sync.WaitGroup
		writing.Go(func() {
			_, err := writer.Apply(ctx, write)
			assert.NoError(t, err)
		})
		stamp := <-write.stamp
		for _, q := range []Query{{}, {Recorded: &before}} {
			_, err = hasty.Snapshot(ctx, q)
			assert.NoError(t, err)
		}
		_, err = hasty.Snapshot(ctx, Query{Recorded: &stamp})
		assert.ErrorIs(t, err, fault.Busy)

		close(write.resume)
		g, err := patient.Snapshot(ctx, Query{Recorded: &stamp})
		writing.Wait()
		require.NoError(t, err)
		require.Equal(t, 1, g.EdgeCount())
	}
}

// A write reads only the block around its start, wherever in a block that falls.
func TestWritesIntoATimelineOfManyBlocks(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "db"), t.Context()
	const versions = 400
	var expected []int64
	for round, offset := range []int64{0, 5, 2} {
		db := openAt(t, path, sqlfile.Options{})
		var writes []Write
		for i := range int64(versions) {
			writes = append(writes, edge(1, 2, 10*i+offset, float64(round)))
			expected = append(expected, 10*i+[]int64{0, 2, 5}[round])
		}
		require.NoError(t, inTransaction(ctx, db, writes...))
		require.NoError(t, db.Close())
	}
	g, err := openAt(t, path, sqlfile.Options{}).Snapshot(ctx, Query{During: &Interval{Always, Forever}})
	require.NoError(t, err)
	require.ElementsMatch(t, expected, g.Edges().ValidFrom)
	require.Equal(t, g.Edges().ValidFrom[1:], g.Edges().ValidTo[:3*versions-1])
}

// firstRelease returns a file that format version 1 wrote. It must always open.
func firstRelease(t *testing.T) []byte {
	packed, err := os.Open("testdata/version1.db.gz")
	require.NoError(t, err)
	defer packed.Close()
	reader, err := gzip.NewReader(packed)
	require.NoError(t, err)
	data, err := io.ReadAll(reader)
	require.NoError(t, err)
	return data
}

// contentsOf prints all that a file answers.
func contentsOf(ctx context.Context, path string) (string, error) {
	db, err := Open(ctx, path, Options{})
	if err != nil {
		return "", err
	}
	defer db.Close()
	draft, err := db.Branch(ctx, "draft")
	if err != nil {
		return "", err
	}
	all := Query{During: &Interval{Always, Forever}, Content: true}
	var out strings.Builder
	for _, read := range []func() (*subgraph.Graph, error){
		func() (*subgraph.Graph, error) { return db.Snapshot(ctx, all) },
		func() (*subgraph.Graph, error) { return draft.History(ctx, keymap.Text("ada"), keymap.Key{}) },
		func() (*subgraph.Graph, error) { return db.Annotations(ctx, "rank") },
		func() (*subgraph.Graph, error) {
			return draft.LoadSubgraph(ctx, Walk{Start: keymap.Text("mill"), MaxHops: 1, Direction: subgraph.In, ByteBudget: 1 << 20}, all)
		},
	} {
		g, err := read()
		if err != nil {
			return "", err
		}
		edges, err := g.EdgeTable(ctx)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&out, g.IDs().Array())
		for _, a := range append(append(edges, g.Edges().Attributes...), g.NodeAttributes()...) {
			fmt.Fprintf(&out, "  %q %v\n", a.Name, a.Values)
		}
	}
	return out.String(), nil
}

func TestTheFirstFormatReadsRightOrIsRefusedWhateverByteIsDamaged(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "db"), firstRelease(t)
	expected, err := os.ReadFile("testdata/version1.txt")
	require.NoError(t, err)
	read := func() (string, error) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		return contentsOf(t.Context(), path)
	}
	found, err := read()
	require.NoError(t, err)
	require.Equal(t, string(expected), found)

	step, refused := 23, 0
	if os.Getenv("MACRAME_EVERY_BYTE") != "" {
		step = 1
	}
	for at := 0; at < len(data); at += step {
		if step > 1 && data[at] == 0 {
			continue // nearly all are unused
		}
		data[at] ^= 1 << (at % 8)
		if found, err := read(); err == nil {
			require.Equal(t, string(expected), found, "byte %d", at)
		} else {
			require.ErrorIs(t, err, fault.Format, "byte %d", at)
			refused++
		}
		data[at] ^= 1 << (at % 8)
	}
	require.Positive(t, refused)
}

func FuzzConcept(f *testing.F) {
	f.Add((&concept{id: []byte("id"), model: []byte{}, properties: []byte("\x81\xa1k\xcc\x01")}).append(nil))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var c, again concept
		if !c.parse(payload) {
			return
		}
		require.True(t, again.parse(c.append(nil)))
		require.Equal(t, c, again)
		var editor propertyEditor
		if stored, err := editor.appendChecked(nil, c.properties); err == nil {
			require.Equal(t, stored, editor.appendPatched(nil, stored, stored, nil))
		}
	})
}
