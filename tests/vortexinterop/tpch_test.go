//go:build integration

package vortexinterop

import (
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"pimento/storage/vortex"
)

var scale = flag.String("scale", "0.1", "the TPC-H scale factor")

func generateTPCH(t testing.TB) string {
	dir := t.TempDir()
	peer(t, "tpch", dir, *scale)
	return dir
}

func sizeOf(t testing.TB, path string) float64 {
	info, err := os.Stat(path)
	check(t, err)
	return float64(info.Size())
}

func TestTPCHSizes(t *testing.T) {
	const maxRatio = 1.15
	paths, err := filepath.Glob(filepath.Join(generateTPCH(t), "*.vortex"))
	if err != nil || len(paths) != 8 {
		t.Fatalf("found %d tables: %v", len(paths), err)
	}
	for _, theirs := range paths {
		table := load(t, open(t, theirs))
		ours := save(t, table, vortex.WriteOptions{})
		ratio := sizeOf(t, ours) / sizeOf(t, theirs)
		if t.Logf("%s: %.0f bytes, %.3f times the reference's", filepath.Base(theirs), sizeOf(t, ours), ratio); ratio > maxRatio {
			t.Fail()
		}
		peer(t, "read", ours, ours+".arrow")
		compareArrow(t, table, ours+".arrow")
		peer(t, "filters", ours)
	}
}

// cpuTime returns the process's nanoseconds so far, the collector's included.
func cpuTime(t testing.TB) int64 {
	var usage syscall.Rusage
	check(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkLineitem reports processor time per row of lineitem.
func BenchmarkLineitem(b *testing.B) {
	table := load(b, open(b, filepath.Join(generateTPCH(b), "lineitem.vortex")))
	path := save(b, table, vortex.WriteOptions{})
	f := open(b, path)
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			work() // fills the cache
			before := cpuTime(b)
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N*f.Rows()), "ns/row")
			b.ReportMetric(0, "ns/op")
		})
	}
	scan := func(name string, zone func(start, n int) error) {
		run(name, func() {
			for start := 0; start < f.Rows(); start += vortex.ZoneRows {
				check(b, zone(start, min(vortex.ZoneRows, f.Rows()-start)))
			}
		})
	}
	run("write", func() {
		w, err := vortex.NewWriter(io.Discard, table.Fields, vortex.WriteOptions{})
		check(b, err)
		check(b, w.Append(table.Columns))
		check(b, w.Close())
	})
	var v vortex.Vector
	run("load", func() {
		cold := open(b, path)
		for i := range cold.Fields() {
			for start := 0; start < f.Rows(); start += vortex.ChunkRows {
				check(b, cold.Column(i).Read(start, 1, &v))
			}
		}
	})
	mask := make([]uint64, vortex.ZoneRows/64)
	for i, field := range f.Fields() {
		c := f.Column(i)
		scan("read/"+field.Name, func(start, n int) error { return c.Read(start, n, &v) })
		for name, step := range map[string]uint32{"take-half/": 2, "take-2%/": 50} {
			var rows []uint32
			for row := uint32(0); row < vortex.ZoneRows; row += step {
				rows = append(rows, row)
			}
			scan(name+field.Name, func(start, n int) error {
				end, _ := slices.BinarySearch(rows, uint32(n))
				return c.Take(start, rows[:end], &v)
			})
		}
		if stats := c.Stats(); field.Type.Kind != vortex.Utf8 {
			scan("filter/"+field.Name, func(start, n int) error {
				for i := range mask {
					mask[i] = math.MaxUint64
				}
				return c.Filter(start, n, stats.Min.Int, (stats.Min.Int+stats.Max.Int)/2, mask)
			})
		}
	}
}
