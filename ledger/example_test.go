package ledger_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"macrame/ledger"
	"macrame/link/keymap"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "ledger")
	check(err)
	defer os.RemoveAll(folder)
	db, err := ledger.Open(ctx, filepath.Join(folder, "facts.db"), ledger.Options{})
	check(err)
	defer db.Close()

	stake := ledger.Edge{Source: keymap.Text("a"), Target: keymap.Text("b"), Type: "OWNS", Weight: 0.4, From: ledger.Always, To: ledger.Forever}
	first, err := db.Apply(ctx, stake)
	check(err)
	stake.Weight = 0.6 // a correction
	_, err = db.Apply(ctx, stake)
	check(err)

	walk := ledger.Walk{Start: keymap.Text("a"), MaxHops: 2, ByteBudget: 1 << 20}
	for _, query := range []ledger.Query{{Recorded: &first.RecordedAt}, {}} {
		g, err := db.LoadSubgraph(ctx, walk, query)
		check(err)
		fmt.Println(g.Edges().Weights)
	}
	// Output:
	// [0.4]
	// [0.6]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
