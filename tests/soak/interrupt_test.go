//go:build integration

package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// endless are statements that run until they are stopped, while they hold memory, spill files or new data files.
var endless = []string{
	"SELECT count(*) FROM account a, account b, event WHERE a.balance + b.balance = n",
	"SELECT note || g FROM account, generate_series(1, 1000000) g ORDER BY 1",
	"SELECT count(DISTINCT note || g) FROM account, generate_series(1, 1000000) g",
	"INSERT INTO never_committed SELECT g, md5(g::text) FROM generate_series(1, 100000000000) g",
	"SELECT count(*) FROM federated, pg_sleep(3600)",
	"DO 'BEGIN LOOP INSERT INTO never_committed VALUES (1); END LOOP; END'",
}

// moment is how long such a statement is left to run.
func moment() time.Duration { return 10*time.Millisecond + rand.N(200*time.Millisecond) }

// cancelWork stops a statement, by its timeout and by a cancel request in turn. The session must live on.
func cancelWork(ctx context.Context, conn *pgx.Conn, n int) error {
	statement := endless[n/2%len(endless)]
	var err error
	if n%2 == 0 {
		err = execute(ctx, conn, fmt.Sprintf("SET LOCAL statement_timeout = %d; %s", moment().Milliseconds(), statement))
	} else {
		err = runAndCancel(ctx, conn, statement)
	}
	if failure := new(pgconn.PgError); !errors.As(err, &failure) || failure.Code != "57014" {
		return fmt.Errorf("%s: got %v, want a cancellation", statement, err)
	}
	return expect(ctx, conn, "SELECT count(*) FROM never_committed", "0")
}

func runAndCancel(ctx context.Context, conn *pgx.Conn, statement string) error {
	ended := make(chan error, 1)
	go func() { ended <- execute(ctx, conn, statement) }()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(moment()): // again, if the last request came before the statement
			if err := conn.PgConn().CancelRequest(ctx); err != nil {
				return err
			}
		}
	}
}

// dropConnection closes a socket without a word, in each state that a session can be in.
func (s *soak) dropConnection(ctx context.Context, _ *pgx.Conn, n int) error {
	const states = 6
	statement := endless[n/states%len(endless)]
	briefly, cancel := context.WithTimeout(ctx, moment())
	defer cancel()
	switch n % states {
	case 0:
		socket, err := net.Dial("tcp", s.server.PGAddr)
		if err != nil {
			return err
		}
		_, err = socket.Write([]byte{0, 0, 0, 99})
		return errors.Join(err, socket.Close())
	case 1:
		if _, err := request(briefly, s.server, http.MethodPost, "/v1/sql", endless[0]); !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("an endless request ended with %v", err)
		}
		return nil
	}
	conn, err := pgx.Connect(ctx, s.server.URL("postgres"))
	if err != nil {
		return err
	}
	socket := conn.PgConn().Conn()
	switch n % states {
	case 2:
		err = execute(ctx, conn, `BEGIN; INSERT INTO never_committed SELECT id, note FROM account LIMIT 5000;
			UPDATE account SET balance = balance + 1 WHERE id = 0; DECLARE c CURSOR FOR TABLE event; FETCH 10 c`)
	case 3:
		conn.PgConn().Exec(ctx, statement)
	case 4:
		conn.PgConn().Exec(ctx, "SELECT * FROM account, event")
	case 5:
		rows, stalled := io.Pipe()
		defer func() { _ = stalled.Close() }()
		go func() {
			_, _ = conn.PgConn().CopyFrom(ctx, io.MultiReader(strings.NewReader(strings.Repeat("1\tx\n", 50_000)), rows), "COPY never_committed FROM STDIN")
		}()
	}
	<-briefly.Done()
	_ = socket.Close() // pgconn may close it too, once it sees the failure
	return err
}

// cutStream ends the source's side of the change stream, except while the first round runs.
func cutStream(ctx context.Context, source *pgx.Conn, n int) error {
	if n == 0 {
		return nil
	}
	return execute(ctx, source, "SELECT pg_terminate_backend(pid) FROM pg_stat_replication")
}
