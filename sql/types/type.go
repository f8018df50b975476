// Package types describes SQL types: their identity in PostgreSQL's catalog,
// their physical kind, their order, and their text and binary forms.
//
// A type is a pointer, compared by address. A modifier such as the length of
// varchar(10) travels beside it as an int32 in PostgreSQL's atttypmod encoding.
package types

import (
	"context"
	"slices"
	"sync/atomic"

	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/prng"
	"pimento/sql/vector"
)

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

// Env is what a value's forms and a function's result may depend on besides
// their arguments. It is read-only while a statement runs, and shared by its workers.
type Env struct {
	datetime.Style
	ExtraFloatDigits int
	// ByteaEscape is bytea_output = escape.
	ByteaEscape bool
	// TransactionTime and StatementTime are timestamptz values.
	TransactionTime, StatementTime int64
	// Unrepeatable, if set, is set by a result that depends on the clock. See Now.
	Unrepeatable *atomic.Bool
	// Context ends when the statement is cancelled; its cause is the error to report.
	Context context.Context
	// Random is the session's generator, or nil.
	Random *prng.Generator
	// NewLabels has the OIDs of the enum labels that the transaction has added, and may not use.
	NewLabels []uint32
	// Session is nil where no connection is at hand, as in compaction.
	Session Session
	// NewRelation, if set, returns the OID of a relation that the statement is making, or 0.
	NewRelation func(name string) uint32
}

// ObjectID is Session.ObjectID, which also finds a NewRelation.
func (env *Env) ObjectID(class ObjectClass, name string) (uint32, error) {
	oid, err := env.Session.ObjectID(class, name)
	if env.NewRelation != nil && pgerror.Is(err, pgerror.UndefinedTable) {
		if oid := env.NewRelation(name); oid != 0 {
			return oid, nil
		}
	}
	return oid, err
}

// Session is the part of a connection that functions can see. It is safe for concurrent use.
type Session interface {
	// Setting and SetSetting are current_setting and set_config.
	Setting(name string) (string, error)
	SetSetting(name, value string, local bool) (string, error)
	Database() string
	// User is current_user, and SessionUser is session_user.
	User() string
	SessionUser() string
	// SearchPath lists the schemas of search_path that exist.
	SearchPath() []string
	ProcessID() int32
	Notify(notice *pgerror.Error)

	// ObjectID resolves a name as SQL spells it. ObjectName is its inverse, and is empty if there is no such object.
	ObjectID(class ObjectClass, name string) (uint32, error)
	ObjectName(class ObjectClass, oid uint32) string

	// These are nextval, for each slot of out, and currval, lastval and setval.
	NextValues(sequence uint32, out []int64) error
	CurrentValue(sequence uint32) (int64, error)
	LastValue() (int64, error)
	SetValue(sequence uint32, value int64, called bool) error
	// SerialSequence returns the name of the sequence that a column owns, or nothing.
	SerialSequence(table, column string) (string, error)

	// LockAdvisory takes a lock for the session or for its transaction. Unless it may wait, it can report false.
	LockAdvisory(ctx context.Context, lock AdvisoryLock, untilCommit, wait bool) (bool, error)
	// UnlockAdvisory undoes one taking of a lock for the session, and reports whether there was one.
	UnlockAdvisory(lock AdvisoryLock) bool
	UnlockAllAdvisory()
}

// AdvisoryLock is a lock whose meaning the application gives.
type AdvisoryLock struct {
	Key    string
	Shared bool
}

// DefaultEnv returns an Env with PostgreSQL's default settings, in UTC.
func DefaultEnv() *Env {
	return &Env{Style: datetime.Style{Zone: datetime.UTC}, ExtraFloatDigits: 1, Context: context.Background()}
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

var (
	all    []*Type
	byOID  = map[uint32]*Type{}
	byName = map[string]*Type{}
)

func register(t Type) *Type { return add(&t) }

func add(t *Type) *Type {
	all = append(all, t)
	byOID[t.OID], byName[t.Name] = t, t
	if t.ArrayOID != 0 {
		t.Array = add(newArrayType(t, t.ArrayOID, "_"+t.Name))
	}
	return t
}

// Define returns a type that is not built in, with an array type if it has an ArrayOID.
func Define(t Type, arrayName string) *Type {
	if t.ArrayOID != 0 {
		t.Array = newArrayType(&t, t.ArrayOID, arrayName)
	}
	return &t
}

// Extend is Define for an extension's type. ByOID finds it, but it has a name only where a database has installed it.
func Extend(described Type) *Type {
	t := Define(described, "_"+described.Name)
	byOID[t.OID], byOID[t.ArrayOID] = t, t.Array
	return t
}

// All returns the built-in types, arrays among them.
func All() []*Type { return slices.Clone(all) }

// ByOID returns a built-in type, or nil.
func ByOID(oid uint32) *Type { return byOID[oid] }

// ByName returns a built-in type by its name in pg_type, or nil.
func ByName(name string) *Type { return byName[name] }
