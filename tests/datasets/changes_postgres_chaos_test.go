//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPostgresChaos(t *testing.T) {
	s := followedDatabase(t, startLogicalCluster(t), `CREATE TABLE checking (id int PRIMARY KEY, balance int); CREATE TABLE savings (LIKE checking INCLUDING ALL);
		INSERT INTO checking SELECT g, 100 FROM generate_series(0, 99) g; INSERT INTO savings TABLE checking;
		CREATE TABLE t (a int, b text, n numeric(8, 2), body text, PRIMARY KEY (a, b)); CREATE TABLE bag (a int, b text); ALTER TABLE bag REPLICA IDENTITY FULL`)
	sinks := map[string]string{"cayenne": "engine: cayenne, mode: file", "arrow": "engine: arrow", "sqlite": "engine: sqlite, mode: file", "duckdb": "engine: duckdb, mode: file"}
	text := "datasets:\n"
	for schema, engine := range sinks {
		for _, table := range []string{"checking", "savings", "t", "bag"} {
			text += s.dataset(table, schema+"."+table, "acceleration: {refresh_mode: changes, "+engine+"}")
		}
	}
	p := startPod(t, text, nil)
	p.chaos(s.link, func(random *rand.Rand) {
		from, to := []string{"checking", "savings"}[random.IntN(2)], []string{"checking", "savings"}[random.IntN(2)]
		statements := []string{fmt.Sprintf("UPDATE %s SET balance = balance - 9 WHERE id = %d; UPDATE %s SET balance = balance + 9 WHERE id = %d", from, random.IntN(100), to, random.IntN(100))}
		for range 1 + random.IntN(4) {
			statements = append(statements, randomChange(random))
		}
		if s.expect(strings.Join(statements, "; "), ""); p.Exited() {
			return
		}
		for _, schema := range []string{"cayenne", "arrow"} { // a copy in memory is not there for a moment after a restart
			sum := p.query(fmt.Sprintf("SELECT (SELECT sum(balance) FROM %s.checking) + (SELECT sum(balance) FROM %[1]s.savings)", schema))
			if sum != "20000" && (schema != "arrow" || !strings.HasPrefix(sum, "ERROR 55000")) {
				t.Fatalf("the sum of the balances in %s is %s", schema, sum)
			}
		}
	})
	for schema := range sinks {
		for _, table := range []string{"checking", "savings", "t", "bag"} {
			s.sync(p, schema+"."+table)
			p.expect(rowsOf(schema+"."+table), s.query(rowsOf(table)))
		}
	}
	p.eventually("SELECT sum(refreshes) FROM pimento_datasets WHERE mode = 'file'", "0")
}

func randomChange(random *rand.Rand) string {
	a, b, other := random.IntN(30), "'"+string(rune('a'+random.IntN(3)))+"'", random.IntN(30)
	key := fmt.Sprintf(" WHERE a = %d AND b = %s", a, b)
	switch kind := random.IntN(200); {
	case kind < 50:
		body := []string{toasted, "'short'", "NULL"}[random.IntN(3)]
		return fmt.Sprintf("INSERT INTO t VALUES (%d, %s, %d / 7.0, %s) ON CONFLICT (a, b) DO UPDATE SET body = excluded.body", a, b, other, body)
	case kind < 80:
		return fmt.Sprintf("UPDATE t SET n = n + 1 WHERE a = %d", a)
	case kind < 110:
		return fmt.Sprintf("UPDATE t SET a = %d%s AND NOT EXISTS (SELECT FROM t WHERE a = %[1]d AND b = %[3]s)", other, key, b)
	case kind < 125:
		return "DELETE FROM t" + key
	case kind < 160:
		return fmt.Sprintf("INSERT INTO bag VALUES (%d, nullif(%s, 'a'))", a%5, b)
	case kind < 180:
		return fmt.Sprintf("UPDATE bag SET a = %d WHERE ctid = (SELECT min(ctid) FROM bag WHERE a = %d)", other%5, a%5)
	case kind < 199:
		return fmt.Sprintf("DELETE FROM bag WHERE ctid = (SELECT max(ctid) FROM bag WHERE a = %d)", a%5)
	}
	return "TRUNCATE t, bag"
}
