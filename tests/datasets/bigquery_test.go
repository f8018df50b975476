package datasets

import (
	"fmt"
	"strings"
	"testing"
)

// bigQueryPod starts a pod in which $BQ is the parameter that names the service.
func bigQueryPod(t *testing.T, b *bigQuery, text string, files map[string]string) *pod {
	t.Helper()
	return startPod(t, b.expand(text), files)
}

func (b *bigQuery) expand(text string) string {
	return strings.NewReplacer("$BQ", "bigquery_endpoint: '"+b.url+"'", "$URL", b.url).Replace(text)
}

// on returns the pod for a subtest.
func (p *pod) on(t *testing.T) *pod {
	own := *p
	own.t = t
	return &own
}

func TestBigQueryTypes(t *testing.T) {
	t.Parallel()
	b := startBigQuery(t)
	const bigMax = "578960446186580977117854925043439539266.34992332820282019728792003956564819967"
	cases := []struct {
		field, local string
		// values has the API's form and Pimento's in turn.
		values []string
	}{
		{`"type": "INTEGER"`, "bigint", []string{"-9223372036854775808", "-9223372036854775808", "9007199254740993", "9007199254740993"}},
		{`"type": "BOOLEAN"`, "boolean", []string{"true", "t", "false", "f"}},
		{`"type": "FLOAT"`, "double precision", []string{"NaN", "NaN", "Infinity", "Infinity", "-Infinity", "-Infinity", "-0.0", "-0", "4.9E-324", "5e-324", "0.30000000000000004", "0.30000000000000004"}},
		{`"type": "NUMERIC"`, "numeric(38,9)", []string{"-99999999999999999999999999999.999999999", "-99999999999999999999999999999.999999999", "1.5", "1.500000000"}},
		{`"type": "NUMERIC", "precision": "5", "scale": "2"`, "numeric(5,2)", []string{"123.4", "123.40"}},
		{`"type": "BIGNUMERIC"`, "numeric(77,38)", []string{bigMax, bigMax, "0.00000000000000000000000000000000000001", "0.00000000000000000000000000000000000001"}},
		{`"type": "STRING"`, "text", []string{"", "", "é\\'😀", "é\\'😀"}},
		{`"type": "BYTES"`, "bytea", []string{"AP9c", `\x00ff5c`, "", `\x`}},
		{`"type": "DATE"`, "date", []string{"0001-01-01", "0001-01-01", "9999-12-31", "9999-12-31"}},
		{`"type": "TIME"`, "time without time zone", []string{"23:59:59.999999", "23:59:59.999999"}},
		{`"type": "DATETIME"`, "timestamp without time zone", []string{"9999-12-31T23:59:59.999999", "9999-12-31 23:59:59.999999"}},
		{`"type": "TIMESTAMP"`, "timestamp with time zone", []string{"253402300799999999", "9999-12-31 23:59:59.999999+00", "-62135596799999999", "0001-01-01 00:00:00.000001+00", "-1", "1969-12-31 23:59:59.999999+00"}},
		{`"type": "INTERVAL"`, "interval", []string{"-0-3 0 -0:30:0.000001", "-3 mons -00:30:00.000001", "1-2 -3 4:5:6.000065", "1 year 2 mons -3 days +04:05:06.000065",
			"-10000-0 3660000 -87840000:0:0", "-10000 years +3660000 days -87840000:00:00"}},
		{`"type": "JSON"`, "jsonb", []string{`{"a":18446744073709551615}`, `{"a": 18446744073709551615}`, "null", "null"}},
		{`"type": "GEOGRAPHY"`, "text", []string{"POINT(1 2)", "POINT(1 2)"}},
		{`"type": "RANGE", "rangeElementType": {"type": "DATE"}`, "daterange", []string{"[2024-01-01, UNBOUNDED)", "[2024-01-01,)"}},
		{`"type": "RANGE", "rangeElementType": {"type": "DATETIME"}`, "tsrange", []string{"[UNBOUNDED, 2024-01-01T01:02:03.000004)", `(,"2024-01-01 01:02:03.000004")`}},
		{`"type": "RANGE", "rangeElementType": {"type": "TIMESTAMP"}`, "tstzrange", []string{"[-1, 1)", `["1969-12-31 23:59:59.999999+00","1970-01-01 00:00:00.000001+00")`}},
		{`"type": "STRING", "mode": "REPEATED"`, "text[]", []string{`[{"v": "a,b"}, {"v": "NULL"}, {"v": ""}]`, `{"a,b","NULL",""}`, `[]`, "{}"}},
		{`"type": "NUMERIC", "mode": "REPEATED"`, "numeric(38,9)[]", []string{`[{"v": "1"}, {"v": "99999999999999999999999999999"}]`, "{1.000000000,99999999999999999999999999999.000000000}"}},
		{`"type": "RANGE", "mode": "REPEATED", "rangeElementType": {"type": "DATE"}`, "daterange[]", []string{`[{"v": "[UNBOUNDED, UNBOUNDED)"}]`, `{"(,)"}`}},
		{`"type": "RECORD", "fields": [{"name": "i", "type": "INTERVAL"}, {"name": "f", "type": "FLOAT", "mode": "REPEATED"}, {"name": "j", "type": "JSON"},
			{"name": "r", "type": "RANGE", "rangeElementType": {"type": "DATE"}}, {"name": "s", "type": "RECORD", "fields": [{"name": "t", "type": "TIMESTAMP"}]}]`, "jsonb",
			[]string{`{"f": [{"v": "-0-1 0 0:0:0"}, {"v": [{"v": "NaN"}, {"v": "0.1"}]}, {"v": "[1]"}, {"v": "[2024-01-01, 2024-02-01)"}, {"v": {"f": [{"v": "1"}]}}]}`,
				`{"f": ["NaN", 0.1], "i": "-1 mons", "j": [1], "r": "[2024-01-01,2024-02-01)", "s": {"t": "1970-01-01T00:00:00.000001+00:00"}}`}},
		{`"type": "RECORD", "mode": "REPEATED", "fields": [{"name": "n", "type": "INTEGER"}]`, "jsonb",
			[]string{`[{"v": {"f": [{"v": "9007199254740993"}]}}, {"v": {"f": [{"v": null}]}}]`, `[{"n": 9007199254740993}, {"n": null}]`}},
		{`"type": "TIMESTAMP", "timestampPrecision": "12"`, "text", []string{"2024-01-01 00:00:00.123456789012+00", "2024-01-01 00:00:00.123456789012+00"}},
	}
	fields, rows := `[{"name": "id", "type": "INTEGER", "mode": "REQUIRED"}`, make([][]any, 7)
	for i := range rows {
		rows[i] = append(make([]any, 0, 1+len(cases)), i)
	}
	for i, c := range cases {
		fields += fmt.Sprintf(`, {"name": "c%d", %s}`, i, c.field)
		for row := range rows {
			if rows[row] = append(rows[row], nil); 2*row < len(c.values) {
				rows[row][i+1] = c.values[2*row]
			}
		}
	}
	b.create("acme.shop.kinds", fields+"]")
	for _, row := range rows {
		b.insert("acme.shop.kinds", row...)
	}
	b.create("acme.shop.odd", `[{"name": "s", "type": "STRING"}, {"name": "ts", "type": "TIMESTAMP"}]`)
	b.insert("acme.shop.odd", "a\x00b", "1.7E9")
	p := bigQueryPod(t, b, `
datasets:
- {from: bigquery:acme.shop.kinds, name: kinds, unsupported_type_action: string, params: {$BQ}}
- {from: bigquery:acme.shop.kinds, name: copy, unsupported_type_action: string, params: {$BQ}, acceleration: {engine: cayenne, mode: file}}
- {from: bigquery:acme.shop.odd, name: odd, params: {$BQ}}
`, nil)
	p.expect("SET TimeZone = UTC", "")
	for i, c := range cases {
		want := make([]string, len(rows))
		for row := range want {
			if want[row] = "NULL"; 2*row < len(c.values) {
				want[row] = c.values[2*row+1]
			} else if strings.Contains(c.field, `"REPEATED"`) && c.local != "jsonb" {
				want[row] = "{}"
			} else if strings.HasPrefix(c.field, `"type": "RECORD", "mode"`) {
				want[row] = "[]"
			}
		}
		for _, table := range []string{"kinds", "copy"} {
			p.expect(fmt.Sprintf("SELECT c%d FROM %s ORDER BY id", i, table), strings.Join(want, "\n"))
			p.expect(fmt.Sprintf("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '%s'::regclass AND attname = 'c%d'", table, i), c.local)
		}
	}
	p.expect("SELECT count(*) FROM kinds WHERE c18 IS NULL", "0")
	p.expectRefusal("SELECT s FROM odd", `22021: dataset "odd": cannot read a value of BigQuery's column "s"`)
	p.expectRefusal("SELECT ts FROM odd", `HV000: dataset "odd": cannot read a value of BigQuery's column "ts"`)
}

