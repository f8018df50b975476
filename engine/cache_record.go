package engine

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pimento/catalog"
	"pimento/engine/cache"
	"pimento/engine/cursor"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/vector"
)

// miss is the part of a session that follows a query whose result may be stored.
type miss struct {
	// footprint is set while the query is planned or run.
	footprint *footprint
	// unrepeatable is set by anything that another run would not do alike, or a hit not at all: a look at the clock, a notice.
	unrepeatable atomic.Bool
	// varyingRuns counts the statements of routines that have read tables or could not be cached.
	varyingRuns int
}

// footprint is what a query that missed has read.
type footprint struct {
	key, identity string
	alias         []byte
	settings      *settings.Values
	stamp         txn.Stamp
}

func (x *execution) startMiss(identity string, alias []byte) {
	x.footprint = &footprint{key: string(x.key), identity: identity, alias: bytes.Clone(alias), settings: x.settings.Values()}
	// This puts the database's catalog in the stamp. Writing a regclass consults it, even if planning does not.
	_, err := x.txn.Mount(x.connection.Database)
	x.unrepeatable.Store(err != nil)
	x.env.Unrepeatable = &x.unrepeatable
}

// endMiss stops following the query. It returns the footprint, or nil if there is none or the result cannot be stored.
func (s *Session) endMiss() *footprint {
	f := s.footprint
	if s.footprint = nil; s.unrepeatable.Load() {
		return nil
	}
	return f
}

// follow adds an optimized plan, the query's or that of a routine which it calls, to the footprint.
func (x *execution) follow(q *query) {
	if x.host != nil && (len(q.plan.Reads) > 0 || q.planObstacle() != "") {
		x.varyingRuns++
	}
	if f := x.footprint; f != nil && (q.planObstacle() != "" || x.hasOldLiterals(q) || !x.txn.AddToStamp(&f.stamp, q.plan.Reads)) {
		x.unrepeatable.Store(true)
	}
}

// planObstacle says why the result of the query's optimized plan cannot be cached, or is empty if it can.
func (q *query) planObstacle() string {
	if q.judged != q.plan {
		if q.judged, q.obstacle = q.plan, cache.Obstacle(q.plan); q.obstacle == "" && q.foldedVarying {
			q.obstacle = "a function that is marked immutable is not"
		}
	}
	return q.obstacle
}

// runQuery answers a query from the cache, or else plans and runs it.
func (x *execution) runQuery(q *query) (tag string, err error) {
	if x.host != nil {
		return x.planAndAnswer(q)
	}
	e, err := x.lookUp(q)
	if err != nil {
		return "", err
	} else if e != nil {
		return x.deliver(e)
	} else if r, ok := x.planLookup(q); ok {
		return x.answer(r)
	}
	r, err := x.plan(q)
	f := x.endMiss()
	if err != nil {
		return "", err
	}
	return x.answerMiss(r, f)
}

func (x *execution) planAndAnswer(q *query) (tag string, err error) {
	r, err := x.plan(q)
	if err != nil {
		return "", err
	}
	return x.answer(r)
}

// answerMiss is answer, and stores the result unless f is nil. It takes that of an equal query which is running.
func (x *execution) answerMiss(r runnable, f *footprint) (tag string, err error) {
	if f == nil {
		return x.answer(r)
	}
	results, status := x.engine.results, cache.Miss
	if x.control.NoCache {
		status = cache.Bypass
	}
	if x.control.NoStore {
		results.Count(status)
		x.report(status)
		return x.answer(r)
	}
	recording, e, err := results.Record(x.env.Context, f.key, x.describeEntry(r, f), f.stamp, x.txn, !x.control.NoCache && x.control.MinFresh == 0)
	if err != nil {
		return "", err
	} else if e != nil {
		x.txn.NoteReads(e.Stamp())
		x.engine.noteHit(e, cache.Hit)
		x.report(cache.Hit)
		return x.deliver(e)
	}
	defer recording.GiveUp()
	results.Count(status)
	x.report(status)
	if err := x.results.Start(r.Fields, x.env); err != nil {
		return "", err
	}
	var count int64
	err = x.record(recording, r.query, f, func(emit cursor.Emit) (isWhole bool, err error) {
		count, err = x.execute(r, emit)
		return true, err
	})
	return countTag(r.Command, count), err
}

// record sends the client what run emits, and stores that if it is the query's whole result.
func (x *execution) record(recording *cache.Recording, q *query, f *footprint, run func(cursor.Emit) (isWhole bool, _ error)) error {
	x.observed.ReturnsRows = true
	x.footprint, x.env.Unrepeatable = f, &x.unrepeatable
	x.unrepeatable.Store(false)
	start := time.Now()
	isWhole, err := run(func(batch *vector.Batch) error { return recording.Pass(batch, x.sendRows) })
	// The run may have looked up names in more catalogs.
	if x.endMiss() != nil && isWhole && err == nil && x.env.Context.Err() == nil && x.txn.AddToStamp(&f.stamp, nil) {
		if e := recording.Finish(slices.Clip(f.stamp)); e != nil {
			x.addAlias(q, e, f.alias)
		}
		x.engine.results.NoteRun([]byte(f.identity[:2]), time.Since(start))
	}
	return err
}

// fetchMiss opens a portal that has a footprint and sends its first rows, which are stored if there are no more.
func (x *execution) fetchMiss(portal *Portal, f *footprint, maxRows int64) (suspended bool, err error) {
	results, r := x.engine.results, portal.selected
	recording, _, err := results.Record(x.env.Context, f.key, x.describeEntry(r, f), f.stamp, x.txn, false)
	if err != nil {
		return false, err
	}
	defer recording.GiveUp()
	results.Count(cache.Miss)
	x.report(cache.Miss)
	err = x.record(recording, r.query, f, func(emit cursor.Emit) (isWhole bool, err error) {
		if err = x.open(portal); err == nil {
			suspended, err = x.fetch(portal, maxRows, emit)
		}
		return !suspended, err
	})
	return suspended, err
}

func (x *execution) describeEntry(r runnable, f *footprint) cache.Query {
	q := r.query
	described := cache.Query{Identity: f.identity, Params: slices.Clone(q.paramTypes), Fields: r.Fields, ReadSettings: r.ReadSettings}
	if q.parsed.Text != "" { // else it is a part of a PREPARE, whose ID is another
		described.QueryID = x.observed.QueryID
	}
	if x.engine.results.StaleWindow > 0 && !x.connection.UsesTemporary() && q.parsed.Text != "" {
		described.Origin = &cache.Origin{User: x.actorOf(x.login).Name, Database: x.connection.Database, SQL: strings.Clone(q.parsed.Text),
			Settings: f.settings, Params: x.params, Key: x.control.Key}
	}
	return described
}

// explainCaching says whether the result of a query that EXPLAIN has planned can be cached.
func (x *execution) explainCaching(r runnable, isWhole bool) string {
	why := x.sessionObstacle()
	if why == "" {
		why = r.query.planObstacle()
	}
	switch {
	case why != "":
		return "not cacheable, as " + why
	case !isWhole:
		return "not cacheable, as it is not a plain query"
	case slices.ContainsFunc(r.Reads, (*catalog.Table).IsTemporary):
		return "cacheable, for this session"
	}
	return "cacheable"
}
