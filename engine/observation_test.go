package engine

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
	"pimento/engine/observe"
	"pimento/sql/vector"
)

func withObserver(t *testing.T, config Config, test func(testEngine, *testSession)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		config.DataDir = t.TempDir()
		opened, err := Open(config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := opened.Close(); err != nil {
				t.Error(err)
			}
		})
		e := testEngine{opened, t}
		test(e, e.connect())
	})
}

func (e testEngine) logIn(login Login, client Client) *testSession {
	s := &testSession{t: e.t}
	var err error
	login.Database = "postgres"
	s.Session, err = e.Connect(login, client)
	s.must(err)
	e.t.Cleanup(s.Close)
	return s
}

func TestEveryPathIsObservedOnce(t *testing.T) {
	withObserver(t, Config{}, func(e testEngine, admin *testSession) {
		admin.do("CREATE TABLE t (a int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
		s := e.logIn(Login{User: "postgres", Link: Link{FrontEnd: observe.HTTP}}, unattended{})
		s.query("INSERT INTO t VALUES (1), (2); SELECT 1/0; SELECT 3")
		s.query("SELEC")
		s.query("INSERT INTO t VALUES (1), (2)")
		s.query("TABLE t")
		s.query("TABLE t")
		run := func(sql string, maxRows int64, params ...vector.Value) (err error) {
			if err = s.Prepare("", sql, nil); err == nil {
				err = s.Bind("", s.prepared[""], params, nil)
			}
			if err == nil {
				_, err = s.Execute(s.t.Context(), s.portals[""], maxRows, s)
			}
			if err == nil {
				err = s.Sync()
			}
			return err
		}
		s.must(run("INSERT INTO t VALUES ($1)", 0, int4(3)))
		s.must(run("SELECT a FROM t", 2))
		if run("INSERT INTO t VALUES ($1)", 0, int4(1)) == nil || run("TABLE missing", 0) == nil {
			s.t.Fatal("no error")
		}
		admin.want(`SELECT concat_ws(':', input, labels->>'rows_produced', labels->>'error_code', labels->>'results_cache_hit') || ';'
			FROM runtime.task_history WHERE labels->>'protocol' = 'http'`,
			"INSERT INTO t VALUES (1), (2):2; SELECT 1/0:0:22012; SELEC:0:42601; INSERT INTO t VALUES (1), (2):2; TABLE t:2; TABLE t:2:true; "+
				"INSERT INTO t VALUES ($1):1; SELECT a FROM t:2; INSERT INTO t VALUES ($1):1:23505; TABLE missing:0:42P01;")
		if c := e.Counters().Statements[observe.HTTP]; c.Statements != 10 || c.Failures != 4 || c.RowsReturned != 6 {
			t.Errorf("counted %+v", c)
		}
	})
}

func TestClientsSeeOnlyTheirOwnStatements(t *testing.T) {
	withObserver(t, Config{}, func(e testEngine, admin *testSession) {
		admin.do("CREATE ROLE a LOGIN; CREATE ROLE monitor LOGIN IN ROLE pg_read_all_stats")
		clients := []*testSession{e.logIn(Login{User: "a"}, unattended{})}
		for _, key := range []string{"key 1", "key 2"} {
			clients = append(clients, e.logIn(Login{User: "pg_read_all_data", ReadOnly: true, Principal: key}, unattended{}))
		}
		for i, s := range clients {
			s.do(fmt.Sprintf("SELECT 1 AS mine%d", i))
		}
		for i, s := range clients {
			s.want("SELECT input FROM runtime.task_history", fmt.Sprintf("SELECT 1 AS mine%d", i))
			s.want("SELECT query FROM pg_stat_statements WHERE query LIKE '%mine%'", fmt.Sprintf("SELECT $1 AS mine%d", i))
			s.want("SELECT count(*) FROM pg_stat_activity WHERE state IS NOT NULL", "1")
			s.want("SELECT pg_stat_statements_reset()", "42501")
		}
		e.logIn(Login{User: "monitor"}, unattended{}).want("SELECT count(*) FROM runtime.task_history WHERE input LIKE 'SELECT 1 AS%'", "3")
	})
}

func TestPasswordsAreNeverShown(t *testing.T) {
	var log bytes.Buffer
	withObserver(t, Config{Log: zerolog.New(zerolog.SyncWriter(&log))}, func(_ testEngine, s *testSession) {
		s.do("SET log_min_duration_statement = '1s'")
		s.do("SELECT pg_sleep(0.5) AS fast")
		s.do("SELECT pg_sleep(2) AS slow")
		s.do("SET log_min_duration_statement = 0")
		for _, sql := range []string{"CREATE ROLE a PASSWORD 'hunter2'", "ALTER ROLE a PASSWORD hunter2", "ALTER ROLE a PASSWORD 'hunter2",
			"DO $$BEGIN ALTER ROLE a PASSWORD 'hunter2'; END$$", "SELECT 'postgres://u:hunter2@h'::int", "SELECT '\xff'",
			"ALTER ROLE a PASSWORD '" + strings.Repeat("hunter2", 2000) + "'"} {
			s.query(sql)
		}
		s.do("RESET log_min_duration_statement")
		shown := s.query("SELECT t::text FROM runtime.task_history t UNION ALL SELECT query FROM pg_stat_statements") + log.String()
		if strings.Contains(shown, "hunter2") || !strings.Contains(shown, "CREATE ROLE a PASSWORD '********'") || !strings.Contains(shown, "syntax error") {
			t.Errorf("shown: %s", shown)
		}
		if logged := log.String(); strings.Contains(logged, "AS fast") || !strings.Contains(logged, `"duration_ms":2000,"user":"postgres"`) {
			t.Errorf("logged: %s", logged)
		}
	})
}

func TestTaskHistoryOptions(t *testing.T) {
	withObserver(t, Config{TaskHistory: spicepod.TaskHistory{CapturesOutput: true, RetentionPeriod: time.Minute}}, func(_ testEngine, s *testSession) {
		const sql = "SELECT g, g > 1 AS b, NULL AS n FROM generate_series(1, 5) g"
		s.do(sql)
		s.do(sql)
		s.want("SELECT captured_output, count(*) FROM runtime.task_history GROUP BY 1",
			`[{"g":1,"b":false,"n":null},{"g":2,"b":true,"n":null},{"g":3,"b":true,"n":null}]|2`)
		time.Sleep(2 * time.Minute)
		s.want("SELECT count(*) FROM runtime.task_history", "0")
	})
}

type pipedClient struct {
	unattended
	in  io.Reader
	out io.WriteCloser
}

func (c pipedClient) CopyIn(bool, int) (io.Reader, error)       { return c.in, nil }
func (c pipedClient) CopyOut(bool, int) (io.WriteCloser, error) { return c.out, nil }

func TestCopyShowsItsProgress(t *testing.T) {
	withObserver(t, Config{}, func(e testEngine, s *testSession) {
		in, feed := io.Pipe()
		drain, out := io.Pipe()
		s.do("CREATE TABLE t (a int)")
		copier := e.logIn(Login{User: "postgres"}, pipedClient{in: in, out: out})
		copier.do("SET pimento.workers = 1")
		ends := copier.blocks("COPY t FROM STDIN WHERE a > 1")
		_, err := feed.Write(bytes.Repeat([]byte("1000000\n0000000\n"), 200_000))
		s.must(err)
		synctest.Wait()
		s.want("SELECT relid = 't'::regclass, command, type, bytes_processed, tuples_processed > 0, tuples_excluded > 0 FROM pg_stat_progress_copy", "t|COPY FROM|PIPE|3200000|t|t")
		s.must(feed.Close())
		ends("COPY 200000")
		ends = copier.blocks("COPY t TO STDOUT")
		_, err = io.CopyN(io.Discard, drain, 800_000)
		s.must(err)
		synctest.Wait()
		s.want("SELECT relid = 't'::regclass, command, bytes_processed, tuples_processed > 0 FROM pg_stat_progress_copy", "t|COPY TO|800000|t")
		_, err = io.Copy(io.Discard, drain)
		s.must(err)
		ends("COPY 200000")
		s.want("SELECT count(*) FROM pg_stat_progress_copy", "0")
	})
}

func TestStatementStatistics(t *testing.T) {
	withObserver(t, Config{}, func(_ testEngine, s *testSession) {
		const sleeps = "SELECT query, calls, rows, min_exec_time, mean_exec_time, stddev_exec_time, wal_bytes FROM pg_stat_statements WHERE query LIKE '%sleep(%'"
		s.do("SELECT pg_sleep(1); select  PG_SLEEP(3)")
		s.want(sleeps, "SELECT pg_sleep($1)|2|2|1000|2000|1000|0")
		s.do("PREPARE p AS SELECT 1; EXECUTE p; EXECUTE p; EXECUTE p")
		s.want("SELECT query FROM pg_stat_statements WHERE calls = 3", "PREPARE p AS SELECT $1")
		s.want("TABLE public.pg_stat_statements_info", "42P01")
		s.do("CREATE EXTENSION pg_stat_statements")
		s.do("SELECT public.pg_stat_statements_reset(queryid => queryid) FROM public.pg_stat_statements WHERE calls = 2")
		s.want(sleeps, "SELECT 0")
		s.do("SELECT pg_stat_statements_reset()")
		s.want("SELECT query, dealloc FROM pg_stat_statements, pg_stat_statements_info", "SELECT pg_stat_statements_reset()|0")
	})
}

func TestRuntimeSchemaTakesNoName(t *testing.T) {
	withObserver(t, Config{}, func(_ testEngine, s *testSession) {
		s.want("SELECT count(*) FROM pg_namespace WHERE nspname = 'runtime'", "0")
		s.want("DELETE FROM runtime.task_history", "42501")
		s.do("CREATE VIEW tasks AS SELECT task FROM runtime.task_history")
		s.want("SELECT pg_get_viewdef('tasks') LIKE '%runtime.task_history%', 'runtime.task_history'::regclass::text", "t|runtime.task_history")
		s.do("CREATE SCHEMA runtime; CREATE TABLE runtime.t (); SELECT task FROM runtime.task_history")
		s.do("CREATE TABLE runtime.task_history AS SELECT 7")
		s.want("TABLE runtime.task_history", "7")
		s.want("SELECT DISTINCT task FROM tasks", "sql_query")
	})
}
