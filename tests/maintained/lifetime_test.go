package maintained

import (
	"strings"
	"testing"
	"time"

	"pimento/tests/server"
)

func TestTooManyGroups(t *testing.T) {
	t.Parallel()
	const query = "SELECT id, sum(id) FROM t GROUP BY id"
	c := connect(t, server.Start(t, "--memory-limit", "32MB"))
	c.run("CREATE TABLE t (id int); CREATE MATERIALIZED VIEW v WITH (incremental) AS " + query)
	c.run("INSERT INTO t SELECT generate_series(1, 20000)")
	for end := time.Now().Add(time.Minute); !strings.Contains(c.doubt(query), "do not fit"); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("the groups are within their memory: %q", c.doubt(query))
		}
	}
	c.compare("TABLE v", query)
	c.run("DELETE FROM t WHERE id > 100")
	c.awaitGroups(query)
	c.compare("TABLE v", query)
}

func TestCopyOfADatabase(t *testing.T) {
	t.Parallel()
	s := server.Start(t)
	open := func(database string) client { return client{t, server.Connect(t, s.URL(database)).PgConn()} }
	c := connect(t, s)
	c.run("CREATE DATABASE model")
	model := open("model")
	model.run(`CREATE TYPE size AS ENUM ('s', 'm', 'l'); CREATE TABLE t (size size); INSERT INTO t VALUES ('s'), ('m');
		CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT max(size), count(*) FROM t WHERE size <> 's'`)
	if err := model.conn.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	c.run("CREATE DATABASE copied TEMPLATE model")
	open("copied").run("INSERT INTO t VALUES ('l')")
	if err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	for database, want := range map[string]string{"model": "m|1", "copied": "l|2"} {
		c := open(database)
		if c.awaitGroups("TABLE v"); c.run("TABLE v")[1] != want {
			t.Errorf("%s has %v, want %s", database, c.run("TABLE v"), want)
		}
	}
}
