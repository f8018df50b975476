package types

import "pimento/sql/vector"

// NoMod is the absence of a type modifier.
const NoMod int32 = -1

// Category is pg_type.typcategory, which steers overload resolution.
type Category byte

// The categories in use.
const (
	CategoryBoolean   Category = 'B'
	CategoryDatetime  Category = 'D'
	CategoryNumeric   Category = 'N'
	CategoryPseudo    Category = 'P'
	CategoryString    Category = 'S'
	CategoryTimespan  Category = 'T'
	CategoryUser      Category = 'U'
	CategoryArray     Category = 'A'
	CategoryComposite Category = 'C'
	CategoryEnum      Category = 'E'
	CategoryNetwork   Category = 'I'
	CategoryRange     Category = 'R'
	CategoryBits      Category = 'V'
	CategoryInternal  Category = 'Z'
	CategoryUnknown   Category = 'X'
)

// Type is a SQL type.
type Type struct {
	// ArrayOID is 0 if there are no arrays of the type.
	OID, ArrayOID uint32
	// Name is the name in pg_type, such as int4; SQLName is the one in messages, such as integer.
	Name, SQLName string
	// Size is pg_type.typlen.
	Size      int16
	Category  Category
	Preferred bool
	// Kind is the layout of a new vector. A numeric vector may widen from it.
	Kind vector.Kind
	// Unordered types have no comparison operators.
	Unordered bool
	// Names is set for an alias of oid, which has oid's operators.
	Names ObjectClass
	// SortForm is for a Bytes or Fixed16 type whose order or equality is not
	// that of its bytes. It appends bytes that do compare as the value does.
	SortForm func(dst, value []byte) []byte
	// Array is the type of arrays of this one, or nil. Element is set on an array type.
	Array, Element *Type
	// Fields is set on a record type.
	Fields []Field
	// Labels holds the values of an enum.
	Labels Enum
	// Standalone marks a record type that is no table's.
	Standalone bool
	// Domain is set on a domain and on an array of one.
	Domain *Domain
	// Range is set on a range and on a multirange.
	Range *Range
	Codec
}

// Codec is a type's external forms. Parse functions push one row onto out, or
// nothing if they fail, and apply mod as an assignment would. Append functions
// take a row that is not NULL in a flat or constant vector. Text is valid UTF-8
// without zero bytes by the time it reaches ParseText.
type Codec struct {
	ParseText    func(env *Env, text []byte, mod int32, out *vector.Vector) error
	ParseBinary  func(env *Env, data []byte, mod int32, out *vector.Vector) error
	AppendText   func(env *Env, dst []byte, v *vector.Vector, row int) []byte
	AppendBinary func(env *Env, dst []byte, v *vector.Vector, row int) []byte
	// ParseMod checks and encodes the arguments in a type name. It is nil if the type takes none.
	ParseMod func(args []int32) (int32, error)
	// FormatMod returns the whole SQL name with a modifier, such as "time(3) without time zone".
	FormatMod func(mod int32) string
}

func (t *Type) String() string { return t.SQLName }

// Format returns the type's SQL name with its modifier.
func (t *Type) Format(mod int32) string {
	if mod == NoMod || t.FormatMod == nil {
		return t.SQLName
	}
	return t.FormatMod(mod)
}

// Parse reads one value from its text form.
func (t *Type) Parse(env *Env, text string, mod int32) (vector.Value, error) {
	v := vector.New(t.Kind)
	if err := t.ParseText(env, []byte(text), mod, v); err != nil {
		return vector.Value{}, err
	}
	return v.Get(0), nil
}

// Text returns the text form of a value that is not NULL.
func (t *Type) Text(env *Env, value vector.Value) string {
	v := vector.New(t.Kind)
	v.PushValue(value)
	return string(t.AppendText(env, nil, v, 0))
}

// Kinds returns the kind of each type.
func Kinds(list []*Type) []vector.Kind {
	kinds := make([]vector.Kind, len(list))
	for i, t := range list {
		kinds[i] = t.Kind
	}
	return kinds
}
