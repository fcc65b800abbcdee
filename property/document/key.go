package document

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// Key places a value in the one order that indexes and scans share. Values of
// different classes never compare equal, and all numbers are one class.
type Key struct {
	High  uint64
	Low   uint16
	Class Kind
	// Tail is the rest of a string or bytes longer than eight bytes. Every other
	// value is given exactly by the fields above.
	Tail []byte
}

// HasTail is the Low of a string or bytes with a Tail.
const HasTail = 9

const signBit = 1 << 63

// Key returns the value's place in the order. Lists, maps and NaN have none.
func (v Value) Key() (Key, bool) {
	switch v.Kind {
	case List, Map:
		return Key{}, false
	case Text, Bytes:
		return TextKey(v.Kind, v.Bytes), true
	case Float:
		x := math.Float64frombits(v.Bits)
		return numberKey(x, 0), !math.IsNaN(x)
	case Int, Uint:
		return integerKey(v), true
	default:
		return Key{Class: v.Kind, High: v.Bits ^ signBit}, true
	}
}

// TextKey returns the key of a string or bytes.
func TextKey(class Kind, text []byte) Key {
	if len(text) > 8 {
		return Key{Class: class, High: binary.BigEndian.Uint64(text), Low: HasTail, Tail: text[8:]}
	}
	var padded [8]byte
	copy(padded[:], text)
	return Key{Class: class, High: binary.BigEndian.Uint64(padded[:]), Low: uint16(len(text))}
}

// integerKey gives an integer as the largest float not above it and the
// remainder, which is below 2¹¹, so that it compares exactly with both.
func integerKey(v Value) Key {
	x, _ := v.Number()
	if v.Kind == Uint {
		if x >= 1<<64 || uint64(x) > v.Bits {
			x = math.Nextafter(x, 0)
		}
		return numberKey(x, v.Bits-uint64(x))
	}
	if x >= 1<<63 || int64(x) > int64(v.Bits) {
		x = math.Nextafter(x, math.Inf(-1))
	}
	return numberKey(x, v.Bits-uint64(int64(x)))
}

func numberKey(x float64, remainder uint64) Key {
	high := math.Float64bits(x) | signBit // which also makes -0 and 0 one key
	if x < 0 {
		high = ^high &^ signBit
	}
	return Key{Class: Float, High: high, Low: uint16(remainder)}
}

// Compare orders keys as cmp.Compare does.
func (k *Key) Compare(other *Key) int {
	switch {
	case k.Class != other.Class:
		return cmp.Compare(k.Class, other.Class)
	case k.High != other.High:
		return cmp.Compare(k.High, other.High)
	case k.Low != other.Low:
		return cmp.Compare(k.Low, other.Low)
	}
	return bytes.Compare(k.Tail, other.Tail)
}
