// Package block defines the one kind of record that a ledger stores, sorted
// runs of them in memory, and their columnar form on disk.
package block

import (
	"encoding/binary"
	"math"
)

// Open is the end of an interval that has none.
const Open = math.MaxInt64

// Key orders records: by A, B and C, which name a subject such as an edge; by
// From, which picks one of its slots; then newest first; then by Branch.
type Key struct {
	A, B, C uint32
	Branch  uint32
	From    int64
	Stamp   int64 // when it was recorded
}

// Record says what a slot holds from its stamp on. One whose interval is
// empty retracts what the slot held before.
type Record struct {
	Key
	To    int64
	Value uint64
}

// The bounds of all keys. No record has the key Last.
var (
	First = Start(0, 0, 0)
	Last  = End(math.MaxUint32, math.MaxUint32, math.MaxUint32)
)

// Start returns the smallest key of a subject.
func Start(a, b, c uint32) Key {
	return Key{A: a, B: b, C: c, From: math.MinInt64, Stamp: math.MaxInt64}
}

// End returns a key above those of a subject and below those of the next.
func End(a, b, c uint32) Key {
	return Key{A: a, B: b, C: c, From: math.MaxInt64, Stamp: math.MinInt64}
}

// Pair returns A and B as one number of the same order.
func (k *Key) Pair() uint64 { return uint64(k.A)<<32 | uint64(k.B) }

// Less reports whether k sorts before other.
func (k *Key) Less(other *Key) bool {
	switch {
	case k.Pair() != other.Pair():
		return k.Pair() < other.Pair()
	case k.C != other.C:
		return k.C < other.C
	case k.From != other.From:
		return k.From < other.From
	case k.Stamp != other.Stamp:
		return k.Stamp > other.Stamp
	}
	return k.Branch < other.Branch
}

// SameSubject reports whether both keys have the same A, B and C.
func (k *Key) SameSubject(other *Key) bool { return k.Pair() == other.Pair() && k.C == other.C }

// SameSlot reports whether both keys have the same subject and From.
func (k *Key) SameSlot(other *Key) bool { return k.SameSubject(other) && k.From == other.From }

// KeySize is the length of an encoded key.
const KeySize = 32

const signBit = 1 << 63

// Append appends the key as bytes that sort as keys do.
func (k *Key) Append(out []byte) []byte {
	out = binary.BigEndian.AppendUint64(out, k.Pair())
	out = binary.BigEndian.AppendUint32(out, k.C)
	out = binary.BigEndian.AppendUint64(out, uint64(k.From)^signBit)
	out = binary.BigEndian.AppendUint64(out, ^uint64(k.Stamp)^signBit)
	return binary.BigEndian.AppendUint32(out, k.Branch)
}

// ReadKey is the inverse of Append.
func ReadKey(data [KeySize]byte) Key {
	return Key{
		A:      binary.BigEndian.Uint32(data[0:]),
		B:      binary.BigEndian.Uint32(data[4:]),
		C:      binary.BigEndian.Uint32(data[8:]),
		From:   int64(binary.BigEndian.Uint64(data[12:]) ^ signBit),
		Stamp:  int64(^(binary.BigEndian.Uint64(data[20:]) ^ signBit)),
		Branch: binary.BigEndian.Uint32(data[28:]),
	}
}
