package exec

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"pimento/catalog"
	"pimento/engine/exec/spill"
	"pimento/engine/parallel"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/memory"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Context is what a plan needs from its connection in order to run.
type Context struct {
	// Env.Context cancels the run.
	Env     *types.Env
	Params  []vector.Value
	Catalog catalog.View
	// OpenWriter starts the changes of a plan's Write node.
	OpenWriter func(view catalog.View, table *catalog.Table) (Writer, error)
	// GroupWrites takes the place of OpenWriter and FindHolders in a statement that has several Writes, or triggers.
	GroupWrites func(view catalog.View, tables []*catalog.Table) (WriteGroup, error)
	// LockRows locks the rows at addresses in contents. It reports false, and takes none, if one is to be skipped.
	LockRows func(mark plan.RowMark, contents scan.Table, addresses []int64) (bool, error)
	// FindHolders checks whole rows that an OnConflict proposes, and returns the
	// given columns of the rows of contents that hold their keys.
	// What it finds stays true until the transaction ends.
	FindHolders func(node *plan.OnConflict, contents scan.Table, proposed *vector.Batch, columns []int) (*Holders, error)
	// Cluster is nil unless the server is a scheduler.
	Cluster Cluster
	// Workers is the most goroutines that one pipeline uses.
	Workers                          int
	NoPruning, NoIndexes, NoPushdown bool
	// NoShortcuts takes the plain way through aggregates and top-Ns.
	NoShortcuts bool
	// Memory is nil if there is no limit. Past it, rows spill to files in SpillDir.
	Memory   *memory.Budget
	SpillDir string
	// MaxSortBytes, if positive, makes a sort spill past that size, however much memory is free.
	MaxSortBytes int
	// Profile, if set, collects what EXPLAIN ANALYZE shows.
	Profile *Profile
}

// Writer takes one statement's changes to one table. The statement does not
// see them. Calls come from one goroutine at a time, in the order of the
// statement's source, and their arguments are valid only during the call.
type Writer interface {
	// Insert takes whole rows in the table's order and types, in vectors of any shape.
	Insert(rows *vector.Batch) error
	// Delete takes distinct addresses that a scan of the statement returned.
	Delete(rowIDs []int64) error
	// Finish follows the last change, and checks what could not be checked row by row.
	Finish() error
}

// WriteGroup takes the changes of one statement's Writes, which run one after another.
type WriteGroup interface {
	// OpenWriter takes addresses in contents or, if that is nil, in the table as the earlier Writes have left it.
	OpenWriter(table *catalog.Table, contents scan.Table) (Writer, error)
	// OpenTriggered is OpenWriter for a table that has triggers.
	OpenTriggered(target Target) (Triggered, error)
	// FindHolders is Context's, in the table as the earlier Writes have left it.
	FindHolders(node *plan.OnConflict, proposed *vector.Batch, columns []int) (*Holders, error)
	// Finish follows the last Write, and enforces the keys that relate rows to others.
	Finish() error
}

// Replacer is a Writer that must know which row each new one takes the place of.
type Replacer interface {
	Writer
	// Replace is Insert, and Delete of the address that each row has in rowIDs unless that is 0.
	Replace(rowIDs []int64, rows *vector.Batch) error
}

