package postgres

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

const transactionRollback, resolutionUnknown pgerror.Code = "40000", "08007"

// undoTime is how long a rollback may take before its connection is closed instead.
const undoTime = 10 * time.Second

// transaction holds a connection from its first statement to its end.
type transaction struct {
	pool      *pool
	isolation string

	// mu gives the connection to one statement at a time, and guards the rest.
	mu   sync.Mutex
	conn *pgconn.PgConn
	// marks counts those that are valid. Only the last before a statement becomes a savepoint, which serves those before
	// it too. saved has the last mark of each savepoint, whose place there is its name.
	marks int
	saved []int
	ended bool
	// relations has the OIDs of the tables and partitions that addresses name.
	relations []string
}

// Link implements source.Writable.
func (s *Source) Link() string { return s.pool.identity }

// Begin implements source.Writable.
func (s *Source) Begin(isolation string) source.Transaction {
	return &transaction{pool: s.pool, isolation: isolation}
}

func (t *transaction) Join(s source.Source) source.Writer {
	own := s.(*Source)
	return writer{&Source{pool: own.pool, name: own.name, layout: own.layout, transaction: t}}
}

// use is pool's, inside the transaction.
func (t *transaction) use(ctx context.Context, work func(*pgconn.PgConn) (repeatable bool, err error)) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return pgerror.New(pgerror.InvalidTransactionState, "the transaction at the source has ended")
	} else if t.conn == nil {
		if t.conn, err = t.pool.take(ctx, func(conn *pgconn.PgConn) (bool, error) {
			return true, conn.Exec(ctx, "BEGIN ISOLATION LEVEL "+t.isolation+"; "+pinned).Close()
		}); err != nil {
			return err
		}
	}
	if _, isSaved := slices.BinarySearch(t.saved, t.marks); t.marks > 0 && !isSaved {
		err = t.conn.Exec(ctx, fmt.Sprint("SAVEPOINT p", len(t.saved))).Close()
		t.saved = append(t.saved, t.marks)
	}
	if err == nil {
		_, err = work(t.conn)
	}
	return translate(err, t.conn)
}

func (t *transaction) Mark() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.marks++
	return t.marks
}

func (t *transaction) RollbackTo(mark int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at, _ := slices.BinarySearch(t.saved, mark)
	if t.marks = mark; at < len(t.saved) { // or else nothing has run since
		t.saved = append(t.saved[:at], mark)
		t.control("ROLLBACK TO", at)
	}
}

// Release matters since each savepoint that has written holds an entry of the server's lock table.
func (t *transaction) Release(mark int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at, _ := slices.BinarySearch(t.saved, mark)
	t.marks = max(mark-1, 0)
	if at < len(t.saved) && t.marks > 0 && (at == 0 || t.saved[at-1] < t.marks) { // it serves earlier marks too
		t.saved[at] = t.marks
		at++
	}
	if at < len(t.saved) {
		t.saved = t.saved[:at]
		t.control("RELEASE", at)
	}
}

// control runs a command on a savepoint. If that fails, the next statement or the commit says so.
func (t *transaction) control(command string, savepoint int) {
	ctx, cancel := context.WithTimeout(context.Background(), undoTime)
	defer cancel()
	if t.conn.Exec(ctx, fmt.Sprint(command, " p", savepoint)).Close() != nil {
		hangUp(t.conn)
	}
}

func (t *transaction) Commit(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.end()
	if t.conn == nil {
		return nil
	} else if t.conn.IsClosed() || t.conn.TxStatus() != 'T' {
		return pgerror.New(transactionRollback, "the transaction at the source has been rolled back")
	}
	err := t.conn.Exec(ctx, "COMMIT").Close()
	if err != nil && t.conn.IsClosed() {
		return pgerror.New(resolutionUnknown, "lost the connection to PostgreSQL during COMMIT, which may have succeeded")
	}
	return translate(err, t.conn)
}

func (t *transaction) Rollback() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), undoTime)
		defer cancel()
		_ = t.conn.Exec(ctx, "ROLLBACK").Close() // or else the pool hangs up, to the same effect
	}
	t.end()
}

func (t *transaction) end() {
	if t.conn != nil {
		t.pool.release(t.conn)
	}
	t.conn, t.ended = nil, true
}
