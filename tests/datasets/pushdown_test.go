//go:build integration

package datasets

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// pushdownTables takes a type of text. The source's is citext, which sorts and compares otherwise than Pimento's.
const pushdownTables = `
CREATE TABLE "Items" (id int PRIMARY KEY, k int, name %[1]s, nick varchar(9), code char(3), price numeric(30, 10), ratio float8, at timestamp, ok bool, doc json);
INSERT INTO "Items" SELECT g, nullif(g %% 7, 0), (ARRAY['a', 'B', 'b', 'é', 'Z', 'it''s', 'a\b', '', NULL])[g %% 9 + 1], (ARRAY['x', 'X', 'y'])[g %% 3 + 1],
	(ARRAY['a', 'a ', 'B'])[g %% 3 + 1], CASE WHEN g = 50 THEN 'NaN' ELSE 12345678901234567.0123456789 / g END, g / 4.0,
	CASE WHEN g = 60 THEN 'infinity' ELSE '2020-01-01'::timestamp + g * interval '13:00:00.000001' END, nullif(g %% 3, 2) = 0, '{"g": 1}' FROM generate_series(1, 200) g;
CREATE TABLE kinds (k int, label %[1]s);
INSERT INTO kinds VALUES (1, 'a'), (2, 'B'), (2, 'b'), (NULL, 'A'), (9, NULL)`

// pushedQueries gives a word that the remote query must have, or with a ! one that it must not.
var pushedQueries = map[string]string{
	"SELECT k, count(*), count(name), sum(price), avg(id), min(name), max(at), bool_or(ok) FROM items GROUP BY k":     "GROUP BY",
	"SELECT nick, code, count(DISTINCT name), sum(id) FILTER (WHERE ok) FROM items GROUP BY 1, 2 HAVING count(*) > 1": "FILTER",
	"SELECT count(*), sum(id), max(name) FROM items WHERE id < 0":                                                     "count(*)",
	"SELECT count(*) FROM items":      "count(*)",
	"SELECT DISTINCT nick FROM items": "GROUP BY",
	"SELECT date_trunc('month', at), sum(price * 2 - id) FROM items WHERE id <> 60 GROUP BY 1":                                              "date_trunc",
	"SELECT max(CASE WHEN ok THEN 'a' ELSE 'B' END), min(coalesce(name, 'Ä') || nick) FROM items":                                           "max(",
	"SELECT id FROM items WHERE name LIKE 'a\\\\%' OR name = 'it''s' OR name > 'a' AND -id % 2 = 0":                                         " OR ",
	"SELECT id FROM items WHERE nick LIKE 'x%' AND code <> 'a'":                                                                             "~~",
	"SELECT id FROM items WHERE name ILIKE 'É'":                                                                                             "!~~*",
	"SELECT upper(name), count(*) FROM items GROUP BY 1":                                                                                    "!GROUP BY",
	"SELECT count(*) FROM (SELECT FROM items WHERE name ILIKE 'É' LIMIT 5) q":                                                               "!LIMIT",
	"SELECT count(*), count(doc) FROM (SELECT * FROM items LIMIT 5 OFFSET 197) q":                                                           "LIMIT",
	"SELECT id, name, doc FROM items ORDER BY name DESC, id LIMIT 30":                                                                       "DESC NULLS FIRST",
	"SELECT id FROM items ORDER BY k NULLS FIRST, name, id DESC LIMIT 9 OFFSET 25":                                                          "LIMIT 34",
	"SELECT k FROM items ORDER BY k FETCH FIRST 2 ROWS WITH TIES":                                                                           "!LIMIT",
	"SELECT id FROM (SELECT * FROM items ORDER BY id LIMIT 10) q WHERE k = 3":                                                               "LIMIT 10",
	"SELECT id, label FROM (SELECT * FROM items ORDER BY id LIMIT 10) q JOIN kinds USING (k)":                                               "LIMIT 10",
	"SELECT id, label FROM items JOIN kinds ON name = label AND items.k <= kinds.k":                                                         "JOIN",
	"SELECT id, label FROM items LEFT JOIN kinds ON items.k = kinds.k AND label = 'B' AND id < 99":                                          "JOIN",
	"SELECT id, label FROM items LEFT JOIN kinds ON items.k = kinds.k WHERE label IS NULL":                                                  "JOIN",
	"SELECT id, label, one FROM (SELECT *, 1 one FROM items WHERE id < 5) i FULL JOIN (SELECT * FROM kinds WHERE label <> 'a') q USING (k)": "FULL JOIN",
	"SELECT label FROM kinds WHERE EXISTS (SELECT FROM items WHERE items.k = kinds.k AND name = label)":                                     "EXISTS",
	"SELECT id FROM items WHERE NOT EXISTS (SELECT FROM kinds WHERE items.k = kinds.k)":                                                     "NOT EXISTS",
	"SELECT id FROM items WHERE k NOT IN (SELECT k FROM kinds)":                                                                             "",
	"SELECT label, (SELECT max(id) FROM items WHERE items.k = kinds.k) FROM kinds":                                                          "",
	"SELECT label, id FROM kinds, LATERAL (SELECT id FROM items WHERE items.k = kinds.k ORDER BY id LIMIT 2) q":                             "",
	"SELECT id, n FROM items JOIN (VALUES (1, 'x'), (2, 'y')) v(id, n) USING (id)":                                                          "!JOIN",
	"SELECT k, sum(id), rank() OVER (ORDER BY sum(id)) FROM items GROUP BY ROLLUP (k)":                                                      "",
	"PREPARE p(int, text) AS SELECT sum(id + $1) FROM items WHERE name <> $2; EXECUTE p(1, 'a'); EXECUTE p(2, NULL); DEALLOCATE p":          "",
}