// Run executes a statement. It calls emit with each batch of Fields, in order
// and from one goroutine at a time, and returns the count for the command tag.
// Run never panics and leaves no goroutine behind.
func Run(ctx *Context, statement *plan.Statement, emit func(*vector.Batch) error) (count int64, err error) {
	defer parallel.RecoverInto(&err)
	r := newRun(ctx, statement)
	if ctx.Profile != nil {
		ctx.Profile.start, ctx.Profile.spill = time.Now(), &r.spill
	}
	defer r.memory.Close()
	defer r.spill.Close()
	defer r.closeLazy()
	if len(statement.Writes) > 1 || slices.ContainsFunc(statement.Writes, hasTriggers) {
		if r.writes, err = ctx.GroupWrites(ctx.Catalog, statement.Writes); err != nil {
			return 0, err
		}
		r.changed, r.triggered = map[catalog.OID]*roaring64.Bitmap{}, map[catalog.OID]Triggered{}
	}
	s, err := r.stream(statement.Root)
	if err != nil {
		return 0, err
	}
	fields := make([]expr.ColumnID, len(statement.Fields))
	for i, field := range statement.Fields {
		fields[i] = field.Column
	}
	// A statement that takes locks can still fail or rerun after its last row, so its rows wait for the end.
	held := spill.Queue{Space: &r.spill, Held: r.memory.Reserve()}
	err = r.ordered(s.pick(fields), func(batch *vector.Batch) error {
		count += int64(batch.Rows)
		switch {
		case !statement.ReturnsRows:
		case statement.TakesLocks():
			return held.Push(batch)
		default:
			return emit(batch)
		}
		return nil
	})
	if err == nil && r.writes != nil {
		err = r.writes.Finish()
	}
	if err == nil {
		err = held.Replay(emit)
	}
	if statement.Command != "SELECT" {
		count = r.written.Load()
	}
	return count, err
}

// statementRun is what the runs of one statement share.
type statementRun struct {
	*Context
	root    plan.Node
	columns *plan.Columns
	memory  memory.Account
	spill   spill.Space
	written atomic.Int64
	// repeatedScans maps a *plan.Scan to its *repeatedScan.
	repeatedScans sync.Map
	// lazy has a key for each *lazyRows that is still open.
	lazy sync.Map
	// writes is nil unless the statement has several Writes, or triggers. changed then has the rows that they have updated or deleted.
	writes  WriteGroup
	changed map[catalog.OID]*roaring64.Bitmap
	// triggered has the latest writer of each table with triggers.
	triggered map[catalog.OID]Triggered
}

// run is one execution of a plan or of a subquery in it.
type run struct {
	*statementRun
	workers int
	parent  *run
	// outer holds the subquery's parameters.
	outer map[expr.ColumnID]vector.Value
	// partitions confines some scans to one partition each.
	partitions map[*plan.Scan]*string
	// round is set in a run of a Recursion's step.
	round *recursion
	// groupsRead maps a *plan.GroupScan to its *stream, while the nodes above it are being opened.
	groupsRead sync.Map

	mu         sync.Mutex
	ctes       map[int]func() (*stream, error)
	subqueries map[*plan.Subquery]*sharedSubquery
	keyFilters map[*plan.Scan][]keyFilter
	bounds     map[*plan.Scan]boundFilter
}

func newRun(ctx *Context, statement *plan.Statement) *run {
	if ctx.Workers > 1 && (statement.CallsRoutines || ctx.Env.Random.Seeded() && drawsRandom(statement.Root)) {
		serial := *ctx
		serial.Workers, ctx = 1, &serial // a session runs one call at a time, and a seed repeats its results
	}
	if ctx.Workers > 1 && slices.ContainsFunc(statement.Writes, callsTriggersMidway) {
		serial := *ctx
		serial.Workers, ctx = 1, &serial
	}
	shared := &statementRun{Context: ctx, root: statement.Root, columns: statement.Columns, memory: memory.Account{Budget: ctx.Memory}, spill: spill.Space{Dir: ctx.SpillDir}}
	return &run{statementRun: shared, workers: max(ctx.Workers, 1)}
}

// scope returns what expressions over batches of the given columns refer to.
func (r *run) scope(columns []expr.ColumnID) *expr.Scope {
	return &expr.Scope{Env: r.Env, Columns: columns, Params: r.Params, Outer: r.outer, Subquery: r.subquery}
}

func (r *run) evaluate(e *expr.Expr) (vector.Value, error) { return expr.Evaluate(e, r.scope(nil)) }

// newBatch returns an empty batch for the given columns.
func (r *run) newBatch(columns []expr.ColumnID) *vector.Batch {
	return vector.NewBatch(types.Kinds(r.columns.Types(columns)))
}

func drawsRandom(root plan.Node) (found bool) {
	isDraw := func(e *expr.Expr) bool { return e.Func != nil && e.Func.DrawsRandom }
	plan.Walk(root, func(n plan.Node) {
		found = found || slices.ContainsFunc(plan.Exprs(n), func(e *expr.Expr) bool { return e.Any(isDraw) })
	})
	return found
}
