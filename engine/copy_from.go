package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/source/files"
	"pimento/engine/activity"
	"pimento/engine/copyformat"
	"pimento/engine/exec"
	"pimento/engine/parallel"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// load is what the workers of one COPY FROM share.
type load struct {
	copyLayout
	env        *types.Env
	table      *catalog.Table
	splitter   *copyformat.Splitter
	keyLines   *keyLines
	progress   *activity.Copy
	newChecker func(*catalog.Table) (rowChecker, error)
	// parsed names the vectors of a Parser's batches, and row makes each of the
	// table's columns from them.
	parsed []expr.ColumnID
	row    []*expr.Expr
	// where is nil, or reads the table's columns.
	where         *expr.Expr
	hasColumnList bool
	// lastTurn is nil unless defaults must be drawn in the order of the rows. It
	// is closed when the block claimed last has drawn its own.
	lastTurn chan struct{}
}

func (x *execution) copyFrom(statement *pg_query.CopyStmt) (rows int64, err error) {
	l, err := x.newLoad(statement)
	if err != nil {
		return 0, err
	}
	l.progress = &activity.Copy{Table: l.table.OID, IsFrom: true, IsFile: statement.Filename != ""}
	if scheme, location, isURL := strings.Cut(statement.Filename, "://"); isURL && files.FindStore(scheme) != nil {
		return x.copyFromStore(l, scheme, location)
	} else if statement.Filename != "" {
		sources, err := x.engine.findCopyFiles(statement.Filename)
		if err != nil {
			return 0, err
		}
		defer sources.close()
		l.progress.TotalBytes = sources.size
		return x.runLoad(l, sources.each)
	}
	input, err := x.client.CopyIn(l.isBinary(), len(l.columns))
	if err != nil {
		return 0, err
	}
	input = copyInput{x.env.Context, input}
	if rows, err = x.runLoad(l, func(read func(io.Reader) error) error { return read(input) }); err == nil {
		// After an end-of-data marker the client may still fail the copy.
		_, err = io.Copy(io.Discard, input)
	}
	return rows, err
}

func (x *execution) newLoad(statement *pg_query.CopyStmt) (l *load, err error) {
	l = &load{env: x.env, newChecker: x.newRowChecker, hasColumnList: len(statement.Attlist) > 0}
	if l.table, err = x.tableToLoad("COPY FROM", statement.Relation); err != nil {
		return nil, err
	}
	if statement.WhereClause != nil {
		if l.where, err = bind.CopyFilter(x.env, statement.WhereClause, l.table); err != nil {
			return nil, err
		}
	}
	if l.copyLayout, err = x.newCopyLayout(statement, tableCopyColumns(l.table)); err != nil {
		return nil, err
	}
	need := plan.Need{Table: l.table, Privilege: catalog.Insert}
	for _, position := range l.positions {
		need.Columns = append(need.Columns, l.table.Columns[position].ID)
	}
	if err := x.authorize(&[]plan.Need{need}); err != nil {
		return nil, err
	}
	for _, column := range l.table.Columns {
		l.row = append(l.row, column.DefaultOrNull())
	}
	var markers []expr.ColumnID
	for i, position := range l.positions {
		value := expr.Column(expr.ColumnID(1+i), l.columns[i].Type)
		l.parsed = append(l.parsed, value.Column)
		value = catalog.InDomain(value, l.table.Columns[position].Domain)
		if l.options.HasDefaultMarker {
			markers = append(markers, expr.ColumnID(1+i+len(l.columns)))
			value = expr.Case(expr.Column(markers[i], types.Bool), l.row[position], value)
		}
		l.row[position] = value
	}
	l.parsed = append(l.parsed, markers...)
	return l, nil
}

// loadWriter is the part of an exec.Writer that a load needs.
type loadWriter interface {
	Insert(rows *vector.Batch) error
	Finish() error
}

// runLoad loads each input that eachInput passes on.
func (x *execution) runLoad(l *load, eachInput func(read func(io.Reader) error) error) (rows int64, err error) {
	var writer loadWriter
	if l.table.IsRemoteTarget() {
		writer, err = x.openRemoteLoad(l, &rows)
	} else {
		writer, err = x.openLoad(l.table, &rows)
	}
	if err != nil {
		return 0, err
	}
	defer x.backend.ShowCopy(l.progress)()
	ctx := x.execContext(x.view())
	if l.table.HasTriggers() { // they use the session between rows
		ctx.Workers = 1
	}
	l.keyLines = newKeyLines(l.table, ctx.SpillDir)
	defer l.keyLines.close()
	insert := func(batch *vector.Batch) error {
		rows += int64(batch.Rows)
		err := writer.Insert(batch)
		l.progress.Rows.Store(rows)
		return err
	}
	if err := eachInput(func(input io.Reader) error {
		if l.options.Columnar != nil {
			return l.loadColumnar(input, ctx.SpillDir, ctx.Workers, insert)
		}
		if slices.ContainsFunc(l.row, (*expr.Expr).NeedsRowOrder) {
			l.lastTurn = make(chan struct{})
			close(l.lastTurn)
		}
		l.splitter = copyformat.NewSplitter(l.progress.Reader(copyInput{l.env.Context, input}), l.options, len(l.columns))
		return parallel.Produce(ctx.Env.Context, ctx.Workers, l.newWorker, insert)
	}); err != nil {
		return 0, l.keyLines.locate(err)
	}
	return rows, l.keyLines.locate(writer.Finish())
}

