package e2e

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// Writers commit numbered transactions while checkpoints run, and the server
// is killed under them. Each acknowledged transaction must survive, and the one
// in flight must survive whole or not at all.
func TestKillKeepsAcknowledgedCommits(t *testing.T) {
	t.Parallel()
	const (
		writers        = 3
		kills          = 5
		commitsPerKill = 40
		rowsPerCommit  = 50
	)
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), fmt.Sprintf(`
		CREATE TABLE entry (writer int, seq int, part int, PRIMARY KEY (writer, seq, part)) PARTITION BY (bucket(4, part));
		CREATE TABLE progress (writer int PRIMARY KEY, seq int);
		INSERT INTO progress SELECT w, 0 FROM generate_series(0, %d) w;`, writers-1), "")

	var acknowledged [writers]int
	for range kills {
		commits := make(chan struct{})
		var clients sync.WaitGroup
		// repeat runs statements until the server is gone.
		repeat := func(statement func() string, done func()) {
			conn := server.Connect(t, pimento.URL("postgres")).PgConn()
			clients.Go(func() {
				for {
					if err := conn.Exec(t.Context(), statement()).Close(); err != nil {
						if _, reported := errors.AsType[*pgconn.PgError](err); reported {
							t.Error(err)
							pimento.Kill()
						}
						return
					}
					done()
				}
			})
		}
		repeat(func() string { return "CHECKPOINT" }, func() {})
		for w := range writers {
			repeat(func() string {
				return fmt.Sprintf(`
					INSERT INTO entry SELECT %d, %d, p FROM generate_series(1, %d) p;
					UPDATE progress SET seq = seq + 1 WHERE writer = %[1]d`, w, acknowledged[w]+1, rowsPerCommit)
			}, func() {
				acknowledged[w]++
				commits <- struct{}{}
			})
		}
		go func() {
			clients.Wait()
			close(commits)
		}()
		count := 0
		for range commits {
			if count++; count == commitsPerKill {
				pimento.Kill()
			}
		}
		if count < commitsPerKill {
			t.Fatalf("the server ended by itself after %d commits", count)
		}

		must(t, pimento.Restart())
		conn := server.Connect(t, pimento.URL("postgres"))
		for w := range writers {
			var progress, rows, last int
			must(t, conn.QueryRow(t.Context(), "SELECT seq FROM progress WHERE writer = $1", w).Scan(&progress))
			must(t, conn.QueryRow(t.Context(), "SELECT count(*), coalesce(max(seq), 0) FROM entry WHERE writer = $1", w).Scan(&rows, &last))
			if progress < acknowledged[w] || progress > acknowledged[w]+1 || last != progress || rows != progress*rowsPerCommit {
				t.Fatalf("writer %d had %d commits acknowledged; progress says %d, and %d rows end at commit %d",
					w, acknowledged[w], progress, rows, last)
			}
			acknowledged[w] = progress
		}
	}
}

func TestKillKeepsDefinitions(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), "CREATE DATABASE shop", "")
	wantOutput(t, pimento.URL("shop"), `
		CREATE SCHEMA sales;
		CREATE TABLE sales.item (id int PRIMARY KEY, label text NOT NULL DEFAULT 'none');
		INSERT INTO sales.item VALUES (1, 'flushed'), (2, 'deleted');
		CREATE TABLE dropped AS SELECT 1 AS n;
		CHECKPOINT;
		DELETE FROM sales.item WHERE id = 2;
		INSERT INTO sales.item VALUES (3, 'buffered');
		DROP TABLE dropped;`, "")
	open := server.Connect(t, pimento.URL("shop")).PgConn()
	must(t, open.Exec(t.Context(), "BEGIN; CREATE TABLE uncommitted AS SELECT 1 AS n").Close())

	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("shop"), "TABLE dropped; TABLE uncommitted;", "ERROR: 42P01 ERROR: 42P01")
	wantOutput(t, pimento.URL("shop"), `
		INSERT INTO sales.item VALUES (1);
		INSERT INTO sales.item VALUES (3);
		INSERT INTO sales.item VALUES (4, NULL);
		INSERT INTO sales.item VALUES (2);
		SELECT * FROM sales.item ORDER BY id;`,
		"ERROR: 23505 ERROR: 23505 ERROR: 23502 id|label 1|flushed 2|none 3|buffered (3 rows)")
}
