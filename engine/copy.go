package engine

import (
	"bufio"
	"io"
	"os"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/activity"
	"pimento/engine/copyformat"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func (x *execution) copy(statement *pg_query.CopyStmt, merge parse.MergeClauses) (tag string, err error) {
	var rows int64
	switch {
	case isBackup(statement):
		err = x.copyBackup(statement)
	case statement.Filename != "" && !x.actor().Superuser:
		err = errServerFile(statement.IsFrom, statement.IsProgram)
	case statement.Relation != nil && x.view().Sequence(bind.TableName(statement.Relation)) != nil:
		direction := "from"
		if statement.IsFrom {
			direction = "to"
		}
		err = pgerror.New(pgerror.WrongObjectType, `cannot copy %s sequence "%s"`, direction, statement.Relation.Relname)
	case statement.IsProgram:
		err = pgerror.Unsupported("COPY with PROGRAM").WithHint(`Use psql's \copy, which runs the program on the client.`)
	case statement.IsFrom:
		rows, err = x.copyFrom(statement)
	default:
		rows, err = x.copyTo(statement, merge)
	}
	return countTag("COPY", rows), err
}

// copyColumns is the columns that a COPY can name.
type copyColumns struct {
	all []copyformat.Column
	// table is nil for a query's columns.
	table *catalog.Table
}

func tableCopyColumns(table *catalog.Table) copyColumns {
	columns := copyColumns{table: table}
	for _, c := range table.Columns {
		columns.all = append(columns.all, copyformat.Column{Name: c.Name, Type: c.Type, Mod: c.Mod, HasDefault: !c.DefaultOrNull().IsNullConst() || c.Default != nil})
	}
	return columns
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

// copyLayout is how the data of one COPY is laid out.
type copyLayout struct {
	options *copyformat.Options
	columns []copyformat.Column
	// positions gives each column's place in the table or query.
	positions []int
}

func (x *execution) newCopyLayout(statement *pg_query.CopyStmt, available copyColumns) (layout copyLayout, err error) {
	if layout.options, err = copyformat.ParseOptions(statement.Options, statement.IsFrom); err != nil {
		return layout, err
	}
	if err := layout.options.AssumeEncoding(x.ClientEncoding()); err != nil {
		return layout, err
	}
	var names []string
	for _, name := range statement.Attlist {
		names = append(names, name.GetString_().GetSval())
	}
	if layout.positions, err = available.positions(names); err != nil {
		return layout, err
	}
	for i := 0; names == nil && i < len(available.all); i++ {
		if !available.isGenerated(i) {
			layout.positions = append(layout.positions, i)
		}
	}
	for _, position := range layout.positions {
		layout.columns = append(layout.columns, available.all[position])
	}
	return layout, layout.options.CheckColumns(layout.columns, func(names []string) error {
		_, err := available.positions(names)
		return err
	})
}

func (l copyLayout) isBinary() bool { return l.options.Format == copyformat.Binary }

func (x *execution) copyTo(statement *pg_query.CopyStmt, merge parse.MergeClauses) (rows int64, err error) {
	source, layout, err := x.planCopyTo(statement, merge)
	if err != nil {
		return 0, err
	}
	progress := &activity.Copy{IsFile: statement.Filename != ""}
	if statement.Query == nil && len(source.Reads) > 0 {
		progress.Table = source.Reads[0].OID
	}
	defer x.backend.ShowCopy(progress)()
	var out io.WriteCloser
	if statement.Filename == "" {
		out, err = x.client.CopyOut(layout.isBinary(), len(layout.columns))
	} else {
		var file *os.File
		if file, err = createCopyFile(statement.Filename); err == nil {
			defer func() { _ = file.Close() }() // matters only if the COPY has failed
			out = copyFileWriter{bufio.NewWriterSize(file, copyFileBufferBytes), file}
		}
	}
	if err != nil {
		return 0, err
	}
	writer, err := x.newRowWriter(layout, progress.Writer(out), x.execContext(source.view).Workers)
	if err != nil {
		return 0, err
	}
	if _, err := x.execute(source, func(batch *vector.Batch) error {
		rows += int64(batch.Rows)
		defer progress.Rows.Store(rows)
		return writer.WriteRows(batch)
	}); err != nil {
		return 0, err
	}
	if err := writer.Finish(); err != nil {
		return 0, err
	}
	return rows, out.Close()
}

// rowWriter encodes the rows of a COPY TO.
type rowWriter interface {
	WriteRows(*vector.Batch) error
	Finish() error
}

func (x *execution) newRowWriter(layout copyLayout, out io.Writer, workers int) (rowWriter, error) {
	if layout.options.Columnar != nil {
		return newColumnarWriter(x.env, layout, out)
	}
	writer := copyformat.NewWriter(x.env, layout.options, layout.columns, out, workers)
	return writer, writer.Start()
}

func (x *execution) planCopyTo(statement *pg_query.CopyStmt, merge parse.MergeClauses) (source runnable, layout copyLayout, err error) {
	if statement.Query == nil {
		table, err := x.view().Table(bind.TableName(statement.Relation))
		if err == nil && table.View != nil {
			err = pgerror.New(pgerror.WrongObjectType, `cannot copy from %s "%s"`, table.Kind(), table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
		} else if err == nil && table.IsPartitioned() {
			err = pgerror.New(pgerror.WrongObjectType, `cannot copy from partitioned table "%s"`, table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
		} else if err == nil {
			layout, err = x.newCopyLayout(statement, tableCopyColumns(table))
		}
		if err == nil {
			source, err = x.plan(&query{node: selectColumns(statement.Relation, layout.columns)})
		}
		return source, layout, err
	}
	if statement.Query.GetSelectStmt().GetIntoClause() != nil {
		return source, layout, pgerror.Unsupported("COPY (SELECT INTO)")
	}
	if source, err = x.plan(&query{node: statement.Query, merge: merge}); err != nil {
		return source, layout, err
	}
	if !source.ReturnsRows {
		return source, layout, pgerror.New(pgerror.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	var available copyColumns
	for _, field := range source.Fields {
		available.all = append(available.all, copyformat.Column{Name: field.Name, Type: field.Type, Mod: field.Mod})
	}
	layout, err = x.newCopyLayout(statement, available)
	return source, layout, err
}

// selectColumns returns the query that COPY table TO stands for.
func selectColumns(table *pg_query.RangeVar, columns []copyformat.Column) *pg_query.Node {
	const nowhere = -1
	query := &pg_query.SelectStmt{
		FromClause:  []*pg_query.Node{{Node: &pg_query.Node_RangeVar{RangeVar: table}}},
		LimitOption: pg_query.LimitOption_LIMIT_OPTION_DEFAULT,
		Op:          pg_query.SetOperation_SETOP_NONE,
	}
	for _, column := range columns {
		ref := pg_query.MakeColumnRefNode([]*pg_query.Node{pg_query.MakeStrNode(column.Name)}, nowhere)
		query.TargetList = append(query.TargetList, pg_query.MakeResTargetNodeWithVal(ref, nowhere))
	}
	return &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: query}}
}
