//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pimento/tests/peers"
)

// postgresType is a column's type at the source, with values between semicolons.
type postgresType struct {
	declared, values string
	// readAs is the type in Pimento, if that is another.
	readAs string
	// compared is set if conditions on it go to the source.
	compared bool
}

const awkwardTexts = `;a;A;a ;ab;B;é;É;z;😀;it's;back\slash;\';%_;') OR true --;` + "two\nlines"

var postgresTypes = []postgresType{
	{"boolean", "t;f", "", true},
	{"smallint", "-32768;0;32767", "", true},
	{"integer", "-2147483648;-1;0;7;2147483647", "", true},
	{"bigint", "-9223372036854775808;0;9007199254740993;9223372036854775807", "", true},
	{"oid", "0;4294967295;12", "", true},
	{"real", "NaN;-Infinity;Infinity;-0;0;0.1;1e-45;3.4028235e38", "", true},
	{"double precision", "NaN;-Infinity;-0;0;0.1;0.30000000000000004;5e-324", "", true},
	{"numeric", "NaN;Infinity;-Infinity;0;1.0;1.00;-0.000000000000000000000000000001;1e60;123456789012345678901234567890.123456789012345678901", "", true},
	{"numeric(12,2)", "0;-9999999999.99;1.005;1.01;NaN", "", true},
	{"numeric(38,10)", "1;9999999999999999999999999999.9999999999", "", true},
	{"text", awkwardTexts, "", true},
	{`text COLLATE "en-x-icu"`, awkwardTexts, "text", true},
	{"text COLLATE caseless", awkwardTexts, "text", true},
	{"character varying(20)", awkwardTexts, "", true},
	{"character(16)", awkwardTexts + ";a\t", "", true},
	{"bytea", `\x;\x00;\x5c27;\xff00`, "", true},
	{"date", "infinity;-infinity;2024-02-29;0044-03-15 BC;5874897-12-31", "", true},
	{"time without time zone", "00:00;24:00;12:34:56.789012", "", true},
	{"time with time zone", "00:00+14;12:00+01;11:00+00;23:59:59.999999-08:30", "", true},
	{"timestamp without time zone", "infinity;-infinity;2024-01-01 00:00:00.000001;2024-01-01;0001-01-01 BC;294276-12-31 23:59:59.999999", "", true},
	{"timestamp(0) without time zone", "2024-01-01 00:00:00.4;2024-01-01 00:00:00.6", "", true},
	{"timestamp with time zone", "infinity;2024-03-10 02:30:00.123456-08;2024-03-10 10:30:00.123457+00;1800-01-01+00", "", true},
	{"interval", "0;1 mon;30 days;-1 day +00:00:00.000001;-1 year +2 days -03:00;178000000 years", "", true},
	{"uuid", "00000000-0000-0000-0000-000000000000;ffffffff-0000-0000-0000-000000000001;7fffffff-ffff-ffff-ffff-ffffffffffff", "", true},
	{"inet", "10.0.0.1;10.0.0.1/8;::1", "", true},
	{"cidr", "10.0.0.0/8;10.0.0.0/16;2001:db8::/32", "", true},
	{"macaddr", "08:00:2b:01:02:03;ff:00:00:00:00:00", "", true},
	{"macaddr8", "08:00:2b:01:02:03:04:05;ff:00:00:00:00:00:00:00", "", true},
	{"bit(3)", "101;000", "", true},
	{"bit varying(9)", ";0;00;1;101010101", "", true},
	{"mood", "sad;ok;happy", "", true},
	{"code", "a;B;abcde", "", true},
	{"citext", "a;A;b", "text", true},
	{"point", "(0.1,2);(1e+300,-0)", "text", true},
	{"pair", "(,);(1,x)", "text", true},
	{"regclass", "pg_class;pg_type", "text", true},
	{"mood[]", "{};{sad,NULL}", "", false},
	{"code[]", "{a,bc}", "character varying(5)[]", false},
	{"name", "a;B", "", false},
	{`"char"`, "a;", "", false},
	{"money", "1.25;-92233720368547758.08", "", false},
	{"json", `{"b": 1,  "a": 2, "a": 3};null`, "", false},
	{"jsonb", `{"b": 1.50, "a": [null]};"x"`, "", false},
	{"jsonpath", "$.a[*] ? (@ > 1)", "", false},
	{"tsvector", "a:1A b:2,3;", "", false},
	{"tsquery", "a & !b:* <-> c", "", false},
	{"pg_lsn", "16/B374D848", "", false},
	{"tid", "(1,2)", "", false},
	{"xid8", "18446744073709551615", "", false},
	{"int4range", "empty;[1,5);(,3]", "", false},
	{"tstzrange", "[2024-01-01 00:00:00.000001+00,infinity)", "", false},
	{"nummultirange", "{};{[1.5,2),[3,)}", "", false},
	{"integer[]", "{};{1,NULL};{{1,2},{3,4}};[0:1]={5,6}", "", false},
	{"text[]", `{"a,b","\"",NULL,"NULL"}`, "", false},
	{"numeric(5,2)[]", "{1.5,NaN}", "", false},
	{"bit(3)[]", "{101}", "", false},
	{"timestamp with time zone[]", `{infinity,"2024-01-01 00:00:00.5+00"}`, "", false},
}

