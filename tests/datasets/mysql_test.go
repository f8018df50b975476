//go:build integration

package datasets

import (
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"pimento/tests/peers"
)

// summaries are what a source that is not PostgreSQL may be given. Some types have no such operator, and then each way must fail.
var summaries = []string{
	"SELECT count($C), count(*) FROM $T WHERE id > 0",
	"SELECT min($C), max($C), count(DISTINCT $C) FROM $T",
	"SELECT min($C), count(*) FROM $T WHERE id < 0",
	"SELECT sum($C), sum(DISTINCT $C) FROM $T",
	"SELECT sum(id), sum($C) FROM $T WHERE id IN (0, 2)",
	"SELECT min(id), count(*) FROM $T GROUP BY $C ORDER BY 1",
	"SELECT id, $C FROM $T ORDER BY $C, id LIMIT 3",
	"SELECT id FROM $T ORDER BY $C DESC NULLS LAST, id LIMIT 2 OFFSET 1",
	"SELECT id FROM $T ORDER BY $C DESC, id LIMIT 2",
	"SELECT id FROM $T ORDER BY $C NULLS FIRST, id DESC LIMIT 2",
	"SELECT a.id, b.id, b.$C FROM $T a JOIN $T b USING ($C) WHERE a.id < 9 ORDER BY 1, 2",
	"SELECT min(a.id), count(*), max(c.id) FROM $T a JOIN $T b ON a.c0 = b.id JOIN $T c ON c.id = a.id WHERE b.$C IS NOT NULL GROUP BY c.$C ORDER BY 1",
	"SELECT a.id, b.id FROM $T a LEFT JOIN $T b ON a.$C = b.id AND b.id > 0 ORDER BY 1, 2 LIMIT 5",
	"SELECT count(*) FROM (SELECT FROM $T WHERE $C IS NULL LIMIT 2 OFFSET 1) q",
}

const mysqlPassword = "s3cr@t/hunter2"

// mysqlFixture is a server with the database shop, which the user reader may read.
type mysqlFixture struct {
	*peers.MySQL
	root *sql.DB
}

func TestMySQL(t *testing.T) {
	t.Parallel()
	// Each of these defaults would change an answer.
	m := &mysqlFixture{MySQL: peers.StartMySQL(t, "--default-time-zone=+05:30", "--autocommit=0", "--transaction-isolation=READ-UNCOMMITTED", "--max-sort-length=4",
		"--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH")}
	m.root = mysqlRoot(t, m.MySQL)
	m.exec(t, "CREATE USER reader IDENTIFIED BY '"+mysqlPassword+"'; GRANT SELECT ON shop.* TO reader; SET GLOBAL sql_select_limit = 2; CREATE DATABASE shop")
	m.exec(t, `CREATE TABLE big (id int PRIMARY KEY, pad varchar(500));
		INSERT INTO big WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000) SELECT i, repeat('x', 500) FROM n`)
	t.Run("types and filters", m.testTypes)
	t.Run("description", m.testDescription)
	t.Run("values that do not fit", m.testMisfits)
	t.Run("access", m.testAccess)
	t.Run("no binary log", func(t *testing.T) {
		mysqlPod(t, m.dataset("t", "big", "", ", "+onCayenne)).awaitError("t", "--log-bin")
	})
	t.Run("changed columns", m.testChangedColumns)
	t.Run("the server's defaults", m.testServerDefaults)
	t.Run("one connection", m.testOneConnection)
	t.Run("cancellation", m.testCancellation)
	t.Run("other certificates", m.testOtherCertificates)
	t.Run("death in mid-result", m.testDeath) // which ends the server
}

func mysqlRoot(t *testing.T, server *peers.MySQL) *sql.DB {
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.MultiStatements = "root", "tcp", fmt.Sprintf("127.0.0.1:%d", server.Port), true
	config.Params = map[string]string{"sql_mode": "'ALLOW_INVALID_DATES'", "time_zone": "'+00:00'", "autocommit": "1", "sql_select_limit": "1000000", "cte_max_recursion_depth": "1000000"}
	root := sql.OpenDB(must(mysql.NewConnector(config)))
	t.Cleanup(func() { _ = root.Close() }) // the server may be gone
	return root
}

