package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// memory is a store of names and contents, all of which are at any location.
type memory map[string]string

func (m memory) List(context.Context, string) (objects []files.Object, _ error) {
	for name, contents := range m {
		objects = append(objects, files.Object{Name: name, Size: int64(len(contents)), Version: contents})
	}
	return objects, nil
}

func (m memory) Open(_ context.Context, o files.Object) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(m[o.Name])), nil
}

func (memory) OpenRanges(context.Context, files.Object) (files.Ranges, error) {
	return nil, errors.ErrUnsupported
}

func (memory) Close() {}

// open makes a source of a store. The keys are the dataset's, in YAML's flow style.
func open(t testing.TB, store files.Store, location, keys string) source.Source {
	t.Helper()
	pod, err := spicepod.Parse("spicepod.yaml", []byte("version: v1\nkind: Spicepod\nname: p\ndatasets:\n- {from: 'file:x', name: t, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	params := pod.Datasets[0].Params.Reader()
	s, err := files.New(store, location, pod.Datasets[0], params)
	if err := errors.Join(err, params.Err()); err != nil {
		t.Fatal(err)
	}
	return s
}

// dump returns a line for the columns and one for each row, or the error and its hint.
func dump(s source.Source) string {
	ctx, env := context.Background(), types.DefaultEnv()
	failure := func(err error) string { return "ERROR " + err.Error() + "; " + pgerror.From(err).Hint }
	schema, err := s.Describe(ctx)
	if err != nil {
		return failure(err)
	}
	var cells []string
	for _, c := range schema.Columns {
		cells = append(cells, c.Name+" "+c.Type.Name)
	}
	lines := []string{strings.Join(cells, "|")}
	plan, err := s.Plan(ctx, &source.Request{Env: env, Columns: schema.Columns})
	for split := 0; err == nil && split < plan.Splits; split++ {
		err = plan.Read(ctx, split, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				for i, column := range batch.Columns {
					if cells[i] = "NULL"; !column.IsNull(row) {
						cells[i] = schema.Columns[i].Type.Text(env, column.Get(row))
					}
				}
				lines = append(lines, strings.Join(cells, "|"))
			}
			return nil
		})
	}
	if err != nil {
		return failure(err)
	}
	return strings.Join(lines, "\n")
}

func read(t testing.TB, name, contents, keys string) string {
	t.Helper()
	return dump(open(t, memory{name: contents}, name, keys))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	return must(&packed, errors.Join(err, w.Close())).String()
}

const (
	clean = "id,name,price,day\n1,Zoë,1234.5,2024-01-31\n2,Bo €,-0.125,2024-03-04\n3,,7.250,2024-12-01\n"
	table = "id int8|name text|price numeric|day date\n1|Zoë|1234.5|2024-01-31\n2|Bo €|-0.125|2024-03-04\n3|NULL|7.250|2024-12-01"
)

