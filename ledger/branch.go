package ledger

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
)

// Trunk is the name of the branch that a file starts with.
const Trunk = "main"

// branch is an immutable line of history.
type branch struct {
	number uint32
	// forks gives, for each ancestor, the last of its stamps that the branch sees.
	forks map[uint32]int64
}

var trunk = new(branch)

// latest is a recorded time after every stamp.
const latest = math.MaxInt64

// lens picks the records that a branch had by a recorded time.
type lens struct {
	*branch
	recorded int64
	trunkEnd int64 // forks[0], which nearly every record of a branch needs
}

func (b *branch) asOf(recorded int64) lens { return lens{b, recorded, b.forks[trunk.number]} }

func (l *lens) sees(r *block.Record) bool {
	switch {
	case r.Stamp > l.recorded:
		return false
	case r.Branch == l.number:
		return true
	case r.Branch == 0:
		return r.Stamp <= l.trunkEnd
	}
	return r.Stamp <= l.forks[r.Branch]
}

// Fork makes a branch that sees db as of now, plus its own writes. It copies
// nothing. If existOK, a branch of that name forked from db is returned as it is.
func (db *Database) Fork(ctx context.Context, name string, existOK bool) (*Database, error) {
	if err := db.refuseWithin("forking"); err != nil {
		return nil, err
	}
	if _, err := db.Apply(ctx, fork{name, existOK}); err != nil {
		return nil, err
	}
	return db.Branch(ctx, name)
}

type fork struct {
	name    string
	existOK bool
}

func (f fork) apply(ctx context.Context, w *writing) error {
	if f.name == "" || f.name == Trunk {
		return fault.New(fault.InvalidValue, "a branch cannot be named %q", f.name)
	}
	numbers, fresh, err := w.number(ctx, branchNames, [][]byte{[]byte(f.name)})
	if err != nil {
		return err
	}
	if len(fresh) > 0 {
		w.addLabel(branchNames, label{number: numbers[0], parent: w.branch.number, stamp: w.stamp, name: f.name})
		return nil
	}
	existing, err := readLabel(ctx, w.view, branchNames, numbers[0])
	switch {
	case err != nil:
		return err
	case existing.parent != w.branch.number:
		return fault.New(fault.InvalidValue, "the name %q belongs to a fork of another branch; choose another", f.name).With("value", f.name)
	case !f.existOK:
		return fault.New(fault.InvalidValue, "the branch %q exists; open it with branch(), or pass exist_ok=True", f.name).With("value", f.name)
	}
	return nil
}

// Branch returns the branch of that name.
func (db *Database) Branch(ctx context.Context, name string) (*Database, error) {
	found := &Database{store: db.store, branch: trunk}
	err := db.store.Read(ctx, func(view *store.View) error {
		if name == Trunk {
			return nil
		}
		numbers, err := findNames(ctx, view, branchNames, [][]byte{[]byte(name)})
		if err != nil {
			return err
		}
		if numbers[0] == keymap.NoRow {
			return fault.New(fault.InvalidValue, "there is no branch named %q; branches() lists them", name).With("value", name)
		}
		found.branch, err = readBranch(ctx, view, numbers[0])
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func readBranch(ctx context.Context, view *store.View, number uint32) (*branch, error) {
	forks := map[uint32]int64{}
	for at := number; at != trunk.number; {
		l, err := readLabel(ctx, view, branchNames, at)
		if err != nil {
			return nil, err
		}
		if l.parent >= at {
			return nil, view.Damaged("a branch is older than its parent")
		}
		forks[l.parent], at = l.stamp, l.parent
	}
	return &branch{number, forks}, nil
}

// Branches returns the names of all branches, the trunk first, in order of age.
func (db *Database) Branches(ctx context.Context) (names []string, err error) {
	err = db.store.Read(ctx, func(view *store.View) error {
		names = []string{Trunk}
		return scanLabels(ctx, view, branchNames, 0, math.MaxUint32, func(l label) { names = append(names, l.name) })
	})
	return names, err
}
