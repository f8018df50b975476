//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMySQLChaos(t *testing.T) {
	for name, byGTID := range map[string]bool{"by GTID": true, "by offset": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			startBinlogServer(t, byGTID, "--max-binlog-size=100000").testChaos(t)
		})
	}
}

func (m *binlogServer) testChaos(t *testing.T) {
	s := m.source(t, `CREATE TABLE checking (id int PRIMARY KEY, balance int); CREATE TABLE savings LIKE checking;
		INSERT INTO checking WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99) SELECT i, 100 FROM n; INSERT INTO savings TABLE checking;
		CREATE TABLE t (a int, b char(1), n decimal(8, 2), body json, PRIMARY KEY (a, b))`)
	tables := []string{"checking", "savings", "t"}
	text := s.datasets("", tables...)
	for _, table := range tables { // these take a new snapshot after each kill, while the source changes
		text += s.dataset(table, "arrow."+table, "", "acceleration: {refresh_mode: changes, engine: arrow}")
	}
	p := mysqlPod(t, text)
	p.chaos(s.link, func(random *rand.Rand) {
		statements := fmt.Sprintf("BEGIN; UPDATE %s SET balance = balance - 9 WHERE id = %d; ", tables[random.IntN(2)], random.IntN(100))
		for range 1 + random.IntN(4) {
			statements += binlogRandomChange(random) + "; "
		}
		if statements += fmt.Sprintf("UPDATE %s SET balance = balance + 9 WHERE id = %d; COMMIT", tables[random.IntN(2)], random.IntN(100)); random.IntN(200) == 0 {
			statements += "; TRUNCATE t"
		}
		if s.exec(statements); p.Exited() {
			return
		}
		for _, schema := range []string{"public", "arrow"} {
			sum := p.query(fmt.Sprintf("SELECT (SELECT sum(balance) FROM %s.checking) + (SELECT sum(balance) FROM %[1]s.savings)", schema))
			if sum != "20000" && (schema != "arrow" || !strings.HasPrefix(sum, "ERROR 55000")) {
				t.Fatalf("the sum of the balances in %s is %s", schema, sum)
			}
		}
	})
	for _, table := range tables {
		s.expectEqual(p, table)
		s.sync(p, "arrow."+table)
		s.expectSame(p, "arrow."+table, "remote_"+table)
	}
	p.eventually("SELECT sum(refreshes) FROM pimento_datasets WHERE mode = 'file'", "0")
}

func binlogRandomChange(random *rand.Rand) string {
	a, b, other := random.IntN(30), 'a'+rune(random.IntN(3)), random.IntN(30)
	switch key := fmt.Sprintf(" WHERE a = %d AND b = '%c'", a, b); random.IntN(6) {
	case 0, 1:
		return fmt.Sprintf("REPLACE INTO t VALUES (%d, '%c', %d / 7, JSON_ARRAY(RAND(), repeat('x', %[3]d)))", a, b, other)
	case 2:
		return fmt.Sprintf("UPDATE t SET n = n + 1 WHERE a = %d", a)
	case 3:
		return fmt.Sprintf("UPDATE IGNORE t SET a = %d%s", other, key)
	case 4:
		return "SAVEPOINT s; DELETE FROM t; ROLLBACK TO s"
	default:
		return "DELETE FROM t" + key
	}
}
