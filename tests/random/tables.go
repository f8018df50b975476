package random

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// table has a unique id, a key k that refers to other tables' ids, and a column of every type.
type table struct {
	name string
	rows int
	// weight is how often it is chosen.
	weight int
	keyed  bool
	// layout is Cayenne's PARTITION BY and CLUSTER BY.
	layout string
	// files is how many checkpoints its load has. With a buffer, more rows follow the last.
	files  int
	buffer bool
	// changed tables have rows deleted and updated after the load.
	changed bool
	// dense tables have no NULL.
	dense bool
}

var tables = []table{
	{name: "nothing", weight: 1, buffer: true},
	{name: "single", rows: 1, weight: 1, files: 1},
	{name: "few", rows: 4, weight: 4, buffer: true},
	{name: "keyed", rows: 9, weight: 5, keyed: true, files: 1, buffer: true},
	{name: "dozen", rows: 12, weight: 5, files: 1},
	{name: "dense", rows: 20, weight: 3, files: 1, dense: true},
	{name: "parted", rows: 40, weight: 5, layout: "PARTITION BY (bucket(3, i4))", files: 2, buffer: true, changed: true},
	{name: "dated", rows: 60, weight: 2, layout: "PARTITION BY (date_trunc('month', ts)) CLUSTER BY (s)", files: 1},
	{name: "hundreds", rows: 400, weight: 4, keyed: true, layout: "CLUSTER BY (i4, d)", files: 3, changed: true},
	{name: "buffered", rows: 5000, weight: 2, buffer: true, changed: true},
	{name: "thousands", rows: 9000, weight: 3, keyed: true, layout: "PARTITION BY (bucket(2, id)) CLUSTER BY (n)", files: 2, buffer: true, changed: true},
	{name: "large", rows: 70000, weight: 2, files: 1, changed: true},
}

// viewSuffix ends the name of the view that shows most of a table's rows.
const viewSuffix = "_view"

// Step is a statement that builds the tables. Data is the input of a COPY.
type Step struct{ SQL, Data string }

// Setup returns the steps that create and fill the tables. Cayenne's layouts
// and checkpoints are left out for PostgreSQL; the rows are the same.
func Setup(seed uint64, cayenne bool) []Step {
	steps := slices.Clone(enumSteps)
	// A checkpoint flushes every table, so rows that stay in a buffer come last.
	var buffered []Step
	for i, t := range tables {
		rng := rand.New(rand.NewPCG(seed, uint64(i)))
		steps = append(steps, Step{SQL: t.definition(cayenne)})
		steps = append(steps, Step{SQL: "CREATE VIEW " + t.name + viewSuffix + " AS SELECT * FROM " + t.name + " WHERE id % 5 <> 1 OR b"})
		loads := t.files
		if t.buffer {
			loads++
		}
		for load := range loads {
			step := Step{SQL: "COPY " + t.name + " FROM STDIN (FORMAT csv)", Data: t.csv(rng, t.rows*load/loads, t.rows*(load+1)/loads)}
			switch {
			case load == t.files:
				buffered = append(buffered, step)
			case cayenne:
				steps = append(steps, step, Step{SQL: "CHECKPOINT"})
			default:
				steps = append(steps, step)
			}
		}
		if t.changed {
			buffered = append(buffered, Step{SQL: "DELETE FROM " + t.name + " WHERE id % 11 = 3"},
				Step{SQL: "UPDATE " + t.name + " SET i4 = i2, s = v WHERE id % 37 = 5"})
		}
	}
	return append(steps, buffered...)
}

func (t table) definition(cayenne bool) string {
	sql := "CREATE TABLE " + t.name + " (id int4"
	if t.keyed {
		sql += " PRIMARY KEY"
	}
	sql += ", k int4"
	for _, typ := range sqlTypes {
		sql += ", " + typ.column + " " + cmp.Or(typ.stored, typ.name)
	}
	if cayenne {
		return sql + ") " + t.layout
	}
	return sql + ")"
}

func (t table) csv(rng *rand.Rand, from, to int) string {
	var out strings.Builder
	// Edge values force the general encodings, so only some columns of each load have them.
	edgy := rng.Uint64()
	for id := from; id < to; id++ {
		out.WriteString(strconv.Itoa(id) + ",")
		if t.dense || rng.IntN(8) > 0 {
			out.WriteString(strconv.Itoa(rng.IntN(t.rows + 1)))
		}
		for i, typ := range sqlTypes {
			out.WriteByte(',')
			values := typ.common
			if edgy>>i&1 != 0 && rng.IntN(6) == 0 {
				values = typ.edges
			}
			if t.dense || rng.IntN(6) > 0 {
				fmt.Fprintf(&out, `"%s"`, strings.ReplaceAll(values[rng.IntN(len(values))], `"`, `""`))
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// columns returns the table's columns under an alias: id, k, and then one for each type.
func (t table) columns(alias string) []column {
	columns := []column{{sql: alias + ".id", typ: intType, stored: true, key: true}, {sql: alias + ".k", typ: intType, stored: true, key: true}}
	for _, typ := range sqlTypes {
		columns = append(columns, column{sql: alias + "." + typ.column, typ: typ, stored: true})
	}
	return columns
}
