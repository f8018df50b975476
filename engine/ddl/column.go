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

var (
	systemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}
	serialTypes   = []string{"smallserial", "serial", "bigserial", "serial2", "serial4", "serial8"}
)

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
	column, err := declaredColumn(definition)
	if err != nil {
		return err
	}
	if err := t.constrainColumn(&column, definition.Constraints); err != nil {
		return err
	}
	return t.addColumn(column)
}

func declaredColumn(definition *pg_query.ColumnDef) (column catalog.Column, err error) {
	column.Name = definition.Colname
	typeName := names(definition.TypeName.Names)
	switch {
	case definition.CollClause != nil:
		return column, pgerror.Unsupported("COLLATE on a column").At(definition.CollClause.Location)
	case definition.Compression != "":
		return column, pgerror.Unsupported("COMPRESSION on a column").At(definition.Location)
	case len(definition.Fdwoptions) > 0:
		return column, pgerror.Unsupported("OPTIONS on a column").At(definition.Location)
	case definition.TypeName.Setof:
		return column, pgerror.New(pgerror.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, column.Name)
	case len(typeName) == 1 && slices.Contains(serialTypes, typeName[0]):
		return column, pgerror.Unsupported("a %s column", typeName[0]).At(definition.TypeName.Location)
	}
	column.Type, column.Mod, err = bind.TypeName(definition.TypeName)
	if err == nil && definition.StorageName != "" {
		err = checkStorage(definition.StorageName, column.Type)
	}
	return column, err
}

func (t *draft) constrainColumn(column *catalog.Column, nodes []*pg_query.Node) error {
	constraints, err := columnConstraints(column.Name, nodes)
	if err != nil {
		return err
	}
	var sawNullability, sawDefault bool
	for _, constraint := range constraints {
		switch constraint.Contype {
		case pg_query.ConstrType_CONSTR_NULL, pg_query.ConstrType_CONSTR_NOTNULL:
			notNull := constraint.Contype == pg_query.ConstrType_CONSTR_NOTNULL
			if sawNullability && notNull != column.NotNull {
				return pgerror.New(pgerror.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`,
					column.Name, t.Name).At(constraint.Location)
			}
			column.NotNull, sawNullability = notNull, true
		case pg_query.ConstrType_CONSTR_DEFAULT:
			if sawDefault {
				return pgerror.New(pgerror.SyntaxError, `multiple default values specified for column "%s" of table "%s"`,
					column.Name, t.Name).At(constraint.Location)
			}
			sawDefault = true
			column.Default, err = bind.Default(t.Env, constraint.RawExpr, column)
		default:
			err = t.addConstraint(constraint)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addColumn gives a column its ID and appends it.
func (t *draft) addColumn(column catalog.Column) error {
	switch {
	case t.LastColumn == maxColumns:
		return pgerror.New(pgerror.TooManyColumns, "tables can have at most %d columns", maxColumns)
	case t.Column(column.Name) != nil:
		return pgerror.New(pgerror.DuplicateColumn, `column "%s" specified more than once`, column.Name)
	case slices.Contains(systemColumns, column.Name):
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
	}
	return nil
}
