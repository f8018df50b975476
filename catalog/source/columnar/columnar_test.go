package columnar_test

import (
	"bytes"
	"fmt"
	"runtime/metrics"
	"testing"

	"pimento/catalog/source"
	"pimento/catalog/source/columnar"
	_ "pimento/catalog/source/columnar/parquet"
	_ "pimento/catalog/source/columnar/vortexfile"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var formats = []string{"parquet", "vortex"}

func parse(t testing.TB, of *types.Type, text string) vector.Value {
	t.Helper()
	if text == "" {
		return vector.Value{}
	}
	value, err := of.Parse(types.DefaultEnv(), text, types.NoMod)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

var sampleColumns = []types.Field{{Name: "i", Type: types.Int4}, {Name: "x", Type: types.Float8}, {Name: "t", Type: types.Text},
	{Name: "n", Type: types.Numeric, Mod: types.NumericMod(30, 2)}, {Name: "l", Type: types.Int4.Array}}

func sample(t testing.TB, format string) []byte {
	t.Helper()
	var file bytes.Buffer
	batch := &vector.Batch{Rows: 20}
	for i, pattern := range []string{"%d", "%d.5", "a long string %d", "-%d.25", "{%d,NULL}"} {
		v := vector.New(sampleColumns[i].Type.Kind)
		for row := 10; row < 10+batch.Rows; row++ {
			if i > 0 && row%4 == 0 {
				v.PushNull()
			} else {
				v.PushValue(parse(t, sampleColumns[i].Type, fmt.Sprintf(pattern, row)))
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	w, err := columnar.Find(format).NewWriter(types.DefaultEnv(), &file, sampleColumns)
	if err != nil {
		t.Fatal(err)
	} else if err := w.WriteRows(batch); err != nil {
		t.Fatal(err)
	} else if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// readAll touches every value and bound.
func readAll(t *testing.T, format string, data []byte) error {
	file, err := columnar.Find(format).Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	env := types.DefaultEnv()
	for part := range file.Parts {
		for i, column := range file.Columns {
			file.Bounds(part, i)
			if err := file.Read(t.Context(), bytes.NewReader(data), part, []int{i}, nil, func(batch *vector.Batch) error {
				for row := range batch.Rows {
					if value := batch.Columns[0].Get(row); !value.IsNull() {
						column.Type.Text(env, value)
					}
				}
				return nil
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

func allocated() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestDamageNeitherCrashesNorAllocates(t *testing.T) {
	for _, format := range formats {
		whole := sample(t, format)
		if err := readAll(t, format, whole); err != nil {
			t.Fatal(err)
		}
		for at := range whole {
			if readAll(t, format, whole[:at]) == nil {
				t.Errorf("%s cut at %d was read", format, at)
			}
			before := allocated()
			for _, damage := range []string{"\x00\x7f\x02"[at%3:][:1], "\xfe\xff\xff\xff\x07"} {
				data := bytes.Clone(whole)
				copy(data[at:], damage)
				_ = readAll(t, format, data) // not all damage shows
			}
			if taken := allocated() - before; taken > 300<<20 {
				t.Errorf("%s damaged at %d took %d bytes", format, at, taken)
			}
		}
	}
}

func FuzzParquet(f *testing.F) {
	f.Add(sample(f, "parquet"))
	f.Fuzz(func(t *testing.T, data []byte) { _ = readAll(t, "parquet", data) })
}

func TestStatisticsProveAbsence(t *testing.T) {
	for _, format := range formats {
		data := sample(t, format)
		file, err := columnar.Find(format).Open(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			column    int
			low, high string
			open      bool
			excluded  bool
		}{
			{0, "29", "", false, false}, {0, "29", "", true, true}, {0, "", "10", false, false}, {0, "", "10", true, true}, {0, "", "", false, false},
			{1, "", "10", false, true}, {1, "30", "40", false, true}, {1, "30", "", false, format == "vortex"}, // Parquet's bounds leave NaN out
			{2, "b", "", false, true}, {2, "a long string 29", "", false, false}, {3, "-10.251", "", false, false}, {3, "-10.249", "", false, true},
		} {
			of := sampleColumns[c.column].Type
			filter := source.Filter{On: source.Column{Type: of}, Filter: scan.Filter{Low: parse(t, of, c.low), High: parse(t, of, c.high), LowOpen: c.open, HighOpen: c.open}}
			if file.Bounds(0, c.column).Excludes(filter) != c.excluded {
				t.Errorf("%s: %+v is wrong", format, c)
			}
		}
		isNull := source.Filter{Filter: scan.Filter{Kind: scan.IsNull}}
		if !file.Bounds(0, 0).Excludes(isNull) || file.Bounds(0, 1).Excludes(isNull) {
			t.Errorf("%s: the counts of NULLs are wrong", format)
		}
	}
}
