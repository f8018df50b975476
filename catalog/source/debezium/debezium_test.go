package debezium

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/twmb/avro"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// readerOf takes declarations such as "a int".
func readerOf(t testing.TB, declared ...string) *Reader {
	t.Helper()
	r := &Reader{dataset: &spicepod.Dataset{}, prefix: "cdc_", decimals: "auto", placeholder: "__debezium_unavailable_value"}
	for _, text := range declared {
		name, typeName, _ := strings.Cut(text, " ")
		r.dataset.Columns = append(r.dataset.Columns, spicepod.DeclaredColumn{Name: name, Type: typeName})
	}
	var err error
	if r.layout, err = document.NewLayout(r.dataset, 0, ""); err != nil {
		t.Fatal(err)
	}
	return r
}

// changesText shows what some messages do to a table whose first column is its key, or the error.
func changesText(r *Reader, messages []Message, err error) string {
	var lines []string
	var changes *Changes
	for _, m := range messages {
		var e *Event
		if e, err = m.Event(); err != nil {
			break
		}
		if changes == nil {
			columns := r.Declared()
			if e.HasSchema() {
				columns, _ = r.Columns(e)
			}
			if len(columns) == 0 {
				return "no columns"
			}
			changes = r.NewChanges(source.Followed{Columns: columns, Key: []int{0}}, func(c *source.Change) error {
				lines = append(lines, rowText(columns, c.Old, nil)+">"+rowText(columns, c.New, c.Unchanged))
				return nil
			}, nil)
			if e.HasSchema() {
				changes.report = func([]source.Column) error { return nil }
			}
		}
		if err = changes.Add(e); err != nil {
			break
		}
	}
	if err != nil {
		return pgerror.From(err).Message
	} else if changes != nil {
		_ = changes.End()
	}
	return strings.Join(lines, "; ")
}

func rowText(columns []source.Column, row []vector.Value, unchanged []bool) string {
	var parts []string
	for i, v := range row {
		if unchanged != nil && unchanged[i] {
			parts = append(parts, "same")
		} else if !v.IsNull() {
			parts = append(parts, columns[i].Type.Text(types.DefaultEnv(), v))
		}
	}
	return strings.Join(parts, "|")
}

func jsonText(r *Reader, body string) string {
	messages, err := r.JSONMessages([]byte(body))
	return changesText(r, messages, err)
}

