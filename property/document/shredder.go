package document

import (
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/tinylib/msgp/msgp"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

const (
	// A table has a cell for every field of every row, so documents that share
	// few keys would need far more memory than they have themselves.
	freeCells    = 1 << 28
	cellsPerRow  = 64
	cellsPerByte = 16
	maxLanes     = 1 << 14
)

// shredder turns documents into the columns of a table.
type shredder struct {
	arena  *mem.Arena
	top    lane
	only   bool // the fields of top are the only ones wanted
	rows   int
	lanes  int
	cells  int // that the rows so far need at least
	budget int
}

// field gathers the values at one path, in a lane for each kind seen there.
type field struct {
	lanes [kinds]*lane
	next  int // the row after the latest value
}

// lane is a column under construction, null wherever the path has another kind.
type lane struct {
	rows    int
	valid   []byte
	numbers []uint64 // values; lengths of lists; ends of strings
	text    []byte

	items     field // of lists
	itemCount int

	names  []string // of maps
	fields []*field
	byName map[string]int
}

func newShredder(arena *mem.Arena, source Source, names []string) *shredder {
	s := &shredder{arena: arena, only: names != nil, rows: source.Rows, budget: freeCells + cellsPerRow*source.Rows + cellsPerByte*source.Bytes}
	for _, name := range names {
		s.top.field(0, []byte(name), true)
	}
	return s
}

func (s *shredder) addDocument(row int, d Document) {
	if len(d) > 0 {
		count, rest, _ := msgp.ReadMapHeaderBytes(d)
		s.addFields(&s.top, row, int(count), rest, !s.only)
	}
}

func (s *shredder) overBudget() bool { return s.cells > s.budget || s.lanes > maxLanes }

func tooSparse() error {
	return fault.New(fault.Limit, "the documents share too few keys to make a table; name the fields= that you want, or take a snapshot with documents=False")
}

func (s *shredder) addFields(l *lane, row, count int, data []byte, mayGrow bool) []byte {
	for i := 0; i < count && !s.overBudget(); i++ {
		var key []byte
		key, data = readKey(data)
		if f := l.field(i, key, mayGrow); f != nil && f.next <= row {
			data = s.add(f, row, data)
		} else {
			data, _ = msgp.Skip(data)
		}
	}
	return data
}

// field returns the field of a key, which is usually the guessed one.
func (l *lane) field(guess int, key []byte, mayGrow bool) *field {
	if guess < len(l.names) && l.names[guess] == string(key) {
		return l.fields[guess]
	}
	if i, ok := l.byName[string(key)]; ok {
		return l.fields[i]
	}
	if !mayGrow {
		return nil
	}
	if l.byName == nil {
		l.byName = map[string]int{}
	}
	l.byName[string(key)] = len(l.names)
	l.names, l.fields = append(l.names, string(key)), append(l.fields, &field{})
	return l.fields[len(l.fields)-1]
}

// add takes the first value of data and returns what follows it. Its recursion
// is bounded by MaxDepth.
func (s *shredder) add(f *field, row int, data []byte) []byte {
	v, rest, _ := Read(data)
	f.next = row + 1
	l := f.lanes[v.Kind]
	if l == nil {
		l = &lane{}
		f.lanes[v.Kind] = l
		s.lanes++
	}
	if v.Kind == Null {
		return rest
	}
	s.extend(l, v.Kind, row+1)
	bitutil.SetBit(l.valid, row)
	switch v.Kind {
	case Map:
		return s.addFields(l, row, int(v.Bits), rest, true)
	case Text, Bytes:
		l.text = mem.Append(s.arena, l.text, v.Bytes...)
		v.Bits = uint64(len(l.text))
	case List:
		for i := 0; i < int(v.Bits) && !s.overBudget(); i++ {
			rest = s.add(&l.items, l.itemCount, rest)
			l.itemCount++
		}
	}
	l.numbers[row+1] = v.Bits
	return rest
}

// extend adds null rows to a lane. Its numbers start with a zero, which makes
// the ends of strings their offsets.
func (s *shredder) extend(l *lane, kind Kind, rows int) {
	s.cells += rows - l.rows
	l.rows = rows
	for len(l.valid) < (rows+7)/8 {
		l.valid = mem.Append(s.arena, l.valid, 0)
	}
	if kind == Map {
		return
	}
	if cap(l.numbers) <= rows {
		// Past an eighth of the rows, a lane is likely to reach them all.
		wanted := rows
		if rows > s.rows/8 {
			wanted = max(rows, s.rows)
		}
		l.numbers = mem.Grow(s.arena, l.numbers, wanted+1-len(l.numbers))
	}
	for len(l.numbers) <= rows {
		l.numbers = append(l.numbers, uint64(len(l.text)))
	}
}
