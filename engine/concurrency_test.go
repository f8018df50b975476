package engine

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"pimento/sql/pgerror"
)

const twoTables = `CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20); CREATE TABLE u AS TABLE t`

func withTwoSessions(t *testing.T, test func(a, b *testSession)) {
	withEngine(t, func(e testEngine) {
		a, b := e.connect(), e.connect()
		a.do(twoTables)
		test(a, b)
	})
}

func TestReadersNeverWaitAndSeeOnlyCommits(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; UPDATE t SET v = 0; DROP TABLE u; CREATE TABLE w ()")
		b.want("BEGIN; SELECT sum(t.v + u.v) FROM t JOIN u USING (k)", "60")
		a.do("COMMIT")
		b.want("SELECT sum(v), (SELECT count(*) FROM w) FROM t", "0|0")
		b.want("TABLE u", "42P01")
	})
}

func TestSecondWriterSeesTheFirst(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; UPDATE t SET v = v + 1 WHERE k = 1")
		finish := b.blocks("UPDATE t SET v = v + 1 WHERE k = 1 RETURNING v")
		a.do("COMMIT")
		finish("12")

		for end, want := range map[string]string{"COMMIT": "23505", "ROLLBACK": "INSERT 0 1"} {
			a.do("DELETE FROM t WHERE k = 3; COMMIT; BEGIN; INSERT INTO t VALUES (3, 0)")
			finish = b.blocks("INSERT INTO t VALUES (3, 1)")
			a.do(end)
			finish(want)
		}
	})
}

func TestInsertsWithoutKeysDoNotWait(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; INSERT INTO u VALUES (3, 30)")
		b.do("BEGIN; INSERT INTO u VALUES (4, 40); UPDATE u SET v = v + 1; COMMIT")
		a.do("DELETE FROM u WHERE k = 4; COMMIT")
		b.want("SELECT * FROM u ORDER BY k", "1|11 2|21 3|30")
	})
}

func TestDeadlockFailsOneTransactionAndFreesTheOther(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; DELETE FROM t")
		b.do("BEGIN; DELETE FROM u")
		finish := a.blocks("DELETE FROM u")
		b.want("DELETE FROM t", "40P01")
		finish("DELETE 2")
		b.want("SELECT 1", "25P02")
	})
}

func TestWaitsEnd(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; DELETE FROM t")
		finish := b.blocks("DELETE FROM t")
		b.Cancel()
		finish("57014")
		b.Cancel() // nothing is running
		b.want("SET lock_timeout = '1h'; DELETE FROM t", "55P03")
		b.want("SET statement_timeout = '1h'; DROP TABLE t", "57014")
		finish = b.blocks("DELETE FROM t")
		a.Close()
		finish("DELETE 2")
	})
}

func TestWritersFollowDDL(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; DROP TABLE t; CREATE TABLE t (k text, v text)")
		finish := b.blocks("INSERT INTO t VALUES ('01', '02') RETURNING *")
		a.do("COMMIT")
		finish("01|02")

		a.do("BEGIN; INSERT INTO u VALUES (3, 30)")
		finish = b.blocks("TRUNCATE u")
		a.do("COMMIT")
		finish("TRUNCATE TABLE")
		a.want("SELECT count(*) FROM u", "0")
	})
}

func TestNamesStayUniqueAndParentsStay(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		for _, race := range [][3]string{
			{"CREATE TABLE w (a int PRIMARY KEY)", "CREATE TABLE w_pkey ()", "42P07"},
			{"CREATE TABLE x ()", "CREATE TABLE IF NOT EXISTS x ()", "CREATE TABLE"},
			{"CREATE SCHEMA s", "CREATE SCHEMA s", "42P06"},
			{"CREATE TABLE s.t ()", "DROP SCHEMA s", "2BP01"},
			{"DROP SCHEMA s CASCADE", "CREATE TABLE s.u ()", "3F000"},
			{"DROP TABLE x", "DROP TABLE x", "42P01"},
			{"CREATE TABLE lake.new.t ()", "CREATE TABLE lake.new.u ()", "CREATE TABLE"},
		} {
			a.do("BEGIN; " + race[0])
			finish := b.blocks(race[1])
			a.do("COMMIT")
			finish(race[2])
		}
		a.do("BEGIN; CREATE TABLE y ()")
		b.do("CREATE TABLE z ()")
		a.want("COMMIT; SELECT count(*) FROM y, z, lake.new.t, lake.new.u", "0")
	})
}

