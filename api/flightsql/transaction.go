package flightsql

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"strings"
	"sync"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/engine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

const (
	maxTransactions = 1024
	// busyLimit is how long a call waits for its turn in a transaction. Its own client may be what keeps it waiting.
	busyLimit = 30 * time.Second
	// idleStatus is what Session.Status returns outside a transaction block.
	idleStatus = 'I'
)

// transaction has a session from its first statement on. It ends with the connection that began it.
type transaction struct {
	// id starts with that of the connection, then a dot.
	id, owner string
	client    net.Addr
	caller    *engine.Caller
	ctx       context.Context
	end       context.CancelCauseFunc
	// closed is closed once the session is.
	closed chan struct{}
	// turn is held by the call that uses the rest.
	turn    chan struct{}
	session *engine.Session
	idle    *time.Timer
}

// transactions is all that are open.
type transactions struct {
	mu   sync.Mutex
	byID map[string]*transaction
	// connections has the IDs of those that have begun a transaction.
	connections map[net.Addr]string
	closing     sync.WaitGroup
}

func (ts *transactions) begin(c *call) (string, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if err := c.ctx.Err(); err != nil { // its connection may be gone already
		return "", err
	} else if c.isDraining.Load() {
		return "", errShuttingDown()
	} else if len(ts.byID) >= maxTransactions {
		return "", pgerror.New(pgerror.TooManyConnections, "at most %d Flight SQL transactions may be open", maxTransactions)
	} else if ts.byID == nil {
		ts.byID, ts.connections = map[string]*transaction{}, map[net.Addr]string{}
	}
	client := c.link.Client
	if ts.connections[client] == "" {
		ts.connections[client] = rand.Text()
	}
	t := &transaction{id: ts.connections[client] + "." + rand.Text(), owner: c.principal.Name, client: client, caller: c.principal.Caller,
		closed: make(chan struct{}), turn: make(chan struct{}, 1)}
	t.ctx, t.end = context.WithCancelCause(context.Background())
	ts.byID[t.id] = t
	ts.closing.Go(func() {
		defer close(t.closed)
		<-t.ctx.Done()
		if t.turn <- struct{}{}; t.session != nil {
			t.idle.Stop()
			t.session.Close()
		}
		ts.mu.Lock()
		defer ts.mu.Unlock()
		delete(ts.byID, t.id)
	})
	return t.id, nil
}

// find returns an open transaction of the caller's, or nil.
//
// Drivers keep using a prepared statement after the transaction in which they prepared it. For those, mayFollow
// finds the one that the same connection has open now, if there is just one.
func (ts *transactions) find(c *call, id string, mayFollow bool) (found *transaction) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	isOpen := func(t *transaction) bool { return t != nil && t.owner == c.principal.Name && t.ctx.Err() == nil }
	if t := ts.byID[id]; isOpen(t) {
		return t
	}
	if connection, _, _ := strings.Cut(id, "."); !mayFollow || ts.connections[c.link.Client] != connection {
		return nil
	}
	for _, t := range ts.byID {
		if t.client == c.link.Client && isOpen(t) {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

// abandon rolls back the transactions of a connection.
func (ts *transactions) abandon(client net.Addr) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.connections, client)
	for _, t := range ts.byID {
		if t.client == client {
			t.end(errNoTransaction())
		}
	}
}

// endAll returns when all sessions are closed. No call may be running.
func (ts *transactions) endAll() {
	ts.mu.Lock()
	for _, t := range ts.byID {
		t.end(errNoTransaction())
	}
	ts.mu.Unlock()
	ts.closing.Wait()
}

func errNoTransaction() error {
	return pgerror.New(pgerror.NoActiveSQLTransaction, "the transaction has ended, or does not exist").
		WithDetail("A transaction is rolled back when its connection closes, or when it has been idle for too long.")
}