func (m *mysqlFixture) exec(t *testing.T, statements string) {
	t.Helper()
	if !strings.HasSuffix(statements, "CREATE DATABASE shop") {
		statements = "USE shop; " + statements
	}
	if _, err := m.root.ExecContext(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}

// readerSessions returns the numbers of the reader's sessions whose current query is like a pattern.
func (m *mysqlFixture) readerSessions(t *testing.T, pattern string) []string {
	t.Helper()
	var ids string
	const query = "SELECT coalesce(group_concat(id SEPARATOR ' '), '') FROM information_schema.processlist WHERE user = 'reader' AND coalesce(info, '') LIKE ?"
	if err := m.root.QueryRowContext(t.Context(), query, pattern).Scan(&ids); err != nil {
		t.Fatal(err)
	}
	return strings.Fields(ids)
}

// dataset returns a list entry. Params and keys are empty or start with a comma.
func (m *mysqlFixture) dataset(name, path, params, keys string) string {
	return fmt.Sprintf("  - {from: 'mysql:%s', name: %s, params: {mysql_host: 127.0.0.1, mysql_tcp_port: %d, mysql_db: shop, mysql_user: reader, mysql_pass: '%s', mysql_sslmode: preferred%s}%s}\n",
		path, name, m.Port, mysqlPassword, params, keys)
}

func mysqlPod(t *testing.T, datasets ...string) *pod {
	t.Helper()
	return startPod(t, "datasets:\n"+strings.Join(datasets, ""), nil)
}

func expectMySQLParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in: %.500s", part, got)
		}
	}
}

const (
	mysqlTexts = `a;A;a ;;b;á;ä;B;it's;?;ss;ß;10;9`
	mysqlZeros = "000000000000000000000000000000"
)

