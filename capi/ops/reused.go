package ops

// Reused is room for the result of a single call that must not allocate. An
// operation appends to a field, which starts empty, and returns a pointer to it.
type Reused struct {
	Int   int64
	Ints  []int64
	Bytes []byte
	Texts Texts
}

// Texts is a list of strings, end to end.
type Texts struct {
	Data []byte
	Ends []int
}

// reusedLimit is the most elements that a field keeps for the next call.
const reusedLimit = 4096

func (r *Reused) empty() {
	empty(&r.Ints)
	empty(&r.Bytes)
	empty(&r.Texts.Data)
	empty(&r.Texts.Ends)
}

func empty[T any](values *[]T) {
	if *values = (*values)[:0]; cap(*values) > reusedLimit {
		*values = nil
	}
}
