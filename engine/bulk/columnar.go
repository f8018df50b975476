package bulk

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"

	"pimento/catalog"
	"pimento/catalog/source/columnar"
	"pimento/catalog/source/files"
	"pimento/engine/parallel"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// spool copies a stream to a file without a name, because a columnar file is read from its end.
func spool(dir string, input io.Reader) (_ *os.File, size int64, err error) {
	file, err := os.CreateTemp(dir, "copy-*")
	if err != nil {
		return nil, 0, fileError(err, "could not create a temporary file")
	}
	out := copyFileWriter{bufio.NewWriterSize(file, copyFileBufferBytes), file}
	if err = copyWriteError(os.Remove(file.Name())); err == nil {
		if size, err = io.Copy(out, input); err == nil {
			err = copyWriteError(out.buffer.Flush())
		}
	}
	if err != nil {
		_ = file.Close() // nothing of it is wanted
	}
	return file, size, err
}

// columnarLoad is what the workers that load one columnar file share.
type columnarLoad struct {
	*Load
	file  *columnar.File
	input io.ReaderAt
	// wanted are the file's columns that are read.
	wanted []int
	// nextPart is the first that is not claimed, and rowsBefore counts the rows before it.
	nextPart   int
	rowsBefore int64
}

// loadColumnar passes the checked rows of a Parquet or Vortex file to insert.
func (l *Load) loadColumnar(input io.Reader, insert func(*vector.Batch) error) (err error) {
	file, size := seekable(input)
	if file != nil {
		defer l.progress.Bytes.Add(size)
	} else if file, size, err = spool(l.SpillDir, l.progress.Reader(copyInput{l.Env.Context, input})); err != nil {
		return err
	} else {
		defer func() { _ = file.Close() }() // it is deleted
	}
	c := &columnarLoad{Load: l, input: file}
	if c.file, err = l.Options.Columnar.Open(file, size); err != nil {
		return err
	} else if err := c.bindColumns(); err != nil {
		return err
	}
	workers := l.Workers
	if slices.ContainsFunc(l.row, (*expr.Expr).NeedsRowOrder) {
		workers = 1
	}
	return parallel.Produce(l.Env.Context, workers, func() parallel.Producer {
		w := &columnarWorker{columnarLoad: c}
		w.finisher = l.newFinisher(w)
		return w
	}, insert)
}

// seekable returns the input if it is a regular file.
func seekable(input io.Reader) (_ *os.File, size int64) {
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, info.Size()
		}
	}
	return nil, 0
}

// matchColumns returns the file's column for each copied one, or -1 for its default.
func (c *columnarLoad) matchColumns() (from []int, err error) {
	names := c.file.Names()
	var copied []string
	for _, column := range c.Columns {
		copied = append(copied, column.Name)
	}
	for _, name := range copied {
		at := files.FindColumn(names, name)
		if at >= 0 && names[at] != name && slices.Contains(copied, names[at]) {
			at = -1
		}
		from = append(from, at)
	}
	if !slices.ContainsFunc(from, func(at int) bool { return at >= 0 }) {
		if len(names) != len(from) {
			return nil, pgerror.New(pgerror.BadCopyFileFormat, "the file has %d columns, but COPY expects %d", len(names), len(from)).
				WithDetail("No names match, so columns are matched by position.")
		}
		for i := range from {
			from[i] = i
		}
		return from, nil
	}
	if missing := slices.Index(from, -1); c.hasColumnList && missing >= 0 {
		return nil, pgerror.New(pgerror.BadCopyFileFormat, `the file has no column "%s"`, copied[missing])
	}
	for at, name := range names {
		isGenerated := func(column catalog.Column) bool { return column.Name == name && column.Generated != nil }
		if !c.hasColumnList && !slices.Contains(from, at) && !slices.ContainsFunc(c.table.Columns, isGenerated) {
			return nil, pgerror.New(pgerror.UndefinedColumn, `the file's column "%s" matches no column of relation "%s"`, name, c.table.Name).
				WithHint("List the columns to load, and the file's others are left out.")
		}
	}
	return from, nil
}

// bindColumns says how the table's rows are made of this file's.
func (c *columnarLoad) bindColumns() error {
	from, err := c.matchColumns()
	if err != nil {
		return err
	}
	c.parsed = nil
	for i, at := range from {
		target := &c.table.Columns[c.Positions[i]]
		if c.row[c.Positions[i]] = target.DefaultOrNull(); at < 0 {
			continue
		}
		value, has := expr.Null(target.Type), c.file.Columns[at]
		if !has.Untyped {
			value = expr.Column(expr.ColumnID(1+i), has.Type)
			c.wanted, c.parsed = append(c.wanted, at), append(c.parsed, value.Column)
			// Strings are also read as any type's text, which is how the types that the formats lack are written.
			if has.Type != types.Text && has.Type != types.Text.Array {
				if _, err := bind.Assigned(c.Env, value, target); err != nil {
					e := *pgerror.From(err)
					e.Hint = "Load it into a table with the file's types, and cast from there."
					return &e
				}
			}
			if value, err = bind.Convert(c.Env, value, target.Type, target.Mod); err != nil {
				return columnar.InColumn(target.Name, err)
			}
		}
		c.row[c.Positions[i]] = catalog.InDomain(value, target.Domain)
	}
	return nil
}

// columnarWorker reads a file's parts.
type columnarWorker struct {
	*columnarLoad
	finisher *rowFinisher
	part     int
	// first is the number of rows before the current batch.
	first int64
}

func (w *columnarWorker) Claim() (bool, error) {
	if w.part, w.first = w.nextPart, w.rowsBefore; w.part == len(w.file.Parts) {
		return false, nil
	}
	w.nextPart, w.rowsBefore = w.part+1, w.first+w.file.Parts[w.part]
	return true, nil
}

func (w *columnarWorker) Make(emit func(*vector.Batch) error) error {
	return w.file.Read(w.Env.Context, w.input, w.part, w.wanted, nil, func(batch *vector.Batch) error {
		err := w.finisher.finish(batch, emit)
		w.first += int64(batch.Rows)
		return err
	})
}

func (w *columnarWorker) Line(row int) int64 { return w.first + int64(row) + 1 }

func (w *columnarWorker) RowError(err error, row int) error {
	e := *pgerror.From(err)
	return e.Within(fmt.Sprintf("COPY %s, line %d", w.table.Name, w.Line(row)))
}
