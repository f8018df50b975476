package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/routine"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/planner/bind/overload"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxParameters is PostgreSQL's limit on a routine's inputs.
const maxParameters = 100

func invalidRoutine(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidFunctionDefinition, format, args...)
}

// routineDraft is a routine that a statement puts together.
type routineDraft struct {
	*Context
	*catalog.Routine
	place  *draft
	schema *catalog.Schema
	// types has the type of each parameter.
	types []*types.Type
}

func (c *Context) newRoutine(parts []*pg_query.Node, kind catalog.RoutineKind) (*routineDraft, error) {
	name, err := catalog.NameOf(parse.Names(parts))
	if err != nil {
		return nil, err
	}
	r := &routineDraft{Context: c, place: &draft{Context: c}}
	if r.place.mount, err = c.Scope.Mount(name); err != nil {
		return nil, err
	} else if r.schema, err = r.place.schemaFor(name, ""); err != nil {
		return nil, err
	} else if r.schema.IsSystem() {
		return nil, systemSchemaDenied(r.schema, name.Object)
	} else if own, _ := c.Scope.Mount(catalog.Name{}); own.OID != r.place.mount.OID {
		return nil, pgerror.Unsupported("creating a routine in another database")
	}
	r.Routine = &catalog.Routine{Namespace: r.schema.OID, Database: r.place.mount.Name, Schema: r.schema.Name, Name: name.Object,
		RoutineDefinition: catalog.RoutineDefinition{Kind: kind, Volatility: function.Volatile, Parallel: "u", Cost: catalog.DefaultCost}}
	r.Ownership, err = c.NewOwnership(r.place.mount, r.schema, catalog.FunctionACL)
	return r, err
}

func (c *Context) createRoutine(parsed *parse.Statement) error {
	statement, kind := parsed.Node.GetCreateFunctionStmt(), catalog.FunctionKind
	if statement.IsProcedure {
		kind = catalog.ProcedureKind
	}
	r, err := c.newRoutine(statement.Funcname, kind)
	if err != nil {
		return err
	}
	r.ReturnsSet = statement.ReturnType.GetSetof()
	if r.ReturnsSet {
		r.Rows = catalog.DefaultRows
	}
	err = runSteps(&[]step{
		func() error { return c.setRoutineOptions(r.Routine, statement.Options) },
		func() error { return r.takeLanguage(statement) },
		func() error { return r.takeParameters(statement.Parameters) },
		func() error { return r.takeResult(statement.ReturnType) },
		func() error { return r.takeSQLBody(parsed) },
		func() error { return r.store(statement.Replace) },
	})
	if _, checks, _ := c.Settings.Show("check_function_bodies"); err != nil || checks != "on" && r.SQLBody == nil {
		return err
	}
	return c.ValidateRoutine(r.Routine)
}

func (r *routineDraft) takeLanguage(statement *pg_query.CreateFunctionStmt) error {
	var texts []string
	for _, node := range statement.Options {
		switch option := node.GetDefElem(); option.Defname {
		case "language":
			r.Language = OptionText(option)
		case "as":
			texts = parse.Names(option.Arg.GetList().Items)
		}
	}
	if statement.SqlBody != nil {
		r.Language = cmp.Or(r.Language, routine.SQL)
	}
	switch {
	case r.Language == "":
		return invalidRoutine("no language specified")
	case routine.Find(r.Language) == nil:
		return routine.NoSuchLanguage(r.Language)
	case texts == nil && statement.SqlBody == nil:
		return invalidRoutine("no function body specified")
	case texts != nil && statement.SqlBody != nil:
		return invalidRoutine("duplicate function body specified")
	case statement.SqlBody != nil && r.Language != routine.SQL:
		return invalidRoutine("inline SQL function body only valid for language SQL")
	case len(texts) > 1:
		return invalidRoutine(`only one AS item needed for language "%s"`, r.Language)
	case len(texts) == 1:
		r.Body = texts[0]
	}
	return nil
}

// declaredType resolves the type of a parameter or a result, without its modifier.
func (c *Context) declaredType(name *pg_query.TypeName) (t *types.Type, err error) {
	if !name.PctType {
		t, _, err = bind.DeclaredType(c.Env, name)
	} else if t, _, err = bind.ColumnType(c.Scope, parse.Names(name.Names)); err == nil {
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "type reference %s converted to %s", writtenType(name), t))
	}
	if err != nil {
		return nil, pgerror.Unplaced(err)
	}
	return t, nil
}

// useType is declaredType for a type that the routine is to depend on.
func (r *routineDraft) useType(name *pg_query.TypeName) (*types.Type, error) {
	t, err := r.declaredType(name)
	if err != nil {
		return nil, err
	} else if defined := r.place.mount.Catalog.UserType(catalog.OID(t.OID)); defined != nil {
		err = r.ActorFor(defined).Check(defined, catalog.Usage)
	}
	r.needType(t)
	return t, err
}

func (r *routineDraft) need(reference catalog.Reference) {
	if reference.OID >= catalog.FirstOID && !slices.Contains(r.Needs, reference) {
		r.Needs = append(r.Needs, reference)
	}
}