// mysqlTypes has values between semicolons: as MySQL takes them, then => and what Pimento shows if that differs.
// A value after ! is MySQL's SQL. Probes are further values for filters.
var mysqlTypes = []struct{ remote, local, values, probes string }{
	{"tinyint", "smallint", "-128;0;127", "128;-129;1000"},
	{"tinyint(1)", "smallint", "0;1;2;-1", ""},
	{"tinyint unsigned", "smallint", "0;255", "-1;256"},
	{"smallint", "smallint", "-32768;32767", "0"},
	{"smallint unsigned", "integer", "0;65535", "-1;65536"},
	{"mediumint unsigned", "integer", "0;16777215", "-1;16777216"},
	{"int", "integer", "-2147483648;7;2147483647", "0"},
	{"int(6) unsigned zerofill", "bigint", "0;42;4294967295", "-1;4294967296"},
	{"bigint", "bigint", "-9223372036854775808;9223372036854775806;9223372036854775807", "0"},
	{"bigint unsigned", "numeric(20,0)", "0;9223372036854775808;18446744073709551614;18446744073709551615", "-1;0.5;18446744073709551616;NaN;Infinity"},
	{"decimal(5,2)", "numeric(5,2)", "-999.99;0.00;1.10;1.11;999.99", "1.105;1.1;1000;-0.001;NaN;-Infinity;1e80"},
	{"decimal(5,2) unsigned zerofill", "numeric(5,2)", "0.00;1.50", "-1"},
	{"decimal(65,30)", "numeric(65,30)", "-99999" + mysqlZeros + "." + mysqlZeros[1:] + "1;1." + mysqlZeros + ";1." + mysqlZeros[1:] + "1", "1." + mysqlZeros + "1"},
	{"float", "real", "0.1;1.2345678;16777216=>1.6777216e+07;-3.4028233e+38;1e-45;0", "NaN;Infinity;-Infinity;-0"},
	{"float(7,2)", "real", "0.1;1.25;1.26", "1.251"},
	{"double", "double precision", "0.1;0.30000000000000004;0.3;1.7976931348623157e+308;5e-324;!-0e0=>-0;0", "NaN;Infinity"},
	{"double(10,2)", "double precision", "0.1;1.25", "0.101"},
	{"bit(1)", "bit(1)", "!0=>0;!1=>1", ""},
	{"bit(64)", "bit(64)", "!5=>" + strings.Repeat("0", 61) + "101;!~0=>" + strings.Repeat("1", 64), ""},
	{"year", "smallint", "!0=>0;1901;1970;2000;2155", "70;1;-1;3000"},
	{"date", "date", "0001-01-01;1582-10-10;2024-02-29;9999-12-31;0000-00-00=>NULL", "infinity;-infinity;10000-01-01;0001-01-01 BC"},
	{"datetime", "timestamp(0) without time zone", "2024-01-01 00:00:00;2024-01-01 00:00:01;0000-00-00=>NULL", "2024-01-01 00:00:00.4;2024-01-01 00:00:00.6;9999-12-31 23:59:59.9"},
	{"datetime(6)", "timestamp(6) without time zone", "0001-01-01 00:00:00;2024-03-10 02:30:00.000001;9999-12-31 23:59:59.999999", "infinity;2024-03-10 02:30:00"},
	{"timestamp(6)", "timestamp(6) without time zone", "1970-01-01 00:00:01;2024-11-03 01:30:00.123456;2038-01-19 03:14:07.999999;0000-00-00=>NULL", "1960-01-01;2040-01-01;2000-01-01"},
	{"timestamp", "timestamp(0) without time zone", "2024-01-01 00:00:00;2024-01-01 00:00:01", "2024-01-01 00:00:00.4;2024-01-01 00:00:00.6"},
	{"time", "interval", "00:00:00;00:00:01;24:00:00;-00:00:01;720:00:00", "00:00:00.4;00:00:00.6;-00:00:00.6;1 day;1 mon"},
	{"time(6)", "interval", "-838:59:59;-00:00:00.000001;25:00:00.5;838:59:59", "900:00:00;-1 day"},
	{"char(5)", "character varying(5)", "a;A;b =>b;", "b ;a  ;abcdefg"},
	{"char(0)", "character varying", "", "a"},
	{"varchar(5)", "character varying(5)", mysqlTexts + `;😀;\;a` + "\t", "abcdefg"},
	{"varchar(5) COLLATE utf8mb4_general_ci", "character varying(5)", mysqlTexts + ";😀;😁", ""},
	{"varchar(5) COLLATE utf8mb4_bin", "character varying(5)", mysqlTexts + ";a\t", ""},
	{"varchar(5) CHARACTER SET utf8mb3", "character varying(5)", mysqlTexts, "😀"},
	{"varchar(5) CHARACTER SET latin1", "character varying(5)", mysqlTexts + ";€", "😀;ā"},
	{"varchar(5) CHARACTER SET utf16", "character varying(5)", mysqlTexts + ";😀;ｚ", ""},
	{"longtext", "text", mysqlTexts, ""},
	{"enum('z','A','1','é')", "text", "z;A;1;é", "a;2;e"},
	{"set('z','a')", "text", ";z;a,z=>z,a", "a,z;1"},
	{"binary(2)", "bytea", `!x'61'=>\x6100;!x'ff20'=>\xff20`, `\x61;\xff;\x610000`},
	{"varbinary(3)", "bytea", `!x''=>\x;!x'00'=>\x00;!x'61'=>\x61;!x'6120'=>\x6120;!x'41'=>\x41`, ""},
	{"blob", "bytea", `!x'5c27ff00'=>\x5c27ff00;!x''=>\x`, ""},
	{"json", "jsonb", `{"a": [1, 2.5, null], "bb": "é\\u0000"};null;18446744073709551615`, ""},
	{"geometry", "text", "!point(1, 0.1)=>POINT(1 0.1)", ""},
	{"vector(2)", "text", "!string_to_vector('[1.2345678,-2]')=>[1.2345678,-2]", ""},
}

const mysqlKindRows = 18

// mysqlKinds returns the statements that make and fill a table of all mysqlTypes, and what each of its columns shows.
func mysqlKinds() (create, fill string, shown [][]string) {
	const rows = mysqlKindRows
	definitions, inserted, shown := []string{"id int PRIMARY KEY"}, make([]string, rows), make([][]string, len(mysqlTypes))
	for c, kind := range mysqlTypes {
		definitions = append(definitions, fmt.Sprintf("c%d %s", c, kind.remote))
		if !strings.Contains("longtext blob json geometry vector(2) char(0)", kind.remote) {
			definitions = append(definitions, fmt.Sprintf("KEY (c%d)", c))
		}
		values := strings.Split(kind.values, ";")
		for row := range rows {
			given, want := "NULL", "NULL"
			if i := row % (len(values) + 1); i < len(values) {
				var differs, isSQL bool
				if given, want, differs = strings.Cut(values[i], "=>"); !differs {
					want = given
				}
				if given, isSQL = strings.CutPrefix(given, "!"); !isSQL {
					given = "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(given) + "'"
				}
			}
			inserted[row], shown[c] = inserted[row]+", "+given, append(shown[c], want)
		}
	}
	for row, values := range inserted {
		fill += fmt.Sprintf("INSERT INTO kinds VALUES (%d%s);", row, values)
	}
	return "CREATE TABLE kinds (" + strings.Join(definitions, ", ") + ");", fill, shown
}

