package vortex_test

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pimento/storage/vortex"
	"pimento/storage/vortex/vortextest"
)

var mutations = flag.Int("mutations", 12, "damaged copies to read of each file")

// countingReader counts reads, and fails them once err is set.
type countingReader struct {
	io.ReaderAt
	reads atomic.Int64
	err   error
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.reads.Add(1); r.err != nil {
		return 0, r.err
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func openCounting(t *testing.T, table vortextest.Table, cache vortex.Cache) (*vortex.File, *countingReader) {
	data := write(t, table, vortex.WriteOptions{})
	r := &countingReader{ReaderAt: bytes.NewReader(data)}
	f, err := vortex.Open(r, int64(len(data)), vortex.ReadOptions{Cache: cache})
	check(t, err)
	return f, r
}

// mapCache keeps everything.
type mapCache map[vortex.SegmentKey]*vortex.Segment

func (c mapCache) Get(key vortex.SegmentKey) *vortex.Segment    { return c[key] }
func (c mapCache) Put(key vortex.SegmentKey, s *vortex.Segment) { c[key] = s }
func (c mapCache) Delete(key vortex.SegmentKey)                 { delete(c, key) }

var poolsKeepAll = true

func TestWarmScanNeitherReadsNorAllocates(t *testing.T) {
	f, r := openCounting(t, vortextest.Generate(1, vortex.ZoneRows, vortextest.Types()...), vortex.NewCache(1<<30))
	vectors, rows := make([]vortex.Vector, len(f.Fields())), []uint32{0, 5, 6, 3000}
	scan := func() {
		for i := range vectors {
			if err := errors.Join(f.Column(i).Read(0, f.Rows(), &vectors[i]), f.Column(i).Take(1, rows, &vectors[i])); err != nil {
				t.Fatal(err)
			}
		}
	}
	scan()
	reads := r.reads.Load()
	if allocs := testing.AllocsPerRun(5, scan); allocs > 0 && poolsKeepAll || r.reads.Load() != reads {
		t.Errorf("a warm scan made %v allocations and %d reads", allocs, r.reads.Load()-reads)
	}
}

func TestForms(t *testing.T) {
	words, numbers := make([]string, 2*vortex.ZoneRows), make([]int64, 2*vortex.ZoneRows)
	for i := range words {
		words[i] = []string{"air", "rail", "a name that is not inline"}[i*i%3+i%2]
	}
	cache := mapCache{}
	f, _ := openCounting(t, vortextest.Table{
		Fields:  []vortex.Field{{Name: "mode", Type: vortex.DType{Kind: vortex.Utf8}}, {Name: "zero", Type: vortex.DType{Kind: vortex.Int64}}},
		Columns: []vortex.Vector{vortex.NewStrings(words, nil), vortex.NewVector(numbers, nil)},
	}, cache)
	var first, second, zero vortex.Vector
	check(t, f.Column(0).Read(0, vortex.ZoneRows, &first))
	check(t, f.Column(0).Take(vortex.ZoneRows, []uint32{1, 9}, &second))
	if first.Form != vortex.Dictionary || first.Dict != second.Dict || first.Dict.Len != 3 {
		t.Errorf("two reads of a chunk gave forms %d and %d, and dictionaries %p and %p", first.Form, second.Form, first.Dict, second.Dict)
	}
	if check(t, f.Column(1).Read(3, 100, &zero)); zero.Form != vortex.Constant {
		t.Errorf("a constant column has form %d", zero.Form)
	}
	if f.Evict(); len(cache) != 0 {
		t.Errorf("%d segments outlive Evict", len(cache))
	}
}

func TestConcurrentReadersShareOneLoad(t *testing.T) {
	table := vortextest.Generate(2, 3000, vortex.DType{Kind: vortex.Int32}, vortex.DType{Kind: vortex.Utf8})
	f, r := openCounting(t, table, vortex.NewCache(1<<30))
	opened := r.reads.Load()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range table.Fields {
				if err := f.Column(i).Read(0, 10, new(vortex.Vector)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if loads := int(r.reads.Load() - opened); opened != 1 || loads != len(table.Fields) {
		t.Errorf("%d reads to open, and %d to load %d segments", opened, loads, len(table.Fields))
	}
	for range 4 {
		group.Go(func() {
			f.Evict()
			if err := table.Check(f); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestReadErrors(t *testing.T) {
	f, r := openCounting(t, vortextest.Generate(3, 10, vortex.DType{Kind: vortex.Int32}, vortex.DType{Kind: vortex.Utf8}), nil)
	var v vortex.Vector
	number, text := f.Column(0), f.Column(len(f.Fields())-1)
	for i, err := range []error{
		number.Read(5, 6, &v), number.Read(-1, 1, &v), number.Take(8, []uint32{0, 2}, &v), number.Take(0, []uint32{5, 2}, &v),
		number.Filter(0, 10, 0, 1, nil), text.Filter(0, 10, 0, 1, []uint64{1}),
	} {
		if !errors.Is(err, vortex.ErrInvalid) {
			t.Errorf("bad call %d gave %v", i, err)
		}
	}
	r.err = errors.New("the disk is gone")
	if err := number.Read(0, 1, &v); !errors.Is(err, r.err) || errors.Is(err, vortex.ErrCorrupt) {
		t.Errorf("a failed read gave %v", err)
	}
	r.err = nil
	check(t, number.Read(0, 1, &v))
}

// exercise reads all that it can of a file that may be damaged, and renders the rows.
func exercise(t testing.TB, data []byte) (rendered []byte, failed bool) {
	const maxRows, maxColumns = 3000, 500
	bad := func(err error) bool {
		if err != nil && !errors.Is(err, vortex.ErrCorrupt) && !errors.Is(err, vortex.ErrUnsupported) {
			t.Fatalf("an error of the wrong kind: %v", err)
		}
		failed = failed || err != nil
		return err != nil
	}
	f, err := vortex.Open(bytes.NewReader(data), int64(len(data)), vortex.ReadOptions{})
	if bad(err) {
		return nil, true
	}
	var v vortex.Vector
	n := min(f.Rows(), maxRows)
	for i, field := range f.Fields()[:min(len(f.Fields()), maxColumns)] {
		c := f.Column(i)
		if _, err := c.Zones(); bad(err) || n == 0 || bad(c.Take(0, []uint32{0, uint32(n / 2), uint32(n - 1)}, &v)) || bad(c.Read(0, n, &v)) {
			continue
		}
		rendered = append(rendered, field.Name+field.Type.String()...)
		for row := 0; row < n && len(rendered) < 1<<24; row++ {
			rendered = vortextest.AppendRow(rendered, &v, field.Type, row)
		}
		v.Flatten()
		if err := c.Filter(0, n, 3, 70, slices.Repeat([]uint64{math.MaxUint64}, n/64+1)); !errors.Is(err, vortex.ErrInvalid) {
			bad(err)
		}
	}
	return rendered, failed
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	data := goldenFile(t)
	want, _ := exercise(t, data)
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 1 << (i % 8)
		if got, failed := exercise(t, damaged); !failed && !bytes.Equal(got, want) {
			t.Fatalf("a flipped bit in byte %d gave other rows and no error", i)
		}
		if _, failed := exercise(t, data[:i]); !failed {
			t.Fatalf("the first %d bytes gave no error", i)
		}
	}
}

// hostileSeeds are small files of one column each, without checksums, so that
// damage reaches the parsers.
func hostileSeeds(t testing.TB) (seeds [][]byte) {
	table := vortextest.Generate(4, 1100, vortextest.Types()...)
	for i := range table.Fields {
		data := write(t, vortextest.Table{Fields: table.Fields[i : i+1], Columns: table.Columns[i : i+1]}, vortex.WriteOptions{})
		copy(data[bytes.LastIndex(data, []byte("crc32c")):], "none")
		seeds = append(seeds, data)
	}
	return seeds
}

func TestHostileFilesGiveErrors(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var before, after runtime.MemStats
	for _, seed := range hostileSeeds(t) {
		runtime.ReadMemStats(&before)
		for range *mutations {
			damaged := slices.Clone(seed)
			for range 1 + rng.IntN(3) {
				// Structure is towards the end.
				at := len(seed) - 1 - rng.IntN(1+rng.IntN(len(seed)))
				damaged[at] = []byte{0, 1, 0xff, damaged[at] + 1, damaged[at] - 1, byte(rng.Uint32())}[rng.IntN(6)]
			}
			exercise(t, damaged)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(*mutations)<<27 {
			t.Fatalf("damaged copies of a file of %d bytes allocated %d", len(seed), after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for i, seed := range hostileSeeds(f) {
		if i%5 == 0 {
			f.Add(seed)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, data) })
}
