package column

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
)

// plainTypes are the types of the Arrow C data interface that take no parameter.
var plainTypes = map[string]arrow.DataType{
	"n": arrow.Null, "b": arrow.FixedWidthTypes.Boolean,
	"c": arrow.PrimitiveTypes.Int8, "C": arrow.PrimitiveTypes.Uint8,
	"s": arrow.PrimitiveTypes.Int16, "S": arrow.PrimitiveTypes.Uint16,
	"i": arrow.PrimitiveTypes.Int32, "I": arrow.PrimitiveTypes.Uint32,
	"l": arrow.PrimitiveTypes.Int64, "L": arrow.PrimitiveTypes.Uint64,
	"e": arrow.FixedWidthTypes.Float16, "f": arrow.PrimitiveTypes.Float32, "g": arrow.PrimitiveTypes.Float64,
	"u": arrow.BinaryTypes.String, "U": arrow.BinaryTypes.LargeString, "vu": arrow.BinaryTypes.StringView,
	"z": arrow.BinaryTypes.Binary, "Z": arrow.BinaryTypes.LargeBinary, "vz": arrow.BinaryTypes.BinaryView,
	"tdD": arrow.FixedWidthTypes.Date32, "tdm": arrow.FixedWidthTypes.Date64,
	"tts": arrow.FixedWidthTypes.Time32s, "ttm": arrow.FixedWidthTypes.Time32ms,
	"ttu": arrow.FixedWidthTypes.Time64us, "ttn": arrow.FixedWidthTypes.Time64ns,
	"tDs": arrow.FixedWidthTypes.Duration_s, "tDm": arrow.FixedWidthTypes.Duration_ms,
	"tDu": arrow.FixedWidthTypes.Duration_us, "tDn": arrow.FixedWidthTypes.Duration_ns,
}

// unitLetters is indexed by arrow.TimeUnit.
const unitLetters = "smun"

var plainFormats = func() map[string]string {
	formats := map[string]string{}
	for format, dtype := range plainTypes {
		formats[dtype.String()] = format
	}
	return formats
}()

// ParseFormat returns the type that a format string of the Arrow C data
// interface names. Types with children are refused. A time zone is kept as it
// is written.
func ParseFormat(format string) (arrow.DataType, error) {
	if dtype, ok := plainTypes[format]; ok {
		return dtype, nil
	}
	name, parameters, _ := strings.Cut(format, ":")
	switch name {
	case "tss", "tsm", "tsu", "tsn":
		return &arrow.TimestampType{Unit: arrow.TimeUnit(strings.IndexByte(unitLetters, name[2])), TimeZone: parameters}, nil
	case "w":
		if width, err := strconv.Atoi(parameters); err == nil && width >= 0 {
			return &arrow.FixedSizeBinaryType{ByteWidth: width}, nil
		}
	case "d":
		var precision, scale, bits int32
		switch n, _ := fmt.Sscanf(parameters, "%d,%d,%d", &precision, &scale, &bits); {
		case n == 2 || bits == 128:
			return &arrow.Decimal128Type{Precision: precision, Scale: scale}, nil
		case bits == 256:
			return &arrow.Decimal256Type{Precision: precision, Scale: scale}, nil
		}
	}
	return nil, fault.New(fault.InvalidType, "a nested or unusual column (Arrow format %q) cannot be used here; pass numbers, text or times", format)
}

// Format is the inverse of ParseFormat. It reports false for dictionaries,
// views and types with children.
func Format(dtype arrow.DataType) (string, bool) {
	switch t := dtype.(type) {
	case *arrow.TimestampType:
		return fmt.Sprintf("ts%c:%s", unitLetters[t.Unit], t.TimeZone), true
	case *arrow.FixedSizeBinaryType:
		return fmt.Sprintf("w:%d", t.ByteWidth), true
	case *arrow.Decimal128Type:
		return fmt.Sprintf("d:%d,%d", t.Precision, t.Scale), true
	case *arrow.Decimal256Type:
		return fmt.Sprintf("d:%d,%d,256", t.Precision, t.Scale), true
	case arrow.BinaryViewDataType:
		return "", false
	}
	format, ok := plainFormats[dtype.String()]
	return format, ok
}