func savedForms() map[string]string {
	replace := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	dates := func(a, b, c string) string { return replace(clean, "2024-01-31", a, "2024-03-04", b, "2024-12-01", c) }
	german := replace(clean, ",", ";", ".", ",")
	return map[string]string{
		"clean":               clean,
		"BOM":                 "\ufeff" + clean,
		"CRLF":                replace(clean, "\n", "\r\n"),
		"CR":                  replace(clean, "\n", "\r"),
		"no last newline":     strings.TrimSpace(clean),
		"UTF-16":              must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"UTF-16BE, no BOM":    must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(clean)),
		"Windows-1252":        must(charmap.Windows1252.NewEncoder().String(clean)),
		"gzip":                gzipped(clean),
		"zstd":                string(must(zstd.NewWriter(nil)).EncodeAll([]byte(clean), nil)),
		"semicolons":          replace(clean, ",", ";"),
		"tabs":                replace(clean, ",", "\t"),
		"bars":                replace(clean, ",", "|"),
		"sep line":            "sep=^\n" + replace(clean, ",", "^"),
		"spaces":              replace(clean, ",", ", "),
		"spaces at the end":   replace(clean, "\n", "  \n"),
		"all quoted":          `"` + strings.TrimSuffix(replace(clean, ",", `","`, "\n", "\"\n\""), `"`),
		"decimal comma":       german,
		"quoted decimals":     replace(clean, "1234.5", `"1234,5"`, "-0.125", `"-0,125"`, "7.250", `"7,250"`),
		"thousands points":    replace(german, "1234", "1.234"),
		"thousands spaces":    replace(german, "1234", "1\u00a0234"),
		"thousands commas":    replace(clean, "1234.5", `"1,234.5"`),
		"exponent":            replace(clean, "1234.5", "1.2345E+3"),
		"title":               "Sales\n" + clean,
		"title with commas":   "Sales, north, south, east, west\n\n" + clean,
		"padded title":        "Sales;;;\n;;;\n" + german,
		"notes":               "Exported,2024-05-01\nBy,me\n" + clean,
		"comments":            "# Exported: today\n# Source: here\n" + clean,
		"group names":         "Details,,Values,\n" + clean,
		"blank rows":          "\n" + replace(clean, "\n", "\n\n") + ",,,\n,,,\n",
		"empty margins":       "," + strings.TrimSuffix(replace(clean, "\n", ",\n,"), ","),
		"day first":           dates("31/01/2024", "04/03/2024", "01/12/2024"),
		"month first":         dates("1/31/2024", "3/4/2024", "12/1/2024"),
		"short years":         dates("1/31/24", "3/4/24", "12/1/24"),
		"dots":                dates("31.01.2024", "04.03.2024", "01.12.2024"),
		"year first":          dates("2024/01/31", "2024/3/4", "2024/12/01"),
		"names of the months": dates("31 Jan 2024", `"March 4, 2024"`, "01-DEC-24"),
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, contents := range savedForms() {
		if got := read(t, "t.csv", contents, ""); got != table {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

// cases have the whole answer, or the parts of an error between stars.
var cases = []struct{ name, contents, keys, want string }{
	{"t.csv", "zip,big,f,ok,at,tz,tel,ip\n01234,9223372036854775808,1e300,TRUE,2024-01-02,2024-01-02T03:04:05+05:30,+4915112345678,192.168.100.200\n" +
		"99999,1,NaN,false,2024-01-02 3:04 PM,2024-01-02T00:00:00Z,1,192.168.100.201\n", "",
		"zip text|big numeric|f float8|ok bool|at timestamp|tz timestamptz|tel text|ip text\n" +
			"01234|9223372036854775808|1e+300|t|2024-01-02 00:00:00|2024-01-01 21:34:05+00|+4915112345678|192.168.100.200\n" +
			"99999|1|NaN|f|2024-01-02 15:04:00|2024-01-02 00:00:00+00|1|192.168.100.201"},
	{"t.csv", "a,a,,A\n\"x\"\"y\n\",5\" nail, z ,n/a\n", "", "a text|a_2 text|column_3 text|A text\nx\"y\n|5\" nail| z |n/a"},
	{"t.csv", "a,b\n1,2\nn/a,2.5\n", "", "a text|b numeric\n1|2\nn/a|2.5"},
	{"t.csv", "a,b\n1,2\nn/a,3\n", "params: {csv_null: n/a}", "a int8|b int8\n1|2\nNULL|3"},
	{"t.csv", "a,b\n1.234,x\n", "", "a numeric|b text\n1.234|x"},
	{"t.csv", "a,b\n1.5,\"1,2\"\n", "", "a numeric|b text\n1.5|1,2"},
	{"t.csv", "a,b\n1.234,\"1,2\"\n", "", "ERROR *1.234*decimal_separator"},
	{"t.csv", "a;b\n1.234;2,5\n", "", "a int8|b numeric\n1234|2.5"},
	{"t.csv", "a;b\n1.234;x\n", "", `ERROR file "t.csv": line 2, column "a"*1.234*decimal_separator`},
	{"t.csv", "a;b\n1,234;x\n", "params: {decimal_separator: ','}", "a numeric|b text\n1.234|x"},
	{"t.csv", "price\n1,5\n2,25\n3\n", "", "price numeric\n1.5\n2.25\n3"},
	{"t.csv", "tags\na;b\nc;d\n", "", "tags text\na;b\nc;d"},
	{"t.csv", "tags\na|b|c\nd|e|f\nplain\n", "", "tags text\na|b|c\nd|e|f\nplain"},
	{"t.csv", ",a\nx,y\nz,1\n", "", "column_1 text|a text\nx|y\nz|1"},
	{"t.csv", "Population,,\nCountry,2020,2021\nFiji,1,2\n", "", "Country text|2020 int8|2021 int8\nFiji|1|2"},
	{"t.csv", "d\n03/04/2024\n", "", `ERROR *line 2, column "d"*03/04/2024*date_order`},
	{"t.csv", "d\n03/04/2024\n", "params: {date_order: dmy}", "d date\n2024-04-03"},
	{"t.csv", "d\n03/04/2024\n", "columns: [{name: D, type: text}]", "d text\n03/04/2024"},
	{"t.csv", "d\n12/31/2024\n", "params: {date_order: dmy}", `ERROR *line 2*12/31/2024*date_order`},
	{"t.csv", "d\n03/04/2024\n05/04/2024\n13/04/2024\n", "params: {schema_infer_max_records: 1}", "d date\n2024-04-03\n2024-04-05\n2024-04-13"},
	{"t.csv", "d,e\n03/04/2024,04/13/2024\n", "", "d date|e date\n2024-03-04|2024-04-13"},
	{"t.csv", "d,e\n13/04/2024,2024-02-30\n04/13/2024,2024-02-01\n", "", "d text|e text\n13/04/2024|2024-02-30\n04/13/2024|2024-02-01"},
	{"t.csv", "a,b\n1,\"x\ny\"\n2.5,z\n", "params: {schema_infer_max_records: 1}", `ERROR file "t.csv": line 4, column "a": "2.5"*bigint*schema_infer_max_records`},
	{"t.csv", "a\n1\n007\n", "params: {schema_infer_max_records: 1}", `ERROR *line 3*007`},
	{"t.csv", "a\n2024-01-01\n2024-01-01 10:00\n", "params: {schema_infer_max_records: 1}", `ERROR *line 3*date`},
	{"t.csv", "a\n2024-01-01 10:00\n2024-01-01 10:00+02\n", "params: {schema_infer_max_records: 1}", `ERROR *line 3*timestamp`},
	{"t.csv", "a,b,c,d,e\n007,1.005,\"{1,2}\",2024-01-01,yes\n", `columns: [{name: a, type: Int32}, {name: b, type: "numeric(5, 2)"}, {name: c, type: "int[]"}, ` +
		`{name: d, type: 'Timestamp(Microsecond, Some("UTC"))'}, {name: e, type: boolean}]`, "a int4|b numeric|c _int4|d timestamptz|e bool\n7|1.01|{1,2}|2024-01-01 00:00:00+00|t"},
	{"t.csv", "a\n1\n", "columns: [{name: a, type: integr}]", `ERROR *unknown type "integr"`},
	{"t.csv", "a,b\n1,2\n3\n", "", "ERROR *line 3 has 1 fields"},
	{"t.csv", "a,b\nx,y,z\np,q,r\n", "", "ERROR *line 2 has 3 fields*csv_skip_rows"},
	{"t.csv", "a,b\n1,\"x\n2,y\n", "", "ERROR *line 2: a quote is not closed"},
	{"t.csv", "x\"\ny,z\na,b\n1,2\n", "params: {csv_skip_rows: 2}", "a int8|b int8\n1|2"},
	{"t.csv", "1:'a\\'b:'\n", `params: {csv_has_header: false, csv_delimiter: ":", csv_quote: "'", csv_escape: '\'}`, "column_1 int8|column_2 text\n1|a'b:"},
	{"t.tsv", "a\tb\n\"x\" y\t1\n", "params: {tsv_quote: none}", "a text|b int8\n\"x\" y|1"},
	{"t.csv", "a\n\xcc\xee\xf1\xea\xe2\xe0\n", "", "ERROR *line 2*file_encoding"},
	{"t.csv", "a\n\xcc\xee\xf1\xea\xe2\xe0\n", "params: {file_encoding: windows-1251}", "a text\nМосква"},
	{"t.csv", "a,b\n", "", "a text|b text"},
	{"t.csv", "", "", "ERROR *empty"},
	{"t.csv.gz", gzipped(clean)[:50], "", "ERROR *t.csv.gz*unexpected EOF"},
	{"t.txt", clean, "", "ERROR *file_format"},
	{"t.txt", clean, "params: {file_format: csv}", table},
	{"t.json", `[{"a":1,"b":{"x":[1]},"c":"12","d":"2024-01-02"},` + "\n" + `{"e":true,"c":"\u00e9\n","b":"s","a":1.5,"d":null}]`, "",
		"a numeric|b jsonb|c text|d date|e bool\n1|{\"x\": [1]}|12|2024-01-02|NULL\n1.5|\"s\"|é\n|NULL|t"},
	{"t.json", "\ufeff{\n \"a\": 1\n}\n", "", "a int8\n1"},
	{"t.jsonl", "{\"a\":1}\r\n\r\n{\"A\":\"caf\xe9\",\"a\":\"x\"}\r\n{}", "", "a text|A text\n1|NULL\nx|café\nNULL|NULL"},
	{"t.json", `{"n":[{"a":0}],"x/y":[0,{"rows":[{"a":1},{"a":2}],"z":1}],"m":"}"}`, "params: {json_pointer: /x~1y/1/rows}", "a int8\n1\n2"},
	{"t.json", `{"data":[]}`, "params: {json_pointer: /rows}", `ERROR *json_pointer "/rows"`},
	{"t.json", `{"a":{"b":1,"c":{"d":[2]}}}`, "params: {flatten_json: true}", "a.b int8|a.c.d jsonb\n1|[2]"},
	{"t.json", `[{"a":1},`, "", "ERROR *ends too early"},
	{"t.json", `[{"a":1} {"a":2}]`, "", "ERROR *expected ','"},
	{"t.json", `[1]`, "", "ERROR *expected an object"},
	{"t.jsonl", "{\"a\":1}\n{\"a\":01}\n", "", "ERROR *line 2: invalid JSON"},
	{"t.jsonl", "{\"a\":1}\n{\"a\":[]}\n", "params: {schema_infer_max_records: 1}", `ERROR *line 2, column "a"`},
}

func matches(got, want string) bool {
	if !strings.HasPrefix(want, "ERROR ") {
		return got == want
	}
	for part := range strings.SplitSeq(want, "*") {
		var found bool
		if _, got, found = strings.Cut(got, part); !found {
			return false
		}
	}
	return true
}

func TestReading(t *testing.T) {
	for _, c := range cases {
		if got := read(t, c.name, c.contents, c.keys); !matches(got, c.want) {
			t.Errorf("%q with %s\ngot:\n%s\nwant:\n%s", c.contents, c.keys, got, c.want)
		}
	}
}

func TestFilesDiffer(t *testing.T) {
	store := memory{"d/1.csv": "id,day\n1,13/01/2024\n", "d/2.csv": "DAY;Id;note\n03/04/2024;2,5;x\n", "d/3.csv": "day\n01/13/2024\n02/03/2024\n"}
	if got := dump(open(t, store, "d", "")); !matches(got, `ERROR file "d/2.csv"*date_order`) {
		t.Errorf("files that disagree give\n%s", got)
	}
	delete(store, "d/3.csv")
	if got := dump(open(t, store, "d", "")); got != "id numeric|day date|note text\n1|2024-01-13|NULL\n2.5|2024-04-03|x" {
		t.Error(got)
	}
}

func TestColumnsStaySteady(t *testing.T) {
	store := memory{}
	s := open(t, store, "t.csv", "")
	for _, step := range [][2]string{
		{"a,b\n1.5,x\n", "a numeric|b text\n1.5|x"},
		{"B,A\n1,2\n", "b text|a numeric\n1|2"},
		{"a,b\n", "a numeric|b text"},
		{"a,b\nx,y\n", "a text|b text\nx|y"},
	} {
		if store["t.csv"] = step[0]; dump(s) != step[1] {
			t.Errorf("%q gives\n%s", step[0], dump(s))
		}
	}
}

func TestRecordsCrossTheWindow(t *testing.T) {
	long := strings.Repeat("é", windowBytes)
	want := "a int8|b text" + strings.Repeat("\n12|x\"\ny", 60_000) + "\n3|" + long
	for name, contents := range map[string]string{
		"t.csv":  "a,b\r\n" + strings.Repeat("12,\"x\"\"\ny\"\r\n", 60_000) + "3," + long,
		"t.json": "[" + strings.Repeat(`{"a": 12, "b": "x\"\ny"}, `, 60_000) + `{"a":3,"b":"` + long + `"}]`,
	} {
		if got := read(t, name, contents, ""); got != want {
			t.Errorf("%s gives %s", name, clip(got, 200))
		}
	}
}

func TestRecordsAreBounded(t *testing.T) {
	endless := strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 1000)
	for name, start := range map[string]string{"t.csv.gz": "a\n\"", "t.json.gz": `{"a":"`} {
		if got := read(t, name, gzipped(start)+endless, ""); !matches(got, "ERROR *longer than 64 MiB") {
			t.Errorf("%s gives %s", name, clip(got, 200))
		}
	}
}

func TestLargestRecord(t *testing.T) {
	long := gzipped("a\n") + strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 63) + gzipped(strings.Repeat("x", 1<<20-2)+"\n")
	if got := read(t, "t.csv.gz", long, ""); len(got) < maxRecordBytes {
		t.Errorf("got %s", clip(got, 200))
	}
	long = gzipped(`{"a":"`) + strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 63) + gzipped(strings.Repeat("x", 1<<20-100)+`"}`)
	if got := read(t, "t.json.gz", long, ""); len(got) < maxRecordBytes-100 {
		t.Errorf("got %s", clip(got, 200))
	}
}

