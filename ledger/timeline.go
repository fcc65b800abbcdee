package ledger

import (
	"bytes"
	"context"
	"slices"

	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
)

// values are what a version says.
type values struct {
	value   uint64
	payload []byte
}

func (v *values) equal(other *values) bool {
	return v.value == other.value && bytes.Equal(v.payload, other.payload)
}

// version is a belief about one edge or concept over [from, to).
type version struct {
	values
	from, to int64
	stored   bool // believed before this write
}

// load returns the versions of a subject, in order, that a change within
// [since, until) can touch or depend on: from the last that starts by since to
// the first that starts at or after until. It reuses the memory of into.
func (c *cursor) load(ctx context.Context, subject *block.Key, since, until int64, into []version) ([]version, error) {
	start := block.Start(subject.A, subject.B, subject.C)
	// So that one more event of a million costs a block, try that block first.
	near := start
	near.From = since
	first, err := c.BlockStart(ctx, near)
	if err != nil {
		return nil, err
	}
	if first.SameSubject(subject) && first.From < since {
		near.From = first.From + 1 // the block may hold only part of its first slot
		into, err = c.loadFrom(ctx, near, since, until, into)
		if err != nil || len(into) > 0 && into[0].from <= since {
			return into, err
		}
	}
	return c.loadFrom(ctx, start, since, until, into)
}

func (c *cursor) loadFrom(ctx context.Context, low block.Key, since, until int64, into []version) ([]version, error) {
	into = into[:0]
	err := c.believed(ctx, low, block.End(low.A, low.B, low.C), func(r *block.Record, payload []byte) error {
		if r.From <= since {
			into = into[:0]
		}
		into = append(into, version{values{r.Value, bytes.Clone(payload)}, r.From, r.To, true})
		if r.From >= until {
			return store.ErrStop
		}
		return nil
	})
	return into, err
}

// timeline is the versions of one subject while claims are applied to it, in
// the order of their starts. Each claim costs only what it overlaps.
type timeline struct {
	passed  []version // those that end by the latest claim's start, in order
	ahead   []version // the others, last first
	painted []version
}

func (t *timeline) reset(believed []version) {
	t.passed, t.ahead = t.passed[:0], append(t.ahead[:0], believed...)
	slices.Reverse(t.ahead)
}

// next returns the first version ahead, or nil.
func (t *timeline) next() *version {
	if len(t.ahead) == 0 {
		return nil
	}
	return &t.ahead[len(t.ahead)-1]
}

func (t *timeline) pop() version {
	v := *t.next()
	t.ahead = t.ahead[:len(t.ahead)-1]
	return v
}

func (t *timeline) advance(to int64) {
	for t.next() != nil && t.next().to <= to {
		t.passed = append(t.passed, t.pop())
	}
}

// cut splits the next version at an instant inside it.
func (t *timeline) cut(at int64) {
	before := *t.next()
	before.to, t.next().from = at, at
	t.ahead = append(t.ahead, before)
}

// versions ends the work and returns the result, valid until reset.
func (t *timeline) versions() []version {
	t.advance(Forever)
	return t.passed
}

// claim asserts values over an interval.
type claim struct {
	from, to int64 // to may be UntilNextChange
	// revise returns the values in place of old, which is nil in a gap.
	revise func(old *values) values
	// anyStart lets an equal version that began earlier stand for the claim.
	anyStart bool
	conflict Conflict
}

// assert applies a claim and reports whether that changed anything.
func (t *timeline) assert(c *claim) (changed bool) {
	t.advance(c.from)
	end := t.endOf(c)
	if t.believes(c, end) {
		return false
	}
	t.painted = t.painted[:0]
	for at := c.from; at < end; at = t.painted[len(t.painted)-1].to {
		switch old := t.next(); {
		case old == nil || old.from >= end:
			changed = t.paint(version{values: c.revise(nil), from: at, to: end})
		case old.from > at:
			changed = t.paint(version{values: c.revise(nil), from: at, to: old.from})
		case old.stored && c.conflict == Keep:
			t.painted = append(t.painted, t.pop())
		default:
			if old.from < at {
				t.cut(at)
				t.advance(at)
			}
			if t.next().to > end {
				t.cut(end)
			}
			replaced := t.pop()
			changed = t.paint(version{values: c.revise(&replaced.values), from: at, to: replaced.to})
		}
	}
	for _, v := range slices.Backward(t.painted) {
		t.ahead = append(t.ahead, v)
	}
	return changed
}

func (t *timeline) endOf(c *claim) int64 {
	switch next := t.next(); {
	case c.to != UntilNextChange:
		return c.to
	case next == nil:
		return Forever
	case next.from > c.from:
		return next.from
	default:
		return next.to
	}
}

// believes reports whether one version already says all that the claim does.
func (t *timeline) believes(c *claim, end int64) bool {
	old := t.next()
	if old == nil || old.to < end || old.from > c.from || old.from < c.from && !c.anyStart {
		return false
	}
	revised := c.revise(&old.values)
	return revised.equal(&old.values)
}

// paint adds a piece of a claim, as part of the last one if they say the same.
func (t *timeline) paint(v version) bool {
	if n := len(t.painted); n > 0 && !t.painted[n-1].stored && t.painted[n-1].equal(&v.values) {
		t.painted[n-1].to = v.to
	} else {
		t.painted = append(t.painted, v)
	}
	return true
}

// end removes everything from an instant on.
func (t *timeline) end(at int64) {
	if t.advance(at); t.next() != nil && t.next().from < at {
		t.cut(at)
		t.advance(at)
	}
	t.ahead = t.ahead[:0]
}
