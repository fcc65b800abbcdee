package ops

// Reused is room for the result of a single call that must not allocate. An
// operation appends to a field, which starts empty, and returns a pointer to it.
type Reused struct {
	Int   int64
	Ints  []int64
	Bytes []byte
	Texts []string // may point into Bytes
}

// reusedLimit is the most elements that a field keeps for the next call.
const reusedLimit = 4096

func (r *Reused) empty() {
	clear(r.Texts)
	r.Ints, r.Bytes, r.Texts = emptied(r.Ints), emptied(r.Bytes), emptied(r.Texts)
}

func emptied[T any](values []T) []T {
	if cap(values) > reusedLimit {
		return nil
	}
	return values[:0]
}
