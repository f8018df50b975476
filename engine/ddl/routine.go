package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var routineKeywords = map[catalog.RoutineKind]string{catalog.FunctionKind: "FUNCTION", catalog.ProcedureKind: "PROCEDURE", catalog.AggregateKind: "AGGREGATE"}

var routineObjects = map[pg_query.ObjectType]string{pg_query.ObjectType_OBJECT_FUNCTION: "FUNCTION", pg_query.ObjectType_OBJECT_PROCEDURE: "PROCEDURE",
	pg_query.ObjectType_OBJECT_ROUTINE: "ROUTINE", pg_query.ObjectType_OBJECT_AGGREGATE: "AGGREGATE"}

// routineCommand returns nil unless the statement creates, alters, drops or comments on a routine.
func routineCommand(statement *parse.Statement) *Command {
	alter := func(kind pg_query.ObjectType, name *pg_query.ObjectWithArgs, change func(*Context, *catalog.Routine) error) *Command {
		if routineObjects[kind] == "" {
			return nil
		}
		return &Command{Tag: "ALTER " + routineObjects[kind], Run: func(c *Context) error { return c.alterRoutine(kind, name, change) }}
	}
	switch n := statement.Node.Node.(type) {
	case *pg_query.Node_CreateFunctionStmt:
		return command(map[bool]string{false: "CREATE FUNCTION", true: "CREATE PROCEDURE"}[n.CreateFunctionStmt.IsProcedure], (*Context).createRoutine, statement)
	case *pg_query.Node_DefineStmt:
		if n.DefineStmt.Kind == pg_query.ObjectType_OBJECT_AGGREGATE {
			return command("CREATE AGGREGATE", (*Context).createAggregate, n.DefineStmt)
		}
	case *pg_query.Node_AlterFunctionStmt:
		s := n.AlterFunctionStmt
		return alter(s.Objtype, s.Func, func(c *Context, r *catalog.Routine) error { return c.setRoutineOptions(r, s.Actions) })
	case *pg_query.Node_RenameStmt:
		s := n.RenameStmt
		return alter(s.RenameType, s.Object.GetObjectWithArgs(), func(c *Context, r *catalog.Routine) error { return c.placeRoutine(r, r.Schema, s.Newname) })
	case *pg_query.Node_AlterObjectSchemaStmt:
		s := n.AlterObjectSchemaStmt
		return alter(s.ObjectType, s.Object.GetObjectWithArgs(), func(c *Context, r *catalog.Routine) error {
			if err := checkMove(r.Schema, s.Newschema); err != nil || r.Schema == s.Newschema {
				return err
			}
			return c.placeRoutine(r, s.Newschema, r.Name)
		})
	case *pg_query.Node_AlterOwnerStmt:
		s := n.AlterOwnerStmt
		return alter(s.ObjectType, s.Object.GetObjectWithArgs(), func(c *Context, r *catalog.Routine) error { return c.giveRoutine(r, s.Newowner) })
	case *pg_query.Node_CommentStmt:
		command := alter(n.CommentStmt.Objtype, n.CommentStmt.Object.GetObjectWithArgs(), func(_ *Context, r *catalog.Routine) error {
			r.Comment = n.CommentStmt.Comment
			return nil
		})
		if command != nil {
			command.Tag = "COMMENT"
		}
		return command
	case *pg_query.Node_DropStmt:
		if keyword := routineObjects[n.DropStmt.RemoveType]; keyword != "" {
			return command("DROP "+keyword, (*Context).dropRoutines, n.DropStmt)
		}
	}
	return nil
}

// writtenType spells a type's name as the statement does.
func writtenType(name *pg_query.TypeName) string {
	text := strings.Join(parse.Names(name.Names), ".")
	if name.PctType {
		text += "%TYPE"
	}
	if len(name.ArrayBounds) > 0 {
		text += "[]"
	}
	return text
}