// inSession runs work in the statement's transaction, or else in a new session.
func (c *call) inSession(st *statement, work func(context.Context, *engine.Session) error) error {
	if st.transaction == "" {
		if _, err := c.awaitSlot(c.ctx); err != nil {
			return err
		}
		defer c.freeSlot()
		ctx, cancel := context.WithCancelCause(c.ctx)
		defer cancel(nil)
		link := c.link
		link.Terminate = cancel
		s, err := c.principal.Connect(link, nil)
		if err != nil {
			return err
		}
		defer s.Close()
		return work(ctx, s)
	}
	t := c.transactions.find(c, st.transaction, st.flags&isPrepared != 0)
	if t == nil {
		return errNoTransaction()
	}
	return t.use(c, work)
}

func (t *transaction) use(c *call, work func(context.Context, *engine.Session) error) error {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.ctx, func() { cancel(context.Cause(t.ctx)) })()
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(busyLimit):
		return pgerror.New(pgerror.ObjectInUse, "the transaction is busy with another call").WithHint("Read or close its last result first.")
	}
	if t.idle != nil {
		t.idle.Stop()
	}
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	defer t.rest()
	if t.session == nil {
		link := c.link
		link.Terminate = t.end
		s, err := t.caller.Connect(link, nil)
		if err != nil {
			return err
		}
		t.session = s
		if err := execute(context.WithoutCancel(ctx), s, "BEGIN"); err != nil {
			return err
		}
	}
	return work(ctx, t.session)
}

func (t *transaction) rest() {
	if t.session == nil {
		return
	}
	limit, _ := t.session.IdleLimit() // no client is there to be told
	t.idle = time.AfterFunc(cmp.Or(limit, idleLimit), func() { t.end(errNoTransaction()) })
	if t.session.Rest(); t.session.Status() == idleStatus {
		t.end(errNoTransaction())
	}
}

func (c *call) endTransaction(request *pb.ActionEndTransactionRequest) error {
	t := c.transactions.find(c, string(request.TransactionId), false)
	switch {
	case request.Action == pb.ActionEndTransactionRequest_END_TRANSACTION_ROLLBACK:
		if t != nil { // a client can thus get over one that has timed out
			t.end(errNoTransaction())
			select {
			case <-t.closed:
			case <-c.ctx.Done():
			case <-time.After(busyLimit): // a result that nobody reads holds it up
			}
		}
		return nil
	case request.Action != pb.ActionEndTransactionRequest_END_TRANSACTION_COMMIT:
		return badRequest("EndTransaction must say whether to commit or to roll back")
	case t == nil:
		return errNoTransaction()
	}
	return t.use(c, func(ctx context.Context, s *engine.Session) error {
		var out outcome
		if err := s.Query(ctx, "COMMIT", &out); err != nil || out.lastTag == "COMMIT" {
			return err
		}
		return pgerror.New(pgerror.InFailedSQLTransaction, "the transaction was rolled back, since a statement in it had failed")
	})
}

// A savepoint's ID is its transaction's, a slash, and its name in SQL.
func (c *call) beginSavepoint(request *pb.ActionBeginSavepointRequest) (*pb.ActionBeginSavepointResult, error) {
	id, name := string(request.TransactionId), rand.Text()
	return &pb.ActionBeginSavepointResult{SavepointId: []byte(id + "/" + name)}, c.onSavepoint(id, "SAVEPOINT ", name)
}

func (c *call) endSavepoint(request *pb.ActionEndSavepointRequest) error {
	switch id, name, _ := strings.Cut(string(request.SavepointId), "/"); request.Action {
	case pb.ActionEndSavepointRequest_END_SAVEPOINT_RELEASE:
		return c.onSavepoint(id, "RELEASE ", name)
	case pb.ActionEndSavepointRequest_END_SAVEPOINT_ROLLBACK:
		return c.onSavepoint(id, "ROLLBACK TO ", name)
	default:
		return badRequest("EndSavepoint must say whether to release or to roll back")
	}
}

func (c *call) onSavepoint(transaction, command, name string) error {
	return c.inSession(&statement{transaction: transaction}, func(ctx context.Context, s *engine.Session) error {
		return execute(ctx, s, command+parse.QuoteIdentifier(name))
	})
}
