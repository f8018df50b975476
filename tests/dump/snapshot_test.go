//go:build integration

package dump

import (
	"context"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestDumpReadsOneSnapshot(t *testing.T) {
	t.Parallel()
	c, pimento := newClient(t, peers.SpeedPeer), server.Start(t)
	source := c.newDatabase(pimento)
	c.psql(source, "-c", `
		CREATE TABLE debit AS SELECT g AS id, 0 AS amount FROM generate_series(1, 50000) g;
		CREATE TABLE credit AS TABLE debit;
		CREATE TABLE journal (amount int)`)
	writer := server.Connect(t, source)
	transfer := func() error {
		_, err := writer.Exec(t.Context(), "UPDATE debit SET amount = amount - 1 WHERE id = 1; INSERT INTO journal VALUES (1); "+
			"UPDATE credit SET amount = amount + 1 WHERE id = 50000")
		return err
	}
	dumping, stop := context.WithCancel(t.Context())
	defer stop()
	err, written := transfer(), make(chan error, 1)
	go func() {
		for round := 1; err == nil && dumping.Err() == nil; round++ {
			if err = transfer(); err == nil && round%20 == 0 {
				_, err = writer.Exec(t.Context(), "VACUUM")
			}
		}
		written <- err
	}()
	for _, f := range []format{plain, custom, parallel, parallel} {
		restored := c.newDatabase(pimento)
		c.restore(f, c.dumpAs(f, source), restored)
		c.wantSame("the balance of a "+f.name+" dump", c.psql(restored, "-c", `
			SELECT n > 0, n + (SELECT sum(amount) FROM debit), n - (SELECT sum(amount) FROM credit), (SELECT count(*) FROM debit)
			FROM (SELECT count(*) FROM journal) j (n)`), "t|0|0|50000\n")
	}
	stop()
	if err := <-written; err != nil {
		t.Error(err)
	}
}