// FindRoutine resolves a routine's name and argument types as ALTER, DROP and GRANT write them.
func (c *Context) FindRoutine(kind pg_query.ObjectType, written *pg_query.ObjectWithArgs) (*catalog.Routine, error) {
	name, err := catalog.NameOf(parse.Names(written.Objname))
	if err != nil {
		return nil, err
	}
	var args []*types.Type
	var oids []catalog.OID
	var shown []string
	for _, node := range written.Objargs {
		t, err := c.declaredType(node.GetTypeName())
		if err != nil {
			return nil, err
		}
		args, oids, shown = append(args, t), append(oids, catalog.OID(t.OID)), append(shown, c.Scope.TypeName(t, types.NoMod))
	}
	found, err := c.Scope.Routines(name)
	if err != nil {
		return nil, err
	}
	noun, signature := strings.ToLower(routineObjects[kind]), name.String()+"("+strings.Join(shown, ", ")+")"
	isKind := func(r *catalog.Routine) bool {
		return noun == "routine" || noun == r.Kind.Noun() || noun == "function" && r.Kind == catalog.AggregateKind
	}
	hasModes := slices.ContainsFunc(written.Objfuncargs, func(n *pg_query.Node) bool {
		return n.GetFunctionParameter().GetMode() != pg_query.FunctionParameterMode_FUNC_PARAM_DEFAULT
	})
	found = slices.DeleteFunc(found, func(r *catalog.Routine) bool {
		if written.ArgsUnspecified {
			return !isKind(r)
		}
		// A procedure may be named by all of its parameters, if none is marked.
		return !slices.Equal(r.InputTypes(), oids) && (r.Kind != catalog.ProcedureKind || noun == "function" || hasModes ||
			!slices.EqualFunc(r.Parameters, oids, func(p catalog.Parameter, oid catalog.OID) bool { return p.Type == oid }))
	})
	isBuiltin := (name.Schema == "" || name.Schema == "pg_catalog") && noun != "procedure" &&
		(function.Find(name.Object, args...) != nil || written.ArgsUnspecified && len(function.Named(name.Object)) > 0)
	switch {
	case len(found) > 1:
		return nil, pgerror.New(pgerror.AmbiguousFunction, `%s name "%s" is not unique`, noun, name).
			WithHint("Specify the argument list to select the %s unambiguously.", noun)
	case isBuiltin && (len(found) == 0 || !c.Scope.IsRoutineVisible(found[0]) && name.Schema == ""):
		return nil, pgerror.Unsupported("changing the built-in function %s", name.Object)
	case len(found) == 1 && !isKind(found[0]):
		return nil, pgerror.New(pgerror.WrongObjectType, "%s is not %s", map[bool]string{false: signature, true: "function " + signature}[noun == "aggregate"],
			map[string]string{"function": "a function", "procedure": "a procedure", "aggregate": "an aggregate"}[noun])
	case len(found) == 1:
		return found[0], nil
	}
	if noun == "routine" {
		noun = "function"
	}
	if written.ArgsUnspecified {
		return nil, pgerror.New(pgerror.UndefinedFunction, `could not find a %s named "%s"`, noun, name)
	}
	return nil, pgerror.New(pgerror.UndefinedFunction, "%s %s does not exist", noun, signature)
}

func notRoutineOwner(kind pg_query.ObjectType, written *pg_query.ObjectWithArgs) error {
	return catalog.NotOwner(strings.ToLower(routineObjects[kind]), strings.Join(parse.Names(written.Objname), "."))
}

func (c *Context) alterRoutine(kind pg_query.ObjectType, name *pg_query.ObjectWithArgs, change func(*Context, *catalog.Routine) error) error {
	old, err := c.FindRoutine(kind, name)
	if err != nil {
		return err
	} else if !c.ActorFor(old).Owns(old.Access()) {
		return notRoutineOwner(kind, name)
	}
	r := *old
	if err := change(c, &r); err != nil {
		return err
	}
	return c.replaceRoutine(&r)
}

