package system

import (
	"cmp"

	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Session is what this package needs of a connection. The engine's types.Session is one.
type Session interface {
	types.Session
	catalog.TypeResolver
	// Scope resolves names as the running statement does.
	Scope() *catalog.Scope
	// Databases returns every database, as of the statement's snapshot.
	Databases() []catalog.Mount
	// TriggerDepth returns how many triggers are running.
	TriggerDepth() int
	Connections(database *catalog.Database) int
	Storage(table *catalog.Table) (Storage, error)
	SequencePosition(sequence catalog.OID) catalog.Position
}

// Context is one database as one statement sees it. It belongs to one goroutine.
type Context struct {
	catalog.Mount
	Scope   *catalog.Scope
	Env     *types.Env
	Session Session

	// These are filled on first use.
	schemaList, searchPath []*catalog.Schema
	listings               map[listing][]listedObject
}

// NewContext returns the context of the database to which env's session is connected.
func NewContext(env *types.Env) (*Context, error) {
	session, ok := env.Session.(Session)
	if !ok {
		return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cannot read the catalog outside a session")
	}
	return newContext(session, env)
}

func newContext(session Session, env *types.Env) (*Context, error) {
	scope := session.Scope()
	mount, err := scope.Open(scope.Database)
	return &Context{Mount: mount, Scope: scope, Env: env, Session: session}, err
}

// Args is the arguments of one call of a function.
type Args struct {
	*function.Call
	Row int
}

// Len returns how many arguments there are.
func (a Args) Len() int { return len(a.Args) }

// IsNull reports whether an argument is NULL.
func (a Args) IsNull(i int) bool { return a.Args[i].IsNull(a.Row) }

// Int returns an argument of an integer type.
func (a Args) Int(i int) int64 { return a.Args[i].Get(a.Row).Int() }

// OID returns an argument of oid or an alias of it.
func (a Args) OID(i int) catalog.OID { return catalog.OID(a.Int(i)) }

// Bool returns a boolean argument.
func (a Args) Bool(i int) bool { return function.Arg[bool](a.Call, i, a.Row) }

// Text returns an argument of a string type.
func (a Args) Text(i int) string { return string(a.Args[i].Bytes(a.Row)) }

// Declare registers a strict and stable function that reads the catalog.
// compute returns a value as a column's function does, or an error.
func Declare(name string, result *types.Type, compute func(*Context, Args) any, args ...*types.Type) *function.Def {
	d := function.Strict(name, function.Stable, args, result, func(call *function.Call) error {
		c, err := NewContext(call.Env)
		for row := 0; err == nil && row < call.Rows; row++ {
			if err = call.CheckCancelled(row); err == nil {
				err = push(call.Env, call.Result, call.Out, compute(c, Args{call, row}))
			}
		}
		return err
	})
	function.Register(d)
	return d
}

// Actor returns the role whose privileges the statement has.
func (c *Context) Actor() *catalog.Actor { return cmp.Or(c.Scope.Actor, catalog.System) }
