package ledger

import (
	"context"
	"encoding/binary"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/keymap"
)

// The kinds of id, as the file's head stores them. A new file has none yet.
//
// Inside the package an id is bytes that sort as ids do: a string's own, or
// an integer's eight, big-endian, with the sign bit flipped.
const (
	noIDs uint32 = iota
	integerIDs
	textIDs
)

const signBit = 1 << 63

func idKindOf(key keymap.Key) (uint32, error) {
	switch {
	case key.Unsigned:
		return noIDs, fault.New(fault.Limit, "the id %v does not fit a signed 64-bit integer; use strings", key).With("value", key.Value())
	case key.Kind == keymap.KindInteger:
		return integerIDs, nil
	case key.Kind == keymap.KindText:
		return textIDs, nil
	}
	return noIDs, fault.New(fault.InvalidType, "an id in a database is a string or an integer, not %v", key)
}

func appendID(out []byte, key keymap.Key) []byte {
	if key.Kind == keymap.KindInteger {
		return binary.BigEndian.AppendUint64(out, uint64(key.Number)^signBit)
	}
	return append(out, key.Data...)
}

func keyOf(kind uint32, id []byte) keymap.Key {
	if kind == integerIDs {
		return keymap.Int(integerOf(id))
	}
	return keymap.Text(string(id))
}

func integerOf(id []byte) int64 {
	var padded [8]byte
	copy(padded[:], id)
	return int64(binary.BigEndian.Uint64(padded[:]) ^ signBit)
}

// idList is distinct ids of one kind.
type idList struct {
	kind uint32
	ids  [][]byte
}

// listKeys takes distinct keys.
func listKeys(keys ...keymap.Key) (list idList, err error) {
	for _, key := range keys {
		kind, err := idKindOf(key)
		if err != nil {
			return list, err
		}
		if list.kind != noIDs && kind != list.kind {
			return list, fault.New(fault.InvalidType, "ids are all strings or all integers, but these are %v and %v", keys[0], key)
		}
		list.kind, list.ids = kind, append(list.ids, appendID(nil, key))
	}
	return list, nil
}

// internIDs returns the distinct ids of columns, ascending, and each row's
// place among them. The roles name the columns in errors.
func internIDs(ctx context.Context, roles []string, columns ...*arrow.Chunked) (list idList, places [][]uint32, err error) {
	domain, places, err := keymap.Intern(ctx, columns...)
	if err != nil {
		return list, nil, err
	}
	for i, role := range roles {
		err := firstFault(ctx, len(places[i]), func(lo, hi int) error {
			for row := lo; row < hi; row++ {
				if places[i][row] == keymap.NoRow {
					return fault.New(fault.InvalidValue, "the %s in row %d is null", role, row).With("row", row)
				}
			}
			return nil
		})
		if err != nil {
			return list, nil, err
		}
	}
	list, err = listDomain(ctx, domain)
	return list, places, err
}

func listDomain(ctx context.Context, domain *keymap.Domain) (list idList, err error) {
	n := domain.Len()
	if n == 0 {
		return list, nil
	}
	if list.kind, err = idKindOf(domain.Key(uint32(n - 1))); err != nil {
		return list, err
	}
	list.ids = make([][]byte, n)
	if list.kind == textIDs {
		texts := column.ByteStringsOf(domain.Array())
		texts.Fill(list.ids, 0)
		return list, nil
	}
	integers := mem.Raw[byte](mem.Of(ctx), 8*n)
	return list, par.For(ctx, n, rowGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			list.ids[i] = appendID(integers[8*i:8*i], domain.Key(uint32(i)))
		}
	})
}

// rowGrain is how many rows a cheap loop takes between checks for cancellation.
const rowGrain = 1 << 15

// firstFault returns the error of the earliest block of rows that has one.
func firstFault(ctx context.Context, n int, check func(lo, hi int) error) error {
	return par.Try(ctx, n, rowGrain, func(_, lo, hi int) error { return check(lo, hi) })
}