func TestRepeatableRead(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"
		b.do("CREATE TABLE lake.public.t AS TABLE t")
		a.do(begin)
		b.do("UPDATE t SET v = 11 WHERE k = 1; COMMIT; DELETE FROM lake.public.t; COMMIT; CHECKPOINT")
		a.want("SELECT sum(v), (SELECT count(*) FROM lake.public.t) FROM t", "30|2")
		a.want("UPDATE t SET v = 21 WHERE k = 2; COMMIT; SELECT * FROM t ORDER BY k", "1|11 2|21")
		for _, race := range [][3]string{
			{"UPDATE t SET v = 0", "UPDATE t SET v = v + 1", "40001"},
			{"INSERT INTO t VALUES (3, 0)", "INSERT INTO t VALUES (3, 1)", "23505"},
			{"TRUNCATE t", "DELETE FROM t", "40001"},
			{"DROP TABLE u", "INSERT INTO u VALUES (3, 30)", "40001"},
			{"CREATE TABLE w ()", "CREATE TABLE w ()", "40001"},
			{"CREATE TABLE x ()", "DROP SCHEMA public CASCADE", "40001"},
		} {
			a.do(begin)
			b.do(race[0])
			a.want(race[1], race[2])
			a.do("ROLLBACK")
		}
	})
}

func TestSerializableRefusesWriteSkew(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		const begin = "BEGIN ISOLATION LEVEL SERIALIZABLE; "
		a.do(begin + "INSERT INTO t SELECT 3, sum(v) FROM u")
		b.do(begin + "INSERT INTO u SELECT 3, sum(v) FROM t")
		a.do("COMMIT")
		b.want("COMMIT", "40001")
		b.want("SELECT count(*) FROM u", "2")

		a.do(begin + "INSERT INTO t SELECT 4, sum(v) FROM u")
		b.do("CHECKPOINT") // a move is not a change
		a.want("COMMIT", "COMMIT")
	})
}

func TestTransfersKeepTheTotal(t *testing.T) {
	withEngine(t, func(e testEngine) {
		e.connect().do(twoTables)
		var group sync.WaitGroup
		for worker, level := range []string{"READ COMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"} {
			s, random := e.connect(), rand.New(rand.NewPCG(1, uint64(worker)))
			group.Go(func() {
				for range 40 {
					tables := [][2]string{{"t", "u"}, {"u", "t"}}[random.IntN(2)]
					got := s.query(fmt.Sprintf("BEGIN ISOLATION LEVEL %s; UPDATE %s SET v = v - 1 WHERE k = %d; UPDATE %s SET v = v + 1 WHERE k = %d; COMMIT",
						level, tables[0], 1+random.IntN(2), tables[1], 1+random.IntN(2)))
					if got != "COMMIT" && got != "40P01" && (got != "40001" || level == "READ COMMITTED") {
						e.t.Errorf("%s: got %s", level, got)
					}
					if random.IntN(10) == 0 {
						s.query("ROLLBACK; CHECKPOINT")
					}
					if got := s.query("ROLLBACK; SELECT sum(v), count(*) FROM (TABLE t UNION ALL TABLE u) x"); got != "60|4" {
						e.t.Errorf("the total is %s", got)
					}
				}
			})
		}
		group.Wait()
	})
}

func TestDatabases(t *testing.T) {
	withEngine(t, func(e testEngine) {
		a := e.connectTo("spice")
		a.do("CREATE DATABASE other ENCODING 'utf8' TEMPLATE template0")
		b := e.connectTo("other")
		a.do("CREATE TABLE t AS SELECT 1; CREATE TABLE other.public.t AS SELECT 2")
		b.want("SELECT * FROM t, spice.public.t s", "2|1")
		b.want("DROP DATABASE other", "55006")
		b.want("DROP DATABASE postgres", "42809")
		a.want("DROP DATABASE lake", "42809")
		a.want("CREATE DATABASE lake", "42P04")
		a.want("DELETE FROM t; CREATE TABLE lake.public.t ()", "0A000")
		a.want("DROP DATABASE other", "55006")
		finish := a.blocks("DROP DATABASE other")
		b.Close()
		finish("DROP DATABASE")
		a.want("TABLE other.public.t", "3D000")
		for login, want := range map[[2]string]pgerror.Code{{"postgres", "other"}: "3D000", {"nobody", "postgres"}: "28000"} {
			if _, err := e.Connect(Login{User: login[0], Database: login[1]}, a); !pgerror.Is(err, want) {
				e.t.Errorf("%v: got %v", login, err)
			}
		}
	})
}