// Each query must give the rows that it gives on local tables, which the SQL scripts compare with PostgreSQL.
func TestPushedQueriesKeepTheirAnswers(t *testing.T) {
	t.Parallel()
	address := peers.StartOracle(t).URL("postgres")
	if _, err := server.Connect(t, address).Exec(t.Context(), "CREATE EXTENSION citext;"+fmt.Sprintf(pushdownTables, "citext")); err != nil {
		t.Fatal(err)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	params := fmt.Sprintf("unsupported_type_action: string, params: {pg_host: %s, pg_port: %s, pg_user: postgres, pg_db: postgres, pg_sslmode: disable}", parsed.Hostname(), parsed.Port())
	p := startPod(t, "datasets:\n- {from: 'postgres:\"Items\"', name: items, "+params+"}\n- {from: 'postgres:kinds', name: kinds, "+params+"}", nil)
	p.expect("CREATE SCHEMA local; SET search_path = local;"+fmt.Sprintf(pushdownTables, "text")+`; ALTER TABLE "Items" RENAME TO items`, "")
	rows := func(settings, sql string) string {
		lines := strings.Split(p.query("RESET search_path; RESET pimento.pushdown;"+settings+sql), "\n")
		if !strings.Contains(sql, "ORDER BY") || strings.Contains(sql, ") q") || strings.Contains(sql, "OVER") {
			slices.Sort(lines)
		}
		return strings.Join(lines, "\n")
	}
	for sql, word := range pushedQueries {
		want := rows("SET search_path = local;", sql)
		for _, settings := range []string{"", "SET pimento.pushdown = off;"} {
			if got := rows(settings, sql); got != want || strings.HasPrefix(got, "ERROR") {
				t.Errorf("%s%s\ngot:\n%s\nwant:\n%s", settings, sql, got, want)
			}
		}
		if word == "" {
			continue
		}
		word, isAbsent := strings.CutPrefix(word, "!")
		plan := rows("", "EXPLAIN "+sql)
		if slices.ContainsFunc(strings.Split(plan, "\n"), func(line string) bool { return strings.Contains(line, "Remote:") && strings.Contains(line, word) }) == isAbsent {
			t.Errorf("%s: %q is absent: %t\n%s", sql, word, !isAbsent, plan)
		}
	}
	if plan := rows("SET pimento.pushdown = off;", "EXPLAIN SELECT count(*) FROM items WHERE id = 1"); strings.Contains(plan, "WHERE") || strings.Contains(plan, "GROUP") {
		t.Error(plan)
	}
}
