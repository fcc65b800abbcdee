package ledger

import (
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
)

// Receipt says what a write or a transaction recorded.
type Receipt struct {
	// RecordedAt is the commit's stamp. If nothing was recorded it is the latest
	// commit's, and inside a transaction it is not known yet and 0.
	RecordedAt int64
	Written    int // new versions, not counting what is left of replaced ones
	Replaced   int // believed versions that were corrected, shortened or removed
	Unchanged  int // rows that were believed already
}

func (r *Receipt) add(other Receipt) {
	r.Written += other.Written
	r.Replaced += other.Replaced
	r.Unchanged += other.Unchanged
}

// recorder turns the changes of subjects, taken in order, into records.
type recorder struct {
	space  store.Space
	branch uint32
	stamp  int64
	run    block.Run
	Receipt
}

// record adds the records that turn one timeline of a subject into another,
// and reports whether there are any.
func (r *recorder) record(subject *block.Key, before, after []version) bool {
	recorded := r.run.Len()
	var cover *version // the last of before that starts by the version at hand
	for i := 0; i < len(after) || len(before) > 0; {
		if len(before) > 0 && (i == len(after) || before[0].from <= after[i].from) {
			cover, before = &before[0], before[1:]
			if i == len(after) || cover.from < after[i].from {
				r.emit(subject, &version{from: cover.from, to: cover.from})
			} else if cover.to == after[i].to && cover.equal(&after[i].values) {
				i++
				continue
			}
			r.count(&r.Replaced, cover)
			continue
		}
		r.emit(subject, &after[i])
		if !isRemainder(cover, after[:i+1]) {
			r.count(&r.Written, &after[i])
		}
		i++
	}
	return r.run.Len() > recorded
}

// isRemainder reports whether the last of versions is only what is left of
// old. A new start within old, with the same values, is a version of its own.
func isRemainder(old *version, versions []version) bool {
	v := &versions[len(versions)-1]
	if old == nil || old.to < v.to || !old.equal(&v.values) {
		return false
	}
	if len(versions) == 1 || v.from == old.from {
		return true
	}
	previous := &versions[len(versions)-2]
	return previous.to < v.from || !previous.equal(&v.values)
}

func (r *recorder) emit(subject *block.Key, v *version) {
	key := block.Key{A: subject.A, B: subject.B, C: subject.C, Branch: r.branch, From: v.from, Stamp: r.stamp}
	r.run.Add(block.Record{Key: key, To: v.to, Value: v.value}, v.payload)
}

// count leaves out the concepts that edges create.
func (r *recorder) count(counter *int, v *version) {
	if r.space != store.Nodes || v.value != placeholder {
		*counter++
	}
}
