package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

const (
	crashWriters = 3
	// A writer's commit adds entryRows rows, and deletes those of keptCommits before.
	entryRows, keptCommits = 50, 40
	priceRows              = 40000
)

// The memory limit makes a few commits fill a buffer, and every seventh go straight to files.
var crashSchema = fmt.Sprintf(`
	CREATE TABLE entry (writer int, seq int, part int, filler text, PRIMARY KEY (writer, seq, part)) PARTITION BY (bucket(2, part));
	CREATE TABLE progress (writer int PRIMARY KEY, seq int);
	INSERT INTO progress SELECT w, 0 FROM generate_series(0, %d) w;
	CREATE TABLE price (amount numeric(12,2) PRIMARY KEY);
	INSERT INTO price SELECT i FROM generate_series(1, %d) i;`, crashWriters, priceRows)

func entryCommit(writer, seq int) string {
	filler := 50
	if seq%7 == 0 {
		filler = 800
	}
	return fmt.Sprintf(`
		INSERT INTO entry SELECT %d, %d, p, repeat(md5(p::text), %d) FROM generate_series(1, %d) p;
		DELETE FROM entry WHERE writer = %[1]d AND seq = %[2]d - %[5]d;
		UPDATE progress SET seq = seq + 1 WHERE writer = %[1]d`, writer, seq, filler, entryRows, keptCommits)
}

// priceCommit turns prices into negative cents, or back, so that the old bounds fit no row.
func priceCommit(writer, seq int) string {
	change := "numeric(12,2) USING amount / -100"
	if seq%2 == 1 {
		change = "bigint USING amount * -100"
	}
	return fmt.Sprintf("ALTER TABLE price ALTER amount TYPE %s; UPDATE progress SET seq = seq + 1 WHERE writer = %d", change, writer)
}

// Writers commit numbered transactions while flushes, compactions and type
// changes run, and the server is killed under them. Each acknowledged
// transaction must survive, and the one in flight whole or not at all.
func TestKillKeepsAcknowledgedCommits(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("PIMENTO_KILLS"), "5"))
	must(t, err)
	pimento := server.Start(t, "--memory-limit", "64MB").Uncached()
	wantOutput(t, pimento.URL("postgres"), crashSchema, "")
	// The last writer is the one that changes the type.
	acknowledged := make([]int, crashWriters+1)
	for range kills {
		killUnderLoad(t, pimento, acknowledged)
		must(t, pimento.Restart())
		checkRecovery(t, pimento, acknowledged)
	}
	t.Logf("commits of each writer: %v", acknowledged)
}

func killUnderLoad(t *testing.T, pimento *server.Server, acknowledged []int) {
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
	// In some rounds the rewrites are left to the background.
	if upkeep := []string{"", "", "CHECKPOINT", "VACUUM", "VACUUM FULL entry"}[rand.IntN(5)]; upkeep != "" {
		repeat(func() string { return upkeep }, func() {})
	}
	for w := range acknowledged {
		commit := entryCommit
		if w == crashWriters {
			commit = priceCommit
		}
		repeat(func() string { return commit(w, acknowledged[w]+1) }, func() {
			acknowledged[w]++
			commits <- struct{}{}
		})
	}
	go func() {
		clients.Wait()
		close(commits)
	}()
	left := 1 + rand.IntN(80)
	var killer sync.WaitGroup
	for range commits {
		if left--; left == 0 {
			killer.Go(func() {
				time.Sleep(rand.N(10 * time.Millisecond))
				pimento.Kill()
			})
		}
	}
	if killer.Wait(); left > 0 {
		t.Fatal("the server ended by itself")
	}
}

func checkRecovery(t *testing.T, pimento *server.Server, acknowledged []int) {
	conn := server.Connect(t, pimento.URL("postgres"))
	defer func() { must(t, conn.Close(t.Context())) }()
	for w := range acknowledged {
		var progress int
		must(t, conn.QueryRow(t.Context(), "SELECT seq FROM progress WHERE writer = $1", w).Scan(&progress))
		if progress < acknowledged[w] || progress > acknowledged[w]+1 {
			t.Fatalf("writer %d had %d commits acknowledged, and has %d", w, acknowledged[w], progress)
		}
		acknowledged[w] = progress
		query := fmt.Sprintf(`SELECT concat_ws(' ', count(*), count(DISTINCT (seq * %d + part)), coalesce(max(seq), 0)) FROM entry
			WHERE writer = %d AND filler LIKE md5(part::text) || '%%'`, entryRows, w)
		want := fmt.Sprintf("%d %[1]d %d", min(progress, keptCommits)*entryRows, progress)
		if w == crashWriters {
			query = `SELECT concat_ws(' ', count(*), (SELECT count(*) FROM price WHERE amount < 0),
				(SELECT amount FROM price WHERE amount IN (7, -700))) FROM price`
			want = []string{fmt.Sprintf("%d 0 7.00", priceRows), fmt.Sprintf("%d %[1]d -700", priceRows)}[progress%2]
		}
		var got string
		if must(t, conn.QueryRow(t.Context(), query).Scan(&got)); got != want {
			t.Fatalf("after commit %d of writer %d, %s gives %q, want %q", progress, w, query, got, want)
		}
	}
}

func TestKillKeepsDefinitions(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t).Uncached()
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

func TestKillKeepsKeysAndIndexes(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t).Uncached()
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE item (id int PRIMARY KEY, code int, stock int CHECK (stock >= 0));
		CREATE TABLE line (item int REFERENCES item ON DELETE CASCADE);
		INSERT INTO item VALUES (1, 10, 0), (2, 20, 0);
		CHECKPOINT;
		INSERT INTO item VALUES (3, 30, 0), (4, 40, 0);
		CREATE UNIQUE INDEX ON item (code);
		INSERT INTO line VALUES (1), (3);
		DELETE FROM item WHERE id IN (2, 4);`, "")

	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		INSERT INTO item VALUES (5, 10, 0);
		INSERT INTO item VALUES (5, 30, 0);
		INSERT INTO item VALUES (5, 50, -1);
		INSERT INTO line VALUES (2);
		INSERT INTO item SELECT i + 10, i * 10, 0 FROM generate_series(1, 4) i ON CONFLICT (code) DO UPDATE SET stock = 1;
		DELETE FROM item WHERE code = 10;
		SELECT * FROM item FULL JOIN line ON item = id ORDER BY id;`,
		"ERROR: 23505 ERROR: 23505 ERROR: 23514 ERROR: 23503 id|code|stock|item 3|30|1|3 12|20|0|NULL 14|40|0|NULL (3 rows)")
}
