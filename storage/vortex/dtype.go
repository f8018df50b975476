package vortex

import (
	"fmt"
	"strings"
)

// Kind is a logical type. Each comment gives the Go type of the kind's values
// in a [Vector].
type Kind uint8

// The kinds. Those up to Float64 are numbered as the format's primitive types.
const (
	Uint8         Kind = iota // uint8
	Uint16                    // uint16
	Uint32                    // uint32
	Uint64                    // uint64
	Int8                      // int8
	Int16                     // int16
	Int32                     // int32
	Int64                     // int64
	Float16                   // uint16, the IEEE 754 bits
	Float32                   // float32
	Float64                   // float64
	Null                      // an unused byte; every row is null
	Bool                      // bool
	Decimal                   // unscaled int64 or Int128 (or 32 bytes when read), by Vector.Width
	Utf8                      // View
	Binary                    // View
	Date                      // since 1970: int32 in Days, int64 in Milliseconds
	Time                      // since midnight: int32 in Seconds or Milliseconds, else int64
	Timestamp                 // since 1970: int64
	UUID                      // [16]byte
	Struct                    // none; one child per field
	List                      // Span into the only child
	FixedSizeList             // Span into the only child
)

var kindNames = [...]string{
	"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "null", "bool",
	"decimal", "utf8", "binary", "date", "time", "timestamp", "uuid", "struct", "list", "fixed_size_list",
}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return fmt.Sprintf("kind(%d)", k)
}

func (k Kind) isInteger() bool  { return k <= Int64 }
func (k Kind) isSigned() bool   { return k >= Int8 && k <= Int64 }
func (k Kind) isFloat() bool    { return k >= Float16 && k <= Float64 }
func (k Kind) isString() bool   { return k == Utf8 || k == Binary }
func (k Kind) isList() bool     { return k == List || k == FixedSizeList }
func (k Kind) isExtended() bool { return k >= Date && k <= UUID }

// TimeUnit is the unit of a Date, Time or Timestamp.
type TimeUnit uint8

// The units, numbered as in the format.
const (
	Nanoseconds TimeUnit = iota
	Microseconds
	Milliseconds
	Seconds
	Days
)

func (u TimeUnit) String() string {
	if u > Days {
		return fmt.Sprintf("unit(%d)", u)
	}
	return [...]string{"ns", "us", "ms", "s", "days"}[u]
}

// DType is a column's logical type. Only the fields that its Kind uses are set.
type DType struct {
	Kind     Kind
	Nullable bool

	Precision uint8 // Decimal: digits, 1 to 76
	Scale     int8  // Decimal: digits after the point

	Unit     TimeUnit // Date, Time, Timestamp
	TimeZone string   // Timestamp: a zone name such as "UTC", or none

	Fields []Field // Struct
	Elem   *DType  // List, FixedSizeList
	Size   int     // FixedSizeList: elements per row

	// Extension is set by the reader to the id of an extension type that it
	// does not know, and so reads as its storage type. A map is read as a List
	// of {key, value} structs with the id "vortex.map". The writer ignores it.
	Extension string
}

// Field is a named column or struct member.
type Field struct {
	Name string
	Type DType
}

// String gives a form such as "decimal(15,2)?", where "?" means nullable.
func (t DType) String() string {
	var args []string
	switch t.Kind {
	case Decimal:
		args = []string{fmt.Sprint(t.Precision), fmt.Sprint(t.Scale)}
	case Date, Time, Timestamp:
		args = []string{t.Unit.String()}
		if t.TimeZone != "" {
			args = append(args, t.TimeZone)
		}
	case Struct:
		for _, f := range t.Fields {
			args = append(args, f.Name+" "+f.Type.String())
		}
	case List:
		args = []string{fmt.Sprint(t.Elem)}
	case FixedSizeList:
		args = []string{fmt.Sprint(t.Elem), fmt.Sprint(t.Size)}
	}
	s := t.Kind.String()
	if args != nil {
		s += "(" + strings.Join(args, ",") + ")"
	}
	if t.Nullable && t.Kind != Null {
		s += "?"
	}
	return s
}

// Width is the size in bytes of one of the type's values in a Vector. For a
// Decimal it is the least; see [Vector.Width].
func (t DType) Width() int {
	switch k := t.physical(); {
	case k.isInteger():
		return 1 << (k & 3)
	case k.isFloat():
		return 2 << (k - Float16)
	case k == Null, k == Bool:
		return 1
	case k == Decimal, k.isList():
		return 8
	case k == Struct:
		return 0
	default:
		return 16
	}
}

// physical is the type's kind, with dates and times as their integers.
func (t DType) physical() Kind {
	switch {
	case t.Kind == Date && t.Unit == Days, t.Kind == Time && t.Unit >= Milliseconds:
		return Int32
	case t.Kind == Date, t.Kind == Time, t.Kind == Timestamp:
		return Int64
	}
	return t.Kind
}

// isOrdinal reports whether the type's values are integers.
func (t DType) isOrdinal() bool { return t.physical().isInteger() || t.Kind == Decimal }

func (t DType) isSigned() bool { return t.physical().isSigned() || t.Kind == Decimal }

// storage is the type that the format stores an extension type as.
func (t DType) storage() DType {
	switch {
	case t.Kind == UUID:
		return DType{Kind: FixedSizeList, Nullable: t.Nullable, Elem: &DType{Kind: Uint8}, Size: uuidSize}
	case t.Kind.isExtended():
		return DType{Kind: t.physical(), Nullable: t.Nullable}
	}
	return t
}

const (
	uuidSize     = 16
	maxPrecision = 76
	// maxDepth bounds the nesting of types, layouts and arrays.
	maxDepth = 64
)

// check reports what, if anything, makes t meaningless.
func (t DType) check(depth int) error {
	ok := t.Kind <= FixedSizeList && depth < maxDepth
	switch t.Kind {
	case Decimal:
		ok = ok && t.Precision >= 1 && t.Precision <= maxPrecision && int(t.Scale) <= int(t.Precision)
	case Date:
		ok = ok && (t.Unit == Days || t.Unit == Milliseconds)
	case Time, Timestamp:
		ok = ok && t.Unit < Days && len(t.TimeZone) < 1<<16
	case List, FixedSizeList:
		if ok = ok && t.Elem != nil && t.Size >= 0; ok {
			return t.Elem.check(depth + 1)
		}
	case Struct:
		for i := 0; ok && i < len(t.Fields); i++ {
			if err := t.Fields[i].Type.check(depth + 1); err != nil {
				return err
			}
		}
	}
	if !ok {
		return fmt.Errorf("malformed or too deeply nested %s type", t.Kind)
	}
	return nil
}