func (r *routineDraft) needType(t *types.Type) {
	if reference, ok := r.place.mount.TypeReference(t); ok {
		r.need(reference)
	}
}

var parameterModes = map[pg_query.FunctionParameterMode]catalog.ParameterMode{
	pg_query.FunctionParameterMode_FUNC_PARAM_DEFAULT: catalog.InMode, pg_query.FunctionParameterMode_FUNC_PARAM_IN: catalog.InMode,
	pg_query.FunctionParameterMode_FUNC_PARAM_OUT: catalog.OutMode, pg_query.FunctionParameterMode_FUNC_PARAM_INOUT: catalog.InOutMode,
	pg_query.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.VariadicMode, pg_query.FunctionParameterMode_FUNC_PARAM_TABLE: catalog.TableMode,
}

func (r *routineDraft) takeParameters(nodes []*pg_query.Node) error {
	for _, node := range nodes {
		written := node.GetFunctionParameter()
		t, err := r.useType(written.ArgType)
		if pgerror.Is(err, pgerror.UndefinedObject) {
			return pgerror.New(pgerror.UndefinedObject, "type %s does not exist", writtenType(written.ArgType))
		} else if err != nil {
			return err
		}
		p := catalog.Parameter{Name: written.Name, Mode: parameterModes[written.Mode], Type: catalog.OID(t.OID)}
		if err := r.checkParameter(p, t, written); err != nil {
			return err
		}
		if written.Defexpr != nil {
			e, shown, err := bind.ParameterDefault(r.Env, written.Defexpr, t)
			if err != nil {
				return err
			} else if err := p.SetDefault(e, shown); err != nil {
				return err
			}
			for _, reference := range r.place.mount.ReferencesOf(e) {
				r.need(reference)
			}
		}
		r.Parameters, r.types = append(r.Parameters, p), append(r.types, t)
	}
	if len(r.InputTypes()) > maxParameters {
		return pgerror.New(pgerror.TooManyArguments, "functions cannot have more than %d arguments", maxParameters)
	}
	return nil
}

func (r *routineDraft) checkParameter(p catalog.Parameter, t *types.Type, written *pg_query.FunctionParameter) error {
	follows := func(match func(catalog.Parameter) bool) bool { return slices.ContainsFunc(r.Parameters, match) }
	afterVariadic := follows(func(p catalog.Parameter) bool { return p.Mode == catalog.VariadicMode })
	afterDefault := follows(func(p catalog.Parameter) bool { return p.Default != nil })
	isProcedure := r.Kind == catalog.ProcedureKind
	switch {
	case written.ArgType.Setof:
		return invalidRoutine("%ss cannot accept set arguments", r.Kind.Noun())
	case afterVariadic && p.Mode.IsInput():
		return invalidRoutine("VARIADIC parameter must be the last input parameter")
	case afterVariadic && isProcedure:
		return invalidRoutine("VARIADIC parameter must be the last parameter")
	case p.Mode == catalog.VariadicMode && overload.ElementOf(t) == nil:
		return invalidRoutine("VARIADIC parameter must be an array")
	case p.Name != "" && follows(func(other catalog.Parameter) bool {
		return other.Name == p.Name && (other.Mode.IsInput() && p.Mode.IsInput() || other.Mode.IsOutput() && p.Mode.IsOutput())
	}):
		return invalidRoutine(`parameter name "%s" used more than once`, p.Name)
	case written.Defexpr != nil && !p.Mode.IsInput():
		return invalidRoutine("only input parameters can have default values")
	case written.Defexpr == nil && afterDefault && p.Mode.IsInput():
		return invalidRoutine("input parameters after one with a default value must also have defaults")
	case written.Defexpr == nil && afterDefault && isProcedure:
		return invalidRoutine("procedure OUT parameters cannot appear after one with a default value")
	case t.Category != types.CategoryPseudo || overload.IsPolymorphic(t):
	case r.Kind == catalog.AggregateKind:
		return pgerror.Unsupported("an aggregate with an argument of type %s", t)
	case r.Language == routine.SQL && p.Mode.IsInput():
		return invalidRoutine("SQL functions cannot have arguments of type %s", t)
	case r.Language != routine.SQL && t != types.Record && t != types.Void:
		return pgerror.New(pgerror.FeatureNotSupported, "PL/pgSQL functions cannot accept type %s", t)
	}
	return nil
}

