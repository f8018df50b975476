package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/sql/pgerror"
)

const (
	maxIdleTime = time.Minute
	closeTime   = time.Second
)

// pool holds the connections of the datasets that have the same settings.
type pool struct {
	*settings
	// slots has an element for each connection in use.
	slots   chan struct{}
	waiting atomic.Int32
	// These are guarded by poolsMu.
	users int
	idle  []*idleConn
}

type idleConn struct {
	conn   *pgconn.PgConn
	expiry *time.Timer
}

var (
	poolsMu sync.Mutex
	pools   = map[string]*pool{}
)

func sharePool(s *settings) *pool {
	poolsMu.Lock()
	defer poolsMu.Unlock()
	if pools[s.key] == nil {
		pools[s.key] = &pool{settings: s, slots: make(chan struct{}, s.size)}
	}
	pools[s.key].users++
	return pools[s.key]
}

// leave undoes sharePool.
func (p *pool) leave() {
	poolsMu.Lock()
	defer poolsMu.Unlock()
	if p.users--; p.users == 0 {
		delete(pools, p.key)
		for _, idle := range p.idle {
			idle.expiry.Reset(0)
		}
	}
}

// use calls work with a connection. If that had been idle and turns out dead, and work
// says that it may be repeated, it is called once more with a new one.
func (p *pool) use(ctx context.Context, work func(*pgconn.PgConn) (repeatable bool, err error)) error {
	conn, err := p.take(ctx, work)
	if err == nil {
		p.release(conn)
	}
	return err
}

// take is use, but leaves the caller to release the connection unless it fails.
func (p *pool) take(ctx context.Context, work func(*pgconn.PgConn) (repeatable bool, err error)) (conn *pgconn.PgConn, err error) {
	if err := p.takeSlot(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.release(conn)
			conn = nil
		}
	}()
	if conn = p.takeIdle(); conn != nil {
		if repeatable, err := work(conn); err == nil || !repeatable || !conn.IsClosed() || ctx.Err() != nil {
			return conn, translate(err, conn)
		}
	}
	if conn, err = pgconn.ConnectConfig(ctx, p.config); err != nil {
		return nil, p.errConnect(err)
	}
	_, err = work(conn)
	return conn, translate(err, conn)
}

func (p *pool) takeSlot(ctx context.Context) error {
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	select {
	case p.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *pool) takeIdle() *pgconn.PgConn {
	poolsMu.Lock()
	defer poolsMu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	idle := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	idle.expiry.Stop()
	return idle.conn
}

func (p *pool) release(conn *pgconn.PgConn) {
	poolsMu.Lock()
	defer poolsMu.Unlock()
	switch {
	case conn == nil:
	case p.users == 0 || conn.IsClosed() || conn.IsBusy() || conn.TxStatus() != 'I':
		go func() { // it counts until the server has been told to cancel its query
			hangUp(conn)
			<-conn.CleanupDone()
			<-p.slots
		}()
		return
	default:
		idle := &idleConn{conn: conn}
		idle.expiry = time.AfterFunc(maxIdleTime, func() { p.expire(idle) })
		p.idle = append(p.idle, idle)
	}
	<-p.slots
}

func (p *pool) expire(idle *idleConn) {
	poolsMu.Lock()
	defer poolsMu.Unlock()
	if i := slices.Index(p.idle, idle); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		go hangUp(idle.conn)
	}
}

func hangUp(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	_ = conn.Close(ctx) // the socket is closed in any case
}

func (p *pool) errConnect(err error) error {
	reason := err.Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		reason = refusal.Message
	} else if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		reason = strings.ReplaceAll(failure.Unwrap().Error(), "\n", "; ")
	}
	failure := pgerror.New(pgerror.ConnectionFailure, "could not connect to PostgreSQL at %s, port %d: %s", p.config.Host, p.config.Port, reason)
	if strings.Contains(reason, "tls error") || strings.Contains(reason, "x509") {
		return failure.WithHint("See pg_sslmode, which is verify-full by default, and pg_sslrootcert.")
	}
	return failure
}

// translate keeps the SQLSTATE of the server's error, unless that would tell a client that its own connection has ended.
func translate(err error, conn *pgconn.PgConn) error {
	remote, isRemote := errors.AsType[*pgconn.PgError](err)
	_, isOurs := errors.AsType[*pgerror.Error](err)
	switch {
	case err == nil || isOurs:
		return err
	case conn.IsClosed():
		return errLost(err)
	case isRemote:
		return &pgerror.Error{Code: pgerror.Code(remote.Code), Message: remote.Message, Detail: remote.Detail, Hint: remote.Hint,
			Column: remote.ColumnName, Constraint: remote.ConstraintName}
	}
	return err
}
