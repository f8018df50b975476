//go:build integration

package vortexinterop

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"pimento/storage/vortex"
	"pimento/storage/vortex/vortextest"
	"pimento/tests/peers"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func peer(t testing.TB, args ...string) {
	t.Helper()
	if out, err := exec.Command(peers.Python(t), append([]string{"peer.py"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("peer.py %s: %v\n%s", args[0], err, out)
	}
}

func save(t testing.TB, table vortextest.Table, opts vortex.WriteOptions) string {
	t.Helper()
	data, err := table.File(opts)
	check(t, err)
	path := filepath.Join(t.TempDir(), "ours.vortex")
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

func open(t testing.TB, path string) *vortex.File {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	f, err := vortex.Open(bytes.NewReader(data), int64(len(data)), vortex.ReadOptions{Cache: vortex.NewCache(1 << 30)})
	check(t, err)
	return f
}

func load(t testing.TB, f *vortex.File) vortextest.Table {
	t.Helper()
	table := vortextest.Table{Fields: f.Fields(), Columns: make([]vortex.Vector, len(f.Fields()))}
	for i := range table.Columns {
		check(t, f.Column(i).Read(0, f.Rows(), &table.Columns[i]))
		table.Columns[i].Flatten()
	}
	return table
}

// appendArrow renders a row as vortextest.AppendRow does.
func appendArrow(dst []byte, a arrow.Array, row int) []byte {
	if a.DataType().ID() == arrow.NULL || a.IsNull(row) {
		return append(dst, 0)
	}
	if extension, ok := a.(array.ExtensionArray); ok {
		return appendArrow(dst, extension.Storage(), row)
	}
	dst = append(dst, 1)
	text := func(s string) []byte { return append(binary.AppendUvarint(dst, uint64(len(s))), s...) }
	switch a := a.(type) {
	case *array.Boolean:
		if a.Value(row) {
			return append(dst, 1)
		}
		return append(dst, 0)
	case interface{ Value(int) string }:
		return text(a.Value(row))
	case *array.BinaryView:
		return text(a.ValueString(row))
	case *array.Struct:
		for i := range a.NumField() {
			dst = appendArrow(dst, a.Field(i), row)
		}
		return dst
	case array.ListLike:
		start, end := a.ValueOffsets(row)
		dst = binary.AppendUvarint(dst, uint64(end-start))
		for i := start; i < end; i++ {
			dst = appendArrow(dst, a.ListValues(), int(i))
		}
		return dst
	}
	width := a.DataType().(arrow.FixedWidthDataType).BitWidth() / 8
	return append(dst, a.Data().Buffers()[1].Bytes()[(a.Data().Offset()+row)*width:][:width]...)
}

func compareArrow(t *testing.T, table vortextest.Table, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	reader, err := ipc.NewFileReader(bytes.NewReader(data))
	check(t, err)
	var got, want []byte
	start := 0
	for b := range reader.NumRecords() {
		batch, err := reader.RecordBatch(b)
		check(t, err)
		for i, field := range table.Fields {
			for row := range int(batch.NumRows()) {
				got, want = appendArrow(got[:0], batch.Column(i), row), vortextest.AppendRow(want[:0], &table.Columns[i], field.Type, start+row)
				if !bytes.Equal(got, want) || batch.ColumnName(i) != field.Name {
					t.Fatalf("column %s, row %d: the reference has %x, and Go %x", field.Name, start+row, got, want)
				}
			}
		}
		start += int(batch.NumRows())
	}
	if start != table.Columns[0].Len {
		t.Fatalf("the reference has %d rows, and Go %d", start, table.Columns[0].Len)
	}
}

func passBothWays(t *testing.T, table vortextest.Table, opts vortex.WriteOptions, modes ...string) {
	t.Helper()
	ours := save(t, table, opts)
	peer(t, "read", ours, ours+".arrow")
	compareArrow(t, table, ours+".arrow")
	peer(t, "filters", ours)
	for _, mode := range modes {
		peer(t, "rewrite", ours, ours+mode, mode)
		if err := table.Check(open(t, ours+mode)); err != nil {
			t.Errorf("written by the reference (%s): %v", mode, err)
		}
	}
}

func TestEveryType(t *testing.T) {
	for seed, rows := range []int{0, 1, 100, 3000, 70000} {
		t.Run(fmt.Sprint(rows), func(t *testing.T) {
			passBothWays(t, vortextest.Generate(uint64(seed), rows, vortextest.Types()...), vortex.WriteOptions{}, "default")
		})
	}
}

func TestOlderEdition(t *testing.T) {
	var types []vortex.DType
	for _, typ := range vortextest.Types() {
		if typ.Kind != vortex.UUID {
			types = append(types, typ)
		}
	}
	passBothWays(t, vortextest.Generate(7, 20000, types...), vortex.WriteOptions{}, "core2025.10.0")
}

func TestZstd(t *testing.T) {
	table := vortextest.Generate(8, 20000, vortex.DType{Kind: vortex.Utf8}, vortex.DType{Kind: vortex.Binary})
	passBothWays(t, table, vortex.WriteOptions{Compression: vortex.Zstd})
}

func TestMissingEncodingIsNamed(t *testing.T) {
	ours := save(t, vortextest.Generate(9, 20000, vortex.DType{Kind: vortex.Float64}), vortex.WriteOptions{})
	peer(t, "rewrite", ours, ours+".compact", "compact")
	f := open(t, ours+".compact")
	for i := range f.Fields() {
		if err := f.Column(i).Read(0, f.Rows(), new(vortex.Vector)); err != nil {
			if !errors.Is(err, vortex.ErrUnsupported) || !strings.Contains(err.Error(), "vortex.pco") {
				t.Fatal(err)
			}
			return
		}
	}
	t.Fatal("no column uses Pcodec")
}

func TestForeignData(t *testing.T) {
	path := filepath.Join(t.TempDir(), "foreign.vortex")
	peer(t, "foreign", path, path+".arrow")
	compareArrow(t, load(t, open(t, path)), path+".arrow")
}

func TestBareColumn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bare.vortex")
	peer(t, "bare", path)
	check(t, vortextest.Table{
		Fields:  []vortex.Field{{Type: vortex.DType{Kind: vortex.Int64, Nullable: true}}},
		Columns: []vortex.Vector{vortex.NewVector([]int64{7, 0, 9}, []uint64{0b101})},
	}.Check(open(t, path)))
}
