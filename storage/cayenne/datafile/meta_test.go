package datafile

import (
	"bytes"
	"encoding/hex"
	"testing"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/stats"
)

func sampleMeta() *Meta {
	numbers, words := vector.New(vector.Int16), vector.New(vector.Bytes)
	vector.Push(numbers, int16(5))
	numbers.PushNull()
	words.PushString("b")
	words.PushString("a")
	return &Meta{Rows: 2, Size: 300, Full: true,
		Columns: []ColumnMeta{{1, types.Int2.OID, stats.Summarize(types.Int2, numbers)}, {3, types.Text.OID, stats.Summarize(types.Text, words)}},
		Indexes: []IndexMeta{{9, index.Summary{DirectoryOffset: 20, Size: 30, First: []byte{0}, Last: []byte{1}}}}}
}

// The sketches are part of the bytes, so this also pins their hash functions.
func TestMetaBytes(t *testing.T) {
	const want = "02ac02" + "01" + "02" + // rows, size, full, columns
		"011501" + "02000500" + "02000500" + "0282d6" +
		"031900" + "080161" + "080162" + "04c20fc187" +
		"01" + "091e14" + "0100" + "0101"
	data := sampleMeta().Encode()
	if got := hex.EncodeToString(data); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if decoded, err := DecodeMeta(data); err != nil || !bytes.Equal(decoded.Encode(), data) {
		t.Errorf("the bytes do not round-trip (%v)", err)
	}
}

func FuzzDecodeMeta(f *testing.F) {
	f.Add(sampleMeta().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if meta, err := DecodeMeta(data); err == nil {
			if _, err := DecodeMeta(meta.Encode()); err != nil {
				t.Error("a decoded description does not round-trip")
			}
		}
	})
}
