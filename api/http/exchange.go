package http

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"pimento/engine"
	"pimento/engine/observe"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// maxKeptBytes is the largest buffer that an exchange keeps for the next request.
const maxKeptBytes = 2 * heldBytes

// exchange is a request for SQL and its response.
type exchange struct {
	response
	server      *Server
	r           *http.Request
	request     engine.Request
	hasReadBody bool
	// onSession is startSession, bound once.
	onSession func(context.Context) (context.Context, error)
	// endSession undoes startSession, if that has run.
	endSession func()
}

var exchanges = sync.Pool{New: func() any {
	x := &exchange{}
	x.onSession = x.startSession
	return x
}}

func (s *Server) serveSQL(w http.ResponseWriter, r *http.Request) {
	x := exchanges.Get().(*exchange)
	x.server, x.r, x.w, x.status, x.cacheControl = s, r, w, &x.request.Status, s.cacheControl
	x.maxFormBytes = int(s.options.ResultsCache.Bytes() / 2)
	if err := x.answer(); err != nil && !x.hasReadBody && (r.ContentLength < 0 || r.ContentLength > maxSkippedBytes) {
		refuseUnread(w, r, err)
	} else {
		x.finish(err)
	}
	if cap(x.buffer) <= maxKeptBytes {
		*x = exchange{response: response{buffer: x.buffer[:0]}, onSession: x.onSession}
		exchanges.Put(x)
	}
}

// list returns a header that may be given in several lines.
func list(header http.Header, name string) string { return strings.Join(header[name], ",") }

func (x *exchange) answer() error {
	s, r := x.server, x.r
	database, err := databaseOf(r.URL.RawQuery)
	if err != nil {
		return err
	}
	principal, err := s.admit(x.w, r, database)
	if err != nil {
		return err
	}
	if x.format, err = negotiate(list(r.Header, "Accept")); err != nil {
		return err
	}
	control, err := principal.Control(list(r.Header, "Cache-Control"), list(r.Header, "Spice-Cache-Key"))
	if err != nil {
		return err
	}
	st, err := x.readStatement()
	if err != nil {
		return err
	}
	x.sql = st.written
	x.request = engine.Request{SQL: st.sql, Params: st.params, ParamOIDs: st.paramOIDs, AdaptParam: adaptParameter, Control: control, OnSession: x.onSession,
		Link: engine.Link{FrontEnd: observe.HTTP}}
	if !s.engineUse.TryRLock() {
		return errNotReady
	}
	defer x.leaveEngine()
	return principal.Run(r.Context(), &x.request, &x.response)
}

func (x *exchange) leaveEngine() {
	if x.endSession != nil {
		x.endSession()
	}
	x.server.engineUse.RUnlock()
}

func (x *exchange) readStatement() (statement, error) {
	isJSON, err := hasJSONBody(x.r.Header)
	if err != nil {
		return statement{}, err
	}
	body, err := appendBody(x.buffer, x.r)
	if x.buffer, x.hasReadBody = body[:0], err == nil; err != nil {
		x.w.Header().Set("Connection", "close") // or net/http would wait for the rest
		return statement{}, err
	} else if isJSON {
		return x.server.decoded.decode(body)
	}
	sql := strings.TrimPrefix(string(body), "\uFEFF")
	return statement{written: sql, sql: sql}, nil
}

// startSession does what a hit can do without.
func (x *exchange) startSession(ctx context.Context) (context.Context, error) {
	sessions := x.server.sessions
	select {
	case sessions <- struct{}{}:
	default:
		return nil, pgerror.New(pgerror.TooManyConnections, "too many requests at once; the limit is %d", cap(sessions))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	// A client that does not read must not keep a cancelled session alive.
	controller, hurried := http.NewResponseController(x.w), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = controller.SetWriteDeadline(time.Now().Add(lastWordsTimeout)) // fails only if the connection is closed
		close(hurried)
	})
	x.session, x.endSession = ctx, func() {
		if !stop() {
			<-hurried
		}
		x.session = nil
		cancel(nil)
		<-sessions
	}
	x.request.Link = linkOf(x.r)
	x.request.Link.Terminate = cancel
	var count int
	if x.statementsBefore, count = findAnswer(x.request.SQL); count > 1 && x.request.Control.Key != "" {
		return ctx, badRequest("Spice-Cache-Key names one result, so it cannot go with several statements")
	}
	return ctx, nil
}

func linkOf(r *http.Request) engine.Link {
	link := engine.Link{FrontEnd: observe.HTTP, TLS: r.TLS}
	link.Server, _ = r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	if client, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		link.Client = net.TCPAddrFromAddrPort(client)
	}
	return link
}

// findAnswer finds among count statements the one whose result is the response: the last that does not only control a transaction.
func findAnswer(sql string) (position, count int) {
	if !strings.Contains(strings.TrimRight(sql, "; \t\r\n"), ";") {
		return 0, 1
	}
	statements, _ := parse.Parse(sql) // the session reports what is wrong
	for i, st := range statements {
		if st.Node.GetTransactionStmt() == nil {
			position = i
		}
	}
	return position, len(statements)
}