func (p postgresType) local() string {
	if p.readAs != "" {
		return p.readAs
	}
	return p.declared
}

func (p postgresType) literals() (literals []string) {
	for value := range strings.SplitSeq(p.values, ";") {
		literals = append(literals, "'"+strings.ReplaceAll(value, "'", "''")+"'")
	}
	return literals
}

// createEveryType makes the table "every", and the view "expected" of what Pimento should make of it.
func createEveryType(source *postgresSource) {
	var columns, casts, rows []string
	for i, column := range postgresTypes {
		columns = append(columns, fmt.Sprintf("c%d %s", i, column.declared))
		cast := fmt.Sprintf("c%d::%s", i, column.local())
		if column.local() == "text" {
			cast += ` COLLATE "C"`
		}
		casts = append(casts, fmt.Sprintf("%s AS c%d", cast, i))
	}
	for id := range 40 {
		row := fmt.Sprint(id)
		for _, column := range postgresTypes {
			literals := append(column.literals(), "NULL")
			row += ", " + literals[id%len(literals)]
		}
		rows = append(rows, "("+row+")")
	}
	source.expect(`CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy'); CREATE TYPE pair AS (a int, b text);
		CREATE DOMAIN short AS varchar(5); CREATE DOMAIN code AS short;
		CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE every (id int PRIMARY KEY, `+strings.Join(columns, ", ")+`);
		INSERT INTO every VALUES `+strings.Join(rows, ", ")+`;
		CREATE VIEW expected AS SELECT id, `+strings.Join(casts, ", ")+` FROM every;
		ALTER DATABASE postgres SET TimeZone = 'Asia/Kathmandu'; ALTER DATABASE postgres SET DateStyle = 'SQL, DMY';
		ALTER DATABASE postgres SET IntervalStyle = sql_standard; ALTER DATABASE postgres SET extra_float_digits = -10;
		ALTER DATABASE postgres SET standard_conforming_strings = off; ALTER DATABASE postgres SET client_encoding = LATIN1`, "")
}

func randomPostgresCondition(random *rand.Rand) string {
	i := random.IntN(len(postgresTypes))
	column, literals := fmt.Sprint("c", i), postgresTypes[i].literals()
	value := func() string { return literals[random.IntN(len(literals))] }
	switch shape := random.IntN(10); {
	case shape == 0 || !postgresTypes[i].compared:
		return column + []string{" IS NULL", " IS NOT NULL"}[random.IntN(2)]
	case shape == 1:
		return fmt.Sprintf("%s IN (%s, %s, NULL)", column, value(), value())
	case shape == 2:
		return fmt.Sprintf("%s BETWEEN %s AND %s", column, value(), value())
	}
	return column + []string{" = ", " = ", " < ", " <= ", " > ", " >= ", " <> "}[random.IntN(7)] + value()
}

