package document

import (
	stdjson "encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func parsed(t *testing.T, text string) Value {
	t.Helper()
	v, err := ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// layoutOf takes declarations such as "a int".
func layoutOf(t *testing.T, depth int, declared ...string) *Layout {
	t.Helper()
	dataset := &spicepod.Dataset{}
	for _, text := range declared {
		name, typeName, _ := strings.Cut(text, " ")
		dataset.Columns = append(dataset.Columns, spicepod.DeclaredColumn{Name: name, Type: typeName})
	}
	l, err := NewLayout(dataset, depth, "sample_size")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func columnsOf(t *testing.T, l *Layout, documents ...Value) []source.Column {
	t.Helper()
	sample := l.NewSample()
	for _, document := range documents {
		if err := sample.Add(document); err != nil {
			t.Fatal(err)
		}
	}
	return sample.Columns()
}

func heading(columns []source.Column) string {
	var parts []string
	for _, c := range columns {
		parts = append(parts, c.Name+" "+c.Type.Name)
	}
	return strings.Join(parts, ", ")
}

func rowText(d *Decoder, document Value) string {
	row, err := d.Row(document)
	if err != nil {
		return pgerror.From(err).Message + "; " + pgerror.From(err).Hint
	}
	parts := make([]string, len(row))
	for i, value := range row {
		if parts[i] = "NULL"; !value.IsNull() {
			v := vector.New(d.columns[i].Type.Kind)
			v.PushValue(value)
			parts[i] = string(d.columns[i].Type.AppendText(types.DefaultEnv(), nil, v, 0))
		}
	}
	return strings.Join(parts, "|")
}

func TestColumnsAndRows(t *testing.T) {
	for _, c := range []struct {
		depth                  int
		declared               []string
		sample, document, want string
	}{
		{0, nil, `[{"a":1,"b":1,"c":1,"d":null},{"b":0.10,"c":"x","e":[1]}]`, `{"a":2.0,"b":12345678901234567890.10,"c":true,"e":"s"}`,
			`a int8, b numeric, c text, d text, e jsonb: 2|12345678901234567890.10|true|NULL|"s"`},
		{0, nil, `[{"a":1}]`, `{"a":1.5}`, `a int8: column "a": 1.5 does not fit the type bigint; Declare the column as numeric under columns, or raise sample_size.`},
		{0, nil, `[{"a":1}]`, `{"a":"1"}`, `a int8: column "a": "1" does not fit the type bigint; Declare the column as text`},
		{1, nil, `[{"a":null},{"a":{"b":1,"c":{"d":2}}}]`, `{"a":{"c":{"d":3}}}`, `a.b int8, a.c jsonb: NULL|{"d": 3}`},
		{1, nil, `[{"a":1},{"a":{"b":1}}]`, `{"a":{"b":2}}`, `a jsonb, a.b int8: {"b": 2}|2`},
		{1, nil, `[{"a":{"b":1}}]`, `{"a":{"b":2},"a.b":3}`, `a.b int8: two fields`},
		{1, []string{"a jsonb", "a.b.c int", "z date"}, `[{"a":{"x":1}}]`, `{"a":{"b":{"c":"7"}},"z":"2024-02-29"}`, `a jsonb, a.b.c int4, z date: {"b": {"c": "7"}}|7|2024-02-29`},
		{0, []string{"tags text[]", "n int"}, `[{"Tags":[]}]`, `{"Tags":["a b",null,1]}`, `Tags _text, n int4: {"a b",NULL,1}|NULL`},
		{0, []string{"n int"}, `[]`, `{"n":1.5}`, `n int4: column "n": 1.5 does not fit the type integer; Change the type`},
		{0, []string{"at timestamptz"}, `[]`, `{"at":"now"}`, `at timestamptz: column "at": "now" does not fit`},
		{0, nil, `[{"":1}]`, `{"":2}`, `_00000000 int8: 2`},
		{0, nil, `[{"a":1}]`, `[1]`, `a int8: expected an object`},
	} {
		l := layoutOf(t, c.depth, c.declared...)
		columns := columnsOf(t, l, parsed(t, c.sample).Items...)
		if got := heading(columns) + ": " + rowText(l.NewDecoder(columns), parsed(t, c.document)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s, then %s:\n got %s\nwant %s", c.sample, c.document, got, c.want)
		}
	}
}

func TestValuesThatJSONLacks(t *testing.T) {
	field := func(v Value) Value { return Value{Kind: Object, Keys: []string{"v"}, Items: []Value{v}} }
	for _, c := range []struct {
		first, second Value
		want          string
	}{
		{IntegerOf(1), FloatOf(math.Inf(-1)), "v float8: -Infinity"},
		{FloatOf(0.1), IntegerOf(1<<53 + 1), "v numeric: 9007199254740993"},
		{Value{}, TimeOf(time.Date(-1, 2, 3, 4, 5, 6, 7000, time.UTC), ""), "v timestamptz: 0002-02-03 04:05:06.000007+00 BC"},
		{StringOf("x"), TimeOf(time.Unix(0, 0), "the epoch"), "v text: the epoch"},
		{Value{}, Value{Kind: Binary, Text: "\x00\xff"}, `v bytea: \x00ff`},
		{Value{}, Value{Kind: Array, Items: []Value{FloatOf(math.NaN()), {Kind: Binary, Text: "\xff"}}}, `v jsonb: ["NaN", "/w=="]`},
		{Value{}, StringOf("a\x00"), `v text: column "v": "a\u0000" does not fit`},
	} {
		l := layoutOf(t, 0)
		columns := columnsOf(t, l, field(c.first), field(c.second))
		if got := heading(columns) + ": " + rowText(l.NewDecoder(columns), field(c.second)); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestChangedReportsWhatTheColumnsLack(t *testing.T) {
	l := layoutOf(t, 1)
	d := l.NewDecoder(columnsOf(t, l, parsed(t, `{"a":1}`)))
	for _, c := range [][2]string{{`{"a":2,"b":null}`, ""}, {`{"b":{"c":true}}`, "a int8, b.c bool"}, {`{"b":{"c":false}}`, ""}, {`{"a":0.5}`, "a numeric, b.c bool"}} {
		got := ""
		_, err := d.Changed(parsed(t, c[0]), func(columns []source.Column) error { got = heading(columns); return nil })
		if got != c[1] || (err != nil) != strings.Contains(got, "numeric") {
			t.Errorf("%s: reported %q and returned %v, want %q", c[0], got, err, c[1])
		}
	}
}

func TestKeptColumnsOnlyWiden(t *testing.T) {
	l := layoutOf(t, 0)
	l.Keep(columnsOf(t, l, parsed(t, `{"a":1,"b":0.5,"c":"x","d":true}`)))
	if got, want := heading(columnsOf(t, l, parsed(t, `{"e":1,"a":0.5,"b":1,"c":[]}`))), "a numeric, b numeric, c text, d bool, e int8"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParseJSON(f *testing.F) {
	f.Add(` {"a\"":[1,-2.5e3,{"b":null}, true],"\u00e9":"\\"}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := ParseJSON([]byte(text))
		if err != nil {
			return
		}
		written := v.appendJSON(nil)
		if again := parsed(t, string(written)); !stdjson.Valid(written) || string(again.appendJSON(nil)) != string(written) {
			t.Errorf("%q is read as %q", text, written)
		}
	})
}
