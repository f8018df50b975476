package bulk

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/copyformat"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
)

// copyColumns is the columns that a COPY can name.
type copyColumns struct {
	all []copyformat.Column
	// table is nil for a query's columns.
	table *catalog.Table
}

func (c copyColumns) isGenerated(position int) bool {
	return c.table != nil && c.table.Columns[position].Generated != nil
}

// positions resolves a list of names.
func (c copyColumns) positions(names []string) (positions []int, err error) {
	for _, name := range names {
		position := slices.IndexFunc(c.all, func(column copyformat.Column) bool { return column.Name == name })
		switch {
		case position < 0 && c.table == nil:
			return nil, pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, name)
		case position < 0:
			return nil, pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, c.table.Name)
		case c.isGenerated(position):
			return nil, pgerror.New(pgerror.InvalidColumnReference, `column "%s" is a generated column`, name).
				WithDetail("Generated columns cannot be used in COPY.")
		case slices.Contains(positions, position):
			return nil, pgerror.New(pgerror.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// Layout is how the data of one COPY is laid out.
type Layout struct {
	Options *copyformat.Options
	Columns []copyformat.Column
	// Positions gives each column's place in the table or query.
	Positions []int
}

// TableLayout reads the options and the column list of a COPY to or from a table.
func (c Context) TableLayout(statement *pg_query.CopyStmt, table *catalog.Table) (Layout, error) {
	available := copyColumns{table: table}
	for _, column := range table.Columns {
		available.all = append(available.all, copyformat.Column{Name: column.Name, Type: column.Type, Mod: column.Mod,
			HasDefault: !column.DefaultOrNull().IsNullConst() || column.Default != nil})
	}
	return c.newLayout(statement, available)
}

// QueryLayout is TableLayout for the result of a query.
func (c Context) QueryLayout(statement *pg_query.CopyStmt, fields []plan.Field) (Layout, error) {
	var available copyColumns
	for _, field := range fields {
		available.all = append(available.all, copyformat.Column{Name: field.Name, Type: field.Type, Mod: field.Mod})
	}
	return c.newLayout(statement, available)
}

func (c Context) newLayout(statement *pg_query.CopyStmt, available copyColumns) (layout Layout, err error) {
	if layout.Options, err = copyformat.ParseOptions(statement.Options, statement.IsFrom); err != nil {
		return layout, err
	}
	if err := layout.Options.AssumeEncoding(c.Encoding); err != nil {
		return layout, err
	}
	var names []string
	for _, name := range statement.Attlist {
		names = append(names, name.GetString_().GetSval())
	}
	if layout.Positions, err = available.positions(names); err != nil {
		return layout, err
	}
	for i := 0; names == nil && i < len(available.all); i++ {
		if !available.isGenerated(i) {
			layout.Positions = append(layout.Positions, i)
		}
	}
	for _, position := range layout.Positions {
		layout.Columns = append(layout.Columns, available.all[position])
	}
	return layout, layout.Options.CheckColumns(layout.Columns, func(names []string) error {
		_, err := available.positions(names)
		return err
	})
}

func (l Layout) isBinary() bool { return l.Options.Format == copyformat.Binary }