func (m *mysqlFixture) testTypes(t *testing.T) {
	const rows = mysqlKindRows
	create, fill, shown := mysqlKinds()
	m.exec(t, create+fill)
	const asText = ", unsupported_type_action: string"
	p := mysqlPod(t, m.dataset("remote", "kinds", "", asText), m.dataset("strict", "kinds", "", ""),
		m.dataset("memory", "kinds", "", asText+", acceleration: {engine: arrow}"), m.dataset("disk", "kinds", "", asText+", acceleration: {engine: cayenne, mode: file}"),
		m.dataset("sqlite", "kinds", "", asText+", acceleration: {engine: sqlite}"), m.dataset("duckdb", "kinds", "", asText+", acceleration: {engine: duckdb}"))
	expectMySQLParts(t, p.datasetError("strict"), "the type geometry")
	everyWay := func(query, want string) {
		t.Helper()
		for _, table := range []string{"remote", "memory", "disk", "sqlite", "duckdb"} {
			p.expect(strings.ReplaceAll(query, "$T", table), want)
		}
		p.expect("SET LOCAL pimento.pushdown = off; "+strings.ReplaceAll(query, "$T", "remote"), want)
	}
	for c, kind := range mysqlTypes {
		p.expect(fmt.Sprintf("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'remote'::regclass AND attname = 'c%d'", c), kind.local)
		everyWay(fmt.Sprintf("SELECT c%d FROM $T ORDER BY id", c), strings.Join(shown[c], "\n"))
	}
	everyWay("SELECT count(*) FROM $T", fmt.Sprint(rows))
	for c := range mysqlTypes {
		for _, query := range summaries {
			query = strings.ReplaceAll(query, "$C", fmt.Sprint("c", c))
			everyWay(query, p.query(strings.ReplaceAll(query, "$T", "memory")))
		}
	}
	expectMySQLParts(t, p.query("EXPLAIN SELECT count(*) FROM remote a JOIN remote b ON a.c0 = b.id WHERE b.id > 1"), "COUNT(*) FROM `shop`.`kinds` t0, `shop`.`kinds` t1 WHERE t")
	p.expect("SELECT count(*) FROM remote JOIN sqlite USING (id) JOIN duckdb USING (id)", fmt.Sprint(rows))
	for _, table := range []string{"remote", "sqlite", "duckdb"} {
		expectMySQLParts(t, p.query("EXPLAIN SELECT c29, count(*), max(id) FROM "+table+" WHERE id > 1 GROUP BY 1"), " GROUP BY ")
		expectMySQLParts(t, p.query("EXPLAIN SELECT * FROM "+table+" ORDER BY c29 DESC, id LIMIT 2 OFFSET 1"), " DESC", " LIMIT 3")
		p.expect("PREPARE p(bigint) AS SELECT count(*) FROM "+table+" WHERE id < $1; EXECUTE p(2); EXECUTE p(NULL); EXECUTE p(1e10); DEALLOCATE p", fmt.Sprint("2\n0\n", rows))
	}
	expectMySQLParts(t, p.query("EXPLAIN SELECT id FROM remote WHERE c6 > 5 AND c29 = 'a' AND c20 < '2024-01-01'"), "`c6` > 5", "`c29` IN (_utf8mb4 'a'", "`c20` < DATE '2024-01-01'")

	filter := func(where string) {
		t.Helper()
		want := p.query("SELECT array_agg(id ORDER BY id) FROM memory WHERE " + where)
		if strings.HasPrefix(want, "ERROR") {
			t.Fatalf("%s: %s", where, want)
		}
		p.expect("SELECT array_agg(id ORDER BY id) FROM remote WHERE "+where, want)
	}
	literals := make([][]string, len(mysqlTypes))
	for c, kind := range mysqlTypes {
		for _, text := range append(strings.FieldsFunc(kind.probes, func(r rune) bool { return r == ';' }), shown[c][:strings.Count(kind.values, ";")+1]...) {
			if text != "NULL" {
				text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
			}
			literals[c] = append(literals[c], text)
			for _, operator := range []string{"=", "<", ">="} {
				filter(fmt.Sprintf("c%d %s %s", c, operator, text))
			}
		}
		filter(fmt.Sprintf("c%d IS NULL", c))
		filter(fmt.Sprintf("c%d IS NOT NULL", c))
	}
	random := rand.New(rand.NewPCG(1, 2))
	condition := func() string {
		c := random.IntN(len(mysqlTypes))
		value := func() string { return literals[c][random.IntN(len(literals[c]))] }
		forms := []string{"<= " + value(), "> " + value(), "<> " + value(), "IN (" + value() + ", " + value() + ", " + value() + ")", "BETWEEN " + value() + " AND " + value()}
		return fmt.Sprintf("c%d %s", c, forms[random.IntN(len(forms))])
	}
	for range 1000 {
		where := condition()
		if random.IntN(5) == 0 {
			where += []string{" AND ", " OR "}[random.IntN(2)] + condition()
		}
		filter(where)
	}
	for c := range mysqlTypes { // a join passes filters of its own
		query := fmt.Sprintf("SELECT count(*) FROM $T a JOIN memory b ON a.c%d = b.c%[1]d WHERE b.id < 3", c)
		everyWay(query, p.query(strings.ReplaceAll(query, "$T", "memory")))
	}
}

