package parquet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"pimento/catalog/source/columnar"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func init() {
	columnar.Register("parquet", &columnar.Format{Open: open, Create: create}, ".parquet", ".parq", ".pq")
}

const (
	maxFooterBytes = 64 << 20
	maxDepth       = 100
	// maxPageBytes bounds a page, before and after it is decoded.
	maxPageBytes = 256 << 20
	// footerGrowth is about how much larger a footer is once it is parsed.
	footerGrowth = 8
)

func corrupt(format string, args ...any) error {
	return pgerror.New(pgerror.DataCorrupted, "invalid Parquet file: "+format, args...)
}

// catch turns a panic into an error. arrow-go panics on some damage, and the decoders here leave it to Go to check their bounds.
func catch(err *error) {
	if cause := recover(); cause == "invalid logical type" {
		*err = pgerror.Unsupported("a Parquet file that has a logical type newer than this release")
	} else if cause != nil {
		if _, isRuntime := cause.(runtime.Error); isRuntime {
			cause = "a length or an index is out of range"
		}
		*err = corrupt("%v", cause)
	}
}

// footer is a columnar.Reader.
type footer struct {
	meta    *metadata.FileMetaData
	size    int64
	columns []*node
}

func open(r io.ReaderAt, size int64) (_ *columnar.File, err error) {
	defer catch(&err)
	data, err := readFooter(r, size)
	if err != nil {
		return nil, err
	}
	f := &footer{size: size}
	if err = checkSchema(data); err == nil {
		f.meta, err = metadata.NewFileMetaData(data, nil)
	}
	if err != nil {
		return nil, corrupt("%v", err)
	} else if f.meta.IsSetEncryptionAlgorithm() {
		return nil, pgerror.Unsupported("an encrypted Parquet file")
	}
	f.meta.SetSourceFileSize(size)
	file := &columnar.File{Reader: f, FooterBytes: len(data) * footerGrowth}
	var textTypes columnar.TextTypes
	if value := f.meta.KeyValueMetadata().FindValue(columnar.TypesKey); value != nil {
		textTypes = columnar.ReadTextTypes([]byte(*value))
	}
	var tree treeBuilder
	for i := range f.meta.Schema.Root().NumFields() {
		n := tree.field(f.meta.Schema.Root().Field(i), levels{})
		if n.shape == scalarShape {
			n.scalar = textTypes.Restore(n.name, n.scalar)
		}
		column, err := columnar.NewColumn(n.name, n.described())
		if err != nil {
			return nil, err
		}
		f.columns, file.Columns = append(f.columns, n), append(file.Columns, column)
	}
	rows := cmp.Or(f.meta.NumRows, math.MaxInt64) // early versions of parquet-rs left it at 0
	for _, group := range f.meta.RowGroups {
		if rows -= group.NumRows; group.NumRows < 0 || rows < 0 || len(group.Columns) != tree.leaves {
			return nil, corrupt("a row group does not match the file")
		}
		for _, chunk := range group.Columns {
			if chunk.GetFilePath() != "" {
				return nil, pgerror.Unsupported("a Parquet file whose columns are in other files")
			} else if chunk.MetaData.NumValues < group.NumRows {
				return nil, errShort()
			}
		}
		file.Parts = append(file.Parts, group.NumRows)
	}
	if rows != 0 && f.meta.NumRows != 0 {
		return nil, corrupt("the row groups do not have the file's rows")
	}
	return file, nil
}

func readFooter(r io.ReaderAt, size int64) ([]byte, error) {
	tail := make([]byte, 8)
	if size < int64(len("PAR1")+len(tail)) {
		return nil, corrupt("it has only %d bytes", size)
	} else if n, err := r.ReadAt(tail, size-8); n < len(tail) {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	switch magic := string(tail[4:]); {
	case magic == "PARE":
		return nil, pgerror.Unsupported("an encrypted Parquet file")
	case magic != "PAR1":
		return nil, corrupt("it does not end in PAR1, so it is cut short or of another format")
	case length > size-8:
		return nil, corrupt("its footer is longer than the file")
	case length > maxFooterBytes:
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "the Parquet file's footer is larger than %d MB", maxFooterBytes>>20)
	}
	data := make([]byte, length)
	if n, err := r.ReadAt(data, size-8-length); n < len(data) {
		return nil, err
	}
	return data, nil
}