// replaceRoutine stores a routine's new definition. Calls in progress go on under the old one.
func (c *Context) replaceRoutine(r *catalog.Routine) error {
	if err := c.lock(r.Database, txn.Object(r.OID, lock.Exclusive)); err != nil {
		return err
	}
	return c.Txn.Create(r.Database, r)
}

func (c *Context) placeRoutine(r *catalog.Routine, schemaName, name string) error {
	m, err := c.Scope.Open(r.Database)
	if err != nil {
		return err
	}
	schema := m.Schema(schemaName)
	if schema == nil {
		return catalog.NoSuchSchema(schemaName)
	} else if schema.IsSystem() {
		return systemSchemaDenied(schema, name)
	} else if err := c.ActorFor(schema).Check(schema, catalog.Create); err != nil {
		return err
	}
	r.Namespace, r.Schema, r.Name = schema.OID, schema.Name, name
	_, key := r.Identity()
	if m.Catalog.Holder(key) != nil {
		_, inputs, _ := strings.Cut(strings.TrimPrefix(c.Scope.RoutineSignature(r), c.Scope.RoutineName(r)), "(")
		return pgerror.New(pgerror.DuplicateFunction, `function %s(%s already exists in schema "%s"`, name, strings.ReplaceAll(inputs, ",", ", "), schema.Name)
	}
	return c.lock(r.Database, txn.Name(key)...)
}

func (c *Context) giveRoutine(r *catalog.Routine, spec *pg_query.RoleSpec) error {
	owner, err := c.Role(c.RoleName(spec))
	if err != nil || owner.OID == r.OwnerRole {
		return err
	}
	m, err := c.Scope.Open(r.Database)
	if err != nil {
		return err
	}
	r.Transfer(owner.OID)
	return c.CheckTransfer(m, r.Namespace, owner)
}

func (c *Context) dropRoutines(statement *pg_query.DropStmt) error {
	var doomed []*catalog.Routine
	noun := strings.ToLower(routineObjects[statement.RemoveType])
	for _, node := range statement.Objects {
		written := node.GetObjectWithArgs()
		r, err := c.FindRoutine(statement.RemoveType, written)
		switch {
		case pgerror.Is(err, pgerror.UndefinedFunction) && statement.MissingOk:
			var args []string
			for _, arg := range written.Objargs {
				args = append(args, writtenType(arg.GetTypeName()))
			}
			c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "%s %s(%s) does not exist, skipping", noun, strings.Join(parse.Names(written.Objname), "."), strings.Join(args, ",")))
		case statement.MissingOk && (pgerror.Is(err, pgerror.UndefinedObject) || pgerror.Is(err, pgerror.InvalidSchemaName) || pgerror.Is(err, pgerror.UndefinedTable)):
			c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "%s, skipping", pgerror.From(err).Message))
		case err != nil:
			return err
		case r.Kind == catalog.AggregateKind && noun == "function":
			return pgerror.New(pgerror.WrongObjectType, `"%s" is an aggregate function`, r.Name).WithHint("Use DROP AGGREGATE to drop aggregate functions.")
		case !slices.Contains(doomed, r):
			if !c.ActorFor(r).Owns(r.Access()) && !c.ownsSchemaOf(r) {
				return notRoutineOwner(statement.RemoveType, written)
			}
			doomed = append(doomed, r)
		}
	}
	// All are doomed first, so that those which need each other can go together.
	for _, r := range doomed {
		if err := c.doomObject(r.Database, r); err != nil {
			return err
		}
	}
	var gone removal
	for _, r := range slices.Backward(doomed) { // PostgreSQL's order in messages
		name, _ := c.removerOf(r)
		gone.objects = append(gone.objects, name)
		if err := c.removeNaming(&gone, r.Database, r.OID, name); err != nil {
			return err
		}
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.save()
}