func (m *mysqlFixture) testDescription(t *testing.T) {
	long := strings.Repeat("n", 64)
	m.exec(t, strings.ReplaceAll(`CREATE DATABASE ~My.Db~; GRANT SELECT ON ~My.Db~.* TO reader;
		CREATE TABLE ~My.Db~.~a~~"b?~ (~select~ int, ~X~~; --?~ varchar(3) COMMENT 'é', d date NOT NULL, `+long+` int NOT NULL, PRIMARY KEY (~X~~; --?~, ~select~)) COMMENT 'odd';
		INSERT INTO ~My.Db~.~a~~"b?~ VALUES (1, 'x', '2024-01-01', 2), (2, 'y', '2024-01-01', 3);
		CREATE TABLE `+long+` (d timestamp PRIMARY KEY); INSERT INTO `+long+` VALUES ('2024-01-01');
		CREATE VIEW thirds AS SELECT id / 3 AS third, 'k' AS label FROM big WHERE id < 3`, "~", "`"))
	const accelerated = ", acceleration: {enabled: true}"
	p := mysqlPod(t, m.dataset("odd", "\"My.Db\".\"a`\"\"b?\"", "", ""), m.dataset("odd_copy", "\"My.Db\".\"a`\"\"b?\"", "", accelerated), m.dataset("thirds", "Thirds", "", ""),
		m.dataset("keyless", long, "", accelerated), m.dataset("keyed", long, ", mysql_zero_date_behavior: error, mysql_time_zone: '-02:00'", accelerated),
		m.dataset("shifted", long, ", mysql_time_zone: '-02:00'", ""), m.dataset("zoned", long, ", mysql_time_zone: system", ""))
	p.expect("SELECT count(*) FROM zoned WHERE d > '2023-12-30' AND d < '2024-01-02'", "1")
	p.expect("SELECT * FROM odd WHERE \"X`; --?\" = 'x' AND \"select\" = 1 AND "+long[1:]+" = 2", "1|x|2024-01-01|2")
	p.expect("SELECT attnotnull, col_description(attrelid, attnum), obj_description(attrelid, 'pg_class') FROM pg_attribute WHERE attrelid = 'odd_copy'::regclass AND attnum > 0 ORDER BY attnum",
		"t|NULL|odd\nt|é|odd\nf|NULL|odd\nt|NULL|odd")
	p.expect("SELECT conrelid::regclass::text, conkey FROM pg_constraint WHERE contype = 'p' AND conrelid::regclass::text IN ('odd_copy', 'keyless', 'keyed') ORDER BY 1", "keyed|{1}\nodd_copy|{2,1}")
	p.expect("SELECT d FROM keyed UNION ALL SELECT d FROM shifted WHERE d = '2023-12-31 22:00'", "2023-12-31 22:00:00\n2023-12-31 22:00:00")
	p.expect("SELECT * FROM thirds WHERE third = 0.3333 AND label = 'k'", "0.3333|k")
}

