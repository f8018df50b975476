package routine

import (
	"strings"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Language runs the routines that name it.
type Language interface {
	// Validate checks a new routine's body, under check_function_bodies. f may have polymorphic
	// types, and a trigger's has no Table. An error with a Query that is the body points into CREATE's text.
	Validate(h Host, f *Function) error
	Compile(h Host, f *Function) (Program, error)
}

// Program is a compiled Function.
type Program interface {
	// Run adds its own line of context to an error.
	Run(h Host, call *Call) error
}

// SQL names the language whose routines are lists of statements.
const SQL = "sql"

// NoSuchLanguage is the error for a language that Find does not return.
func NoSuchLanguage(name string) error {
	if name == "c" || name == "internal" || strings.HasPrefix(name, "pl") {
		return pgerror.Unsupported(`language "%s"`, name).WithHint("Routines are written in SQL or PL/pgSQL.")
	}
	return pgerror.New(pgerror.UndefinedObject, `language "%s" does not exist`, name)
}

var languages = map[string]Language{}

// Register adds a language. It is called only while packages initialize.
func Register(name string, language Language) { languages[name] = language }

// Find returns a language, or nil.
func Find(name string) Language { return languages[name] }

// Function is a routine with the types that it has in some calls.
type Function struct {
	// Routine has the Name, Body, Kind, Parameters and ReturnsSet. That of a DO block has no OID, and is named BlockName.
	*catalog.Routine
	// Signature is how context lines name it: f(integer), or BlockName.
	Signature string
	// Types has the type of each of Parameters.
	Types []*types.Type
	// Returns is the type of the result, or of each of its rows. It is a record of the output parameters
	// if there are several, or any in a procedure. It may be types.Void or types.Trigger, and is
	// types.Record, which takes any record, only if the caller has given no columns.
	Returns *types.Type
	// Table is the one on which a trigger calls it.
	Table *catalog.Table
}

// BlockName is the name of a DO block's routine.
const BlockName = "inline_code_block"

// Value is a value with its type. A record's type has its fields.
type Value struct {
	vector.Value
	Type *types.Type
}

// Call is one run of a Program.
type Call struct {
	// Args has a value for each of the Function's Parameters, which is NULL if it is only an output. The Program may overwrite them.
	Args []vector.Value
	// Trigger is set if a trigger makes the call.
	Trigger *Trigger
	// Return takes the result, or each row of a set, of the type Function.Returns. For a trigger it
	// takes a row of the table. A result that is never given is NULL, or void.
	Return func(Value) error
	// Where is for the Program to set. It returns its present line of context, for Host.Context.
	Where func() string
}

// Trigger is the event for which a trigger calls its function.
type Trigger struct {
	// These are TG_NAME, TG_WHEN, TG_LEVEL and TG_OP.
	Name, When, Level, Operation string
	Table                        *catalog.Table
	Arguments                    []string
	// New and Old are records of RowType, which is the table's, or NULL.
	RowType  *types.Type
	New, Old vector.Value
}
