package cluster

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
	"pimento/tests/tpc"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type client struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func connect(t *testing.T, s *server.Server) *client {
	return &client{t, server.Connect(t, s.Uncached().URL("postgres")).PgConn()}
}

// query returns rows as psql -At does, or the error.
func (c *client) query(sql string) string {
	answer, err := tpc.Ask(c.t.Context(), c.conn, sql)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, row := range answer.Rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, "\n")
}

func (c *client) expect(sql, want string) {
	c.t.Helper()
	if got := c.query(sql); got != want {
		c.t.Fatalf("%s\ngot:\n%s\nwant:\n%s", sql, got, want)
	}
}

func (c *client) expectParts(sql string, parts ...string) {
	c.t.Helper()
	got := c.query(sql)
	for rest, i := got, 0; i < len(parts); i++ {
		var found bool
		if _, rest, found = strings.Cut(rest, parts[i]); !found {
			c.t.Errorf("%s\nlacks %q, after %q:\n%s", sql, parts[i], parts[:i], got)
			return
		}
	}
}

func (c *client) eventually(sql, want string) {
	c.t.Helper()
	for end := time.Now().Add(30 * time.Second); c.query(sql) != want && time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
	}
	c.expect(sql, want)
}

func metric(t *testing.T, s *server.Server, name string) string {
	t.Helper()
	response := must(http.Get("http://" + s.HTTPAddr + "/metrics"))
	defer func() { _ = response.Body.Close() }()
	for line := range strings.Lines(string(must(io.ReadAll(response.Body)))) {
		if value, found := strings.CutPrefix(line, name+" "); found {
			return strings.TrimSpace(value)
		}
	}
	t.Fatalf("there is no metric %s", name)
	return ""
}

// expectNoFallback fails if the scheduler has had to do an executor's work, which would hide that one's faults.
func expectNoFallback(t *testing.T, c *server.Cluster) {
	t.Helper()
	if own, given := metric(t, c.Scheduler, "pimento_cluster_scheduler_tasks_total"), metric(t, c.Scheduler, "pimento_cluster_tasks_total"); own != "0" || given == "0" {
		t.Errorf("the scheduler has run %s tasks, and executors %s", own, given)
	}
}