func TestValuesWithoutASchema(t *testing.T) {
	for _, c := range [][3]string{
		{"numeric(10,2)", `"+x4="`, "-12.50"}, {"numeric(10,2)", `"12.5"`, "12.50"}, {"numeric(10,2)", `1e2`, "100.00"}, {"numeric(10,2)", `"NAN"`, "NaN"},
		{"numeric(10,0)", `"1234"`, `column "v": "1234" may be that number, or the base64 of -2658824`}, {"numeric(4,0)", `"1234"`, "1234"},
		{"numeric", `{"scale":3,"value":"/w=="}`, "-0.001"}, {"numeric", `{"scale":-2,"value":"AQ=="}`, "100"}, {"numeric", `"1234"`, "1234"},
		{"numeric", `{"scale":1,"value":""}`, `column "v": a decimal of 0 bytes`}, {"numeric(5,1)[]", `["Dw==",null]`, "{1.5,NULL}"},
		{"date", `-1`, "1969-12-31"}, {"date", `"2024-02-29"`, "2024-02-29"}, {"date", `1700000000000`, `column "v": 1700000000000 is not a value of the type date`},
		{"timestamp", `1700000000000001`, "2023-11-14 22:13:20.000001"}, {"timestamp", `-1`, "1969-12-31 23:59:59.999999"},
		{"timestamp", `1700000000000`, `column "v": 1700000000000 does not look like`}, {"timestamp(6)", `1700000000000`, "1970-01-20 16:13:20"},
		{"timestamp(3)", `1700000000001`, "2023-11-14 22:13:20.001"}, {"Timestamp(Millisecond, None)", `1`, "1970-01-01 00:00:00.001"},
		{"Timestamp(Nanosecond)", `1000`, "1970-01-01 00:00:00.000001"}, {"Timestamp(Second)", `1`, "1970-01-01 00:00:01"},
		{"timestamptz", `"2024-01-01T00:00:00+05:30"`, "2023-12-31 18:30:00+00"}, {"timestamptz", `"now"`, `column "v": "now" does not fit`},
		{"time", `3723000004`, "01:02:03.000004"}, {"time(3)", `3723004`, "01:02:03.004"}, {"time", `90000000000`, `column "v": "25:00:00" does not fit`},
		{"interval", `-90000000001`, "-25:00:00.000001"}, {"interval", `"P1Y2M-3DT4H5M6.7S"`, "1 year 2 mons -3 days +04:05:06.7"},
		{"bytea", `"AP8="`, `\x00ff`}, {"bytea", `"no!"`, `column "v": "no!" is not base64`}, {"bit(10)", `"AwI="`, "1000000011"},
		{"jsonb", `"{\"a\":1}"`, `{"a": 1}`}, {"jsonb", `{"a":1}`, `{"a": 1}`}, {"jsonb", `"null"`, `null`},
		{"int", `1.5`, `column "v": 1.5 does not fit`}, {"int", `2147483648`, `column "v": 2147483648 does not fit`}, {"varchar(2)", `"abc"`, `column "v": "abc" does not fit`},
	} {
		got := strings.TrimPrefix(jsonText(readerOf(t, "id int", "v "+c[0]), `{"op":"c","after":{"id":1,"v":`+c[1]+`}}`), ">1|")
		if got != c[2] && (!strings.HasPrefix(c[2], "column") || !strings.HasPrefix(got, c[2])) {
			t.Errorf("%s as %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestEvents(t *testing.T) {
	const same = `"__debezium_unavailable_value"`
	for _, c := range [][2]string{
		{`[{"op":"r","after":{"ID":1,"v":` + same + `}},null,{"op":"m"},{"op":"t"}]`, ">1|__debezium_unavailable_value; >"},
		{`{"schema":null,"payload":{"op":"u","after":{"id":1,"v":` + same + `}}} {"payload":{"op":"d","before":{"id":1,"v":"x"}}}`, ">1|same; 1>"},
		{`{"op":"u","before":{"id":1},"after":{"id":2}}`, "1>2"},
		{`{"op":"d","before":{"id":1}}` + "\nnull\n" + `{"op":"c","after":{"id":2,"v":` + same + `}}`, "1>2|same"},
		{`{"op":"d","before":{"id":1},"source":{"lsn":1}} {"op":"c","after":{"id":2,"v":` + same + `},"source":{"lsn":2}}`, "1>; >2|same"},
		{`{"op":"d","before":{"id":1}} {"op":"c","after":{"id":2}}`, "1>; >2"},
		{`{"op":"d"}`, `"before" lacks the values by which to find the row`},
		{`{"op":"c","after":{"v":"x"}}`, `"after" has no value for the key column "id"`},
		{`{"op":"c","after":{"id":1,"w":1}}`, `the dataset has no column "w"`},
		{`{"op":"c"}`, `an event whose "op" is "c" needs an object for "after"`},
		{`{"op":""}`, `"op" is "", and not one of c, r, u, d, t and m`},
		{`{"id":1}`, `it is not a change event, which is an object with "op"`},
		{`{"op":"t"} {"op"`, `invalid JSON after byte 10: unexpected EOF`},
	} {
		if got := jsonText(readerOf(t, "id int", "v text"), c[0]); got != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

const avroEnvelope = `{"type":"record","name":"Envelope","fields":[{"name":"before","type":["null",{"type":"record","name":"Value","fields":[
	{"name":"id","type":"int"},{"name":"n","type":{"type":"bytes","logicalType":"decimal","precision":5,"scale":2}},
	{"name":"at","type":["null",{"type":"long","logicalType":"timestamp-millis"}]},{"name":"u","type":{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}},
	{"name":"e","type":{"type":"enum","name":"E","symbols":["a"]}}]}]},{"name":"after","type":["null","Value"]},{"name":"op","type":"string"}]}`

func avroEvent(t testing.TB) string {
	data, err := avro.MustParse(avroEnvelope).Encode(map[string]any{"before": nil, "op": "c", "after": map[string]any{"id": 1, "n": "-1.50", "at": 1, "u": [16]byte{15: 1}, "e": "a"}})
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAvro(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "p@ss" || r.URL.Path == "/base/schemas/ids/9" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path != "/base/schemas/ids/7" {
			w.WriteHeader(http.StatusNotFound)
		} else {
			_, _ = fmt.Fprintf(w, `{"schema":%q}`, avroEnvelope)
		}
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	const row = ">1|-1.50|1970-01-01 00:00:00.001|00000000-0000-0000-0000-000000000001|a"
	event, frame := avroEvent(t), "\x00\x00\x00\x00\x07"
	for _, c := range []struct {
		hasRegistry        bool
		schema, body, want string
	}{
		{false, avroEnvelope, event + event, row + "; " + row},
		{false, avroEnvelope, frame + event, row},
		{true, avroEnvelope, event, row},
		{true, "", frame + event + frame + event, row + "; " + row},
		{true, "", frame + event[:9], "event 1: it is not Avro of its schema"},
		{true, "", "\x00\x00\x00\x00\x08" + event, "event 1: the schema registry at " + host + " has no schema 8"},
		{true, "", "\x00\x00\x00\x00\x09" + event, "event 1: could not read from the schema registry at " + host + ": 401"},
		{true, "", "\x02" + event, "event 1: it is not in Confluent's wire format"},
		{false, `"null"`, "x", "event 1: its Avro schema is not that of a change event"},
		{false, `{`, event, "invalid Avro schema"},
	} {
		r := readerOf(t)
		if c.hasRegistry {
			r.registry = &registry{&url.URL{Scheme: "http", User: url.UserPassword("me", "p@ss"), Host: host, Path: "/base"}}
		}
		messages, err := r.AvroMessages(t.Context(), []byte(c.body), c.schema)
		if got := changesText(r, messages, err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q:\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

// FuzzMessages looks for panics.
func FuzzMessages(f *testing.F) {
	f.Add(avroEvent(f))
	f.Add(`{"op":"u","before":{"id":1},"after":{"id":2,"n":"+x4=","at":"-0043-03-15T01:00:00Z","a":[{"years":1}]}}`)
	f.Add(`{"schema":{"type":"struct","fields":[{"field":"after","type":"struct","fields":[{"field":"id","type":"int32"},{"field":"n","type":"bytes",` +
		`"name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}},{"field":"a","type":"array","items":{"type":"bytes",` +
		`"name":"io.debezium.data.Bits","parameters":{"length":"9"}}}]}]},"payload":{"op":"c","after":{"id":1,"n":"AQ==","a":["AQ=="]}}}`)
	r := readerOf(f, "id int", "n numeric(6,2)", "at timestamp", "a interval[]")
	f.Fuzz(func(_ *testing.T, body string) {
		jsonText(r, body)
		messages, err := r.AvroMessages(context.Background(), []byte(body), avroEnvelope)
		changesText(r, messages, err)
	})
}
