package ledger

import (
	"bytes"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"macrame/internal/fault"
	"macrame/property/document"
)

// Properties are stored in one form, so that equal properties have equal bytes:
// fields in the order of their names, none of them nil, integers as short as
// can be, and no bytes at all if there is no field.

type field struct{ name, value []byte }

// propertyEditor brings properties into their stored form. Its zero value is ready.
type propertyEditor struct{ fields []field }

// appendChecked appends the stored form of a document from outside.
func (e *propertyEditor) appendChecked(out, properties []byte) ([]byte, error) {
	if err := document.Document(properties).Validate(); err != nil {
		return out, err
	}
	e.fields = e.fields[:0]
	e.read(properties, nil)
	e.sort()
	for i := 1; i < len(e.fields); i++ {
		if bytes.Equal(e.fields[i-1].name, e.fields[i].name) {
			return out, fault.New(fault.InvalidValue, "two properties are named %q", e.fields[i].name)
		}
	}
	return e.append(out), nil
}

// appendPatched appends old without the named fields, plus those of patch.
// Both are in stored form.
func (e *propertyEditor) appendPatched(out, old, patch []byte, names []string) []byte {
	e.fields = e.fields[:0]
	e.read(patch, nil)
	given := e.fields
	e.read(old, func(name []byte) bool {
		return slices.Contains(names, string(name)) || slices.ContainsFunc(given, func(f field) bool { return bytes.Equal(f.name, name) })
	})
	e.sort()
	return e.append(out)
}

// read adds the fields of a valid document, but for those to skip.
func (e *propertyEditor) read(properties []byte, skip func(name []byte) bool) {
	count, rest, err := msgp.ReadMapHeaderBytes(properties)
	for ; count > 0 && err == nil; count-- {
		var name, value []byte
		if name, value, err = msgp.ReadStringZC(rest); err == nil {
			rest, err = msgp.Skip(value)
		}
		if err == nil && !msgp.IsNil(value) && (skip == nil || !skip(name)) {
			e.fields = append(e.fields, field{name, value[:len(value)-len(rest)]})
		}
	}
}

func (e *propertyEditor) sort() {
	slices.SortFunc(e.fields, func(a, b field) int { return bytes.Compare(a.name, b.name) })
}

func (e *propertyEditor) append(out []byte) []byte {
	if len(e.fields) == 0 {
		return out
	}
	out = msgp.AppendMapHeader(out, uint32(len(e.fields)))
	for _, f := range e.fields {
		out = msgp.AppendStringFromBytes(out, f.name)
		if value, _, _ := document.Read(f.value); value.Kind == document.Int {
			out = msgp.AppendInt64(out, int64(value.Bits))
		} else {
			out = append(out, f.value...)
		}
	}
	return out
}
