package vortex

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"testing"

	"pimento/storage/vortex/internal/compress"
	"pimento/storage/vortex/internal/wire"
)

// bothSides expects try to succeed at a limit, and to fail just past it.
func bothSides(t *testing.T, limit int, refusal error, try func(n int) error) {
	t.Helper()
	if err := try(limit); err != nil {
		t.Errorf("%d: got %v", limit, err)
	}
	if err := try(limit + 1); !errors.Is(err, refusal) {
		t.Errorf("%d: got %v, want %v", limit+1, err, refusal)
	}
}

func TestLimitsOfASegment(t *testing.T) {
	bothSides(t, 1<<26-1, ErrCorrupt, func(rows int) (err error) {
		defer catch(&err)
		newParser(0).array(node{compress.Constant(wire.I64.Scalar(1)), DType{Kind: Int64}, rows})
		return nil
	})
	bothSides(t, 256<<20+256*1000, ErrCorrupt, func(size int) (err error) {
		defer catch(&err)
		newParser(1000).charge(size, 1)
		return nil
	})
}

func TestLimitsOfAFile(t *testing.T) {
	reopen := func(column DType, entries int) error {
		var data bytes.Buffer
		w, err := NewWriter(&data, []Field{{"c", column}}, WriteOptions{})
		for i := 0; i < entries && err == nil; i++ {
			err = w.SetMetadata(strconv.Itoa(i), nil)
		}
		if err == nil {
			err = w.Close()
		}
		if err == nil {
			_, err = Open(bytes.NewReader(data.Bytes()), int64(data.Len()), ReadOptions{})
		}
		return err
	}
	bothSides(t, 14, ErrInvalid, func(entries int) error { return reopen(DType{Kind: Int8}, entries) })
	bothSides(t, 64, ErrInvalid, func(levels int) error {
		column := DType{Kind: Int8}
		for range levels - 2 { // the file's own struct is one
			column = DType{Kind: List, Elem: new(column)}
		}
		return reopen(column, 0)
	})
}

func TestLimitsOfAValue(t *testing.T) {
	const viewBytes = 16
	bothSides(t, 32<<20-viewBytes, ErrInvalid, func(size int) error {
		w, err := NewWriter(io.Discard, []Field{{"c", DType{Kind: Struct, Fields: []Field{{"f", DType{Kind: Binary}}}}}}, WriteOptions{})
		if err == nil {
			_, err = w.EncodeChunk([]Vector{{Len: 1, Children: []Vector{NewStrings([]string{string(make([]byte, size))}, nil)}}})
		}
		return err
	})
	// A string of that size would take gigabytes to write.
	bothSides(t, 1<<30-1, ErrInvalid, func(size int) error { return checkValueSize(int64(size), DType{Kind: Binary}) })
}
