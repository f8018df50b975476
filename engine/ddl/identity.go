package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var serialTypes = map[string]*types.Type{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

// serialType returns the type that a serial column has, or nil for any other column.
func serialType(name *pg_query.TypeName) (*types.Type, error) {
	switch t := serialTypes[name.Names[0].GetString_().GetSval()]; {
	case t == nil || len(name.Names) > 1:
		return nil, nil
	case len(name.ArrayBounds) > 0:
		return nil, pgerror.New(pgerror.FeatureNotSupported, "array of serial is not implemented").At(name.Location)
	case len(name.Typmods) > 0:
		return nil, pgerror.New(pgerror.SyntaxError, `type modifier is not allowed for type "%s"`, t).At(name.Location)
	default:
		return t, nil
	}
}

// serialConstraints is what a serial type stands for. A DEFAULT without an expression is the sequence's.
var serialConstraints = []constraint{
	{Constraint: &pg_query.Constraint{Contype: pg_query.ConstrType_CONSTR_DEFAULT, Location: -1}},
	{Constraint: &pg_query.Constraint{Contype: pg_query.ConstrType_CONSTR_NOTNULL, Location: -1}},
}

// valueClauses are the clauses that give a column its values, in the order in which messages name them.
var valueClauses = []struct {
	kind           pg_query.ConstrType
	name, repeated string
}{
	{pg_query.ConstrType_CONSTR_DEFAULT, "default", "default values specified"},
	{pg_query.ConstrType_CONSTR_IDENTITY, "identity", "identity specifications"},
	{pg_query.ConstrType_CONSTR_GENERATED, "generation expression", "generation clauses specified"},
}

// secondValueClause is the error for a column with two of valueClauses.
func (t *draft) secondValueClause(column string, first, second *pg_query.Constraint) error {
	var both []string
	for _, clause := range valueClauses {
		if clause.kind == first.Contype && clause.kind == second.Contype {
			return pgerror.New(pgerror.SyntaxError, `multiple %s for column "%s" of table "%s"`, clause.repeated, column, t.Name).At(second.Location)
		} else if clause.kind == first.Contype || clause.kind == second.Contype {
			both = append(both, clause.name)
		}
	}
	return pgerror.New(pgerror.SyntaxError, `both %s and %s specified for column "%s" of table "%s"`, both[0], both[1], column, t.Name).At(second.Location)
}

// giveValues applies one of valueClauses to a column that the table has.
func (t *draft) giveValues(column *catalog.Column, clause *pg_query.Constraint) (err error) {
	switch id := column.ID; {
	case clause.Contype == pg_query.ConstrType_CONSTR_IDENTITY:
		return t.makeIdentity(column, clause)
	case clause.Contype == pg_query.ConstrType_CONSTR_GENERATED:
		column.Generated = expr.Null(column.Type) // until the columns that it reads are known
		t.during(passAddColumn, func() (err error) {
			column := t.columnByID(id)
			if column.Generated, column.Form, err = bind.Generation(t.Env, clause.RawExpr, t.Table, column); t.old != nil {
				return pgerror.Unplaced(err)
			}
			return err
		})
	case clause.RawExpr == nil:
		_, err = t.addSequence(column, "", nil)
	default:
		err = t.bindDefault(column, clause.RawExpr)
	}
	return err
}

// addSequence makes the sequence of a serial or identity column. It chooses a name if given none.
func (t *draft) addSequence(column *catalog.Column, name string, options sequenceOptions) (*sequenceDraft, error) {
	if name == "" {
		name = t.chooseName([]string{column.Name}, "seq", t.isFree)
	} else if !t.isFree(name) {
		return nil, duplicateRelation(name)
	}
	oid, err := t.Txn.NewOID()
	if err != nil {
		return nil, err
	}
	s := t.newSequence(oid, name)
	s.Owner = catalog.Owner{Table: t.OID, Column: column.ID, Identity: column.Identity != ""}
	if err := s.configure(options, column.Type); err != nil {
		return nil, err
	}
	column.Default, column.Form = catalog.NextValue(oid, column.Type), catalog.NextValueForm(oid)
	return s, nil
}

func (t *draft) makeIdentity(column *catalog.Column, clause *pg_query.Constraint) error {
	options, err := readIdentityOptions(clause.Options)
	if err != nil {
		return err
	}
	var name catalog.Name
	if option := options["sequence_name"]; option != nil {
		if name, err = catalog.NameOf(parse.Names(option.Arg.GetList().Items)); err != nil {
			return err
		} else if name.Schema != "" && name.Schema != t.Schema {
			return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
		}
		delete(options, "sequence_name")
	}
	column.Identity = catalog.Identity(clause.GeneratedWhen)
	_, err = t.addSequence(column, name.Object, options)
	return err
}

func readIdentityOptions(nodes []*pg_query.Node) (sequenceOptions, error) {
	options, err := ReadOptions(nodes)
	if as := options["as"]; as != nil { // the column's type says it
		return nil, redundantOption(as)
	} else if ownedBy := options["owned_by"]; ownedBy != nil {
		return nil, pgerror.Unsupported("OWNED BY for an identity column").At(ownedBy.Location)
	}
	return options, err
}

// copyIdentity makes a column an identity like one of another table, with a sequence of its own.
func (t *draft) copyIdentity(column *catalog.Column, source *catalog.Table, original *catalog.Column) error {
	m, err := t.Scope.Open(source.Database)
	if err != nil {
		return err
	}
	column.Identity = original.Identity
	s, err := t.addSequence(column, "", nil)
	if err != nil {
		return err
	}
	owned := m.Catalog.Owned(source.OID)
	options := owned[slices.IndexFunc(owned, func(s *catalog.Sequence) bool { return s.Owner == identityOf(source, original) })].SequenceOptions
	options.Owner = s.Owner
	s.SequenceOptions = options
	return s.restart()
}

func identityOf(table *catalog.Table, column *catalog.Column) catalog.Owner {
	return catalog.Owner{Table: table.OID, Column: column.ID, Identity: true}
}

// editIdentity calls edit with the sequence of an identity column.
func (t *draft) editIdentity(column *catalog.Column, edit func(*sequenceDraft) error) error {
	owner := identityOf(t.Table, column)
	if i := slices.IndexFunc(t.sequences, func(s *sequenceDraft) bool { return s.Owner == owner && !s.dropped }); i >= 0 {
		return edit(t.sequences[i])
	}
	return t.editOwned(t.Table, func(o catalog.Owner) bool { return o == owner }, edit)
}

func (t *draft) columnIs(column *catalog.Column, state string) *pgerror.Error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `column "%s" of relation "%s" %s`, column.Name, t.Name, state)
}