// copyInput sees a cancellation between reads, however slowly a block fills.
type copyInput struct {
	ctx    context.Context
	reader io.Reader
}

func (in copyInput) Read(p []byte) (int, error) {
	if in.ctx.Err() != nil {
		return 0, context.Cause(in.ctx)
	}
	n, err := in.reader.Read(p)
	if _, isFile := errors.AsType[*fs.PathError](err); isFile {
		err = fileError(err, "could not read from COPY file")
	}
	return n, err
}

// loadWorker turns blocks of input into checked rows of the table.
type loadWorker struct {
	*rowFinisher
	block  copyformat.Block
	parser *copyformat.Parser
	// turn is the block's own, and priorTurn that of the block before it.
	priorTurn, turn chan struct{}
}

func (l *load) newWorker() parallel.Producer {
	parser := copyformat.NewParser(l.env, l.options, l.table.Name, l.columns)
	return &loadWorker{rowFinisher: l.newFinisher(parser), parser: parser}
}

// rowPlaces says where in the input the rows of the current batch are.
type rowPlaces interface {
	Line(row int) int64
	RowError(err error, row int) error
}

// rowFinisher is one worker's means to make checked rows of the table out of the input's.
type rowFinisher struct {
	*load
	places   rowPlaces
	values   *expr.List
	filter   *expr.Program
	checker  rowChecker
	keys     *keyNoter
	generate *expr.List
	matched  vector.Batch
}

func (l *load) newFinisher(places rowPlaces) *rowFinisher {
	w := &rowFinisher{load: l, places: places}
	w.keys = l.keyLines.newNoter(l.env)
	w.values = expr.CompileList(l.row, &expr.Scope{Env: l.env, Columns: l.parsed})
	tableScope := &expr.Scope{Env: l.env, Columns: l.table.ColumnIDs()}
	if l.where != nil {
		w.filter = expr.Compile(l.where, tableScope)
	}
	w.generate = exec.Regenerate(l.table, l.env)
	return w
}

func (w *loadWorker) Claim() (bool, error) {
	if w.lastTurn != nil {
		w.priorTurn, w.turn = w.lastTurn, make(chan struct{})
		w.lastTurn = w.turn
	}
	return w.splitter.Next(&w.block), nil
}

func (w *loadWorker) Make(emit func(*vector.Batch) error) error {
	finish := func(parsed *vector.Batch) error { return w.finish(parsed, emit) }
	if w.turn == nil {
		return w.parser.Parse(&w.block, finish)
	}
	defer close(w.turn)
	return w.parser.ParseAhead(&w.block, func() { <-w.priorTurn }, finish)
}

func (w *rowFinisher) finish(parsed *vector.Batch, emit func(*vector.Batch) error) error {
	rows, err := w.complete(parsed)
	if err != nil || rows.Rows == 0 {
		return err
	}
	return emit(rows)
}

// complete adds defaults, applies WHERE, computes generated columns, and checks the rows while their lines are known.
func (w *rowFinisher) complete(parsed *vector.Batch) (*vector.Batch, error) {
	rows, err := w.values.Eval(parsed)
	if err != nil {
		return nil, w.locate(err, w.row, w.parsed, parsed, vector.Identity(parsed.Rows))
	}
	kept := vector.Identity(rows.Rows)
	if w.filter != nil {
		if kept, err = w.filter.Select(rows); err != nil {
			return nil, w.locate(err, []*expr.Expr{w.where}, w.table.ColumnIDs(), rows, vector.Identity(rows.Rows))
		}
		w.progress.Excluded.Add(int64(rows.Rows - len(kept)))
		w.matched.Gather(rows, kept)
		rows = &w.matched
	}
	if rows.Rows == 0 || w.table.InterceptsRows() || w.table.IsRemoteTarget() { // the rest then follows the triggers, or is the source's
		return rows, nil
	}
	given := rows
	if rows, err = w.generate.Eval(given); err != nil {
		return nil, w.locate(err, generationsOf(w.table), w.table.ColumnIDs(), given, kept)
	}
	if w.checker == nil {
		if w.checker, err = w.newChecker(w.table); err != nil {
			return nil, err
		}
	}
	if bad, err := w.checker.Check(rows); err != nil {
		return nil, w.places.RowError(err, int(kept[bad]))
	}
	return rows, w.keys.note(rows, w.places, kept)
}

func generationsOf(table *catalog.Table) (list []*expr.Expr) {
	for _, column := range table.Columns {
		if column.Generated != nil {
			list = append(list, column.Generated)
		}
	}
	return list
}
