//go:build integration

package columnar_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"pimento/catalog/source/columnar"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/storage/vortex"
	"pimento/storage/vortex/vortextest"
)

// readOneRow writes strings as one row of a small file, and reads that.
func readOneRow(t *testing.T, repetition parquet.Repetition, values []parquet.ByteArray) error {
	column := schema.MustPrimitive(schema.NewPrimitiveNodeLogical("s", repetition, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
	var data bytes.Buffer
	w := file.NewParquetWriter(&data, schema.MustGroup(schema.NewGroupNode("t", parquet.Repetitions.Required, schema.FieldList{column}, -1)),
		file.WithWriterProps(parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithStats(false), parquet.WithDictionaryDefault(len(values) > 1))))
	group, err := w.AppendRowGroupChecked()
	if err != nil {
		t.Fatal(err)
	}
	chunk, err := group.NextColumn()
	if err != nil {
		t.Fatal(err)
	}
	ones := slices.Repeat([]int16{1}, len(values))
	_, err = chunk.(*file.ByteArrayColumnChunkWriter).WriteBatch(values, ones, append([]int16{0}, ones[1:]...))
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	stored := bytes.NewReader(data.Bytes())
	f, err := columnar.Find("parquet").Open(stored, stored.Size())
	if err != nil {
		t.Fatal(err)
	}
	return f.Read(t.Context(), stored, 0, []int{0}, nil, func(*vector.Batch) error { return nil })
}

func TestParquetValuesAreBounded(t *testing.T) {
	long := bytes.Repeat([]byte("x"), 257<<20)
	for _, megabytes := range []int{250, 257} {
		page := readOneRow(t, parquet.Repetitions.Optional, []parquet.ByteArray{long[:megabytes<<20]})
		wantCode(t, megabytes, page, megabytes > 256, pgerror.DataCorrupted)
		list := readOneRow(t, parquet.Repetitions.Repeated, slices.Repeat([]parquet.ByteArray{long[:1<<20]}, megabytes))
		wantCode(t, megabytes, list, megabytes > 256, pgerror.ProgramLimitExceeded)
	}
}

// TestVortexValuesAreBounded repeats a long field name in the JSON of one list.
func TestVortexValuesAreBounded(t *testing.T) {
	element := vortex.DType{Kind: vortex.Struct, Fields: []vortex.Field{{Name: strings.Repeat("x", 1<<20), Type: vortex.DType{Kind: vortex.Int8}}}}
	for _, megabytes := range []int{255, 257} {
		list := vortex.NewVector([]vortex.Span{{Len: uint32(megabytes)}}, nil)
		list.Children = []vortex.Vector{{Len: megabytes, Children: []vortex.Vector{vortex.NewVector(make([]int8, megabytes), nil)}}}
		table := vortextest.Table{Fields: []vortex.Field{{Name: "c", Type: vortex.DType{Kind: vortex.List, Elem: &element}}}, Columns: []vortex.Vector{list}}
		data, err := table.File(vortex.WriteOptions{})
		if err != nil {
			t.Fatal(err)
		}
		wantCode(t, megabytes, readAll(t, "vortex", data), megabytes > 256, pgerror.ProgramLimitExceeded)
	}
}