func (r *routineDraft) takeResult(written *pg_query.TypeName) (err error) {
	var inputs, outputs []*types.Type
	for i, p := range r.Parameters {
		if p.Mode.IsInput() {
			inputs = append(inputs, r.types[i])
		}
		if p.Mode.IsOutput() {
			outputs = append(outputs, r.types[i])
		}
	}
	var result *types.Type
	switch {
	case len(outputs) == 1 && r.Kind != catalog.ProcedureKind:
		result = outputs[0]
	case len(outputs) > 0:
		result = types.Record
	case r.Kind == catalog.ProcedureKind:
		result = types.Void
	case written == nil:
		return invalidRoutine("function result type must be specified")
	}
	if implied := result; written != nil {
		if result, err = r.useType(written); err != nil {
			return err
		} else if implied != nil && result != implied {
			return invalidRoutine("function result type must be %s because of OUT parameters", implied)
		}
	}
	for _, t := range append(outputs, result) {
		if detail := overload.WhyUndecided(t, inputs); detail != "" {
			return invalidRoutine("cannot determine result data type").WithDetail("%s", detail)
		}
	}
	switch r.Result = catalog.OID(result.OID); {
	case result.Category != types.CategoryPseudo || overload.IsPolymorphic(result) || result == types.Record || result == types.Void:
	case r.Language == routine.SQL:
		return invalidRoutine("SQL functions cannot return type %s", result)
	case result != types.Trigger:
		return pgerror.New(pgerror.FeatureNotSupported, "PL/pgSQL functions cannot return type %s", result)
	}
	return nil
}

func (r *routineDraft) takeSQLBody(parsed *parse.Statement) error {
	if parsed.Node.GetCreateFunctionStmt().SqlBody == nil {
		return nil
	} else if slices.ContainsFunc(r.types, overload.IsPolymorphic) {
		return invalidRoutine("SQL function with unquoted function body cannot have polymorphic arguments")
	}
	// The pins go by places in the statement's own text.
	own, err := parse.Parse(parsed.Text)
	if err != nil {
		return err
	}
	body, needs, err := bind.SQLBody(bind.Config{Catalog: r.Exec.Catalog, Env: r.Env}, r.Routine, r.types, own[0].Node.GetCreateFunctionStmt().SqlBody)
	if err != nil {
		return placedIn(parsed, err)
	}
	body.Source, r.SQLBody = parsed.Text, body
	for _, reference := range needs {
		r.need(reference)
	}
	return nil
}

// store creates the routine, or replaces the one that has its name and inputs.
func (r *routineDraft) store(replace bool) (err error) {
	for _, reference := range r.Needs {
		if err := r.lock(r.Database, txn.Object(reference.OID, lock.AccessShare)); err != nil {
			return err
		} else if catalog.IsTemporary(r.place.mount.Catalog.Object(reference.OID)) && !r.IsTemporary() {
			return pgerror.Unsupported("a permanent routine that depends on a temporary object")
		}
	}
	_, key := r.Identity()
	old, _ := r.place.mount.Catalog.Holder(key).(*catalog.Routine)
	if old == nil {
		if r.OID, err = r.Txn.NewOID(); err != nil {
			return err
		} else if r.place.missingSchema != nil {
			return r.create(r.Database, r.schema, r.Routine)
		}
		return r.create(r.Database, r.Routine)
	} else if !replace {
		return pgerror.New(pgerror.DuplicateFunction, `function "%s" already exists with same argument types`, r.Name)
	} else if err := cmp.Or(r.CheckOwner("function", old), r.checkReplaces(old)); err != nil {
		return err
	}
	r.OID, r.Ownership, r.Comment = old.OID, old.Ownership, old.Comment
	r.Needs = slices.DeleteFunc(r.Needs, func(reference catalog.Reference) bool { return reference.OID == r.OID })
	return r.replaceRoutine(r.Routine)
}

// checkReplaces refuses a change that could break the old routine's callers.
func (r *routineDraft) checkReplaces(old *catalog.Routine) error {
	hinted := func(err *pgerror.Error) error {
		return err.WithHint("Use DROP %s %s first.", routineKeywords[old.Kind], r.Scope.RoutineSignature(old))
	}
	if old.Kind != r.Kind {
		noun := map[catalog.RoutineKind]string{catalog.FunctionKind: "a function", catalog.ProcedureKind: "a procedure", catalog.AggregateKind: "an aggregate function"}[old.Kind]
		return pgerror.New(pgerror.WrongObjectType, "cannot change routine kind").WithDetail(`"%s" is %s.`, r.Name, noun)
	}
	before, err := r.place.mount.Catalog.Signature(old)
	if err != nil {
		return err
	}
	const changedResult = "cannot change return type of existing function"
	switch changed := old.Result != r.Result || old.ReturnsSet != r.ReturnsSet; {
	case changed && r.Kind == catalog.ProcedureKind:
		return hinted(invalidRoutine("cannot change whether a procedure has output parameters"))
	case changed:
		return hinted(invalidRoutine(changedResult))
	case r.Result == catalog.OID(types.Record.OID) && before.Def.Result != cmp.Or(r.Outputs(r.types), types.Record):
		return hinted(invalidRoutine(changedResult).WithDetail("Row type defined by OUT parameters is different."))
	}
	isOutput := func(p catalog.Parameter) bool { return !p.Mode.IsInput() }
	inputs := slices.DeleteFunc(slices.Clone(r.Parameters), isOutput)
	for i, p := range slices.DeleteFunc(slices.Clone(old.Parameters), isOutput) {
		if p.Name != "" && p.Name != inputs[i].Name {
			return hinted(invalidRoutine(`cannot change name of input parameter "%s"`, p.Name))
		} else if p.Default != nil && inputs[i].Default == nil {
			return hinted(invalidRoutine("cannot remove parameter defaults from existing function"))
		}
	}
	return nil
}
