//go:build integration

package cayenne

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"pimento/sql/datetime"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/tests/peers"
)

// ownForm gives a value as testdata/read_table.py prints it.
func ownForm(t *types.Type, value vector.Value) string {
	switch {
	case value.IsNull():
		return "NULL"
	case t == types.Interval:
		interval := vector.As[datetime.Interval](value)
		return fmt.Sprint(interval.Months, interval.Days, interval.Micros)
	case t == types.Bytea, t == types.JSONB:
		return hex.EncodeToString(value.Data)
	case t.Kind == vector.Float32:
		return fmt.Sprint(math.Float64bits(float64(vector.As[float32](value))))
	case t.Kind == vector.Float64:
		return fmt.Sprint(value.Bits[0])
	case t.Category == types.CategoryDatetime:
		return fmt.Sprint(value.Int())
	}
	return t.Text(testEnv, value)
}

// The reference reader finds a checkpointed table's rows through the mapping in docs/storage.md.
func TestReferenceReadsEveryType(t *testing.T) {
	f, g := newFixture(t, everyType(), Options{DataDir: t.TempDir()}), newGenerator(1)
	next := 0
	insert := func(rows []row) {
		f.check(f.insert(rows))
		f.check(f.Checkpoint(t.Context()))
		next += len(rows)
	}
	// Each value gets a file to itself, and then one with the others of its pool.
	for _, pools := range [][][]vector.Value{g.ordinary, g.all} {
		var together []row
		for i := range len(slices.MaxFunc(pools, func(a, b []vector.Value) int { return len(a) - len(b) })) + 1 {
			r := make(row, 1+len(pools))
			for column, pool := range pools {
				if i < len(pool) {
					r[1+column] = pool[i]
				}
			}
			r[0] = int8Value(next)
			insert([]row{r})
			together = append(together, append(row{int8Value(-next)}, r[1:]...))
		}
		insert(together)
	}
	for _, awkward := range []bool{false, true} {
		insert(g.rows(sequence(next, next+20000), awkward))
	}
	tx := f.Begin()
	f.check(f.write(tx, f.addresses(tx, 1000, 1999), nil))
	f.check(tx.Commit())
	insert(nil)

	columnTypes, want := map[string]string{}, map[string]map[string]string{}
	for _, r := range f.committed().rows {
		fields := map[string]string{}
		for i, column := range f.schema.Columns {
			columnTypes[column.Name], fields[column.Name] = column.Type.Name, ownForm(column.Type, r[i])
		}
		want[fields["id"]] = fields
	}
	files := must(filepath.Glob(filepath.Join(f.options.DataDir, "tables", "*", "*.vortex")))
	command := exec.Command(peers.Python(t), append([]string{"testdata/read_table.py", string(must(json.Marshal(columnTypes)))}, files...)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	var got []map[string]string
	if f.check(json.Unmarshal(output, &got)); len(got) != len(want) {
		t.Errorf("the reference finds %d rows, want %d", len(got), len(want))
	}
	for _, fields := range got {
		for name := range columnTypes {
			if expected := want[fields["id"]][name]; fields[name] != expected {
				t.Fatalf("row %s: the reference reads %s as %q, want %q", fields["id"], name, fields[name], expected)
			}
		}
	}
}
