package vortex_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"pimento/storage/vortex"
)

func Example() {
	var file bytes.Buffer
	w, err := vortex.NewWriter(&file, []vortex.Field{
		{Name: "year", Type: vortex.DType{Kind: vortex.Int32}},
		{Name: "city", Type: vortex.DType{Kind: vortex.Utf8}},
	}, vortex.WriteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	years := vortex.NewVector([]int32{2012, 2016, 2021, 2024}, nil)
	cities := vortex.NewStrings([]string{"London", "Rio", "Tokyo", "Paris"}, nil)
	if err := errors.Join(w.Append([]vortex.Vector{years, cities}), w.Close()); err != nil {
		log.Fatal(err)
	}

	f, err := vortex.Open(bytes.NewReader(file.Bytes()), w.Size(), vortex.ReadOptions{Cache: vortex.NewCache(64 << 20)})
	if err != nil {
		log.Fatal(err)
	}
	// Filter one column while it is encoded, then decode the survivors of another.
	mask := []uint64{0b1111}
	if err := f.Column(0).Filter(0, f.Rows(), 2015, 2022, mask); err != nil {
		log.Fatal(err)
	}
	var rows []uint32
	for row := range uint32(f.Rows()) {
		if mask[0]>>row&1 == 1 {
			rows = append(rows, row)
		}
	}
	var v vortex.Vector
	if err := f.Column(1).Take(0, rows, &v); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, %s\n", v.Bytes(0), v.Bytes(1))
	// Output: Rio, Tokyo
}
