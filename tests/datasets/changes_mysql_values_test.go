//go:build integration

package datasets

import (
	"fmt"
	"strings"
	"testing"
)

// binlogValues adds to mysqlTypes what only the log makes hard. Values are SQL, between semicolons.
var binlogValues = [][2]string{
	{"mediumint", "-8388608;-1;8388607"},
	{"bit(9)", "256;511;1"},
	{"decimal(20,10)", "-0.0000000001;1000000000;-9999999999.9999999999"},
	{"time(1)", "'-00:00:00.1';'-00:00:01.9';'100:00:00.5'"},
	{"time(4)", "'-00:00:00.0001';'-837:59:59.9999';'00:00:00'"},
	{"datetime(3)", "'1969-12-31 23:59:59.999';'2023-02-31';'2024-00-10';'0000-01-01'"},
	{"date", "'2023-02-31';'2024-01-00'"},
	{"timestamp(2)", "'1970-01-01 00:00:01.01';'2024-03-31 00:59:59.99';'2024-03-31 01:00:00';'2024-07-01';'2038-01-19 03:14:07';0"},
	{"char(255)", "repeat('😀', 255);'a  ';x'610062'"},
	{"char(3) CHARACTER SET latin1", "'é ';x'81';x'80ff9d'"},
	{"text CHARACTER SET cp1251", "'Привет';x'98'"},
	{"varchar(9) CHARACTER SET swe7", "'Åa'"},
	{"varchar(9) CHARACTER SET sjis", `'表\\a';'a\\~'`},
	{"varchar(9) CHARACTER SET gb18030", "'汉😀'"},
	{"char(4) CHARACTER SET ucs2", "'aĀ ';'†'"},
	{"char(4) CHARACTER SET utf16le", "'a😀 '"},
	{"char(4) CHARACTER SET utf32", "'a😀 '"},
	{"binary(255)", "x'';x'20';x'0001'"},
	{"mediumblob", "repeat(x'ff', 70000)"},
	{`enum('it''s', '😀', 'a,b', 'c\\d', '', '2', ' unsigned')`, "1;2;3;4;5;6;7;'wrong'"},
	{`enum('it''s', 'a,b', 'c\\n', '', '2', 'e\nf\r\t\Z"')`, "1;2;3;4;5;6"},
	{"enum('é', 'ü') CHARACTER SET latin1", "1;2"},
	{"enum(" + binlogLabels(1500) + ")", "1;256;1500"},
	{"set(" + binlogLabels(64) + ")", "0;1 << 63;~0;5"},
	{"set('', '😀', 'b')", "1;3;7"},
	{"point SRID 4326", "ST_GeomFromText('POINT(10 20)', 4326)"},
	{"json", `'[1.0, 1e14, 1e15, 1.5e300, 1e-20, -0.0, 0.1, 123456789012345678.0, -32768, 65535, -70000, 4294967295, -9223372036854775808]';` +
		`'{"": {}, "b": [[], true, false], "<\\u0001\\n\\"é": "\\u0000"}';'"text"';'1.50';JSON_ARRAY(repeat('x', 70000), 70000, -70000, JSON_OBJECT('k', repeat('y', 70000), 'n', 1));` +
		`JSON_ARRAY(1.50, -0.001, 0.0, 12345678901234567890.1234567890123, CAST(-7 AS DECIMAL(9)), CAST(4294967295 AS UNSIGNED), DATE'2024-02-29', TIME'-100:02:03.5', TIMESTAMP'2024-01-02 23:04:05.000006');` +
		`JSON_ARRAY(x'00ff', CAST(repeat('a', 57) AS BINARY), CAST(repeat('a', 200) AS BINARY), b'101', POINT(1, 2))`},
}

func binlogLabels(count int) string {
	labels := make([]string, count)
	for i := range labels {
		labels[i] = fmt.Sprintf("'l%d'", i)
	}
	return strings.Join(labels, ", ")
}

func (m *binlogServer) testValues(t *testing.T) {
	create, fill, shown := mysqlKinds()
	create += "CREATE TABLE more (id int PRIMARY KEY"
	for c, kind := range binlogValues {
		create += fmt.Sprintf(", c%d %s", c, kind[0])
		for row, value := range strings.Split(kind[1], ";") {
			fill += fmt.Sprintf("INSERT INTO more (id, c%d) VALUES (%d, %s) ON DUPLICATE KEY UPDATE c%[1]d = VALUES(c%[1]d);", c, row, value)
		}
	}
	s := m.source(t, create+`); INSERT INTO mysql.time_zone VALUES (1, 'N'); INSERT INTO mysql.time_zone_name VALUES ('Summer', 1);
		INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'W'), (1, 1, 7200, 1, 'S'); INSERT INTO mysql.time_zone_transition VALUES (1, 1711846800, 1), (1, 1729990800, 0)`)
	const lenient = ", mysql_invalid_date_behavior: 'null', mysql_nul_character_behavior: replace, mysql_time_zone: "
	p := mysqlPod(t, s.datasets("", "kinds"), s.datasets(lenient+"Summer", "more"), s.dataset("more", "west", lenient+"'-08:00'", onCayenne), s.dataset("more", "remote_west", lenient+"'-08:00'"))
	s.exec(fill + "UPDATE more SET id = id + 100")
	s.sync(p, "kinds")
	for c := range mysqlTypes {
		p.expect(fmt.Sprintf("SELECT c%d FROM kinds ORDER BY id", c), strings.Join(shown[c], "\n"))
	}
	for _, table := range []string{"more", "west"} {
		s.sync(p, table)
		for c := range binlogValues {
			query := fmt.Sprintf("SELECT id, left(c%d::text, 400), md5(c%[1]d::text) FROM %%s ORDER BY id", c)
			p.expect(fmt.Sprintf(query, table), p.query(fmt.Sprintf(query, "remote_"+table)))
		}
	}
	p.expect("SELECT c7 FROM more WHERE id IN (101, 102) ORDER BY id", "2024-03-31 01:59:59.99\n2024-03-31 03:00:00")
	p.expect("SELECT sum(refreshes) FROM pimento_datasets", "3")
}