func TestPostgresTypes(t *testing.T) {
	cluster, err := peers.Installation(t, peers.SpeedPeer).Start("fsync=off") // the oracle's build may lack ICU
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Close(); err != nil {
			t.Error(err)
		}
	})
	source := postgresOn(t, cluster)
	source.expect("CREATE TABLE endless AS SELECT interval 'infinity' AS a, ARRAY[interval '-infinity'] AS b", "")
	createEveryType(source)
	source.expect("CREATE TABLE written (LIKE every INCLUDING ALL)", "")
	const asText = "unsupported_type_action: string"
	p := startPod(t, "datasets:\n"+source.dataset("every", "federated", asText)+
		source.dataset("every", "in_memory", asText, "acceleration: {engine: arrow}")+
		source.dataset("every", "in_files", asText, "acceleration: {engine: cayenne, mode: file}")+
		source.dataset("every", "in_sqlite", asText, "acceleration: {engine: sqlite, mode: file}")+
		source.dataset("every", "in_duckdb", asText, "acceleration: {engine: duckdb, mode: file}")+
		source.dataset("written", "written", asText, writable, "acceleration: {}")+
		source.dataset("every", "refused")+source.dataset("endless", "endless"), nil)
	p.expectPart("SELECT a FROM endless", "ERROR 0A000")
	p.expectPart("SELECT b FROM endless", "ERROR 0A000")
	compare := func(query string) {
		t.Helper()
		want := source.query(strings.Replace(query, "$TABLE", "expected", 1))
		if strings.HasPrefix(want, "ERROR") {
			t.Fatalf("%s: %s", query, want)
		}
		for _, table := range []string{"federated", "in_memory", "in_files", "in_sqlite", "in_duckdb"} {
			p.expect(strings.Replace(query, "$TABLE", table, 1), want)
		}
		p.expect("SET pimento.pushdown = off; "+strings.Replace(query, "$TABLE", "federated", 1)+"; RESET pimento.pushdown", want)
	}
	compare("SELECT count(*) FROM $TABLE")
	var assignments []string
	for i := range postgresTypes {
		assignments = append(assignments, fmt.Sprintf("c%d = f.c%[1]d", i))
	}
	for _, sql := range []string{"INSERT INTO written TABLE in_files",
		"DELETE FROM written; INSERT INTO written (id) SELECT id FROM in_files; UPDATE written w SET " + strings.Join(assignments, ", ") + " FROM in_files f WHERE f.id = w.id"} {
		p.expect(sql, "")
		source.expect("TABLE written ORDER BY id", source.query("TABLE every ORDER BY id"))
		p.expect("TABLE written ORDER BY id", p.query("TABLE in_files ORDER BY id"))
	}
	compare("SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '$TABLE'::regclass AND attnum > 0 ORDER BY attnum")
	for i, column := range postgresTypes {
		compare(fmt.Sprintf("SELECT c%d FROM $TABLE ORDER BY id", i))
		for _, literal := range column.literals() {
			for _, operator := range []string{"=", "<"} {
				if query := fmt.Sprintf("SELECT id FROM $TABLE WHERE c%d %s %s ORDER BY id", i, operator, literal); column.compared {
					compare(query)
					if isEnumRange := column.declared == "mood" && operator == "<"; !isEnumRange {
						p.expectPart("EXPLAIN "+strings.Replace(query, "$TABLE", "federated", 1), " WHERE ")
					}
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		compare("SELECT id FROM $TABLE WHERE " + randomPostgresCondition(random) + []string{" AND ", " AND ", " OR "}[random.IntN(3)] +
			randomPostgresCondition(random) + " ORDER BY id")
	}
	if got := p.datasetError("refused"); !strings.Contains(got, "the type citext") {
		t.Errorf("an unsupported type gave %q", got)
	}
}
