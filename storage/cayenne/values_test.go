package cayenne

import (
	"math/rand/v2"
	"slices"
	"strings"

	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

// sample is a column with values that Vortex's standard type holds, and awkward ones that it may not.
type sample struct {
	name              string
	typ               *types.Type
	mod               int32
	ordinary, awkward []string
}

var long = strings.Repeat("long prefix ", 8)

var samples = []sample{
	{"flag", types.Bool, types.NoMod, []string{"f", "t"}, nil},
	{"small", types.Int2, types.NoMod, []string{"-32768", "-1", "0", "1", "2", "32767"}, nil},
	{"medium", types.Int4, types.NoMod, []string{"-2147483648", "-5", "0", "7", "100000", "2147483647"}, nil},
	{"big", types.Int8, types.NoMod, []string{"-9223372036854775808", "-3", "0", "4", "9223372036854775807"}, nil},
	{"single", types.Float4, types.NoMod, []string{"-Infinity", "-1.5", "-0", "0", "0.1", "Infinity", "NaN"}, nil},
	{"double", types.Float8, types.NoMod, []string{"-Infinity", "-1e300", "-0", "0", "0.1", "2.5", "Infinity", "NaN"}, nil},
	{"price", types.Numeric, types.NumericMod(10, 2), []string{"-99999999.99", "-0.01", "0", "1.5", "1.51", "99999999.99"}, []string{"NaN"}},
	{"wide", types.Numeric, types.NumericMod(38, 3), []string{"-99999999999999999999999999999999999.999", "-9223372036854775.809",
		"0", "1.5", "9223372036854775.807", "12345678901234567890123"}, nil},
	{"number", types.Numeric, types.NoMod, []string{"-7.25", "0.00", "1.50", "3.75"},
		[]string{"-Infinity", "1.5", "1.505", "1e40", "1e-45", "100000000000000000000000000000000000000", "Infinity", "NaN"}},
	{"words", types.Text, types.NoMod, []string{"", "a", "ab", "exactly 12 b", "exactly 13 by", long + "a", long + "b", "é", "😀"}, nil},
	{"padded", types.Bpchar, 4 + 4, []string{"", "\x01", "a", "a\x01", "a b", "ab", "b"}, nil},
	{"blob", types.Bytea, types.NoMod, []string{`\x`, `\x00`, `\x0000`, `\x00ff`, `\x` + strings.Repeat("ff", 70), `\x` + strings.Repeat("ff", 71)}, nil},
	{"day", types.Date, types.NoMod, []string{"0001-01-01", "1969-12-31", "2000-01-01", "2024-02-29", "9999-12-31"},
		[]string{"-infinity", "4713-01-01 BC", "10000-01-01", "5874897-12-31", "infinity"}},
	{"clock", types.Time, types.NoMod, []string{"00:00", "12:00:00.000001", "23:59:59.999999"}, []string{"24:00"}},
	{"moment", types.Timestamp, types.NoMod, []string{"0001-01-01", "1969-12-31 23:59:59.999999", "2024-02-29 12:00", "9999-12-30 22:00"},
		[]string{"-infinity", "9999-12-31 23:59:59", "294276-12-31", "infinity"}},
	{"instant", types.Timestamptz, types.NoMod, []string{"0001-01-01 00:00Z", "1970-01-01 00:00Z", "2024-06-01 12:00+05:30"}, []string{"0044-03-15 BC", "infinity"}},
	{"span", types.Interval, types.NoMod, []string{"-1 year", "0", "1 day", "24:00", "1 mon", "30 days 00:00:00.000001"}, nil},
	{"uuid", types.UUID, types.NoMod, []string{"00000000-0000-0000-0000-000000000000", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
		"ffffffff-ffff-ffff-ffff-ffffffffffff"}, nil},
	{"document", types.JSONB, types.NoMod, []string{"[]", "null", `"é"`, "1.0", "1.00", "true", `[1, "` + long + `"]`, `{"a": {"b": []}}`}, nil},
}

func (s *sample) parse(texts []string, mod int32) []vector.Value {
	var values []vector.Value
	for _, text := range texts {
		values = append(values, must(s.typ.Parse(testEnv, text, mod)))
	}
	return values
}

// everyType has a bigint primary key and then a column for each sample.
func everyType() *schema.Table {
	table := integerTable(1 + len(samples))
	table.Columns[0].Name, table.Columns[0].NotNull = "id", true
	for i, s := range samples {
		column := &table.Columns[i+1]
		column.Name, column.Type, column.Mod = s.name, s.typ, s.mod
	}
	return table
}

func columnNamed(table *schema.Table, name string) schema.Column {
	return table.Columns[slices.IndexFunc(table.Columns, func(c schema.Column) bool { return c.Name == name })]
}

// generator makes rows and filters for everyType.
type generator struct {
	*rand.Rand
	ordinary, all, constants [][]vector.Value
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for _, s := range samples {
		texts := slices.Concat(s.ordinary, s.awkward)
		g.ordinary, g.all = append(g.ordinary, s.parse(s.ordinary, s.mod)), append(g.all, s.parse(texts, s.mod))
		if s.typ == types.Numeric {
			texts = append(texts, "1.4999", "1.505", "-0.005", "-1e30", "1e30", "NaN", "Infinity", "-Infinity")
		}
		// A filter's values need not fit the column's modifier.
		g.constants = append(g.constants, s.parse(texts, types.NoMod))
	}
	return g
}

// rows draws from a few of each column's values, so that bounds differ between calls.
func (g *generator) rows(ids []int, awkward bool) []row {
	rows := make([]row, len(ids))
	for i, id := range ids {
		rows[i] = append(make(row, 0, 1+len(samples)), int8Value(id))
	}
	for column := range samples {
		pool := g.ordinary[column]
		if awkward {
			pool = g.all[column]
		}
		choices := make([]vector.Value, 1+g.IntN(3))
		for i := range choices {
			if g.IntN(6) > 0 {
				choices[i] = pool[g.IntN(len(pool))]
			}
		}
		for i := range rows {
			rows[i] = append(rows[i], choices[g.IntN(len(choices))])
		}
	}
	return rows
}

// filter returns a filter on any column. IDs run up to maxID.
func (g *generator) filter(maxID int) scan.Filter {
	column, t := 0, types.Int8
	pick := func() vector.Value { return int8Value(g.IntN(maxID + 1)) }
	if g.IntN(5) > 0 {
		column = 1 + g.IntN(len(samples))
		t = samples[column-1].typ
		pick = func() vector.Value { return g.constants[column-1][g.IntN(len(g.constants[column-1]))] }
	}
	f := scan.Filter{Column: column, Optional: g.IntN(8) == 0}
	switch g.IntN(8) {
	case 0:
		f.Kind = scan.IsNull
	case 1, 2, 3:
		f.Kind = scan.In
		for range g.IntN(4) {
			f.Values = append(f.Values, pick())
		}
		slices.SortFunc(f.Values, t.Compare)
		f.Values = slices.CompactFunc(f.Values, func(a, b vector.Value) bool { return t.Compare(a, b) == 0 })
	default:
		if g.IntN(3) > 0 {
			f.Low, f.LowOpen = pick(), g.IntN(2) == 0
		}
		if g.IntN(3) > 0 {
			f.High, f.HighOpen = pick(), g.IntN(2) == 0
		}
	}
	return f
}

func (g *generator) request(maxID int) scan.Request {
	request := scan.Request{NoPruning: g.IntN(6) == 0, NoIndexes: g.IntN(6) == 0}
	for range 1 + g.IntN(2) {
		request.Filters = append(request.Filters, g.filter(maxID))
	}
	return request
}

func sequence(from, to int) []int {
	ids := make([]int, to-from)
	for i := range ids {
		ids[i] = from + i
	}
	return ids
}
