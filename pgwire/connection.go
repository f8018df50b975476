package pgwire

import (
	"container/list"
	"context"
	"crypto/tls"
	"io"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// farewellTime is how long a connection that is ending waits for its client to
// take the reason.
const farewellTime = time.Second

// connection is one client. Only its own goroutine uses it, except as noted.
type connection struct {
	server *Server
	socket net.Conn
	in     input
	out    output
	// encrypted is nil, or the TLS stream over socket that in and out use.
	encrypted *tls.Conn

	// ctx ends, with a fatal error as its cause, when any goroutine calls stop.
	ctx  context.Context
	stop context.CancelCauseFunc

	// session and secret are set before Server.allowCancel and never change.
	session *engine.Session
	secret  [4]byte
	// busy is set while a message is being handled.
	busy atomic.Bool
	// hasWork is set from a message until the session is ready again and outside a transaction.
	hasWork atomic.Bool
	// arrival, admitted and hungUp belong to the server, under its lock.
	arrival          *list.Element
	admitted, hungUp bool

	// idle, if set, ends the connection unless a message comes first.
	idle *time.Timer
	// skipToSync is set after an error in the extended protocol.
	skipToSync bool
	// sql is the text that the positions of errors refer to.
	sql       string
	results   results
	parameter vector.Vector
}

func newConnection(ctx context.Context, server *Server, socket net.Conn) *connection {
	c := &connection{server: server, socket: socket, in: newInput(newEagerReader(socket)), out: output{writer: socket}}
	c.results.out, c.results.encoding = &c.out, c.encoding
	c.ctx, c.stop = context.WithCancelCause(ctx)
	return c
}

func (c *connection) serve() {
	defer c.stop(nil)
	defer func() {
		if c.encrypted != nil {
			_ = c.encrypted.CloseWrite() // without it, clients report a broken stream
		}
		_ = c.socket.Close()
	}()
	// A stop wakes the goroutine if it is waiting on the socket.
	defer context.AfterFunc(c.ctx, func() {
		_ = c.socket.SetReadDeadline(time.Now())
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTime))
	})()
	err := c.run()
	if err == nil {
		return
	}
	if c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	c.server.config.Log.Debug().Err(err).Stringer("peer", c.socket.RemoteAddr()).Msg("connection ended")
	if !pgerror.Is(err, pgerror.ConnectionFailure) {
		c.sayFarewell(asFatal(err))
	}
}

// run returns nil if the client ends the connection in the proper way.
func (c *connection) run() (err error) {
	defer c.recoverAs(&err)
	c.server.add(c)
	c.rest()
	defer func() {
		c.server.remove(c)
		if c.session != nil {
			c.session.Close()
		}
	}()
	if err := c.startup(); err != nil || c.session == nil {
		return err
	}
	for c.ctx.Err() == nil {
		kind, err := c.in.next()
		if kind != typeCopyData && kind != typeCopyDone && kind != typeCopyFail { // the rest of a COPY that has failed
			c.hasWork.Store(true)
		}
		if c.idle != nil {
			c.idle.Stop()
			c.idle = nil
		}
		if err != nil || kind == typeTerminate {
			return err
		}
		if err := c.respond(kind); err != nil {
			return err
		}
	}
	return c.ctx.Err()
}

func (c *connection) sayFarewell(reason *pgerror.Error) {
	_ = c.socket.SetDeadline(time.Now().Add(farewellTime))
	c.out.send(errorResponse(reason, ""))
	if c.out.flush() != nil || c.ctx.Err() != nil {
		return
	}
	// Closing with input unread resets the connection, which can lose the reason.
	if half, ok := c.out.writer.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, c.socket)
	}
}

// respond handles one message. It returns only errors that end the connection.
func (c *connection) respond(kind byte) error {
	if c.skipToSync && kind != typeSync {
		return nil
	}
	c.busy.Store(true)
	err := c.handle(kind)
	c.busy.Store(false)
	if err != nil {
		e := pgerror.From(err)
		if e.Severity == severityFatal || c.ctx.Err() != nil {
			return e
		}
		if e.Code == pgerror.InternalError {
			c.server.config.Log.Error().Err(err).Msg("statement failed with an internal error")
		}
		c.session.Abort()
		c.out.send(c.report(e))
	}
	c.sql = ""
	switch {
	case kind == typeQuery || kind == typeSync || kind == typeFunctionCall:
		c.skipToSync = false
		return c.ready()
	case err != nil || kind == typeFlush:
		// The client may be waiting on a Flush that will now be skipped.
		c.skipToSync = err != nil
		return c.out.flush()
	}
	return nil
}

func (c *connection) handle(kind byte) (err error) {
	defer c.recoverAs(&err)
	switch kind {
	case typeQuery:
		return c.query()
	case typeParse:
		return c.parse()
	case typeBind:
		return c.bind()
	case typeDescribe:
		return c.describe()
	case typeExecute:
		return c.execute()
	case typeClose:
		return c.closeObject()
	case typeSync:
		return c.session.Sync()
	case typeFunctionCall:
		return pgerror.Unsupported("the function call protocol")
	}
	// Flush needs no more, and the rest of a COPY that has failed is dropped.
	return nil
}

// recoverAs turns a panic into an error. It must be deferred directly.
func (c *connection) recoverAs(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *pgerror.Error: // from a type's output
		*err = cause
	default:
		c.server.config.Log.Error().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("recovered from a panic")
		*err = pgerror.Internal("internal error: %v", cause)
	}
}

func (c *connection) query() (err error) {
	var m pgproto3.Query
	if err := c.in.decode(&m); err != nil {
		return err
	}
	if c.sql, err = c.fromClient(m.String); err != nil {
		return err
	}
	c.results.formats, c.results.describe = nil, true
	return c.session.Query(c.ctx, c.sql, &c.results)
}

func (c *connection) sendChangedParameters() {
	for _, parameter := range c.session.ChangedParameters() {
		c.out.send(&pgproto3.ParameterStatus{Name: parameter[0], Value: toClient(c.encoding(), parameter[1])})
	}
}

func (c *connection) ready() error {
	c.session.Rest()
	c.sendChangedParameters()
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: c.session.Status()})
	err := c.out.flush()
	if c.session.Status() == idleStatus {
		c.rest()
	}
	if limit, reason := c.session.IdleLimit(); limit > 0 && err == nil {
		c.idle = time.AfterFunc(limit, func() { c.stop(asFatal(reason)) })
	}
	return err
}

// Notice implements engine.Client. It sends at once, as the statement may run long.
func (c *connection) Notice(notice *pgerror.Error) {
	c.out.send((*pgproto3.NoticeResponse)(c.report(notice)))
	_ = c.out.flush() // a later call reports it
}

// link returns how other sessions reach the connection.
func (c *connection) link() engine.Link {
	return engine.Link{Client: c.socket.RemoteAddr(), Server: c.socket.LocalAddr(), Terminate: func(reason error) { c.stop(asFatal(reason)) },
		Notify: func(sender int32, channel, payload string) {
			c.out.send(&pgproto3.NotificationResponse{PID: uint32(sender), Channel: toClient(c.encoding(), channel), Payload: toClient(c.encoding(), payload)})
			_ = c.out.flush() // a later call reports it
		}}
}
