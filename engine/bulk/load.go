package bulk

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
	"pimento/engine/parallel"
	"pimento/engine/rowcheck"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Load is one COPY FROM, and what its workers share.
type Load struct {
	Context
	Layout
	filename string
	table    *catalog.Table
	splitter *copyformat.Splitter
	keyLines *keyLines
	progress *activity.Copy
	target   Target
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

// Target is where a load's rows go.
type Target struct {
	// Open is called once the input has been found. The load counts the rows that it inserts, and the writer takes
	// those that triggers skip off the count.
	Open       func(count *int64) (Writer, error)
	NewChecker func(*catalog.Table) (rowcheck.Interface, error)
}

// Writer is the part of an exec.Writer that a load needs.
type Writer interface {
	Insert(rows *vector.Batch) error
	Finish() error
}

// NewLoad binds a COPY FROM to its table. It reads no input.
func (c Context) NewLoad(statement *pg_query.CopyStmt, table *catalog.Table) (l *Load, err error) {
	l = &Load{Context: c, table: table, filename: statement.Filename, hasColumnList: len(statement.Attlist) > 0}
	if statement.WhereClause != nil {
		if l.where, err = bind.CopyFilter(c.Env, statement.WhereClause, table); err != nil {
			return nil, err
		}
	}
	if l.Layout, err = c.TableLayout(statement, table); err != nil {
		return nil, err
	}
	for _, column := range l.table.Columns {
		l.row = append(l.row, column.DefaultOrNull())
	}
	var markers []expr.ColumnID
	for i, position := range l.Positions {
		value := expr.Column(expr.ColumnID(1+i), l.Columns[i].Type)
		l.parsed = append(l.parsed, value.Column)
		value = catalog.InDomain(value, l.table.Columns[position].Domain)
		if l.Options.HasDefaultMarker {
			markers = append(markers, expr.ColumnID(1+i+len(l.Columns)))
			value = expr.Case(expr.Column(markers[i], types.Bool), l.row[position], value)
		}
		l.row[position] = value
	}
	l.parsed = append(l.parsed, markers...)
	return l, nil
}

// Run loads all of the input, and returns the number of rows.
func (l *Load) Run(target Target) (rows int64, err error) {
	l.target, l.progress = target, &activity.Copy{Table: l.table.OID, IsFrom: true, IsFile: l.filename != ""}
	if scheme, location, isURL := strings.Cut(l.filename, "://"); isURL && files.FindStore(scheme) != nil {
		return l.fromStore(scheme, location)
	} else if l.filename != "" {
		sources, err := findCopyFiles(l.DataDir, l.filename)
		if err != nil {
			return 0, err
		}
		defer sources.close()
		l.progress.TotalBytes = sources.size
		return l.from(sources.each)
	}
	input, err := l.Client.CopyIn(l.isBinary(), len(l.Columns))
	if err != nil {
		return 0, err
	}
	input = copyInput{l.Env.Context, input}
	if rows, err = l.from(func(read func(io.Reader) error) error { return read(input) }); err == nil {
		// After an end-of-data marker the client may still fail the copy.
		_, err = io.Copy(io.Discard, input)
	}
	return rows, err
}

// from loads each input that eachInput passes on.
func (l *Load) from(eachInput func(read func(io.Reader) error) error) (rows int64, err error) {
	writer, err := l.target.Open(&rows)
	if err != nil {
		return 0, err
	}
	defer l.Backend.ShowCopy(l.progress)()
	if l.table.HasTriggers() { // they use the session between rows
		l.Workers = 1
	}
	l.keyLines = newKeyLines(l.table, l.SpillDir)
	defer l.keyLines.close()
	insert := func(batch *vector.Batch) error {
		rows += int64(batch.Rows)
		err := writer.Insert(batch)
		l.progress.Rows.Store(rows)
		return err
	}
	if err := eachInput(func(input io.Reader) error {
		if l.Options.Columnar != nil {
			return l.loadColumnar(input, insert)
		}
		if slices.ContainsFunc(l.row, (*expr.Expr).NeedsRowOrder) {
			l.lastTurn = make(chan struct{})
			close(l.lastTurn)
		}
		l.splitter = copyformat.NewSplitter(l.progress.Reader(copyInput{l.Env.Context, input}), l.Options, len(l.Columns))
		return parallel.Produce(l.Env.Context, l.Workers, l.newWorker, insert)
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

func (l *Load) newWorker() parallel.Producer {
	parser := copyformat.NewParser(l.Env, l.Options, l.table.Name, l.Columns)
	return &loadWorker{rowFinisher: l.newFinisher(parser), parser: parser}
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