func TestBigQueryPushdown(t *testing.T) {
	t.Parallel()
	b := startBigQuery(t)
	b.create("acme.shop.Things", `[{"name": "id", "type": "INTEGER"}, {"name": "s", "type": "STRING"}, {"name": "ci", "type": "STRING", "collation": "und:ci"},
		{"name": "f", "type": "FLOAT"}, {"name": "n", "type": "NUMERIC"}, {"name": "big", "type": "BIGNUMERIC"}, {"name": "ts", "type": "TIMESTAMP"}, {"name": "dt", "type": "DATETIME"},
		{"name": "d", "type": "DATE"}, {"name": "t", "type": "TIME"}, {"name": "b", "type": "BYTES"}, {"name": "ok", "type": "BOOLEAN"}, {"name": "select it", "type": "INTEGER"}]`)
	for i, s := range []any{"ab", "AB", "a\nb", "a%b", "a_b", `a\b`, "aéb", "a😀b", "", "' OR TRUE --", "ab ", nil} {
		pick := func(values ...any) any { return values[i%len(values)] }
		b.insert("acme.shop.Things", i, s, s, pick("NaN", "1.5", "-Infinity", "Infinity", "-0.0", nil), pick("1.000000001", "-2", "10", nil), pick("0.00000000001", "7", nil),
			pick("0", "1", "-1", nil), pick("2024-01-01T00:00:00", "2024-01-01T00:00:00.000001", nil), pick("2024-01-01", "0001-01-01", nil),
			pick("00:00:00", "23:59:59.999999", nil), pick("AA==", "/w==", "", nil), pick("true", "false", nil), i%2)
	}
	p := bigQueryPod(t, b, `
datasets:
- {from: bigquery:acme.shop.Things, name: things, params: {$BQ}}
- {from: bigquery:acme.shop.Things, name: copy, params: {$BQ}, acceleration: {}}
`, nil)
	// check compares a query with the same on the copy, and returns what BigQuery was sent after the table's name.
	check := func(query string) string {
		t.Helper()
		want := p.query(strings.ReplaceAll(query, "things", "copy"))
		if strings.HasPrefix(want, "ERROR") && !strings.Contains(want, "escape character") {
			t.Errorf("%s gives %s", query, want)
		}
		b.behave(behaviour{})
		p.expect(query, want)
		jobs := b.started()
		if len(jobs) != 1 {
			t.Fatalf("%s has started %d jobs", query, len(jobs))
		}
		_, rest, _ := strings.Cut(jobs[0].Configuration.Query.Query, " FROM `acme.shop.Things` t")
		return strings.NewReplacer("t.`", "", "`", "").Replace(strings.TrimSpace(rest))
	}
	for condition, sent := range map[string]string{
		"id = 3": "id = @p1", "id > 2 AND id <= 10": "id > @p1 AND id <= @p2", "id IN (1, 2, 99, NULL)": "id IN UNNEST(@p1)", "id <> 3": "id != @p1", "3 <> id": "id != @p1",
		"id NOT IN (1, 2)": "id NOT IN UNNEST(@p1)", `"select it" = 1`: "select it = @p1", "s IS NULL": "s IS NULL", "ci IS NOT NULL": "ci IS NOT NULL",
		"s = ''": "s = @p1", "s = 'ab'": "s = @p1", "s = ''' OR TRUE --'": "s = @p1", "s > 'aé'": "s > @p1", "s <> 'ab'": "s != @p1",
		"s LIKE 'a%'": "s LIKE @p1", "s LIKE 'a_b'": "s LIKE @p1", `s LIKE 'a\_b'`: "s LIKE @p1", `s LIKE 'a\%b'`: "s LIKE @p1", `s LIKE 'a\\b'`: "s LIKE @p1",
		`s LIKE '\a\é%'`: "s LIKE @p1", "s LIKE 'a#%b' ESCAPE '#'": "s LIKE @p1", `s LIKE 'a\b' ESCAPE ''`: "s LIKE @p1", "s NOT LIKE '%b'": "s NOT LIKE @p1",
		"NOT (s LIKE '%b')": "s NOT LIKE @p1", "NOT (s NOT LIKE '%b')": "s LIKE @p1", `s LIKE 'a\'`: "", "s LIKE ci": "", "'ab' LIKE s": "", "id::text LIKE '1%'": "",
		"s ILIKE 'a_'": "", "s NOT ILIKE 'a_'": "", "lower(s) LIKE 'a_'": "", "s::char(3) LIKE 'ab_'": "", "b LIKE '_'": "", "s::bpchar <> 'ab'": "", "s LIKE 'ab' OR id = 5": "",
		"ci = 'ab'": "", "ci <> 'ab'": "", "ci LIKE 'a%'": "", "ci < 'a'": "",
		"f > 1": "(f > @p1 OR IS_NAN(f))", "f < 2": "f < @p1", "f BETWEEN 0 AND 2": "(f >= @p1 OR IS_NAN(f)) AND f <= @p2", "f = 0": "f = @p1", "f <> 1.5": "f != @p1",
		"f = 'NaN'": "", "f < 'NaN'": "", "f >= 'Infinity'": "", "f NOT IN (1.5, 'NaN')": "",
		"n > 1": "n > @p1", "n = 10": "n = @p1", "n <> 0": "n != @p1", "n = 1.000000001": "n = @p1", "n > 1.0000000005": "", "n < 1e40": "", "n < 'NaN'": "", "n < 'Infinity'": "", "big = 1e-11": "big = @p1",
		"ts > '1970-01-01 01:00+01'": "ts > @p1", "ts = '1969-12-31 23:59:59.999999Z'": "ts = @p1", "ts < 'infinity'": "", "dt > '2024-01-01'": "dt > @p1",
		"d >= '2024-01-01'": "d >= @p1", "d > '0001-01-01 BC'": "", "d < '10000-01-01'": "", "t > '12:00'": "t > @p1", "t < '24:00'": "",
		`b > '\x00'`: "b > @p1", "b = ''": "b = @p1", "ok": "ok = @p1", "NOT ok": "ok = @p1",
	} {
		want := strings.TrimSpace("WHERE " + sent + " ORDER BY id NULLS LAST LIMIT 20")
		if sent == "" {
			want = ""
		}
		if got := check("SELECT id FROM things WHERE " + condition + " ORDER BY id LIMIT 20"); got != want {
			t.Errorf("for %s, BigQuery got %q, want %q", condition, got, want)
		}
	}
	for query, sent := range map[string]string{
		"SELECT id FROM things WHERE s LIKE 'a%' LIMIT 2 OFFSET 1":             "WHERE s LIKE @p1 LIMIT 2 OFFSET 1",
		"SELECT id FROM things WHERE s ILIKE 'a_' LIMIT 2":                     "",
		"SELECT id FROM things WHERE s ILIKE 'a_b' AND id > 0 LIMIT 2":         "WHERE id > @p1",
		"SELECT id FROM things WHERE n > 0 AND n < 1.0000000015 LIMIT 2":       "WHERE n > @p1",
		"SELECT id FROM (SELECT * FROM things LIMIT 4) x WHERE s ILIKE 'a_'":   "LIMIT 4",
		"SELECT s, s FROM things ORDER BY 1 DESC LIMIT 3":                      "ORDER BY s DESC NULLS FIRST LIMIT 3",
		"SELECT f FROM things ORDER BY f LIMIT 9":                              "",
		"SELECT ci FROM things ORDER BY ci LIMIT 4":                            "",
		"SELECT count(*), count(DISTINCT s), min(n), max(ts) FROM things":      "",
		"SELECT ok, count(*), max(s) FROM things GROUP BY ok ORDER BY 1":       "GROUP BY 1",
		"SELECT count(DISTINCT ci), max(f), sum(id) FROM things WHERE id >= 0": "WHERE id >= @p1",
	} {
		if got := check(query); got != sent {
			t.Errorf("for %s, BigQuery got %q, want %q", query, got, sent)
		}
	}
	p.expect("SELECT count(*) FROM things WHERE id NOT IN (1, NULL)", "0")
	p.expect("SELECT count(*) FROM things JOIN (VALUES (1), (2)) v(id) USING (id)", "2")
	p.expect("PREPARE q(text, bigint) AS SELECT id FROM things WHERE s NOT LIKE $1 LIMIT $2", "")
	p.expect("EXECUTE q(NULL, 1)", "")
	b.behave(behaviour{})
	if p.expect("EXECUTE q('a%', 1)", "1"); !strings.HasSuffix(b.started()[0].Configuration.Query.Query, "NOT LIKE @p1 LIMIT 1") {
		t.Errorf("the prepared query was sent as %s", b.started()[0].Configuration.Query.Query)
	}

	b.behave(behaviour{})
	const remote = "SELECT t.`id` AS c1 FROM `acme.shop.Things` t WHERE t.`s` LIKE @p1 LIMIT 2 -- @p1 = \"a%\""
	if plan := p.query("EXPLAIN SELECT id FROM things WHERE s LIKE 'a%' LIMIT 2"); !strings.Contains(plan, remote) || b.started() != nil {
		t.Errorf("EXPLAIN has started %d jobs, and gives\n%s", len(b.started()), plan)
	}
	if p.expect("SET pimento.pushdown = off", ""); check("SELECT id FROM things WHERE s LIKE 'a%' AND id <> 3 LIMIT 2") != "" {
		t.Error("a filter is sent while pushdown is off")
	}
}

