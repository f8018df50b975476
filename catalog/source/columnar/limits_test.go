package columnar_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"pimento/sql/pgerror"
)

func wantCode(t *testing.T, size int, err error, isRefused bool, code pgerror.Code) {
	t.Helper()
	if isRefused && !pgerror.Is(err, code) || !isRefused && err != nil {
		t.Errorf("%d: got %v", size, err)
	}
}

func TestParquetFooterIsBounded(t *testing.T) {
	whole := sample(t, "parquet")
	end := len(whole) - 8
	for _, length := range []int{64 << 20, 64<<20 + 1} {
		padding := make([]byte, length-int(binary.LittleEndian.Uint32(whole[end:])))
		padded := slices.Concat(whole[:end], padding, binary.LittleEndian.AppendUint32(nil, uint32(length)), []byte("PAR1"))
		wantCode(t, length, readAll(t, "parquet", padded), length > 64<<20, pgerror.ProgramLimitExceeded)
	}
}

func TestParquetNestingIsBounded(t *testing.T) {
	for _, depth := range []int{100, 101} {
		node := schema.Node(schema.NewInt32Node("i", parquet.Repetitions.Required, -1))
		for range depth - 1 {
			node = schema.MustGroup(schema.NewGroupNode("g", parquet.Repetitions.Required, schema.FieldList{node}, -1))
		}
		var data bytes.Buffer
		if err := file.NewParquetWriter(&data, node.(*schema.GroupNode)).Close(); err != nil {
			t.Fatal(err)
		}
		wantCode(t, depth, readAll(t, "parquet", data.Bytes()), depth > 100, pgerror.DataCorrupted)
	}
}
