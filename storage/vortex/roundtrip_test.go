package vortex_test

import (
	"bytes"
	"fmt"
	"testing"

	"pimento/storage/vortex"
	"pimento/storage/vortex/vortextest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, table vortextest.Table, opts vortex.WriteOptions) []byte {
	t.Helper()
	data, err := table.File(opts)
	check(t, err)
	return data
}

func open(t testing.TB, data []byte, cache vortex.Cache) *vortex.File {
	t.Helper()
	f, err := vortex.Open(bytes.NewReader(data), int64(len(data)), vortex.ReadOptions{Cache: cache})
	check(t, err)
	return f
}

func TestRoundTrip(t *testing.T) {
	for seed, rows := range []int{0, 1, 2, 3, 65, 1025, 10000} {
		t.Run(fmt.Sprint(rows), func(t *testing.T) {
			table := vortextest.Generate(uint64(seed), rows, vortextest.Types()...)
			check(t, table.Check(open(t, write(t, table, vortex.WriteOptions{}), vortex.NewCache(1<<20))))
		})
	}
}

func TestZstd(t *testing.T) {
	table := vortextest.Generate(1, 9000, vortex.DType{Kind: vortex.Utf8})
	light, heavy := write(t, table, vortex.WriteOptions{}), write(t, table, vortex.WriteOptions{Compression: vortex.Zstd})
	if len(heavy) >= len(light) {
		t.Errorf("Zstd wrote %d bytes, and BtrBlocks %d", len(heavy), len(light))
	}
	check(t, table.Check(open(t, heavy, nil)))
}
