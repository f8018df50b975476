package engine

import (
	"testing"
	"time"

	"pimento/sql/pgerror"
)

func TestTimeoutsEndEveryKindOfWait(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; SELECT pg_advisory_lock(1); SELECT FROM t FOR SHARE; DELETE FROM u")
		for _, sql := range []string{"SELECT pg_advisory_xact_lock_shared(1)", "SELECT FROM t FOR UPDATE", "UPDATE u SET v = 0", "LOCK t"} {
			b.want("SET lock_timeout = '1h'; "+sql, "55P03")
			b.want("SET statement_timeout = '1h'; "+sql, "57014")
		}
		finish := b.blocks("SELECT 1 FROM pg_advisory_lock(1)")
		a.Close()
		finish("1")
	})
}

func TestRollbackToEndsOnlyLaterPortals(t *testing.T) {
	withTwoSessions(t, func(a, _ *testSession) {
		a.do("BEGIN; INSERT INTO t VALUES (3, 30)")
		a.open("early", "SELECT k FROM t ORDER BY k")
		a.wantFetch("early", 1, "1 ...")
		a.do("SAVEPOINT s; INSERT INTO t VALUES (4, 40)")
		a.open("late", "SELECT k FROM t ORDER BY k FOR UPDATE")
		a.wantFetch("late", 1, "1 ...")
		a.do("ROLLBACK TO s; INSERT INTO t VALUES (5, 50)")
		a.wantFetch("late", 1, "34000")
		a.do("ROLLBACK TO s")
		a.wantFetch("early", 0, "2 3 SELECT 2")
	})
}

func TestIdleLimitFollowsTheBlock(t *testing.T) {
	withTwoSessions(t, func(a, _ *testSession) {
		a.do("SET idle_in_transaction_session_timeout = '1s'; SET idle_session_timeout = '2s'")
		if limit, err := a.IdleLimit(); limit != 2*time.Second || !pgerror.Is(err, pgerror.IdleSessionTimeout) {
			t.Errorf("idle: %v, %v", limit, err)
		}
		a.want("BEGIN; SELECT 1 / 0", "22012")
		if limit, err := a.IdleLimit(); limit != time.Second || !pgerror.Is(err, pgerror.IdleInTransactionSessionTimeout) {
			t.Errorf("in a block: %v, %v", limit, err)
		}
	})
}
