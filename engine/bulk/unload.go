package bulk

import (
	"bufio"
	"io"
	"os"
	"slices"

	"pimento/catalog"
	"pimento/catalog/source/columnar"
	"pimento/engine/activity"
	"pimento/engine/copyformat"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Unload writes the rows that run emits to a file or, if filename is empty, to the client. table is 0 for a query's rows.
func (c Context) Unload(layout Layout, filename string, table catalog.OID, run func(emit func(*vector.Batch) error) error) (rows int64, err error) {
	progress := &activity.Copy{Table: table, IsFile: filename != ""}
	defer c.Backend.ShowCopy(progress)()
	var out io.WriteCloser
	if filename == "" {
		out, err = c.Client.CopyOut(layout.isBinary(), len(layout.Columns))
	} else {
		var file *os.File
		if file, err = createCopyFile(filename); err == nil {
			defer func() { _ = file.Close() }() // matters only if the COPY has failed
			out = copyFileWriter{bufio.NewWriterSize(file, copyFileBufferBytes), file}
		}
	}
	if err != nil {
		return 0, err
	}
	writer, err := c.newRowWriter(layout, progress.Writer(out))
	if err != nil {
		return 0, err
	}
	if err := run(func(batch *vector.Batch) error {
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

func (c Context) newRowWriter(layout Layout, out io.Writer) (rowWriter, error) {
	if layout.Options.Columnar != nil {
		return newColumnarWriter(c.Env, layout, out)
	}
	writer := copyformat.NewWriter(c.Env, layout.Options, layout.Columns, out, c.Workers)
	return writer, writer.Start()
}

// copyMessageBytes is the most of a columnar file that goes in one CopyData message.
const copyMessageBytes = 64 << 10

// columnarWriter is a rowWriter.
type columnarWriter struct {
	*columnar.Writer
	out *bufio.Writer
}

func newColumnarWriter(env *types.Env, layout Layout, out io.Writer) (_ rowWriter, err error) {
	fields := make([]types.Field, len(layout.Columns))
	for i, column := range layout.Columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type, Mod: column.Mod}
	}
	w := columnarWriter{out: bufio.NewWriterSize(pieceWriter{out}, copyMessageBytes)}
	w.Writer, err = layout.Options.Columnar.NewWriter(env, w.out, fields)
	return w, err
}

func (w columnarWriter) Finish() error {
	if err := w.Writer.Finish(); err != nil {
		return err
	}
	return w.out.Flush()
}

type pieceWriter struct{ out io.Writer }

func (w pieceWriter) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, copyMessageBytes) {
		if _, err := w.out.Write(piece); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}
