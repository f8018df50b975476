package engine

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/cache"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// caching is the part of a session that uses the results cache.
type caching struct {
	// control is that of the session's Request, if it has one.
	control cache.Control
	// onStatus, if set, is told the cache's part in a statement before its rows are sent.
	onStatus func(cache.Status)
	// alias is the key of the call's exact text, until a statement takes it.
	alias []byte
	key   []byte
	miss

	// lastScope is that of scopeOf, with or without a temporary schema.
	lastScope      scope
	scopeOf        *settings.Values
	scopeTemporary bool
}

// cachedQuery is what the cache needs to know of a query.
type cachedQuery struct {
	// parsed is nil unless the query is a whole statement that may be cached. If it isUnparsed, it has only its text.
	parsed     *parse.Statement
	isUnparsed bool
	// A prepared query keeps its identity, and until it has an entry, the alias of its text.
	identity string
	alias    []byte
	// obstacle is that of the plan judged.
	obstacle string
	judged   *plan.Statement
	// foldedVarying is set if the plan has a constant from a routine whose result can change.
	foldedVarying bool
}

// ErrNotCached is the error of a request that may only be answered from the cache.
var ErrNotCached = pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the result is not in the cache, and the request says only-if-cached")

// mayBeCached reports whether a statement is a SELECT whose text neither locks nor changes anything.
func mayBeCached(node *pg_query.Node) bool {
	query := node.GetSelectStmt()
	return query != nil && query.IntoClause == nil && query.LockingClause == nil &&
		!slices.ContainsFunc(query.WithClause.GetCtes(), func(cte *pg_query.Node) bool { return cte.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil })
}

// sessionObstacle says why the session's next statement cannot use the cache, or is empty if it can.
func (s *Session) sessionObstacle() string {
	switch v := s.settings.Values(); {
	case s.engine.results.Disabled:
		return "the cache is disabled"
	case v.NoResultsCache:
		return "pimento.results_cache is off"
	case v.BackslashEscapes:
		return "standard_conforming_strings is off"
	case s.txn != nil && s.txn.HasWrites():
		return "the transaction has made changes"
	case s.host != nil:
		return "a routine runs it"
	}
	return ""
}

func (s *Session) mayAlias(sql string) bool {
	return len(sql) <= maxKeptKeyBytes && s.block != failedBlock && s.sessionObstacle() == ""
}

// findText looks for the entry of a text, which becomes the session's alias.
func (s *Session) findText(kind byte, sql string, paramOIDs []uint32) *cache.Entry {
	if s.alias = s.alias[:0]; !s.mayAlias(sql) {
		return nil
	}
	s.alias = appendText(s.scope().startKey(s.alias, kind), sql)
	for _, oid := range paramOIDs {
		s.alias = binary.AppendUvarint(s.alias, uint64(oid))
	}
	return s.engine.results.Find(s.alias)
}

// answerKnown answers a text with the entry that it is an alias of, if that is not nil and is valid.
func (s *Session) answerKnown(ctx context.Context, e *cache.Entry, sql string, results Results) (answered bool, err error) {
	if e == nil {
		return false, nil
	}
	x := execution{Session: s, env: s.newEnv(context.Background(), s.startQuery(sql)), results: results}
	s.observe(sql, e.QueryID, s.received)
	x.takeSnapshot() // as the text is a SELECT, it would take one anyway
	if answered = x.accept(e); !answered {
		s.endObservation(nil)
		return false, nil
	}
	defer s.endCall(&err)
	x.hasRun = true
	var tag string
	if e.Rows <= vector.BatchRows { // one batch cannot be interrupted
		tag, err = x.deliver(e)
	} else {
		tag, err = x.deliverTimed(ctx, e)
	}
	if err == nil {
		err = s.commitImplicit()
	}
	if err == nil {
		s.succeed(tag)
		err = results.Complete(tag)
	}
	return true, err
}

// deliverTimed is deliver, which Cancel and statement_timeout can end.
func (x *execution) deliverTimed(ctx context.Context, e *cache.Entry) (tag string, err error) {
	ctx, cancel := x.cancellable(ctx)
	defer cancel(nil)
	x.env.Context = ctx
	err = x.timed(ctx, func() error {
		tag, err = x.deliver(e)
		return err
	})
	return tag, err
}

// recall describes a statement from an entry that it has made, if there is one. It is parsed only if it has to be planned.
func (s *Session) recall(name, sql string, paramOIDs []uint32) *Prepared {
	e := s.findText(byPrepareText, sql, paramOIDs)
	// A named statement may outlast the settings that give its literals their meaning.
	if e == nil || e.ReadSettings && name != "" {
		return nil
	}
	s.begin(now())
	if s.takeSnapshot(); s.txn.Compare(e.Stamp()) == txn.DefinitionsChanged {
		return nil
	}
	parsed := &parse.Statement{Node: &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: &pg_query.SelectStmt{}}}, Text: sql}
	q := &query{node: parsed.Node, cachedQuery: cachedQuery{parsed: parsed, isUnparsed: true, identity: e.Identity}, prepared: true,
		paramTypes: slices.Clone(e.Params), described: slices.Clone(e.Fields)}
	return &Prepared{SQL: sql, queryID: e.QueryID, Params: q.paramTypes, Fields: q.described, ReturnsRows: true, statement: statement{parsed, q}}
}

