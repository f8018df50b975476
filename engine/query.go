package engine

import (
	"cmp"
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/planner/optimize"
	"pimento/planner/plan"
	"pimento/sql/cores"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// query is a SELECT, INSERT, UPDATE, DELETE or MERGE, and the plan last made for it.
type query struct {
	node  *pg_query.Node
	merge parse.MergeClauses
	// materializes stands in for node if the query is a materialized view's own.
	materializes *catalog.Table
	// forCursor is set in a DECLARE.
	forCursor bool
	// onlyKeys is set when a locking cursor looks at a row again.
	onlyKeys []vector.Value
	// prepared queries take parameters and keep their plans.
	prepared   bool
	paramTypes []*types.Type
	// described is the result that a client has been told to expect, or nil.
	described []Field
	// variables is set in a routine, and pinned if that has a catalog.SQLBody.
	variables *bind.Variables
	pinned    *catalog.Table

	plan      *plan.Statement
	optimized bool
	// What plan was made from. sizes has the rows of each of its Reads, if it joins tables.
	version  txn.Version
	planning settings.Planning
	actor    *catalog.Actor
	sizes    []float64
	// boundUnder is the settings that gave its literals their meaning.
	boundUnder *settings.Values

	cachedQuery
}

// runnable is an optimized plan and the snapshot that it reads.
type runnable struct {
	*plan.Statement
	view  *txn.View
	query *query
}

// bind leaves q with a plan for the current catalog and settings.
func (x *execution) bind(q *query) error {
	if q.variables != nil {
		return x.bindWithVariables(q)
	} else if q.prepared && q.plan != nil && x.isCurrent(q) {
		return nil
	}
	return x.rebind(q, nil)
}

// isCurrent reports whether the plan that q has kept is still good.
func (x *execution) isCurrent(q *query) bool {
	return !q.plan.ReadCursor && q.planning == x.settings.Values().Planning && q.actor == x.actor() && x.txn.Sees(q.version) && !x.isResized(q)
}

func (x *execution) rebind(q *query, variables *bind.Variables) error {
	planning, actor := x.settings.Values().Planning, x.actor()
	if q.plan != nil {
		q.alias = nil // the text may now give its parameters other types
	}
	q.plan, q.optimized, q.sizes, q.boundUnder = nil, false, nil, x.settings.Values()
	if q.isUnparsed {
		if err := x.parseRecalled(q); err != nil {
			return err
		}
	}
	if err := x.renewTypes(q.paramTypes); err != nil {
		return err
	}
	bound, err := bind.Query(x.bindConfig(q, variables), q.node, q.merge)
	if err != nil {
		return err
	}
	if q.described != nil && !sameResult(q.described, bound.Fields) {
		return errResultChanged()
	}
	copy(q.described, bound.Fields) // a type may have a new definition
	if q.plan = bound; q.prepared {
		q.paramTypes, q.version, q.planning, q.actor = bound.Params, x.txn.Version(), planning, actor
	}
	return nil
}

func (x *execution) bindConfig(q *query, variables *bind.Variables) bind.Config {
	return bind.Config{Catalog: x.view(), Env: x.env, AllowParams: q.prepared, Params: q.paramTypes,
		RestrictsViews: x.settings.Values().Planning.RestrictsViews, Materializes: q.materializes, ForCursor: q.forCursor, OnlyKeys: q.onlyKeys, CurrentOf: x.currentOf,
		Variables: variables, Pinned: q.pinned}
}

func sameResult(a, b []Field) bool {
	return slices.EqualFunc(a, b, func(a, b Field) bool { return a.Name == b.Name && a.Type.OID == b.Type.OID && a.Mod == b.Mod })
}

func errResultChanged() error {
	err := pgerror.New(pgerror.FeatureNotSupported, "cached plan must not change result type")
	err.Routine = "RevalidateCachedQuery" // drivers look for it, and prepare again
	return err
}

// bindAndLock is bind, plus the locks that running the plan needs.
func (x *execution) bindAndLock(q *query) error {
	return untilLocked(func() error {
		if err := x.bind(q); err != nil {
			return err
		}
		if x.setsValidity(q.plan) {
			return x.checkWritable(q.plan.Command)
		}
		for _, table := range q.plan.Writes {
			if err := x.lockForWrite(q.plan.Command, table); err != nil {
				return err
			}
		}
		if err := x.flushForMerge(q.plan); err != nil {
			return err
		}
		return x.lockForMarks(q.plan.Locks)
	})
}

// optimize finishes the plan of a bound query, and fixes the rows that it reads.
func (x *execution) optimize(q *query) (runnable, error) {
	if err := x.authorize(&q.plan.Needs); err != nil {
		return runnable{}, err
	}
	view := x.view()
	for _, table := range q.plan.Reads {
		if _, err := view.Contents(table); err != nil {
			return runnable{}, err
		}
	}
	if q.optimized {
		x.follow(q)
		return runnable{q.plan, view, q}, nil
	}
	options := optimize.Options{Catalog: view, Env: x.env, Disabled: x.settings.Values().DisabledRules, NoPushdown: x.settings.Values().NoPushdown,
		Distributes: x.engine.scheduler != nil}
	if options.Distributes {
		options.MinShuffledRows = x.engine.scheduler.MinShuffledRows()
	}
	if q.plan.CallsRoutines {
		options.Inline = x.inliner(view)
	}
	x.engine.plans.Add(1)
	runs := x.varyingRuns
	optimized, err := optimize.Statement(q.plan, options)
	if err != nil {
		return runnable{}, err
	}
	if q.plan, q.optimized = optimized, true; q.prepared && scans(optimized) > 1 {
		q.sizes, err = sizes(optimized.Reads, view)
	}
	q.foldedVarying = x.varyingRuns != runs
	x.follow(q)
	return runnable{optimized, view, q}, err
}

// plan readies a query to run.
func (x *execution) plan(q *query) (runnable, error) {
	if err := x.bindAndLock(q); err != nil {
		return runnable{}, err
	}
	return x.optimize(q)
}

// A kept plan is made again when a table that it joins has grown or shrunk
// resizeFactor times. Tables under smallTableRows count as that large.
const (
	resizeFactor   = 4
	smallTableRows = 100
)

func (x *execution) isResized(q *query) bool {
	if q.sizes == nil {
		return false
	}
	current, err := sizes(q.plan.Reads, x.view())
	return err != nil || !slices.EqualFunc(current, q.sizes, func(a, b float64) bool { return max(a, b) < resizeFactor*min(a, b) })
}

func sizes(tables []*catalog.Table, view catalog.View) ([]float64, error) {
	rows := make([]float64, len(tables))
	for i, table := range tables {
		contents, err := view.Contents(table)
		if err != nil {
			return nil, err
		}
		rows[i] = max(contents.Statistics().Rows, smallTableRows)
	}
	return rows, nil
}

func scans(statement *plan.Statement) (count int) {
	plan.Walk(statement.Root, func(n plan.Node) {
		if _, ok := n.(*plan.Scan); ok {
			count++
		}
	})
	return count
}

// execContext returns what the executor needs from this statement.
func (x *execution) execContext(view catalog.View) *exec.Context {
	v := x.settings.Values()
	c := &exec.Context{Env: x.env, Params: x.params, Catalog: view, OpenWriter: x.openWriter, GroupWrites: x.groupWrites, FindHolders: x.findHolders, LockRows: x.lockRows,
		Workers: x.workers(), NoPruning: v.NoPruning, NoIndexes: v.NoIndexes, NoPushdown: v.NoPushdown, NoShortcuts: v.NoShortcuts,
		Memory: x.engine.memory, SpillDir: x.engine.spillDir, MaxSortBytes: x.maxSortBytes}
	if x.engine.scheduler != nil {
		c.Cluster = x.engine.scheduler
	}
	return c
}

func (s *Session) workers() int { return cmp.Or(s.settings.Values().Workers, cores.Count()) }

// execute runs a plan, again if its targets change under it, and returns the count for its command tag.
func (x *execution) execute(r runnable, emit func(*vector.Batch) error) (count int64, err error) {
	if !r.TakesLocks() {
		return exec.Run(x.execContext(r.view), r.Statement, emit)
	}
	_, count, err = x.executeLocking(r, emit)
	return count, err
}

// executeLocking is execute for a plan that takes locks. It also returns the plan that ran last.
func (x *execution) executeLocking(r runnable, emit func(*vector.Batch) error) (_ runnable, count int64, err error) {
	fields, isRerun := r.Fields, false
	err = x.txn.Attempt(x.env.Context, func() (err error) {
		if isRerun {
			if r, err = x.plan(r.query); err != nil {
				return err
			} else if !sameResult(fields, r.Fields) {
				return errResultChanged()
			}
		}
		isRerun = true
		count, err = exec.Run(x.execContext(r.view), r.Statement, emit)
		return err
	})
	return r, count, err
}

// answer runs a plan and sends the client its rows.
func (x *execution) answer(r runnable) (tag string, err error) {
	emit := discardRows
	if r.ReturnsRows {
		if err := x.results.Start(r.Fields, x.env); err != nil {
			return "", err
		}
		if emit = x.sendRows; x.host == nil {
			x.observed.ReturnsRows = true
		}
	}
	count, err := x.execute(r, emit)
	if err == nil && x.positioned != nil {
		err = x.notePositioned(r.Command)
	}
	return countTag(r.Command, count), err
}

func discardRows(*vector.Batch) error { return nil }

// countTag returns the tag of a command that counts rows.
func countTag(command string, count int64) string {
	if command == "INSERT" {
		command = "INSERT 0" // once the OID of the row
	}
	return command + " " + strconv.FormatInt(count, 10)
}
