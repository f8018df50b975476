package index

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/cache"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
)

// runOf indexes strings, of which "-" is NULL.
func runOf(first int, values ...string) *Run {
	table := &schema.Table{Columns: []schema.Column{{ID: 1, Type: types.Text}}}
	batch := vector.NewBatch(table.Kinds())
	for _, value := range values {
		if batch.Rows++; value == "-" {
			batch.Columns[0].PushNull()
		} else {
			batch.Columns[0].PushString(value)
		}
	}
	return NewRun(table, &schema.Index{Columns: []expr.ColumnID{1}}, batch, first)
}

func keyOf(value string) []byte { return runOf(0, value).Key(0) }

func fileOf(t *testing.T, rows int, runs ...*Run) *File {
	object := objstore.Object{Store: &objstore.Memory{}, Name: "run"}
	w, err := object.Store.Create(object.Name)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := Write(w, Cursors(runs))
	if err != nil {
		t.Fatal(err)
	}
	return &File{Summary: summary, Object: object, Rows: rows, Cache: cache.NewPool(1 << 20)}
}

func TestFileBytes(t *testing.T) {
	const want = "0005006162000004" + "020363000002" + "00010109" + "1a9a1d3a" + // the page
		"050061620000" + "16" + "4b7b2e97" // the directory
	var out bytes.Buffer
	if _, err := Write(&out, Cursors([]*Run{runOf(0, "ac", "ab"), runOf(2, "-")})); err != nil {
		t.Fatal(err)
	}
	if got := hex.EncodeToString(out.Bytes()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Equal keys span pages, and long ones share more than the sort's eight bytes.
func TestFindAgreesWithAFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func() string {
		return strings.Repeat("prefix", random.IntN(4)) + strings.Repeat("ab"[random.IntN(2):][:1], random.IntN(3))
	}
	values := make([]string, 6000)
	for i := range values {
		values[i] = word()
	}
	file := fileOf(t, len(values), runOf(0, values[:1000]...), runOf(1000, values[1000:]...))
	for range 100 {
		bounds := []string{word(), word(), word() + "z"}
		if slices.Sort(bounds); bounds[1] == bounds[2] {
			continue
		}
		var want []uint32
		for i, value := range values {
			if value >= bounds[0] && value <= bounds[1] || value == bounds[2] {
				want = append(want, uint32(i))
			}
		}
		ranges := []Range{{keyOf(bounds[0]), After(keyOf(bounds[1]))}, {keyOf(bounds[2]), After(keyOf(bounds[2]))}}
		for _, c := range []Cursor{file.Cursor(), runOf(0, values...).Cursor()} {
			limited := c
			got, complete, err := c.Find(nil, ranges, len(want))
			if slices.Sort(got); err != nil || !complete || !slices.Equal(got, want) {
				t.Fatalf("%q: found %d positions of %d (%v)", bounds, len(got), len(want), err)
			}
			if _, complete, _ := limited.Find(nil, ranges, len(want)/2); complete && len(want) > 0 {
				t.Fatalf("%q: the limit was ignored", bounds)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte{0, 2, 0, 'a', 4, 1, 1, 'b', 2})
	f.Add([]byte{1, 'a', 100})
	f.Fuzz(func(t *testing.T, data []byte) {
		const rows = 100
		if page, err := decodePage(codec.NewReader(data), rows, 0); err == nil {
			for _, position := range page.positions {
				if position&^hasNull >= rows {
					t.Fatalf("position %d is past the segment's end", position)
				}
			}
		}
		if d, err := decodeDirectory(codec.NewReader(data), rows); err == nil && !slices.IsSorted(d.offsets) {
			t.Fatalf("the offsets are %v", d.offsets)
		}
	})
}
