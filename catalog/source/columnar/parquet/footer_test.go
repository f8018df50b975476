package parquet

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"pimento/catalog/source/columnar"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// editedFile returns a file of one decimal, whose footer has been changed.
func editedFile(t *testing.T, edit func(*metadata.FileMetaData)) []byte {
	var out bytes.Buffer
	env, mod, v := types.DefaultEnv(), types.NumericMod(30, 2), vector.New(types.Numeric.Kind)
	v.PushValue(must(types.Numeric.Parse(env, "1.25", mod)))
	w := must(columnar.Find("parquet").NewWriter(env, &out, []types.Field{{Name: "n", Type: types.Numeric, Mod: mod}}))
	if err := w.WriteRows(&vector.Batch{Rows: 1, Columns: []*vector.Vector{v}}); err != nil {
		t.Fatal(err)
	} else if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	meta := must(metadata.NewFileMetaData(must(readFooter(bytes.NewReader(out.Bytes()), int64(out.Len()))), nil))
	edit(meta)
	edited := must(meta.Serialize(t.Context()))
	return append(binary.LittleEndian.AppendUint32(append(out.Bytes(), edited...), uint32(len(edited))), "PAR1"...)
}

func openBytes(data []byte) (*columnar.File, error) {
	return open(bytes.NewReader(data), int64(len(data)))
}

func TestBoundsOfFaultyWritersAreIgnored(t *testing.T) {
	for writer, isTrusted := range map[string]bool{"parquet-cpp version 1.5.1-SNAPSHOT": false, "parquet-cpp-arrow version 4.0.0": true, "DuckDB": true} {
		file := must(openBytes(editedFile(t, func(meta *metadata.FileMetaData) { meta.CreatedBy = &writer })))
		if b := file.Bounds(0, 0); b.Min.IsNull() == isTrusted || !b.NoNulls {
			t.Errorf("%s: got %v", writer, b)
		}
	}
}

func TestFooterMayLackTheCountOfRows(t *testing.T) {
	for count, isValid := range map[int64]bool{0: true, 1: true, 2: false, -1: false} {
		if file, err := openBytes(editedFile(t, func(meta *metadata.FileMetaData) { meta.NumRows = count })); isValid != (err == nil) || isValid && file.Parts[0] != 1 {
			t.Errorf("%d rows: got %v, %v", count, file, err)
		}
	}
}

func TestUnknownLogicalTypeIsNoDamage(t *testing.T) {
	const decimal, unassigned = "\x5c\x15\x04\x15\x3c", "\x9c\x15\x04\x15\x3c" // fields 5 and 9 of the union, in Thrift
	data := editedFile(t, func(*metadata.FileMetaData) {})
	if _, err := openBytes(bytes.ReplaceAll(data, []byte(decimal), []byte(unassigned))); !pgerror.Is(err, pgerror.FeatureNotSupported) {
		t.Errorf("got %v", err)
	}
}
