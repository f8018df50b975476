package maintained

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"pimento/tests/server"
)

// Writers of different rows change the same groups, while views are created, rebuilt and read.
func TestConcurrentWriters(t *testing.T) {
	t.Parallel()
	const writers, accounts = 4, 20000
	s := server.Start(t)
	reader := connect(t, s)
	reader.run(fmt.Sprintf(`CREATE TABLE account (id int PRIMARY KEY, branch int, balance int, touched bigint);
		INSERT INTO account SELECT i, i %% 3, 100, i FROM generate_series(0, %d) i`, accounts-1))
	reading, stop := context.WithCancel(t.Context())
	var group errgroup.Group
	for writer := range writers {
		c, random := connect(t, s), rand.New(rand.NewPCG(*seed, uint64(writer)))
		group.Go(func() (err error) {
			for round := 0; reading.Err() == nil && err == nil; round++ {
				own := func() int { return random.IntN(accounts/writers)*writers + writer }
				_, err = c.try(fmt.Sprintf(`BEGIN ISOLATION LEVEL REPEATABLE READ;
					UPDATE account SET balance = balance - 7, branch = %d WHERE id = %d; UPDATE account SET balance = balance + 7 WHERE id = %d;
					UPDATE account SET touched = touched + %d WHERE id %% %d = %d AND id / 400 = %d; COMMIT`,
					random.IntN(4), own(), own(), accounts, writers, writer, round%(accounts/400)))
			}
			return err
		})
	}
	const query = "SELECT branch, count(*), sum(balance), min(touched), max(balance) FROM account GROUP BY branch"
	func() {
		defer stop()
		for range 8 {
			reader.run("DROP MATERIALIZED VIEW IF EXISTS totals; CREATE MATERIALIZED VIEW totals WITH (incremental) AS " + query)
			for range 10 {
				const total = "SELECT sum(balance) FROM account"
				if got, doubt := reader.run(total)[1], reader.doubt(total); got != fmt.Sprint(100*accounts) || doubt != "" {
					t.Errorf("the balances add up to %s; doubt: %q", got, doubt)
				}
				reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
				reader.compare("TABLE totals", query)
				reader.run("COMMIT")
			}
			reader.run("CHECKPOINT")
		}
	}()
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	reader.awaitGroups(query)
	reader.compare("TABLE totals", query)
}

// SERIALIZABLE counts a read of the groups as one of the table.
func TestWriteSkewThroughAView(t *testing.T) {
	t.Parallel()
	s := server.Start(t)
	first, second := connect(t, s), connect(t, s)
	first.run(`CREATE TABLE doctor (id int) PARTITION BY RANGE (id); CREATE TABLE rest PARTITION OF doctor DEFAULT; INSERT INTO doctor VALUES (1), (2);
		CREATE MATERIALIZED VIEW on_call WITH (incremental) AS SELECT count(*) FROM doctor; CREATE TABLE note (n bigint)`)
	first.run("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO note TABLE on_call")
	second.run("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE note; DELETE FROM doctor WHERE id = 2; COMMIT")
	if _, err := first.try("COMMIT"); err == nil {
		t.Fatal("both transactions committed")
	}
}