// checkSchema bounds a footer's tree of columns, which arrow-go builds by recursion and on trust.
func checkSchema(data []byte) error {
	const schemaField, childrenField = 2, 5
	ctx, in := context.Background(), thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}, &thrift.TConfiguration{})
	return readField(in, schemaField, thrift.LIST, func() error {
		_, count, err := in.ReadListBegin(ctx)
		var awaited []int32 // the children still to come, at each level
		for ; err == nil && count > 0; count-- {
			var children int32
			err = readField(in, childrenField, thrift.I32, func() (err error) { children, err = in.ReadI32(ctx); return err })
			for len(awaited) > 0 && awaited[len(awaited)-1] == 0 {
				awaited = awaited[:len(awaited)-1]
			}
			if len(awaited) > 0 {
				awaited[len(awaited)-1]--
			}
			if awaited = append(awaited, children); children < 0 || int(children) >= count || len(awaited) > maxDepth {
				return fmt.Errorf("its schema is damaged or more than %d levels deep", maxDepth)
			}
		}
		return err
	})
}

// readField reads a struct, and skips all but one field.
func readField(in thrift.TProtocol, wanted int16, wantedType thrift.TType, read func() error) error {
	ctx := context.Background()
	_, err := in.ReadStructBegin(ctx)
	for err == nil {
		var t thrift.TType
		var id int16
		switch _, t, id, err = in.ReadFieldBegin(ctx); {
		case err != nil:
		case t == thrift.STOP:
			return in.ReadStructEnd(ctx)
		case id == wanted && t == wantedType:
			err = read()
		default:
			err = in.Skip(ctx, t)
		}
	}
	return err
}

// Bounds implements columnar.Reader.
func (f *footer) Bounds(part, column int) (b columnar.Bounds) {
	n, group := f.columns[column], f.meta.RowGroups[part]
	if n.shape != scalarShape || n.scalar.Untyped {
		return b
	}
	stats, described := group.Columns[n.leaf].MetaData.Statistics, f.meta.Schema.Column(n.leaf)
	if stats == nil {
		return b
	} else if stats.NullCount != nil {
		b.Nulls, b.NoNulls, b.AllNull = *stats.NullCount, *stats.NullCount == 0, *stats.NullCount == group.NumRows
	}
	// Without a declared order, bounds are those of signed comparison, which is right only for signed numbers.
	physical, low, high := described.PhysicalType(), stats.MinValue, stats.MaxValue
	if physical <= parquet.Types.Double && described.SortOrder() == schema.SortSIGNED {
		if low == nil || high == nil {
			low, high = stats.Min, stats.Max
		}
	} else if n.leaf >= len(f.meta.ColumnOrders) || !f.meta.ColumnOrders[n.leaf].IsSetTYPE_ORDER() {
		return b
	} else if !f.meta.WriterVersion().HasCorrectStatistics(physical, described.LogicalType(), metadata.EncodedStatistics{}, described.SortOrder()) {
		return b // Arrow before version 4, for one, misordered decimals
	}
	var raw [2]vector.Vector
	for i, bound := range [][]byte{low, high} {
		kind, width := layout(described)
		if bound == nil || width > 0 && len(bound) != width || kind == vector.Bool && bound[0] > 1 {
			return b
		} else if raw[i].Reset(kind); kind == vector.Bytes {
			raw[i].PushBytes(bound)
		} else {
			copy(allocRaw(&raw[i], kind, 1), bound)
		}
	}
	b.SetRange(n.scalar, &raw[0], &raw[1])
	return b
}