const notIdentity = "is not an identity column"

func (t *draft) addIdentity(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	}
	before := *column
	switch err := t.makeIdentity(column, cmd.Def.GetConstraint()); {
	case err != nil:
		return pgerror.Unplaced(err)
	case !before.NotNull:
		return t.columnIs(column, "must be declared NOT NULL before identity can be added")
	case before.Identity != "":
		return t.columnIs(column, "is already an identity column")
	case before.Default != nil || before.Generated != nil:
		return t.columnIs(column, "already has a default value")
	}
	return nil
}

func (t *draft) setIdentity(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	} else if column.Identity == "" {
		return t.columnIs(column, notIdentity)
	}
	options, err := readIdentityOptions(cmd.Def.GetList().Items)
	if err != nil {
		return err
	}
	if when := options["generated"]; when != nil {
		column.Identity = catalog.Identity(rune(when.Arg.GetInteger().Ival))
	}
	return t.editIdentity(column, func(s *sequenceDraft) error { return s.configure(options, nil) })
}

func (t *draft) dropIdentity(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	} else if column.Identity == "" {
		return t.skipAbsent(t.columnIs(column, notIdentity), cmd.MissingOk)
	}
	column.Identity, column.Default = "", nil
	return t.editIdentity(column, func(s *sequenceDraft) error {
		gone := removal{objects: []string{s.describe()}}
		if err := s.remove(&gone); err != nil {
			return err
		}
		return t.permit(gone, false)
	})
}

func (t *draft) dropExpression(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	} else if column.Generated == nil {
		return t.skipAbsent(t.columnIs(column, "is not a stored generated column"), cmd.MissingOk)
	}
	column.Generated = nil
	return nil
}
