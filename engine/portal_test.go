package engine

import (
	"strings"
	"testing"
	"testing/synctest"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func (s *testSession) bindPortal(name, statement string) error {
	p, err := s.Statement(statement)
	if err != nil {
		return err
	}
	return s.Bind(name, p, nil, nil)
}

func (s *testSession) open(name, sql string) {
	s.t.Helper()
	s.must(s.Prepare("", sql, nil))
	s.must(s.bindPortal(name, ""))
}

// fetch returns the rows of one Execute, followed by its tag or "..." if it is suspended.
func (s *testSession) fetch(name string, maxRows int64) string {
	portal, err := s.Portal(name)
	if err == nil {
		var suspended bool
		if suspended, err = s.Execute(s.t.Context(), portal, maxRows, s); suspended {
			s.tag = "..."
		}
	}
	s.rows = append(s.rows, s.tag)
	return s.outcome(err)
}

func (s *testSession) wantFetch(name string, maxRows int64, want string) {
	s.t.Helper()
	if got := s.fetch(name, maxRows); got != want {
		s.t.Fatalf("portal %q: got %q, want %q", name, got, want)
	}
}

func TestPortalsResumeInPlaceOnTheirSnapshot(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN")
		a.open("rows", "SELECT v FROM t ORDER BY k")
		a.open("endless", "SELECT g FROM generate_series(1, 1000000000000) g")
		a.wantFetch("endless", 2, "1 2 ...")
		b.do("DELETE FROM t WHERE k = 1; COMMIT; CHECKPOINT")
		a.wantFetch("rows", 1, "10 ...")
		a.want("DELETE FROM t", "DELETE 1")
		a.wantFetch("rows", 1, "20 ...")
		a.wantFetch("rows", 1, "SELECT 0")
		a.wantFetch("rows", 0, "SELECT 0")
		if got := a.fetch("endless", 10000); !strings.HasPrefix(got, "3 4 ") || !strings.HasSuffix(got, " 10002 ...") {
			t.Errorf("got %.20q", got)
		}
		a.want("SELECT 1 / 0", "22012")
		a.wantFetch("endless", 1, "25P02")
		a.do("COMMIT")
		a.wantFetch("endless", 1, "34000")
	})
}

func TestRowLimitDoesNotCutWritesShort(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.open("", "INSERT INTO u VALUES (3, 0), (4, 0)")
		a.wantFetch("", 1, "INSERT 0 2")
		a.open("", "DELETE FROM t RETURNING 0")
		a.wantFetch("", 1, "0 ...")
		const counts = "SELECT (SELECT count(*) FROM t), count(*) FROM u"
		b.want(counts, "2|2")
		a.must(a.Sync())
		b.want(counts, "0|4")

		a.open("", "DELETE FROM u")
		a.wantFetch("", 0, "DELETE 4")
		a.open("", "CREATE DATABASE late")
		a.wantFetch("", 0, "25001")
		a.must(a.Sync())
		b.want(counts, "0|4")
	})
}

func TestCancelStopsAResumedPortal(t *testing.T) {
	withTwoSessions(t, func(a, _ *testSession) {
		a.open("", "SELECT 1 UNION ALL SELECT 2 WHERE pg_sleep(3600) IS NULL")
		a.wantFetch("", 1, "1 ...")
		go func() {
			synctest.Wait()
			a.Cancel()
		}()
		a.wantFetch("", 1, "57014")
	})
}

func TestLookupsShareAPlan(t *testing.T) {
	withTwoSessions(t, func(a, _ *testSession) {
		a.do("SET pimento.results_cache = off")
		before := a.engine.Counters().Plans
		for range 3 {
			a.want("SELECT v FROM t WHERE k = 1", "10")
			a.want("SELECT v FROM t WHERE k = 2", "20")
		}
		if plans := a.engine.Counters().Plans - before; plans != 2 {
			t.Errorf("%d plans were made", plans)
		}
	})
}

func TestPlansAreKeptUntilTheyGoStale(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.must(a.Prepare("p", "SELECT max(u.v) FROM t JOIN u USING (k)", nil))
		q := a.prepared["p"].statement.query
		for _, step := range []struct {
			session *testSession
			sql     string
			replans bool
		}{
			{b, "INSERT INTO t VALUES (3, 30)", false},
			{a, "SET application_name = x", false},
			{b, "INSERT INTO t SELECT generate_series(4, 5000), 0", true},
			{a, "SET search_path = other, public", true},
			{a, "SET pimento.disabled_rules = 'all'", true},
			{b, "CREATE TABLE w ()", true},
		} {
			a.want("EXECUTE p", "20")
			before := q.plan
			step.session.do(step.sql)
			if a.want("EXECUTE p", "20"); (q.plan != before) != step.replans {
				t.Errorf("after %s: replanned = %v", step.sql, !step.replans)
			}
		}
		b.do("DROP TABLE u; CREATE TABLE u (k int, v text)")
		if err := a.bindPortal("", "p"); err == nil || pgerror.From(err).Routine != "RevalidateCachedQuery" {
			t.Errorf("got %v", err)
		}
	})
}

type panickingResults struct{ Results }

func (panickingResults) Rows(*vector.Batch) error { panic("broken") }

func TestPanicEndsOnlyItsStatement(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		for _, sql := range []string{"TABLE t", "SHOW search_path"} {
			if err := a.Query(a.t.Context(), "DELETE FROM u; "+sql, panickingResults{a}); !pgerror.Is(err, pgerror.InternalError) {
				t.Errorf("%s: got %v", sql, err)
			}
			a.outcome(nil)
			b.want("UPDATE u SET v = 0", "UPDATE 2")
			a.want("SELECT count(*) FROM u", "2")
		}
	})
}
