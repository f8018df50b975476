package vortex_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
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

// part returns the n rows from start of every column.
func part(t *testing.T, f *vortex.File, start, n int) []vortex.Vector {
	columns := make([]vortex.Vector, len(f.Fields()))
	for i := range columns {
		check(t, f.Column(i).Read(start, n, &columns[i]))
	}
	return columns
}

// However rows arrive, and in whatever form, the file holds them in order
// with true statistics. A negative size is a batch for Append.
func TestChunksAndBatches(t *testing.T) {
	const zone, rows = vortex.ZoneRows, vortex.ChunkRows + 2*vortex.ZoneRows + 77
	types := vortextest.Types()
	table := vortextest.Generate(5, rows, vortex.DType{Kind: vortex.Decimal, Precision: 38}, vortex.DType{Kind: vortex.Utf8}, types[len(types)-2])
	for i := len(table.Fields) - 1; i >= 0; i-- {
		if i%8 != 1 {
			table.Fields, table.Columns = slices.Delete(table.Fields, i, i+1), slices.Delete(table.Columns, i, i+1)
		}
	}
	source := open(t, write(t, table, vortex.WriteOptions{}), vortex.NewCache(1<<30))
	for _, sizes := range [][]int{
		{zone, vortex.ChunkRows, 0, zone + 77},
		{-1, -zone + 1, 100, 2 * zone, -6 * zone, 0, -zone + 23},
		{77, zone, -zone, vortex.ChunkRows},
	} {
		var out bytes.Buffer
		w, err := vortex.NewWriter(&out, table.Fields, vortex.WriteOptions{})
		check(t, err)
		batches, chunks, start := make([][]vortex.Vector, len(sizes)), make([]*vortex.Chunk, len(sizes)), 0
		errs := make([]error, len(sizes))
		var group sync.WaitGroup
		for i, size := range sizes {
			batches[i], start = part(t, source, start, max(size, -size)), start+max(size, -size)
			if size >= 0 {
				group.Go(func() { chunks[i], errs[i] = w.EncodeChunk(batches[i]) })
			}
		}
		group.Wait()
		check(t, errors.Join(errs...))
		for i, chunk := range chunks {
			if chunk != nil {
				check(t, w.WriteChunk(chunk))
			} else {
				check(t, w.Append(batches[i]))
			}
		}
		if w.Rows() != rows {
			t.Fatalf("%v: the writer counts %d rows", sizes, w.Rows())
		}
		check(t, w.Close())
		f := open(t, out.Bytes(), nil)
		check(t, table.Check(f))
		if got, want := fmt.Sprint(w.Stats(0), w.Size()), fmt.Sprint(f.Column(0).Stats(), out.Len()); got != want {
			t.Errorf("the writer reports %s, and the file %s", got, want)
		}
	}
}

func single(t vortex.DType, v vortex.Vector) vortextest.Table {
	return vortextest.Table{Fields: []vortex.Field{{Name: "c", Type: t}}, Columns: []vortex.Vector{v}}
}

func TestLargeStringsSplitTheirChunk(t *testing.T) {
	values := []string{strings.Repeat("ab", 5<<20), "", strings.Repeat("\xff", 3<<20), "x", strings.Repeat("ab", 5<<20)}
	table := single(vortex.DType{Kind: vortex.Binary}, vortex.NewStrings(values, nil))
	f := open(t, write(t, table, vortex.WriteOptions{Compression: vortex.Zstd}), nil)
	v := part(t, f, 0, len(values))[0]
	for i, want := range values {
		if string(v.Bytes(i)) != want {
			t.Errorf("row %d differs", i)
		}
	}
}

