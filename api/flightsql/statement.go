package flightsql

import (
	"context"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"pimento/engine"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// description is that of a statement, with its fields as a serialized schema.
type description struct {
	engine.Description
	schema []byte
}

func (c *call) request(st *statement) *engine.Request {
	r := &engine.Request{SQL: st.sql, ParamOIDs: st.oids, Control: c.control, Link: c.link}
	if len(st.rows) > 0 {
		r.Params = st.rows[0]
	}
	return r
}

// recall describes a query that the cache has answered. It has no Params.
func (c *call) recall(st *statement) (d description, ok bool) {
	if st.transaction != "" {
		return d, false
	}
	fields, form, ok := c.principal.Recall(c.request(st), formName)
	if encoded, isKept := form.(*encodedResult); isKept {
		d.schema = encoded.schema
	} else if ok {
		d.schema = serialize(schemaOf(columnsOf(fields)))
	}
	d.Fields, d.ReturnsRows = fields, true
	return d, ok
}

func (c *call) describe(st *statement) (d description, err error) {
	if d, ok := c.recall(st); ok {
		return d, nil
	}
	err = c.inSession(st, func(_ context.Context, s *engine.Session) (err error) {
		d, err = describeIn(s, st)
		return err
	})
	return d, err
}

func describeIn(s *engine.Session, st *statement) (description, error) {
	d, err := s.Describe(st.sql, st.oids)
	return description{d, serialize(schemaOf(columnsOf(d.Fields)))}, err
}

// plan returns what a FlightInfo says of a statement.
func (c *call) plan(st *statement) (schema, ticket []byte, err error) {
	d, err := c.describe(st)
	switch {
	case err != nil:
		return nil, nil, err
	case !d.ReturnsRows:
		if _, err := c.update(st); err != nil {
			return nil, nil, err
		}
		st = &statement{flags: hasRun}
	case d.Changes:
		d.schema = nil // so that the client waits for the stream, which starts after the commit
	default:
		st.flags |= onlyReads
	}
	if c.control.Key != "" {
		d.schema = nil // the key may name another query's result
	}
	ticket, err = st.encode()
	return d.schema, ticket, err
}

// query sends a statement's rows.
func (c *call) query(st *statement, stream flight.FlightService_DoGetServer) error {
	out := &resultStream{stream: stream, request: c.request(st), repeats: len(st.rows) > 1}
	if st.flags&hasRun == 0 {
		if err := c.run(st, out.request, out); err != nil {
			if status := out.request.Status; status != "" && !out.isFlowing {
				_ = stream.SetHeader(statusHeaders[status]) // the client may be gone
			}
			return err
		}
	}
	return out.flush()
}

// update returns how many rows a statement has changed.
func (c *call) update(st *statement) (int64, error) {
	var out outcome
	err := c.run(st, c.request(st), &out)
	return out.count, err
}

func (c *call) run(st *statement, r *engine.Request, results engine.Results) error {
	isOnce := len(st.oids) == 0 || len(st.rows) == 1
	if isOnce && st.transaction == "" {
		r.OnSession = c.awaitSlot
		defer c.freeSlot()
		return c.principal.Run(c.ctx, r, results)
	}
	return c.inSession(st, func(ctx context.Context, s *engine.Session) error {
		work := func() error {
			if isOnce {
				return s.Run(ctx, r, results)
			}
			return runForEach(ctx, s, st, results, func(run func([][]byte) error) error {
				for _, row := range st.rows {
					if err := run(row); err != nil {
						return err
					}
				}
				return nil
			})
		}
		if st.transaction == "" || st.flags&onlyReads == 0 {
			return work()
		}
		// A client that does not read all of a result means no harm to its transaction.
		return attempt(ctx, s, work, func(error) bool { return c.ctx.Err() != nil })
	})
}

// attempt runs work in a transaction block, which survives the errors that are excused.
func attempt(ctx context.Context, s *engine.Session, work func() error, isExcused func(error) bool) error {
	ctx = context.WithoutCancel(ctx)
	if err := executeOwn(ctx, s, "SAVEPOINT flight_call"); err != nil {
		return err
	}
	err, end := work(), "RELEASE flight_call"
	if err != nil && !isExcused(err) {
		return err
	} else if err != nil {
		end = "ROLLBACK TO flight_call; " + end
	}
	if err := executeOwn(ctx, s, end); err != nil {
		return err
	}
	return err
}

func execute(ctx context.Context, s *engine.Session, sql string) error {
	return s.Query(ctx, sql, &outcome{})
}

// executeOwn is execute for a statement that the client has not asked for.
func executeOwn(ctx context.Context, s *engine.Session, sql string) error {
	return s.Unrecorded(func() error { return execute(ctx, s, sql) }, nil)
}

// runOwn is executeOwn for a query.
func runOwn(ctx context.Context, s *engine.Session, r *engine.Request, results engine.Results) error {
	return s.Unrecorded(func() error { return s.Run(ctx, r, results) }, nil)
}

// runForEach runs a statement with each row of parameters, all or none.
func runForEach(ctx context.Context, s *engine.Session, st *statement, results engine.Results, rows func(run func([][]byte) error) error) error {
	if err := s.Prepare("", st.sql, st.oids); err != nil {
		return err
	}
	prepared, err := s.Statement("")
	if err != nil {
		return err
	}
	err = rows(func(texts [][]byte) error {
		params, err := s.ReadParams(prepared, texts)
		if err != nil {
			return err
		} else if err := s.Bind("", prepared, params, nil); err != nil {
			return err
		}
		portal, err := s.Portal("")
		if err == nil {
			_, err = s.Execute(ctx, portal, 0, results)
		}
		return err
	})
	if err != nil {
		s.Abort()
		return err
	}
	return s.Sync()
}

// outcome is an engine.Results that keeps only what the command tags say.
type outcome struct {
	count   int64
	lastTag string
}

func (*outcome) Start([]engine.Field, *types.Env) error { return nil }
func (*outcome) Rows(*vector.Batch) error               { return nil }
func (*outcome) Empty() error                           { return nil }

func (o *outcome) Complete(tag string) error {
	if count, err := strconv.ParseInt(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64); err == nil {
		o.count += count
	}
	o.lastTag = tag
	return nil
}
