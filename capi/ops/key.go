package ops

import (
	"math"
	"time"

	"macrame/internal/fault"
	"macrame/link/keymap"
)

// Key returns one key or node id: None, an integer, a string, bytes, or a time
// as [ticks since 1970, nanoseconds in a tick].
func (v *Value) Key() keymap.Key {
	switch v.Kind {
	case KindNull:
		return keymap.Key{}
	case KindInt:
		return keymap.Int(int64(v.Bits))
	case KindUint:
		return keymap.Uint(v.Bits)
	case KindText:
		return keymap.Text(v.Text())
	case KindBytes:
		return keymap.Binary(v.Data)
	case KindFloat:
		if value := v.Float(); value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return keymap.Int(int64(value))
		}
		return keymap.Key{}
	case KindList:
		if items := v.List(); len(items) == 2 {
			switch tick := time.Duration(items[1].Int()); tick {
			case keymap.Day, time.Second, time.Millisecond, time.Microsecond, time.Nanosecond:
				return keymap.Time(int64(items[0].Int()), tick)
			}
		}
	}
	panic(fault.New(fault.InvalidType, "an id is an integer, a string, bytes, a date or a timestamp, not %s", v.Kind))
}

// Duplicates returns the choice named "error", "first" or "last".
func (v *Value) Duplicates() keymap.Duplicates {
	switch v.Text() {
	case "error":
		return keymap.Refuse
	case "first":
		return keymap.KeepFirst
	case "last":
		return keymap.KeepLast
	}
	panic(fault.New(fault.InvalidValue, `duplicates must be "error", "first" or "last", not %q`, v.Text()))
}

// keyResult returns a key in the form that Value.Key reads.
func keyResult(key keymap.Key) any {
	if key.Kind == keymap.KindTime {
		return []int64{key.Number, int64(key.Tick)}
	}
	return key.Value()
}