func (m *mysqlFixture) testMisfits(t *testing.T) {
	m.exec(t, `CREATE TABLE misfits (zero date NOT NULL, partial date, impossible datetime, ancient date, nul text, doc json);
		INSERT INTO misfits VALUES ('0000-00-00', '2024-00-10', '2023-02-31 10:00:00', '0000-01-01', 'a\0b', '["\\u0000"]')`)
	p := mysqlPod(t, m.dataset("strict", "misfits", ", mysql_zero_date_behavior: error", ""),
		m.dataset("lenient", "misfits", ", mysql_invalid_date_behavior: null, mysql_nul_character_behavior: replace", ""))
	for column, code := range map[string]string{"zero": "22008", "partial": "22008", "impossible": "22008", "ancient": "22008", "nul": "22021", "doc": "22P05"} {
		expectMySQLParts(t, p.query("SELECT "+column+" FROM strict"), "ERROR "+code, `column "`+column+`"`)
	}
	p.expect("SELECT * FROM lenient WHERE zero IS NULL AND partial IS NULL AND impossible IS NULL AND nul = 'a\uFFFDb'", "NULL|NULL|NULL|NULL|a\uFFFDb|[\"\uFFFD\"]")
	p.expect("SELECT count(*) FROM lenient WHERE partial > '2000-01-01'", "0")
}

func (m *mysqlFixture) testAccess(t *testing.T) {
	entry := func(name, password, params string) string {
		return fmt.Sprintf("  - {from: 'mysql:big', name: %s, params: {mysql_connection_string: 'mysql://reader:%s@127.0.0.1:%d/shop'%s}}\n", name, url.QueryEscape(password), m.Port, params)
	}
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }() // nothing was accepted
	root := ", mysql_sslrootcert: '" + m.RootCertificate + "'"
	p := mysqlPod(t, entry("signed", mysqlPassword, root+", mysql_sslmode: verify_ca"), entry("plain", mysqlPassword, ", mysql_sslmode: disabled"),
		entry("unknown_signer", mysqlPassword, ", mysql_sslmode: verify_ca"), entry("wrong_host", mysqlPassword, root), entry("refused", "not-hunter2", ", mysql_sslmode: preferred"),
		fmt.Sprintf("  - {from: 'mysql:shop.big', name: silent, params: {mysql_connection_string: 'mysql://%s', mysql_connect_timeout: 100ms}}\n", silent.Addr()),
		m.dataset("missing", "nothing", "", ""), m.dataset("zone", "big", `, mysql_time_zone: "x', sql_mode = '"`, ""), m.dataset("pool", "big", ", mysql_pool_min: 3, mysql_pool_max: 2", ""))
	p.expect("SELECT id FROM signed WHERE id = 1 UNION ALL SELECT id FROM plain WHERE id = 2", "1\n2")
	shown := p.query("EXPLAIN (ANALYZE, VERBOSE) SELECT id FROM signed WHERE id = 1")
	for name, cause := range map[string]string{"unknown_signer": "unknown authority", "wrong_host": "certificate", "refused": "Access denied",
		"silent": "could not connect", "missing": "doesn't exist", "zone": "incorrect time zone", "pool": "less than mysql_pool_min"} {
		expectMySQLParts(t, p.datasetError(name), cause)
		shown += p.query("SELECT * FROM " + name)
	}
	_, listing := p.request("GET", "/v1/datasets?status=true", "")
	if shown += listing + p.Output(); strings.Contains(shown, "hunter2") {
		t.Errorf("a password is shown:\n%s", shown)
	}
}

func (m *mysqlFixture) testOtherCertificates(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // whose certificate names 127.0.0.1
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "server.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	required := strings.Replace(m.dataset("required", "big", "", ""), "mysql_sslmode: preferred", "mysql_sslrootcert: '"+file+"'", 1)
	m.exec(t, fmt.Sprintf("SET GLOBAL ssl_ca = '%s', ssl_cert = '%[1]s', ssl_key = '%[1]s'; ALTER INSTANCE RELOAD TLS", file))
	mysqlPod(t, required).expect("SELECT id FROM required WHERE id = 1", "1")

	m.exec(t, fmt.Sprintf("SET GLOBAL ssl_cert = '%s.missing'; ALTER INSTANCE RELOAD TLS NO ROLLBACK ON ERROR", file))
	p := mysqlPod(t, required, m.dataset("preferred", "big", "", ""))
	expectMySQLParts(t, p.datasetError("required"), "does not support TLS")
	p.expect("SELECT id FROM preferred WHERE id = 1", "1")
}

