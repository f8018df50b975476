package engine

import (
	"context"
	"io"

	"pimento/engine/txn"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Description is what a statement takes and returns.
type Description struct {
	Params      []*types.Type
	Fields      []Field
	ReturnsRows bool
	// Changes is set if it returns rows and may also write or lock, as with RETURNING or CALL.
	Changes bool
}

// Describe describes one statement without running it. It replaces the unnamed prepared statement.
func (s *Session) Describe(sql string, paramOIDs []uint32) (Description, error) {
	if err := s.Prepare("", sql, paramOIDs); err != nil {
		return Description{}, err
	}
	p := s.prepared[""]
	onlyShows := mayBeCached(p.node()) || p.node().GetVariableShowStmt() != nil || p.node().GetExplainStmt() != nil && p.node().GetExplainStmt().Options == nil
	return Description{Params: p.Params, Fields: p.Fields, ReturnsRows: p.ReturnsRows, Changes: p.ReturnsRows && !onlyShows}, nil
}

// Recall returns the fields of a request whose answer is in the cache, with no session, and its encoded form if that has
// been kept. The answer's rows may be out of date, but its fields are not. It does not count as a hit.
func (c *Caller) Recall(r *Request, form string) (fields []Field, encoded any, ok bool) {
	known, stores := c.known.Load(), c.engine.stores
	if known == nil || stores.Compare(known.definitions) != txn.Same {
		return nil, nil, false
	}
	key := requestKeys.Get().(*[]byte)
	*key = r.appendKey(known.startKey(*key, byRequestText))
	e := c.engine.results.Find(*key)
	if requestKeys.Put(key); e == nil || stores.Compare(e.Stamp()) == txn.DefinitionsChanged {
		return nil, nil, false
	}
	return e.Fields, e.Form(form), true
}

// ReadParams reads the parameters of a statement from their texts, where nil is NULL.
func (s *Session) ReadParams(p *Prepared, texts [][]byte) ([]vector.Value, error) {
	params, _, err := s.readParams(p.Params, texts, nil)
	return params, err
}

// CopyFrom runs a COPY FROM STDIN that reads from input, not from the session's client.
func (s *Session) CopyFrom(ctx context.Context, sql string, input io.Reader, results Results) error {
	client := s.client
	s.client = feeder{client, input}
	defer func() { s.client = client }()
	return s.query(ctx, sql, results)
}

type feeder struct {
	Client
	input io.Reader
}

func (f feeder) CopyIn(bool, int) (io.Reader, error) { return f.input, nil }