// parseRecalled gives a recalled statement its tree.
func (x *execution) parseRecalled(q *query) error {
	x.engine.parses.Add(1)
	statements, err := parse.Parse(q.parsed.Text)
	if err == nil {
		q.node.Node, q.isUnparsed = statements[0].Node.Node, false
	}
	return err
}

// lookUp returns the entry that answers a query. Otherwise it may start a miss, which the caller must end.
func (x *execution) lookUp(q *query) (*cache.Entry, error) {
	alias := x.alias
	if x.alias = alias[:0]; len(alias) == 0 && x.control.Key == "" && q.alias != nil && q.plan != nil && x.isCurrent(q) {
		alias = q.alias
	}
	results := x.engine.results
	if q.parsed == nil || q.obstacle != "" && q.judged == q.plan && x.isCurrent(q) || x.sessionObstacle() != "" || x.hasOldLiterals(q) {
		return nil, x.checkMayRun()
	}
	identity := x.makeKey(q)
	if !x.control.NoCache {
		if e := results.Find(x.key); (q.described == nil || x.control.Key != "" || e != nil && sameResult(q.described, e.Fields)) && x.accept(e) {
			if x.addAlias(q, e, alias); x.control.Key == "" {
				copy(q.described, e.Fields) // a type may have a new definition
			}
			return e, nil
		}
	}
	if err := x.checkMayRun(); err != nil {
		return nil, err
	} else if x.onStatus != nil || results.Admits(identity, x.key) { // a client that is told of a miss expects a hit next
		x.startMiss(string(identity), alias)
	} else {
		results.Count(cache.Miss)
		x.report(cache.Miss)
	}
	return nil, nil
}

// hasOldLiterals reports whether a kept plan has dates or times that were read under other settings.
func (x *execution) hasOldLiterals(q *query) bool {
	return q.plan != nil && (q.plan.ReadSettings || q.plan.CallsRoutines) && q.boundUnder != x.settings.Values() && x.scopeUnder(q.boundUnder) != *x.scope()
}

func (x *execution) checkMayRun() error {
	if x.control.OnlyIfCached && x.host == nil {
		x.report(cache.Miss)
		return ErrNotCached
	}
	return nil
}

func (x *execution) addAlias(q *query, e *cache.Entry, alias []byte) {
	// The settings may have changed since the text came.
	if len(alias) > 0 && scope(alias) == *x.scope() {
		x.engine.results.Alias(e, alias)
	}
	q.alias = nil
}

// accept reports whether the statement is to be answered by an entry, which may be nil.
func (x *execution) accept(e *cache.Entry) bool {
	status := x.engine.results.Judge(e, x.txn, &x.control, x.block == noBlock && !x.hasRun)
	if status == cache.Miss {
		return false
	}
	x.txn.NoteReads(e.Stamp())
	x.engine.noteHit(e, status)
	x.report(status)
	return true
}

func (e *Engine) noteHit(entry *cache.Entry, status cache.Status) {
	e.results.Count(status)
	if e.results.NoteHit(entry); status == cache.Stale {
		e.renew(entry)
	}
}

func (s *Session) report(status cache.Status) {
	if s.observed.Cache = status; s.onStatus != nil {
		s.onStatus(status)
	}
}

// deliver sends an entry's rows, in a stored form if the front end has one.
func (x *execution) deliver(e *cache.Entry) (tag string, err error) {
	results, tag := x.engine.results, countTag("SELECT", e.Rows)
	x.observed.ReturnsRows = true
	var name string
	encoder, encodes := x.results.(EncodedResults)
	if encodes && !x.isOutOfScope {
		name = encoder.Form()
	}
	if form := e.Form(name); form != nil {
		return tag, x.sendForm(encoder, e, form)
	}
	result, err := results.Read(e)
	if err != nil {
		return "", err
	}
	if name != "" && results.MayKeepForm(e) {
		form, size, err := encoder.Encode(e.Fields, result.Batches, x.env)
		if err != nil {
			return "", err
		} else if form != nil {
			results.KeepForm(e, name, form, size)
			return tag, x.sendForm(encoder, e, form)
		}
		results.KeepForm(e, name, nil, math.MaxInt/2) // so that it is not tried again
	}
	if err := x.results.Start(e.Fields, x.env); err != nil {
		return "", err
	}
	for _, batch := range result.Batches {
		if err := x.env.Context.Err(); err != nil {
			return "", err
		} else if err := x.sendRows(batch); err != nil {
			return "", err
		}
	}
	return tag, nil
}

func (x *execution) sendForm(encoder Encoder, e *cache.Entry, form any) error {
	if parts, ok := encoder.(PartEncoder); ok {
		return parts.SendEncodedUntil(x.env.Context, form)
	}
	return encoder.SendEncoded(e.Fields, form)
}
