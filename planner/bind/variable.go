package bind

// Names is the variables of a routine, as one of its statements sees them.
type Names interface {
	// Resolve finds the variable that the first parts of a dotted name stand for, and says how many
	// those are: 0 if there is none. The binder takes any further parts to be fields.
	Resolve(parts []string) (variable, used int)
}

// Conflict says what a name stands for if it is both a variable's and a column's.
type Conflict uint8

// The choices.
const (
	ConflictFails Conflict = iota
	UseVariable
	UseColumn
)
