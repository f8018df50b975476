package codec

import (
	"bytes"
	"encoding/hex"
	"testing"

	"pimento/sql/decimal"
	"pimento/sql/vector"
)

func sampleBatch() *vector.Batch {
	batch := vector.NewBatch([]vector.Kind{vector.Int16, vector.Bytes, vector.Decimal64, vector.Decimal64})
	batch.Rows = 2
	vector.Push(batch.Columns[0], int16(-2))
	batch.Columns[0].PushNull()
	batch.Columns[1].PushString("a")
	batch.Columns[1].PushString("longer than a view")
	batch.Columns[2].PushDecimal64(150, 2)
	batch.Columns[2].PushDecimal64(-1, 2)
	batch.Columns[3].PushDecimal64(15, 1)
	batch.Columns[3].PushNumber(decimal.Number{Class: decimal.NaN})
	return batch
}

func TestBatchBytes(t *testing.T) {
	const want = "0204" + // rows, columns
		"020001fd" + "feff0000" +
		"080000" + "0161" + "126c6f6e676572207468616e20612076696577" +
		"090200" + "9600000000000000" + "ffffffffffffffff" +
		"0b0000" + "040001000f" + "03010000"
	batch := sampleBatch()
	data := AppendBatch(nil, batch)
	if got := hex.EncodeToString(data); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
	var decoded vector.Batch
	r := NewReader(data)
	if r.Batch(&decoded); r.Finish() != nil {
		t.Fatal("the batch does not decode")
	}
	for i, column := range batch.Columns {
		for row := range batch.Rows {
			value := column.Get(row)
			if !decoded.Columns[i].Get(row).Identical(value) || !NewReader(AppendValue(nil, value)).Value().Identical(value) {
				t.Errorf("column %d, row %d changed", i, row)
			}
		}
	}
	for size := range data {
		r := NewReader(data[:size])
		if r.Batch(&decoded); r.Finish() == nil {
			t.Errorf("the first %d bytes decode", size)
		}
	}
}

func FuzzBatch(f *testing.F) {
	f.Add(AppendBatch(nil, sampleBatch()))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second vector.Batch
		r := NewReader(data)
		if r.Batch(&first); r.Finish() != nil {
			return
		}
		first.Clone()
		encoded := AppendBatch(nil, &first)
		if NewReader(encoded).Batch(&second); !bytes.Equal(AppendBatch(nil, &second), encoded) {
			t.Error("a decoded batch does not round-trip")
		}
	})
}