func TestBigQueryCopies(t *testing.T) {
	t.Parallel()
	b := startBigQuery(t)
	b.create("acme.shop.events", `[{"name": "id", "type": "INTEGER"}, {"name": "at", "type": "TIMESTAMP"}]`)
	add := func(from, to int) {
		b.locked(func() {
			for id := from; id < to; id++ {
				b.insert("acme.shop.events", id, 1_700_000_000_000_000+id/2)
			}
		})
	}
	add(0, 1501)
	p := bigQueryPod(t, b, `
datasets:
- {from: bigquery:acme.shop.events, name: whole, params: {$BQ}, acceleration: {engine: cayenne, mode: file}}
- {from: bigquery:acme.shop.events, name: growing, time_column: at, time_format: timestamptz, params: {$BQ}, acceleration: {refresh_mode: append}}
`, nil)
	refresh := func(name string) { p.request("POST", "/v1/datasets/"+name+"/acceleration/refresh", "") }
	p.expect("SELECT count(*) FROM whole UNION ALL SELECT count(*) FROM growing", "1501\n1501")

	add(1501, 1600) // of which the first has the time of the last that was read
	b.behave(behaviour{})
	refresh("growing")
	p.eventually("SELECT count(*), count(DISTINCT id) FROM growing", "1600|1600")
	if rows := len(b.started()[0].rows); rows != 100 {
		t.Errorf("the append has read %d rows", rows)
	}

	b.behave(behaviour{lostRows: 1})
	refresh("whole")
	p.await("the refresh to fail", func() bool { return strings.Contains(p.datasetError("whole"), "only 1599 of the 1600 rows") })
	p.expect("SELECT count(*) FROM whole", "1501")
	b.behave(behaviour{})
	refresh("whole")
	p.eventually("SELECT count(*) FROM whole", "1600")
}