func TestBounds(t *testing.T) {
	long, last := strings.Repeat("a", 63), strings.Repeat("\U0010ffff", 20)
	text := func(kind vortex.Kind, values ...string) vortextest.Table {
		return single(vortex.DType{Kind: kind}, vortex.NewStrings(values, nil))
	}
	str := func(s string) vortex.Scalar { return vortex.Scalar{Valid: true, Bytes: []byte(s)} }
	float := func(f float64) vortex.Scalar { return vortex.Scalar{Valid: true, Float: f} }
	negativeZero, uuids := math.Copysign(0, -1), [][16]byte{{1, 9}, {0xff}, {1, 2}}
	for i, c := range []struct {
		table vortextest.Table
		want  vortex.Stats
	}{
		{text(vortex.Utf8, "b", "", "a\x00"), vortex.Stats{Min: str(""), Max: str("b"), Exact: true}},
		{text(vortex.Utf8, long+"é"), vortex.Stats{Min: str(long), Max: str(long[1:] + "b")}},
		{text(vortex.Utf8, "a", last), vortex.Stats{Min: str("a")}},
		{text(vortex.Binary, long+"\xff\xff"), vortex.Stats{Min: str(long + "\xff"), Max: str(long[1:] + "b")}},
		{single(vortex.DType{Kind: vortex.Float64}, vortex.NewVector([]float64{0, math.NaN(), negativeZero}, nil)),
			vortex.Stats{Min: float(negativeZero), Max: float(0), Exact: true, NaNCount: 1}},
		{single(vortex.DType{Kind: vortex.Float16, Nullable: true}, vortex.NewVector([]uint16{0xc100, 0x7e00, 0x0001, 0x7c00}, []uint64{0b0111})),
			vortex.Stats{Min: float(-2.5), Max: float(0x1p-24), Exact: true, NullCount: 1, NaNCount: 1}},
		{single(vortex.DType{Kind: vortex.UUID}, vortex.NewVector(uuids, nil)),
			vortex.Stats{Min: str(string(uuids[2][:])), Max: str(string(uuids[1][:])), Exact: true}},
	} {
		column := open(t, write(t, c.table, vortex.WriteOptions{}), nil).Column(0)
		zones, err := column.Zones()
		check(t, err)
		zone := zones.Stats[0]
		zone.Exact = c.want.Exact // a zone's string bounds never claim it
		if want := fmt.Sprint(c.want); fmt.Sprint(column.Stats()) != want || fmt.Sprint(zone) != want {
			t.Errorf("case %d: the file has %v and its zone %v, want %s", i, column.Stats(), zone, want)
		}
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteErrors(t *testing.T) {
	numbers := vortex.NewVector([]int32{1, 2}, nil)
	fields := []vortex.Field{{Name: "n", Type: vortex.DType{Kind: vortex.Int32}}}
	w, err := vortex.NewWriter(io.Discard, fields, vortex.WriteOptions{})
	check(t, err)
	_, badType := vortex.NewWriter(io.Discard, []vortex.Field{{Type: vortex.DType{Kind: vortex.Decimal}}}, vortex.WriteOptions{})
	_, tooLong := w.EncodeChunk([]vortex.Vector{vortex.NewVector(make([]int32, vortex.ChunkRows+1), nil)})
	for i, err := range []error{
		badType, tooLong, w.Append(nil), w.SetMetadata("", nil), w.SetMetadata("crc32c", nil), w.WriteChunk(&vortex.Chunk{}),
		w.Append([]vortex.Vector{vortex.NewVector([]int64{1}, nil)}),
		w.Append([]vortex.Vector{vortex.NewVector([]int32{1, 2}, []uint64{1})}),
		w.Append([]vortex.Vector{{Form: vortex.Dictionary, Len: 1, Codes: []uint32{2}, Dict: &numbers}}),
	} {
		if !errors.Is(err, vortex.ErrInvalid) {
			t.Errorf("bad call %d gave %v", i, err)
		}
	}
	check(t, w.Append([]vortex.Vector{numbers}))
	check(t, w.Close())
	if err := w.Append([]vortex.Vector{numbers}); !errors.Is(err, vortex.ErrInvalid) {
		t.Errorf("Append after Close gave %v", err)
	}
	for room := 4; room < int(w.Size()); room += 50 {
		w, err := vortex.NewWriter(&fullDisk{room}, fields, vortex.WriteOptions{})
		check(t, err)
		if err := errors.Join(w.Append([]vortex.Vector{numbers}), w.Close()); !errors.Is(err, errFull) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the golden file")

const goldenPath = "testdata/golden.vortex"

func goldenTable() vortextest.Table {
	const rows = 600
	ids, prices, modes, validity := make([]int32, rows), make([]int64, rows), make([]string, rows), make([]uint64, rows/64+1)
	for i := range rows {
		ids[i], prices[i], modes[i] = int32(i+1), int64(1000+i*i%7), []string{"air", "rail", "a name that is not inline"}[i*i%5%3]
		validity[i/64] |= uint64(min(i%9, 1)) << (i % 64)
	}
	return vortextest.Table{
		Fields: []vortex.Field{
			{Name: "id", Type: vortex.DType{Kind: vortex.Int32}},
			{Name: "price", Type: vortex.DType{Kind: vortex.Decimal, Precision: 9, Scale: 2, Nullable: true}},
			{Name: "mode", Type: vortex.DType{Kind: vortex.Utf8}},
		},
		Columns: []vortex.Vector{vortex.NewVector(ids, nil), vortex.NewVector(prices, validity), vortex.NewStrings(modes, nil)},
	}
}

func goldenFile(t testing.TB) []byte {
	data, err := os.ReadFile(goldenPath)
	check(t, err)
	return data
}

// The golden file pins the bytes that docs/vortex.md describes.
func TestGoldenBytes(t *testing.T) {
	table := goldenTable()
	var out bytes.Buffer
	w, err := vortex.NewWriter(&out, table.Fields, vortex.WriteOptions{})
	check(t, err)
	check(t, errors.Join(w.SetMetadata("origin", []byte("golden")), w.Append(table.Columns), w.Close()))
	if *update {
		check(t, os.WriteFile(goldenPath, out.Bytes(), 0o644))
	}
	if !bytes.Equal(out.Bytes(), goldenFile(t)) {
		t.Errorf("the bytes differ from %s; -update rewrites it", goldenPath)
	}
	f := open(t, goldenFile(t), nil)
	check(t, table.Check(f))
	if string(f.Metadata("origin")) != "golden" || f.Metadata("other") != nil {
		t.Errorf("the metadata is %q and %q", f.Metadata("origin"), f.Metadata("other"))
	}
}
