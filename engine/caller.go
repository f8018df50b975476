package engine

import (
	"context"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"pimento/engine/cache"
	"pimento/engine/observe"
	"pimento/engine/txn"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Caller runs the requests of one user of a front end that has no connections. It is safe for concurrent use.
// Each request gets a new session, so none sees what another has set, unless the cache can answer it without one.
type Caller struct {
	engine *Engine
	login  Login
	known  atomic.Pointer[knownScope]
}

// knownScope is the scope that a new session has, for as long as no definition changes.
type knownScope struct {
	scope
	definitions    txn.Stamp
	owner          *observe.Owner
	logMinDuration time.Duration
}

// Request is a simple query, or with Params one statement, that is a transaction of its own.
type Request struct {
	SQL string
	// Params has each parameter's text, or nil for NULL. An OID in ParamOIDs may be 0 or missing, and is then inferred.
	Params    [][]byte
	ParamOIDs []uint32
	Control   cache.Control
	// Link is that of the session, if the request needs one.
	Link Link
	// OnSession, if set, is called by a Caller before it starts a session. It may set Link, and returns the session's context.
	OnSession func(context.Context) (context.Context, error)
	// AdaptParam, if set, rewrites a parameter's text once its type is known.
	AdaptParam func(t *types.Type, text []byte) []byte

	// Status is set before the first call of Results.
	Status cache.Status
}

// NewCaller returns a caller for a user who has proved who they are.
func (e *Engine) NewCaller(login Login) *Caller { return &Caller{engine: e, login: login} }

// Connect starts a session for work that is more than a Request. If client is nil, notices are dropped and COPY needs a file.
func (c *Caller) Connect(link Link, client Client) (*Session, error) {
	login := c.login
	if login.Link = link; client == nil {
		client = unattended{}
	}
	return c.engine.Connect(login, client)
}

var requestKeys = sync.Pool{New: func() any { return new([]byte) }}

// Run answers a request.
func (c *Caller) Run(ctx context.Context, r *Request, results Results) error {
	if answered, err := c.answerFromCache(r, results); answered {
		return err
	}
	if r.OnSession != nil {
		var err error
		if ctx, err = r.OnSession(ctx); err != nil {
			return err
		}
	}
	definitions := c.engine.stores.Definitions()
	s, err := c.Connect(r.Link, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.sessionObstacle() == "" {
		c.known.Store(&knownScope{*s.scope(), definitions, s.owner(), s.settings.Values().LogMinDuration})
	}
	if err = s.Run(ctx, r, results); err == nil && s.block >= explicitBlock {
		return pgerror.New(pgerror.InvalidTransactionState, "the request ends in an open transaction, which has been rolled back").
			WithHint("Send BEGIN and COMMIT in one request.")
	}
	return err
}

func (c *Caller) answerFromCache(r *Request, results Results) (answered bool, _ error) {
	known, stores := c.known.Load(), c.engine.stores
	encoder, encodes := results.(EncodedResults)
	if known == nil || !encodes || c.engine.observer.History.Captures() || r.Control.NoCache || stores.Compare(known.definitions) != txn.Same {
		return false, nil
	}
	start := time.Now()
	key := requestKeys.Get().(*[]byte)
	*key = r.appendKey(known.startKey(*key, byRequestText))
	e := c.engine.results.Find(*key)
	if requestKeys.Put(key); e == nil {
		return false, nil
	}
	form := e.Form(encoder.Form())
	if form == nil { // encoding may take a session
		return false, nil
	}
	status := c.engine.results.Judge(e, stores, &r.Control, true)
	if status == cache.Miss {
		return false, nil
	}
	c.engine.noteHit(e, status)
	r.Status = status
	err := encoder.SendEncoded(e.Fields, form)
	c.engine.observer.Record(&observe.Statement{Text: r.SQL, QueryID: e.QueryID, Owner: known.owner, FrontEnd: r.Link.FrontEnd,
		Start: start, Duration: time.Since(start), Rows: e.Rows, ReturnsRows: true, Cache: status, Err: err}, known.logMinDuration)
	if err != nil {
		return true, err
	}
	return true, results.Complete(countTag("SELECT", e.Rows))
}

// Run answers a request in the session. Outside a transaction block, what it does is committed before the last Complete.
func (s *Session) Run(ctx context.Context, r *Request, results Results) error {
	s.control, s.onStatus = r.Control, func(status cache.Status) { r.Status = status }
	defer func() { s.control, s.onStatus = cache.Control{}, nil }()
	var alias []byte
	if s.mayAlias(r.SQL) {
		alias = r.appendKey(s.scope().startKey(nil, byRequestText))
	}
	if alias != nil && !r.Control.NoCache {
		if answered, err := s.answerKnown(ctx, s.engine.results.Find(alias), r.SQL, s.capturing(results)); answered {
			return err
		}
	}
	if len(r.Params) == 0 {
		s.alias = alias
		return s.query(ctx, r.SQL, s.capturing(results))
	}
	if err := s.Prepare("", r.SQL, r.ParamOIDs); err != nil {
		return err
	}
	params, readClock, err := s.readParams(s.prepared[""].Params, r.Params, r.AdaptParam)
	if err != nil {
		s.Refuse(r.SQL, err)
		return err
	} else if !readClock {
		s.alias = alias
	}
	return s.runUnnamed(ctx, params, results)
}

func (s *Session) readParams(declared []*types.Type, texts [][]byte, adapt func(*types.Type, []byte) []byte) (params []vector.Value, readClock bool, err error) {
	defer s.endCall(&err)
	if len(texts) != len(declared) {
		return nil, false, pgerror.New(pgerror.ProtocolViolation, "the statement has %d parameters, but %d are given", len(declared), len(texts))
	}
	var clock atomic.Bool
	env := s.Env()
	env.Unrepeatable, params = &clock, make([]vector.Value, len(texts))
	for i, text := range texts {
		if t := declared[i]; text == nil {
			continue
		} else if t.ParseText == nil {
			err = pgerror.New(pgerror.FeatureNotSupported, "cannot accept a value of type %s", t)
		} else if err = parse.CheckEncoding(string(text)); err == nil {
			if adapt != nil {
				text = adapt(t, text)
			}
			params[i], err = t.Parse(env, string(text), types.NoMod)
		}
		if err != nil {
			e := *pgerror.From(err)
			return nil, false, e.Within("parameter $" + strconv.Itoa(i+1))
		}
	}
	return params, clock.Load(), nil
}

// runUnnamed runs the unnamed prepared statement to its end.
func (s *Session) runUnnamed(ctx context.Context, params []vector.Value, results Results) error {
	if err := s.Bind("", s.prepared[""], params, nil); err != nil {
		return err
	}
	held := &heldTag{Results: results}
	var passed Results = held
	if encoder, ok := results.(EncodedResults); ok {
		passed = struct {
			*heldTag
			Encoder
		}{held, encoder}
	}
	if _, err := s.Execute(ctx, s.portals[""], 0, passed); err != nil {
		return err
	} else if err := s.Sync(); err != nil || held.tag == "" {
		return err
	}
	return results.Complete(held.tag)
}

// heldTag keeps back Complete until the statement has committed.
type heldTag struct {
	Results
	tag string
}

func (h *heldTag) Complete(tag string) error {
	h.tag = tag
	return nil
}

// unattended is the Client of a session that has no connection.
type unattended struct{}

func (unattended) Notice(*pgerror.Error) {}

func (unattended) CopyIn(bool, int) (io.Reader, error) {
	return nil, pgerror.Unsupported("COPY FROM STDIN outside the PostgreSQL protocol")
}

func (unattended) CopyOut(bool, int) (io.WriteCloser, error) {
	return nil, pgerror.Unsupported("COPY TO STDOUT outside the PostgreSQL protocol")
}
