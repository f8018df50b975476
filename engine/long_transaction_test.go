package engine

import "testing"

// TestSavepointsKeepTheirRowLocks releases inner savepoints, whose locks an outer one must then give back.
func TestSavepointsKeepTheirRowLocks(t *testing.T) {
	withEngine(t, func(e testEngine) {
		s, other := e.connect(), e.connect()
		s.do("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int); INSERT INTO a SELECT generate_series(1, 4); INSERT INTO b TABLE a")
		lock := func(id string) string {
			return "SELECT FROM a WHERE id = " + id + " FOR UPDATE; SELECT FROM b WHERE id = " + id + " FOR UPDATE;"
		}
		wantFree := func(ids string) {
			t.Helper()
			other.want("SELECT id FROM a ORDER BY id FOR UPDATE SKIP LOCKED", ids)
			other.want("SELECT id FROM b ORDER BY id FOR UPDATE SKIP LOCKED", ids)
		}
		s.do("BEGIN;" + lock("1") + "SAVEPOINT x; SAVEPOINT y;" + lock("2") + "SAVEPOINT z;" + lock("3") + "RELEASE y; SAVEPOINT y;" + lock("4"))
		s.do("ROLLBACK TO y")
		wantFree("4")
		s.do(lock("4") + "ROLLBACK TO y")
		wantFree("4")
		s.do(lock("4") + "RELEASE y; ROLLBACK TO x")
		wantFree("2 3 4")
		s.do("COMMIT")
		wantFree("1 2 3 4")
	})
}

// TestPartitionsWrittenOneByOne reads between the writes, so that each view is made from the one before.
func TestPartitionsWrittenOneByOne(t *testing.T) {
	withEngine(t, func(e testEngine) {
		s, other := e.connect(), e.connect()
		const totals = "SELECT count(*), sum(v) FROM p"
		s.do("CREATE TABLE p (k int, v int) PARTITION BY (k); INSERT INTO p SELECT generate_series(1, 200), 1; CHECKPOINT")
		s.do("BEGIN;" + repeated(100, "UPDATE p SET v = 2 WHERE k = %[1]d;") + "SAVEPOINT s")
		s.want(totals, "200|300")
		s.do(repeated(150, "DELETE FROM p WHERE k = %[1]d; INSERT INTO p VALUES (-%[1]d, 3);"))
		s.want(totals, "200|500")
		other.want("SELECT count(*) FROM (SELECT FROM p FOR UPDATE SKIP LOCKED) s", "50")
		other.do("INSERT INTO p VALUES (1, 1000)")
		other.do("VACUUM p")
		s.want(totals, "201|1500")
		s.want("ROLLBACK TO s;"+totals, "201|1300")
		s.want("UPDATE p SET k = 2 WHERE k = 1; SELECT sum(v) FROM p WHERE k = 2", "1004")
		s.want("SAVEPOINT s; TRUNCATE p; INSERT INTO p VALUES (2, 5); INSERT INTO p VALUES (3, 5);"+totals, "2|10")
		s.do("ROLLBACK TO s; COMMIT")
		other.want(totals, "201|1300")
	})
}
