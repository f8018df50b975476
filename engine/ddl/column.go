package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxColumns is PostgreSQL's limit.
const maxColumns = 1600

var systemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// addElement takes one item of the list in CREATE TABLE.
func (t *draft) addElement(element *pg_query.Node) error {
	if constraint := element.GetConstraint(); constraint != nil {
		return t.addConstraint(tableConstraint(constraint))
	}
	if like := element.GetTableLikeClause(); like != nil {
		_, err := t.copyTable(like.Relation, like.Options)
		return err
	}
	return t.defineColumn(element.GetColumnDef())
}

// defineColumn adds a column that CREATE TABLE or ADD COLUMN declares.
func (t *draft) defineColumn(definition *pg_query.ColumnDef) error {
	serial, err := serialType(definition.TypeName)
	if err != nil {
		return err
	}
	column, err := t.declaredColumn(definition, serial)
	if err != nil {
		return err
	}
	constraints, err := columnConstraints(column.Name, definition.Constraints)
	if err != nil {
		return err
	} else if serial != nil {
		constraints = append(constraints, serialConstraints...)
	}
	values, err := t.constrainColumn(&column, constraints)
	if err != nil {
		return err
	}
	if err := t.addColumn(column); err != nil || values == nil {
		return err
	}
	return t.giveValues(t.Column(column.Name), values)
}

// declaredColumn takes the type of a serial column, or nil.
func (t *draft) declaredColumn(definition *pg_query.ColumnDef, serial *types.Type) (column catalog.Column, err error) {
	column.Name = definition.Colname
	switch {
	case len(definition.Fdwoptions) > 0:
		return column, pgerror.Unsupported("OPTIONS on a column").At(definition.Location)
	case definition.TypeName.Setof:
		return column, pgerror.New(pgerror.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, column.Name)
	case serial != nil:
		column.Type, column.Mod = serial, types.NoMod
	default:
		err = t.declareType(&column, definition.TypeName)
	}
	if err == nil {
		err = collate(&column, definition.CollClause)
	}
	if err == nil && definition.StorageName != "" {
		err = setStorage(&column, definition.StorageName)
	}
	if err == nil && definition.Compression != "" {
		err = setCompression(&column, definition.Compression)
	}
	return column, err
}

// declareType gives a column the type that a statement names.
func (c *Context) declareType(column *catalog.Column, name *pg_query.TypeName) error {
	t, mod, err := bind.TypeName(c.Env, name)
	if err == nil {
		column.Declare(t, mod)
	}
	return err
}

// constrainColumn returns the one of valueClauses that the column has, or nil, and applies the other constraints.
func (t *draft) constrainColumn(column *catalog.Column, constraints []constraint) (values *pg_query.Constraint, err error) {
	var sawNullability bool
	setNotNull := func(notNull bool, at int32) error {
		if sawNullability && notNull != column.NotNull {
			return pgerror.New(pgerror.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`,
				column.Name, t.Name).At(at)
		}
		column.NotNull, sawNullability = notNull, true
		return nil
	}
	for _, constraint := range constraints {
		switch kind := constraint.Contype; kind {
		case pg_query.ConstrType_CONSTR_NULL, pg_query.ConstrType_CONSTR_NOTNULL:
			err = setNotNull(kind == pg_query.ConstrType_CONSTR_NOTNULL, constraint.Location)
		case pg_query.ConstrType_CONSTR_DEFAULT, pg_query.ConstrType_CONSTR_IDENTITY, pg_query.ConstrType_CONSTR_GENERATED:
			if values != nil {
				return nil, t.secondValueClause(column.Name, values, constraint.Constraint)
			}
			if values = constraint.Constraint; kind == pg_query.ConstrType_CONSTR_IDENTITY {
				err = setNotNull(true, constraint.Location)
			}
		default:
			err = t.addConstraint(constraint)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// addColumn gives a column its ID and appends it.
func (t *draft) addColumn(column catalog.Column) error {
	switch {
	case t.LastColumn == maxColumns:
		return pgerror.New(pgerror.TooManyColumns, "tables can have at most %d columns", maxColumns)
	case t.Column(column.Name) != nil:
		return pgerror.New(pgerror.DuplicateColumn, `column "%s" specified more than once`, column.Name)
	case !t.IsView() && t.MembersOf == nil && slices.Contains(systemColumns, column.Name):
		return systemColumnName(column.Name)
	}
	if err := checkColumnType(&column); err != nil {
		return err
	}
	t.LastColumn++
	column.ID = t.LastColumn
	t.Columns = append(t.Columns, column)
	return nil
}

func systemColumnName(name string) error {
	return pgerror.New(pgerror.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
}

func checkColumnType(column *catalog.Column) error {
	if column.Type.Category == types.CategoryPseudo || column.Type == types.Unknown {
		return pgerror.New(pgerror.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Name, column.Type)
	} else if row := catalog.RecordIn(column.Type); row != nil && !catalog.IsUserType(row) {
		return pgerror.Unsupported("a column of a system relation's row type")
	}
	return nil
}

// collate gives a column the collation of a clause, or the default one if that is nil.
func collate(column *catalog.Column, clause *pg_query.CollateClause) (err error) {
	if column.Collation = ""; clause != nil {
		column.Collation, err = bind.Collation(clause.Collname, column.Type, clause.Location)
	}
	return err
}
