package plpgsql

import (
	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/sql/pgerror"
)

// step is a statement with what an error's context says of it.
type step struct {
	statement
	line int
	what string
}

type statement interface {
	run(f *frame) (flow, error)
}

// flow says where control goes after a statement: onwards, out of the function,
// or, as the number n of a label, out of that statement (n) or to its next round (-n).
type flow int

const (
	onward flow = iota
	returned
	firstLabel
)

type block struct {
	exit              flow
	variables         []*variable
	body              []step
	handlers          []handler
	sqlState, message *variable
}

type assignment struct {
	target place
	// value gives the whole of the target, though the statement may set only a part of it.
	value *query
}

type branch struct {
	condition *query
	body      []step
}

// choice is IF, or CASE.
type choice struct {
	// subject is the operand of a CASE, which the conditions read from holder.
	subject   *query
	holder    *variable
	branches  []branch
	otherwise []step
	mustMatch bool
}

// loop is what all loops have.
type loop struct {
	exit flow
	body []step
}

type whileLoop struct {
	loop
	condition *query // nil for LOOP
}

type integerLoop struct {
	loop
	counter      *variable
	from, to, by *query
	reverse      bool
}

type queryLoop struct {
	loop
	into   []place
	source source
}

type cursorLoop struct {
	loop
	row    *variable
	cursor *variable
	args   []*query
}

type arrayLoop struct {
	loop
	into  []place
	slice int
	array *query
}

// jump is EXIT or CONTINUE.
type jump struct {
	to        flow
	condition *query
}

// source is a statement, or for EXECUTE an expression that gives one's text.
type source struct {
	query   *query
	dynamic bool
	using   []*query
}

// command is a SQL statement or EXECUTE.
type command struct {
	source
	into   []place
	strict bool
}

type perform struct{ query *query }

// call is CALL or DO.
type call struct{ query *query }

type endTransaction struct{ commit, chain bool }

type returnValue struct{ value *query }

type returnNext struct{ value *query }

type returnQuery struct{ source }

type raiseOption struct {
	name  string
	value *query
}

type raise struct {
	// severity is empty for EXCEPTION.
	severity  string
	condition string
	code      pgerror.Code
	// format is the text around each of args, or nil.
	format  []string
	args    []*query
	options []raiseOption
}

type reraise struct{}

type assert struct{ condition, message *query }

type diagnostic struct {
	target place
	item   diagnosticItem
}

type getDiagnostics struct {
	stacked bool
	items   []diagnostic
}

type openCursor struct {
	cursor *variable
	args   []*query
	// source and scrolling are for a variable that is not bound.
	source    source
	scrolling routine.Scrolling
}

// fetch is FETCH, or with no into MOVE.
type fetch struct {
	cursor    *variable
	direction cursor.Direction
	count     int64
	countBy   *query
	into      []place
}

type closeCursor struct{ cursor *variable }