func TestZstdWindowIsBounded(t *testing.T) {
	for log, want := range map[byte]string{27: "a text\nx", 28: "ERROR *window*"} {
		// A frame's header and one raw block.
		frame := "\x28\xb5\x2f\xfd\x00" + string([]byte{(log - 10) << 3}) + "\x21\x00\x00a\nx\n"
		if got := read(t, "t.csv.zst", frame, ""); !matches(got, want) {
			t.Errorf("a window of 2^%d bytes gives %s", log, got)
		}
	}
}

func TestColumnsAreBounded(t *testing.T) {
	for _, columns := range []int{maxColumns, maxColumns + 1} {
		got := read(t, "t.csv", strings.Repeat("1,", columns-1)+"1\n", "params: {csv_has_header: false}")
		if matches(got, "ERROR *more than 1600 columns") != (columns > maxColumns) {
			t.Errorf("%d columns give %s", columns, clip(got, 200))
		}
		members := make([]string, columns)
		for i := range members {
			members[i] = fmt.Sprintf(`"c%d":1`, i)
		}
		if got := read(t, "t.json", "{"+strings.Join(members, ",")+"}", ""); matches(got, "ERROR *more than 1600 *") != (columns > maxColumns) {
			t.Errorf("%d members give %s", columns, clip(got, 200))
		}
	}
}

// fuzz checks that nothing panics, and that every value fits the type that was inferred from it.
func fuzz(f *testing.F, name string, keys ...string) {
	for _, c := range cases {
		f.Add(c.contents, uint8(len(c.keys)))
	}
	for _, contents := range savedForms() {
		f.Add(contents, uint8(0))
	}
	f.Fuzz(func(t *testing.T, contents string, choice uint8) {
		got := read(t, name, contents, keys[int(choice)%len(keys)])
		if matches(got, "ERROR *does not fit the type") && !strings.Contains(got, "type jsonb") || types.CheckText([]byte(got)) != nil {
			t.Error(got)
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzz(f, "t.csv", "", `params: {csv_has_header: false, csv_escape: '\'}`)
}

func FuzzJSON(f *testing.F) {
	fuzz(f, "t.json", "", "params: {json_pointer: /a/0}", "params: {flatten_json: true}")
}
