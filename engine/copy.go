package engine

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/bulk"
	"pimento/engine/copyformat"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/planner/bind"
	"pimento/planner/plan"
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

func (x *execution) bulk() bulk.Context {
	return bulk.Context{Env: x.env, Client: x.client, Encoding: x.ClientEncoding(), Backend: x.backend,
		DataDir: x.engine.dataDir, SpillDir: x.engine.spillDir, Workers: x.workers()}
}

func (x *execution) copyFrom(statement *pg_query.CopyStmt) (rows int64, err error) {
	table, err := x.tableToLoad("COPY FROM", statement.Relation)
	if err != nil {
		return 0, err
	}
	load, err := x.bulk().NewLoad(statement, table)
	if err != nil {
		return 0, err
	}
	need := plan.Need{Table: table, Privilege: catalog.Insert}
	for _, position := range load.Positions {
		need.Columns = append(need.Columns, table.Columns[position].ID)
	}
	if err := x.authorize(&[]plan.Need{need}); err != nil {
		return 0, err
	}
	return load.Run(bulk.Target{NewChecker: x.newRowChecker, Open: func(count *int64) (bulk.Writer, error) {
		if table.IsRemoteTarget() {
			return x.openRemoteLoad(table, load.Layout, count)
		}
		return x.openLoad(table, count)
	}})
}

func (x *execution) copyTo(statement *pg_query.CopyStmt, merge parse.MergeClauses) (rows int64, err error) {
	source, layout, err := x.planCopyTo(statement, merge)
	if err != nil {
		return 0, err
	}
	var table catalog.OID
	if statement.Query == nil && len(source.Reads) > 0 {
		table = source.Reads[0].OID
	}
	return x.bulk().Unload(layout, statement.Filename, table, func(emit func(*vector.Batch) error) error {
		_, err := x.execute(source, emit)
		return err
	})
}

func (x *execution) planCopyTo(statement *pg_query.CopyStmt, merge parse.MergeClauses) (source runnable, layout bulk.Layout, err error) {
	if statement.Query == nil {
		table, err := x.view().Table(bind.TableName(statement.Relation))
		if err == nil && table.View != nil {
			err = pgerror.New(pgerror.WrongObjectType, `cannot copy from %s "%s"`, table.Kind(), table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
		} else if err == nil && table.IsPartitioned() {
			err = pgerror.New(pgerror.WrongObjectType, `cannot copy from partitioned table "%s"`, table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
		} else if err == nil {
			layout, err = x.bulk().TableLayout(statement, table)
		}
		if err == nil {
			source, err = x.plan(&query{node: selectColumns(statement.Relation, layout.Columns)})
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
	layout, err = x.bulk().QueryLayout(statement, source.Fields)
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

func errServerFile(isFrom, isProgram bool) error {
	what := "COPY to a file"
	if isProgram {
		what = "COPY to or from an external program"
	} else if isFrom {
		what = "COPY from a file"
	}
	return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to %s", what).
		WithDetail("Only roles with the SUPERUSER attribute may %s.", what).
		WithHint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
}

// openLoad starts COPY's inserts. The caller counts the rows, and the writer takes those that triggers skip off the count.
func (x *execution) openLoad(table *catalog.Table, count *int64) (exec.Writer, error) {
	if !table.HasTriggers() {
		return x.openLoadWriter(table)
	}
	checker := x.keys()
	checker.Hold()
	w, err := checker.Triggers().Open(exec.Target{Table: table, Operations: catalog.OnInsert})
	return &triggeredLoad{w, checker, count}, err
}

type triggeredLoad struct {
	exec.Triggered
	checker *keys.Checker
	count   *int64
}

func (l *triggeredLoad) Insert(rows *vector.Batch) error {
	made, _, err := l.Apply(exec.Changes{Actions: slices.Repeat([]plan.Action{plan.Insert}, rows.Rows), RowIDs: make([]int64, rows.Rows), New: rows})
	*l.count -= int64(rows.Rows - len(made))
	return err
}

func (l *triggeredLoad) Finish() error {
	if err := l.Triggered.Finish(); err != nil {
		return err
	}
	return l.checker.Resume()
}
