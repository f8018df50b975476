package parquet

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"

	"pimento/catalog/source"
	"pimento/catalog/source/columnar"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const (
	// readAheadBytes is shared by the columns of a row group, of which each gets at least minReadBytes.
	readAheadBytes, minReadBytes = 8 << 20, 64 << 10
	// maxNestedBatchBytes ends a batch early.
	maxNestedBatchBytes = 16 << 20
)

func errShort() error { return corrupt("a column has fewer rows than its row group") }

// input remembers a failure to read, which arrow-go's errors do not tell from damage.
type input struct {
	io.ReaderAt
	err error
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.ReaderAt.ReadAt(p, offset)
	if err != io.EOF {
		in.err = cmp.Or(in.err, err)
	}
	return n, err
}

// groupReader reads some columns of a row group. Each has either a leaf or an assembler.
type groupReader struct {
	*footer
	group      *file.RowGroupReader
	leaves     []*leaf
	assemblers []*assembler
	hasNested  bool
	batch      vector.Batch
}

// Read implements columnar.Reader.
func (f *footer) Read(ctx context.Context, r io.ReaderAt, part int, columns []int, _ []source.Filter, emit func(*vector.Batch) error) error {
	in, g := &input{ReaderAt: r}, &groupReader{footer: f}
	if err := g.open(in, part, columns); err != nil {
		return cmp.Or(in.err, err)
	}
	for left := f.meta.RowGroups[part].NumRows; left > 0; left -= int64(g.batch.Rows) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err := g.next(int(min(left, vector.BatchRows))); err != nil {
			return cmp.Or(in.err, err)
		} else if err := emit(&g.batch); err != nil {
			return err
		}
	}
	return nil
}

func (g *groupReader) open(r io.ReaderAt, part int, columns []int) (err error) {
	defer catch(&err)
	leaves := 1
	for _, column := range columns {
		leaves += g.columns[column].end - g.columns[column].leaf
	}
	properties := parquet.NewReaderProperties(nil)
	properties.BufferedStreamEnabled, properties.BufferSize = true, int64(max(readAheadBytes/leaves, minReadBytes))
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = maxPageBytes, maxPageBytes
	reader, err := file.NewParquetReader(io.NewSectionReader(r, 0, g.size), file.WithMetadata(g.meta), file.WithReadProps(properties))
	if err != nil {
		return err
	}
	g.group = reader.RowGroup(part)
	g.leaves, g.assemblers = make([]*leaf, len(columns)), make([]*assembler, len(columns))
	for i, column := range columns {
		root := g.columns[column]
		g.batch.Columns = append(g.batch.Columns, new(vector.Vector))
		if root.shape == scalarShape {
			g.leaves[i], err = g.openLeaf(root)
		} else {
			g.assemblers[i], g.hasNested = &assembler{root: root, t: root.described().Type, json: columnar.NewJSON()}, true
			err = g.openCursors(g.assemblers[i], root)
		}
		if err != nil {
			return columnar.InColumn(root.name, err)
		}
	}
	return nil
}

func (g *groupReader) openLeaf(n *node) (*leaf, error) {
	chunk, err := g.group.MetaData().ColumnChunk(n.leaf)
	if err != nil {
		return nil, corrupt("%v", err)
	} else if _, err := compress.GetCodec(chunk.Compression()); err != nil {
		return nil, pgerror.Unsupported("the Parquet codec %s", chunk.Compression())
	} else if size := chunk.TotalCompressedSize(); size <= 0 || size > g.size {
		return nil, corrupt("a column chunk is not inside the file")
	}
	l := &leaf{node: n}
	l.plain.kind, l.plain.width = layout(g.meta.Schema.Column(n.leaf))
	if l.pages, err = g.group.GetColumnPageReader(n.leaf); err != nil {
		return nil, corrupt("%v", err)
	}
	return l, nil
}

func (g *groupReader) openCursors(a *assembler, n *node) error {
	for _, child := range n.children {
		if err := g.openCursors(a, child); err != nil {
			return err
		}
	}
	if n.shape != scalarShape {
		return nil
	}
	l, err := g.openLeaf(n)
	if err == nil {
		l.isNested, a.cursors = true, append(a.cursors, &cursor{leaf: l})
	}
	return err
}

// next reads at least one row and at most n. A batch ends with any column's page, so that strings need no copy.
func (g *groupReader) next(n int) (err error) {
	defer catch(&err)
	for i, l := range g.leaves {
		if l == nil {
			g.batch.Columns[i].Reset(g.assemblers[i].t.Kind)
		} else if available, err := l.available(); available == 0 {
			return columnar.InColumn(l.name, cmp.Or(err, errShort()))
		} else {
			n = min(n, available)
		}
	}
	if g.hasNested {
		if n, err = g.assemble(n); err != nil {
			return err
		}
	}
	for i, l := range g.leaves {
		if l == nil {
			continue
		} else if err := l.read(n, g.batch.Columns[i]); err != nil {
			return columnar.InColumn(l.name, err)
		}
	}
	g.batch.Rows = n
	return nil
}

func (g *groupReader) assemble(n int) (rows int, err error) {
	for size := 0; rows < n && size < maxNestedBatchBytes; rows++ {
		for i, a := range g.assemblers {
			if a == nil {
				continue
			} else if err := a.push(g.batch.Columns[i]); err != nil {
				return 0, columnar.InColumn(a.root.name, err)
			}
			size += len(g.batch.Columns[i].Bytes(rows))
		}
	}
	return rows, nil
}