func (m *mysqlFixture) testChangedColumns(t *testing.T) {
	m.exec(t, "CREATE TABLE changing (price decimal(4,1), name varchar(5), gone int); INSERT INTO changing VALUES (1, 'é', 1)")
	p := mysqlPod(t, m.dataset("changing", "changing", "", ""))
	p.expect("SELECT * FROM changing", "1.0|é|1")
	m.exec(t, "ALTER TABLE changing MODIFY price decimal(5,2), MODIFY name varchar(5) CHARACTER SET latin1, DROP gone; UPDATE changing SET price = 1.25")
	p.expect("SELECT name FROM changing WHERE name = 'é'", "é")
	expectMySQLParts(t, p.query("SELECT price FROM changing"), "ERROR 42804", `"price" has changed`)
	expectMySQLParts(t, p.query("SELECT name FROM changing WHERE gone = 1"), "ERROR 42703", `"gone"`)
}

func (m *mysqlFixture) testServerDefaults(t *testing.T) {
	m.exec(t, "CREATE TABLE names (name text); INSERT INTO names VALUES ('committed')")
	p := mysqlPod(t, m.dataset("names", "names", "", ""))
	open := must(m.root.BeginTx(t.Context(), nil))
	must(open.ExecContext(t.Context(), "INSERT INTO shop.names VALUES ('never committed')"))
	p.expect("TABLE names", "committed")
	must(0, open.Rollback())
}

func (m *mysqlFixture) testOneConnection(t *testing.T) {
	p := mysqlPod(t, m.dataset("big", "big", ", mysql_pool_max: 1", ""))
	p.expect("SELECT count(*), sum(length(a.pad)) FROM big a JOIN big b ON a.id = b.id + 1", "59999|29999500")
	p.expect("BEGIN; DECLARE c CURSOR FOR SELECT id, length(pad) FROM big; FETCH c", "1|500")
	p.expect("SELECT count(*) FROM big", "60000")
	p.await("a single session", func() bool { return len(m.readerSessions(t, "%")) == 1 })
	p.expect("MOVE 29998 c; FETCH c; MOVE 29999 c; FETCH ALL c; COMMIT", "30000|500\n60000|500")
	for range 3 {
		p.expect("SELECT id, length(pad) FROM big LIMIT 1", "1|500")
	}
}

func (m *mysqlFixture) testCancellation(t *testing.T) {
	m.exec(t, "CREATE VIEW endless AS SELECT sum(a.id ^ b.id ^ c.id) AS n FROM big a, big b, big c")
	p := mysqlPod(t, m.dataset("endless", "endless", "", ""), m.dataset("impatient", "endless", ", mysql_read_timeout: 2s", ""))
	expectMySQLParts(t, p.query("SELECT n FROM impatient"), "ERROR 08006", "mysql_read_timeout")
	p.await("the silent query's end", func() bool { return len(m.readerSessions(t, "%endless%")) == 0 })
	answer := make(chan error)
	go func() { answer <- p.conn.Exec(t.Context(), "SELECT n FROM endless").Close() }()
	p.await("the query's start", func() bool { return len(m.readerSessions(t, "%SELECT `n`%")) == 1 })
	if err := p.conn.CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	expectMySQLParts(t, fmt.Sprint(<-answer), "57014")
	p.await("the canceled query's end", func() bool { return len(m.readerSessions(t, "%endless%")) == 0 })
}

func (m *mysqlFixture) testDeath(t *testing.T) {
	p := mysqlPod(t, m.dataset("big", "big", "", ""), m.dataset("copy", "big", "", ", acceleration: {enabled: true}"))
	kill := func(verb, pattern string) func() {
		return func() {
			for _, id := range m.readerSessions(t, pattern) {
				m.exec(t, verb+id)
			}
		}
	}
	kill("KILL ", "")() // idle sessions are replaced in silence
	p.await("their end", func() bool { return len(m.readerSessions(t, "")) == 0 })
	for _, end := range []func(){kill("KILL QUERY ", "%`pad`%"), kill("KILL ", "%`pad`%"), m.Kill} {
		p.expect("BEGIN; DECLARE c CURSOR FOR SELECT id, length(pad) FROM big; FETCH c", "1|500")
		end()
		expectMySQLParts(t, p.query("MOVE ALL c"), "ERROR", `dataset "big"`)
		p.expect("ROLLBACK", "")
	}
	expectMySQLParts(t, p.query("REFRESH MATERIALIZED VIEW copy"), "ERROR")
	p.expect("SELECT count(*) FROM copy", "60000")
}
