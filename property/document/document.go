// Package document reads and writes the documents of a property graph.
//
// A document is a MessagePack map with string keys. Its values are nil,
// booleans, 64-bit integers, floats, UTF-8 strings, bytes, lists, further maps,
// and three kinds of time, all within the years 1 to 9999:
//
//	extension -1  an instant: MessagePack's own timestamp, in whole microseconds
//	extension 1   a date and time without a zone: microseconds since 1970, big-endian int64
//	extension 2   a date: days since 1970, big-endian int64
package document

import (
	"bytes"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"macrame/internal/fault"
)

// Limits on one document.
const (
	MaxBytes = 16 << 20
	MaxDepth = 64 // maps and lists inside each other, the document itself included
)

// Document is an encoded document. No bytes at all stand for the empty one.
type Document []byte

// Validate reports whether d is a document within the limits. Everything else
// in this package expects documents that have passed.
func (d Document) Validate() error {
	if len(d) == 0 {
		return nil
	}
	if len(d) > MaxBytes {
		return tooLarge(len(d))
	}
	if isSimple(d) {
		return nil
	}
	top, rest, err := Read(d)
	if err == nil && top.Kind != Map {
		return fault.New(fault.InvalidType, "a document must be a dict, not %s", top.Kind)
	}
	if err == nil {
		rest, err = validateItems(top, rest, 1)
	}
	if err == nil && len(rest) > 0 {
		return fault.New(fault.InvalidValue, "%d bytes follow the end of the document", len(rest))
	}
	return err
}

// isSimple accepts the commonest documents in a fraction of the general time:
// a few fields with short ASCII keys, holding such strings and small numbers.
func isSimple(d Document) bool {
	if d[0]&0xf0 != fixedMap {
		return false
	}
	at := 1
	for i := range 2 * int(d[0]&0x0f) {
		if at >= len(d) {
			return false
		}
		switch lead := d[at]; {
		case lead&0xe0 == fixedString:
			end := at + 1 + int(lead&0x1f)
			for at++; at < end; at++ {
				if at >= len(d) || d[at] >= utf8.RuneSelf {
					return false
				}
			}
		case i%2 == 0:
			return false
		case lead == float64Lead:
			at += 9
		case lead < fixedMap:
			at++
		default:
			return false
		}
	}
	return at == len(d)
}

// Trimmed returns no bytes for a document without fields, and otherwise d.
func (d Document) Trimmed() Document {
	if len(d) == 1 {
		return nil
	}
	return d
}

// validateItems checks the contents of a list or map, and returns what follows.
func validateItems(parent Value, data []byte, depth int) ([]byte, error) {
	if depth > MaxDepth {
		return nil, tooDeep()
	}
	for i := range parent.items() {
		item, rest, err := Read(data)
		switch {
		case err != nil:
		case parent.Kind == Map && i%2 == 0 && item.Kind != Text:
			err = fault.New(fault.InvalidType, "the keys of a document must be strings, not %s", item.Kind)
		case item.Kind == Text && !utf8.Valid(item.Bytes):
			err = notUnicode(item.Bytes)
		case item.Kind == List || item.Kind == Map:
			rest, err = validateItems(item, rest, depth+1)
		}
		if err != nil {
			return nil, err
		}
		data = rest
	}
	return data, nil
}

// At returns the value at a dotted path, such as "address.city". Keys may hold
// dots: one that spells the whole remaining path goes first, then the shortest.
func (d Document) At(path []byte) (Value, bool) {
	for data := []byte(d); ; {
		fields, rest, err := msgp.ReadMapHeaderBytes(data)
		if err != nil {
			return Value{}, false
		}
		var further []byte
		data = nil
		for range fields {
			var key []byte
			if key, rest = readKey(rest); string(key) == string(path) {
				value, _, err := Read(rest)
				return value, err == nil
			}
			if len(key) < len(path) && path[len(key)] == '.' && bytes.HasPrefix(path, key) && len(path)-len(key) > len(further) {
				data, further = rest, path[len(key)+1:]
			}
			rest, _ = msgp.Skip(rest)
		}
		if data == nil {
			return Value{}, false
		}
		path = further
	}
}

func tooLarge(size int) *fault.Error {
	return fault.New(fault.Limit, "a document of %d bytes passes the limit of %d; keep large values elsewhere", size, MaxBytes).
		With("size", size).With("limit", MaxBytes)
}

func tooDeep() *fault.Error {
	return fault.New(fault.Limit, "a document nests lists and dicts more than %d deep", MaxDepth).With("limit", MaxDepth)
}

func notUnicode(text []byte) *fault.Error {
	return fault.New(fault.InvalidValue, "the string %.60q is not valid UTF-8", text)
}
